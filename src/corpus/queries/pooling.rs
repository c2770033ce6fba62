//! Finds the patterns that bear on one relation of one entity: paraphrases, inverses, and the
//! events that start and end it.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::sources::Sources;
use crate::corpus::Result;
use crate::count::Side;
use crate::extract::{EntityId, Pattern, PatternId};
use crate::facts::{Bearing, Wording};

/// How many of a group's most frequent patterns have their words followed to others.
const WORDED_MEMBERS: usize = 3;

/// A pattern, and the slot of it that the entity fills.
pub(super) type Slot = (PatternId, Side);

pub(super) struct Pooler<'a> {
    sources: &'a Sources<'a>,
    /// Every slot that the entity has filled, with its mentions there.
    pub slots: Arc<BTreeMap<Slot, u64>>,
}

impl<'a> Pooler<'a> {
    pub fn new(sources: &'a Sources<'a>, entity: EntityId) -> Result<Self> {
        Ok(Self { sources, slots: sources.slots(entity)? })
    }

    /// The entity's slots that bear on the relation of one, which is among them if it is filled.
    pub fn pool(&self, asked: Slot, pattern: &Pattern) -> Result<BTreeMap<Slot, Bearing>> {
        let group = self.sources.group(asked);
        let worded =
            std::iter::once((asked, pattern)).chain(group.iter().copied().take(WORDED_MEMBERS));
        let wordings = worded
            .unique_by(|&(slot, _)| slot)
            .map(|((_, side), pattern)| Wording::new(pattern, side))
            .collect_vec();
        let mut pooled = BTreeMap::from([(asked, Bearing::States)]);
        for word in wordings.iter().flat_map(Wording::related_words).unique() {
            for slot in self.slots_in(&self.sources.patterns_with(word)?) {
                if pooled.contains_key(&slot) {
                    continue;
                }
                let other = self.sources.pattern(slot.0)?;
                let other = Wording::new(&other.pattern, slot.1);
                let bearing = wordings.iter().find_map(|wording| wording.bearing_of(&other));
                pooled.extend(bearing.map(|bearing| (slot, bearing)));
            }
        }
        for (slot, _) in group {
            pooled.entry(slot).or_insert(Bearing::States);
        }
        pooled.retain(|slot, _| self.slots.contains_key(slot));
        Ok(pooled)
    }

    /// The entity's slots in some patterns, which are in order. Either list may be far the longer.
    fn slots_in(&self, patterns: &[PatternId]) -> Vec<Slot> {
        if self.slots.len() < patterns.len() {
            return self
                .slots
                .keys()
                .copied()
                .filter(|(id, _)| patterns.binary_search(id).is_ok())
                .collect();
        }
        let filled = |&id| self.slots.range((id, Side::X)..=(id, Side::Y));
        patterns.iter().flat_map(filled).map(|(&slot, _)| slot).collect()
    }
}
