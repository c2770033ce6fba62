//! Brings spaCy's trees and UD's to one shape, in which content words are the heads.
//!
//! Each step swaps a word with one of its descendants, so the result is still a tree.

use super::Label;
use crate::extract::language::Class;
use crate::extract::lexeme::{Pos, Term};

pub fn reshape(terms: &mut [Term<'_>]) {
    lower_prepositions(terms);
    raise_partitives(terms);
    for at in 0..terms.len() {
        let Some(head) = terms[at].head else { continue };
        let (term, parent) = (terms[at], terms[head]);
        let copula = parent.is(Class::COPULA) || parent.pos == Pos::Auxiliary;
        if term.label == Label::Attribute && copula && parent.label != Label::Copula {
            swap(terms, at, head, Label::Copula);
        }
    }
    raise_locative_copulas(terms);
}

/// Puts `child` in the place of `parent`, which then depends on it.
pub fn swap(terms: &mut [Term<'_>], child: usize, parent: usize, label: Label) {
    (terms[child].head, terms[child].label) = (terms[parent].head, terms[parent].label);
    (terms[parent].head, terms[parent].label) = (Some(child), label);
}

/// "in ← Paris" becomes "Paris ← in". Both words of "out of" mark the noun.
fn lower_prepositions(terms: &mut [Term<'_>]) {
    let is_object =
        |term: &Term<'_>| term.label == Label::PrepositionObject && term.pos != Pos::Adposition;
    if !terms.iter().any(is_object) {
        return;
    }
    let before: Vec<Term<'_>> = terms.to_vec();
    let mut has_object = vec![false; terms.len()];
    before
        .iter()
        .filter(|term| is_object(term))
        .filter_map(|term| term.head)
        .for_each(|head| has_object[head] = true);
    let is_preposition = |at: usize| {
        has_object[at]
            || before[at].label == Label::Preposition
            || before[at].pos == Pos::Adposition
    };
    for noun in (0..terms.len()).filter(|&at| is_object(&before[at])) {
        let chain = std::iter::successors(before[noun].head, |&at| before[at].head);
        let mut marks_noun = true;
        for (step, at) in
            chain.take(super::MAX_CLIMB).take_while(|&at| is_preposition(at)).enumerate()
        {
            marks_noun &= step == 0 || !has_object[at];
            if marks_noun {
                (terms[at].head, terms[at].label) = (Some(noun), Label::Case);
            }
            terms[noun].head = before[at].head;
        }
        terms[noun].label = Label::Oblique;
    }
}

/// UD heads "X is in Paris" by "Paris". Here "is" becomes the verb that it is for spaCy.
fn raise_locative_copulas(terms: &mut [Term<'_>]) {
    if !terms.iter().any(|term| term.label == Label::Copula) {
        return;
    }
    let mut raised = vec![None; terms.len()];
    let mut copulas = vec![None; terms.len()];
    for (at, term) in terms.iter().enumerate() {
        match (term.label, term.head) {
            (Label::Copula, Some(head)) if at < head => copulas[head] = Some(at),
            (Label::Case, Some(head)) if at < head => raised[head] = copulas[head],
            _ => {}
        }
    }
    for (at, term) in terms.iter_mut().enumerate() {
        if let Some(copula) = term.head.and_then(|head| raised[head])
            && (at < copula || at == copula + 1 && term.label == Label::Adverbial)
        {
            term.head = Some(copula);
        }
    }
    for (noun, copula) in raised.into_iter().enumerate() {
        if let Some(copula) = copula {
            swap(terms, copula, noun, Label::Oblique);
        }
    }
}

/// "One of the founders" is headed by "founders".
fn raise_partitives(terms: &mut [Term<'_>]) {
    for at in 1..terms.len() {
        if terms[at].label == Label::Case
            && terms[at - 1].is(Class::PARTITIVE)
            && terms[at].lemma == "of"
            && let Some(noun) = terms[at].head
            && terms[noun].head == Some(at - 1)
        {
            swap(terms, noun, at - 1, Label::Determiner);
            terms[at].label = Label::Determiner;
        }
    }
}
