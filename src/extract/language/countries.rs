//! The names and adjectives of countries.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::extract::entity::EntityId;

/// One way to refer to a country.
#[derive(Clone, Copy)]
pub struct Country {
    /// The usual name, in the same language.
    pub name: &'static str,
    /// An adjective means the country only before a noun: "French" alone may be the language.
    pub is_adjective: bool,
}

static COUNTRIES: LazyLock<HashMap<EntityId, Country>> = LazyLock::new(|| {
    let mut countries = HashMap::default();
    for row in super::rows(include_str!("countries.tsv")) {
        let columns: Vec<&str> = row.split('\t').collect();
        for (column, spellings) in columns.iter().enumerate() {
            let name = columns[if column < 3 { 0 } else { 3 }];
            for spelling in spellings.split('|').filter(|spelling| !spelling.is_empty()) {
                countries
                    .insert(EntityId::of(spelling), Country { name, is_adjective: column == 2 });
            }
        }
    }
    countries
});

/// The country that a spelling refers to.
pub fn find(spelling: EntityId) -> Option<Country> {
    COUNTRIES.get(&spelling).copied()
}
