//! Keeps apart what text uses alike but does not mean alike: negations and antonyms.
//!
//! Opposites come from a table, and from two signs in the corpus. No sentence says "bought and
//! acquired", but many say "killed and injured". And paraphrases report a pair at about the same
//! date, while "released" follows "arrested" later, and hardly ever the other way round.

use std::cmp::Ordering;
use std::sync::LazyLock;

use compact_str::CompactString;
use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::numbering::Numbering;
use super::{Input, Observed, Report};
use crate::count::Pair;
use crate::extract::{EntityId, WordRole, word_stem};

/// A pair or an entity with more verbs than this is in the news all the time, and shows nothing.
const MAX_VERBS: usize = 6;
/// Reports further apart than this belong to different stories.
const MAX_MONTHS: u32 = 24;
/// How many pairs must have two verbs in the same order.
const LEAST_ORDERED: u32 = 4;
/// How many sentences, and what share of theirs, must have two verbs together.
const LEAST_COORDINATED: u32 = 3;
const COORDINATED_SHARE: f32 = 0.03;
/// What is left of a score when only the corpus tells the verbs apart, which can be chance.
const DISTINCT_SHARE: f32 = 0.85;

/// How two words are opposed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Opposition {
    /// The corpus uses them for different things.
    Distinct,
    /// They mean the same with X and Y swapped: "defeat" and "lose".
    Converse,
    /// Converses with different links, "sold to" and "bought from", and otherwise antonyms.
    Reverse,
    /// They never mean the same.
    Antonym,
}

static TABLE: LazyLock<Vec<([CompactString; 2], Opposition)>> = LazyLock::new(|| {
    let lines = include_str!("opposites.txt").lines().filter(|line| !line.starts_with('#'));
    let marked = lines.filter_map(|line| {
        let marks = [
            (" x ", Opposition::Antonym),
            (" ~ ", Opposition::Converse),
            (" / ", Opposition::Reverse),
        ];
        marks.into_iter().find_map(|(mark, opposition)| Some((line.split_once(mark)?, opposition)))
    });
    let pairs = marked.flat_map(|((left, right), opposition)| {
        left.split(' ')
            .cartesian_product(right.split(' '))
            .map(move |(a, b)| ([a, b].map(word_stem), opposition))
    });
    pairs.collect()
});

#[derive(Debug, Default, Serialize, Deserialize)]
struct Wording {
    negated: bool,
    dated: bool,
    words: SmallVec<[Word; 3]>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Word {
    number: u32,
    /// If a slot is its subject: whether that is X, and the number of the other slot's link.
    subject: Option<(bool, u32)>,
}

/// What the words of any two patterns say against their meaning the same.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Contrast {
    patterns: Vec<Wording>,
    /// Both orders of each two words.
    opposed: HashMap<(u32, u32), Opposition>,
}

impl Contrast {
    pub fn new(input: &Input) -> Self {
        let mut words = Numbering::default();
        let describe = |observed: &Observed| {
            let pattern = &observed.counts.pattern;
            let roles = pattern.roles();
            let verb =
                roles.iter().rfind(|role| role.is_verb).map(|role| words.number(role.word.clone()));
            let word = |role: WordRole<'_>| {
                let subject = role.links.iter().position(|&link| link == "S");
                let subject =
                    subject.map(|slot| (slot == 0, words.number(role.links[1 - slot].into())));
                Word { number: words.number(role.word), subject }
            };
            let numbered = roles.into_iter().map(word).collect();
            (
                Wording {
                    negated: pattern.is_negated(),
                    dated: pattern.is_dated(),
                    words: numbered,
                },
                verb,
            )
        };
        let (patterns, verbs): (Vec<_>, Vec<_>) = input.kept().iter().map(describe).unzip();
        let listed = TABLE
            .iter()
            .filter_map(|([a, b], opposition)| Some(((words.get(a)?, words.get(b)?), *opposition)));
        let learned = [in_sequence(input, &verbs), coordinated(input, &verbs)]
            .concat()
            .into_iter()
            .map(|words| (words, Opposition::Distinct));
        let opposed = learned
            .chain(listed)
            .flat_map(|((a, b), opposition)| [((a, b), opposition), ((b, a), opposition)])
            .collect();
        Self { patterns, opposed }
    }

    /// The scores of two patterns, in the same and the inverse direction, less what is ruled out.
    pub fn apply(&self, first: usize, second: usize, scores: [f32; 2]) -> [f32; 2] {
        match self.between(first, second) {
            None => scores,
            Some((Opposition::Distinct, _)) => scores.map(|score| score * DISTINCT_SHARE),
            Some((Opposition::Antonym | Opposition::Reverse, _)) => [0.0; 2],
            Some((Opposition::Converse, true)) => [0.0, scores[0].max(scores[1])],
            Some((Opposition::Converse, false)) => [scores[0].max(scores[1]), 0.0],
        }
    }

    /// Whether two patterns mean different things in either direction.
    pub fn separates(&self, first: usize, second: usize) -> bool {
        self.between(first, second)
            .is_some_and(|(opposition, _)| opposition != Opposition::Converse)
    }

    /// The strongest opposition, and whether X has the same part in both its words.
    fn between(&self, first: usize, second: usize) -> Option<(Opposition, bool)> {
        let (first, second) = (&self.patterns[first], &self.patterns[second]);
        if first.negated != second.negated {
            return Some((Opposition::Antonym, true));
        }
        // A word that both have, as in "opens and closes", is no difference between them.
        let lacks = |wording: &Wording, word: &Word| {
            wording.words.iter().all(|own| own.number != word.number)
        };
        let opposition = |(a, b): (&Word, &Word)| match *self.opposed.get(&(a.number, b.number))? {
            opposition @ (Opposition::Converse | Opposition::Reverse) => {
                // "X was sold to Y" has no seller, and so only its pairs tell its direction.
                let ((a_acts, a_link), (b_acts, b_link)) = (a.subject?, b.subject?);
                let reversed = opposition == Opposition::Reverse && a_link == b_link;
                Some((
                    if reversed { Opposition::Antonym } else { Opposition::Converse },
                    a_acts == b_acts,
                ))
            }
            opposition => Some((opposition, true)),
        };
        let pairs = itertools::iproduct!(&first.words, &second.words);
        let of_words =
            pairs.filter(|(a, b)| lacks(second, a) && lacks(first, b)).filter_map(opposition).max();
        of_words.or((first.dated != second.dated).then_some((Opposition::Distinct, true)))
    }
}

