//! Keeps a tree of bunsetsu as a tree of tokens, for the lattice and KNP readers.
//!
//! A bunsetsu's first token carries its arc and label; the others depend on that token.

use compact_str::CompactString;

use super::annotated::LineKind;
use super::lines::Line;
use super::{Fault, excerpt};
use crate::sentence::{BlockBuilder, NameTag, ParsedToken, TokenFlags, WordNumber};

#[derive(Default)]
pub(super) struct Chunks(Vec<Chunk>);

struct Chunk {
    first_token: usize,
    head: Option<usize>,
    label: CompactString,
    line: u64,
}

/// A word of a morphological analyser. `*` stands for nothing.
pub(super) struct Morpheme<'a> {
    pub surface: &'a str,
    pub lemma: &'a str,
    pub tags: &'a [&'a str],
    pub conjugation: &'a str,
}

impl Morpheme<'_> {
    pub fn add_to(&self, out: &mut BlockBuilder) -> WordNumber {
        let given = |field| if field == "*" { "" } else { field };
        let mut tag = CompactString::default();
        for level in self.tags.iter().filter(|level| !given(level).is_empty()) {
            tag.extend([if tag.is_empty() { "" } else { "-" }, level]);
        }
        out.new_word([self.surface, given(self.lemma), "", &tag, given(self.conjugation)])
    }
}

/// The kinds of line that both formats mark alike. A full-width space is a token, not a blank.
pub(super) fn line_kind(line: &str, is_comment: bool) -> LineKind {
    match line.trim_ascii() {
        "EOS" => LineKind::EndOfSentence,
        "" => LineKind::Ignored,
        _ if is_comment => LineKind::Comment,
        _ => LineKind::Content,
    }
}

impl Chunks {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Opens a bunsetsu from its arc, such as `3D`, `-1D` or `3D@0.93`.
    pub fn open(&mut self, arc: &str, line: &Line<'_>, out: &BlockBuilder) -> Result<(), String> {
        let (head, label) = arc.split_at(arc.find(char::is_alphabetic).unwrap_or(arc.len()));
        let head = match head.parse() {
            Ok(head) => Some(head),
            Err(_) if head == "-1" => None,
            Err(_) => return Err(format!("{} is not a head with a label, like 3D", excerpt(arc))),
        };
        if self.0.last().is_some_and(|last| last.first_token == out.open_tokens()) {
            return Err("the bunsetsu before this one has no tokens".into());
        }
        let label = label.split('@').next().unwrap_or_default().into();
        self.0.push(Chunk { first_token: out.open_tokens(), head, label, line: line.number });
        Ok(())
    }

    pub fn push(
        &self,
        word: WordNumber,
        name: NameTag<'_>,
        out: &mut BlockBuilder,
    ) -> Result<(), String> {
        let chunk = self.0.last().ok_or(
            "a token stands before any `* ` bunsetsu line: kankei needs a dependency parse, \
             not only a morphological analysis",
        )?;
        let first = chunk.first_token == out.open_tokens();
        let mut flags = TokenFlags::GLUED;
        flags.set(TokenFlags::STARTS_CHUNK, first);
        out.push_token(ParsedToken {
            word,
            head: (!first).then_some(chunk.first_token),
            label: if first { &chunk.label } else { "" },
            name,
            flags,
        })
    }

    pub fn link(self, out: &mut BlockBuilder) -> Result<(), Fault> {
        for chunk in &self.0 {
            let fault = |reason: &str| Fault { line: chunk.line, reason: reason.to_owned() };
            if chunk.first_token == out.open_tokens() {
                return Err(fault("the bunsetsu has no tokens"));
            }
            if let Some(head) = chunk.head {
                let head = self.0.get(head);
                let head = head.ok_or_else(|| fault("its head is past the end of the sentence"))?;
                out.set_head(chunk.first_token, head.first_token);
            }
        }
        Ok(())
    }
}
