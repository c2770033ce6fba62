//! Everything of one kind, written as a stream from one snapshot of the corpus.

mod facts;
mod mentions;
mod patterns;
mod rdf;
mod schema;
mod table;
mod vectors;

use std::io::{self, Write};
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

pub use facts::FactLine;
pub use patterns::PatternLine;
pub use rdf::Namespace;
pub use table::TableFormat;
pub use vectors::VectorKeys;

use super::sources::Sources;
use crate::corpus::{Corpus, Error, Result};
use crate::sentence::Date;

/// How many patterns or entities one thread takes at a time.
const CHUNK: usize = 64;
/// How many chunks for each thread are in memory at once. Few would leave threads idle.
const CHUNKS_A_THREAD: usize = 4;

/// What to export, and how.
pub enum Export {
    /// Every mention, in the order of the log.
    Mentions(TableFormat),
    /// Every pattern with its group and labels.
    Patterns(TableFormat),
    /// Every fact, going by the evidence up to the end of a period.
    Facts(TableFormat, Option<Date>),
    /// The same in Turtle.
    Graph(Namespace, Option<Date>),
    /// Every pattern as an OWL property, in Turtle.
    Schema(Namespace),
    /// The model's vectors, in word2vec's text format.
    Vectors(VectorKeys),
}

/// Why an export stopped.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// The corpus could not give it.
    #[error(transparent)]
    Corpus(#[from] Error),
    /// The reader did not take it.
    #[error(transparent)]
    Write(#[from] io::Error),
}

type Written = std::result::Result<(), ExportError>;

impl Corpus {
    /// Writes an export. One that is refused, as for want of a model, has written nothing.
    pub fn export(self: &Arc<Self>, export: &Export, out: &mut dyn Write) -> Written {
        match export {
            Export::Mentions(format) => self.write_mentions(*format, out),
            Export::Patterns(format) => {
                patterns::write(&*self.model()?, &self.counts()?, *format, out)
            }
            Export::Facts(format, at) => {
                self.with_sources(*at, |sources| facts::write_table(sources, *format, out))
            }
            Export::Graph(names, at) => {
                self.with_sources(*at, |sources| facts::write_graph(sources, names, out))
            }
            Export::Schema(names) => schema::write(&*self.model()?, &self.counts()?, names, out),
            Export::Vectors(keys) => vectors::write(&*self.model()?, *keys, out),
        }
    }

    fn with_sources(
        self: &Arc<Self>,
        at: Option<Date>,
        write: impl FnOnce(&Sources<'_>) -> Written,
    ) -> Written {
        let (model, counts) = (self.model_if_any()?, self.counts()?);
        write(&Sources::new(&counts, model.as_deref(), at))
    }
}

/// Has `make` work on chunks of items in parallel, and hands its results to `take` in order. That
/// runs on the caller's thread, so a slow reader holds up none of the shared ones.
fn in_parallel<I: Sync, T: Send>(
    items: impl Iterator<Item = Result<I>>,
    chunk: usize,
    make: impl Fn(&[I]) -> Result<T> + Sync + Send,
    mut take: impl FnMut(T) -> io::Result<()>,
) -> Written {
    for wave in &items.chunks(chunk * CHUNKS_A_THREAD * rayon::current_num_threads()) {
        let wave: Vec<I> = wave.collect::<Result<_>>()?;
        let made: Vec<T> = wave.par_chunks(chunk).map(&make).collect::<Result<_>>()?;
        made.into_iter().try_for_each(&mut take)?;
    }
    Ok(())
}
