//! The health dashboard, rendered on the server from templates that escape what they are given.

use bytesize::ByteSize;
use indicatif::{HumanCount, HumanDuration};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::corpus::{JobState, Status};

/// The corpora with their totals and compaction state, and the size of the store.
pub fn overview(corpora: &[Status], sizes: &[(&str, u64)]) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="refresh" content="5";
                title { "kankei" }
                link rel="icon" href="data:,";
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header {
                    h1 { "kankei " small lang="ja" { "関係" } }
                    a href="openapi.json" { "API" }
                    a href="metrics" { "Metrics" }
                    small { "v" (env!("CARGO_PKG_VERSION")) }
                }
                main {
                    h2 { "Corpora" }
                    .card { @if corpora.is_empty() { (first_steps()) } @else { (corpus_table(corpora)) } }
                    h2 { "Store" }
                    .card { (size_table(sizes)) }
                }
            }
        }
    }
}

fn first_steps() -> Markup {
    html! {
        p { "There is no corpus yet. Upload parsed sentences or triples to make one:" }
        pre { "kankei ingest news articles.conllu\nkankei similar news \"X visited Y\"" }
    }
}

fn corpus_table(corpora: &[Status]) -> Markup {
    html! {
        table {
            thead { tr {
                th { "Corpus" }
                @for name in ["Sentences", "Mentions", "Patterns"] { th.number { (name) } }
                @for name in ["Counting", "Model", "Compaction"] { th { (name) } }
            } }
            tbody { @for corpus in corpora { tr {
                td { a href={ "v1/corpora/" (corpus.name) } { (corpus.name) } }
                @for total in [corpus.sentences, corpus.mentions, corpus.patterns] {
                    td.number { (HumanCount(total)) }
                }
                td { (counting(corpus)) }
                td { (model(corpus)) }
                td { (compaction(corpus)) }
            } } }
        }
    }
}

fn counting(corpus: &Status) -> Markup {
    html! {
        @match (&corpus.counting_error, corpus.uncounted_batches()) {
            (Some(error), _) => span.bad { (error) },
            (None, 0) => span.good { "up to date" },
            (None, waiting) => { "batches waiting: " (waiting) },
        }
    }
}

fn model(corpus: &Status) -> Markup {
    let Some(model) = &corpus.model else { return html! { "none yet" } };
    let age = jiff::Timestamp::now().duration_since(model.published).unsigned_abs();
    html! {
        "generation " (model.generation) br;
        small { (HumanCount(model.vectors)) " vectors, " (HumanDuration(age)) " old" }
    }
}

fn compaction(corpus: &Status) -> Markup {
    let command = html! { code { "kankei compact " (corpus.name) } };
    html! {
        @match corpus.compaction.as_ref().map(|job| (job.state, job)) {
            Some((JobState::Queued, _)) => "queued",
            Some((JobState::Running, job)) => {
                "running: " (job.stage.as_deref().unwrap_or_default())
                progress value=(job.progress) {}
            },
            Some((JobState::Failed, job)) => {
                span.bad { "failed: " (job.error.as_deref().unwrap_or_default()) } br;
                "Try again with " (command)
            },
            Some((JobState::Cancelled, _)) if corpus.stale => { "cancelled; run " (command) },
            _ if corpus.stale && corpus.settings.compaction.auto => "due when ingest goes quiet",
            _ if corpus.stale => { "out of date; run " (command) },
            _ if corpus.model.is_some() => span.good { "published" },
            _ => "waiting for a batch",
        }
    }
}

fn size_table(sizes: &[(&str, u64)]) -> Markup {
    html! {
        table {
            thead { tr { th { "Column family" } th.number { "Size" } } }
            tbody { @for &(family, bytes) in sizes { tr { td { (family) } td.number { (ByteSize(bytes)) } } } }
        }
    }
}
