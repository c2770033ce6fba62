//! The fields of a triple, and triples as JSON lines.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::lines::Lines;
use super::{Parser, ReadError, ReadOptions, excerpt, json_reason};
use crate::sentence::{BlockBuilder, TripleText};

/// The columns or keys that are read. The first [`REQUIRED`] must be there.
pub(super) const FIELDS: [&str; 7] =
    ["subject", "relation", "object", "date", "count", "doc_id", "evidence"];
pub(super) const REQUIRED: usize = 3;
const MAX_NAME_BYTES: usize = 4096;
const MAX_COUNT: u64 = 1_000_000_000_000;

/// Which of [`FIELDS`] a header or key names, whatever its case and padding.
pub(super) fn field_named(name: &str) -> Option<usize> {
    let name = name.trim().replace([' ', '-'], "_");
    FIELDS.iter().position(|field| name.eq_ignore_ascii_case(field))
}

/// Checks the values of [`FIELDS`] and adds the triple.
pub(super) fn push(
    values: [&str; 7],
    options: &ReadOptions,
    out: &mut BlockBuilder,
) -> Result<(), String> {
    let values = values.map(str::trim);
    for (value, field) in values.iter().zip(&FIELDS[..REQUIRED]) {
        if value.is_empty() {
            return Err(format!("the {field} is missing"));
        }
        if value.len() > MAX_NAME_BYTES {
            return Err(format!("the {field} is over {MAX_NAME_BYTES} bytes long"));
        }
    }
    let [subject, relation, object, date, count, document, evidence] = values;
    let date = options.date_of(date)?;
    let count = read_count(count).ok_or_else(|| {
        format!("the count {} is not a whole number from 1 to {MAX_COUNT}", excerpt(count))
    })?;
    out.push_triple(TripleText { subject, relation, object, date, count, document, evidence });
    Ok(())
}

/// Accepts `1200`, `1200.0` and `1,200`, but not `1.200`, which is 1.2 to half the world.
fn read_count(text: &str) -> Option<u64> {
    if text.is_empty() {
        return Some(1);
    }
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| text.strip_suffix(zeros));
    let mut groups = whole.unwrap_or(text).split([',', ' ', '\u{a0}', '\u{202f}', '\'']);
    let first: u64 = groups.next()?.parse().ok()?;
    let count = groups.try_fold(first, |count, group| {
        count.checked_mul(1000)?.checked_add(group.parse().ok().filter(|_| group.len() == 3)?)
    });
    count.filter(|count| (1..=MAX_COUNT).contains(count))
}

/// A JSON string, number or truth value as text; null is empty.
pub(super) fn scalar<'a>(name: &str, value: &'a Value) -> Result<Cow<'a, str>, String> {
    match value {
        Value::Null => Ok("".into()),
        Value::String(text) => Ok(text.into()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string().into()),
        _ => Err(format!("the {name} must be a string or a number, not a list or an object")),
    }
}

pub(super) struct JsonTriples(pub ReadOptions);

impl Parser for JsonTriples {
    fn advance(
        &mut self,
        lines: &mut Lines<'_>,
        out: &mut BlockBuilder,
    ) -> Result<bool, ReadError> {
        let Some(line) = lines.next()? else { return Ok(false) };
        if !line.text.trim().is_empty() {
            self.read(line.text, out).map_err(|reason| ReadError::BadRow(line.fault(reason)))?;
        }
        Ok(true)
    }
}

impl JsonTriples {
    fn read(&self, line: &str, out: &mut BlockBuilder) -> Result<(), String> {
        let object: Map<String, Value> = serde_json::from_str(line).map_err(|error| {
            format!("each line must be one JSON object: {}", json_reason(&error))
        })?;
        if object.contains_key("tokens") && !object.contains_key("subject") {
            return Err("this is a spaCy document, not a triple: use format=spacy".into());
        }
        let mut values: [Cow<'_, str>; 7] = Default::default();
        for (key, value) in &object {
            if let Some(field) = field_named(key) {
                values[field] = scalar(FIELDS[field], value)?;
            }
        }
        push(values.each_ref().map(|value| &**value), &self.0, out)
    }
}
