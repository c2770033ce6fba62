//! KNP's `-tab` output: `*` bunsetsu lines, `+` phrase lines, and space-separated tokens.

use smallvec::SmallVec;

use super::annotated::{LineKind, Syntax};
use super::chunks::{self, Chunks, Morpheme};
use super::lines::Line;
use super::{Fault, ReadError, excerpt};
use crate::sentence::{BlockBuilder, NameTag};

#[derive(Default)]
pub(super) struct Knp(Chunks);

impl Syntax for Knp {
    fn kind(line: &str) -> LineKind {
        chunks::line_kind(line, line.starts_with('#') && !line.starts_with("# # "))
    }

    fn read(&mut self, line: &Line<'_>, out: &mut BlockBuilder) -> Result<(), ReadError> {
        let mut fields: SmallVec<[&str; 12]> = line.text.splitn(12, ' ').collect();
        if line.text.starts_with("\\  ") {
            // An escaped half-width space as surface, reading and lemma.
            let rest = line.text.trim_start_matches(['\\', ' ']);
            fields = [" "; 3].into_iter().chain(rest.splitn(9, ' ')).collect();
        }
        let is_arc = |field: &str| field.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        let outcome = match *fields.as_slice() {
            ["*", number, arc, ..] if number.parse::<u32>().is_ok() => self.0.open(arc, line, out),
            ["*", arc, ..] if is_arc(arc) => self.0.open(arc, line, out),
            ["+", arc, ..] if is_arc(arc) => Ok(()),
            [surface, _, lemma, tag, _, subtag, _, _, _, conjugation, _, ref rest @ ..] => {
                let name = name_tag(rest.first().unwrap_or(&""));
                let morpheme = Morpheme { surface, lemma, tags: &[tag, subtag], conjugation };
                let written =
                    &line.text[..line.text.len() - rest.first().map_or(0, |rest| rest.len())];
                let word = out.word(written, |out| Ok(morpheme.add_to(out)));
                word.and_then(|word| self.0.push(word, name, out))
            }
            _ => Err(format!(
                "{} is not a line of `knp -tab` output, where a token has 11 or more fields",
                excerpt(line.text)
            )),
        };
        outcome.map_err(|reason| ReadError::BadRow(line.fault(reason)))
    }

    fn finish(self, out: &mut BlockBuilder) -> Result<(), Fault> {
        self.0.link(out)
    }
}

/// Reads a feature such as `<NE:PERSON:head>`.
fn name_tag(features: &str) -> NameTag<'_> {
    let tag = features.split_once("<NE:").and_then(|(_, rest)| rest.split('>').next());
    match tag.and_then(|tag| tag.split_once(':')) {
        Some((class, place)) => {
            NameTag { class, first: matches!(place, "head" | "single" | "B" | "S") }
        }
        None => NameTag::default(),
    }
}
