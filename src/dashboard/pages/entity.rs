//! An entity's facts on a timeline.

use std::sync::Arc;

use itertools::Itertools;
use maud::{Markup, html};

use crate::corpus::{Corpus, Error, Fact, FactQuestion, Result};
use crate::count::Side;
use crate::dashboard::Visit;
use crate::dashboard::chart::{Calendar, along, labels};
use crate::dashboard::layout::Page;
use crate::dashboard::text::{name, quotation, slot, wording};
use crate::dashboard::widgets::{badge, card, chips, nothing};
use crate::extract::EntityType;
use crate::facts::Status;
use crate::phrase::{count, counted, word};
use crate::sentence::Date;

const FACTS_PER_PAGE: usize = 25;
/// How many of its patterns are offered as filters.
const FILTERS: usize = 8;
/// How many frequent patterns lend their top pairs as suggestions.
const SUGGESTING_PATTERNS: usize = 20;

pub fn page(visit: &Visit<'_>) -> Result<Page> {
    let (corpus, view) = (visit.corpus()?, &visit.view);
    let entity = match corpus.entity(view.entity.trim(), 0..FILTERS) {
        Err(Error::Unknown { .. }) => return finder(visit, &corpus),
        entity => entity?,
    };
    let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    let at = given(&view.at).map(|at| Date::parse(&at, None)).transpose();
    let pattern = given(&view.pattern).map(|asked| corpus.pattern_summary(&asked)).transpose()?;
    let question = FactQuestion {
        entity: view.entity.trim().into(),
        side: view.side(),
        value: None,
        pattern: given(&view.pattern),
        at: at.map_err(|error| Error::Invalid(error.to_string()))?,
        timeline: true,
        page: view.rows(FACTS_PER_PAGE),
    };
    let facts = corpus.facts(&question)?;
    let all = visit.here().with("pattern", "").with_side(Side::X);
    let filters = entity.relations.iter().map(|relation| {
        let (id, side) = (&relation.pattern.id, Side::X.swapped_if(relation.pattern.swapped));
        let text = html! { (name(&relation.pattern.text)) small { (count(relation.count)) } };
        let current =
            pattern.as_ref().is_some_and(|asked| asked.id == *id) && side == question.side;
        (all.clone().with("pattern", id).with_side(side), text, current)
    });
    let everything = (all.clone(), html! { "All relations" }, question.pattern.is_none());
    let note = html! {
        (slot(question.side)) " is " (name(&entity.name))
        @if let Some(date) = question.at { ", as known at the end of " (date) }
        ". A dot is a month with mentions; open a row for its sentences."
    };
    let body = html! {
        (form(visit))
        (chips("Relations", [everything].into_iter().chain(filters)))
        (card("facts", "Facts", note, html! {
            (timeline(visit, &corpus, &facts.facts, question.side))
            (visit.pager("facts", facts.next.is_some()))
        }))
    };
    let summary = html! {
        @if entity.kind != EntityType::Unknown { (badge("plain", word(entity.kind))) " " }
        (counted(entity.count, "mention"))
    };
    Ok(Page::new(&entity.name, summary, body).headed(name(&entity.name)))
}

fn form(visit: &Visit<'_>) -> Markup {
    visit.link("entity").form(html! {
        input #search type="search" name="entity" value=(visit.view.entity)
            aria-label="An entity's name" aria-keyshortcuts="/"
            placeholder="An entity's name" required;
        input.short name="at" value=(visit.view.at) aria-label="As known at a date"
            placeholder="At a date" title="Such as 2010 or 2010-06";
        button.primary { "Show" }
    })
}

