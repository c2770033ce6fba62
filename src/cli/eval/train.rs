//! Fits the classifiers that are bundled with kankei.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::labelled;
use crate::classify::{Classifier, Method, Weights, simulation};
use crate::cli::client::Client;

const SIMULATED_OF_EACH_KIND: usize = 60;

#[derive(clap::Args)]
pub struct Train {
    /// Each file of labelled patterns, as `eval classification` takes it, after the corpus that
    /// holds its patterns. A file without a corpus lists relations of triples.
    #[arg(required = true, value_name = "[CORPUS=]FILE")]
    sources: Vec<String>,
}

impl Train {
    pub fn run(self, client: &Client) -> Result<()> {
        let mut all = Vec::new();
        for source in &self.sources {
            let (corpus, path) = source
                .split_once('=')
                .map_or((None, &source[..]), |(corpus, path)| (Some(corpus), path));
            let (labelled, missing) = labelled::read(client, corpus, Path::new(path))?;
            eprintln!(
                "{path}: {} patterns; {missing} more are not in the corpus",
                labelled.len() / 2
            );
            all.extend(labelled);
        }
        let simulated = simulation::cases(SIMULATED_OF_EACH_KIND);
        let weights = Weights {
            rich: Classifier::train(
                &all.iter().map(|labelled| &labelled.rich).chain(&simulated).collect_vec(),
                Method::Rich,
            ),
            paper: Classifier::train(
                &all.iter().filter_map(|labelled| labelled.paper.as_ref()).collect_vec(),
                Method::Paper,
            ),
        };
        Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(&weights)?)?)
    }
}
