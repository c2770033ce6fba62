//! Counts mentions in memory, and turns them into sorted rows for every table.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Additive, Entities, EntityCounts, Example, NounRun, NounRuns, Pairs, PatternCounts, Patterns,
    Row, Side, Sighting, Sketches, Slots, SpaceSaving, Standing, Table, TimelineKey, Timelines,
    Wordings,
};
use crate::extract::{self, Gist, Mention, PatternId, Rules, Sink, Summary};
use crate::sentence::Block;

/// Takes the rows of one table at a time, in the order of their keys and without repeats.
pub trait TableWriter: Sync {
    /// Why writing can fail.
    type Error: Send;

    /// Writes a table's rows.
    fn write<T: Table>(&self, rows: impl Iterator<Item = Row<T>>) -> Result<(), Self::Error>;
}

/// The counts of some blocks. Keys repeat from block to block until the tally is written.
#[derive(Default)]
pub struct Tally {
    patterns: Vec<Row<Patterns>>,
    entities: Vec<Row<Entities>>,
    /// From the side of X. The other tables all follow from these.
    timelines: Vec<Row<Timelines>>,
    noun_runs: Vec<Row<NounRuns>>,
    /// The sentences and triples.
    pub rows: u64,
    /// The mentions, by their weights.
    pub mentions: u64,
    /// What else extraction saw.
    pub summary: Summary,
    heap_bytes: usize,
}

type Map<T> = HashMap<<T as Table>::Key, <T as Table>::Value>;

#[derive(Default)]
struct BlockCounter {
    upload: u64,
    block: u32,
    patterns: Map<Patterns>,
    entities: Map<Entities>,
    noun_runs: Map<NounRuns>,
    tally: Tally,
}

impl Sink for BlockCounter {
    fn mention(&mut self, mention: &Mention<'_>) {
        let Mention { pattern, pattern_id, x, y, cues, count, source } = *mention;
        let counts = self.patterns.entry(pattern_id).or_insert_with(|| {
            self.tally.heap_bytes += pattern.heap_bytes() + 64;
            PatternCounts::new(pattern.clone())
        });
        counts.pattern.language = counts.pattern.language.max(pattern.language);
        counts.add(count, cues, [x.kind, y.kind]);
        for filler in [x, y] {
            let key = (filler.id, xxh3_64(filler.name.as_bytes()) as u32, filler.kind as u8);
            let counts = self.entities.entry(key).or_insert_with(|| {
                self.tally.heap_bytes += filler.name.len();
                EntityCounts { name: filler.name.clone(), count: 0 }
            });
            counts.count.absorb(count);
        }
        let (date, standing) = (source.date, Standing::of(cues));
        let key = TimelineKey {
            pattern: pattern_id,
            side: Side::X,
            entity: x.id,
            value: y.id,
            date,
            standing,
        };
        let example =
            Example { hash: source.hash, upload: self.upload, block: self.block, row: source.row };
        self.tally.timelines.push((key, Sighting { count, example: Some(example) }));
        self.tally.mentions.absorb(count);
    }

    fn noun_run(&mut self, run: &str) {
        let entry = self.noun_runs.entry(xxh3_64(run.as_bytes()));
        entry.or_insert_with(|| NounRun { run: run.into(), count: 0 }).count += 1;
    }
}

impl Tally {
    /// Extracts and counts the block that stands at a place in the log.
    pub fn of_block(block: &Block, rules: &Rules, upload: u64, index: u32) -> Self {
        let mut counter = BlockCounter { upload, block: index, ..BlockCounter::default() };
        let summary = extract::extract(block, rules, &mut counter);
        Self {
            patterns: counter.patterns.into_iter().collect(),
            entities: counter.entities.into_iter().collect(),
            noun_runs: counter.noun_runs.into_iter().collect(),
            rows: block.rows() as u64,
            summary,
            ..counter.tally
        }
    }

    /// Adds another tally.
    pub fn append(&mut self, mut other: Self) {
        self.patterns.append(&mut other.patterns);
        self.entities.append(&mut other.entities);
        self.timelines.append(&mut other.timelines);
        self.noun_runs.append(&mut other.noun_runs);
        self.rows += other.rows;
        self.mentions.absorb(other.mentions);
        self.summary += other.summary;
        self.heap_bytes += other.heap_bytes;
    }

