//! Permanence, uniqueness and kind: the user's labels, or else the classifier's.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::resolve::{PatternRef, Resolved, resolve};
use super::rounded;
use crate::classify::{
    Classifier, Features, Method, Profile, Property, Relative, Truth, features, label, probability,
    reasons,
};
use crate::corpus::counts::Counts;
use crate::corpus::labels::{self, Answer, KindLabel, PermanenceLabel, UniquenessLabel};
use crate::corpus::model::Model;
use crate::corpus::{Corpus, Result};
use crate::count::Side;
use crate::facts::Nature;

/// With fewer mentions than this, and no word that the classifier knows, the evidence is thin.
const LEAST_MENTIONS: u64 = 5;

/// Whether a relation is permanent and unique, both ways.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Classification {
    /// The pattern that was used.
    pub pattern: PatternRef,
    /// Whether it is a state or an event.
    pub kind: Kind,
    /// With X fixed, about Y.
    pub x_to_y: Labels,
    /// With Y fixed, about X.
    pub y_to_x: Labels,
    /// How much evidence there is.
    pub support: Support,
    /// The model that answered.
    pub generation: u64,
    /// The `seq` of the last batch in it.
    pub as_of: u64,
}

/// How much evidence a classification rests on.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Support {
    /// The pattern's mentions.
    pub mentions: u64,
    /// Those that have a date.
    pub dated: u64,
    /// The distinct entities in X and in Y.
    pub entities: [u32; 2],
    /// The similar patterns whose evidence was pooled with its own.
    pub pooled: Vec<String>,
}

/// The labels of one direction.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Labels {
    /// Whether the values stay the same over time.
    pub permanence: Permanence,
    /// Whether one value holds at a time.
    pub uniqueness: Uniqueness,
    /// What each method sees, under `features=true`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<BTreeMap<String, BTreeMap<String, f32>>>)]
    pub features: Option<BTreeMap<String, Features>>,
}

/// Who gave a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum LabelSource {
    /// The classifier.
    Model,
    /// The user.
    User,
}

macro_rules! verdicts {
    ($($(#[$doc:meta])* $name:ident($label:ty, $probability:ident);)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Serialize, Deserialize, ToSchema)]
        pub struct $name {
            /// `unknown` when the evidence is thin or divided.
            pub label: $label,
            /// The probability of the label that this field is named for.
            pub $probability: f64,
            /// Who says so.
            pub source: LabelSource,
            /// What weighed most for the likelier label, heaviest first.
            pub reasons: Vec<String>,
        }

        impl From<Verdict> for $name {
            fn from(Verdict { answer, probability, source, reasons }: Verdict) -> Self {
                Self { label: Answer::new(answer), $probability: rounded(probability), source, reasons }
            }
        }
    )*};
}

verdicts! {
    /// Whether the values stay the same over time.
    Permanence(PermanenceLabel, p_permanent);
    /// Whether one value holds at a time.
    Uniqueness(UniquenessLabel, p_unique);
    /// Whether a pattern is a state or an event.
    Kind(KindLabel, p_event);
}

struct Verdict {
    answer: Option<bool>,
    probability: f32,
    source: LabelSource,
    reasons: Vec<String>,
}

/// All that one pattern is classified by.
pub(super) struct Assessment<'a> {
    profile: Cow<'a, Profile>,
    relatives: Vec<Relative<'a>>,
    classifier: &'a Classifier,
    method: Method,
    /// By the side that is fixed.
    user: [Truth; 2],
    /// Whether verdicts come with reasons, which take longer than the verdicts.
    explains: bool,
}

impl<'a> Assessment<'a> {
    /// A pattern that the model lacks is measured on the live counts.
    pub fn new(counts: &Counts<'_>, model: Option<&'a Model>, pattern: &Resolved) -> Result<Self> {
        let method = model.map_or(Method::default(), |model| model.method);
        let (profile, relatives) =
            match model.and_then(|model| Some((model, model.row(pattern.id)?))) {
                Some((model, row)) => (Cow::Borrowed(&model.profiles[row]), model.relatives(row)),
                None => (
                    Cow::Owned(counts.profile(pattern.id, pattern.counts.clone(), method)?),
                    Vec::new(),
                ),
            };
        let classifier =
            model.and_then(|model| model.adapted.as_ref()).unwrap_or(Classifier::bundled(method));
        let labels = labels::of(&counts.view, counts.owner, pattern.id)?.unwrap_or_default();
        Ok(Self {
            profile,
            relatives,
            classifier,
            method,
            user: Side::BOTH.map(|side| labels.truth(side)),
            explains: false,
        })
    }

