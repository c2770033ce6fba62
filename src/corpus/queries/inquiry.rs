//! Gathers an entity's values in one relation from the timelines, and has them judged.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use super::pooling::{Pooler, Slot};
use super::resolve::Resolved;
use super::sources::Sources;
use crate::corpus::Result;
use crate::corpus::counts::Named;
use crate::count::{Additive, PatternCounts, Side, TimelineKey, Timelines};
use crate::extract::{EntityId, EntityType, Pattern};
use crate::facts::{self, Bearing, Nature, Report, Status, Wording};
use crate::sentence::Date;

/// Among a country's presidents, a country with less than this share of the mentions is a slip.
const LEAST_RANK_SHARE: f64 = 0.05;

/// A value with its mentions, in the order of time.
pub(super) struct Value {
    pub named: Named,
    pub ids: Vec<EntityId>,
    pub status: Status,
    pub mentions: Vec<(TimelineKey, u64, Bearing)>,
}

/// What an entity's own timeline says of its values in one relation.
pub(super) struct Rivals {
    values: usize,
    statuses: HashMap<EntityId, Status>,
    /// The current value with the most mentions.
    pub leader: Option<EntityId>,
}

pub(super) struct Inquiry<'a> {
    sources: &'a Sources<'a>,
    pooler: Pooler<'a>,
    entity: EntityId,
}

impl<'a> Inquiry<'a> {
    pub fn new(sources: &'a Sources<'a>, entity: EntityId) -> Result<Self> {
        Ok(Self { sources, pooler: Pooler::new(sources, entity)?, entity })
    }

    /// Every pattern of the entity, worded with it on `side`. States come before the events that
    /// start and end them, so that they can take those in.
    pub fn relations(&self, side: Side) -> Result<Vec<Resolved>> {
        self.ranked(self.pooler.slots.iter().map(|(&slot, &count)| (slot, count)), side)
    }

    /// The relations that have the entity in X when each group goes by its first pattern. Every
    /// mention is in such a relation of one of its two entities.
    pub fn own_relations(&self) -> Result<Vec<Resolved>> {
        let mut own = BTreeMap::<Slot, u64>::new();
        for (&slot, &count) in self.pooler.slots.iter() {
            let first = self.sources.group(slot).first().map_or(slot, |&(first, _)| first);
            own.entry(first).or_default().absorb(count);
        }
        self.ranked(own.into_iter().filter(|&((_, side), _)| side == Side::X), Side::X)
    }

    fn ranked(
        &self,
        slots: impl Iterator<Item = (Slot, u64)>,
        side: Side,
    ) -> Result<Vec<Resolved>> {
        let mut relations = Vec::new();
        for ((id, own_side), count) in slots {
            let counts = PatternCounts::clone(&*self.sources.pattern(id)?);
            let transition = Wording::new(&counts.pattern, own_side).is_transition();
            relations.push((
                (transition, Reverse(count), own_side != side),
                Resolved { id, counts, swapped: own_side != side },
            ));
        }
        relations.sort_by_key(|&(rank, _)| rank);
        Ok(relations.into_iter().map(|(_, relation)| relation).collect())
    }

    /// Each relation with its values, but for those that an earlier one has taken in.
    pub fn answers(
        &self,
        relations: Vec<Resolved>,
        side: Side,
    ) -> impl Iterator<Item = Result<(Resolved, Vec<Value>)>> {
        let mut used = BTreeSet::new();
        let answer = move |relation: Resolved| {
            let slot = (relation.id, side.swapped_if(relation.swapped));
            if used.contains(&slot) {
                return Ok(None);
            }
            let pooled = self.pooler.pool(slot, &relation.counts.pattern)?;
            used.extend(
                pooled
                    .iter()
                    .filter(|(_, bearing)| **bearing != Bearing::MayEnd)
                    .map(|(&slot, _)| slot),
            );
            let values = self.values(&relation, slot, &pooled)?;
            Ok(Some((relation, values)))
        };
        relations.into_iter().map(answer).flatten_ok()
    }

    /// The entity's values in one relation, in the order in which they are listed.
    fn values(
        &self,
        relation: &Resolved,
        slot: Slot,
        pooled: &BTreeMap<Slot, Bearing>,
    ) -> Result<Vec<Value>> {
        let (natures, other_side) = (self.sources.natures(relation)?, slot.1.swapped_if(true));
        let [nature, inverse] = [slot.1, other_side].map(|side| natures[side as usize]);
        let mut values = self.judged(pooled, nature)?;
        // Whether Ann still lives in Oslo is told by Ann's timeline, not Oslo's. Where both sides
        // are unique, the one with more rivals tells, so that a fact has one status.
        let own_rivals = (nature.has_rivals()).then_some((values.len(), slot.1 == Side::X));
        let is_entity = |value: &&mut Value| {
            value.named.kind.is_name() || value.named.kind == EntityType::Unknown
        };
        for value in values.iter_mut().filter(|_| inverse.has_rivals()).filter(is_entity) {
            let rivals =
                self.rivals(value, (slot.0, other_side), &relation.counts.pattern, inverse)?;
            if Some((rivals.values, slot.1 == Side::Y)) > own_rivals
                && let Some(&status) = rivals.statuses.get(&self.entity)
            {
                value.status = status;
            }
        }
        values.sort_by_cached_key(|value| {
            let last_seen = value.mentions.last().map(|(key, ..)| key.date);
            (value.status, Reverse(last_seen), Reverse(value.count()), value.named.name.clone())
        });
        Ok(values)
    }

