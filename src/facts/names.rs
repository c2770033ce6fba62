//! Tells that "Bush", "George Bush" and "George W. Bush" are one value of one entity's relation.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::extract::fold;

/// A word that more names share tells none of them apart.
const MOST_NAMESAKES: usize = 16;
/// Given names of this length that differ in one letter are one name: Viktor and Victor.
const LETTERS_FOR_VARIANT: usize = 6;

/// For each name, the index of the name that it is counted under. A shorter name joins a longer
/// one only if no namesake could be meant, so two Rasmussens stay two.
pub fn merge_spellings(names: &[&str]) -> Vec<usize> {
    let plain: Vec<String> = names.iter().map(|name| without_accents(&fold(name))).collect();
    let words: Vec<Vec<&str>> = plain
        .iter()
        .map(|name| name.split([' ', '・', '-']).filter(|word| !word.is_empty()).collect())
        .collect();
    let mut bearers: HashMap<&str, Vec<usize>> = HashMap::default();
    for (at, words) in words.iter().enumerate() {
        words.iter().for_each(|word| bearers.entry(word).or_default().push(at));
    }
    let within = |short: usize, long: usize| {
        words[short].iter().all(|word| words[long].iter().any(|other| alike(word, other)))
    };
    let target = |name: usize| {
        let namesakes =
            Some(&bearers[words[name].last()?]).filter(|all| all.len() <= MOST_NAMESAKES)?;
        let longer = || namesakes.iter().copied().filter(|&other| within(name, other));
        let longest = longer().max_by_key(|&other| (words[other].len(), names[other]))?;
        longer().all(|other| within(other, longest)).then_some(longest)
    };
    (0..names.len()).map(|name| target(name).unwrap_or(name)).collect()
}

/// The last letter must agree, since it is what tells Daniel from Daniela.
fn alike(a: &str, b: &str) -> bool {
    a == b
        || a.is_ascii()
            && a.len().min(b.len()) >= LETTERS_FOR_VARIANT
            && a.chars().last() == b.chars().last()
            && strsim::levenshtein(a, b) == 1
}

/// News writes "Erdoğan" and "Erdogan" alike. The marks of kana are no accents.
fn without_accents(name: &str) -> String {
    let letters = name.nfd().filter(|&letter| !is_combining_mark(letter) || letter > '\u{36f}');
    let unstroked = |letter| match letter {
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        'ı' => 'i',
        _ => letter,
    };
    letters.map(unstroked).collect()
}
