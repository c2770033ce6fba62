//! What holds for an entity, from the live counts and whatever model there is.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::evidence::{Evidence, Quoter};
use super::inquiry::{Inquiry, Value};
use super::patterns::MonthCount;
use super::resolve::{PatternRef, Resolved, resolve};
use super::sources::Sources;
use crate::corpus::counts::Counts;
use crate::corpus::{Corpus, Error, Result};
use crate::count::{Side, Slots, Timelines};
use crate::facts::Status;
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
        let sources = Sources::new(&counts, model.as_deref(), question.at);
        let inquiry = Inquiry::new(&sources, entity)?;
        let relations =
            asked.map_or_else(|| inquiry.relations(question.side), |asked| Ok(vec![asked]))?;
        let (mut facts, mut seen, mut quoter) = (Vec::new(), 0, Quoter::new(&counts.view));
        for answer in inquiry.answers(relations, question.side) {
            let (relation, values) = answer?;
            for value in
                values.into_iter().filter(|value| only.is_none_or(|only| value.ids.contains(&only)))
            {
                if seen == question.page.end {
                    return Ok(Facts { facts, next: Some(seen.to_string()) });
                }
                seen += 1;
                if seen > question.page.start {
                    let mut names = [named.name.clone(), value.named.name.clone()];
                    names.rotate_left(question.side as usize);
                    facts.push(describe(
                        &counts,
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

fn describe(
    counts: &Counts<'_>,
    [x, y]: [String; 2],
    relation: &Resolved,
    value: &Value,
    timeline: bool,
    quoter: &mut Quoter<'_>,
) -> Result<Fact> {
    let mut evidence = Vec::new();
    for &(key, ..) in value.mentions.iter().rev().take(EVIDENCE) {
        let example = counts
            .get::<Timelines>(if key.side == Side::X { key } else { key.mirrored() })?
            .and_then(|seen| seen.example);
        evidence.extend(example.map(|example| quoter.quote(example)).transpose()?.flatten());
    }
    evidence.dedup_by(|a, b| a.text == b.text && a.date == b.date);
    let [first_seen, last_seen] = value.seen();
    let timeline = timeline.then(|| MonthCount::of(value.dated()));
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
