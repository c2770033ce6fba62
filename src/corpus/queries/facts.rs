//! What holds for an entity, from the live counts and whatever model there is.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::classification::Assessment;
use super::evidence::{Evidence, Quoter};
use super::patterns::MonthCount;
use super::pooling::{Pooler, Slot};
use super::resolve::{PatternRef, Resolved, resolve};
use crate::corpus::counts::{Counts, Named};
use crate::corpus::model::Model;
use crate::corpus::{Corpus, Error, Result, labels};
use crate::count::{Additive, Patterns, Side, Slots, TimelineKey, Timelines};
use crate::extract::{EntityId, EntityType};
use crate::facts::{self, Bearing, Nature, Report, Status, Wording};
use crate::sentence::Date;

const EVIDENCE: usize = 2;

/// A question about an entity.
pub struct FactQuestion {
    /// The entity.
    pub entity: String,
    /// The slot that it is asked in.
    pub side: Side,
    /// Keeps only the facts with this value.
    pub value: Option<String>,
    /// The relation; every one if there is none.
    pub pattern: Option<String>,
    /// Uses only the evidence up to the end of this period.
    pub at: Option<Date>,
    /// Whether each fact lists its mentions by month.
    pub timeline: bool,
    /// The facts to pass over, and how many to return.
    pub page: std::ops::Range<usize>,
}

/// A page of an entity's facts.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Facts {
    /// By relation, most frequent first; within one, current values first.
    pub facts: Vec<Fact>,
    /// The `cursor` of the next page, if there is one.
    pub next: Option<String>,
}

/// One value of one relation.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Fact {
    /// The entity in the pattern's X.
    pub x: String,
    /// The entity in the pattern's Y.
    pub y: String,
    /// The relation. Its paraphrases, inverses, starts and ends are counted with it.
    pub pattern: PatternRef,
    /// Whether it holds.
    pub status: Status,
    /// The date of its first mention.
    pub first_seen: Option<String>,
    /// The date of its last.
    pub last_seen: Option<String>,
    /// Its mentions.
    pub count: u64,
    /// Its latest sentences, newest first.
    pub evidence: Vec<Evidence>,
    /// Its mentions by month, under `timeline=true`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Vec<MonthCount>>,
}

/// A value with its mentions, in the order of time.
struct Value {
    named: Named,
    ids: Vec<EntityId>,
    status: Status,
    mentions: Vec<(TimelineKey, u64, Bearing)>,
}

struct Inquiry<'a> {
    counts: &'a Counts<'a>,
    model: Option<&'a Model>,
    pooler: Pooler<'a>,
    entity: EntityId,
    at: Option<Date>,
}

impl Corpus {
    /// An entity's values with their statuses. An entity that was never seen has none.
    pub fn facts(self: &Arc<Self>, question: &FactQuestion) -> Result<Facts> {
        let (model, counts) = (self.model_if_any()?, self.counts()?);
        let asked = question
            .pattern
            .as_ref()
            .map(|pattern| resolve(&counts, model.as_deref(), pattern))
            .transpose()?;
        let mut meanings = self.meanings(&counts, &question.entity)?;
        // "French" is the language where the language has this relation, and otherwise France.
        if let (Some(asked), [(own, _), _]) = (&asked, &meanings[..]) {
            let slot = (asked.id, question.side.swapped_if(asked.swapped));
            let filled = |entity| {
                Ok::<_, Error>(counts.get::<Slots>((entity, slot.0, slot.1))?.unwrap_or(0))
            };
            if filled(*own)? < filled(meanings[1].0)? {
                meanings.remove(0);
            }
        }
        let Some((entity, named)) = meanings.into_iter().next() else {
            return Ok(Facts { facts: Vec::new(), next: None });
        };
        let only = question.value.as_ref().map(|value| self.state.lock().rules.entity(value).id);
        let pooler = Pooler::new(&counts, model.as_deref(), entity)?;
        let inquiry =
            Inquiry { counts: &counts, model: model.as_deref(), pooler, entity, at: question.at };
        let relations =
            asked.map_or_else(|| inquiry.relations(question.side), |asked| Ok(vec![asked]))?;
        let (mut facts, mut seen, mut used) = (Vec::new(), 0, BTreeSet::new());
        let mut quoter = Quoter::new(&counts.view);
        for relation in relations {
            let slot = (relation.id, question.side.swapped_if(relation.swapped));
            if used.contains(&slot) {
                continue;
            }
            let pooled = inquiry.pooler.pool(slot, &relation.counts.pattern)?;
            used.extend(pooled.keys().copied());
            for value in inquiry
                .values(&relation, slot, &pooled)?
                .into_iter()
                .filter(|value| only.is_none_or(|only| value.ids.contains(&only)))
            {
                if seen == question.page.end {
                    return Ok(Facts { facts, next: Some(seen.to_string()) });
                }
                seen += 1;
                if seen > question.page.start {
                    let mut names = [named.name.clone(), value.named.name.clone()];
                    names.rotate_left(question.side as usize);
                    facts.push(inquiry.describe(
                        names,
                        &relation,
                        &value,
                        question.timeline,
                        &mut quoter,
                    )?);
                }
            }
        }
        Ok(Facts { facts, next: None })
    }
}

