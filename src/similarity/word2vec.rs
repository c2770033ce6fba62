//! The paper's word2vec method: skip-gram vectors of entities, composed by equation 6.

use foldhash::HashMap;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::matrix::{Dense, Sparse, add_scaled, dot};
use super::mirrored::Mirrored;
use super::{BuildError, Input, Watcher};
use crate::count::Pair;
use crate::extract::EntityId;

/// The paper's window; the rest are word2vec's own defaults.
const WINDOW: usize = 5;
const NEGATIVES: usize = 5;
const EPOCHS: usize = 5;
const LEARNING_RATE: f32 = 0.025;
const SUBSAMPLING: f32 = 1e-3;
/// The slots in the table that negative examples are drawn from, for each word.
const NOISE_SLOTS: usize = 16;

/// A vector for each of some words. A word has the id of an entity spelled like it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct WordVectors {
    dimensions: usize,
    rows: HashMap<EntityId, u32>,
    values: Vec<f32>,
}

impl WordVectors {
    /// No words yet.
    pub fn new(dimensions: usize) -> Self {
        Self { dimensions, ..Self::default() }
    }

    /// Adds a word's vector of the right length. Of two spellings of one word the first stays,
    /// which in a word2vec file is the more frequent.
    pub fn insert(&mut self, word: EntityId, vector: &[f32]) {
        let next = self.rows.len() as u32;
        self.rows.entry(word).or_insert_with(|| {
            self.values.extend_from_slice(vector);
            next
        });
    }

    /// How many words there are, and how long each vector is.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows.len(), self.dimensions)
    }

    /// A word's vector.
    pub fn get(&self, word: EntityId) -> Option<&[f32]> {
        self.rows
            .get(&word)
            .map(|&row| &self.values[row as usize * self.dimensions..][..self.dimensions])
    }

    /// Trains skip-gram with negative sampling. One thread does it, so that it can be repeated.
    pub fn train(
        sentences: &[Vec<EntityId>],
        dimensions: usize,
        seed: u64,
        watcher: &dyn Watcher,
    ) -> Result<Self, BuildError> {
        let mut counts: HashMap<EntityId, u32> = HashMap::default();
        sentences.iter().flatten().for_each(|&word| *counts.entry(word).or_default() += 1);
        let mut words: Vec<(EntityId, u32)> =
            counts.into_iter().filter(|&(_, count)| count > 1).collect();
        words.sort_unstable();
        let mut trainer = Trainer::new(&words, dimensions, seed);
        let rows: HashMap<EntityId, u32> = words.iter().map(|&(word, _)| word).zip(0..).collect();
        let steps = EPOCHS * sentences.len();
        for (step, sentence) in sentences.iter().cycle().take(steps).enumerate() {
            if step % 4096 == 0 {
                watcher.check()?;
                watcher.advance(4096.0 / steps as f64);
            }
            let rate = LEARNING_RATE * (1.0 - step as f32 / steps as f32);
            trainer.learn(sentence.iter().filter_map(|word| Some(*rows.get(word)? as usize)), rate);
        }
        Ok(Self { dimensions, rows, values: trainer.inputs })
    }
}

struct Trainer {
    dimensions: usize,
    inputs: Vec<f32>,
    outputs: Vec<f32>,
    /// Each word's chance of being kept, and the words in proportion to their counts^0.75.
    kept: Vec<f32>,
    noise: Vec<u32>,
    random: StdRng,
}

impl Trainer {
    fn new(words: &[(EntityId, u32)], dimensions: usize, seed: u64) -> Self {
        let mut random = StdRng::seed_from_u64(seed);
        let counts = || words.iter().map(|&(_, count)| f64::from(count));
        let (total, smoothed): (f64, f64) =
            (counts().sum(), counts().map(|count| count.powf(0.75)).sum());
        let kept = counts()
            .map(|count| {
                (SUBSAMPLING * (total / count) as f32).sqrt() + SUBSAMPLING * (total / count) as f32
            })
            .collect();
        let slots = |count: f64| {
            (count.powf(0.75) / smoothed * (NOISE_SLOTS * words.len()) as f64).round() as usize
        };
        let noise = (0..)
            .zip(counts())
            .flat_map(|(word, count)| std::iter::repeat_n(word, slots(count)))
            .collect();
        let inputs = (0..words.len() * dimensions)
            .map(|_| random.random_range(-0.5..0.5) / dimensions as f32)
            .collect();
        Self {
            dimensions,
            inputs,
            outputs: vec![0.0; words.len() * dimensions],
            kept,
            noise,
            random,
        }
    }

    fn learn(&mut self, sentence: impl Iterator<Item = usize>, rate: f32) {
        let sentence: Vec<usize> =
            sentence.filter(|&word| self.random.random::<f32>() < self.kept[word]).collect();
        let mut change = vec![0.0; self.dimensions];
        for (at, &word) in sentence.iter().enumerate() {
            let reach = self.random.random_range(1..=WINDOW);
            // One draw serves the whole window, which keeps those vectors in the cache.
            let noise: [usize; NEGATIVES] = std::array::from_fn(|_| {
                self.noise[self.random.random_range(0..self.noise.len())] as usize
            });
            for near in (at.saturating_sub(reach)..sentence.len().min(at + reach + 1))
                .filter(|&near| near != at)
            {
                let input = &mut self.inputs[sentence[near] * self.dimensions..][..self.dimensions];
                change.fill(0.0);
                for (target, label) in noise
                    .iter()
                    .filter(|&&other| other != word)
                    .map(|&other| (other, 0.0))
                    .chain([(word, 1.0)])
                {
                    let output = &mut self.outputs[target * self.dimensions..][..self.dimensions];
                    let step = rate * (label - 1.0 / (1.0 + (-dot(input, output)).exp()));
                    add_scaled(&mut change, step, output);
                    add_scaled(output, step, input);
                }
                add_scaled(input, 1.0, &change);
            }
        }
    }
}

/// Equation 6: the weighted sum, over a pattern's pairs, of the two entities' vectors end to end.
/// An entity that has no vector takes that of its head word.
pub(super) fn compose(input: &Input, weights: &Sparse, columns: &[Pair]) -> Mirrored {
    let words = &input.word_vectors;
    let vector =
        |entity: EntityId| words.get(entity).or_else(|| words.get(*input.heads.get(&entity)?));
    let slots = Dense::from_fn(2 * input.kept, words.dimensions, |slot, sum| {
        for &(column, weight) in weights.row(slot / 2) {
            let (first, second) = columns[column as usize / 2];
            add_scaled(
                sum,
                weight,
                vector([first, second][(column as usize ^ slot) % 2]).unwrap_or_default(),
            );
        }
    });
    Mirrored::of_slots(&slots).over_length(|_| 0.0)
}
