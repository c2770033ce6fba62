//! The commands that tell how a server and its corpora are.

use anyhow::Result;
use serde_json::json;

use super::client::{Client, Route};
use super::compact::progress;
use super::output::{inert, table_or};
use crate::corpus::Status;
use crate::http::CorpusList;
use crate::phrase::{count, counted};

#[derive(clap::Subcommand)]
pub enum Watch {
    /// Show the totals and state of every corpus, or of one.
    Status {
        /// Only this corpus.
        corpus: Option<String>,
    },
    /// Tell whether the server takes requests, by the exit code too.
    Health,
    /// Print the server's Prometheus metrics.
    Metrics,
}

impl Watch {
    pub fn run(self, client: &Client) -> Result<()> {
        let text = |name| {
            Ok::<_, anyhow::Error>(std::io::read_to_string(client.stream(&Route::root(name))?)?)
        };
        match self {
            Self::Status { corpus: None } => {
                let list = client.get_all(&Route::corpora(), "corpora")?;
                client.show(list, |list: CorpusList| statuses(&list.corpora))
            }
            Self::Status { corpus: Some(name) } => {
                client.show(client.get(&Route::corpus(&name))?, |one| statuses(&[one]))
            }
            Self::Health => {
                client.show(json!(text("readyz")?.trim()), |state: String| inert(&state))
            }
            Self::Metrics => client.show(json!(text("metrics")?), |text: String| {
                text.lines().map(|line| inert(line) + "\n").collect()
            }),
        }
    }
}

fn statuses(corpora: &[Status]) -> String {
    let row = |status: &Status| {
        let state = match &status.compaction {
            Some(job) if job.generation.is_none() => progress(job),
            _ if status.stale => "due".into(),
            _ => "up to date".into(),
        };
        let [rows, mentions, patterns, generation] =
            [status.sentences, status.mentions, status.patterns, status.generation].map(count);
        [status.name.clone(), rows, mentions, patterns, generation, state]
    };
    let table = table_or(
        "There is no corpus yet: `kankei ingest CORPUS FILE` makes one.",
        ["corpus", ">sentences/triples", ">mentions", ">patterns", ">generation", "compaction"],
        corpora.iter().map(row),
    );
    corpora.iter().filter_map(note).fold(table, |text, note| text + &inert(&note) + "\n")
}

/// What the totals alone would leave a user wondering about.
fn note(status: &Status) -> Option<String> {
    let Status { name, .. } = status;
    let note = match (&status.counting_error, status.uncounted_batches()) {
        (Some(error), _) => format!("counting is stuck: {error}"),
        (_, behind @ 1..) => format!("{} still to be counted", counted(behind, "batch")),
        _ if status.stale && !status.settings.compaction.auto => {
            format!("compaction.auto is off, so run `kankei compact {name}` to update the model")
        }
        _ if status.sentences > 0 && status.mentions == 0 => {
            format!("no relation was found; `kankei extract {name} FILE` shows what a file gives")
        }
        _ => return None,
    };
    Some(format!("{name}: {note}"))
}