fn finder(visit: &Visit<'_>, corpus: &Arc<Corpus>) -> Result<Page> {
    let patterns = corpus.catalogue("", 0..SUGGESTING_PATTERNS)?.patterns;
    let pairs = patterns.iter().map(|pattern| Ok(corpus.sketch_fill(&pattern.id)?.1));
    let names = pairs.collect::<Result<Vec<_>>>()?.into_iter().flatten().flatten().unique();
    let links =
        names.map(|entity| (visit.link("entity").with("entity", &entity), name(&entity), false));
    let body = html! {
        (form(visit))
        @if !visit.view.entity.trim().is_empty() {
            p.nothing {
                "No entity is called “" (name(&visit.view.entity)) "”. "
                "Give the whole name; case does not matter."
            }
        }
        @if !patterns.is_empty() {
            (card("suggestions", "Some to start with", "From the most frequent patterns",
                chips("Entities", links)))
        }
    };
    Ok(Page::new("Entities", html! { "What holds for an entity, now or at a date" }, body))
}

fn months(fact: &Fact) -> impl Iterator<Item = (Date, u64)> {
    let months = fact.timeline.iter().flatten();
    months.filter_map(|month| Some((Date::parse(&month.month, None).ok()?, month.count)))
}

fn timeline(visit: &Visit<'_>, corpus: &Corpus, facts: &[Fact], side: Side) -> Markup {
    let calendar = Calendar::covering(facts.iter().flat_map(months).map(|(date, _)| date));
    let same_relation =
        |a: &Fact, b: &Fact| a.pattern.id == b.pattern.id && a.pattern.swapped == b.pattern.swapped;
    html! {
        @if facts.is_empty() { (nothing("No fact is known here.")) }
        .timeline {
            @if let Some(calendar) = &calendar {
                .fact.scale { svg.lane aria-hidden="true" { (labels(&calendar.ticks(), 18.0)) } }
            }
            @for facts in facts.chunk_by(same_relation) {
                @let pattern = &facts[0].pattern;
                @let entity = [&facts[0].x, &facts[0].y][side as usize];
                @let link =
                    visit.link("pattern").with("pattern", &pattern.id).with("entity", entity);
                h3 {
                    a href=(link.with_side(side.swapped_if(pattern.swapped))) {
                        (wording(&pattern.text))
                    }
                }
                @for fact in facts { (row(visit, corpus, fact, side, calendar.as_ref())) }
            }
        }
    }
}

fn row(
    visit: &Visit<'_>,
    corpus: &Corpus,
    fact: &Fact,
    side: Side,
    calendar: Option<&Calendar>,
) -> Markup {
    let value = [&fact.y, &fact.x][side as usize];
    let tone = match fact.status {
        Status::Current => "good",
        Status::Disputed => "warn",
        Status::Unknown => "info",
        Status::Superseded | Status::Past => "plain",
    };
    let dates = fact.first_seen.iter().chain(&fact.last_seen).dedup().join(" to ");
    html! {
        details {
            summary.fact {
                span.value { (name(value)) }
                span { (badge(tone, word(fact.status))) }
                @match calendar.filter(|_| !dates.is_empty()) {
                    Some(calendar) => (lane(fact, calendar, tone, &dates)),
                    None => small.lane { "undated" },
                }
                small.number { (count(fact.count)) }
            }
            .evidence {
                @for evidence in &fact.evidence {
                    (quotation(corpus, evidence, [&fact.x, &fact.y]))
                }
                p.muted {
                    (counted(fact.count, "mention")) @if !dates.is_empty() { ", " (dates) }
                    ". More about " (visit.entity_link(value)) "."
                }
            }
        }
    }
}

fn lane(fact: &Fact, calendar: &Calendar, tone: &str, dates: &str) -> Markup {
    let place = |date: Date| calendar.place(f64::from(date.month_number()) + 0.5);
    let span = months(fact).map(|(date, _)| place(date)).minmax().into_option();
    let [from, to] = <[f64; 2]>::from(span.unwrap_or_default()).map(along);
    html! {
        svg.lane.(tone) role="img" aria-label=(dates) {
            @for (place, _) in calendar.ticks() {
                line.rule x1=(along(place)) x2=(along(place)) y2="100%" {}
            }
            line.span x1=(from) x2=(to) y1="50%" y2="50%" {}
            @for (date, mentions) in months(fact) {
                circle cx=(along(place(date))) cy="50%"
                    r=(format!("{:.1}", (3.0 + (mentions as f64).ln()).min(6.5))) {
                    title { (date) ": " (counted(mentions, "mention")) }
                }
            }
        }
    }
}
