//! The commands that look after corpora: status, settings, batches, aliases and exports.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use ureq::http::Method;

use super::client::{Client, Route, has_code};
use super::output::{count, inert, table, word};
use crate::corpus::{Batch, Status};
use crate::http::{AliasList, BatchList, CorpusList};

/// Each label with its field.
const LABELS: [(&str, &str); 6] = [
    ("permanent", "permanence"),
    ("changing", "permanence"),
    ("unique", "uniqueness"),
    ("multiple", "uniqueness"),
    ("state", "kind"),
    ("event", "kind"),
];

#[derive(clap::Subcommand)]
pub enum Manage {
    /// Show the totals and state of every corpus, or of one.
    Status { corpus: Option<String> },
    /// Show a corpus's settings, or change some, creating the corpus if need be.
    Settings {
        corpus: String,
        /// Such as vectors.dimensions=512; the value `null` restores a default.
        #[arg(value_name = "NAME=VALUE")]
        changes: Vec<String>,
    },
    /// List a corpus's batches.
    Batches { corpus: String },
    /// Remove a batch and all that came of it.
    Withdraw {
        corpus: String,
        /// The batch's id, as `kankei batches` lists it.
        id: String,
    },
    /// List, add or remove other names for entities.
    #[command(subcommand)]
    Alias(AliasCommand),
    /// Set your own labels for a pattern, in place of any earlier ones.
    Label {
        #[command(flatten)]
        about: super::ask::About,
        /// For Y, given X: permanent or changing, unique or multiple; and state or event.
        #[arg(value_parser = LABELS.map(|(label, _)| label), required_unless_present_any = ["inverse", "remove"])]
        labels: Vec<String>,
        /// The same for X, given Y.
        #[arg(long, value_delimiter = ',', value_parser = LABELS.map(|(label, _)| label))]
        inverse: Vec<String>,
        /// Leave the pattern to the model again.
        #[arg(long, conflicts_with_all = ["labels", "inverse"])]
        remove: bool,
    },
    /// Write all of something as JSON lines.
    Export {
        corpus: String,
        #[arg(value_parser = ["mentions"])]
        what: String,
    },
    /// Delete a corpus with all its text.
    Delete {
        corpus: String,
        /// Confirm that this cannot be undone.
        #[arg(long)]
        yes: bool,
    },
}

#[derive(clap::Subcommand)]
pub enum AliasCommand {
    /// List the aliases.
    List { corpus: String },
    /// Count a spelling as another entity, from the next compaction on.
    Add { corpus: String, alias: String, entity: String },
    /// Count a spelling on its own again.
    Remove { corpus: String, alias: String },
}

impl Manage {
    pub fn run(self, client: &Client) -> Result<()> {
        match self {
            Self::Status { corpus: None } => client
                .show(client.get_all(&Route::corpora(), "corpora")?, |list: CorpusList| {
                    statuses(list.corpora)
                }),
            Self::Status { corpus: Some(name) } => {
                client.show(client.get(&Route::corpus(&name))?, |one| statuses(vec![one]))
            }
            Self::Settings { corpus, changes } => {
                settings(client, &Route::corpus(&corpus), &changes)
            }
            Self::Batches { corpus } => {
                let list = client.get_all(&Route::corpus(&corpus).join("batches"), "batches")?;
                client.show(list, |list: BatchList| batches(list.batches))
            }
            Self::Withdraw { corpus, id } => {
                let batch = client.call(
                    Method::DELETE,
                    &Route::corpus(&corpus).join("batches").join(&id),
                    &Value::Null,
                )?;
                client.show(batch, |batch| batches(vec![batch]))
            }
            Self::Alias(command) => command.run(client),
            Self::Label { about, labels, inverse, remove } => {
                let route = Route::corpus(&about.corpus)
                    .join("patterns")
                    .join(&about.pattern)
                    .join("labels");
                let (method, body) = if remove {
                    (Method::DELETE, Value::Null)
                } else {
                    (Method::PUT, label_body(&labels, &inverse)?)
                };
                client.call::<Value>(method, &route, &body).map(drop)
            }
            Self::Export { corpus, what } => {
                let mut lines =
                    client.stream(&Route::corpus(&corpus).join("export").join(&what))?;
                Ok(std::io::copy(&mut lines, &mut std::io::stdout().lock()).map(drop)?)
            }
            Self::Delete { corpus, yes } => {
                ensure!(yes, "this deletes all the text of {corpus} for good: add --yes to go on");
                client.call(Method::DELETE, &Route::corpus(&corpus), &Value::Null)
            }
        }
    }
}

