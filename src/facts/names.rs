//! Tells that "Bush", "George Bush" and "George W. Bush" are one value of one entity's relation.

use foldhash::HashMap;

use crate::extract::fold;

/// For each name, the index of the name that it is counted under. A shorter name joins a longer
/// one only if no namesake could be meant, so two Rasmussens stay two.
pub fn merge_spellings(names: &[&str]) -> Vec<usize> {
    let folded: Vec<_> = names.iter().map(|name| fold(name)).collect();
    let words: Vec<Vec<&str>> = folded
        .iter()
        .map(|name| name.split([' ', '・', '-']).filter(|word| !word.is_empty()).collect())
        .collect();
    let mut by_surname: HashMap<&str, Vec<usize>> = HashMap::default();
    for (at, words) in words.iter().enumerate() {
        words
            .last()
            .into_iter()
            .for_each(|surname| by_surname.entry(surname).or_default().push(at));
    }
    let within =
        |short: usize, long: usize| words[short].iter().all(|word| words[long].contains(word));
    let mut merged: Vec<usize> = (0..names.len()).collect();
    for namesakes in by_surname.values().filter(|namesakes| namesakes.len() <= 16) {
        for &name in namesakes {
            let longer = || namesakes.iter().copied().filter(|&other| within(name, other));
            let longest = longer().max_by_key(|&other| (words[other].len(), names[other]));
            merged[name] = longest
                .filter(|&longest| longer().all(|other| within(other, longest)))
                .unwrap_or(name);
        }
    }
    merged
}
