//! Reads from the counts what a model is built from.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::compaction::check_memory;
use super::counts::{Counts, Named};
use super::settings::MinCount;
use super::thresholds::{Bounds, Thresholds, frequent};
use super::{Result, Settings};
use crate::count::{
    Entities, Example, Pair, Pairs, Patterns, Row, Side, Sketch, Sketches, TableKind, Timelines,
};
use crate::extract::{EntityId, PatternId, head_word};
use crate::similarity::{CountSource, Input, Observed, Report, WordVectors};

/// The most mentions, of all patterns together, that are searched for contrasts between verbs.
const MAX_REPORTS: usize = 20_000_000;

/// The patterns, pairs and entities that reach the minimum counts.
pub(super) struct Frequent {
    pub patterns: Vec<Row<Patterns>>,
    pub pairs: HashMap<Pair, u64>,
    pub names: HashMap<EntityId, String>,
    pub min_count: Thresholds,
}

impl Frequent {
    pub fn select(counts: &Counts<'_>, settings: &Settings) -> Result<Self> {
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
            let (entities, entity) = counts.all::<Entities>().process_results(|rows| {
                let by_entity = rows.chunk_by(|&((id, ..), _)| id);
                let named = by_entity
                    .into_iter()
                    .filter_map(|(id, rows)| Some(Ok((id, Named::of(&rows.collect_vec())?))));
                frequent(named, |(_, named)| named.count, wanted.entity, Bounds::ENTITIES)
            })??;
            let names: HashMap<EntityId, String> =
                entities.into_iter().map(|(id, named)| (id, named.name)).collect();
            let pairs = counts
                .all::<Pairs>()
                .filter_ok(|((x, y), _)| x != y && names.contains_key(x) && names.contains_key(y));
            Ok((
                frequent(pairs, |&(_, count)| count, wanted.pair, Bounds::pairs(mentions))?,
                names,
                entity,
            ))
        };
        let (patterns, pairs) = rayon::join(patterns, pairs);
        let ((patterns, pattern), ((pairs, pair), names, entity)) = (patterns?, pairs?);
        Ok(Self {
            patterns,
            pairs: pairs.into_iter().collect(),
            names,
            min_count: Thresholds { entity, pair, pattern },
        })
    }

    pub fn ids(&self) -> Vec<PatternId> {
        self.patterns.iter().map(|&(id, _)| id).collect()
    }

    /// The input for the vectors, and an example of each kept pattern.
    pub fn read(
        &self,
        counts: &Counts<'_>,
        settings: &Settings,
        word_vectors: WordVectors,
    ) -> Result<(Input, Vec<Option<Example>>)> {
        let most_pairs = match settings.vectors.counts {
            CountSource::Exact => u64::MAX,
            CountSource::Sketch => settings.sketch.keep.into(),
        };
        let pairs = self
            .patterns
            .iter()
            .fold(0, |sum, (_, row)| row.count.min(most_pairs).saturating_add(sum));
        let points: u64 =
            counts.manifest.runs.of(TableKind::Timelines).iter().map(|run| run.rows).sum();
        check_memory(pairs.min(points / 2) * size_of::<(Pair, u64)>() as u64)?;
        let guaranteed = |sketch: &Sketch| {
            sketch.top(settings.sketch.keep as usize).map(|c| (c.pair, c.guaranteed())).collect()
        };
        let most_reports = MAX_REPORTS / self.patterns.len().clamp(100, MAX_REPORTS / 32);
        let observe = |(id, totals): &Row<Patterns>| {
            let pairs = match settings.vectors.counts {
                CountSource::Exact => counts.exact_pairs(*id).collect::<Result<_>>()?,
                CountSource::Sketch => {
                    guaranteed(&counts.get::<Sketches>(*id)?.unwrap_or_default())
                }
            };
            let (mut reports, mut example) = (Vec::new(), None);
            for row in counts.rows::<Timelines, _>((*id, Side::X)).take(most_reports) {
                let (key, seen) = row?;
                let month = key.date.map(|date| date.month_number());
                reports.extend(seen.example.map(|seen| Report {
                    pair: (key.entity, key.value),
                    sentence: seen.hash,
                    month,
                }));
                example = seen.example.into_iter().chain(example).min();
            }
            Ok((Observed { counts: totals.clone(), pairs, reports }, example))
        };
        let rare = || -> Result<Vec<_>> {
            if !settings.vectors.is_rich() {
                return Ok(Vec::new());
            }
            // Every pattern has a sketch, so the two tables run in step.
            let all = counts
                .all::<Patterns>()
                .zip(counts.all::<Sketches>())
                .map(|(totals, sketch)| Ok((totals?.1, sketch?.1)));
            let rare = all.filter_ok(|(totals, _)| totals.count < self.min_count.pattern);
            let rare = rare.map_ok(|(counts, sketch)| Observed {
                counts,
                pairs: guaranteed(&sketch),
                reports: Vec::new(),
            });
            Ok(frequent(
                rare,
                |rare| rare.counts.count,
                MinCount::default(),
                Bounds::RARE_PATTERNS,
            )?
            .0)
        };
        let (kept, rare) = rayon::join(
            || self.patterns.par_iter().map(observe).collect::<Result<(Vec<_>, Vec<_>)>>(),
            rare,
        );
        let (mut patterns, examples) = kept?;
        patterns.extend(rare?);
        let heads =
            self.names.iter().map(|(&id, name)| (id, EntityId::of(head_word(name)))).collect();
        let (kept, pair_totals, mentions) =
            (self.patterns.len(), self.pairs.clone(), counts.manifest.mentions);
        Ok((Input { patterns, kept, pair_totals, heads, word_vectors, mentions }, examples))
    }
}
