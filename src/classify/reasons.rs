//! Says in words which features weighed most.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::linear::{Features, Linear};

const REASONS: usize = 3;

/// The heaviest grounds for the answer that a model gives, heaviest first.
pub fn reasons(model: &Linear, features: &Features) -> Vec<String> {
    let sign = model.margin(features).signum();
    let mut grounds = BTreeMap::<String, f32>::new();
    for (name, part) in model.contributions(features) {
        describe(name, features[name])
            .into_iter()
            .for_each(|ground| *grounds.entry(ground).or_default() += sign * part);
    }
    let heaviest = grounds
        .into_iter()
        .filter(|&(_, weight)| weight > 0.05)
        .sorted_by(|a, b| b.1.total_cmp(&a.1));
    heaviest.take(REASONS).map(|(ground, _)| ground).collect()
}

fn describe(name: &str, value: f32) -> Option<String> {
    let slot = |slot: &str| if slot == "fixed" { "the given entity" } else { "the value" };
    let often = if value > 0.0 { "often" } else { "seldom" };
    let spread = (value / 2.0).exp();
    let words = name.split(' ').collect_vec();
    Some(match words[..] {
        ["word", word, ..] => format!("labelled patterns with the word \"{word}\""),
        ["wording", ..] if value == 1.0 => "a labelled pattern with the same words".into(),
        ["wording", ..] => "a labelled pattern that is similar".into(),
        ["link", kind, ..] => format!("how its {kind} is tied to the slots"),
        ["type", "both", given, asked, ..] => {
            format!("it leads from {} to {}", given.to_lowercase(), asked.to_lowercase())
        }
        ["type", side, kind, ..] => format!("{} is of type {}", slot(side), kind.to_lowercase()),
        ["cue", side, cue] => format!("{} is sometimes {cue}", slot(side)),
        ["cue", cue] => format!("mentions with the cue \"{}\"", cue.replace('_', " ")),
        ["counts", "agreement", "fixed", ..] => {
            format!("two mentions of an entity {often} name the same value")
        }
        ["counts", "agreement", ..] => {
            format!("two mentions of a value {often} name the same entity")
        }
        ["counts", "spread", "fixed", ..] => format!("an entity has about {spread:.1} values"),
        ["counts", "spread", ..] => format!("a value has about {spread:.1} entities"),
        ["dates" | "dense", "returns", ..] => {
            format!("a value that was replaced {often} comes back")
        }
        ["dates" | "dense", "near", ..] => "how well mentions within three months agree".into(),
        ["dates" | "dense", ..] => "how well mentions years apart agree".into(),
        ["window", "cosine", ..] => {
            "how alike an entity's values are from one period to another".into()
        }
        ["window", ..] => "how many values an entity has within one period".into(),
        _ => return None,
    })
}
