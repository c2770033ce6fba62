//! One pattern as a page shows it. However frequent the pattern is, few rows are read.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use super::evidence::{Evidence, Quoter};
use super::patterns::{PairCount, PatternSummary};
use super::resolve::{Resolved, find};
use crate::corpus::counts::Counts;
use crate::corpus::{Corpus, Error, Result};
use crate::count::{Additive, Counter, Side, Sketch, Sketches, Timelines};
use crate::extract::{Cues, EntityId};
use crate::sentence::Date;

/// The most points of a timeline that are read. They are in the order of the entities' hashes, so
/// the first are a fair sample of entities.
const POINTS: usize = 100_000;
const EXAMPLES: usize = 6;
const ENTITIES: usize = 8;

/// Mentions by month, or by year where the date is only a year.
pub type Months = BTreeMap<Date, u64>;

/// What was counted of one pattern.
pub struct Portrait {
    /// The pattern.
    pub pattern: PatternSummary,
    /// A page of its pairs, most frequent first.
    pub pairs: Vec<PairCount>,
    /// The state of the sketch that they come from.
    pub sketch: SketchFill,
    /// A sentence for each of the first pairs of that page, with the names in X and Y.
    pub examples: Vec<(Evidence, [String; 2])>,
    /// Its dated mentions.
    pub months: Months,
    /// Whether `months` covers only a sample of its entities.
    pub sampled: bool,
    /// Its mentions with each cue, most first.
    pub cues: Vec<(String, u64)>,
    /// The entities that fill X most often, and those that fill Y.
    pub entities: [Vec<String>; 2],
}

/// How full a pattern's sketch is.
#[derive(Clone, Copy)]
pub struct SketchFill {
    /// The pairs that it holds.
    pub used: usize,
    /// The most that it can hold.
    pub capacity: u32,
    /// The most that the count of a pair can be off by; 0 while the sketch is exact.
    pub error: u64,
}

/// The values that one entity has in one pattern, over time.
pub struct Distribution {
    /// The entity's commonest name.
    pub entity: String,
    /// Most frequent first.
    pub values: Vec<ValueHistory>,
}

/// The mentions of one value.
pub struct ValueHistory {
    /// Its commonest name, if it is one of those that were to be named.
    pub name: Option<String>,
    /// All its mentions.
    pub count: u64,
    /// Those that have a date.
    pub months: Months,
}

impl Corpus {
    /// A pattern with a page of its pairs.
    pub fn portrait(&self, asked: &str, page: Range<usize>) -> Result<Portrait> {
        let counts = self.counts()?;
        let Resolved { id, counts: totals, .. } = known(&counts, asked)?;
        let sketch = counts.get::<Sketches>(id)?.unwrap_or_default();
        let top = sketch.top(page.end.min(sketch.counters().len())).skip(page.start).collect_vec();
        let named = |&Counter { pair: (x, y), count, error }: &Counter| {
            Ok(PairCount { x: counts.name(x)?, y: counts.name(y)?, count, error })
        };
        let pairs = top.iter().map(named).collect::<Result<Vec<_>>>()?;
        let (mut quoter, mut examples) = (Quoter::new(&counts.view), Vec::new());
        for (Counter { pair, .. }, PairCount { x, y, .. }) in top.iter().zip(&pairs).take(EXAMPLES)
        {
            let rows = counts.rows::<Timelines, _>((id, Side::X, pair.0, pair.1)).take(POINTS);
            let rows = rows.filter_map_ok(|(_, seen)| seen.example);
            let Some(example) = rows.process_results(|examples| examples.min())? else { continue };
            examples.extend(quoter.quote(example)?.map(|quote| (quote, [x.clone(), y.clone()])));
        }
        let (mut months, mut points) = (Months::new(), 0);
        for row in counts.rows::<Timelines, _>((id, Side::X)).take(POINTS) {
            let (key, seen) = row?;
            add(&mut months, key.date, seen.count);
            points += 1;
        }
        let cues = Cues::all().names().zip(Cues::all().iter().map(|cue| totals.with_cue(cue)));
        let cues = cues.filter(|&(_, count)| count > 0).sorted_by_key(|&(_, count)| Reverse(count));
        Ok(Portrait {
            pattern: PatternSummary {
                id: id.to_string(),
                text: totals.pattern.text(),
                count: totals.count,
            },
            pairs,
            sketch: fill(&counts, &sketch),
            examples,
            months,
            sampled: points == POINTS,
            cues: cues.collect(),
            entities: [fillers(&counts, &sketch, Side::X)?, fillers(&counts, &sketch, Side::Y)?],
        })
    }

