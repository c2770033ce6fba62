//! Japanese script and conjugation.

use super::Class;
use crate::extract::pattern::{Piece, Voice};

/// Particles that mark a noun's case, longer ones first, each with the form that patterns use.
pub const CASE_MARKERS: [(&str, &str); 24] = [
    ("によりますと", "によると"),
    ("によると", "によると"),
    ("によれば", "によると"),
    ("によって", "によって"),
    ("において", "で"),
    ("について", "について"),
    ("に関して", "について"),
    ("に対して", "に対して"),
    ("にとって", "にとって"),
    ("とともに", "とともに"),
    ("と共に", "とともに"),
    ("により", "によって"),
    ("に対し", "に対して"),
    ("として", "として"),
    ("にて", "で"),
    ("から", "から"),
    ("まで", "まで"),
    ("より", "より"),
    ("が", "が"),
    ("を", "を"),
    ("に", "に"),
    ("へ", "へ"),
    ("で", "で"),
    ("と", "と"),
];

/// Where a case stands in a pattern, whatever the word order of the sentence.
pub fn case_rank(marker: &str) -> u8 {
    match marker {
        "が" => 0,
        "は" => 1,
        "から" => 2,
        "を" => 4,
        "に" | "へ" | "として" => 5,
        _ => 3,
    }
}

/// Whether two cases of a verb, in the order of their ranks, state a relation without the rest.
pub fn go_together(cases: [&str; 2]) -> bool {
    match cases {
        ["が", other] => other != "が",
        ["で", "を"] | ["を", "に" | "へ" | "として"] | ["から", "へ" | "に"] => true,
        _ => false,
    }
}

/// Whether two cases are all that a verb as empty as なる needs.
pub fn completes(verb: &str, cases: [&str; 2]) -> bool {
    verb != "する" && matches!(cases, ["が", "に" | "と"])
}

pub fn is_hiragana(c: char) -> bool {
    ('ぁ'..='ゟ').contains(&c)
}

pub fn is_katakana(c: char) -> bool {
    ('ァ'..='ヺ').contains(&c) || c == 'ー' || ('ｦ'..='ﾟ').contains(&c)
}

pub fn is_kana(c: char) -> bool {
    is_hiragana(c) || is_katakana(c)
}

/// Kana or kanji.
pub fn is_script(c: char) -> bool {
    is_kana(c) || ('一'..='鿿').contains(&c) || c == '々'
}

/// Appends a piece of a pattern, in the plain non-past.
pub fn write(piece: Piece<'_>, text: &mut String) {
    match piece {
        Piece::Verb(voice, lemma) => text.push_str(&conjugate(lemma, voice)),
        Piece::Predicate(voice, words) | Piece::Quality(voice, words) => {
            let negated = voice.contains(Voice::NEGATED);
            text.extend([words, if negated { "ではない" } else { "である" }]);
        }
        other => text.push_str(other.words()),
    }
}

fn conjugate(lemma: &str, voice: Voice) -> String {
    let mut verb = lemma.to_owned();
    for (flag, endings) in [
        (Voice::CAUSATIVE, ["させる", "させる", "せる"]),
        (Voice::PASSIVE, ["される", "られる", "れる"]),
        (Voice::NEGATED, ["しない", "ない", "ない"]),
    ] {
        if voice.contains(flag) {
            verb = attach(&verb, endings);
        }
    }
    verb
}

/// Adds the ending for する, for a verb like 見る, or for one like 書く.
fn attach(verb: &str, [suru, ichidan, godan]: [&str; 3]) -> String {
    let mut letters = verb.chars();
    let (last, stem) = (letters.next_back().unwrap_or_default(), letters.as_str());
    let after_i_or_e =
        stem.ends_with(|c| "いきぎしじちにびみりえけげせぜてでねへべめれ".contains(c));
    if let Some(noun) = verb.strip_suffix("する") {
        [noun, suru].concat()
    } else if verb == "ある" && godan == "ない" {
        godan.to_owned()
    } else if last == 'い' {
        [stem, "く", godan].concat()
    } else if last == 'る' && (after_i_or_e || Class::of(verb).contains(Class::ICHIDAN)) {
        [stem, ichidan].concat()
    } else {
        let row = "うくぐすつぬぶむる".chars().zip("わかがさたなばまら".chars());
        let vowel_a = row.into_iter().find(|&(u, _)| u == last).map_or(last, |(_, a)| a);
        format!("{stem}{vowel_a}{godan}")
    }
}
