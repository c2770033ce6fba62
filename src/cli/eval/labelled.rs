//! A file of labelled patterns, with what a corpus knows about each.

use std::path::Path;

use anyhow::{Context, Result};

use super::sheet::{self, yes_or_no};
use crate::classify::{Case, Features, Truth, features};
use crate::cli::client::{Client, Route, has_code};
use crate::corpus::Classification;
use crate::count::Side;
use crate::extract::Pattern;

const COLUMNS: [&str; 7] =
    ["pattern", "permanent", "unique", "inverse_permanent", "inverse_unique", "event", "group"];

/// A labelled pattern with one slot fixed.
pub struct Labelled {
    /// Near-synonyms share one, and so a fold.
    pub group: String,
    pub rich: Case,
    /// Nothing if only its words are known.
    pub paper: Option<Case>,
}

/// Both directions of each pattern that is in the corpus, and the number of those that are not.
/// Without a corpus, each is taken as a triple's relation, of which only the words are known.
pub fn read(client: &Client, corpus: Option<&str>, path: &Path) -> Result<(Vec<Labelled>, usize)> {
    let (mut labelled, mut missing) = (Vec::new(), 0);
    for (line, [pattern, permanent, unique, inverse_permanent, inverse_unique, event, group]) in
        sheet::read(path, COLUMNS, 3)?
    {
        let truth = |permanent: &str, unique: &str| -> Result<Truth> {
            let (permanent, unique) = (
                yes_or_no(permanent, ["permanent", "changing"])?,
                yes_or_no(unique, ["unique", "multiple"])?,
            );
            Ok(Truth { permanent, unique, event: yes_or_no(&event, ["event", "state"])? })
        };
        let place = || format!("{}, line {line}", path.display());
        let truths = [
            truth(&permanent, &unique).with_context(place)?,
            truth(&inverse_permanent, &inverse_unique).with_context(place)?,
        ];
        let Some(features) = features_of(client, corpus, &pattern).with_context(place)? else {
            missing += 1;
            continue;
        };
        let group = if group.is_empty() { pattern } else { group };
        labelled.extend(features.into_iter().zip(truths).map(|((rich, paper), truth)| Labelled {
            group: group.clone(),
            rich: Case { features: rich, truth },
            paper: paper.map(|features| Case { features, truth }),
        }));
    }
    Ok((labelled, missing))
}

type ByMethod = (Features, Option<Features>);

fn features_of(
    client: &Client,
    corpus: Option<&str>,
    pattern: &str,
) -> Result<Option<[ByMethod; 2]>> {
    let Some(corpus) = corpus else {
        let words = Pattern::of_relation(pattern.trim_start_matches("X ").trim_end_matches(" Y"));
        return Ok(Some(Side::BOTH.map(|side| (features::of_words(&words, side), None))));
    };
    let route = Route::corpus(corpus)
        .join("classification")
        .with("pattern", pattern)
        .with("features", true);
    let answer: Classification = match client.get(&route) {
        Err(error) if has_code(&error, "unknown_pattern") => return Ok(None),
        answer => answer?,
    };
    Ok(Some([answer.x_to_y, answer.y_to_x].map(|labels| {
        let mut by_method = labels.features.unwrap_or_default();
        (by_method.remove("rich").unwrap_or_default(), by_method.remove("paper"))
    })))
}
