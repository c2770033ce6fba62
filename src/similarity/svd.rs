//! Randomized SVD (Halko, Martinsson and Tropp), with oversampling and power iterations.
//!
//! Bases are orthonormalised through their Gram matrix in f64. An f32 QR silently loses columns
//! once a matrix has some hundred thousand rows.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{
    ComputeEigenvectors, SelfAdjointEvdParams, self_adjoint_evd, self_adjoint_evd_scratch,
};
use faer::linalg::matmul::matmul;
use faer::{Accum, Auto, Mat, MatRef, Par};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::matrix::{Dense, ROW_BLOCK, Sparse, add_scaled};
use super::{BuildError, Watcher};

const OVERSAMPLING: usize = 10;
const POWER_ITERATIONS: usize = 2;
/// The columns multiplied at a time, which bounds the memory of the product with the transpose.
const PANEL: usize = 64;
/// The most terms that are summed in f32, which loses a column that every row has.
const F32_TERMS: usize = 128;
/// How many partial sums a Gram matrix has. It is fixed, so that threads do not change the sum.
const GRAM_PARTS: usize = 8;

/// The leading part of a singular value decomposition.
pub struct Decomposition {
    /// Each row's projection on the right singular vectors: `U Σ`, the paper's PCA scores.
    pub scores: Dense,
    /// The singular values, greatest first. There are fewer than asked if the rank is lower.
    pub singular_values: Vec<f64>,
}

/// Decomposes a matrix, without centring it.
pub fn truncated_svd(
    matrix: &Sparse,
    rank: usize,
    seed: u64,
    watcher: &dyn Watcher,
) -> Result<Decomposition, BuildError> {
    let transposed = matrix.transposed();
    let width = (rank + OVERSAMPLING).min(matrix.height()).min(matrix.width());
    let mut basis = Dense::from_fn(matrix.height(), width, |row, values| {
        let mut random = StdRng::seed_from_u64(seed ^ (row as u64) << 20);
        values.fill_with(|| random.random_range(-1.0..1.0));
    });
    for _ in 0..POWER_ITERATIONS {
        multiply_by_gram(matrix, &transposed, &mut basis, watcher)?;
        basis = orthonormalised(&basis)?;
    }
    // The first pass leaves an error that grows with the spread of the singular values.
    basis = orthonormalised(&basis)?;
    let mut image = basis.clone();
    multiply_by_gram(matrix, &transposed, &mut image, watcher)?;
    let (rotation, squares) = whitening(inner_products(&basis, &image).as_ref(), rank, 1e-7)?;
    drop(basis);
    let singular_values = squares.into_iter().map(f64::sqrt).collect();
    Ok(Decomposition { scores: image.times(rotation.as_ref()), singular_values })
}

/// Replaces `block` by `A Aᵀ block`.
fn multiply_by_gram(
    matrix: &Sparse,
    transposed: &Sparse,
    block: &mut Dense,
    watcher: &dyn Watcher,
) -> Result<(), BuildError> {
    let mut middle = vec![[0.0; PANEL]; transposed.height()];
    for start in (0..block.width()).step_by(PANEL) {
        watcher.check()?;
        let panel = start..block.width().min(start + PANEL);
        middle.par_iter_mut().zip(transposed.par_rows()).with_min_len(256).for_each(
            |(sum, entries)| {
                let mut total = [0.0; PANEL];
                for run in entries.chunks(F32_TERMS) {
                    *sum = [0.0; PANEL];
                    for &(row, value) in run {
                        add_scaled(sum, value, &block.row(row as usize)[panel.clone()]);
                    }
                    total
                        .iter_mut()
                        .zip(&*sum)
                        .for_each(|(total, &part)| *total += f64::from(part));
                }
                *sum = total.map(|total| total as f32);
            },
        );
        block.par_rows_mut().zip(matrix.par_rows()).for_each(|(out, entries)| {
            let mut sum = [0.0; PANEL];
            for &(column, value) in entries {
                add_scaled(&mut sum, value, &middle[column as usize]);
            }
            out[panel.clone()].copy_from_slice(&sum[..panel.len()]);
        });
    }
    Ok(())
}

