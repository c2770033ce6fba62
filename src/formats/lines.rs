//! Numbered lines of text, of bounded length.

use std::io::{BufRead, BufReader, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Fault, ReadError};

pub(super) struct Lines<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    charset: &'static Encoding,
    longest: usize,
    /// The current line if it did not lie whole in the input's buffer.
    pieced: Vec<u8>,
    /// Otherwise its length at the start of that buffer, which it is read from.
    in_place: Option<usize>,
    number: u64,
    after_carriage_return: bool,
    peeked: bool,
}

pub(super) struct Line<'a> {
    pub number: u64,
    pub text: &'a str,
}

impl Line<'_> {
    pub fn fault(&self, reason: impl Into<String>) -> Fault {
        Fault { line: self.number, reason: reason.into() }
    }
}

impl<'a> Lines<'a> {
    pub fn new(input: impl Read + 'a, charset: &'static Encoding, longest: usize) -> Self {
        // UTF-8 passes through undecoded, so that bad bytes are reported and not replaced.
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding((charset != encoding_rs::UTF_8).then_some(charset))
            .utf8_passthru(true)
            .bom_override(true)
            .strip_bom(true)
            .build(input);
        let input = BufReader::with_capacity(128 << 10, Box::new(decoded) as Box<dyn Read>);
        Self {
            input,
            charset,
            longest,
            pieced: Vec::new(),
            in_place: None,
            number: 0,
            after_carriage_return: false,
            peeked: false,
        }
    }

    /// The next line without its ending, which may be LF, CRLF or CR.
    pub fn next(&mut self) -> Result<Option<Line<'_>>, ReadError> {
        if !std::mem::take(&mut self.peeked) {
            if !self.fill_line()? {
                return Ok(None);
            }
            self.number += 1;
        }
        self.current().map(Some)
    }

    /// The next line, which stays the next; nothing at the end, or if it is not text.
    pub fn peek(&mut self) -> Result<Option<Line<'_>>, ReadError> {
        self.peeked = self.fill_line()?;
        self.number += u64::from(self.peeked);
        Ok(self.current().ok().filter(|_| self.peeked))
    }

    fn current(&self) -> Result<Line<'_>, ReadError> {
        let transcoded = self.charset != encoding_rs::UTF_8;
        let bytes = self.in_place.map_or(&self.pieced[..], |length| &self.input.buffer()[..length]);
        match simdutf8::basic::from_utf8(bytes) {
            Ok(text) if !(transcoded && text.contains(char::REPLACEMENT_CHARACTER)) => {
                // Joined files keep their byte-order marks.
                let text = text.strip_prefix('\u{feff}').unwrap_or(text);
                Ok(Line { number: self.number, text })
            }
            _ => Err(ReadError::BadRow(Fault {
                line: self.number,
                reason: format!(
                    "the text is not valid {}: name its encoding with charset, such as \
                     shift_jis, euc-jp or windows-1252, or its compression with Content-Encoding",
                    self.charset.name()
                ),
            })),
        }
    }

    fn fill_line(&mut self) -> Result<bool, ReadError> {
        self.pieced.clear();
        self.input.consume(self.in_place.take().map_or(0, |length| length + 1));
        loop {
            let line = self.number;
            let buffer =
                self.input.fill_buf().map_err(|source| ReadError::Stream { line, source })?;
            let Some(&first) = buffer.first() else { return Ok(!self.pieced.is_empty()) };
            if std::mem::take(&mut self.after_carriage_return) && first == b'\n' {
                self.input.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let taken = end.unwrap_or(buffer.len());
            if self.pieced.len() + taken > self.longest {
                let reason = format!("the line is over {} MiB long", self.longest >> 20);
                return Err(ReadError::TooLong(Fault { line: line + 1, reason }));
            }
            self.after_carriage_return = buffer.get(taken) == Some(&b'\r');
            if end.is_some() && self.pieced.is_empty() {
                self.in_place = end;
                return Ok(true);
            }
            self.pieced.extend_from_slice(&buffer[..taken]);
            self.input.consume(taken + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}
