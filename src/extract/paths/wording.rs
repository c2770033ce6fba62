//! Words two arms and their predicate as a pattern, with its cues.

use compact_str::CompactString;

use super::arms::Arm;
use super::{Path, Paths};
use crate::extract::cues::Cues;
use crate::extract::entity::{EntityType, fold};
use crate::extract::graph::Argument;
use crate::extract::language::Class;
use crate::extract::outline;
use crate::extract::pattern::{Pattern, Piece};
use crate::extract::phrase::{Kind, Marks, Phrase, Role};

impl<'g, F: FnMut(Path<'_>)> Paths<'g, F> {
    pub(super) fn emit(
        &mut self,
        top: usize,
        predicate: Piece<'_>,
        object: Option<&Argument>,
        x: &Arm<'g>,
        y: &Arm<'g>,
    ) {
        let kinds = [x, y].map(|arm| self.phrase(arm.entity).entity_type());
        let crossed = self.respectively && x.listed.zip(y.listed).is_some_and(|(a, b)| a != b);
        let values = kinds.map(|kind| kind.is_some_and(EntityType::is_value));
        let names = kinds.map(|kind| kind.is_some_and(EntityType::is_name));
        // A number or a date is worth keeping only as a property, or as a fact about a name.
        let about_name = |value: usize| {
            names[1 - value]
                || !matches!(predicate, Piece::Verb(..))
                || self.phrase(top).is(Class::STATIVE)
        };
        if x.entity == y.entity
            || crossed
            || values[0] && (values[1] || !about_name(0))
            || values[1] && !about_name(1)
        {
            return;
        }
        if self.budget == 0 {
            self.dropped += 1;
            return;
        }
        self.budget -= 1;
        if self.graph.phrases.len() <= outline::MAX_PHRASES {
            self.joined.push([x.entity, y.entity]);
        }
        self.word(predicate, object, x, y);
        if kinds.contains(&Some(EntityType::Date)) {
            self.pattern.extend([Piece::Dated]);
        }
        let cues = self.cues(top, x, y);
        (self.emit)(Path { pattern: self.pattern, slots: [x.entity, y.entity], cues });
    }

    /// Lays the pieces out in the language's order.
    fn word(&mut self, predicate: Piece<'_>, object: Option<&Argument>, x: &Arm<'g>, y: &Arm<'g>) {
        let (phrases, pattern) = (&*self.graph.phrases, &mut *self.pattern);
        pattern.restart(self.language);
        let push_word = |pattern: &mut Pattern, at: usize| {
            let (phrase, voice) = (&phrases[at], phrases[at].voice);
            match phrase.kind {
                Kind::Verb if phrase.has(Marks::INFINITIVE) => {
                    pattern.extend([Piece::Infinitive(voice, &phrase.lemma)])
                }
                Kind::Verb => pattern.extend([Piece::Gerund(voice, &phrase.lemma)]),
                _ if phrase.is_name() || phrase.kind == Kind::Pronoun => {
                    pattern.extend([Piece::Noun("Z")])
                }
                _ => pattern.extend([Piece::Noun(&noun_words(phrase))]),
            }
        };
        if self.graph.grammar.head_final {
            for (slot, arm) in [(Piece::X, x), (Piece::Y, y)] {
                pattern.extend([slot, Piece::Marker(arm.marker)]);
                for &(marker, at) in arm.through.iter().rev() {
                    push_word(pattern, at);
                    pattern.extend([Piece::Marker(marker)]);
                }
            }
            if let Some(object) = object {
                push_word(pattern, object.phrase);
                pattern.extend([Piece::Marker(&object.marker)]);
            }
            pattern.extend([predicate]);
            return;
        }
        let describes = |arm: &Arm<'_>| {
            arm.through
                .last()
                .is_some_and(|&(_, noun)| describes(&phrases[arm.entity], &phrases[noun]))
        };
        match x.through.first() {
            Some(&(_, noun)) if x.marker != "of" => {
                push_word(pattern, noun);
                pattern.extend([Piece::Marker(x.marker), Piece::X]);
            }
            Some(&(_, noun)) => {
                pattern.extend(
                    [Piece::X].into_iter().chain((!describes(x)).then_some(Piece::Possessive)),
                );
                push_word(pattern, noun);
            }
            None if matches!(predicate, Piece::Noun(_)) => {
                pattern.extend([Piece::X, Piece::Possessive])
            }
            None => pattern.extend([Piece::X]),
        }
        pattern.extend([predicate]);
        for (step, &(marker, at)) in (1..).zip(&y.through) {
            let slot = (step == y.through.len() && describes(y)).then_some(Piece::Y);
            pattern.extend([Piece::Marker(marker)].into_iter().chain(slot));
            push_word(pattern, at);
        }
        if !describes(y) {
            pattern.extend([Piece::Marker(y.marker), Piece::Y]);
        }
    }

    fn cues(&self, top: usize, x: &Arm<'g>, y: &Arm<'g>) -> Cues {
        let predicate = self.phrase(top);
        let of_nouns = Cues::DEFINITE | Cues::INDEFINITE;
        let mut cues = if predicate.is_name() { predicate.cues - of_nouns } else { predicate.cues };
        let words = x.through.iter().chain(&y.through).map(|&(_, at)| self.phrase(at));
        for noun in words.chain([predicate]).filter(|phrase| phrase.is_noun()) {
            cues |= noun.cues - Cues::PAST - Cues::VERBLESS;
            if noun.has(Marks::PLURAL) {
                cues |= Cues::PLURAL_NOUN;
            }
        }
        cues.set(Cues::X_COORDINATED, x.listed.is_some());
        cues.set(Cues::Y_COORDINATED, y.listed.is_some());
        cues.set(Cues::X_PLURAL, x.plural);
        cues.set(Cues::Y_PLURAL, y.plural);
        cues
    }
}

/// A noun on the way keeps its number: "imposed sanctions on".
pub(in crate::extract) fn noun_words(phrase: &Phrase) -> CompactString {
    let inflected = phrase.has(Marks::PLURAL) && phrase.spelling.is_ascii();
    if !inflected {
        return phrase.lemma.clone();
    }
    let words = phrase.lemma.matches(' ').count();
    let start = phrase.spelling.rmatch_indices(' ').nth(words).map_or(0, |(space, _)| space + 1);
    fold(&phrase.spelling[start..])
}

/// "French president" is "president of France", but a "Falcon rocket" is no rocket of Falcon.
pub(super) fn describes(name: &Phrase, noun: &Phrase) -> bool {
    let office = noun.is(Class::TITLE | Class::SOLE | Class::KIND) && !name.has(Marks::ADJECTIVAL);
    name.has(Marks::ATTRIBUTIVE)
        && name.role == Role::Owner
        && noun.is_noun()
        && !office
        && !crate::extract::rules::is_country(name)
}
