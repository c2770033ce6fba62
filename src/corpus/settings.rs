//! What a user can set for a corpus.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{Error, Result};
use crate::extract::SentenceFilter;
use crate::similarity::VectorSettings;
use crate::store::Record;

/// A corpus's settings. Each has a default, and none needs a new upload to take effect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// How patterns become vectors.
    pub vectors: VectorSettings,
    /// How patterns are classified.
    pub classification: ClassificationSettings,
    /// The size of each pattern's Space Saving sketch.
    pub sketch: SketchSettings,
    /// What is too rare for the model.
    pub min_count: MinCounts,
    /// Which sentences are not counted.
    pub filter: SentenceFilter,
    /// When models are built.
    pub compaction: CompactionSettings,
}

impl Record for Settings {
    const KIND: &'static str = "settings";
}

/// How patterns are classified.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ClassificationSettings {
    /// `rich` by default.
    pub method: crate::classify::Method,
}

/// The size of each pattern's Space Saving sketch. The defaults are the paper's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SketchSettings {
    /// How many pairs are counted, from 1 to 1,000,000.
    pub counters: u32,
    /// How many of them, at most, go into the pattern's vector.
    pub keep: u32,
}

impl Default for SketchSettings {
    fn default() -> Self {
        Self { counters: 10_240, keep: 5_120 }
    }
}

/// The mentions that something needs to be part of the model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MinCounts {
    /// For an entity to be a feature, alone or in a pair.
    pub entity: MinCount,
    /// For a pair to be a feature.
    pub pair: MinCount,
    /// For a pattern to get a vector.
    pub pattern: MinCount,
}

/// A number, or `auto` to follow the size of the corpus.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged, expecting = "expected a whole number or \"auto\"")]
pub enum MinCount {
    /// Chosen at each compaction.
    Auto(Auto),
    /// Fixed.
    Fixed(u64),
}

/// The word `auto`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub enum Auto {
    /// The word `auto`.
    #[serde(rename = "auto")]
    Auto,
}

impl Default for MinCount {
    fn default() -> Self {
        Self::Auto(Auto::Auto)
    }
}

/// When models are built.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CompactionSettings {
    /// Whether a compaction starts by itself when ingest goes quiet.
    pub auto: bool,
}

impl Default for CompactionSettings {
    fn default() -> Self {
        Self { auto: true }
    }
}

impl Settings {
    /// These settings with a JSON merge patch (RFC 7386) applied; `null` restores a default.
    pub fn patched(&self, patch: Value) -> Result<Self> {
        if !patch.is_object() {
            return Err(Error::Invalid("the settings must be a JSON object".into()));
        }
        let mut merged = serde_json::json!(self);
        merge(&mut merged, patch);
        let settings: Self = serde_path_to_error::deserialize(merged)
            .map_err(|error| Error::Invalid(format!("the setting {error}")))?;
        settings.check()?;
        Ok(settings)
    }

    fn check(&self) -> Result<()> {
        let filter = &self.filter;
        let ranges = [
            ("vectors.dimensions", f64::from(self.vectors.dimensions), 1.0..=4096.0),
            ("sketch.counters", self.sketch.counters.into(), 1.0..=1e6),
            ("sketch.keep", self.sketch.keep.into(), 1.0..=1e6),
            ("filter.max_symbol_share", filter.max_symbol_share, 0.0..=1.0),
            (
                "filter.min_characters",
                filter.min_characters.into(),
                0.0..=filter.max_characters.into(),
            ),
        ];
        ranges.into_iter().find(|(_, value, range)| !range.contains(value)).map_or(
            Ok(()),
            |(name, value, range)| {
                let (least, most) = range.into_inner();
                Err(Error::Invalid(format!(
                    "the setting {name} must be from {least} to {most}, not {value}"
                )))
            },
        )
    }

    /// Whether a model built under one would differ under the other.
    pub(super) fn shapes_model_like(&self, other: &Self) -> bool {
        *self == Self { compaction: self.compaction.clone(), ..other.clone() }
    }
}

fn merge(target: &mut Value, patch: Value) {
    match (target, patch) {
        (Value::Object(target), Value::Object(patch)) => {
            for (key, value) in patch {
                if !(value.is_null() && target.remove(&key).is_some()) {
                    merge(target.entry(key).or_insert(Value::Null), value);
                }
            }
        }
        (target, patch) => *target = patch,
    }
}
