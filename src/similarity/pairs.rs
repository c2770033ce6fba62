//! Patterns by the entity pairs that they join: the matrix of Takase et al.
//!
//! Column `2k` is a pair and column `2k + 1` the same pair the other way round, so a pattern with
//! X and Y swapped is its row with each column's last bit flipped.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::matrix::{Sparse, sparse_norm};
use super::mirrored::Mirrored;
use super::svd::truncated_svd;
use super::{BuildError, Input, Neighbour, VectorSettings, Watcher, Weights, discounted_pmi};
use crate::count::Pair;

/// A row that keeps less than this share of its length in the PCA is not stretched to length one,
/// which would turn noise into confident scores.
const LEAST_KEPT_LENGTH: f32 = 0.02;

/// The weights of each kept pattern's frequent pairs, with the rows at length one.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct PairMatrix {
    pub rows: Sparse,
    /// The pair of each two columns, the lower id first.
    pub columns: Vec<Pair>,
}

impl PairMatrix {
    /// Gives the weights at their own size too.
    pub fn new(input: &Input, settings: &VectorSettings) -> (Sparse, Self) {
        let unordered = |(x, y): Pair| (x.min(y), x.max(y));
        let seen = input
            .kept()
            .iter()
            .flat_map(|pattern| &pattern.pairs)
            .map(|&(pair, _)| unordered(pair));
        let columns: Vec<Pair> = seen
            .filter(|pair| input.pair_totals.contains_key(pair))
            .sorted_unstable()
            .dedup()
            .collect();
        let places: HashMap<Pair, u32> = columns.iter().copied().zip(0..).collect();
        // The default counts the mirror rows too, so that a corpus of one relation keeps its pairs.
        let total = input.mentions as f64 * if settings.is_rich() { 2.0 } else { 1.0 };
        let rows = input.kept().par_iter().map(|pattern| {
            let entries = pattern.pairs.iter().filter_map(|&((x, y), count)| {
                let (place, pair_total) =
                    (places.get(&unordered((x, y)))?, input.pair_totals[&unordered((x, y))]);
                let weight = match settings.weights {
                    Weights::Freq => count as f64,
                    Weights::Pmi => discounted_pmi(
                        count as f64,
                        pattern.counts.count as f64,
                        pair_total as f64,
                        total,
                    ),
                };
                Some((2 * place + u32::from(x > y), weight as f32))
            });
            entries.collect()
        });
        let matrix = Sparse::from_rows(2 * columns.len(), rows);
        (matrix.clone(), Self { rows: matrix.over_length(1.0), columns })
    }

    /// The pairs that add most to the cosine of a pattern and its neighbour.
    pub fn shared(&self, row: usize, neighbour: Neighbour, limit: usize) -> Vec<Pair> {
        let mut shared = Vec::new();
        self.rows.for_shared(row, neighbour.row as usize, |(column, a), (other, b)| {
            shared.extend(
                ((column != other) == neighbour.inverse).then_some((column as usize, a * b)),
            );
        });
        shared.sort_by(|a, b| b.1.total_cmp(&a.1));
        let oriented = |&(column, _): &(usize, f32)| {
            let (low, high) = self.columns[column / 2];
            if column % 2 == 0 { (low, high) } else { (high, low) }
        };
        shared.iter().take(limit).map(oriented).collect()
    }
}

/// The PCA of a matrix together with its mirror image. That is `[[P, Q], [Q, P]]`, whose SVD
/// splits into those of `P + Q` and `P - Q`.
pub(super) fn reduced(
    matrix: &Sparse,
    dimensions: usize,
    seed: u64,
    watcher: &dyn Watcher,
) -> Result<Mirrored, BuildError> {
    let half = |sign: f32| {
        let folded = matrix.par_rows().map(|row| {
            let fold = |&(column, value): &(u32, f32)| {
                (column / 2, if column % 2 == 0 { value } else { sign * value })
            };
            row.iter().map(fold).collect()
        });
        truncated_svd(&Sparse::from_rows(matrix.width() / 2, folded), dimensions, seed, watcher)
            .map(|svd| svd.scores)
    };
    let whole = |row: usize| std::f32::consts::SQRT_2 * sparse_norm(matrix.row(row));
    Ok(Mirrored { halves: [half(1.0)?, half(-1.0)?] }
        .over_length(|row| LEAST_KEPT_LENGTH * whole(row)))
}
