//! A corpus's totals and state.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Compaction, Corpus, Failure, ModelInfo, Result, Settings};
use crate::extract::Dropped;

/// A corpus's totals and state.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Status {
    /// Its name.
    pub name: String,
    /// The sentences and triples that have been acknowledged and not withdrawn.
    pub sentences: u64,
    /// The batches that hold them.
    pub batches: u64,
    /// The `seq` of the last batch.
    pub last_seq: u64,
    /// The `seq` of the last batch that has been counted.
    pub counted_seq: u64,
    /// Why counting is stuck, if it is.
    pub counting_error: Option<String>,
    /// The mentions counted so far.
    pub mentions: u64,
    /// The distinct patterns among them.
    pub patterns: u64,
    /// The Japanese noun compounds that were learned.
    pub compounds: u64,
    /// What was left out of the counts.
    pub dropped: Dropped,
    /// The published model's generation; 0 before the first.
    pub generation: u64,
    /// The published model, with what `auto` came to.
    pub model: Option<ModelInfo>,
    /// Whether batches, settings or aliases have changed since that model was built.
    pub stale: bool,
    /// The compaction that is running, or else the latest since the service started.
    pub compaction: Option<Compaction>,
    /// Its settings.
    pub settings: Settings,
}

impl Status {
    /// How far counting is behind the log.
    pub fn uncounted_batches(&self) -> u64 {
        self.last_seq.saturating_sub(self.counted_seq)
    }
}

impl Corpus {
    /// The totals and state.
    pub fn status(&self) -> Result<Status> {
        let manifest = self.counts()?.manifest;
        let counting_error = self.counted.borrow().failure.as_ref().map(Failure::to_string);
        let state = self.state.lock();
        let model = state.published.as_ref().map(|published| published.info.clone());
        Ok(Status {
            name: self.name.clone(),
            sentences: state.log.sentences,
            batches: state.log.batches,
            last_seq: state.log.last_seq,
            counted_seq: manifest.seq,
            counting_error,
            mentions: manifest.mentions,
            patterns: manifest.patterns,
            compounds: state.rules.compounds.count() as u64,
            dropped: manifest.summary.dropped,
            generation: model.as_ref().map_or(0, |model| model.generation),
            model,
            stale: state.changed.is_some(),
            compaction: state.jobs.current(),
            settings: state.settings.clone(),
        })
    }
}
