//! The pattern of a short sentence in which no path joins the two things that it is about.
//!
//! That happens when the parse is broken or the way is long: "The first runway at X is made of
//! Y". Since the outline keeps every phrase in its order, it says no more than the sentence does.

use super::graph::Graph;
use super::language::Class;
use super::paths::noun_words;
use super::pattern::{Pattern, Piece, Voice};
use super::phrase::{Kind, Marks, Phrase, Role};

/// The most phrases, and tokens, in a sentence that is outlined.
pub(super) const MAX_PHRASES: usize = 7;
const MAX_TOKENS: usize = 20;

/// The first name or value, and the last; with only one, it and the last noun.
pub(super) fn ends(graph: &Graph<'_>) -> Option<[usize; 2]> {
    let phrases = &*graph.phrases;
    let doubtful = |phrase: &Phrase| {
        phrase.has(Marks::HEDGED | Marks::INFINITIVE)
            || phrase.voice.contains(Voice::NEGATED)
            || phrase.kind == Kind::Pronoun
                && phrase.role == Role::Subject
                && !phrase.has(Marks::RELATIVE)
            || phrase.role == Role::Complement
                && phrase
                    .parent
                    .is_some_and(|above| !phrases[above].is_name() && !phrases[above].is_value())
            || matches!(phrase.role, Role::Conjunct | Role::Clause) && phrase.is_predicate()
    };
    let long = phrases.len() > MAX_PHRASES || phrases.last()?.tokens.end > MAX_TOKENS;
    // In "Iraq: ten people die in Hillah", the first name is a heading.
    let headed = matches!(phrases, [first, next, ..] if first.is_name() && first.role == Role::Loose && first.tokens.end < next.tokens.start)
        && phrases.iter().any(|phrase| phrase.role == Role::Subject);
    if long || headed || !phrases.iter().any(Phrase::is_predicate) || phrases.iter().any(doubtful) {
        return None;
    }
    let stands_alone = |at: &usize| !is_aside(phrases, *at) && !phrases[*at].has(Marks::ADJECTIVAL);
    let anchors: Vec<usize> = (0..phrases.len())
        .filter(|&at| phrases[at].is_name() || phrases[at].is_value())
        .filter(stands_alone)
        .collect();
    let nouns = || {
        (0..phrases.len()).filter(|&at| {
            phrases[at].is_noun()
                && !phrases[at].is(Class::VAGUE)
                && graph.nodes[at].subject.is_none()
        })
    };
    let [x, y] = match anchors[..] {
        [x, y] | [x, _, y] => [x, y],
        [y] if y + 1 == phrases.len() => [nouns().next()?, y],
        [x] => [x, nouns().next_back()?],
        [] => [nouns().next()?, nouns().next_back()?],
        _ => return None,
    };
    let predicate_between = (x + 1..phrases.len())
        .any(|at| phrases[at].is_predicate() && (at <= y || phrases[y].parent == Some(at)));
    (predicate_between && !(phrases[x].is_value() && phrases[y].is_value())).then_some([x, y])
}

/// The second name of "Albany, Oregon", or a later member of a list.
fn is_aside(phrases: &[Phrase], at: usize) -> bool {
    let phrase = &phrases[at];
    phrase.role == Role::Conjunct
        || phrase.role == Role::Apposition
            && phrase.parent.is_some_and(|parent| parent < at && phrases[parent].is_name())
}

/// Appends the sentence's phrases, with the slots at `ends`.
pub(super) fn word(graph: &Graph<'_>, [x, y]: [usize; 2], pattern: &mut Pattern) {
    let phrases = &*graph.phrases;
    for (at, phrase) in
        phrases.iter().enumerate().filter(|&(at, _)| !is_aside(phrases, at) || at == x || at == y)
    {
        // A phrase's copula and preposition stand before the words that modify it.
        let leftmost = |head: usize| {
            (0..head).find(|&before| {
                phrases[before].parent == Some(head)
                    && matches!(
                        phrases[before].role,
                        Role::Owner | Role::Quantity | Role::Apposition
                    )
            })
        };
        for head in (at..phrases.len()).rev().filter(|&head| leftmost(head).unwrap_or(head) == at) {
            pattern.extend(
                phrases[head].has(Marks::COPULAR).then_some(Piece::Verb(Voice::empty(), "be")),
            );
            pattern.extend([Piece::Marker(&phrases[head].marker)]);
        }
        match phrase.kind {
            _ if at == x => pattern.extend([Piece::X]),
            _ if at == y => pattern.extend([Piece::Y]),
            Kind::Verb => pattern.extend([Piece::Verb(phrase.voice, &phrase.lemma)]),
            Kind::Pronoun => pattern.extend([Piece::Noun(&super::fold(&phrase.spelling))]),
            _ if phrase.lemma.is_empty() => pattern.extend([Piece::Noun("Z")]),
            _ => pattern.extend([Piece::Noun(&noun_words(phrase))]),
        }
        let possessive = phrase.role == Role::Owner
            && phrase.marker.is_empty()
            && !phrase.has(Marks::ATTRIBUTIVE);
        pattern.extend((possessive && phrase.kind != Kind::Pronoun).then_some(Piece::Possessive));
    }
}
