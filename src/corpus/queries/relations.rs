//! Groups of patterns that mean the same, from the published model.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::resolve::resolve;
use super::similar::Direction;
use crate::corpus::model::Model;
use crate::corpus::{Corpus, Error, Result};

/// A page of relations.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct RelationList {
    /// Most frequent first.
    pub relations: Vec<Relation>,
    /// The `cursor` of the next page, if there is one.
    pub next: Option<String>,
    /// The model that answered.
    pub generation: u64,
    /// The `seq` of the last batch in it.
    pub as_of: u64,
}

/// One relation, and the model that it is from.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct RelationAnswer {
    /// The relation.
    #[serde(flatten)]
    pub relation: Relation,
    /// The model that answered.
    pub generation: u64,
    /// The `seq` of the last batch in it.
    pub as_of: u64,
}

/// Two or more patterns that mean the same.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Relation {
    /// Lasts for one generation.
    pub id: String,
    /// The text of its most frequent pattern.
    pub name: String,
    /// The mentions of all its patterns.
    pub count: u64,
    /// Most frequent first.
    pub patterns: Vec<RelationPattern>,
}

/// A pattern in a relation.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct RelationPattern {
    /// Its id.
    pub id: String,
    /// Its wording.
    pub text: String,
    /// Which way round it means what the relation's name does.
    pub direction: Direction,
    /// Its mentions.
    pub count: u64,
}

impl Corpus {
    /// A page of the relations, or only the one that holds a pattern.
    pub fn relations(
        self: &Arc<Self>,
        pattern: Option<&str>,
        page: std::ops::Range<usize>,
    ) -> Result<RelationList> {
        let model = self.model()?;
        let all = match pattern {
            None => 0..model.groups.all().len(),
            Some(asked) => {
                let row = model.row(resolve(&self.counts()?, Some(&model), asked)?.id);
                row.and_then(|row| model.groups.of(row)).map_or(0..0, |group| group..group + 1)
            }
        };
        let next = (all.len() > page.end).then(|| page.end.to_string());
        let relations =
            all.skip(page.start).take(page.len()).map(|group| relation(&model, group)).collect();
        Ok(RelationList { relations, next, generation: model.generation, as_of: model.as_of })
    }

    /// A relation of the published model.
    pub fn relation(self: &Arc<Self>, id: &str) -> Result<RelationAnswer> {
        let model = self.model()?;
        let number = id.strip_prefix(&id_prefix(&model)).and_then(|number| number.parse().ok());
        let group = number.filter(|&group| group < model.groups.all().len());
        let group = group.ok_or_else(|| Error::Unknown {
            kind: "relation of this generation",
            name: id.into(),
        })?;
        Ok(RelationAnswer {
            relation: relation(&model, group),
            generation: model.generation,
            as_of: model.as_of,
        })
    }
}

fn id_prefix(model: &Model) -> String {
    format!("r_{}_", model.generation)
}

pub(super) fn relation_id(model: &Model, group: usize) -> String {
    format!("{}{group}", id_prefix(model))
}

fn relation(model: &Model, group: usize) -> Relation {
    let describe = |member: &crate::similarity::Member| {
        let (id, counts) = (
            model.ids[member.row as usize].to_string(),
            &model.profiles[member.row as usize].counts,
        );
        RelationPattern {
            id,
            text: counts.pattern.text(),
            direction: Direction::new(member.inverse),
            count: counts.count,
        }
    };
    let patterns: Vec<_> = model.groups.all()[group].iter().map(describe).collect();
    let count = patterns.iter().fold(0, |sum, pattern| pattern.count.saturating_add(sum));
    Relation { id: relation_id(model, group), name: patterns[0].text.clone(), count, patterns }
}
