//! Space Saving (Metwally et al.; Takase's Algorithm 1) with weights, error bounds and merging.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use itertools::{EitherOrBoth, Itertools};
use serde::{Deserialize, Serialize};

use super::Additive;
use crate::extract::EntityId;

/// The entities in X and in Y.
pub type Pair = (EntityId, EntityId);

/// A pair that is being counted: `count - error <= true count <= count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counter {
    /// The pair.
    pub pair: Pair,
    /// The most that it can have occurred.
    pub count: u64,
    /// How much of that may belong to pairs that it displaced.
    pub error: u64,
}

impl Counter {
    /// The least that the pair can have occurred.
    pub fn guaranteed(&self) -> u64 {
        self.count - self.error
    }
}

/// The frequent pairs of one pattern. Every pair above `total / capacity` is in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sketch {
    capacity: u32,
    /// The most that a pair without a counter can have occurred.
    floor: u64,
    /// Whether it covers all earlier mentions too, and so replaces older sketches.
    complete: bool,
    /// In the order of their pairs.
    counters: Vec<Counter>,
}

impl Sketch {
    /// The sketch of some distinct pairs, given in order with their counts.
    pub fn of(capacity: u32, pairs: Vec<(Pair, u64)>) -> Self {
        if pairs.len() > capacity as usize {
            let mut sketch = SpaceSaving::new(capacity);
            pairs.into_iter().for_each(|(pair, count)| sketch.add(pair, count));
            return sketch.finish();
        }
        let counters = pairs.into_iter().map(|(pair, count)| Counter { pair, count, error: 0 });
        Self { capacity, floor: 0, complete: false, counters: counters.collect() }
    }

    /// The best sketch of a pattern's exact counts, which replaces the older ones when added.
    /// Among equal counts, `preferred` pairs get the counters.
    pub fn refilled(
        capacity: u32,
        exact: impl Iterator<Item = (Pair, u64)>,
        preferred: impl Fn(Pair) -> bool,
    ) -> Self {
        let ranked = exact.map(|(pair, count)| (count, preferred(pair), pair));
        let mut top = ranked.k_largest_relaxed(capacity as usize + 1).collect_vec();
        let floor = top.get(capacity as usize).map_or(0, |&(count, ..)| count);
        top.truncate(capacity as usize);
        let counters = top.into_iter().map(|(count, _, pair)| Counter { pair, count, error: 0 });
        Self {
            capacity,
            floor,
            complete: true,
            counters: counters.sorted_by_key(|c| c.pair).collect(),
        }
    }

    /// The counters, in the order of their pairs.
    pub fn counters(&self) -> &[Counter] {
        &self.counters
    }

    /// The most that a pair without a counter can have occurred; 0 until the sketch overflows.
    pub fn floor(&self) -> u64 {
        self.floor
    }

    /// The counters with the highest guaranteed counts, best first.
    pub fn top(&self, limit: usize) -> impl Iterator<Item = Counter> {
        self.counters
            .iter()
            .copied()
            .k_smallest_relaxed_by_key(limit, |c| (Reverse(c.guaranteed()), c.pair))
    }
}

impl Additive for Sketch {
    /// A pair that one sketch lacks may have occurred there as often as that sketch's floor.
    fn absorb(&mut self, newer: Self) {
        if newer.complete {
            *self = newer;
            return;
        }
        let add = |mut counter: Counter, count, error| {
            counter.count.absorb(count);
            counter.error.absorb(error);
            counter
        };
        let merged =
            self.counters.iter().merge_join_by(&newer.counters, |a, b| a.pair.cmp(&b.pair));
        self.counters = merged
            .map(|counters| match counters {
                EitherOrBoth::Both(&old, new) => add(old, new.count, new.error),
                EitherOrBoth::Left(&old) => add(old, newer.floor, newer.floor),
                EitherOrBoth::Right(&new) => add(new, self.floor, self.floor),
            })
            .collect();
        self.floor.absorb(newer.floor);
        let capacity = self.capacity as usize;
        if self.counters.len() > capacity {
            self.counters
                .select_nth_unstable_by_key(capacity, |c| (Reverse(c.count), c.error, c.pair));
            self.floor = self.floor.max(self.counters[capacity].count);
            self.counters.truncate(capacity);
            self.counters.sort_unstable_by_key(|counter| counter.pair);
        }
    }
}

/// Counts a stream of pairs in bounded memory.
pub struct SpaceSaving {
    capacity: u32,
    counters: Vec<Counter>,
    places: HashMap<Pair, usize>,
    /// Each counter's place under a count that it has had, which is brought up to date only when
    /// it comes to the top. Empty until the counters are full.
    lowest: BinaryHeap<Reverse<(u64, usize)>>,
    floor: u64,
}

impl SpaceSaving {
    /// Starts with room for `capacity` pairs, at least one.
    pub fn new(capacity: u32) -> Self {
        let (places, lowest) = Default::default();
        Self { capacity: capacity.max(1), counters: Vec::new(), places, lowest, floor: 0 }
    }

    /// Counts `weight` occurrences of a pair.
    pub fn add(&mut self, pair: Pair, weight: u64) {
        if let Some(&place) = self.places.get(&pair) {
            self.counters[place].count.absorb(weight);
        } else if self.counters.len() < self.capacity as usize {
            self.places.insert(pair, self.counters.len());
            self.counters.push(Counter { pair, count: weight, error: 0 });
        } else {
            let place = self.lowest_place();
            let evicted = self.counters[place];
            self.places.remove(&evicted.pair);
            self.places.insert(pair, place);
            self.floor = evicted.count;
            let count = evicted.count.saturating_add(weight);
            self.counters[place] = Counter { pair, count, error: evicted.count };
        }
    }

    fn lowest_place(&mut self) -> usize {
        if self.lowest.is_empty() {
            self.lowest
                .extend(self.counters.iter().enumerate().map(|(at, c)| Reverse((c.count, at))));
        }
        while let Some(mut top) = self.lowest.peek_mut() {
            let Reverse((count, place)) = *top;
            if count == self.counters[place].count {
                return place;
            }
            *top = Reverse((self.counters[place].count, place));
        }
        unreachable!("the counters are full, and there is at least one")
    }

    /// The sketch of what was added.
    pub fn finish(self) -> Sketch {
        let Self { capacity, floor, mut counters, .. } = self;
        counters.sort_unstable_by_key(|counter| counter.pair);
        Sketch { capacity, floor, complete: false, counters }
    }
}
