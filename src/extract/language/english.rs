//! English inflection: from lemmas to a pattern's text, and from any tense back to stems.

use std::sync::LazyLock;

use compact_str::{CompactString, format_compact};
use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

use super::Class;
use crate::extract::pattern::{Piece, Voice};
use crate::extract::recent::Recent;

struct Irregular {
    /// Lemma to past and participle.
    forms: HashMap<&'static str, [&'static str; 2]>,
    /// Past or participle to lemma.
    lemmas: HashMap<&'static str, &'static str>,
}

static IRREGULAR: LazyLock<Irregular> = LazyLock::new(|| {
    let mut verbs = Irregular { forms: HashMap::default(), lemmas: HashMap::default() };
    for row in super::rows(include_str!("english_verbs.tsv")) {
        if let [lemma, past, participle] = row.split('\t').collect::<Vec<_>>()[..] {
            verbs.forms.insert(lemma, [past, participle]);
            verbs.lemmas.extend([(past, lemma), (participle, lemma)]);
        }
    }
    verbs.lemmas.insert("were", "be");
    verbs
});

/// Appends a piece of a pattern, inflected for a subject that may be `plural`.
pub fn write(piece: Piece<'_>, plural: bool, text: &mut String) {
    match piece {
        Piece::Verb(voice, lemma) => write_finite(voice, lemma, plural, text),
        Piece::Infinitive(voice, lemma) => {
            text.push_str(if voice.contains(Voice::NEGATED) { "not to " } else { "to " });
            write_nonfinite(voice, lemma, "be ", |verb| verb.into(), text);
        }
        Piece::Gerund(voice, lemma) => {
            text.push_str(if voice.contains(Voice::NEGATED) { "not " } else { "" });
            write_nonfinite(voice, lemma, "being ", gerund, text);
        }
        Piece::Predicate(voice, words) | Piece::Quality(voice, words) => {
            text.push_str(if voice.contains(Voice::NEGATED) { "is not " } else { "is " });
            text.extend([
                if matches!(piece, Piece::Quality(..)) { "" } else { article(words) },
                words,
            ]);
        }
        other => text.push_str(other.words()),
    }
}

fn write_finite(voice: Voice, lemma: &str, plural: bool, text: &mut String) {
    let (verb, particle) = split_particle(lemma);
    let passive = voice.contains(Voice::PASSIVE);
    let present = Class::of(verb).contains(Class::STATIVE) && (particle.is_empty() || passive);
    let negated = voice.contains(Voice::NEGATED);
    let (auxiliary, form) = match (passive || verb == "be", negated, present) {
        (true, ..) => {
            text.push_str(
                [["was", "were"], ["is", "are"]][usize::from(present)][usize::from(plural)],
            );
            text.push_str(if negated { " not" } else { "" });
            if verb == "be" { ("", "".into()) } else { (" ", past_form(verb, 1)) }
        }
        (false, true, true) => (if plural { "do not " } else { "does not " }, verb.into()),
        (false, false, true) if plural => ("", verb.into()),
        (false, true, false) => ("did not ", verb.into()),
        (false, false, true) => ("", third_person(verb)),
        (false, false, false) => ("", past_form(verb, 0)),
    };
    text.extend([auxiliary, &form, particle]);
}

fn write_nonfinite(
    voice: Voice,
    lemma: &str,
    be: &str,
    active: impl Fn(&str) -> CompactString,
    text: &mut String,
) {
    let (verb, particle) = split_particle(lemma);
    if voice.contains(Voice::PASSIVE) {
        text.extend([be, &past_form(verb, 1), particle]);
    } else {
        text.extend([&active(verb), particle]);
    }
}

fn split_particle(lemma: &str) -> (&str, &str) {
    lemma.split_at(lemma.find(' ').unwrap_or(lemma.len()))
}

/// Whether a noun in a pattern looks plural.
pub fn is_plural(noun: &str) -> bool {
    let regular =
        noun.ends_with('s') && !["ss", "us", "is", "news"].iter().any(|end| noun.ends_with(end));
    regular || ["police", "people", "men", "children"].iter().any(|end| noun.ends_with(end))
}

