//! The commands that ask about a corpus's patterns and entities.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use ureq::http::Method;

use super::answers;
use super::client::{Client, Route};
use super::compact::with_model;

#[derive(clap::Args)]
pub struct About {
    /// The corpus, as `kankei status` lists it.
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
    /// Tell how alike two patterns are, in both directions.
    Score {
        #[command(flatten)]
        about: About,
        /// The pattern to compare it with.
        other: String,
    },
    /// Tell whether a relation is permanent, and whether it is unique.
    Classify {
        #[command(flatten)]
        about: About,
        /// List the features that the classifier saw.
        #[arg(long)]
        features: bool,
    },
    /// List what holds for an entity.
    Facts {
        /// The corpus, as `kankei status` lists it.
        corpus: String,
        /// Any of its spellings.
        entity: String,
        /// Only this relation, with the entity as its X.
        #[arg(long)]
        pattern: Option<String>,
        /// Take the entity as the pattern's Y, and ask for X.
        #[arg(long)]
        inverse: bool,
        /// Only the facts that have this entity as their Y.
        #[arg(long, conflicts_with = "inverse")]
        value: Option<String>,
        /// As of the end of this year, month or day.
        #[arg(long, value_name = "DATE")]
        at: Option<String>,
        /// Show each fact's latest sentences.
        #[arg(long)]
        evidence: bool,
        /// Show each fact's mentions by month.
        #[arg(long)]
        timeline: bool,
        /// How many to list.
        #[arg(long, short = 'n', default_value_t = 30)]
        limit: usize,
    },
    /// List the groups of patterns that mean the same, or the one that holds a pattern.
    Relations {
        /// The corpus, as `kankei status` lists it.
        corpus: String,
        /// A pattern, or a group's id.
        pattern: Option<String>,
        /// How many to list.
        #[arg(long, short = 'n', default_value_t = 20)]
        limit: usize,
    },
    /// List the most frequent patterns, or those with some words.
    Patterns {
        /// The corpus, as `kankei status` lists it.
        corpus: String,
        /// Words in any inflection, or their starts.
        words: Vec<String>,
        /// How many to list.
        #[arg(long, short = 'n', default_value_t = 20)]
        limit: usize,
    },
    /// Show a pattern's most frequent pairs, and some of its sentences.
    Pattern {
        #[command(flatten)]
        about: About,
        /// How many pairs to list.
        #[arg(long, short = 'n', default_value_t = 20)]
        limit: usize,
    },
    /// Show what a corpus says of an entity.
    Entity {
        /// The corpus, as `kankei status` lists it.
        corpus: String,
        /// Any of its spellings.
        name: String,
        /// How many relations to list.
        #[arg(long, short = 'n', default_value_t = 20)]
        limit: usize,
    },
}

impl About {
    pub fn route(&self, question: &str) -> Route {
        Route::corpus(&self.corpus).join(question).with("pattern", &self.pattern)
    }
}

impl Ask {
    pub fn run(self, client: &Client) -> Result<()> {
        let of_model =
            |corpus: &str, route: Route| with_model(client, corpus, || client.get(&route));
        match self {
            Self::Similar { about, limit, variants } => {
                let route = about.route("similar").with("limit", limit).with("collapse", !variants);
                client.show(of_model(&about.corpus, route)?, answers::similar)
            }
            Self::Score { about: About { corpus, pattern }, other } => {
                let (route, body) =
                    (Route::corpus(&corpus).join("scores"), json!({"pairs": [[pattern, other]]}));
                let mut answer: Value =
                    with_model(client, &corpus, || client.call(Method::POST, &route, &body))?;
                let score = Some(answer["scores"][0].take()).filter(|score| !score.is_null());
                let lacking =
                    "one of the two is unknown or has no vector: `kankei similar` tells which";
                client.show(score.context(lacking)?, answers::score)
            }
            Self::Classify { about, features } => {
                let route = about.route("classification").with("features", features);
                client.show(of_model(&about.corpus, route)?, answers::classification)
            }
            Self::Facts {
                corpus,
                entity,
                pattern,
                inverse,
                value,
                at,
                evidence,
                timeline,
                limit,
            } => {
                let route = Route::corpus(&corpus)
                    .join("facts")
                    .with(if inverse { "y" } else { "x" }, entity)
                    .with_some("y", value)
                    .with_some("pattern", pattern)
                    .with_some("at", at)
                    .with("timeline", timeline)
                    .with("limit", limit);
                client.show(client.get(&route)?, |facts| answers::facts(&facts, evidence))
            }
            Self::Relations { corpus, pattern, limit } => {
                let route = Route::corpus(&corpus).join("relations");
                match pattern {
                    None => client
                        .show(of_model(&corpus, route.with("limit", limit))?, answers::relations),
                    Some(id) if id.starts_with("r_") => {
                        client.show(of_model(&corpus, route.join(&id))?, answers::relation)
                    }
                    Some(pattern) => client.show(
                        of_model(&corpus, route.with("pattern", pattern))?,
                        answers::relation_of_pattern,
                    ),
                }
            }
            Self::Patterns { corpus, words, limit } => {
                let route = Route::corpus(&corpus).join("patterns").with("q", words.join(" "));
                client.show(client.get(&route.with("limit", limit))?, answers::patterns)
            }
            Self::Pattern { about, limit } => {
                let route = Route::corpus(&about.corpus).join("patterns").join(&about.pattern);
                client.show(client.get(&route.with("limit", limit))?, answers::pattern)
            }
            Self::Entity { corpus, name, limit } => {
                let route = Route::corpus(&corpus).join("entities").join(&name);
                client.show(client.get(&route.with("limit", limit))?, answers::entity)
            }
        }
    }
}
