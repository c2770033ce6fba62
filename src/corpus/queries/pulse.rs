//! The little of a corpus's state that is cheap enough to sample all the time.

use crate::corpus::Corpus;

/// What a corpus is doing now. Reading it does not touch the store.
#[derive(Default)]
pub struct Pulse {
    /// The sentences and triples that have been acknowledged and not withdrawn.
    pub sentences: u64,
    /// How far counting is behind the log.
    pub uncounted_batches: u64,
    /// Why counting is stuck, if it is.
    pub counting_error: Option<String>,
    /// The id of the latest compaction and why it failed, if it did.
    pub failed_compaction: Option<(String, String)>,
}

impl Corpus {
    /// What it is doing now.
    pub fn pulse(&self) -> Pulse {
        let (counted_seq, counting_error) = {
            let counted = self.counted.borrow();
            (counted.seq, counted.failure.as_ref().map(ToString::to_string))
        };
        let state = self.state.lock();
        Pulse {
            sentences: state.log.sentences,
            uncounted_batches: state.log.last_seq.saturating_sub(counted_seq),
            counting_error,
            failed_compaction: state.jobs.current().and_then(|job| Some((job.id, job.error?))),
        }
    }
}
