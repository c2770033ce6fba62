//! Cuts a Japanese sentence into bunsetsu that are the same whichever parser wrote it.

use std::ops::Range;

use crate::extract::dependency::Label;
use crate::extract::entity::EntityType;
use crate::extract::language::Class;
use crate::extract::lexeme::{Form, Pos, Term};
use crate::sentence::TokenFlags;

const MAX_QUOTED_TOKENS: usize = 12;
/// The verbs of compound particles such as によって, which some parsers make a bunsetsu of.
const COMPOUND_PARTICLES: [(&str, &str); 3] = [
    (
        "に",
        "よっ よって より よる よれば よれ おい おいて つい ついて 対し 対して 関し 関して とっ とって",
    ),
    ("と", "して 共に ともに"),
    ("で", "ある あり あっ あった"),
];

pub struct Chunk {
    pub tokens: Range<usize>,
    pub parent: Option<usize>,
    /// The label of the arc that leaves it.
    pub label: Label,
    /// The tokens inside 「」 or 『』, if they are the name of something.
    pub quoted: Option<Range<usize>>,
}

pub fn find(terms: &[Term<'_>]) -> Vec<Chunk> {
    let mut starts = given_starts(terms);
    for (at, start) in starts.iter_mut().enumerate().skip(1) {
        *start &= !continues(terms, at);
    }
    let quotations = quoted_names(terms);
    for quoted in &quotations {
        starts[quoted.start..=quoted.end].fill(false);
    }
    let mut chunks: Vec<Chunk> = Vec::new();
    let mut owners = Vec::with_capacity(terms.len());
    for (at, &starts) in starts.iter().enumerate() {
        match chunks.last_mut().filter(|_| !starts) {
            Some(chunk) => chunk.tokens.end += 1,
            None => chunks.push(Chunk {
                tokens: at..at + 1,
                parent: None,
                label: Label::Other,
                quoted: None,
            }),
        }
        owners.push(chunks.len() - 1);
    }
    // The token nearest the root speaks for its bunsetsu; any other choice can make a cycle.
    let depths = crate::extract::depths(terms);
    for chunk in &mut chunks {
        let top = chunk.tokens.clone().min_by_key(|&at| depths[at]).unwrap_or_default();
        (chunk.parent, chunk.label) = (terms[top].head.map(|head| owners[head]), terms[top].label);
    }
    for quoted in quotations {
        chunks[owners[quoted.start]].quoted = Some(quoted.clone());
    }
    chunks
}

/// The parser's own boundaries, or else one before each content word after a function word.
fn given_starts(terms: &[Term<'_>]) -> Vec<bool> {
    let marked = |term: &Term<'_>| term.flags.contains(TokenFlags::STARTS_CHUNK);
    if terms.iter().any(marked) {
        return terms.iter().map(marked).collect();
    }
    let is_function = |term: &Term<'_>| {
        matches!(term.pos, Pos::Adposition | Pos::Auxiliary | Pos::Punctuation)
            || term.label.is_functional()
                && !matches!(term.label, Label::Adverbial | Label::Determiner | Label::Coordinator)
    };
    let opens = |term: &Term<'_>| matches!(term.text, "「" | "『" | "（");
    let starts = terms.windows(2).map(|pair| {
        let joined =
            pair[0].label == Label::Compound || pair[0].label == Label::Numeral || opens(&pair[0]);
        !joined && (opens(&pair[1]) || !is_function(&pair[1]) && pair[1].pos != Pos::Suffix)
    });
    std::iter::once(true).chain(starts).collect()
}

/// Whether a token that starts a bunsetsu belongs to the one before all the same.
fn continues(terms: &[Term<'_>], at: usize) -> bool {
    let (before, term) = (&terms[at - 1], &terms[at]);
    let particle = COMPOUND_PARTICLES.iter().any(|(first, rest)| {
        before.text == *first && rest.split(' ').any(|form| form == term.text)
    });
    let verbal_noun = before.has(Form::VERBAL) && term.is(Class::DO);
    let in_name = term.entity == before.entity
        && !term.flags.contains(TokenFlags::STARTS_NAME)
        && term.entity.is_some_and(|kind| kind.is_name() && kind != EntityType::Group)
        && before.pos != Pos::Adposition;
    let katakana_name = before.text == "・"
        && term.has(Form::KATAKANA)
        && at > 1
        && terms[at - 2].has(Form::KATAKANA);
    let title = matches!(before.pos, Pos::Proper | Pos::Prefix)
        && term.is(Class::TITLE | Class::HONORIFIC | Class::TENURE);
    particle || verbal_noun || in_name || katakana_name || title
}

/// Short quotations that are names and not speech.
fn quoted_names(terms: &[Term<'_>]) -> Vec<Range<usize>> {
    let mut names = Vec::new();
    let mut open = None;
    for (at, term) in terms.iter().enumerate() {
        match term.text {
            "「" | "『" => open = Some(at + 1),
            "。" => open = None,
            "」" | "』" => {
                let Some(start) = open.take() else { continue };
                let ends_in_noun = !matches!(
                    terms[at - 1].pos,
                    Pos::Verb | Pos::Auxiliary | Pos::Adposition | Pos::Adjective
                );
                let is_speech = terms[start..at]
                    .iter()
                    .take(MAX_QUOTED_TOKENS)
                    .any(|word| matches!(word.pos, Pos::Auxiliary | Pos::Verb))
                    && terms.get(at + 1).is_some_and(|next| next.text.starts_with('と'));
                if (1..=MAX_QUOTED_TOKENS).contains(&(at - start))
                    && (ends_in_noun && !is_speech || term.text == "』")
                {
                    names.push(start..at);
                }
            }
            _ => {}
        }
    }
    names
}
