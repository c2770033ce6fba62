//! The nearest patterns, from the published model.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::evidence::Evidence;
use super::resolve::{PatternRef, resolve};
use super::rounded;
use crate::corpus::{Corpus, Error, Result};
use crate::similarity::Neighbour;

/// How many neighbours are looked through for distinct head words.
const COLLAPSE_POOL: usize = 300;
const SHARED_PAIRS: usize = 3;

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
    /// The pairs that both patterns have, as the one asked about has them; the most telling first.
    pub shared_pairs: Vec<SharedPair>,
    /// One of its sentences.
    pub example: Option<Evidence>,
}

/// Two entities that two patterns both join.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SharedPair {
    /// The entity in X.
    pub x: String,
    /// The entity in Y.
    pub y: String,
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
    /// Up to `limit` neighbours; with `collapse`, only the best for each head word.
    pub fn similar(self: &Arc<Self>, asked: &str, limit: usize, collapse: bool) -> Result<Similar> {
        let model = self.model()?;
        let resolved = resolve(&self.counts()?, Some(&model), asked)?;
        let pattern = resolved.reference();
        let wanted = if collapse { COLLAPSE_POOL.max(limit) } else { limit };
        let Some((row, found)) = model
            .row(resolved.id)
            .and_then(|row| Some((row, model.index.neighbours(row, wanted)?)))
        else {
            return Err(Error::TooRare { text: pattern.text, count: resolved.counts.count });
        };
        let counts = |neighbour: &Neighbour| &model.profiles[neighbour.row as usize].counts;
        let group = |neighbour: &&Neighbour| match collapse {
            true => Ok(counts(neighbour).pattern.head()),
            false => Err(neighbour.row),
        };
        // Until a withdrawal is compacted, any of the model's text may be from that batch.
        let may_quote = self.state.lock().is_free_of_withdrawn_text(model.generation);
        let name = |id| model.names.get(&id).cloned().unwrap_or_default();
        let shared = |neighbour: &Neighbour| {
            let pairs = model
                .index
                .shared_pairs(row, *neighbour, if may_quote { SHARED_PAIRS } else { 0 })
                .into_iter();
            pairs
                .map(|(x, y)| if resolved.swapped { (y, x) } else { (x, y) })
                .map(|(x, y)| SharedPair { x: name(x), y: name(y) })
                .collect()
        };
        let describe = |neighbour: &Neighbour| SimilarPattern {
            id: model.ids[neighbour.row as usize].to_string(),
            text: counts(neighbour).pattern.text(),
            score: rounded(neighbour.score),
            direction: Direction::new(neighbour.inverse != resolved.swapped),
            count: counts(neighbour).count,
            shared_pairs: shared(neighbour),
            example: model.examples[neighbour.row as usize].clone().filter(|_| may_quote),
        };
        let similar = found.iter().unique_by(group).take(limit).map(describe).collect();
        Ok(Similar { pattern, similar, generation: model.generation, as_of: model.as_of })
    }
}
