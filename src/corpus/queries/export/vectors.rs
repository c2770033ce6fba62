//! The model's vectors in word2vec's text format.

use std::io::Write;

use foldhash::HashSet;
use serde::Deserialize;
use utoipa::ToSchema;

use super::patterns::by_frequency;
use super::{CHUNK, Written, in_parallel};
use crate::corpus::Error;
use crate::corpus::model::Model;

/// Five decimals keep a cosine right to four.
const SCALE: f32 = 1e5;

/// What names a vector.
#[derive(Clone, Copy, Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum VectorKeys {
    /// The pattern's text, with underscores for spaces.
    #[default]
    Text,
    /// The pattern's id.
    Id,
}

pub(super) fn write(model: &Model, keys: VectorKeys, out: &mut dyn Write) -> Written {
    let mut vectors =
        by_frequency(model).filter_map(|row| Some((row, model.index.vector(row)?))).peekable();
    let (count, first) = (model.index.vectors(), vectors.peek());
    if count > 0 && first.is_none() {
        let remedy =
            "the sparse space has no vectors to export: set vectors.space to pca, and compact";
        return Err(Error::Invalid(remedy.into()).into());
    }
    writeln!(out, "{count} {}", first.map_or(0, |(_, vector)| vector.len()))?;
    let mut taken = HashSet::default();
    let named = vectors.map(|(row, vector)| {
        let (id, pattern) = (model.ids[row], &model.profiles[row].counts.pattern);
        let text = pattern.text().replace(|c: char| c.is_whitespace() || c.is_control(), "_");
        let key = match keys {
            VectorKeys::Id => id.to_string(),
            VectorKeys::Text if taken.insert(text.clone()) => text,
            // A triple's relation can read just as a parsed pattern does.
            VectorKeys::Text => format!("{text}#{id}"),
        };
        Ok((key, vector))
    });
    in_parallel(named, CHUNK, |named| Ok(lines(named)), |lines| out.write_all(&lines))
}

fn lines(named: &[(String, Vec<f32>)]) -> Vec<u8> {
    let mut lines = Vec::new();
    for (key, vector) in named {
        lines.extend_from_slice(key.as_bytes());
        for value in vector {
            lines.push(b' ');
            // Several times as fast as `write!`.
            serde_json::to_writer(&mut lines, &((value * SCALE).round() / SCALE))
                .expect("a vector takes any number");
        }
        lines.push(b'\n');
    }
    lines
}
