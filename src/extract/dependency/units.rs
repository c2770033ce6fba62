//! Cuts a sentence into the content of its phrases: names, then nouns, verbs and adjectives.

use compact_str::CompactString;

use super::Label;
use super::names::{self, Unit};
use crate::extract::cues::Cues;
use crate::extract::entity::EntityType;
use crate::extract::language::{Class, Language};
use crate::extract::lexeme::{Form, Pos, Term};
use crate::extract::pattern::Voice;
use crate::extract::phrase::{Kind, Marks, Phrase};

const MAX_COMPOUND_TOKENS: usize = 6;

/// Every unit of the sentence, in order.
pub fn find(terms: &[Term<'_>], language: Language) -> Vec<Unit> {
    let mut names = names::find(terms, language);
    names.retain(|unit| !is_mere_quantifier(terms, unit));
    let mut units = Vec::with_capacity(terms.len() / 2);
    // From the right, since a compound's head is its last word.
    let mut end = terms.len();
    while end > 0 {
        let name = names.pop_if(|name| name.tokens.end == end);
        let floor = names.last().map_or(0, |name| name.tokens.end);
        let unit = name
            .or_else(|| kind_of(&terms[end - 1]).map(|kind| Unit { tokens: end - 1..end, kind }));
        let Some(mut unit) = unit else {
            end -= 1;
            continue;
        };
        if !matches!(unit.kind, Kind::Entity(kind) if kind.is_name()) {
            extend_left(terms, &mut unit, floor);
        }
        end = unit.tokens.start;
        units.push(unit);
    }
    units.reverse();
    units
}

/// "Three" in "three people" is no entity, and neither is "2010" in "the 2010 election".
fn is_mere_quantifier(terms: &[Term<'_>], unit: &Unit) -> bool {
    let outward =
        unit.tokens.clone().find(|&at| terms[at].head.is_none_or(|h| !unit.tokens.contains(&h)));
    matches!(unit.kind, Kind::Entity(kind) if kind.is_value())
        && outward.is_some_and(|at| {
            terms[at].label.is_functional()
                || matches!(terms[at].label, Label::Numeral | Label::Adjectival | Label::Compound)
        })
}

fn kind_of(term: &Term<'_>) -> Option<Kind> {
    let modifier = matches!(term.label, Label::Adjectival | Label::Numeral | Label::Compound);
    match term.pos {
        _ if term.label == Label::Possessor && term.pos != Pos::Noun => Some(Kind::Pronoun),
        _ if term.label.is_functional() || term.is(Class::HONORIFIC) && modifier => None,
        Pos::Noun | Pos::Proper if term.is(Class::TIME) || term.entity.is_some() => {
            (!modifier).then_some(Kind::Other)
        }
        Pos::Noun | Pos::Proper => Some(Kind::Entity(EntityType::Noun)),
        _ if modifier => None,
        Pos::Verb | Pos::Auxiliary => Some(Kind::Verb),
        Pos::Pronoun | Pos::Determiner => Some(Kind::Pronoun),
        Pos::Adjective => Some(Kind::Adjective),
        Pos::Number => Some(Kind::Entity(EntityType::Number)),
        _ => None,
    }
}

/// Adds the words of a compound: "police officer", "re-elected", "largest city", "25 metres".
fn extend_left(terms: &[Term<'_>], unit: &mut Unit, floor: usize) {
    let is_noun = unit.kind == Kind::Entity(EntityType::Noun);
    while unit.tokens.start > floor && unit.tokens.len() < MAX_COMPOUND_TOKENS {
        let at = unit.tokens.start - 1;
        let term = &terms[at];
        let inside = term.head.is_some_and(|head| head > at && head <= unit.tokens.end);
        let compound =
            term.pos == Pos::Noun && term.label == Label::Compound && !term.is(Class::TENURE);
        let qualifies = term.label == Label::Adjectival
            && (term.is(Class::QUALIFIER) || term.has(Form::SUPERLATIVE));
        if term.text == "-" && term.glued() && at > floor && terms[at - 1].glued() {
            unit.tokens.start -= 2;
        } else if is_noun && inside && (compound || qualifies) {
            unit.tokens.start -= 1;
        } else if is_noun && term.pos == Pos::Number && terms[at + 1].is(Class::MEASURE) {
            unit.tokens.start -= 1;
            unit.kind = Kind::Entity(EntityType::Number);
            return;
        } else {
            return;
        }
    }
}

/// The phrase of a unit, before its function words and its place are known.
pub fn phrase(terms: &[Term<'_>], unit: &Unit) -> Phrase {
    let mut words = &terms[unit.tokens.clone()];
    let mut phrase = Phrase { tokens: unit.tokens.clone(), kind: unit.kind, ..Phrase::default() };
    if unit.kind == Kind::Entity(EntityType::Noun) {
        // The cues of "ex-president" and "president-elect" are no part of the office.
        match words {
            [cue, hyphen, rest @ ..] | [rest @ .., hyphen, cue]
                if cue.is(Class::TENURE) && hyphen.text == "-" && !rest.is_empty() =>
            {
                phrase.cues |= Cues::of_class(cue.class);
                words = rest;
            }
            _ => {}
        }
    }
    // The head of "Secretary of State" is its first word.
    let head_at = words.iter().position(|word| word.lemma == "of").and_then(|of| of.checked_sub(1));
    let head_at = head_at.unwrap_or(words.len() - 1);
    let head = &words[head_at];
    phrase.spelling = join(words, |at| words[at].text);
    match unit.kind {
        Kind::Entity(kind) if kind.is_value() => phrase.kind = value_kind(words, kind),
        Kind::Entity(kind) if kind.is_name() => {}
        _ => {
            phrase.class = head.class;
            phrase.lemma =
                join(words, |at| if at == head_at { &head.lemma } else { words[at].text });
            phrase.lemma = crate::extract::entity::fold(&phrase.lemma);
            if unit.kind == Kind::Entity(EntityType::Noun) && head.is(Class::TITLE) {
                phrase.lemma = phrase.lemma.replace('-', " ").replace("co ", "co-").into();
            }
        }
    }
    phrase.marks.set(Marks::PLURAL, head.has(Form::PLURAL) && phrase.is_noun());
    phrase.marks.set(
        Marks::RELATIVE,
        unit.kind == Kind::Pronoun && (head.has(Form::RELATIVE) || head.is(Class::RELATIVE)),
    );
    phrase.voice.set(Voice::NEGATED, unit.kind == Kind::Pronoun && head.is(Class::NEGATION));
    if unit.kind == Kind::Verb {
        phrase.class -= Class::WHERE;
        phrase.marks.set(Marks::FINITE, head.has(Form::FINITE));
        phrase.marks.set(Marks::PARTICIPLE, head.has(Form::PARTICIPLE) && !head.has(Form::FINITE));
        phrase.marks.set(Marks::HEDGED, head.has(Form::UNREAL));
        phrase.voice.set(Voice::PASSIVE, head.has(Form::PASSIVE));
        phrase.voice.set(Voice::CAUSATIVE, head.has(Form::CAUSATIVE));
        phrase.voice.set(Voice::NEGATED, head.has(Form::NEGATIVE));
        phrase.cues.set(Cues::PAST, head.has(Form::PAST));
        phrase.cues.set(Cues::PROGRESSIVE, head.has(Form::GERUND));
    }
    phrase
}

/// A date is an entity only with its year: "Tuesday" and "last month" name nothing.
fn value_kind(words: &[Term<'_>], kind: EntityType) -> Kind {
    let has_year =
        words.iter().flat_map(|word| word.text.split(['-', '/', '–', 's'])).any(|digits| {
            digits.len() == 4 && digits.parse().is_ok_and(|year: u16| (1000..2200).contains(&year))
        });
    let has_digit = words.iter().any(|word| word.text.contains(|c: char| c.is_ascii_digit()));
    let untagged_year = words.len() == 1 && words[0].entity.is_none() && words[0].text.len() == 4;
    match kind {
        _ if has_year && (kind == EntityType::Date || untagged_year) => {
            Kind::Entity(EntityType::Date)
        }
        EntityType::Number if has_digit => Kind::Entity(EntityType::Number),
        _ => Kind::Other,
    }
}

fn join<'a>(words: &[Term<'_>], text: impl Fn(usize) -> &'a str) -> CompactString {
    let mut joined = CompactString::default();
    for (at, word) in words.iter().enumerate() {
        joined.push_str(text(at));
        if !word.glued() && at + 1 < words.len() {
            joined.push(' ');
        }
    }
    joined
}
