//! Finds the patterns that bear on one relation of one entity: paraphrases, inverses, and the
//! events that start and end it.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::corpus::Result;
use crate::corpus::counts::Counts;
use crate::corpus::model::Model;
use crate::count::{Patterns, Side, Slots, Wordings};
use crate::extract::{EntityId, Pattern, PatternId};
use crate::facts::{Bearing, Wording};

/// How many of a group's most frequent patterns have their words followed to others.
const WORDED_MEMBERS: usize = 3;

/// A pattern, and the slot of it that the entity fills.
pub(super) type Slot = (PatternId, Side);

pub(super) struct Pooler<'a> {
    counts: &'a Counts<'a>,
    model: Option<&'a Model>,
    /// Every slot that the entity has filled, with its mentions there.
    pub slots: BTreeMap<Slot, u64>,
}

impl<'a> Pooler<'a> {
    pub fn new(counts: &'a Counts<'a>, model: Option<&'a Model>, entity: EntityId) -> Result<Self> {
        let slots = counts
            .rows::<Slots, _>(entity)
            .map_ok(|((_, pattern, side), count)| ((pattern, side), count));
        Ok(Self { counts, model, slots: slots.collect::<Result<_>>()? })
    }

    /// The slots of the model's group for a pattern, most frequent first, each with its pattern.
    pub fn group(&self, (id, side): Slot) -> Vec<(Slot, &'a Pattern)> {
        let Some((model, row)) = self.model.and_then(|model| Some((model, model.row(id)?))) else {
            return Vec::new();
        };
        let members = model.groups.of(row).map_or(&[][..], |group| &model.groups.all()[group]);
        let own_inverse = members.iter().any(|member| member.row as usize == row && member.inverse);
        let slot = |member: &crate::similarity::Member| {
            let row = member.row as usize;
            (
                (model.ids[row], side.swapped_if(member.inverse != own_inverse)),
                &model.profiles[row].counts.pattern,
            )
        };
        members.iter().map(slot).collect()
    }

    /// The entity's slots that bear on the relation of one, which is among them if it is filled.
    pub fn pool(&self, asked: Slot, pattern: &Pattern) -> Result<BTreeMap<Slot, Bearing>> {
        let group = self.group(asked);
        let worded =
            std::iter::once((asked, pattern)).chain(group.iter().copied().take(WORDED_MEMBERS));
        let wordings = worded
            .unique_by(|&(slot, _)| slot)
            .map(|((_, side), pattern)| Wording::new(pattern, side))
            .collect_vec();
        let mut pooled = BTreeMap::from([(asked, Bearing::States)]);
        for word in wordings.iter().flat_map(Wording::related_words).unique() {
            for row in self.counts.rows::<Wordings, _>(Wordings::of_word(word)) {
                let ((_, id), _) = row?;
                for (&slot, _) in self.slots.range((id, Side::X)..=(id, Side::Y)) {
                    let other = self.counts.get::<Patterns>(id)?.unwrap_or_default().pattern;
                    let other = Wording::new(&other, slot.1);
                    if let Some(bearing) =
                        wordings.iter().find_map(|wording| wording.bearing_of(&other))
                    {
                        pooled.entry(slot).or_insert(bearing);
                    }
                }
            }
        }
        for (slot, _) in group {
            pooled.entry(slot).or_insert(Bearing::States);
        }
        pooled.retain(|slot, _| self.slots.contains_key(slot));
        Ok(pooled)
    }
}