    /// The entity and its rivals, on the timeline of one of its values, which fills `slot`.
    pub fn rivals(
        &self,
        value: &Value,
        slot: Slot,
        pattern: &Pattern,
        nature: Nature,
    ) -> Result<Arc<Rivals>> {
        self.sources.rivals.get((value.ids[0], slot), || {
            let other = Self::new(self.sources, value.ids[0])?;
            let values = other.judged(&other.pooler.pool(slot, pattern)?, nature)?;
            let statuses: HashMap<_, _> = values
                .iter()
                .flat_map(|value| value.ids.iter().map(|&id| (id, value.status)))
                .collect();
            let bytes = statuses.capacity() * size_of::<(EntityId, Status)>();
            Ok((Rivals { values: values.len(), statuses, leader: leader(&values) }, bytes))
        })
    }

    /// The entity's values, with the statuses that its own timeline gives them.
    fn judged(&self, pooled: &BTreeMap<Slot, Bearing>, nature: Nature) -> Result<Vec<Value>> {
        let mut mentions = BTreeMap::<EntityId, Vec<_>>::new();
        for (&(pattern, side), &bearing) in pooled {
            for row in self.sources.counts.rows::<Timelines, _>((pattern, side, self.entity)) {
                let (key, seen) = row?;
                if self.sources.at.zip(key.date).is_none_or(|(at, date)| date.is_by_end_of(at)) {
                    mentions.entry(key.value).or_default().push((key, seen.count, bearing));
                }
            }
        }
        mentions.retain(|_, seen| seen.iter().any(|&(.., bearing)| bearing != Bearing::MayEnd));
        let named = mentions.into_iter().map(|(id, mentions)| {
            Ok(self.sources.entity(id)?.map(|named| Value {
                named,
                ids: vec![id],
                status: Status::Unknown,
                mentions,
            }))
        });
        let mut values = merged(named.flatten_ok().collect::<Result<_>>()?, nature);
        // A town and its country are no rivals, nor are a name and a common noun.
        let rank = |value: &Value| match value.named.kind {
            kind @ (EntityType::Country | EntityType::Noun | EntityType::Date) => Some(kind),
            _ => None,
        };
        values.sort_by_key(rank);
        let mentions =
            |values: &[Value]| values.iter().map(|value| value.count() as f64).sum::<f64>();
        let least_mentions = LEAST_RANK_SHARE * mentions(&values);
        for rivals in values.chunk_by_mut(|a, b| rank(a) == rank(b)) {
            let reports = rivals.iter().enumerate().flat_map(|(value, Value { mentions, .. })| {
                mentions.iter().map(move |&(key, count, bearing)| Report {
                    value,
                    date: key.date,
                    count,
                    bearing,
                    standing: key.standing,
                })
            });
            let statuses = facts::judge(rivals.len(), reports.collect(), nature, self.sources.at);
            let stray = nature.unique && mentions(rivals) < least_mentions;
            for (value, status) in rivals.iter_mut().zip(statuses) {
                value.status = if stray { status.max(Status::Unknown) } else { status };
            }
        }
        // "The man" may be any of the names, so beside a name a common noun is not known to be another.
        if nature.unique && values.iter().any(|value| value.named.kind.is_name()) {
            let nouns = values.iter_mut().filter(|value| value.named.kind == EntityType::Noun);
            nouns.for_each(|value| value.status = value.status.max(Status::Unknown));
        }

        Ok(values)
    }
}

impl Value {
    pub fn count(&self) -> u64 {
        let mut total = 0;
        self.mentions.iter().for_each(|&(_, count, _)| total.absorb(count));
        total
    }

    /// Its mentions that have a date, oldest first.
    pub fn dated(&self) -> impl DoubleEndedIterator<Item = (Date, u64)> {
        self.mentions.iter().filter_map(|&(key, count, _)| Some((key.date?, count)))
    }

    /// The dates of its first and last mentions.
    pub fn seen(&self) -> [Option<String>; 2] {
        [self.dated().next(), self.dated().next_back()].map(|seen| Some(seen?.0.to_string()))
    }
}

/// The current value with the most mentions.
pub(super) fn leader(values: &[Value]) -> Option<EntityId> {
    let current = values.iter().filter(|value| value.status == Status::Current);
    current.map(|value| (value.count(), value.ids[0])).max().map(|(_, id)| id)
}

/// Joins the spellings of one person, under the one that is mentioned most.
fn merged(mut values: Vec<Value>, nature: Nature) -> Vec<Value> {
    values.sort_by_cached_key(|value| {
        (!value.named.name.contains([' ', '・']), Reverse(value.count()))
    });
    let people = values.iter().map(|value| {
        let Named { name, kind, .. } = &value.named;
        // Parsers often take a bare surname for a place or a firm. As a rival it would do harm.
        let mistyped =
            nature.unique && kind.is_name() && *kind != EntityType::Country && !name.contains(' ');
        if *kind == EntityType::Person || mistyped { &name[..] } else { "" }
    });
    let targets = facts::merge_spellings(&people.collect_vec());
    let mut merged = BTreeMap::<usize, Value>::new();
    for (mut value, target) in values.into_iter().zip(targets) {
        if let Some(first) = merged.get_mut(&target) {
            first.ids.append(&mut value.ids);
            first.mentions.append(&mut value.mentions);
        } else {
            merged.insert(target, value);
        }
    }
    merged.values_mut().for_each(|value| value.mentions.sort_by_key(|&(key, ..)| (key.date, key)));
    merged.into_values().collect()
}
