//! What is a sentence, a triple, a date? Every format is read into these types.

mod block;
mod builder;
mod codec;
mod date;
mod strings;
mod tree;

pub use block::{Block, Document, Sentence, Token, TokenFlags, Triple, Word};
pub use builder::{BlockBuilder, Header, NameTag, ParsedToken, TripleText, WordNumber};
pub use codec::BadBlock;
pub use date::{Date, DateError, DateOrder};
pub use strings::{Strings, Symbol};
pub use tree::TreeError;
