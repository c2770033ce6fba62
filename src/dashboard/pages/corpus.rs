//! How one corpus is doing: its totals, its model, its sketches and its batches.

use std::sync::Arc;

use itertools::Itertools;
use maud::{Markup, html};

use super::patterns;
use crate::corpus::{
    BatchState, Catalogue, Compaction, Corpus, JobState, Reach, Result, SketchFill, Status,
};
use crate::dashboard::layout::Page;
use crate::dashboard::text::{ago, name, percent, seconds, share};
use crate::dashboard::widgets::{action, badge, bar_list, card, meter, nothing, table, tile};
use crate::dashboard::{Visit, problems};
use crate::phrase::{count, counted, word};

const SKETCHES: usize = 8;
const BATCHES_PER_PAGE: usize = 8;

pub fn page(visit: &Visit<'_>) -> Result<Page> {
    let corpus = visit.corpus()?;
    let status = corpus.status()?;
    let settings = serde_json::to_string_pretty(&status.settings).unwrap_or_default();
    let body = html! {
        (patterns::search_form(visit))
        #state.stack data-live {
            (problems::list(problems::of_corpus(&status).into_iter().collect()))
            dl.tiles { (totals(&status)) }
            .columns {
                (card("sketches", "Top patterns and their sketches",
                    "How many of its counters each uses, and how far a pair's count may be off",
                    sketches(visit, &corpus)?))
                (card("compaction", "Compaction", "Builds the model from the counts",
                    compaction(visit, &status)))
            }
            (card("batches", "Batches", "Newest first", batches(visit, &corpus, &status)?))
        }
        details.card { summary { "Settings" } pre { (settings) } }
    };
    let tools = html! { a.button href=(visit.link("upload")) { "Add data" } };
    let page = Page::new("Overview", compaction_state(&status), body);
    Ok(page.headed(html! { (status.name) }).with_tools(tools).live())
}

fn totals(status: &Status) -> Markup {
    let model = status.model.as_ref();
    html! {
        (tile("Sentences", count(status.sentences),
            format!("in {}", counted(status.batches, "batch"))))
        (tile("Mentions", count(status.mentions), lag(status.uncounted_batches())))
        (tile("Patterns", count(status.patterns),
            format!("{} with a vector", count(model.map_or(0, |model| model.vectors)))))
        @match model {
            Some(model) => (tile("Model", format!("Generation {}", model.generation),
                html! { "published " (ago(model.published)) })),
            None => (tile("Model", "None yet", "the first compaction builds it")),
        }
    }
}

pub fn lag(waiting: u64) -> String {
    match waiting {
        0 => "every batch is counted".into(),
        _ => format!("{} to count", counted(waiting, "batch")),
    }
}

pub fn counting(status: &Status) -> Markup {
    match (&status.counting_error, status.uncounted_batches()) {
        (Some(_), _) => badge("bad", "stuck"),
        (None, 0) => badge("good", "up to date"),
        (None, waiting) => badge("info", format!("{} behind", counted(waiting, "batch"))),
    }
}

pub fn compaction_state(status: &Status) -> Markup {
    let auto = status.settings.compaction.auto;
    match status.compaction.as_ref().map(|job| (job.state, job)) {
        Some((JobState::Queued, _)) => badge("info", "queued"),
        Some((JobState::Running, job)) => badge("info", stage(job)),
        Some((JobState::Failed, _)) => badge("bad", "failed"),
        Some((JobState::Cancelled, _)) if status.stale => badge("warn", "cancelled"),
        _ if status.stale && auto => badge("info", "due soon"),
        _ if status.stale => badge("warn", "out of date"),
        _ if status.model.is_some() => badge("good", "published"),
        _ => badge("plain", "no data yet"),
    }
}

fn stage(job: &Compaction) -> String {
    let stage = job.stage.as_deref().unwrap_or("starting");
    let progress = (job.progress > 0.0).then(|| percent(job.progress));
    ["running:", stage].into_iter().chain(progress.as_deref()).join(" ")
}

