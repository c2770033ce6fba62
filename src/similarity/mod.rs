//! What do the counts mean? Which patterns are paraphrases, or inverses, of each other.

mod matrix;
mod pairs;
mod pmi;
mod settings;
mod space;
mod svd;

use std::borrow::Cow;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use matrix::{Dense, Sparse};
pub use pmi::discounted_pmi;
pub use settings::{CountSource, Features, SpaceKind, VectorSettings, Weights};
pub use space::Neighbour;
pub use svd::{Decomposition, truncated_svd};

use crate::count::{Pair, PatternCounts};
use space::Space;

/// How many neighbours of each pattern are found ahead of time.
const PRECOMPUTED: usize = 32;
const QUERY_BLOCK: usize = 192;

/// Why no index was built.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BuildError {
    /// The watcher asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// An eigendecomposition failed its check.
    #[error("the SVD did not converge: try other vectors.dimensions")]
    NoConvergence,
}

/// Follows a long build, and can stop it.
pub trait Watcher: Sync {
    /// A stage begins.
    fn stage(&self, _name: &'static str) {}

    /// Another share of the stage is done.
    fn advance(&self, _share: f64) {}

    /// Fails if the build should stop.
    fn check(&self) -> Result<(), BuildError> {
        Ok(())
    }
}

/// Watches nothing, and never stops a build.
impl Watcher for () {}

/// What was counted of one pattern.
pub struct Observed {
    /// Its totals.
    pub counts: PatternCounts,
    /// Its pairs, each with the count that is certain.
    pub pairs: Vec<(Pair, u64)>,
}

/// The counts that an index is built from.
pub struct Input {
    /// The patterns. A pattern's place here is its row.
    pub patterns: Vec<Observed>,
    /// How many of them, from the first on, get vectors.
    pub kept: usize,
    /// The mentions of each pair that is frequent enough, in either order; the lower id first.
    pub pair_totals: HashMap<Pair, u64>,
    /// All mentions of the corpus.
    pub mentions: u64,
}

/// The vectors of a corpus's patterns, with each pattern's nearest.
#[derive(Debug, Serialize, Deserialize)]
pub struct Index {
    space: Space,
    /// Nothing for a pattern that has no vector.
    neighbours: Vec<Option<Vec<Neighbour>>>,
}

impl Index {
    /// Builds an index. The same input and seed give the same one, at any number of threads.
    pub fn build(
        input: &Input,
        settings: &VectorSettings,
        seed: u64,
        watcher: &dyn Watcher,
    ) -> Result<Self, BuildError> {
        watcher.stage("pmi");
        let matrix = pairs::weighted(input, settings.weights);
        watcher.stage("svd");
        let space = match settings.space {
            SpaceKind::Pca => {
                Space::Dense(pairs::reduced(&matrix, settings.dimensions as usize, seed, watcher)?)
            }
            SpaceKind::Sparse => {
                let rows = pairs::normalised(&matrix);
                Space::Sparse { columns: rows.transposed(), rows }
            }
        };
        watcher.stage("neighbours");
        let block = |start: usize| {
            watcher.check()?;
            let rows = start..input.kept.min(start + QUERY_BLOCK);
            watcher.advance(rows.len() as f64 / input.kept as f64);
            Ok(space.nearest(rows, PRECOMPUTED))
        };
        let blocks = (0..input.kept).into_par_iter().step_by(QUERY_BLOCK).map(block);
        let found = blocks.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().enumerate();
        let neighbours =
            found.map(|(row, found)| (!matrix.row(row).is_empty()).then_some(found)).collect();
        Ok(Self { space, neighbours })
    }

    /// About the most memory that a build takes, beyond its input.
    pub fn memory_needed(input: &Input, settings: &VectorSettings) -> u64 {
        let entries: usize = input.patterns.iter().map(|pattern| pattern.pairs.len()).sum();
        let dense =
            if settings.space == SpaceKind::Sparse { 0 } else { settings.dimensions as usize };
        (48 * entries
            + 256 * input.pair_totals.len()
            + input.kept * (12 * dense.min(input.kept) + 12 * PRECOMPUTED)) as u64
    }

    /// The nearest patterns, best first, or nothing if the pattern has no vector.
    pub fn neighbours(&self, row: usize, limit: usize) -> Option<Cow<'_, [Neighbour]>> {
        let known = self.neighbours.get(row)?.as_ref()?;
        Some(if limit <= PRECOMPUTED || known.len() < PRECOMPUTED {
            known[..limit.min(known.len())].into()
        } else {
            self.space.nearest(row..row + 1, limit).swap_remove(0).into()
        })
    }

    /// How many patterns have a vector.
    pub fn vectors(&self) -> usize {
        self.neighbours.iter().flatten().count()
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.space.bytes() + self.neighbours.len() * PRECOMPUTED * size_of::<Neighbour>()
    }
}