    /// How full a pattern's sketch is, and its most frequent pair.
    pub fn sketch_fill(&self, asked: &str) -> Result<(SketchFill, Option<[String; 2]>)> {
        let counts = self.counts()?;
        let sketch = counts.get::<Sketches>(known(&counts, asked)?.id)?.unwrap_or_default();
        let names = |Counter { pair, .. }| Ok([counts.name(pair.0)?, counts.name(pair.1)?]);
        let top: Result<_> = sketch.top(1).next().map(names).transpose();
        Ok((fill(&counts, &sketch), top?))
    }

    /// What fills the other slot when an entity fills one, with the first few values `named`.
    pub fn distribution(
        &self,
        asked: &str,
        side: Side,
        entity: &str,
        named: usize,
    ) -> Result<Distribution> {
        let counts = self.counts()?;
        let id = known(&counts, asked)?.id;
        let mut found = Distribution { entity: entity.into(), values: Vec::new() };
        for (entity, meaning) in self.meanings(&counts, entity)? {
            let mut values = BTreeMap::<EntityId, (u64, Months)>::new();
            for row in counts.rows::<Timelines, _>((id, side, entity)).take(POINTS) {
                let (key, seen) = row?;
                let (count, months) = values.entry(key.value).or_default();
                count.absorb(seen.count);
                add(months, key.date, seen.count);
            }
            let ranked = values.into_iter().sorted_by_key(|(_, (count, _))| Reverse(*count));
            for (rank, (value, (count, months))) in ranked.enumerate() {
                let name = (rank < named).then(|| counts.name(value)).transpose()?;
                found.values.push(ValueHistory { name, count, months });
            }
            if !found.values.is_empty() {
                return Ok(Distribution { entity: meaning.name, ..found });
            }
        }
        Ok(found)
    }

    /// How alike each two of some patterns are, whichever way round, as a square matrix.
    pub fn affinities(self: &Arc<Self>, ids: &[&str]) -> Result<Vec<Vec<f32>>> {
        let model = self.model()?;
        let rows = ids.iter().map(|id| model.row(id.parse().ok()?)).collect_vec();
        let mut matrix = vec![vec![0.0; ids.len()]; ids.len()];
        for (a, b) in (0..ids.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let scores = rows[a].zip(rows[b]).and_then(|(a, b)| model.index.scores(a, b));
            let score = scores.map_or(0.0, |[same, inverse]| same.max(inverse).clamp(0.0, 1.0));
            (matrix[a][b], matrix[b][a]) = (score, score);
        }
        Ok(matrix)
    }

    /// The pattern that an id or a text means. No others are suggested, since that takes a scan.
    pub fn pattern_summary(&self, asked: &str) -> Result<PatternSummary> {
        let Resolved { id, counts, .. } = known(&self.counts()?, asked)?;
        Ok(PatternSummary { id: id.to_string(), text: counts.pattern.text(), count: counts.count })
    }
}

fn known(counts: &Counts<'_>, asked: &str) -> Result<Resolved> {
    find(counts, None, asked)?
        .ok_or_else(|| Error::UnknownPattern { asked: asked.into(), closest: Vec::new() })
}

fn add(months: &mut Months, date: Option<Date>, count: u64) {
    if let Some(date) = date {
        months.entry(date.month()).or_default().absorb(count);
    }
}

fn fill(counts: &Counts<'_>, sketch: &Sketch) -> SketchFill {
    let capacity = counts.manifest.counters;
    SketchFill { used: sketch.counters().len(), capacity, error: sketch.floor() }
}

fn fillers(counts: &Counts<'_>, sketch: &Sketch, side: Side) -> Result<Vec<String>> {
    let mut totals = BTreeMap::<EntityId, u64>::new();
    for counter in sketch.counters() {
        let entity = [counter.pair.0, counter.pair.1][side as usize];
        totals.entry(entity).or_default().absorb(counter.guaranteed());
    }
    let top = totals.into_iter().k_smallest_by_key(ENTITIES, |&(id, total)| (Reverse(total), id));
    top.map(|(id, _)| counts.name(id)).collect()
}
