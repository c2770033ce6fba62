//! Rows as JSON lines, which are exact, or as CSV, which is safe to open in a spreadsheet.

use std::borrow::Cow;
use std::io::Write;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{Written, in_parallel};
use crate::corpus::Result;

/// Without it, Excel reads a file in the system's own encoding, and garbles Japanese.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// What starts a formula. Japanese spreadsheets take the full-width forms too.
const FORMULA_SIGNS: [char; 9] = ['=', '+', '-', '@', '＝', '＋', '－', '＠', '−'];
/// Where a spreadsheet that expects another separator than the comma starts a cell.
const CELL_BREAKS: [char; 3] = [';', '\t', '\n'];

/// How rows are written.
#[derive(Clone, Copy, Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum TableFormat {
    /// One JSON object a line.
    #[default]
    Jsonl,
    /// For spreadsheets: a byte-order mark, a header, and no cell that runs as a formula.
    Csv,
}

/// Some rows, encoded.
pub(super) enum Rows<'a> {
    Jsonl(Vec<u8>),
    Csv(Box<csv::Writer<Vec<u8>>>, &'a [&'a str]),
}

/// Writes the rows that `describe` gives for each item. `columns` are the fields of a row.
pub(super) fn write<I: Sync>(
    (format, columns): (TableFormat, &[&str]),
    items: impl Iterator<Item = Result<I>>,
    chunk: usize,
    describe: impl Fn(&I, &mut Rows<'_>) -> Result<()> + Sync + Send,
    out: &mut dyn Write,
) -> Written {
    if let TableFormat::Csv = format {
        write!(out, "{BYTE_ORDER_MARK}{}\r\n", columns.join(","))?;
    }
    let encode = |items: &[I]| {
        let mut rows = Rows::new(format, columns);
        items.iter().try_for_each(|item| describe(item, &mut rows))?;
        Ok(rows.into_bytes())
    };
    in_parallel(items, chunk, encode, |bytes| out.write_all(&bytes))
}

impl<'a> Rows<'a> {
    fn new(format: TableFormat, columns: &'a [&'a str]) -> Self {
        match format {
            TableFormat::Jsonl => Self::Jsonl(Vec::new()),
            TableFormat::Csv => {
                let mut style = csv::WriterBuilder::new();
                style.terminator(csv::Terminator::CRLF);
                Self::Csv(Box::new(style.from_writer(Vec::new())), columns)
            }
        }
    }

    pub fn push(&mut self, row: &impl Serialize) {
        match self {
            Self::Jsonl(lines) => {
                serde_json::to_writer(&mut *lines, row).expect("a vector takes any JSON");
                lines.push(b'\n');
            }
            Self::Csv(records, columns) => {
                let fields = serde_json::json!(row);
                let cells = columns.iter().map(|&column| cell(&fields[column])).collect_vec();
                let record = cells.iter().map(|cell| cell.as_bytes());
                records.write_record(record).expect("a vector takes any record");
            }
        }
    }

    fn into_bytes(self) -> Vec<u8> {
        match self {
            Self::Jsonl(lines) => lines,
            Self::Csv(records, _) => records.into_inner().expect("a vector takes any record"),
        }
    }
}

fn cell(field: &Value) -> Cow<'_, str> {
    match field {
        Value::Null => "".into(),
        Value::String(text) => defused(text).into(),
        Value::Array(items) => items.iter().map(cell).join(" ").into(),
        _ => field.to_string().into(),
    }
}

/// Puts an apostrophe before whatever could start a formula, and blots out control characters.
fn defused(text: &str) -> String {
    let (mut safe, mut starts_cell) = (String::with_capacity(text.len() + 1), true);
    for letter in text.chars() {
        if starts_cell && FORMULA_SIGNS.contains(&letter) {
            safe.push('\'');
        }
        let breaks = CELL_BREAKS.contains(&letter);
        safe.push(if letter.is_control() && !breaks {
            char::REPLACEMENT_CHARACTER
        } else {
            letter
        });
        starts_cell = breaks || starts_cell && (letter.is_whitespace() || letter == '"');
    }
    safe
}
