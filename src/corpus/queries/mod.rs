//! The questions that a corpus answers, each with the shape of its answer.

mod classification;
mod entities;
mod evidence;
mod mentions;
mod patterns;
mod resolve;
mod similar;

pub use classification::*;
pub use entities::{EntityAnswer, EntityRelation, EntityValue};
pub use evidence::Evidence;
pub use mentions::{Extraction, MentionLine};
pub use patterns::{MonthCount, PairCount, PatternDetail, PatternList, PatternSummary};
pub use resolve::PatternRef;
pub use similar::{Direction, Similar, SimilarPattern};

/// Rounds a score or a probability to what is worth showing.
fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e4).round() / 1e4
}
