//! The scores of given pairs of patterns, under the published model or under other settings.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::resolve::find;
use super::rounded;
use crate::corpus::{Corpus, Result, Settings};
use crate::similarity::VectorSettings;

/// Pairs of patterns to score.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ScoreQuestion {
    /// Each pattern as an id or a text.
    pub pairs: Vec<[String; 2]>,
    /// Changes to the corpus's `vectors` settings. Vectors are then built for this request alone,
    /// from the live counts, which takes about as long as a compaction.
    #[schema(value_type = Option<VectorSettings>)]
    pub vectors: Option<Value>,
}

/// The scores of pairs of patterns.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Scores {
    /// One for each pair; null where a pattern is unknown or has no vector.
    pub scores: Vec<Option<Score>>,
}

/// How alike two patterns are, from 0 to 1.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct Score {
    /// As they were given.
    pub same: f64,
    /// With X and Y swapped in one of them.
    pub inverse: f64,
}

impl Corpus {
    /// Scores pairs of patterns.
    pub fn scores(self: &Arc<Self>, question: &ScoreQuestion) -> Result<Scores> {
        let (published, trial);
        let (ids, index) = match &question.vectors {
            None => {
                published = self.model()?;
                (&published.ids, &published.index)
            }
            Some(vectors) => {
                let settings: Settings =
                    self.state.lock().settings.patched(json!({ "vectors": vectors }))?;
                trial = self.trial_index(&settings)?;
                (&trial.0, &trial.1)
            }
        };
        let counts = self.counts()?;
        let row = |asked: &String| -> Result<_> {
            Ok(find(&counts, None, asked)?
                .and_then(|found| Some((ids.binary_search(&found.id).ok()?, found.swapped))))
        };
        let score = |[first, second]: &[String; 2]| {
            let scores = row(first)?.zip(row(second)?).and_then(|(first, second)| {
                let mut scores =
                    index.scores(first.0, second.0)?.map(|score| rounded(score.clamp(0.0, 1.0)));
                scores.rotate_left(usize::from(first.1 != second.1));
                Some(Score { same: scores[0], inverse: scores[1] })
            });
            Ok(scores)
        };
        Ok(Scores { scores: question.pairs.iter().map(score).collect::<Result<_>>()? })
    }
}
