//! What is a sentence, a triple, a date? Every format is read into these types.

mod block;
mod builder;
mod date;
mod strings;

pub use block::{Block, Document, Sentence, Token, TokenFlags, Triple, Word};
pub use builder::{BlockBuilder, Header, NameTag, ParsedToken, TreeError, TripleText};
pub use date::{Date, DateError, DateOrder};
pub use strings::{Strings, Symbol};
