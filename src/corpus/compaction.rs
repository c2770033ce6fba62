//! Builds the next generation of a corpus's model.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;

use super::counts::Counts;
use super::model::{Model, ModelInfo, Source};
use super::settings::MinCount;
use super::thresholds::{Bounds, Thresholds, frequent};
use super::{Corpus, Error, Job, Result, Settings};
use crate::count::{Entities, NounRuns, Pair, Pairs, Patterns, Row, Sketch, Sketches, TableKind};
use crate::extract::{Compounds, EntityId};
use crate::similarity::{CountSource, Index, Input, Observed, Watcher};

/// Fixed, so that the same counts give the same model.
const SEED: u64 = 0x6b61_6e6b_6569;

/// The patterns and pairs that reach the minimum counts.
struct Frequent {
    patterns: Vec<Row<Patterns>>,
    pairs: HashMap<Pair, u64>,
    min_count: Thresholds,
}

impl Corpus {
    pub(super) fn compact(self: &Arc<Self>, job: &Job) -> Result<ModelInfo> {
        let _compacting = self.compacting.lock();
        job.stage("count");
        let manifest = self.settled_counts(job)?.manifest;
        let (settings, recount, last) = {
            let state = self.state.lock();
            (state.settings.clone(), state.needs_recount(&manifest), state.published.clone())
        };
        let outgrown = last.as_ref().is_none_or(|last| {
            last.epoch != manifest.epoch || manifest.sentences >= 2 * last.sentences_when_full
        });
        let full = job.make_full(recount || outgrown);
        if recount {
            job.stage("recount");
            self.recount(None, job)?;
        }
        if full {
            self.relearn_compounds(job)?;
        }
        job.stage("select");
        let (counts, frequent) = self.select(&settings, full, job)?;
        let min_count = frequent.min_count;
        let ids = frequent.patterns.iter().map(|&(id, _)| id).collect_vec();
        let input = read_input(&counts, frequent, &settings)?;
        check_memory(Index::memory_needed(&input, &settings.vectors))?;
        let index = Index::build(&input, &settings.vectors, SEED, job)?;
        job.stage("labels");
        let profile = |(&id, observed): (_, Observed)| {
            job.check()?;
            job.advance(1.0 / ids.len() as f64);
            counts.profile(id, observed.counts)
        };
        let profiles = ids.par_iter().zip(input.patterns).map(profile).collect::<Result<_>>()?;
        job.check()?;
        job.stage("publish");
        let generation = last.map_or(1, |last| last.info.generation + 1);
        let model = Model { generation, as_of: counts.manifest.seq, ids, profiles, index };
        self.publish(model, Source { settings, manifest: counts.manifest, min_count, full })
    }

    /// The counts of every batch so far, and of no part of a batch.
    fn settled_counts(&self, job: &Job) -> Result<Counts<'_>> {
        let _writer = self.writer.lock();
        self.catch_up(job)?;
        self.counts()
    }

    fn relearn_compounds(&self, job: &Job) -> Result<()> {
        job.stage("compounds");
        let counts = self.settled_counts(job)?;
        let runs = counts.all::<NounRuns>().map_ok(|(_, run)| (run.run.into_string(), run.count));
        let (runs, _) =
            frequent(runs, |&(_, count)| count, MinCount::default(), Bounds::NOUN_RUNS)?;
        let compounds = Compounds::learn(&runs, counts.manifest.summary.japanese_tokens);
        drop((counts, runs));
        if compounds == self.state.lock().rules.compounds {
            return Ok(());
        }
        job.stage("recount");
        self.recount(Some(compounds), job)
    }

    /// Takes the snapshot that the model is built from. A full compaction first refills the
    /// sketches that have overflowed, whose content depends on the order of arrival.
    fn select(&self, settings: &Settings, full: bool, job: &Job) -> Result<(Counts<'_>, Frequent)> {
        let writer = self.writer.lock();
        self.catch_up(job)?;
        let counts = self.counts()?;
        let writer = full.then_some(writer);
        let frequent = select_frequent(&counts, settings)?;
        if writer.is_none() {
            return Ok((counts, frequent));
        }
        let mut manifest = counts.manifest.clone();
        let overflowed = counts
            .all::<Sketches>()
            .filter_map_ok(|(id, sketch)| (sketch.floor() > 0).then_some(id));
        let refill = |id| {
            job.check()?;
            let is_frequent = |(x, y): Pair| frequent.pairs.contains_key(&(x.min(y), x.max(y)));
            let sketch = counts
                .exact_pairs(id)
                .process_results(|pairs| Sketch::refilled(manifest.counters, pairs, is_frequent));
            Ok((id, sketch?))
        };
        let refilled: Vec<_> = overflowed
            .collect::<Result<Vec<_>>>()?
            .into_par_iter()
            .map(refill)
            .collect::<Result<_>>()?;
        let store = &self.shared.store;
        manifest.runs.push(
            TableKind::Sketches,
            store.write_run::<Sketches>(self.owner, refilled.into_iter())?,
        );
        let mut changes = store.changes();
        store.merge_runs(self.owner, &mut manifest.runs, &mut changes)?;
        self.publish_counts(&manifest, changes)?;
        Ok((self.counts()?, frequent))
    }
}

