//! Finds where a sentence names the two entities of a mention.

use std::ops::Range;

use itertools::Itertools;

use crate::corpus::Corpus;
use crate::extract::Rules;

/// The most words of another spelling, and the most places of one name that are compared.
const SPELLING_WORDS: usize = 3;
const PLACES: usize = 16;

type Span = Range<usize>;

impl Corpus {
    /// The bytes of `text` that name each entity, which never overlap. Where a name repeats, the
    /// two closest places are taken. An entity that the sentence only calls "she" has none.
    pub fn marks(&self, text: &str, names: [&str; 2]) -> [Option<Span>; 2] {
        let rules = self.state.lock().rules.clone();
        let [xs, ys] = names.map(|name| places(text, name, &rules));
        let gap = |x: &Span, y: &Span| x.start.max(y.start).checked_sub(x.end.min(y.end));
        let apart = xs.iter().cartesian_product(&ys).filter_map(|(x, y)| Some((gap(x, y)?, x, y)));
        match apart.min_by_key(|&(gap, ..)| gap) {
            Some((_, x, y)) => [Some(x.clone()), Some(y.clone())],
            None => [xs.first().cloned(), ys.first().filter(|_| xs.is_empty()).cloned()],
        }
    }
}

/// The name itself; else an alias or a country's adjective; else a surname or a first name.
fn places(text: &str, name: &str, rules: &Rules) -> Vec<Span> {
    let parts = name.rsplit([' ', '・']).filter(|part| part.len() > 2);
    let found = std::iter::once(occurrences(text, name))
        .chain(std::iter::once_with(|| other_spellings(text, name, rules)))
        .chain(parts.take(SPELLING_WORDS).map(|part| occurrences(text, part)));
    found.into_iter().find(|spans| !spans.is_empty()).unwrap_or_default()
}

fn occurrences(text: &str, name: &str) -> Vec<Span> {
    let (text, name) = (text.to_ascii_lowercase(), name.to_ascii_lowercase());
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    let splits_word =
        |at: usize| text[..at].ends_with(is_letter) && text[at..].starts_with(is_letter);
    let spans = text.match_indices(&name).map(|(at, _)| at..at + name.len());
    let whole =
        |span: &Span| !span.is_empty() && !splits_word(span.start) && !splits_word(span.end);
    spans.filter(whole).take(PLACES).collect()
}

fn other_spellings(text: &str, name: &str, rules: &Rules) -> Vec<Span> {
    let entity = rules.entity(name).id;
    let letters = text.char_indices().chunk_by(|(_, letter)| letter.is_alphanumeric());
    let words = letters.into_iter().filter(|(is_word, _)| *is_word).filter_map(|(_, letters)| {
        letters.map(|(at, letter)| at..at + letter.len_utf8()).reduce(|a, b| a.start..b.end)
    });
    let words = words.collect_vec();
    let means_it = |span: &Span| {
        let spelling = &text[span.clone()];
        rules.entity(spelling).id == entity
            || rules.country_of(spelling).is_some_and(|country| country.id == entity)
    };
    let spans = (1..=SPELLING_WORDS)
        .flat_map(|length| words.windows(length).map(move |run| run[0].start..run[length - 1].end));
    // "the French" means France too, but "French" within it is the better mark.
    let mut found = Vec::<Span>::new();
    for span in spans.filter(means_it).take(PLACES) {
        if !found.iter().any(|shorter| span.contains(&shorter.start)) {
            found.push(span);
        }
    }
    found
}
