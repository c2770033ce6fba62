//! The nearest patterns, from the published model.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::resolve::{PatternRef, resolve};
use super::rounded;
use crate::corpus::{Corpus, Error, Result};
use crate::similarity::Neighbour;

/// How many neighbours are looked through for distinct head words.
const COLLAPSE_POOL: usize = 1000;

/// The patterns nearest to one.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Similar {
    /// The pattern that was used.
    pub pattern: PatternRef,
    /// Best first.
    pub similar: Vec<SimilarPattern>,
    /// The model that answered.
    pub generation: u64,
    /// The `seq` of the last batch in it.
    pub as_of: u64,
}

/// A pattern near the one asked about.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SimilarPattern {
    /// Its id.
    pub id: String,
    /// Its wording.
    pub text: String,
    /// From 0 to 1.
    pub score: f64,
    /// Which way round it means the same.
    pub direction: Direction,
    /// Its mentions.
    pub count: u64,
}

/// Which way round one pattern means what another does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// As its text stands.
    Same,
    /// With X and Y swapped.
    Inverse,
}

impl Direction {
    pub(super) fn new(inverse: bool) -> Self {
        if inverse { Self::Inverse } else { Self::Same }
    }
}

impl Corpus {
    /// Up to `limit` neighbours; with `collapse`, only the best for each head word and direction.
    pub fn similar(self: &Arc<Self>, asked: &str, limit: usize, collapse: bool) -> Result<Similar> {
        let model = self.model()?;
        let resolved = resolve(&self.counts()?, Some(&model), asked)?;
        let pattern = resolved.reference();
        let wanted = if collapse { COLLAPSE_POOL.max(limit) } else { limit };
        let Some(found) =
            model.row(resolved.id).and_then(|row| model.index.neighbours(row, wanted))
        else {
            return Err(Error::TooRare { text: pattern.text, count: resolved.counts.count });
        };
        let counts = |neighbour: &Neighbour| &model.profiles[neighbour.row as usize].counts;
        let group = |neighbour: &&Neighbour| match collapse {
            true => Ok((counts(neighbour).pattern.head(), neighbour.inverse)),
            false => Err(neighbour.row),
        };
        let describe = |neighbour: &Neighbour| SimilarPattern {
            id: model.ids[neighbour.row as usize].to_string(),
            text: counts(neighbour).pattern.text(),
            score: rounded(neighbour.score.min(1.0)),
            direction: Direction::new(neighbour.inverse != resolved.swapped),
            count: counts(neighbour).count,
        };
        let similar = found.iter().unique_by(group).take(limit).map(describe).collect();
        Ok(Similar { pattern, similar, generation: model.generation, as_of: model.as_of })
    }
}
