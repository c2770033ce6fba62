//! What is wrong now, each thing with its fix.

use maud::{Markup, html};

use super::text::{bytes, prose};
use super::view::Link;
use super::widgets::action;
use crate::corpus::{Disk, JobState, Status};
use crate::phrase::counted;

/// Counting is behind with this many batches waiting.
const BACKLOG: u64 = 100;
/// Memory is short above this share of the machine's.
const MEMORY_SHARE: f64 = 0.85;
const SHOWN: usize = 6;

pub struct Problem {
    /// Whether something has stopped working, rather than being at risk.
    grave: bool,
    corpus: Option<String>,
    what: String,
    /// Prose, with code in backticks.
    fix: String,
    /// Whether a compaction is the fix, or its last step.
    compact: bool,
}

impl Problem {
    fn new(grave: bool, what: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { grave, corpus: None, what: what.into(), fix: fix.into(), compact: false }
    }
}

pub fn of_machine(disk: &Disk, [held, total]: [u64; 2]) -> Vec<Problem> {
    let (free, reserve) = (bytes(disk.free), bytes(disk.reserve));
    let make_room = "Free space on the data folder's disk, or delete a corpus.";
    let mut problems = Vec::new();
    if disk.free < disk.reserve {
        let what =
            format!("Writes are refused: {free} of disk is free, under the reserve of {reserve}.");
        problems.push(Problem::new(true, what, make_room));
    } else if disk.free / 2 < disk.reserve {
        let what = format!("Only {free} of disk is free, and writes stop at {reserve}.");
        problems.push(Problem::new(false, what, make_room));
    }
    if held as f64 > MEMORY_SHARE * total as f64 {
        let what = format!("The server holds {} of {} of memory.", bytes(held), bytes(total));
        let fix = "Restart it with a lower `--memory`, or make the largest model smaller: raise \
            `min_count.pattern` or lower `vectors.dimensions`.";
        problems.push(Problem::new(false, what, fix));
    }
    problems
}

/// The worst thing about a corpus, if anything is wrong.
pub fn of_corpus(status: &Status) -> Option<Problem> {
    let name = &status.name;
    let job = status.compaction.as_ref();
    let (state, waiting) = (job.map(|job| job.state), status.uncounted_batches());
    let compaction = |grave, what: &str, first: &str| Problem {
        compact: true,
        ..Problem::new(grave, what, format!("{first} `kankei compact {name}`."))
    };
    let problem = if let Some(error) = &status.counting_error {
        Problem::new(true, format!("Counting is stuck: {error}"), fix("counting_failed"))
    } else if let Some(error) = job.and_then(|job| job.error.as_ref()) {
        let what = format!("The last compaction failed: {error}");
        compaction(true, &what, "Remove that cause, then run")
    } else if waiting >= BACKLOG {
        let what = format!("Counting is {} behind.", counted(waiting, "batch"));
        Problem::new(false, what, "Send batches with `wait=true`, or give the server more cores.")
    } else if state.is_some_and(|state| !state.has_ended()) {
        return None;
    } else if status.sentences > 0 && status.mentions == 0 && waiting == 0 {
        let fix = "Check that the parser wrote dependencies and names, and that `filter` does \
            not drop every sentence. The `extract` route shows what a few sentences give.";
        Problem::new(false, "No relation was found in its text.", fix)
    } else if status.stale && !status.settings.compaction.auto {
        compaction(false, "Changes are waiting for a model, and `compaction.auto` is off.", "Run")
    } else if status.stale && state == Some(JobState::Cancelled) {
        compaction(
            false,
            "Changes are waiting for a model, and the compaction was cancelled.",
            "Run",
        )
    } else if !status.stale && status.mentions > 0 && status.model.as_ref()?.vectors == 0 {
        let fix = "Add text, or lower `min_count.pattern` and `min_count.pair`.";
        Problem::new(false, "No pattern is frequent enough for a vector.", fix)
    } else {
        return None;
    };
    Some(Problem { corpus: Some(name.clone()), ..problem })
}

/// What to do about a failure with this code.
pub fn fix(code: &str) -> &'static str {
    match code {
        "counting_failed" => "Remove the cause. No batch is lost, and counting retries by itself.",
        "compaction_failed" => "Remove the cause and compact again. The last model still serves.",
        "bad_input" => "Correct that line, or send the batch with `on_error=skip`.",
        "batch_conflict" => "Send it under another id, or withdraw the first batch.",
        "unauthorized" => "Give the client the key, as in `KANKEI_API_KEY`.",
        "read_only_key" => "Give the client a key that may write.",
        "foreign_origin" | "foreign_host" => {
            "Use the server's own address; have a proxy keep `Host`."
        }
        "stopping" => "Send it again once the server is back.",
        "busy" => "Run fewer uploads and exports at once.",
        "too_large" => "Send it in smaller parts.",
        "idle_timeout" | "unreadable_body" => "Check the file and its encoding, and send it again.",
        "out_of_resources" | "disk_full" => "Free memory or disk, and send it again.",
        "internal_error" => "Look for the cause in the server's log.",
        _ => "Change the request as the message says.",
    }
}

pub fn list(mut problems: Vec<Problem>) -> Markup {
    problems.sort_by_key(|problem| !problem.grave);
    html! {
        @for problem in problems.iter().take(SHOWN) {
            .problem.grave[problem.grave] {
                div {
                    p {
                        @if let Some(name) = &problem.corpus {
                            a href=(Link::to("corpus").with("corpus", name)) { (name) } ": "
                        }
                        (prose(&problem.what))
                    }
                    p.fix { b { "Fix: " } (prose(&problem.fix)) }
                }
                @if let Some(name) = problem.corpus.as_ref().filter(|_| problem.compact) {
                    (action("Compact now", "POST",
                        &Link::to(format!("v1/corpora/{name}/compactions"))))
                }
            }
        }
        @if problems.len() > SHOWN {
            p.muted {
                "And " (problems.len() - SHOWN) " more, which the list of corpora has first."
            }
        }
    }
}