    /// The distinct patterns, in order.
    pub fn pattern_ids(&self) -> Vec<PatternId> {
        let mut ids: Vec<_> = self.patterns.iter().map(|&(id, _)| id).collect();
        ids.par_sort_unstable();
        ids.dedup();
        ids
    }

    /// About how much memory it holds. Writing it takes up to as much again.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.patterns)
            + size_of_val(&*self.entities)
            + size_of_val(&*self.timelines)
            + size_of_val(&*self.noun_runs)
            + self.heap_bytes
    }

    /// Writes every table, with sketches of so many `counters`.
    pub fn write<W: TableWriter>(self, counters: u32, out: &W) -> Result<(), W::Error> {
        let Self { patterns, entities, timelines, noun_runs, .. } = self;
        let by_name = || {
            let patterns = summed(patterns);
            let wording = |&(id, PatternCounts { ref pattern, count, .. }): &Row<Patterns>| {
                let words = pattern.roles().into_iter().map(|role| Wordings::of_word(&role.word));
                let keys: Vec<u64> = words
                    .chain([Gist::of(&pattern.text()).key()])
                    .sorted_unstable()
                    .dedup()
                    .collect();
                keys.into_iter().map(move |key| ((key, id), count))
            };
            out.write::<Wordings>(
                summed(patterns.par_iter().flat_map_iter(wording).collect()).into_iter(),
            )?;
            out.write::<Patterns>(patterns.into_iter())?;
            out.write::<Entities>(summed(entities).into_iter())?;
            out.write::<NounRuns>(summed(noun_runs).into_iter())
        };
        let (first, second) =
            rayon::join(by_name, || write_sightings(&summed(timelines), counters, out));
        first.and(second)
    }
}

fn write_sightings<W: TableWriter>(
    rows: &[Row<Timelines>],
    counters: u32,
    out: &W,
) -> Result<(), W::Error> {
    let by_pattern = || rows.chunk_by(|(a, _), (b, _)| a.pattern == b.pattern);
    let timelines = || {
        out.write::<Timelines>(by_pattern().flat_map(|rows| {
            let mut mirrored: Vec<_> = rows.iter().map(mirror).collect();
            mirrored.sort_unstable_by_key(|&(key, _)| key);
            rows.iter().copied().chain(mirrored)
        }))
    };
    let totals = || {
        let mut sketch = SpaceSaving::new(counters);
        out.write::<Sketches>(by_pattern().map(|rows| {
            by_pair(rows).for_each(|(key, count)| sketch.add((key.entity, key.value), count));
            (rows[0].0.pattern, sketch.finish())
        }))?;
        let pair = |(key, count): (TimelineKey, u64)| {
            ((key.entity.min(key.value), key.entity.max(key.value)), count)
        };
        out.write::<Pairs>(summed(by_pair(rows).map(pair).collect()).into_iter())?;
        let slots = by_pair(rows).flat_map(|(key, count)| {
            [
                ((key.entity, key.pattern, Side::X), count),
                ((key.value, key.pattern, Side::Y), count),
            ]
        });
        out.write::<Slots>(summed(slots.collect()).into_iter())
    };
    let (first, second) = rayon::join(timelines, totals);
    first.and(second)
}

fn mirror(&(key, sighting): &Row<Timelines>) -> Row<Timelines> {
    (key.mirrored(), Sighting { example: None, ..sighting })
}

/// Sums sorted rows over their dates.
fn by_pair(rows: &[Row<Timelines>]) -> impl Iterator<Item = (TimelineKey, u64)> {
    let pair = |(key, _): &Row<Timelines>| (key.pattern, key.entity, key.value);
    let total = |rows: &[Row<Timelines>]| {
        rows.iter().fold(0, |sum, (_, seen)| seen.count.saturating_add(sum))
    };
    rows.chunk_by(move |a, b| pair(a) == pair(b)).map(move |rows| (rows[0].0, total(rows)))
}

/// Sorts rows, and adds up those with one key.
fn summed<K: Ord + Copy + Send, V: Additive + Default + Send>(
    mut rows: Vec<(K, V)>,
) -> Vec<(K, V)> {
    rows.par_sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    rows.dedup_by(|(key, value), (kept_key, kept)| {
        let repeated = key == kept_key;
        if repeated {
            kept.absorb(std::mem::take(value));
        }
        repeated
    });
    rows
}
