//! The commands that ask about a corpus's patterns and entities.

use anyhow::Result;
use itertools::Itertools;

use super::client::{Client, Route};
use super::compact::ask_model;
use super::output::{count, inert, table, word};
use crate::corpus::{
    Classification, Direction, EntityAnswer, Fact, Facts, Kind, LabelSource, Labels, PatternDetail,
    PatternList, RelationList, Similar,
};

#[derive(clap::Args)]
pub struct About {
    pub corpus: String,
    /// An id, a text such as "X wrote Y" in any tense, or bare words.
    pub pattern: String,
}

#[derive(clap::Subcommand)]
pub enum Ask {
    /// List the patterns that mean the same as one.
    Similar {
        #[command(flatten)]
        about: About,
        /// How many to list.
        #[arg(long, short = 'n', default_value_t = 10)]
        limit: usize,
        /// List every variant, not only the best for each head word.
        #[arg(long)]
        variants: bool,
    },
    /// Tell whether a relation is permanent, and whether it is unique.
    Classify(About),
    /// List what holds for an entity.
    Facts {
        corpus: String,
        entity: String,
        /// Only this relation, with the entity as its X.
        #[arg(long)]
        pattern: Option<String>,
        /// Take the entity as the pattern's Y, and ask for X.
        #[arg(long)]
        inverse: bool,
        /// As of the end of this year, month or day.
        #[arg(long)]
        at: Option<String>,
        /// How many to list.
        #[arg(long, short = 'n', default_value_t = 30)]
        limit: usize,
    },
    /// List the groups of patterns that mean the same, or the one that holds a pattern.
    Relations {
        corpus: String,
        pattern: Option<String>,
        /// How many to list.
        #[arg(long, short = 'n', default_value_t = 20)]
        limit: usize,
    },
    /// List the most frequent patterns, or those with some words.
    Patterns {
        corpus: String,
        words: Vec<String>,
        /// How many to list.
        #[arg(long, short = 'n', default_value_t = 20)]
        limit: usize,
    },
    /// Show a pattern's most frequent pairs, and some of its sentences.
    Pattern(About),
    /// Show what a corpus says of an entity.
    Entity {
        corpus: String,
        name: String,
        /// How many relations to list.
        #[arg(long, short = 'n', default_value_t = 20)]
        limit: usize,
    },
}

impl About {
    fn route(&self, question: &str) -> Route {
        Route::corpus(&self.corpus).join(question).with("pattern", &self.pattern)
    }
}

impl Ask {
    pub fn run(self, client: &Client) -> Result<()> {
        match self {
            Self::Similar { about, limit, variants } => {
                let route = about.route("similar").with("limit", limit).with("collapse", !variants);
                client.show(ask_model(client, &about.corpus, &route)?, similar)
            }
            Self::Classify(about) => client.show(
                ask_model(client, &about.corpus, &about.route("classification"))?,
                classification,
            ),
            Self::Facts { corpus, entity, pattern, inverse, at, limit } => {
                let route = Route::corpus(&corpus)
                    .join("facts")
                    .with(if inverse { "y" } else { "x" }, entity);
                client.show(
                    client.get(
                        &route
                            .with_some("pattern", pattern)
                            .with_some("at", at)
                            .with("limit", limit),
                    )?,
                    facts,
                )
            }
            Self::Relations { corpus, pattern, limit } => {
                let route = Route::corpus(&corpus)
                    .join("relations")
                    .with_some("pattern", pattern)
                    .with("limit", limit);
                client.show(ask_model(client, &corpus, &route)?, relations)
            }
            Self::Patterns { corpus, words, limit } => {
                let route = Route::corpus(&corpus)
                    .join("patterns")
                    .with("q", words.join(" "))
                    .with("limit", limit);
                client.show(client.get(&route)?, |list: PatternList| {
                    table(
                        [">mentions", "pattern", "id"],
                        list.patterns.into_iter().map(|p| [count(p.count), p.text, p.id]),
                    )
                })
            }
            Self::Pattern(about) => client.show(
                client.get(&Route::corpus(&about.corpus).join("patterns").join(&about.pattern))?,
                pattern,
            ),
            Self::Entity { corpus, name, limit } => client.show(
                client.get(
                    &Route::corpus(&corpus).join("entities").join(&name).with("limit", limit),
                )?,
                entity,
            ),
        }
    }
}

fn similar(answer: Similar) -> String {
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
        table([">score", "direction", ">mentions", "pattern", "a shared pair"], rows)
    )
}

fn classification(answer: Classification) -> String {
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
        "{} ({} mentions)\n{labels}",
        inert(&answer.pattern.text),
        count(answer.support.mentions)
    )
}

fn facts(answer: Facts) -> String {
    let row = |fact: Fact| {
        let [first, last] = [fact.first_seen, fact.last_seen].map(Option::unwrap_or_default);
        [word(fact.status), fact.pattern.text, fact.x, fact.y, first, last, count(fact.count)]
    };
    let more = if answer.next.is_some() {
        "There are more: raise --limit, or name a --pattern."
    } else {
        ""
    };
    match answer.facts.is_empty() {
        true => "Nothing is known of that.".into(),
        false => {
            table(
                ["status", "pattern", "x", "y", "first seen", "last seen", ">mentions"],
                answer.facts.into_iter().map(row),
            ) + more
        }
    }
}

fn relations(answer: RelationList) -> String {
    let rows = answer.relations.into_iter().map(|relation| {
        let others = relation.patterns[1..].iter().map(|other| match other.direction {
            Direction::Same => other.text.clone(),
            Direction::Inverse => format!("{} (inverse)", other.text),
        });
        [count(relation.count), relation.name.clone(), others.take(6).join("; ")]
    });
    table([">mentions", "relation", "also"], rows)
}

fn pattern(answer: PatternDetail) -> String {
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
        "{} ({} mentions)\n{pairs}\n{examples}",
        inert(&answer.pattern.text),
        count(answer.pattern.count)
    )
}

fn entity(answer: EntityAnswer) -> String {
    let rows = answer.relations.into_iter().map(|relation| {
        [
            count(relation.count),
            relation.pattern.text,
            relation.values.iter().map(|value| &value.name).join("; "),
        ]
    });
    format!(
        "X = {} ({})\n{}",
        inert(&answer.name),
        word(answer.kind),
        table([">mentions", "pattern", "y"], rows)
    )
}
