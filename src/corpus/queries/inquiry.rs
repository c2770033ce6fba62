//! Gathers an entity's values in one relation from the timelines, and has them judged.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::classification::Assessment;
use super::pooling::{Pooler, Slot};
use super::resolve::Resolved;
use crate::corpus::counts::{Counts, Named};
use crate::corpus::model::Model;
use crate::corpus::{Result, labels};
use crate::count::{Additive, Patterns, Side, TimelineKey, Timelines};
use crate::extract::{EntityId, EntityType};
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

pub(super) struct Inquiry<'a> {
    counts: &'a Counts<'a>,
    model: Option<&'a Model>,
    pub pooler: Pooler<'a>,
    entity: EntityId,
    at: Option<Date>,
}

impl<'a> Inquiry<'a> {
    pub fn new(
        counts: &'a Counts<'a>,
        model: Option<&'a Model>,
        entity: EntityId,
        at: Option<Date>,
    ) -> Result<Self> {
        Ok(Self { counts, model, pooler: Pooler::new(counts, model, entity)?, entity, at })
    }

    /// Every pattern of the entity, worded with it on `side`. States come before the events that
    /// start and end them, so that they can take those in.
    pub fn relations(&self, side: Side) -> Result<Vec<Resolved>> {
        let mut relations = Vec::new();
        for (&(id, own_side), &count) in &self.pooler.slots {
            let counts = self.counts.get::<Patterns>(id)?.unwrap_or_default();
            let transition = Wording::new(&counts.pattern, own_side).is_transition();
            relations.push((
                (transition, Reverse(count), own_side != side),
                Resolved { id, counts, swapped: own_side != side },
            ));
        }
        relations.sort_by_key(|&(rank, _)| rank);
        Ok(relations.into_iter().map(|(_, relation)| relation).collect())
    }

    /// What the relation is like from the entity's side, and from that of its values.
    fn natures(&self, relation: &Resolved, slot: Slot) -> Result<[Nature; 2]> {
        let mut assessment = Assessment::new(self.counts, self.model, relation)?;
        for ((id, side), _) in self.pooler.group(slot) {
            if let Some(labels) = labels::of(&self.counts.view, self.counts.owner, id)? {
                assessment.inherit(labels.swapped_if(side != slot.1));
            }
        }
        Ok(assessment.natures(slot.1))
    }

    /// The entity's values in one relation, in the order in which they are listed.
    pub fn values(
        &self,
        relation: &Resolved,
        slot: Slot,
        pooled: &BTreeMap<Slot, Bearing>,
    ) -> Result<Vec<Value>> {
        let [nature, inverse] = self.natures(relation, slot)?;
        let mut values = self.judged(pooled, nature)?;
        // Whether Ann still lives in Oslo is told by Ann's timeline, not Oslo's. Where both sides
        // are unique, the one with more rivals tells, so that a fact has one status.
        let own_rivals = (nature.has_rivals()).then_some((values.len(), slot.1 == Side::X));
        let is_entity = |value: &&mut Value| {
            value.named.kind.is_name() || value.named.kind == EntityType::Unknown
        };
        for value in values.iter_mut().filter(|_| inverse.has_rivals()).filter(is_entity) {
            let other = Self::new(self.counts, self.model, value.ids[0], self.at)?;
            let pooled =
                other.pooler.pool((slot.0, slot.1.swapped_if(true)), &relation.counts.pattern)?;
            let rivals = other.judged(&pooled, inverse)?;
            if Some((rivals.len(), slot.1 == Side::Y)) > own_rivals
                && let Some(same) = rivals.iter().find(|rival| rival.ids.contains(&self.entity))
            {
                value.status = same.status;
            }
        }
        values.sort_by_cached_key(|value| {
            let last_seen = value.mentions.last().map(|(key, ..)| key.date);
            (value.status, Reverse(last_seen), Reverse(value.count()), value.named.name.clone())
        });
        Ok(values)
    }

    /// The entity's values, with the statuses that its own timeline gives them.
    fn judged(&self, pooled: &BTreeMap<Slot, Bearing>, nature: Nature) -> Result<Vec<Value>> {
        let mut mentions = BTreeMap::<EntityId, Vec<_>>::new();
        for (&(pattern, side), &bearing) in pooled {
            for row in self.counts.rows::<Timelines, _>((pattern, side, self.entity)) {
                let (key, seen) = row?;
                if self.at.zip(key.date).is_none_or(|(at, date)| date.is_by_end_of(at)) {
                    mentions.entry(key.value).or_default().push((key, seen.count, bearing));
                }
            }
        }
        let named = mentions.into_iter().map(|(id, mentions)| {
            Ok(self.counts.entity(id)?.map(|named| Value {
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
            let statuses = facts::judge(rivals.len(), reports.collect(), nature, self.at);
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
