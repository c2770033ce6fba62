//! Patterns as vectors, and the search for the nearest in either direction.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use serde::{Deserialize, Serialize};

use super::matrix::{Dense, Sparse};

/// The candidates scored at a time, so that a tile of scores stays in the cache.
const TILE: usize = 1024;
/// A score below this is rounding, not likeness.
const LEAST_SCORE: f32 = 1e-4;

/// A pattern near another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    /// Its row.
    pub row: u32,
    /// The cosine, from 0 to 1.
    pub score: f32,
    /// Whether it is near with X and Y swapped.
    pub inverse: bool,
}

/// Dense vectors `[s, a]`, whose mirror images are `[s, -a]`. One pass gives both directions:
/// `s·s' + a·a'` is the same one, and `s·s' - a·a'` the inverse.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Mirrored {
    pub symmetric: Dense,
    pub antisymmetric: Dense,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Space {
    Dense(Mirrored),
    /// Rows at length one, and the same by column.
    Sparse {
        rows: Sparse,
        columns: Sparse,
    },
}

impl Space {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Dense(vectors) => vectors.symmetric.bytes() + vectors.antisymmetric.bytes(),
            Self::Sparse { rows, columns } => rows.bytes() + columns.bytes(),
        }
    }

    /// The exact nearest neighbours of each of some rows, best first.
    pub fn nearest(&self, queries: Range<usize>, limit: usize) -> Vec<Vec<Neighbour>> {
        let mut best: Vec<Best> = queries.clone().map(|row| Best::new(row, limit)).collect();
        match self {
            Self::Dense(vectors) => vectors.scan(queries, &mut best),
            Self::Sparse { rows, columns } => scan_sparse(rows, columns, &mut best),
        }
        best.into_iter().map(Best::finish).collect()
    }
}

impl Mirrored {
    fn scan(&self, queries: Range<usize>, best: &mut [Best]) {
        let mut tiles = [(); 2].map(|()| Mat::<f32>::zeros(TILE, queries.len()));
        let height = self.symmetric.height();
        for start in (0..height).step_by(TILE) {
            let rows = TILE.min(height - start);
            for (tile, half) in tiles.iter_mut().zip([&self.symmetric, &self.antisymmetric]) {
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
    }
}

fn scan_sparse(rows: &Sparse, columns: &Sparse, best: &mut [Best]) {
    let (mut scores, mut touched) = (vec![[0.0; 2]; rows.height()], Vec::new());
    for best in best {
        for (&(column, value), mirror) in itertools::iproduct!(rows.row(best.query), [0, 1]) {
            for &(row, other) in columns.row(column as usize ^ mirror) {
                let score = &mut scores[row as usize];
                if *score == [0.0; 2] {
                    touched.push(row as usize);
                }
                score[mirror] += value * other;
            }
        }
        for row in touched.drain(..) {
            let [same, inverse] = std::mem::take(&mut scores[row]);
            best.offer(row, same, inverse);
        }
    }
}

/// The best neighbours of one row so far.
struct Best {
    query: usize,
    limit: usize,
    threshold: f32,
    found: Vec<Neighbour>,
}

impl Best {
    fn new(query: usize, limit: usize) -> Self {
        Self { query, limit, threshold: LEAST_SCORE, found: Vec::new() }
    }

    #[inline]
    fn offer(&mut self, row: usize, same: f32, inverse: f32) {
        let score = same.max(inverse);
        if score >= self.threshold && row != self.query {
            // A symmetric relation scores alike both ways, and rounding must not call it inverse.
            self.found.push(Neighbour {
                row: row as u32,
                score,
                inverse: inverse > same + LEAST_SCORE,
            });
            if self.found.len() > 2 * self.limit {
                self.threshold = self.found.select_nth_unstable_by(self.limit, best_first).1.score;
                self.found.truncate(self.limit);
            }
        }
    }

    fn finish(mut self) -> Vec<Neighbour> {
        self.found.sort_unstable_by(best_first);
        self.found.truncate(self.limit);
        self.found.shrink_to_fit();
        self.found
    }
}

pub(super) fn best_first(a: &Neighbour, b: &Neighbour) -> std::cmp::Ordering {
    b.score.total_cmp(&a.score).then(a.row.cmp(&b.row))
}
