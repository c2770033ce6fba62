//! The commands that ask about a corpus's patterns and entities.

use anyhow::Result;
use itertools::Itertools;

use super::client::{Client, Route};
use super::compact::ask_model;
use super::output::{count, inert, table, word};
use crate::corpus::{Classification, EntityAnswer, Labels, PatternDetail, PatternList, Similar};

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
    let rows = answer
        .similar
        .into_iter()
        .map(|p| [format!("{:.2}", p.score), word(p.direction), count(p.count), p.text]);
    format!(
        "{}\n{}",
        inert(&answer.pattern.text),
        table([">score", "direction", ">mentions", "pattern"], rows)
    )
}

fn classification(answer: Classification) -> String {
    let row = |(asked, labels): (&str, Labels)| {
        let Labels { permanence, uniqueness, .. } = labels;
        let [permanent, unique] =
            [permanence.p_permanent, uniqueness.p_unique].map(|p| format!("{p:.2}"));
        [asked.into(), permanence.label, permanent, uniqueness.label, unique]
    };
    let rows = [("Y, given X", answer.x_to_y), ("X, given Y", answer.y_to_x)].map(row);
    let labels =
        table(["asking for", "permanence", ">p(permanent)", "uniqueness", ">p(unique)"], rows);
    format!("{} ({} mentions)\n{labels}", inert(&answer.pattern.text), count(answer.mentions))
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
