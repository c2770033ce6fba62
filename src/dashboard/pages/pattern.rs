//! One pattern: what means the same, what kind of relation it is, and where it was seen.

use std::sync::Arc;

use maud::{Markup, html};

use super::{distribution, labels};
use crate::corpus::{Corpus, Direction, Portrait, Result, SimilarPattern};
use crate::dashboard::Visit;
use crate::dashboard::chart::Calendar;
use crate::dashboard::layout::Page;
use crate::dashboard::text::{name, percent, quotation, share, wording};
use crate::dashboard::widgets::{badge, bar_list, card, from_model, meter, nothing, table};
use crate::phrase::{count, counted};

const NEIGHBOURS: usize = 10;
const PAIRS_PER_PAGE: usize = 10;

pub fn page(visit: &Visit<'_>) -> Result<Page> {
    let corpus = visit.corpus()?;
    let portrait = corpus.portrait(&visit.view.pattern, visit.view.rows(PAIRS_PER_PAGE))?;
    let pattern = &portrait.pattern;
    let group = corpus.relations(Some(&pattern.id), 0..1).ok();
    let group = group.and_then(|list| list.relations.into_iter().next());
    let body = html! {
        .columns {
            (card("neighbours", "Neighbours",
                "The patterns most like it, and the pairs that show it",
                neighbours(visit, &corpus, &pattern.id)?))
            (card("labels", "Labels", "What kind of relation it is, and why",
                labels::form(visit, &corpus, &pattern.id)?))
        }
        (distribution::card(visit, &corpus, &portrait)?)
        .columns {
            (card("pairs", "Top pairs", "", pairs(visit, &portrait)))
            (card("examples", "Examples", "", examples(&corpus, &portrait)))
            (history(&portrait))
            (card("cues", "Cues", "The share of its mentions with each", cues(&portrait)))
        }
    };
    let summary = html! {
        (counted(pattern.count, "mention")) " of "
        @if portrait.sketch.error > 0 { "over " }
        (counted(portrait.sketch.used as u64, "pair")) " · " code.bare { (pattern.id) }
    };
    let tools = html! {
        @if let Some(group) = group {
            a.button href=(visit.link("relation").with("pattern", &pattern.id)) {
                "Its group of " (group.patterns.len())
            }
        }
        a.button href=(visit.api(&format!("/patterns/{}", pattern.id))) { "JSON" }
    };
    Ok(Page::new(&pattern.text, summary, body).headed(wording(&pattern.text)).with_tools(tools))
}

fn neighbours(visit: &Visit<'_>, corpus: &Arc<Corpus>, id: &str) -> Result<Markup> {
    from_model(corpus.similar(id, NEIGHBOURS, false), |found| {
        Ok(html! {
            @if found.similar.is_empty() { (nothing("No other pattern is like it.")) }
            ol.rows { @for other in &found.similar { li { (neighbour(visit, other)) } } }
        })
    })
}

fn neighbour(visit: &Visit<'_>, other: &SimilarPattern) -> Markup {
    html! {
        .line {
            (visit.pattern_link(&other.id, &other.text))
            @if other.direction == Direction::Inverse {
                span title="It means the same with X and Y swapped" { (badge("plain", "inverse")) }
            }
            small.wide { (counted(other.count, "mention")) }
            .gauge.end title="The score, from 0 to 1" {
                (meter(other.score)) span { (format!("{:.2}", other.score)) }
            }
        }
        p.reason {
            @if other.shared_pairs.is_empty() {
                "No shared pair; its words or its entities are alike."
            }
            @for (at, pair) in other.shared_pairs.iter().take(2).enumerate() {
                @if at == 0 { "Both join " } @else { "; " }
                (name(&pair.x)) " → " (name(&pair.y))
            }
        }
    }
}

fn pairs(visit: &Visit<'_>, portrait: &Portrait) -> Markup {
    let most = portrait.pairs.iter().map(|pair| pair.count).max().unwrap_or(0);
    let rows = html! {
        @for pair in &portrait.pairs { tr {
            td { (visit.entity_link(&pair.x)) }
            td { (visit.entity_link(&pair.y)) }
            td.number { .gauge {
                (meter(share(pair.count, most)))
                span {
                    @if pair.error > 0 { (count(pair.count - pair.error)) "–" } (count(pair.count))
                }
            } }
        } }
    };
    html! {
        (table(&["X", "Y", ">Mentions"], rows))
        @if portrait.sketch.error > 0 {
            p.muted {
                "Its sketch is full. A pair that is not listed has at most "
                (counted(portrait.sketch.error, "mention")) "."
            }
        }
        (visit.pager("pairs", portrait.sketch.used > visit.view.rows(PAIRS_PER_PAGE).end))
    }
}

fn examples(corpus: &Corpus, portrait: &Portrait) -> Markup {
    html! {
        @if portrait.examples.is_empty() { (nothing("There is no sentence to show.")) }
        ul.rows { @for (evidence, [x, y]) in &portrait.examples {
            li { (quotation(corpus, evidence, [x, y])) }
        } }
    }
}

fn history(portrait: &Portrait) -> Markup {
    let Some(calendar) = Calendar::covering(portrait.months.keys().copied()) else {
        return card(
            "history",
            "Mentions over time",
            "",
            nothing("None of its mentions has a date."),
        );
    };
    let sample = if portrait.sampled { ", of a sample of its entities" } else { "" };
    let chart = calendar.chart("Mentions", &[("mentions", &portrait.months)]);
    card(
        "history",
        "Mentions over time",
        format!("By {}{sample}", calendar.unit()),
        html! { (chart) },
    )
}

fn cues(portrait: &Portrait) -> Markup {
    if portrait.cues.is_empty() {
        return nothing("No mention has a cue, such as a tense or the word “former”.");
    }
    bar_list(portrait.cues.iter().take(7).map(|(cue, mentions)| {
        let share = share(*mentions, portrait.pattern.count);
        (html! { (cue.replace('_', " ")) }, share, percent(share))
    }))
}