fn compaction(visit: &Visit<'_>, status: &Status) -> Markup {
    let job = status.compaction.as_ref();
    let open = job.filter(|job| !job.state.has_ended());
    let stages = job.iter().flat_map(|job| &job.seconds).filter(|(stage, _)| *stage != "total");
    let stages = stages.sorted_by(|a, b| b.1.total_cmp(a.1)).take(6).collect_vec();
    let total = job.and_then(|job| job.seconds.get("total").copied()).unwrap_or_default();
    let bar = |(stage, &time): (&String, &f64)| (html! { (stage) }, time / total, seconds(time));
    let start = visit.api("/compactions");
    html! {
        p.line {
            (compaction_state(status))
            @if total > 0.0 {
                small { (seconds(total)) @if open.is_some() { " before this stage" } ", of which:" }
            }
        }
        @if let Some(job) = open {
            progress aria-label="This stage"
                value=[Some(job.progress).filter(|&done| done > 0.0)] {}
        }
        @if !stages.is_empty() {
            (bar_list(stages.into_iter().map(bar)))
        }
        @if let Some(model) = &status.model {
            @let least = model.min_count;
            p.muted {
                "The model has " (counted(model.sentences, "sentence")) ". It took patterns with "
                (counted(least.pattern, "mention")) " or more, pairs with " (count(least.pair))
                " and entities with " (count(least.entity)) "."
            }
        }
        p.line { @match open {
            Some(job) =>
                (action("Cancel", "DELETE", &visit.api(&format!("/compactions/{}", job.id)))),
            None => {
                (action("Compact now", "POST", &start))
                (action("Relearn everything", "POST", &start.clone().with("full", true)))
            }
        } }
    }
}

/// The most frequent patterns are the first to fill their sketches.
fn sketches(visit: &Visit<'_>, corpus: &Arc<Corpus>) -> Result<Markup> {
    let Catalogue { patterns, reach, .. } = corpus.catalogue("", 0..SKETCHES)?;
    if patterns.is_empty() {
        return Ok(nothing("No pattern has been counted yet."));
    }
    let fills = patterns.iter().map(|pattern| Ok(corpus.sketch_fill(&pattern.id)?.0));
    let fills = fills.collect::<Result<Vec<SketchFill>>>()?;
    let rows = html! {
        @for (pattern, fill) in patterns.iter().zip(&fills) { tr {
            @let used = share(fill.used as u64, fill.capacity.into());
            td { (visit.pattern_link(&pattern.id, &pattern.text)) }
            td.number.wide { (count(pattern.count)) }
            @let capacity = counted(fill.capacity.into(), "counter");
            td title={ (count(fill.used as u64)) " of " (capacity) } {
                .gauge {
                    (meter(used)) span { @if used < 0.01 { "<1%" } @else { (percent(used)) } }
                }
            }
            td.number {
                @if fill.error == 0 { span.muted { "exact" } } @else { "≤ " (count(fill.error)) }
            }
        } }
    };
    Ok(html! {
        (table(&["Pattern", "~>Mentions", "Fill", ">Error"], rows))
        @if let Reach::Sample(_) = reach {
            p.muted { "Until there is a model, these are the top of a sample of the patterns." }
        }
        @if fills.iter().any(|fill| fill.error > 0) {
            p.fix {
                b { "Fix: " } "A full sketch keeps only the frequent pairs. Relearn everything to \
                make their counts exact, or raise " code { "sketch.counters" } " to keep more."
            }
        }
    })
}

fn batches(visit: &Visit<'_>, corpus: &Corpus, status: &Status) -> Result<Markup> {
    let rows = visit.view.rows(BATCHES_PER_PAGE);
    let [last, after] = [rows.start, rows.end].map(|at| status.last_seq.saturating_sub(at as u64));
    let batches = corpus.batches(after, (last - after) as usize)?;
    let rows = html! {
        @for batch in batches.iter().rev() { tr {
            td.muted.wide { (batch.seq) }
            td { (name(batch.name.as_ref().unwrap_or(&batch.id))) }
            td.wide { (word(batch.format)) }
            td.number { (count(batch.accepted)) }
            td.number.wide { (count(batch.skipped)) }
            td.wide { (ago(batch.received)) }
            td {
                (badge(if batch.state == BatchState::Counted { "good" } else { "plain" },
                    word(batch.state)))
            }
        } }
    };
    Ok(html! {
        @if batches.is_empty() { (nothing("There is no batch here.")) } @else {
            (table(&["~#", "Name", "~Format", ">Sentences", "~>Skipped", "~Received", "State"],
                rows))
        }
        (visit.pager("batches", after > 0))
    })
}
