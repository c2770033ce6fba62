//! Permanence and uniqueness, from the published model.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::resolve::{PatternRef, resolve};
use super::rounded;
use crate::classify::{Classifier, Profile, features};
use crate::corpus::{Corpus, Result};
use crate::count::Side;

/// A label needs at least this probability, and is `unknown` otherwise.
const CONFIDENCE: f32 = 0.6;

/// Whether a relation is permanent and unique, both ways.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Classification {
    /// The pattern that was used.
    pub pattern: PatternRef,
    /// With X fixed, about Y.
    pub x_to_y: Labels,
    /// With Y fixed, about X.
    pub y_to_x: Labels,
    /// The pattern's mentions.
    pub mentions: u64,
    /// The model that answered.
    pub generation: u64,
    /// The `seq` of the last batch in it.
    pub as_of: u64,
}

/// The labels of one direction.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Labels {
    /// Whether the values stay the same over time.
    pub permanence: Permanence,
    /// Whether one value holds at a time.
    pub uniqueness: Uniqueness,
    /// What the classifier saw, under `features=true`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub features: Option<BTreeMap<String, f32>>,
}

/// Who gave a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum LabelSource {
    /// The classifier.
    Model,
}

/// Whether the values stay the same over time.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Permanence {
    /// `permanent`, `changing` or `unknown`.
    pub label: String,
    /// The probability of `permanent`.
    pub p_permanent: f64,
    /// Who says so.
    pub source: LabelSource,
}

/// Whether one value holds at a time.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Uniqueness {
    /// `unique`, `multiple` or `unknown`.
    pub label: String,
    /// The probability of `unique`.
    pub p_unique: f64,
    /// Who says so.
    pub source: LabelSource,
}

impl Corpus {
    /// Classifies a pattern. One too rare for the model is measured on the live counts.
    pub fn classification(
        self: &Arc<Self>,
        asked: &str,
        with_features: bool,
    ) -> Result<Classification> {
        let (model, counts) = (self.model()?, self.counts()?);
        let resolved = resolve(&counts, Some(&model), asked)?;
        let (pattern, swapped) = (resolved.reference(), resolved.swapped);
        let profile = match model.row(resolved.id) {
            Some(row) => Cow::Borrowed(&model.profiles[row]),
            None => Cow::Owned(counts.profile(resolved.id, resolved.counts)?),
        };
        let [x_to_y, y_to_x] =
            Side::BOTH.map(|side| labels(&profile, side.swapped_if(swapped), with_features));
        let mentions = profile.counts.count;
        Ok(Classification {
            pattern,
            x_to_y,
            y_to_x,
            mentions,
            generation: model.generation,
            as_of: model.as_of,
        })
    }
}

fn labels(profile: &Profile, fixed: Side, with_features: bool) -> Labels {
    let [permanent, unique] = Classifier::bundled().judge(profile, fixed);
    let label = |p: f32, yes: &str, no: &str| {
        if p >= CONFIDENCE {
            yes
        } else if 1.0 - p >= CONFIDENCE {
            no
        } else {
            "unknown"
        }
        .to_owned()
    };
    let source = LabelSource::Model;
    let named = || {
        let mut named = BTreeMap::new();
        features::of(profile, fixed)
            .into_iter()
            .for_each(|(name, value)| *named.entry(name.into()).or_default() += value);
        named
    };
    Labels {
        permanence: Permanence {
            label: label(permanent, "permanent", "changing"),
            p_permanent: rounded(permanent),
            source,
        },
        uniqueness: Uniqueness {
            label: label(unique, "unique", "multiple"),
            p_unique: rounded(unique),
            source,
        },
        features: with_features.then(named),
    }
}