fn article(words: &str) -> &'static str {
    let head = words.split(" of ").next().unwrap_or(words);
    let class = Class::of(head.rsplit([' ', '-']).next().unwrap_or(head));
    let superlative = words.split_once(' ').is_some_and(|(first, _)| first.ends_with("est"));
    if class.contains(Class::SOLE)
        || superlative
        || class.contains(Class::TITLE)
            && (words.ends_with(" minister")
                || words.ends_with(" general")
                || words.ends_with(" executive"))
    {
        "the "
    } else if words.is_empty() || class.contains(Class::VAGUE) || is_plural(head) {
        ""
    } else if words.starts_with(['a', 'e', 'i', 'o']) || words.starts_with("mp") {
        "an "
    } else {
        "a "
    }
}

fn is_vowel(letter: u8) -> bool {
    b"aeiou".contains(&letter)
}

fn ends_in_consonant_and_y(verb: &str) -> bool {
    matches!(verb.as_bytes(), [.., before, b'y'] if !is_vowel(*before))
}

/// The verb as it stands before -ed and -ing: "stop" doubles its consonant.
fn before_suffix(verb: &str) -> CompactString {
    let listed = IRREGULAR.forms.get(verb).and_then(|[past, _]| past.strip_suffix("ed"));
    if let Some(stem) = listed.filter(|stem| stem.len() > verb.len()) {
        return stem.into();
    }
    match verb.as_bytes() {
        [onset @ .., vowel, last @ b'a'..=b'z']
            if is_vowel(*vowel)
                && !b"aeiouwxy".contains(last)
                && !onset.iter().copied().any(is_vowel) =>
        {
            format_compact!("{verb}{}", *last as char)
        }
        _ => verb.into(),
    }
}

/// The simple past (`which` is 0) or the past participle (1).
fn past_form(verb: &str, which: usize) -> CompactString {
    let (prefix, verb) = verb.split_at(verb.rfind('-').map_or(0, |hyphen| hyphen + 1));
    match IRREGULAR.forms.get(verb) {
        Some(forms) => format_compact!("{prefix}{}", forms[which]),
        // A parser sometimes gives the inflected form as the lemma.
        None if verb.ends_with("ed") && !verb.ends_with("eed") => format_compact!("{prefix}{verb}"),
        None if verb.ends_with('e') => format_compact!("{prefix}{verb}d"),
        None if ends_in_consonant_and_y(verb) => {
            format_compact!("{prefix}{}ied", &verb[..verb.len() - 1])
        }
        None => format_compact!("{prefix}{}ed", before_suffix(verb)),
    }
}

fn third_person(verb: &str) -> CompactString {
    if verb == "have" {
        "has".into()
    } else if ends_in_consonant_and_y(verb) {
        format_compact!("{}ies", &verb[..verb.len() - 1])
    } else if ["s", "x", "z", "ch", "sh", "o"].iter().any(|end| verb.ends_with(end)) {
        format_compact!("{verb}es")
    } else {
        format_compact!("{verb}s")
    }
}

fn gerund(verb: &str) -> CompactString {
    match (verb.strip_suffix("ie"), verb.strip_suffix('e')) {
        (Some(stem), _) => format_compact!("{stem}ying"),
        (_, Some(stem)) if stem.len() > 1 && !stem.ends_with('e') => format_compact!("{stem}ing"),
        _ => format_compact!("{}ing", before_suffix(verb)),
    }
}

/// Whether a word in lower case is a past tense or a past participle.
pub fn is_past(word: &str) -> bool {
    match IRREGULAR.lemmas.get(word) {
        Some(&lemma) => lemma != word,
        None => word.len() > 3 && word.ends_with("ed") && !word.ends_with("eed"),
    }
}

/// Whether a word in lower case could follow "was" or "has".
pub fn is_participle(word: &str) -> bool {
    is_past(word) || IRREGULAR.lemmas.contains_key(word)
}

/// What all the inflections of a word in lower case have in common.
pub fn stem(word: &str) -> CompactString {
    thread_local!(static STEMS: Recent<CompactString> = Recent::new());
    STEMS.with(|stems| stems.get_or(word, find_stem))
}

fn find_stem(word: &str) -> CompactString {
    let lemma = match word {
        "is" | "are" | "am" | "being" => "be",
        "has" => "have",
        "does" => "do",
        "goes" => "go",
        _ => IRREGULAR.lemmas.get(word).unwrap_or(&word),
    };
    Stemmer::create(Algorithm::English).stem(lemma).as_ref().into()
}
