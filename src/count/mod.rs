//! How often, and when? Mentions become sorted tables of counts that can be added together.

mod histogram;
mod sketch;
mod sorted;
mod table;
mod tables;
mod tally;

pub use histogram::Histogram;
pub use sketch::{Counter, Pair, Sketch, SpaceSaving};
pub use sorted::{Sorted, TableWriter};
pub use table::{Additive, Key, KeysOf, Row, Table, TableKind};
pub use tables::{
    Entities, EntityCounts, Example, NounRun, NounRuns, Pairs, PatternCounts, Patterns, Side,
    Sighting, Sketches, Slots, Standing, TimelineKey, Timelines, Wordings,
};
pub use tally::{Tally, Totals};
