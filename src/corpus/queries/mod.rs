//! The questions that a corpus answers, each with the shape of its answer.

mod catalogue;
mod classification;
mod entities;
mod evidence;
mod export;
mod facts;
mod inquiry;
mod marks;
mod mentions;
mod patterns;
mod pooling;
mod portrait;
mod pulse;
mod relations;
mod resolve;
mod scores;
mod similar;
mod sources;

pub use catalogue::{Catalogue, Reach};
pub use classification::{
    Classification, Kind, LabelSource, Labels, Permanence, Support, Uniqueness,
};
pub use entities::{EntityAnswer, EntityRelation, EntityValue};
pub use evidence::Evidence;
pub(super) use evidence::quote_all;
pub use export::{Export, ExportError, FactLine, Namespace, PatternLine, TableFormat, VectorKeys};
pub use facts::{Fact, FactQuestion, Facts};
pub use mentions::{Extraction, MentionLine};
pub use patterns::{MonthCount, PairCount, PatternDetail, PatternList, PatternSummary};
pub use portrait::{Distribution, Months, Portrait, SketchFill, ValueHistory};
pub use pulse::Pulse;
pub use relations::{Relation, RelationAnswer, RelationList, RelationPattern};
pub use resolve::PatternRef;
pub(super) use resolve::resolve;
pub use scores::{Score, ScoreQuestion, Scores};
pub use similar::{Direction, SharedPair, Similar, SimilarPattern};

/// Rounds a score or a probability to what is worth showing.
fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e4).round() / 1e4
}