impl Inquiry<'_> {
    /// Every pattern of the entity, worded with it on `side`. States come before the events that
    /// start and end them, so that they can take those in.
    fn relations(&self, side: Side) -> Result<Vec<Resolved>> {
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

    fn nature(&self, relation: &Resolved, slot: Slot) -> Result<Nature> {
        let mut assessment = Assessment::new(self.counts, self.model, relation)?;
        for ((id, side), _) in self.pooler.group(slot) {
            if let Some(labels) = labels::of(&self.counts.view, self.counts.owner, id)? {
                assessment.inherit(labels.swapped_if(side != slot.1));
            }
        }
        Ok(assessment.nature(slot.1))
    }

    /// The entity's values in one relation, in the order in which they are listed.
    fn values(
        &self,
        relation: &Resolved,
        slot: Slot,
        pooled: &BTreeMap<Slot, Bearing>,
    ) -> Result<Vec<Value>> {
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
        let values: Vec<Value> = named.flatten_ok().collect::<Result<_>>()?;
        if values.is_empty() {
            return Ok(values);
        }
        let nature = self.nature(relation, slot)?;
        let mut values = merged(values, nature);
        // A town and its country are no rivals, nor are a name and a common noun.
        let rank = |value: &Value| match value.named.kind {
            kind @ (EntityType::Country | EntityType::Noun | EntityType::Date) => Some(kind),
            _ => None,
        };
        values.sort_by_key(rank);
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
            rivals.iter_mut().zip(statuses).for_each(|(value, status)| value.status = status);
        }
        // "The man" may be any of the names, so beside a name a common noun is not known to be another.
        if nature.unique && values.iter().any(|value| value.named.kind.is_name()) {
            let nouns = values.iter_mut().filter(|value| value.named.kind == EntityType::Noun);
            nouns.for_each(|value| value.status = value.status.max(Status::Unknown));
        }
        values.sort_by_cached_key(|value| {
            (
                value.status,
                Reverse(value.mentions.last().map(|m| m.0.date)),
                Reverse(value.count()),
                value.named.name.clone(),
            )
        });
        Ok(values)
    }

    fn describe(
        &self,
        [x, y]: [String; 2],
        relation: &Resolved,
        value: &Value,
        timeline: bool,
        quoter: &mut Quoter<'_>,
    ) -> Result<Fact> {
        let mut evidence = Vec::new();
        for &(key, ..) in value.mentions.iter().rev().take(EVIDENCE) {
            let example = self
                .counts
                .get::<Timelines>(if key.side == Side::X { key } else { key.mirrored() })?
                .and_then(|seen| seen.example);
            evidence.extend(example.map(|example| quoter.quote(example)).transpose()?.flatten());
        }
        evidence.dedup_by(|a, b| a.text == b.text && a.date == b.date);
        let dated =
            || value.mentions.iter().filter_map(|&(key, count, _)| Some((key.date?, count)));
        let [first_seen, last_seen] = [dated().next(), dated().next_back()]
            .map(|seen| seen.map(|(date, _)| date.to_string()));
        let timeline = timeline.then(|| MonthCount::of(dated()));
        Ok(Fact {
            x,
            y,
            pattern: relation.reference(),
            status: value.status,
            first_seen,
            last_seen,
            count: value.count(),
            evidence,
            timeline,
        })
    }
}

impl Value {
    fn count(&self) -> u64 {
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
