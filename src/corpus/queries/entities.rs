//! What the corpus says of one entity, from the live counts.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::resolve::PatternRef;
use crate::corpus::counts::{Counts, Named, summed_by_key};
use crate::corpus::{Corpus, Error, Result};
use crate::count::{Patterns, Side, Slots, Timelines};
use crate::extract::{EntityId, EntityType};

const VALUES: usize = 5;

/// An entity, and the patterns that it is seen in.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct EntityAnswer {
    /// Its commonest name.
    pub name: String,
    /// Its commonest type.
    #[serde(rename = "type")]
    pub kind: EntityType,
    /// The slots that it has filled.
    pub count: u64,
    /// Most frequent first.
    pub relations: Vec<EntityRelation>,
    /// The `cursor` of the next page, if there is one.
    pub next: Option<String>,
}

/// A pattern that an entity is seen in.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct EntityRelation {
    /// Worded so that the entity is X.
    pub pattern: PatternRef,
    /// The entity's mentions in it.
    pub count: u64,
    /// The commonest entities in Y.
    pub values: Vec<EntityValue>,
}

/// The entity at the other end of a relation.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct EntityValue {
    /// Its commonest name.
    pub name: String,
    /// The mentions of the two together.
    pub count: u64,
}

impl Corpus {
    /// An entity under any of its spellings, with a page of its relations.
    pub fn entity(&self, name: &str, page: std::ops::Range<usize>) -> Result<EntityAnswer> {
        let counts = self.counts()?;
        let unknown = || Error::Unknown { kind: "entity", name: name.chars().take(200).collect() };
        let (id, Named { name, kind, count }) =
            self.meanings(&counts, name)?.into_iter().next().ok_or_else(unknown)?;
        let slots = counts
            .rows::<Slots, _>(id)
            .map_ok(|((_, pattern, side), count)| (Reverse(count), pattern, side));
        let slots = slots.process_results(|slots| slots.sorted_unstable())?;
        let next = (slots.len() > page.end).then(|| page.end.to_string());
        let relation = |(Reverse(count), pattern, side)| {
            let words = counts.get::<Patterns>(pattern)?.unwrap_or_default().pattern;
            let dated = counts
                .rows::<Timelines, _>((pattern, side, id))
                .map_ok(|(key, seen)| (key.value, seen.count));
            let top = summed_by_key(dated).process_results(|values| {
                values.k_smallest_by_key(VALUES, |&(value, n)| (Reverse(n), value))
            })?;
            let values = top
                .map(|(value, count)| Ok(EntityValue { name: counts.name(value)?, count }))
                .collect::<Result<_>>()?;
            Ok(EntityRelation {
                pattern: PatternRef::new(pattern, &words, side == Side::Y),
                count,
                values,
            })
        };
        let relations =
            slots.skip(page.start).take(page.len()).map(relation).collect::<Result<_>>()?;
        Ok(EntityAnswer { name, kind, count, relations, next })
    }

    /// What a name may mean: an entity of its own, and then the country whose adjective it is.
    pub(super) fn meanings(
        &self,
        counts: &Counts<'_>,
        name: &str,
    ) -> Result<Vec<(EntityId, Named)>> {
        let rules = self.state.lock().rules.clone();
        let ids = [Some(rules.entity(name)), rules.country_of(name)]
            .into_iter()
            .flatten()
            .map(|filler| filler.id);
        ids.map(|id| Ok(counts.entity(id)?.map(|named| (id, named)))).flatten_ok().collect()
    }
}
