//! Patterns by the entity pairs that they join: the matrix of Takase et al.
//!
//! Column `2k` is a pair and column `2k + 1` the same pair the other way round, so a pattern with
//! X and Y swapped is its row with each column's last bit flipped.

use foldhash::HashMap;
use rayon::prelude::*;

use super::matrix::{Dense, Sparse, norm, sparse_norm};
use super::space::Mirrored;
use super::svd::truncated_svd;
use super::{BuildError, Input, Watcher, Weights, discounted_pmi};
use crate::count::Pair;

/// A row that keeps less than this share of its length in the PCA is not stretched to length one,
/// which would turn noise into confident scores.
const LEAST_KEPT_LENGTH: f32 = 0.1;

pub(super) fn weighted(input: &Input, weights: Weights) -> Sparse {
    let unordered = |(x, y): Pair| (x.min(y), x.max(y));
    let patterns = &input.patterns[..input.kept];
    let mut columns: HashMap<Pair, (u32, u64)> = HashMap::default();
    for &(pair, _) in patterns.iter().flat_map(|pattern| &pattern.pairs) {
        if let Some(&total) = input.pair_totals.get(&unordered(pair)) {
            let next = 2 * columns.len() as u32;
            columns.entry(unordered(pair)).or_insert((next, total));
        }
    }
    // With its mirror rows the matrix holds every mention twice.
    let total = 2.0 * input.mentions as f64;
    let rows = patterns.par_iter().map(|pattern| {
        let entries = pattern.pairs.iter().filter_map(|&((x, y), count)| {
            let &(column, pair_total) = columns.get(&unordered((x, y)))?;
            let weight = match weights {
                Weights::Freq => count as f64,
                Weights::Pmi => discounted_pmi(
                    count as f64,
                    pattern.counts.count as f64,
                    pair_total as f64,
                    total,
                ),
            };
            Some((column + u32::from(x > y), weight as f32))
        });
        entries.collect()
    });
    Sparse::from_rows(2 * columns.len(), rows)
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
    let mut halves: [Dense; 2] = [half(1.0)?, half(-1.0)?];
    let scale = |row: usize| {
        let kept = norm(halves[0].row(row)).hypot(norm(halves[1].row(row)));
        let whole = std::f32::consts::SQRT_2 * sparse_norm(matrix.row(row));
        if whole > 0.0 { 1.0 / kept.max(LEAST_KEPT_LENGTH * whole) } else { 0.0 }
    };
    let scales: Vec<f32> = (0..matrix.height()).into_par_iter().map(scale).collect();
    for half in &mut halves {
        half.par_rows_mut()
            .zip(&scales)
            .for_each(|(row, scale)| row.iter_mut().for_each(|value| *value *= scale));
    }
    let [symmetric, antisymmetric] = halves;
    Ok(Mirrored { symmetric, antisymmetric })
}

/// The rows at length one.
pub(super) fn normalised(matrix: &Sparse) -> Sparse {
    let unit = |row: &[(u32, f32)]| {
        let length = sparse_norm(row);
        row.iter().map(|&(column, value)| (column, value / length)).collect()
    };
    Sparse::from_rows(matrix.width(), matrix.par_rows().map(unit))
}
