//! A block's strings, each kept once.

use std::hash::BuildHasher;
use std::ops::Index;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};

/// A string's place in a [`Strings`] table. The default is the empty string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Symbol(u32);

impl Symbol {
    /// The empty string, which also stands for "not given".
    pub const EMPTY: Self = Self(0);

    /// The position in its table, for caches that run parallel to it.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Strings laid end to end.
#[derive(Debug, Serialize, Deserialize)]
pub struct Strings {
    text: String,
    #[serde(with = "as_lengths")]
    bounds: Vec<u32>,
}

impl Default for Strings {
    fn default() -> Self {
        Self { text: String::new(), bounds: vec![0, 0] }
    }
}

impl Strings {
    /// How many strings there are, the empty one included.
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The length of all strings together.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// The string, unless it is empty.
    pub fn given(&self, symbol: Symbol) -> Option<&str> {
        (symbol != Symbol::EMPTY).then(|| &self[symbol])
    }

    fn push(&mut self, text: &str) -> Symbol {
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        Symbol(self.count() as u32 - 1)
    }
}

impl Index<Symbol> for Strings {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        let at = symbol.index();
        &self.text[self.bounds[at] as usize..self.bounds[at + 1] as usize]
    }
}

/// Fills a [`Strings`] table without repeats.
#[derive(Default)]
pub(super) struct Interner {
    symbols: HashTable<Symbol>,
    hasher: RandomState,
}

impl Interner {
    pub fn intern(&mut self, strings: &mut Strings, text: &str) -> Symbol {
        if text.is_empty() {
            return Symbol::EMPTY;
        }
        let hash = self.hasher.hash_one(text);
        if let Some(&symbol) = self.symbols.find(hash, |&symbol| &strings[symbol] == text) {
            return symbol;
        }
        let symbol = strings.push(text);
        self.symbols.insert_unique(hash, symbol, |&symbol| self.hasher.hash_one(&strings[symbol]));
        symbol
    }

    pub fn clear(&mut self) {
        self.symbols.clear();
    }
}

/// Lengths take one byte each where offsets would take three.
mod as_lengths {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bounds: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(bounds.windows(2).map(|pair| pair[1] - pair[0]))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
        let ends = Vec::<u32>::deserialize(deserializer)?.into_iter().scan(0u32, |end, length| {
            *end = end.saturating_add(length);
            Some(*end)
        });
        Ok(std::iter::once(0).chain(ends).collect())
    }
}