/// The verbs that sentences often use together of one entity: "kills five and injures ten".
fn coordinated(input: &Input, verbs: &[Option<u32>]) -> Vec<(u32, u32)> {
    let mut uses: Vec<((u32, EntityId), u32)> = Vec::new();
    for (pattern, verb) in input.kept().iter().zip(verbs) {
        let Some(verb) = *verb else { continue };
        uses.extend(pattern.reports.iter().flat_map(|report| {
            [report.pair.0, report.pair.1].map(|entity| ((report.sentence, entity), verb))
        }));
    }
    uses.par_sort_unstable();
    let (mut alone, mut together) =
        (HashMap::<u32, u32>::default(), HashMap::<(u32, u32), u32>::default());
    for sentence in uses.chunk_by(|a, b| a.0.0 == b.0.0) {
        let verbs = |uses: &[(_, u32)]| {
            uses.iter().map(|&(_, verb)| verb).dedup().take(MAX_VERBS).collect_vec()
        };
        sentence
            .iter()
            .map(|&(_, verb)| verb)
            .unique()
            .for_each(|verb| *alone.entry(verb).or_default() += 1);
        let pairs =
            sentence.chunk_by(|a, b| a.0 == b.0).flat_map(|uses| ordered_pairs(verbs(uses)));
        pairs.unique().for_each(|verbs| *together.entry(verbs).or_default() += 1);
    }
    let is_habit = |&((a, b), count): &((u32, u32), u32)| {
        count >= LEAST_COORDINATED
            && count as f32 >= COORDINATED_SHARE * (alone[&a] as f32 * alone[&b] as f32).sqrt()
    };
    together.into_iter().filter(is_habit).map(|(verbs, _)| verbs).collect()
}

/// The verbs of which one regularly follows the other, for the same pair of entities.
fn in_sequence(input: &Input, verbs: &[Option<u32>]) -> Vec<(u32, u32)> {
    let mut firsts: Vec<(Pair, u32, u32)> = Vec::new();
    for (pattern, verb) in input.kept().iter().zip(verbs) {
        let first = |&Report { pair: (x, y), month, .. }: &Report| {
            Some(((x.min(y), x.max(y)), (*verb)?, month?))
        };
        firsts.extend(pattern.reports.iter().filter_map(first));
    }
    firsts.par_sort_unstable();
    firsts.dedup_by_key(|&mut (pair, verb, _)| (pair, verb));
    // By two verbs: how often the first came earlier, in no telling order, and later.
    let mut orders: HashMap<(u32, u32), [u32; 3]> = HashMap::default();
    for firsts in firsts.chunk_by(|a, b| a.0 == b.0).filter(|firsts| firsts.len() <= MAX_VERBS) {
        for ((_, first, month), (_, second, other)) in ordered_pairs(firsts.to_vec()) {
            let order = if month.abs_diff(other) > MAX_MONTHS {
                Ordering::Equal
            } else {
                month.cmp(&other)
            };
            orders.entry((first, second)).or_default()[(order as i8 + 1) as usize] += 1;
        }
    }
    let is_ordered = |&[earlier, neither, later]: &[u32; 3]| {
        earlier.max(later) >= LEAST_ORDERED.max(2 * neither + 6 * earlier.min(later))
    };
    orders.into_iter().filter(|(_, order)| is_ordered(order)).map(|(verbs, _)| verbs).collect()
}

fn ordered_pairs<T: Copy>(items: Vec<T>) -> impl Iterator<Item = (T, T)> {
    let places = (0..items.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    places.map(move |(first, second)| (items[first], items[second]))
}
