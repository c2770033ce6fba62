//! `kankei compact`, and waiting for a first model.

use std::time::Duration;

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use serde_json::Value;
use ureq::http::Method;

use super::client::{Client, Route, has_code};
use crate::corpus::{Compaction, JobState, Status};

const POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Compact {
    pub corpus: String,
    /// Relearn the compounds and refill the sketches, whatever has changed.
    #[arg(long)]
    pub full: bool,
}

impl Compact {
    pub fn run(self, client: &Client) -> Result<()> {
        let route = Route::corpus(&self.corpus)
            .join("compactions")
            .with("wait", true)
            .with("full", self.full);
        let (spinner, (done, ended)) =
            (ProgressBar::new_spinner(), std::sync::mpsc::channel::<()>());
        let answer = std::thread::scope(|scope| {
            let (spinner, corpus) = (&spinner, &self.corpus);
            scope.spawn(move || {
                while !spinner.is_hidden()
                    && ended.recv_timeout(POLL) == Err(std::sync::mpsc::RecvTimeoutError::Timeout)
                {
                    show_progress(client, corpus, spinner).ok();
                }
            });
            let _done = done;
            client.call(Method::POST, &route, &Value::Null)
        });
        spinner.finish_and_clear();
        client.show(answer?, |job: Compaction| {
            let seconds = job.seconds.get("total").copied().unwrap_or_default();
            format!(
                "{}: published generation {} in {seconds:.1} s",
                self.corpus,
                job.generation.unwrap_or_default()
            )
        })
    }
}

fn show_progress(client: &Client, corpus: &str, spinner: &ProgressBar) -> Result<Status> {
    let status: Status = client.get(&Route::corpus(corpus))?;
    let stage = status
        .compaction
        .as_ref()
        .and_then(|job| Some(format!("{} {:.0}%", job.stage.as_ref()?, 100.0 * job.progress)));
    spinner.set_message(format!("building the model: {}", stage.as_deref().unwrap_or("waiting")));
    Ok(status)
}

/// Asks a question of the model, and first waits for it if the first one is on its way.
pub fn ask_model(client: &Client, corpus: &str, route: &Route) -> Result<Value> {
    let spinner = ProgressBar::new_spinner().with_finish(indicatif::ProgressFinish::AndClear);
    loop {
        match client.get(route) {
            Err(error) if has_code(&error, "no_model") => {}
            answer => return answer,
        }
        let status = show_progress(client, corpus, &spinner)?;
        let coming = match status.compaction.map(|job| job.state) {
            Some(JobState::Failed | JobState::Cancelled) => false,
            Some(_) => true,
            None => status.stale && status.settings.compaction.auto,
        };
        if !coming {
            bail!("{corpus} has no model yet: run `kankei compact {corpus}`");
        }
        std::thread::sleep(POLL);
    }
}
