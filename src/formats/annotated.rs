//! What the token-a-line formats share: comments, documents, and passing over a bad sentence.

use super::lines::{Line, Lines};
use super::{Fault, Parser, ReadError, ReadOptions};
use crate::sentence::{BlockBuilder, Date, Header};

pub(super) enum LineKind {
    Comment,
    Content,
    EndOfSentence,
    Ignored,
}

/// The part of a token-a-line format that is its own. A new one reads each sentence.
pub(super) trait Syntax: Default {
    fn kind(line: &str) -> LineKind;

    /// Reads a line of content, which adds at most one token.
    fn read(&mut self, line: &Line<'_>, out: &mut BlockBuilder) -> Result<(), ReadError>;

    /// Completes the tokens' heads.
    fn finish(self, _out: &mut BlockBuilder) -> Result<(), Fault> {
        Ok(())
    }
}

pub(super) struct Annotated<S> {
    options: ReadOptions,
    /// Set from the first `# newdoc` on. Before it, sentences are unrelated to each other.
    document: Option<String>,
    date: Result<Option<Date>, Fault>,
    /// What the comments since the last sentence have said.
    starts_document: bool,
    date_is_fresh: bool,
    sentence: String,
    token_lines: Vec<u64>,
    syntax: std::marker::PhantomData<S>,
}

impl<S: Syntax> Annotated<S> {
    pub fn new(options: ReadOptions) -> Self {
        Self {
            options,
            document: None,
            date: Ok(options.date),
            starts_document: false,
            date_is_fresh: false,
            sentence: String::new(),
            token_lines: Vec::new(),
            syntax: std::marker::PhantomData,
        }
    }

    fn read_comment(&mut self, line: &Line<'_>) {
        let comment = line.text.trim_start_matches('#').trim();
        if let Some(rest) = comment.strip_prefix("S-ID:") {
            let id = rest.trim_ascii().split([' ', ';']).next().unwrap_or_default();
            // J.DepP numbers every sentence, under whatever id the user has already given it.
            if self.sentence.is_empty() || !rest.ends_with("J.DepP") {
                id.clone_into(&mut self.sentence);
            }
            return;
        }
        let (key, value) =
            comment.split_once('=').or_else(|| comment.split_once(": ")).unwrap_or((comment, ""));
        let (key, value) = (
            key.trim()
                .chars()
                .map(|c| if c.is_whitespace() { '_' } else { c.to_ascii_lowercase() }),
            value.trim(),
        );
        let is = |names: &[&str]| names.iter().any(|name| key.clone().eq(name.chars()));
        if is(&["sent_id"]) {
            value.clone_into(&mut self.sentence);
        } else if is(&["newdoc", "newdoc_id"]) {
            // A date just above the first `# newdoc` of a sentence belongs to that document.
            if !self.date_is_fresh || self.starts_document {
                self.date = Ok(self.options.date);
            }
            self.document = Some(value.to_owned());
            self.starts_document = true;
        } else if is(&["date", "meta::datecreated"]) && !comment.eq_ignore_ascii_case("date") {
            self.date = self.options.date_of(value).map_err(|reason| line.fault(reason));
            self.date_is_fresh = true;
        }
    }

    fn start_sentence(&mut self, out: &mut BlockBuilder) -> Result<(), Fault> {
        let announced = std::mem::take(&mut self.starts_document);
        let redated = std::mem::take(&mut self.date_is_fresh);
        out.start_sentence(Header {
            starts_document: announced || redated || self.document.is_none(),
            document: self.document.as_deref().unwrap_or_default(),
            date: self.date.clone()?,
            sentence: &self.sentence,
        });
        Ok(())
    }

    fn read_content(
        &mut self,
        syntax: &mut Option<S>,
        line: &Line<'_>,
        out: &mut BlockBuilder,
    ) -> Result<(), ReadError> {
        if syntax.is_none() {
            self.start_sentence(out).map_err(ReadError::BadRow)?;
        }
        syntax.get_or_insert_default().read(line, out)?;
        self.token_lines.resize(out.open_tokens(), line.number);
        Ok(())
    }
}

impl<S: Syntax> Parser for Annotated<S> {
    fn advance(
        &mut self,
        lines: &mut Lines<'_>,
        out: &mut BlockBuilder,
    ) -> Result<bool, ReadError> {
        let (mut syntax, mut fault) = (None, None);
        self.token_lines.clear();
        let more = loop {
            let outcome = match lines.next() {
                Ok(None) => break false,
                Ok(Some(line)) => match S::kind(line.text) {
                    LineKind::EndOfSentence => break true,
                    LineKind::Comment => {
                        self.read_comment(&line);
                        Ok(())
                    }
                    LineKind::Content if fault.is_none() => {
                        self.read_content(&mut syntax, &line, out)
                    }
                    LineKind::Content | LineKind::Ignored => Ok(()),
                },
                Err(error) => Err(error),
            };
            match outcome {
                Err(ReadError::BadRow(first)) if self.options.on_error == super::OnError::Skip => {
                    fault.get_or_insert(first);
                }
                other => other?,
            }
        };
        self.sentence.clear();
        if let Some(fault) = fault {
            return Err(ReadError::BadRow(fault));
        }
        if let Some(syntax) = syntax {
            syntax.finish(out).map_err(ReadError::BadRow)?;
            out.end_sentence().map_err(|error| {
                let line = self.token_lines[error.token];
                ReadError::BadRow(Fault { line, reason: error.reason.to_owned() })
            })?;
        }
        Ok(more)
    }
}