    /// Lets the user's labels for a paraphrase stand where this pattern has none.
    pub fn inherit(&mut self, labels: labels::UserLabels) {
        for (own, other) in self.user.iter_mut().zip(Side::BOTH.map(|side| labels.truth(side))) {
            *own = Truth {
                permanent: own.permanent.or(other.permanent),
                unique: own.unique.or(other.unique),
                event: own.event.or(other.event),
            };
        }
    }

    /// With X fixed, and then with Y.
    pub fn natures(&self) -> [Nature; 2] {
        let features = self.features();
        let event = self.verdict(Property::Event, Side::X, &features).answer;
        Side::BOTH.map(|fixed| {
            let [permanent, unique] = [Property::Permanent, Property::Unique]
                .map(|property| self.verdict(property, fixed, &features).answer);
            Nature {
                unique: unique == Some(true),
                permanent: permanent == Some(true),
                changing: permanent == Some(false),
                event: event == Some(true),
                state: event == Some(false),
            }
        })
    }

    /// The pattern's kind, and its labels with X fixed and with Y fixed.
    pub fn labels(&self) -> (Kind, [Labels; 2]) {
        let features = self.features();
        let labels = Side::BOTH.map(|fixed| Labels {
            permanence: self.verdict(Property::Permanent, fixed, &features).into(),
            uniqueness: self.verdict(Property::Unique, fixed, &features).into(),
            features: None,
        });
        (self.verdict(Property::Event, Side::X, &features).into(), labels)
    }

    fn features(&self) -> [Features; 2] {
        Side::BOTH.map(|side| self.method.features(&self.profile, &self.relatives, side))
    }

    fn verdict(&self, property: Property, fixed: Side, features: &[Features; 2]) -> Verdict {
        if let Some(answer) = self.user[fixed as usize].of(property) {
            return Verdict {
                answer: Some(answer),
                probability: answer.into(),
                source: LabelSource::User,
                reasons: Vec::new(),
            };
        }
        let (model, own) = (self.classifier.model(property), &features[fixed as usize]);
        // Being an event has no direction.
        let margin = if property == Property::Event {
            features.iter().map(|f| model.margin(f) / 2.0).sum()
        } else {
            model.margin(own)
        };
        let knows_word =
            || model.contributions(own).any(|(name, _)| features::family(name) == "word");
        let thin = self.profile.counts.count < LEAST_MENTIONS && !knows_word();
        let probability = probability(margin, self.method);
        let answer = label(probability).filter(|_| !thin);
        let reasons = if self.explains { reasons(model, own) } else { Vec::new() };
        Verdict { answer, probability, source: LabelSource::Model, reasons }
    }
}

impl Corpus {
    /// Classifies a pattern, and lists its features if asked to.
    pub fn classification(
        self: &Arc<Self>,
        asked: &str,
        with_features: bool,
    ) -> Result<Classification> {
        let (model, counts) = (self.model()?, self.counts()?);
        let resolved = resolve(&counts, Some(&model), asked)?;
        let assessment =
            Assessment { explains: true, ..Assessment::new(&counts, Some(&model), &resolved)? };
        let sides = Side::BOTH.map(|side| side.swapped_if(resolved.swapped));
        let Assessment { profile, relatives, .. } = &assessment;
        let (kind, mut labels) = assessment.labels();
        for (labels, fixed) in labels.iter_mut().zip(Side::BOTH).filter(|_| with_features) {
            let windowed = counts.profile(resolved.id, profile.counts.clone(), Method::Paper)?;
            let by_method =
                [("rich", Method::Rich, &**profile), ("paper", Method::Paper, &windowed)].map(
                    |(name, method, profile)| {
                        (name.into(), method.features(profile, relatives, fixed))
                    },
                );
            labels.features = Some(by_method.into());
        }
        labels.rotate_left(usize::from(resolved.swapped));
        let [x_to_y, y_to_x] = labels;
        let support = Support {
            mentions: profile.counts.count,
            dated: profile.series[0].dated,
            entities: sides.map(|side| profile.series[side as usize].entities),
            pooled: relatives
                .iter()
                .map(|other| {
                    other.profile.counts.pattern.oriented_text(other.inverse != resolved.swapped)
                })
                .collect(),
        };
        Ok(Classification {
            pattern: resolved.reference(),
            kind,
            x_to_y,
            y_to_x,
            support,
            generation: model.generation,
            as_of: model.as_of,
        })
    }
}
