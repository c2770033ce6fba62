//! Every pattern with its group and its labels.

use std::cmp::Reverse;
use std::io::Write;

use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;

use super::table::{self, Rows, TableFormat};
use super::{CHUNK, Written};
use crate::corpus::counts::Counts;
use crate::corpus::model::Model;
use crate::corpus::queries::classification::Assessment;
use crate::corpus::queries::relations::relation_id;
use crate::corpus::queries::resolve::Resolved;
use crate::corpus::queries::sources::Sources;
use crate::corpus::{Direction, KindLabel, LabelSource, PermanenceLabel, Result, UniquenessLabel};
use crate::count::{Patterns, Side};

const COLUMNS: &[&str] = &[
    "id",
    "text",
    "count",
    "relation_id",
    "relation",
    "direction",
    "kind",
    "p_event",
    "x_to_y_permanence",
    "x_to_y_p_permanent",
    "x_to_y_uniqueness",
    "x_to_y_p_unique",
    "y_to_x_permanence",
    "y_to_x_p_permanent",
    "y_to_x_uniqueness",
    "y_to_x_p_unique",
    "user_labelled",
];

/// A pattern with its group, and with the labels that `classification` gives it.
#[derive(Serialize, ToSchema)]
pub struct PatternLine {
    /// The same in every corpus and after every compaction.
    id: String,
    /// Natural wording with `X` and `Y`.
    text: String,
    /// Its mentions.
    count: u64,
    /// Its group, if it is in one. The id lasts for one generation.
    relation_id: Option<String>,
    /// The text of that group's most frequent pattern.
    relation: Option<String>,
    /// Which way round it means what that pattern does.
    direction: Option<Direction>,
    kind: KindLabel,
    p_event: f64,
    x_to_y_permanence: PermanenceLabel,
    x_to_y_p_permanent: f64,
    x_to_y_uniqueness: UniquenessLabel,
    x_to_y_p_unique: f64,
    y_to_x_permanence: PermanenceLabel,
    y_to_x_p_permanent: f64,
    y_to_x_uniqueness: UniquenessLabel,
    y_to_x_p_unique: f64,
    /// Whether any of the labels is the user's own.
    user_labelled: bool,
}

/// The rows of a model, most frequent first.
pub(super) fn by_frequency(model: &Model) -> impl Iterator<Item = usize> {
    (0..model.ids.len()).sorted_by_key(|&row| Reverse(model.profiles[row].counts.count))
}

/// The model's patterns, most frequent first, and then the rarer ones, which are too many to sort.
pub(super) fn all(model: &Model, counts: &Counts<'_>) -> impl Iterator<Item = Result<Resolved>> {
    let live = |row: usize| {
        let id = model.ids[row];
        Ok(counts.get::<Patterns>(id)?.map(|counts| (id, counts)))
    };
    let rare = counts.all::<Patterns>().filter_ok(|&(id, _)| model.row(id).is_none());
    let all = by_frequency(model).map(live).flatten_ok().chain(rare);
    all.map_ok(|(id, counts)| Resolved { id, counts, swapped: false })
}

pub(super) fn write(
    model: &Model,
    counts: &Counts<'_>,
    format: TableFormat,
    out: &mut dyn Write,
) -> Written {
    let sources = Sources::new(counts, Some(model), None);
    let describe = |pattern: &Resolved, rows: &mut Rows<'_>| {
        let (kind, [x, y]) = Assessment::new(counts, Some(model), pattern)?.labels();
        let group = model.row(pattern.id).and_then(|row| model.groups.of(row));
        let first = sources.group((pattern.id, Side::X)).first().copied();
        let givers = [
            kind.source,
            x.permanence.source,
            x.uniqueness.source,
            y.permanence.source,
            y.uniqueness.source,
        ];
        rows.push(&PatternLine {
            id: pattern.id.to_string(),
            text: pattern.counts.pattern.text(),
            count: pattern.counts.count,
            relation_id: group.map(|group| relation_id(model, group)),
            relation: first.map(|(_, first)| first.text()),
            direction: first.map(|((_, side), _)| Direction::new(side == Side::Y)),
            kind: kind.label,
            p_event: kind.p_event,
            x_to_y_permanence: x.permanence.label,
            x_to_y_p_permanent: x.permanence.p_permanent,
            x_to_y_uniqueness: x.uniqueness.label,
            x_to_y_p_unique: x.uniqueness.p_unique,
            y_to_x_permanence: y.permanence.label,
            y_to_x_p_permanent: y.permanence.p_permanent,
            y_to_x_uniqueness: y.uniqueness.label,
            y_to_x_p_unique: y.uniqueness.p_unique,
            user_labelled: givers.contains(&LabelSource::User),
        });
        Ok(())
    };
    table::write((format, COLUMNS), all(model, counts), CHUNK, describe, out)
}