impl AliasCommand {
    fn run(self, client: &Client) -> Result<()> {
        let route = |corpus: &str| Route::corpus(corpus).join("aliases");
        match self {
            Self::List { corpus } => {
                client.show(client.get_all(&route(&corpus), "aliases")?, |list: AliasList| {
                    table(
                        ["alias", "entity"],
                        list.aliases.into_iter().map(|alias| [alias.alias, alias.entity]),
                    )
                })
            }
            Self::Add { corpus, alias, entity } => {
                client.call(Method::PUT, &route(&corpus).join(&alias), &json!({ "entity": entity }))
            }
            Self::Remove { corpus, alias } => {
                client.call(Method::DELETE, &route(&corpus).join(&alias), &Value::Null)
            }
        }
    }
}

fn label_body(labels: &[String], inverse: &[String]) -> Result<Value> {
    let mut body = json!({});
    for (direction, given) in [("x_to_y", labels), ("y_to_x", inverse)] {
        for (label, field) in
            LABELS.into_iter().filter(|(label, _)| given.iter().any(|given| given == label))
        {
            let place =
                if field == "kind" { &mut body[field] } else { &mut body[direction][field] };
            ensure!(
                place.is_null() || place == label,
                "a pattern cannot be both {place} and {label:?}"
            );
            *place = label.into();
        }
    }
    Ok(body)
}

fn statuses(corpora: Vec<Status>) -> String {
    let row = |status: Status| {
        let state = match status.compaction {
            Some(job) if job.generation.is_none() => {
                [Some(word(job.state)), job.stage.or(job.error)]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join(": ")
            }
            _ if status.stale => "due".into(),
            _ => "up to date".into(),
        };
        let [sentences, mentions, patterns, generation] =
            [status.sentences, status.mentions, status.patterns, status.generation].map(count);
        [status.name, sentences, mentions, patterns, generation, state]
    };
    table(
        ["corpus", ">sentences", ">mentions", ">patterns", ">generation", "compaction"],
        corpora.into_iter().map(row),
    )
}

fn batches(batches: Vec<Batch>) -> String {
    let row = |b: Batch| {
        [b.seq.to_string(), count(b.accepted), word(b.state), b.id, b.name.unwrap_or_default()]
    };
    table([">seq", ">sentences", "state", "id", "name"], batches.into_iter().map(row))
}

fn settings(client: &Client, route: &Route, changes: &[String]) -> Result<()> {
    let mut patch = json!({});
    for change in changes {
        let parts =
            change.split_once('=').and_then(|(name, value)| Some((name.split_once('.')?, value)));
        let ((group, name), value) =
            parts.with_context(|| format!("{change:?} is not like vectors.dimensions=512"))?;
        patch[group][name] = serde_json::from_str(value).unwrap_or_else(|_| value.into());
    }
    let mut status: Value = match changes {
        [] => client.get(route)?,
        _ => match client.call(Method::PATCH, route, &patch) {
            Err(error) if has_code(&error, "unknown_corpus") => {
                client.call(Method::PUT, route, &patch)?
            }
            patched => patched?,
        },
    };
    client.show(status["settings"].take(), |groups: serde_json::Map<String, Value>| {
        let named = groups.iter().flat_map(|(group, values)| {
            values
                .as_object()
                .into_iter()
                .flatten()
                .map(move |(name, value)| format!("{group}.{name} = {value}\n"))
        });
        named.map(|line| inert(line.trim_end()) + "\n").collect()
    })
}
