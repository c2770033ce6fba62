//! What do the counts mean? Whether a relation is permanent, and whether it is unique.

pub mod features;
mod linear;
mod series;
mod windows;

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

pub use linear::{Example, Features, Linear, Loss, probability};
pub use series::{Series, Share};
pub use windows::Windows;

use crate::count::{PatternCounts, Side};
use crate::extract::EntityId;
use crate::sentence::Date;

/// Some mentions on the timeline of an entity.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// The entity that is fixed.
    pub entity: EntityId,
    /// The entity in the other slot.
    pub value: EntityId,
    /// When.
    pub date: Option<Date>,
    /// How many.
    pub count: u64,
}

/// All that a pattern is classified by.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    /// Its words, cues and entity types.
    pub counts: PatternCounts,
    /// Its timelines, from the side of X and from that of Y.
    pub series: [Series; 2],
}

/// A model for each property. Both directions share it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Classifier {
    /// Says yes for permanent.
    pub permanence: Linear,
    /// Says yes for unique.
    pub uniqueness: Linear,
}

impl Classifier {
    /// The weights that `kankei train` wrote.
    pub fn bundled() -> &'static Self {
        static BUNDLED: LazyLock<Classifier> = LazyLock::new(|| {
            serde_json::from_str(include_str!("weights.json"))
                .expect("the bundled weights are valid")
        });
        &BUNDLED
    }

    /// The probabilities that a pattern is permanent and that it is unique, with one slot fixed.
    pub fn judge(&self, profile: &Profile, fixed: Side) -> [f32; 2] {
        let features = features::of(profile, fixed);
        [&self.permanence, &self.uniqueness].map(|model| probability(model.margin(&features)))
    }
}
