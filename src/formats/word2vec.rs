//! word2vec's text format: a word and its numbers on each line, under an optional size line.

use std::io::Read;

use super::lines::{Line, Lines};
use super::{Fault, ReadError, excerpt};

const MAX_DIMENSIONS: usize = 4096;
/// Two million words of 300 dimensions, as in the largest public files.
const MAX_NUMBERS: usize = 640_000_000;

/// Reads each word with its vector.
pub struct WordVectorReader<'a> {
    lines: Lines<'a>,
    /// What the size line says, if there is one.
    announced_words: Option<usize>,
    dimensions: Option<usize>,
    words: usize,
}

impl<'a> WordVectorReader<'a> {
    /// Starts on UTF-8 text.
    pub fn new(input: impl Read + 'a) -> Self {
        Self {
            lines: Lines::new(input, encoding_rs::UTF_8, 1 << 20),
            announced_words: None,
            dimensions: None,
            words: 0,
        }
    }

    fn read(&mut self) -> Result<Option<(String, Vec<f32>)>, ReadError> {
        while let Some(line) = self.lines.next()? {
            let mut fields = line.text.split_ascii_whitespace();
            let Some(word) = fields.next() else { continue };
            let vector =
                fields.map(|field| number(field, &line)).collect::<Result<Vec<f32>, _>>()?;
            if let (None, Ok(words), &[dimensions]) = (self.dimensions, word.parse(), &vector[..]) {
                (self.announced_words, self.dimensions) = (Some(words), Some(dimensions as usize));
                continue;
            }
            let dimensions = *self.dimensions.get_or_insert(vector.len());
            if vector.len() != dimensions || !(1..=MAX_DIMENSIONS).contains(&dimensions) {
                let found = vector.len();
                let reason = format!(
                    "{} has {found} numbers; every word needs the same {dimensions}, from 1 to {MAX_DIMENSIONS}",
                    excerpt(word)
                );
                return Err(ReadError::WrongFormat(line.fault(reason)));
            }
            self.words += 1;
            if self.words * dimensions > MAX_NUMBERS {
                return Err(ReadError::TooLong(
                    line.fault(format!("there are over {MAX_NUMBERS} numbers")),
                ));
            }
            return Ok(Some((word.to_owned(), vector)));
        }
        match self.announced_words.unwrap_or(self.words).max(1) {
            words if words == self.words => Ok(None),
            words => Err(ReadError::WrongFormat(Fault {
                line: 1,
                reason: format!("there should be {words} words, but there are {}", self.words),
            })),
        }
    }
}

fn number(field: &str, line: &Line<'_>) -> Result<f32, ReadError> {
    field.parse().ok().filter(|number: &f32| number.abs() < 1e9).ok_or_else(|| {
        ReadError::WrongFormat(line.fault(format!(
            "{} is not a number: the file must be word2vec's text format",
            excerpt(field)
        )))
    })
}

impl Iterator for WordVectorReader<'_> {
    type Item = Result<(String, Vec<f32>), ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
