//! Reads the function words that end a bunsetsu.
//!
//! Particles are matched as text, because the dictionaries cut them differently.

use compact_str::CompactString;

use crate::extract::cues::Cues;
use crate::extract::language::{Class, japanese};
use crate::extract::lexeme::{Form, Pos, Term};
use crate::extract::pattern::Voice;
use crate::extract::phrase::{Marks, Phrase};

const COPULAS: [&str; 9] =
    ["だ", "であ", "です", "でし", "ではな", "ではあり", "でな", "でもあ", "じゃ"];

/// How a bunsetsu hangs on the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    /// A case particle, in the form that patterns use.
    Case(&'static str),
    /// は or も with no case.
    Topic,
    /// の
    Genitive,
    /// A case before a noun: への, での, による.
    Adnominal(&'static str),
    /// や, とか, および
    Coordinator,
    /// No particle at all; for a predicate, a form that can end a sentence or describe a noun.
    #[default]
    Bare,
    /// The て and 連用 forms of a predicate.
    Continuative,
    /// The と of a quotation.
    Quotative,
    Other,
}

fn text(words: &[Term<'_>]) -> CompactString {
    words.iter().filter(|word| word.pos != Pos::Punctuation).map(|word| word.text).collect()
}

/// Reads the tail of a noun, marking the phrase as plural or as a predicate.
pub fn of_noun(words: &[Term<'_>], phrase: &mut Phrase) -> Ending {
    let text = text(words);
    let mut rest = text.as_str();
    if let Some(after) = rest.strip_prefix("など") {
        phrase.marks |= Marks::PLURAL;
        phrase.marks.set(Marks::EXAMPLE, after == "の");
        rest = after;
    }
    rest = ["だけ", "のみ"].iter().find_map(|word| rest.strip_prefix(word)).unwrap_or(rest);
    if COPULAS.iter().any(|copula| rest.starts_with(copula)) {
        phrase.marks |= Marks::COPULAR;
        return of_predicate(words, phrase);
    }
    match rest {
        "" => Ending::Bare,
        "は" | "も" => Ending::Topic,
        "の" => Ending::Genitive,
        "による" => Ending::Adnominal("によって"),
        "における" => Ending::Adnominal("で"),
        _ if rest != "と" && Class::of(rest).contains(Class::COORDINATOR) => Ending::Coordinator,
        _ => {
            let found = japanese::CASE_MARKERS.iter().find(|(form, _)| rest.starts_with(form));
            match found.map(|&(form, marker)| (marker, &rest[form.len()..])) {
                Some((marker, "" | "は" | "も")) => Ending::Case(marker),
                Some((marker, "の")) => Ending::Adnominal(marker),
                _ => Ending::Other,
            }
        }
    }
}

/// Reads the inflection of a predicate, from its last content word on.
pub fn of_predicate(words: &[Term<'_>], phrase: &mut Phrase) -> Ending {
    let mut after_te = false;
    // The される of 壊したとされる says who reports it, and is no passive of 壊す.
    for word in words.iter().take_while(|word| word.text != "と" || word.pos != Pos::Adposition) {
        let inflects = matches!(word.pos, Pos::Auxiliary | Pos::Adjective | Pos::Verb);
        let class = word.class | Class::of(word.text) & (Class::CONDITION | Class::HEDGE);
        let is = |wanted| class.intersects(wanted);
        if inflects && is(Class::NEGATION) {
            phrase.voice.toggle(Voice::NEGATED);
        }
        if inflects && is(Class::PASSIVE) {
            phrase.voice |= Voice::PASSIVE;
        }
        if inflects && is(Class::CAUSATIVE) {
            phrase.voice |= Voice::CAUSATIVE;
        }
        // IPA gives the past of 読む as 読ん and だ.
        let voiced_past = word.text == "だ" && !phrase.has(Marks::COPULAR);
        if word.has(Form::PAST) || inflects && (is(Class::PAST) || voiced_past) {
            phrase.cues |= Cues::PAST;
        }
        if is(Class::PROGRESSIVE)
            && (after_te || word.lemma.chars().count() == 2 && word.lemma.starts_with(['て', 'で']))
        {
            phrase.cues |= Cues::PROGRESSIVE;
        }
        if is(Class::HEDGE | Class::CONDITION)
            || word.has(Form::UNREAL)
            || matches!(word.text, "？" | "?")
        {
            phrase.marks |= Marks::HEDGED;
        }
        if is(Class::CONDITION) || word.has(Form::UNREAL) && word.text.ends_with(['ば', 'ら']) {
            phrase.marks |= Marks::CONDITION;
        }
        after_te = word.text.ends_with(['て', 'で']);
    }
    let text = text(words);
    let last = words.iter().rfind(|word| word.pos != Pos::Punctuation);
    let ending = match last.map(|word| (word.pos, word.text)) {
        Some((Pos::Adposition, "て" | "で")) => Ending::Continuative,
        _ if ["と", "とも", "とは", "との", "という", "として"]
            .iter()
            .any(|end| text.ends_with(end)) =>
        {
            Ending::Quotative
        }
        Some((Pos::Adposition, _)) => Ending::Other,
        _ if text.ends_with(|c| "うくぐすつぬぶむるただいな".contains(c))
            && !last.is_some_and(|w| w.pos == Pos::Verb && w.text.ends_with('い')) =>
        {
            Ending::Bare
        }
        _ => Ending::Continuative,
    };
    phrase.marks.set(Marks::FINITE, ending != Ending::Continuative);
    ending
}
