//! The lattice of CaboCha (`-f1`), J.DepP, GiNZA and NINJAL, with IPA, JUMAN or UniDic tags.

use smallvec::SmallVec;

use super::annotated::{LineKind, Syntax};
use super::chunks::{self, Chunks, Morpheme};
use super::fields::fields;
use super::lines::Line;
use super::{Fault, ReadError, excerpt};
use crate::sentence::{BlockBuilder, NameTag, WordNumber};

#[derive(Default)]
pub(super) struct Lattice(Chunks);

impl Syntax for Lattice {
    fn kind(line: &str) -> LineKind {
        // `#` followed by a tab is the word "#", but NINJAL's `#! ` comments hold tabs too.
        let comment = line.starts_with('#')
            && (line.starts_with("# ") || line.starts_with("#! ") || !line.contains('\t'));
        chunks::line_kind(line, comment)
    }

    fn read(&mut self, line: &Line<'_>, out: &mut BlockBuilder) -> Result<(), ReadError> {
        let mut columns = fields(line.text, b'\t');
        let outcome =
            if let [Some(surface), Some(features), name] = [(); 3].map(|()| columns.next()) {
                let name = NameTag::from_prefixed(name.unwrap_or_default().trim_ascii_end());
                let written = &line.text[..surface.len() + 1 + features.len()];
                let word = out.word(written, |out| read_word(surface, features, out));
                word.and_then(|word| self.0.push(word, name, out))
            } else if let Some(fields) = line.text.strip_prefix("* ") {
                self.read_chunk(fields, line, out)
            } else if self.0.count() == 0 {
                let reason = format!(
                    "{} is not a line of a lattice. If this is CaboCha's tree drawing, \
                 run it again as `cabocha -f1`",
                    excerpt(line.text.trim())
                );
                let drawn = line.text.contains("-D");
                let kind = if drawn { ReadError::WrongFormat } else { ReadError::BadRow };
                return Err(kind(line.fault(reason)));
            } else {
                Err(format!("{} is neither a bunsetsu line nor a token", excerpt(line.text)))
            };
        outcome.map_err(|reason| ReadError::BadRow(line.fault(reason)))
    }

    fn finish(self, out: &mut BlockBuilder) -> Result<(), Fault> {
        self.0.link(out)
    }
}

impl Lattice {
    fn read_chunk(
        &mut self,
        fields: &str,
        line: &Line<'_>,
        out: &BlockBuilder,
    ) -> Result<(), String> {
        let mut fields = fields.split_ascii_whitespace();
        let (number, expected) = (fields.next().unwrap_or_default(), self.0.count());
        match number.parse::<usize>() {
            Ok(number) if number == expected => {
                self.0.open(fields.next().unwrap_or_default(), line, out)
            }
            Ok(0) => Err("a new sentence starts without an EOS line before it".into()),
            Ok(number) => Err(format!("bunsetsu {number} stands where {expected} should follow")),
            Err(_) => Err("the bunsetsu has no number; for KNP's output use format=knp".into()),
        }
    }
}

fn read_word(surface: &str, features: &str, out: &mut BlockBuilder) -> Result<WordNumber, String> {
    let fields: SmallVec<[&str; 12]> = fields(features.trim_ascii_end(), b',').take(12).collect();
    if fields.len() < 6 {
        let count = fields.len();
        return Err(format!("a token has at least 6 comma-separated features, not {count}"));
    }
    let (tags, conjugation, lemma) = if is_juman(&fields) {
        (&fields[..2], fields[3], fields.get(4))
    } else {
        (&fields[..4], fields[5], fields.get(if fields.len() > 11 { 10 } else { 6 }))
    };
    // A comma in the word itself is written unquoted, and shifts the fields.
    let lemma = lemma.filter(|_| !surface.contains(',')).copied().unwrap_or_default();
    Ok(Morpheme { surface, lemma, tags, conjugation }.add_to(out))
}

/// An unknown IPA word has JUMAN's seven fields too, but nothing in the last three. A JUMAN word
/// with nothing there is a noun, which reads the same either way.
fn is_juman(fields: &[&str]) -> bool {
    fields.len() == 7 && fields[4..] != ["*"; 3] || fields.get(6).is_some_and(|f| f.contains(':'))
}
