//! Numbers things as they are first met, to make them the columns of a matrix.

use std::hash::Hash;

use foldhash::HashMap;

pub(super) struct Numbering<T>(HashMap<T, u32>);

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Hash + Eq> Numbering<T> {
    pub fn number(&mut self, thing: T) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(thing).or_insert(next)
    }

    pub fn get(&self, thing: &T) -> Option<u32> {
        self.0.get(thing).copied()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}