fn select_frequent(counts: &Counts<'_>, settings: &Settings) -> Result<Frequent> {
    let (wanted, mentions) = (&settings.min_count, counts.manifest.mentions);
    let patterns = || {
        frequent(
            counts.all::<Patterns>(),
            |(_, row)| row.count,
            wanted.pattern,
            Bounds::patterns(mentions),
        )
    };
    let pairs = || -> Result<_> {
        let entities = counts.all::<Entities>().map_ok(|((id, ..), row)| (id, row.count));
        let entities = super::counts::summed_by_key(entities);
        let (entities, entity) =
            frequent(entities, |&(_, count)| count, wanted.entity, Bounds::ENTITIES)?;
        let entities: HashSet<EntityId> = entities.into_iter().map(|(id, _)| id).collect();
        let pairs = counts
            .all::<Pairs>()
            .filter_ok(|((x, y), _)| x != y && entities.contains(x) && entities.contains(y));
        Ok((frequent(pairs, |&(_, count)| count, wanted.pair, Bounds::pairs(mentions))?, entity))
    };
    let (patterns, pairs) = rayon::join(patterns, pairs);
    let ((patterns, pattern), ((pairs, pair), entity)) = (patterns?, pairs?);
    Ok(Frequent {
        patterns,
        pairs: pairs.into_iter().collect(),
        min_count: Thresholds { entity, pair, pattern },
    })
}

fn read_input(counts: &Counts<'_>, frequent: Frequent, settings: &Settings) -> Result<Input> {
    let observe = |(id, totals): Row<Patterns>| {
        let pairs = match settings.vectors.counts {
            CountSource::Exact => counts.exact_pairs(id).collect::<Result<_>>()?,
            CountSource::Sketch => {
                let sketch = counts.get::<Sketches>(id)?.unwrap_or_default();
                sketch
                    .top(settings.sketch.keep as usize)
                    .map(|counter| (counter.pair, counter.guaranteed()))
                    .collect()
            }
        };
        Ok(Observed { counts: totals, pairs })
    };
    let patterns: Vec<_> = frequent.patterns.into_par_iter().map(observe).collect::<Result<_>>()?;
    Ok(Input {
        kept: patterns.len(),
        patterns,
        pair_totals: frequent.pairs,
        mentions: counts.manifest.mentions,
    })
}

/// Fails with a message where going on would get the process killed.
fn check_memory(needed: u64) -> Result<()> {
    let Ok(mut system) = sysinfo::System::new() else { return Ok(()) };
    system.refresh_memory();
    let in_cgroup = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    let available = system.available_memory().min(in_cgroup);
    if needed <= available || system.total_memory() == 0 {
        return Ok(());
    }
    let [needed, available] = [needed, available].map(bytesize::ByteSize);
    Err(Error::Resources(format!(
        "the model needs about {needed} of memory and {available} is free: raise min_count.pattern, or lower vectors.dimensions"
    )))
}