/// An orthonormal basis of the columns' span, without the directions that are only rounding.
fn orthonormalised(block: &Dense) -> Result<Dense, BuildError> {
    let (rotation, _) = whitening(inner_products(block, block).as_ref(), usize::MAX, 1e-12)?;
    Ok(block.times(rotation.as_ref()))
}

/// `leftᵀ right`, in f64.
fn inner_products(left: &Dense, right: &Dense) -> Mat<f64> {
    let zeros = || Mat::<f64>::zeros(left.width(), right.width());
    let part = |part: usize| {
        let mut sum = zeros();
        for start in (part * ROW_BLOCK..left.height()).step_by(GRAM_PARTS * ROW_BLOCK) {
            let rows = ROW_BLOCK.min(left.height() - start);
            let widen =
                |m: &Dense| Mat::from_fn(m.width(), rows, |i, j| f64::from(m.row(start + j)[i]));
            matmul(&mut sum, Accum::Add, widen(left), widen(right).transpose(), 1.0, Par::Seq);
        }
        sum
    };
    let parts: Vec<_> = (0..GRAM_PARTS).into_par_iter().map(part).collect();
    parts.into_iter().fold(zeros(), |sum, part| sum + part)
}

/// The leading eigenvectors of a Gram matrix, each over the root of its eigenvalue, and those
/// eigenvalues. Any below `tolerance` times the greatest is left out.
fn whitening(
    gram: MatRef<'_, f64>,
    most: usize,
    tolerance: f64,
) -> Result<(Mat<f32>, Vec<f64>), BuildError> {
    let size = gram.nrows();
    if size == 0 {
        return Ok((Mat::zeros(0, 0), Vec::new()));
    }
    // faer's divide and conquer loses digits on a matrix whose norm is far from one.
    let scale = gram.norm_max().max(f64::MIN_POSITIVE);
    let symmetric = Mat::from_fn(size, size, |i, j| (gram[(i, j)] + gram[(j, i)]) / (2.0 * scale));
    let solved =
        [true, false].into_iter().find_map(|divide| eigenpairs(symmetric.as_ref(), divide));
    let (ascending, vectors) = solved.ok_or(BuildError::NoConvergence)?;
    let floor = (tolerance * ascending[size - 1]).max(0.0);
    let values: Vec<f64> = (0..size)
        .rev()
        .map(|at| ascending[at])
        .take_while(|&value| value > floor)
        .map(|value| value * scale)
        .take(most)
        .collect();
    let rotation = Mat::from_fn(size, values.len(), |i, j| {
        (vectors[(i, size - 1 - j)] / values[j].sqrt()) as f32
    });
    Ok((rotation, values))
}

/// By divide and conquer, or by the slower and surer QR algorithm; nothing if the result is wrong.
fn eigenpairs(matrix: MatRef<'_, f64>, divide: bool) -> Option<(Diag<f64>, Mat<f64>)> {
    let size = matrix.nrows();
    let mut params: SelfAdjointEvdParams = Auto::<f64>::auto();
    params.recursion_threshold = if divide { params.recursion_threshold } else { size + 1 };
    let mut scratch = MemBuffer::new(self_adjoint_evd_scratch::<f64>(
        size,
        ComputeEigenvectors::Yes,
        Par::Seq,
        params.into(),
    ));
    let (mut values, mut vectors) = (Diag::zeros(size), Mat::zeros(size, size));
    self_adjoint_evd(
        matrix,
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut scratch),
        params.into(),
    )
    .ok()?;
    let residual = (matrix * &vectors - &vectors * &values).norm_l2();
    (residual <= 1e-11 * matrix.norm_l2()).then_some((values, vectors))
}
