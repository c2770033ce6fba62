//! Counts by a small number, such as a cue or a pair of entity types.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// Only the bins in use are kept, since most patterns are seen once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Histogram(SmallVec<[(u8, u64); 2]>);

impl Histogram {
    /// Adds to a bin.
    pub fn add(&mut self, bin: u8, count: u64) {
        match self.0.binary_search_by_key(&bin, |&(bin, _)| bin) {
            Ok(at) => self.0[at].1 = self.0[at].1.saturating_add(count),
            Err(at) => self.0.insert(at, (bin, count)),
        }
    }

    /// The count of a bin.
    pub fn get(&self, bin: u8) -> u64 {
        self.iter().find(|&(other, _)| other == bin).map_or(0, |(_, count)| count)
    }

    /// The bins in use with their counts, in order.
    pub fn iter(&self) -> impl Iterator<Item = (u8, u64)> {
        self.0.iter().copied()
    }
}

impl super::Additive for Histogram {
    fn absorb(&mut self, newer: Self) {
        newer.iter().for_each(|(bin, count)| self.add(bin, count));
    }
}
