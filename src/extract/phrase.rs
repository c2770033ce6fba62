//! The tree of phrases: a content word with its function words, in any language.

use std::ops::Range;

use bitflags::bitflags;
use compact_str::CompactString;

use super::cues::Cues;
use super::entity::EntityType;
use super::language::{Class, Language};
use super::pattern::Voice;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    Entity(EntityType),
    Pronoun,
    Verb,
    Adjective,
    /// Anything that neither fills a slot nor stands in a pattern.
    #[default]
    Other,
}

/// What a phrase is to its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    Subject,
    Object,
    /// Joined by a preposition or a particle.
    Oblique,
    /// "France's", "French", "of France", フランスの.
    Owner,
    /// Another description of the same thing; a title is one.
    Apposition,
    /// The number before a noun.
    Quantity,
    Conjunct,
    /// A clause that describes a noun.
    Relative,
    /// A clause that is said, thought or denied.
    Complement,
    /// A verb that completes another and shares its subject.
    Open,
    /// An adverbial clause.
    Clause,
    #[default]
    Loose,
}

bitflags! {
    /// What function words and inflection say of a phrase, besides voice and cues.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Marks: u16 {
        /// Possible, planned or asked, and so no fact.
        const HEDGED = 1;
        /// An "if" clause, which hedges its parent too.
        const CONDITION = 1 << 1;
        /// It has a tense of its own.
        const FINITE = 1 << 2;
        /// A noun or adjective with a copula.
        const COPULAR = 1 << 3;
        const PLURAL = 1 << 4;
        /// A name that stands before a noun, as "French" does in "French president".
        const ATTRIBUTIVE = 1 << 5;
        /// An infinitive with "to".
        const INFINITIVE = 1 << 6;
        /// A past participle with no auxiliary.
        const PARTICIPLE = 1 << 7;
        /// A pronoun such as "who" or "which".
        const RELATIVE = 1 << 8;
        /// One example of its parent: "rivers such as the Nile".
        const EXAMPLE = 1 << 9;
        /// A predicate that has become the subject of its own subject.
        const INVERTED = 1 << 12;
        /// With "can".
        const ABLE = 1 << 10;
        /// A name that is an adjective, such as "Republican".
        const ADJECTIVAL = 1 << 11;
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Phrase {
    /// The content words.
    pub tokens: Range<usize>,
    pub kind: Kind,
    /// How it stands in a pattern as a predicate: lemmas in lower case.
    pub lemma: CompactString,
    /// How the input spells it.
    pub spelling: CompactString,
    /// The full name, where the spelling is a short one.
    pub full_name: Option<CompactString>,
    /// The classes of the head word.
    pub class: Class,
    pub voice: Voice,
    pub marks: Marks,
    pub cues: Cues,
    pub parent: Option<usize>,
    pub role: Role,
    /// Its preposition or case particle.
    pub marker: CompactString,
}

impl Phrase {
    pub fn entity_type(&self) -> Option<EntityType> {
        match self.kind {
            Kind::Entity(kind) => Some(kind),
            _ => None,
        }
    }

    pub fn is_name(&self) -> bool {
        self.entity_type().is_some_and(EntityType::is_name)
    }

    pub fn is_place(&self) -> bool {
        self.entity_type().is_some_and(EntityType::is_place)
    }

    /// Whether it is a date or a number.
    pub fn is_value(&self) -> bool {
        self.entity_type().is_some_and(EntityType::is_value)
    }

    /// Whether it is a common noun.
    pub fn is_noun(&self) -> bool {
        self.kind == Kind::Entity(EntityType::Noun)
    }

    /// Whether it heads a clause.
    pub fn is_predicate(&self) -> bool {
        self.kind == Kind::Verb || self.has(Marks::COPULAR)
    }

    pub fn is(&self, class: Class) -> bool {
        self.class.intersects(class)
    }

    pub fn has(&self, marks: Marks) -> bool {
        self.marks.intersects(marks)
    }

    pub fn attach(&mut self, parent: usize, role: Role) {
        (self.parent, self.role) = (Some(parent), role);
    }
}

/// A sentence as phrases, in the order of the text.
#[derive(Debug, Default)]
pub(super) struct PhraseTree {
    pub phrases: Vec<Phrase>,
    pub language: Language,
    /// Whether a time expression stands anywhere in it.
    pub has_time: bool,
    /// Whether its lists pair off: "A and B won gold and silver respectively".
    pub respectively: bool,
}
