//! Triples as TSV or CSV. The header row, wherever it stands, tells the separator.

use std::borrow::Cow;

use csv_core::{ReadRecordResult, ReaderBuilder};
use smallvec::SmallVec;

use super::lines::{Line, Lines};
use super::triples::{self, FIELDS, REQUIRED};
use super::{Fault, Parser, ReadError, ReadOptions};
use crate::sentence::BlockBuilder;

const SEPARATORS: [char; 4] = ['\t', ',', ';', '|'];
/// How many lines of titles and notes may stand above the header.
const MAX_PREAMBLE: u64 = 100;
const MAX_ROW_BYTES: usize = 1 << 20;

pub(super) struct Table {
    options: ReadOptions,
    layout: Option<Layout>,
}

struct Layout {
    separator: char,
    /// The column of each of [`FIELDS`].
    columns: [Option<usize>; 7],
    width: usize,
}

type Cells<'a> = SmallVec<[Cow<'a, str>; 8]>;

impl Table {
    pub fn new(options: ReadOptions) -> Self {
        Self { options, layout: None }
    }
}

impl Parser for Table {
    fn advance(
        &mut self,
        lines: &mut Lines<'_>,
        out: &mut BlockBuilder,
    ) -> Result<bool, ReadError> {
        let Some(layout) = &self.layout else {
            self.layout = find_header(lines)?;
            return Ok(self.layout.is_some());
        };
        let Some(line) = lines.next()? else { return Ok(false) };
        let number = line.number;
        let mut push = |cells: Cells<'_>| layout.push(&cells, &self.options, out);
        let outcome = split(line.text, layout.separator).map(&mut push);
        let outcome = match outcome {
            Some(outcome) => outcome,
            None => {
                let start = line.text.to_owned();
                let row = finish_quoted_row(start, number, layout.separator, lines)?;
                push(split(&row, layout.separator).unwrap_or_default())
            }
        };
        outcome.map_err(|reason| ReadError::BadRow(Fault { line: number, reason }))?;
        Ok(true)
    }
}

/// Nothing if the input is blank.
fn find_header(lines: &mut Lines<'_>) -> Result<Option<Layout>, ReadError> {
    let mut first_text = None;
    while let Some(line) = lines.next()? {
        if let Some(layout) = SEPARATORS.iter().find_map(|&s| Layout::from_header(&line, s)) {
            return layout.map(Some).map_err(ReadError::WrongFormat);
        }
        if !line.text.trim().is_empty()
            && line.number >= *first_text.get_or_insert(line.number) + MAX_PREAMBLE
        {
            break;
        }
    }
    let reason = "no header row names the columns subject, relation and object".to_owned();
    first_text.map_or(Ok(None), |line| Err(ReadError::WrongFormat(Fault { line, reason })))
}

impl Layout {
    fn from_header(line: &Line<'_>, separator: char) -> Option<Result<Self, Fault>> {
        let cells = split(line.text, separator)?;
        let (mut columns, mut repeated) = ([None; 7], None);
        for (column, cell) in cells.iter().enumerate() {
            if let Some(field) = triples::field_named(cell)
                && columns[field].replace(column).is_some()
            {
                repeated = Some(FIELDS[field]);
            }
        }
        columns[..REQUIRED].iter().all(Option::is_some).then(|| match repeated {
            Some(field) => Err(line.fault(format!("two columns are named {field}"))),
            None => Ok(Self { separator, columns, width: cells.len() }),
        })
    }

    fn push(
        &self,
        cells: &Cells<'_>,
        options: &ReadOptions,
        out: &mut BlockBuilder,
    ) -> Result<(), String> {
        let Some(last) = cells.iter().rposition(|cell| !cell.trim().is_empty()) else {
            return Ok(());
        };
        if last >= self.width {
            let (count, Self { width, separator, .. }) = (last + 1, self);
            return Err(format!(
                "the row has {count} cells and the header {width}: quote a cell that holds {separator:?}"
            ));
        }
        let values = self.columns.map(|at| at.and_then(|at| cells.get(at)).map_or("", |c| &**c));
        // Joined files repeat their header.
        if (0..REQUIRED).all(|field| values[field].trim().eq_ignore_ascii_case(FIELDS[field])) {
            return Ok(());
        }
        triples::push(values, options, out)
    }
}

/// Adds lines to a row until its open quote is closed.
fn finish_quoted_row(
    mut row: String,
    line: u64,
    separator: char,
    lines: &mut Lines<'_>,
) -> Result<String, ReadError> {
    while let Some(next) = lines.next()?.filter(|_| row.len() < MAX_ROW_BYTES) {
        row.extend(["\n", next.text]);
        // Only the new line can close the quote, so it is tried alone, behind an open one.
        if split(&format!("\"{}", next.text), separator).is_some() {
            return Ok(row);
        }
    }
    // The rows that the quote swallowed are gone, so skipping this one would lose them unseen.
    Err(ReadError::WrongFormat(Fault { line, reason: "a quote is never closed".into() }))
}

/// The cells of a row, or nothing if it ends inside quotes.
fn split(row: &str, separator: char) -> Option<Cells<'_>> {
    // TSV has no quoting of its own, so a quote is text unless it wraps a whole cell.
    if separator == '\t' || !row.contains('"') {
        return Some(row.split(separator).map(unwrap_quotes).collect());
    }
    let mut reader = ReaderBuilder::new().delimiter(separator as u8).build();
    let input = [row, "\n"].concat();
    let (mut text, mut ends) = (vec![0; input.len()], vec![0; row.matches(separator).count() + 2]);
    let (result, _, _, count) = reader.read_record(input.as_bytes(), &mut text, &mut ends);
    let mut start = 0;
    let cells = ends[..count].iter().map(|&end| {
        let cell = &text[std::mem::replace(&mut start, end)..end];
        Cow::Owned(String::from_utf8_lossy(cell).into_owned())
    });
    (result == ReadRecordResult::Record).then(|| cells.collect())
}

fn unwrap_quotes(cell: &str) -> Cow<'_, str> {
    match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if !inner.replace("\"\"", "").contains('"') => {
            inner.replace("\"\"", "\"").into()
        }
        _ => cell.into(),
    }
}
