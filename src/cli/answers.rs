//! The server's answers about patterns and entities, as tables.

use itertools::Itertools;

use super::output::{inert, table, table_or};
use crate::corpus::{
    Classification, Direction, EntityAnswer, Fact, Facts, Kind, LabelSource, Labels, PatternDetail,
    PatternList, Relation, RelationAnswer, RelationList, Score, Similar,
};
use crate::phrase::{count, counted, word};

/// How many of a group's other patterns a list of groups names.
const OTHER_PATTERNS: usize = 6;

/// The last line of a list that has another page.
fn more(next: &Option<String>) -> &'static str {
    if next.is_some() { "There are more: raise --limit." } else { "" }
}

pub fn similar(answer: Similar) -> String {
    let rows = answer.similar.into_iter().map(|other| {
        let shared = other
            .shared_pairs
            .first()
            .map(|pair| format!("{} → {}", pair.x, pair.y))
            .unwrap_or_default();
        [
            format!("{:.2}", other.score),
            word(other.direction),
            count(other.count),
            other.text,
            shared,
        ]
    });
    format!(
        "{}\n{}",
        inert(&answer.pattern.text),
        table_or(
            "No other pattern is like it.",
            [">score", "direction", ">mentions", "pattern", "a shared pair"],
            rows
        )
    )
}

pub fn classification(answer: Classification) -> String {
    let row = |asked: &str,
               label: String,
               [yes, probability]: [String; 2],
               source,
               reasons: Vec<String>| {
        let why = if source == LabelSource::User {
            "your label".into()
        } else {
            reasons.into_iter().next().unwrap_or_default()
        };
        [asked.into(), label, format!("{probability} {yes}"), why]
    };
    let chance = |of: &str, probability: f64| [of.into(), format!("{probability:.2}")];
    let features =
        [("Y, given X", &answer.x_to_y), ("X, given Y", &answer.y_to_x)].map(features).concat();
    let Kind { label, p_event, source, reasons } = answer.kind;
    let mut rows = vec![row("the pattern", word(label), chance("event", p_event), source, reasons)];
    for (asked, Labels { permanence: p, uniqueness: u, .. }) in
        [("Y, given X", answer.x_to_y), ("X, given Y", answer.y_to_x)]
    {
        rows.push(row(
            asked,
            word(p.label),
            chance("permanent", p.p_permanent),
            p.source,
            p.reasons,
        ));
        rows.push(row("", word(u.label), chance("unique", u.p_unique), u.source, u.reasons));
    }
    let labels = table(["about", "label", "probability", "main reason"], rows);
    format!(
        "{} ({})\n{labels}{features}",
        inert(&answer.pattern.text),
        counted(answer.support.mentions, "mention")
    )
}

fn features((asked, labels): (&str, &Labels)) -> String {
    let Some(methods) = &labels.features else { return String::new() };
    let rows = methods.iter().flat_map(|(method, features)| {
        features
            .iter()
            .map(|(name, value)| [method.clone(), format!("{value:.3}"), name.to_string()])
    });
    format!("\nFeatures for {asked}\n{}", table(["method", ">value", "feature"], rows))
}

pub fn score(score: Score) -> String {
    let rows = [(Direction::Same, score.same), (Direction::Inverse, score.inverse)];
    table(
        [">score", "direction"],
        rows.map(|(direction, score)| [format!("{score:.2}"), word(direction)]),
    )
}

pub fn facts(answer: &Facts, with_evidence: bool) -> String {
    let row = |fact: &Fact| {
        let [first, last] =
            [&fact.first_seen, &fact.last_seen].map(|seen| seen.clone().unwrap_or_default());
        let [pattern, x, y] = [&fact.pattern.text, &fact.x, &fact.y].map(String::clone);
        [word(fact.status), pattern, x, y, first, last, count(fact.count)]
    };
    let headings = ["status", "pattern", "x", "y", "first seen", "last seen", ">mentions"];
    let table = table_or("Nothing is known of that.", headings, answer.facts.iter().map(row));
    let mut lines = table.lines().map(str::to_owned);
    let mut text = Vec::from_iter(lines.next());
    for (line, fact) in lines.zip(&answer.facts) {
        let months = fact.timeline.iter().filter(|months| !months.is_empty()).map(|months| {
            months.iter().map(|month| format!("{}: {}", month.month, count(month.count))).join(", ")
        });
        let evidence = fact
            .evidence
            .iter()
            .filter(|_| with_evidence)
            .map(|evidence| evidence.date.iter().chain([&evidence.text]).join("  "));
        text.push(line);
        text.extend(months.chain(evidence).map(|detail| format!("    {}", inert(&detail))));
    }
    text.join("\n") + "\n" + more(&answer.next)
}

pub fn relations(answer: RelationList) -> String {
    let rows = answer.relations.iter().map(|relation| {
        let others = relation.patterns[1..].iter().map(|other| match other.direction {
            Direction::Same => other.text.clone(),
            Direction::Inverse => format!("{} (inverse)", other.text),
        });
        let rest = others.len().checked_sub(OTHER_PATTERNS).filter(|&rest| rest > 0);
        let mut others =
            others.take(OTHER_PATTERNS).chain(rest.map(|rest| format!("and {rest} more")));
        [count(relation.count), relation.name.clone(), others.join("; ")]
    });
    let nothing = "No two patterns are known to mean the same.";
    table_or(nothing, [">mentions", "relation", "also"], rows) + more(&answer.next)
}

pub fn relation_of_pattern(answer: RelationList) -> String {
    let alone = "No other pattern is known to mean the same; `kankei similar` lists the nearest.";
    answer.relations.into_iter().next().map_or(alone.into(), members)
}

pub fn relation(answer: RelationAnswer) -> String {
    members(answer.relation)
}

fn members(relation: Relation) -> String {
    let rows = relation.patterns.into_iter().map(|p| [count(p.count), word(p.direction), p.text]);
    let members = table([">mentions", "direction", "pattern"], rows);
    format!("{} ({})\n{members}", inert(&relation.name), inert(&relation.id))
}

pub fn patterns(list: PatternList) -> String {
    let rows = list.patterns.into_iter().map(|p| [count(p.count), p.text, p.id]);
    table_or("No pattern matches.", [">mentions", "pattern", "id"], rows) + more(&list.next)
}

pub fn pattern(answer: PatternDetail) -> String {
    let pairs = answer.pairs.into_iter().map(|pair| match pair.error {
        0 => [count(pair.count), pair.x, pair.y],
        error => {
            [format!("{} to {}", count(pair.count - error), count(pair.count)), pair.x, pair.y]
        }
    });
    let examples =
        answer.examples.into_iter().map(|example| [example.date.unwrap_or_default(), example.text]);
    let (pairs, examples) =
        (table([">mentions", "x", "y"], pairs), table(["date", "example"], examples));
    format!(
        "{} ({})\n{pairs}\n{examples}",
        inert(&answer.pattern.text),
        counted(answer.pattern.count, "mention")
    )
}

pub fn entity(answer: EntityAnswer) -> String {
    let rows = answer.relations.into_iter().map(|relation| {
        [
            count(relation.count),
            relation.pattern.text,
            relation.values.iter().map(|value| &value.name).join("; "),
        ]
    });
    format!(
        "X = {} ({})\n{}{}",
        inert(&answer.name),
        word(answer.kind),
        table([">mentions", "pattern", "y"], rows),
        more(&answer.next)
    )
}
