//! Row-major matrices, sparse and dense. Work is split by fixed blocks of rows, so results are
//! the same to the bit at any number of threads.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(super) const ROW_BLOCK: usize = 512;

/// A matrix that stores only its non-zero entries.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sparse {
    columns: usize,
    ends: Vec<usize>,
    entries: Vec<(u32, f32)>,
}

impl Sparse {
    /// Builds from rows of (column, value) in any order. Repeats add up, and zeros are dropped.
    pub fn from_rows(
        columns: usize,
        rows: impl IndexedParallelIterator<Item = Vec<(u32, f32)>>,
    ) -> Self {
        let tidy = |mut row: Vec<(u32, f32)>| {
            row.sort_by_key(|&(column, _)| column);
            row.dedup_by(|next, kept| {
                kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
                next.0 == kept.0
            });
            row.retain(|&(_, value)| value != 0.0);
            row
        };
        let rows: Vec<_> = rows.map(tidy).collect();
        let mut matrix = Self { columns, ..Self::default() };
        matrix.entries.reserve_exact(rows.iter().map(Vec::len).sum());
        for row in rows {
            matrix.entries.extend(row);
            matrix.ends.push(matrix.entries.len());
        }
        matrix
    }

    /// How many rows it has.
    pub fn height(&self) -> usize {
        self.ends.len()
    }

    /// How many columns it has.
    pub fn width(&self) -> usize {
        self.columns
    }

    /// A row's (column, value) entries, by column.
    pub fn row(&self, row: usize) -> &[(u32, f32)] {
        &self.entries[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    pub(super) fn par_rows(&self) -> impl IndexedParallelIterator<Item = &[(u32, f32)]> {
        (0..self.height()).into_par_iter().map(|row| self.row(row))
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.ends) + size_of_val(&*self.entries)
    }

    pub(super) fn transposed(&self) -> Self {
        let mut next = vec![0; self.columns];
        self.entries.iter().for_each(|&(column, _)| next[column as usize] += 1);
        let mut start = 0;
        for slot in &mut next {
            start += std::mem::replace(slot, start);
        }
        let mut entries = vec![(0, 0.0); self.entries.len()];
        for row in 0..self.height() {
            for &(column, value) in self.row(row) {
                entries[next[column as usize]] = (row as u32, value);
                next[column as usize] += 1;
            }
        }
        Self { columns: self.height(), ends: next, entries }
    }
}

pub(super) fn sparse_norm(row: &[(u32, f32)]) -> f32 {
    row.iter().map(|(_, value)| value * value).sum::<f32>().sqrt()
}

/// A matrix that stores every entry.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dense {
    height: usize,
    width: usize,
    values: Vec<f32>,
}

impl Dense {
    /// A matrix whose rows `fill` writes, given each row's index and zeros.
    pub(super) fn from_fn(
        height: usize,
        width: usize,
        fill: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Self {
        let mut matrix = Self { height, width, values: vec![0.0; height * width] };
        matrix.par_rows_mut().enumerate().for_each(|(row, values)| fill(row, values));
        matrix
    }

    /// How many rows it has.
    pub fn height(&self) -> usize {
        self.height
    }

    /// How many columns it has.
    pub fn width(&self) -> usize {
        self.width
    }

    /// A row's values.
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }

    pub(super) fn par_rows_mut(&mut self) -> impl IndexedParallelIterator<Item = &mut [f32]> {
        self.values.par_chunks_mut(self.width.max(1)).with_min_len(64)
    }

    pub(super) fn view(&self) -> MatRef<'_, f32> {
        MatRef::from_row_major_slice(&self.values, self.height, self.width)
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.values)
    }

    /// The product with a small matrix.
    pub(super) fn times(&self, right: MatRef<'_, f32>) -> Self {
        let width = right.ncols();
        let mut values = vec![0.0; self.height * width];
        values.par_chunks_mut(ROW_BLOCK * width.max(1)).enumerate().for_each(|(block, values)| {
            let rows = values.len() / width;
            let out = MatMut::from_row_major_slice_mut(values, rows, width);
            matmul(
                out,
                Accum::Replace,
                self.view().subrows(block * ROW_BLOCK, rows),
                right,
                1.0,
                Par::Seq,
            );
        });
        Self { height: self.height, width, values }
    }
}

pub(super) fn add_scaled(sum: &mut [f32], scale: f32, values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}

pub(super) fn norm(values: &[f32]) -> f32 {
    values.iter().map(|value| value * value).sum::<f32>().sqrt()
}
