//! Pointwise mutual information.

use crate::extract::discount;

/// Takase's equation 4: PMI, discounted for rare counts, and zero where it would be negative.
pub fn discounted_pmi(count: f64, row_total: f64, column_total: f64, total: f64) -> f64 {
    let pmi = (count * total / (row_total * column_total)).ln();
    pmi.max(0.0) * discount(count) * discount(row_total.min(column_total))
}
