//! Exact search for the nearest rows, in either direction.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::matrix::Sparse;
use super::mirrored::Mirrored;
use super::{BuildError, Watcher};

/// The rows that are searched for together.
const QUERY_BLOCK: usize = 192;
/// The candidates scored at a time, so that a tile of scores stays in the cache.
const TILE: usize = 1024;
/// A score below this is rounding, not likeness.
const LEAST_SCORE: f32 = 1e-4;

/// A pattern near another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    /// Its row.
    pub row: u32,
    /// From 0 to 1.
    pub score: f32,
    /// Whether it is near with X and Y swapped.
    pub inverse: bool,
}

/// A row that a scan found, with its cosines in the same direction and in the inverse one.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub row: u32,
    pub cosines: [f32; 2],
}

impl Neighbour {
    /// The better of two directions, unless neither shows any likeness.
    pub fn new(row: u32, [same, inverse]: [f32; 2]) -> Option<Self> {
        // A symmetric relation scores alike both ways, and rounding must not call it inverse.
        let (score, inverse) = (same.max(inverse).min(1.0), inverse > same + LEAST_SCORE);
        (score >= LEAST_SCORE).then_some(Self { row, score, inverse })
    }
}

/// Searches for every row, a block at a time and in parallel.
pub(super) fn for_all<T: Send>(
    rows: usize,
    watcher: &dyn Watcher,
    search: impl Fn(Range<usize>) -> Vec<T> + Sync,
) -> Result<Vec<T>, BuildError> {
    let block = |start: usize| {
        watcher.check()?;
        let block = start..rows.min(start + QUERY_BLOCK);
        watcher.advance(block.len() as f64 / rows as f64);
        Ok(search(block))
    };
    let blocks: Vec<Vec<T>> =
        (0..rows).into_par_iter().step_by(QUERY_BLOCK).map(block).collect::<Result<_, _>>()?;
    Ok(blocks.into_iter().flatten().collect())
}

/// The nearest of each of some rows, in no order.
pub(super) fn dense(
    vectors: &Mirrored,
    queries: Range<usize>,
    limit: usize,
) -> Vec<Vec<Candidate>> {
    let mut best: Vec<Best> = queries.clone().map(|row| Best::new(row, limit)).collect();
    let mut tiles = [(); 2].map(|()| Mat::<f32>::zeros(TILE, queries.len()));
    for start in (0..vectors.height()).step_by(TILE) {
        let rows = TILE.min(vectors.height() - start);
        for (tile, half) in tiles.iter_mut().zip(&vectors.halves) {
            let (candidates, asked) = (
                half.view().subrows(start, rows),
                half.view().subrows(queries.start, queries.len()),
            );
            matmul(
                tile.as_mut().subrows_mut(0, rows),
                Accum::Replace,
                candidates,
                asked.transpose(),
                1.0,
                Par::Seq,
            );
        }
        for (query, best) in best.iter_mut().enumerate() {
            let [symmetric, antisymmetric] =
                tiles.each_ref().map(|tile| &tile.col_as_slice(query)[..rows]);
            for (row, (s, a)) in (start..).zip(symmetric.iter().zip(antisymmetric)) {
                best.offer(row, s + a, s - a);
            }
        }
    }
    best.into_iter().map(Best::finish).collect()
}

/// The same over sparse `rows`, whose `columns` are their transpose.
pub(super) fn sparse(
    rows: &Sparse,
    columns: &Sparse,
    queries: Range<usize>,
    limit: usize,
) -> Vec<Vec<Candidate>> {
    let (mut scores, mut touched) = (vec![[0.0; 2]; rows.height()], Vec::new());
    let search = |query: usize| {
        for (&(column, value), mirror) in itertools::iproduct!(rows.row(query), [0, 1]) {
            for &(row, other) in columns.row(column as usize ^ mirror) {
                let score = &mut scores[row as usize];
                if *score == [0.0; 2] {
                    touched.push(row as usize);
                }
                score[mirror] += value * other;
            }
        }
        let mut best = Best::new(query, limit);
        for row in touched.drain(..) {
            let [same, inverse] = std::mem::take(&mut scores[row]);
            best.offer(row, same, inverse);
        }
        best.finish()
    };
    queries.map(search).collect()
}

/// The best neighbours of one row so far.
struct Best {
    query: usize,
    limit: usize,
    threshold: f32,
    found: Vec<Candidate>,
}

impl Best {
    fn new(query: usize, limit: usize) -> Self {
        Self { query, limit, threshold: LEAST_SCORE, found: Vec::new() }
    }

    #[inline]
    fn offer(&mut self, row: usize, same: f32, inverse: f32) {
        if same.max(inverse) >= self.threshold && row != self.query {
            self.found.push(Candidate { row: row as u32, cosines: [same, inverse] });
            if self.found.len() > 2 * self.limit {
                self.prune();
            }
        }
    }

    fn prune(&mut self) {
        let score = |candidate: &Candidate| candidate.cosines[0].max(candidate.cosines[1]);
        if self.found.len() > self.limit {
            let order = |a: &Candidate, b: &Candidate| {
                score(b).total_cmp(&score(a)).then(a.row.cmp(&b.row))
            };
            self.threshold = score(self.found.select_nth_unstable_by(self.limit, order).1);
            self.found.truncate(self.limit);
        }
    }

    fn finish(mut self) -> Vec<Candidate> {
        self.prune();
        self.found
    }
}

pub(super) fn best_first(a: &Neighbour, b: &Neighbour) -> std::cmp::Ordering {
    b.score.total_cmp(&a.score).then(a.row.cmp(&b.row))
}
