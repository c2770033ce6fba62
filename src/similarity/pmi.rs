//! Pointwise mutual information.

use super::matrix::Sparse;
use crate::extract::discount;

/// Takase's equation 4: PMI, discounted for rare counts, and zero where it would be negative.
pub fn discounted_pmi(count: f64, row_total: f64, column_total: f64, total: f64) -> f64 {
    let pmi = (count * total / (row_total * column_total)).ln();
    pmi.max(0.0) * discount(count) * discount(row_total.min(column_total))
}

/// Positive PMI of each cell of a matrix of counts. Raising the column totals to the power 0.75
/// keeps rare columns from scoring highest (Levy, Goldberg and Dagan).
pub(super) fn smoothed_pmi(counts: &Sparse) -> Sparse {
    let mut columns = vec![0.0f64; counts.width()];
    for &(column, count) in (0..counts.height()).flat_map(|row| counts.row(row)) {
        columns[column as usize] += f64::from(count);
    }
    columns.iter_mut().for_each(|total| *total = total.powf(0.75));
    let total: f64 = columns.iter().sum();
    counts.map_rows(counts.width(), |row| {
        let row_total: f64 = row.iter().map(|&(_, count)| f64::from(count)).sum();
        let pmi = |&(column, count): &(u32, f32)| {
            (
                column,
                (f64::from(count) / row_total * total / columns[column as usize]).ln().max(0.0)
                    as f32,
            )
        };
        row.iter().map(pmi).collect()
    })
}
