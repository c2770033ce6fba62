//! Every pattern as an OWL property.
//!
//! A group is a statistical guess, so it is told in annotations: `owl:equivalentProperty` would let
//! a reasoner carry facts, and being functional, from one pattern to another.

use std::io::{self, Write};

use oxrdf::Literal;

use super::rdf::{Namespace, Turtle, is_functional, term};
use super::{CHUNK, Written, in_parallel, patterns};
use crate::corpus::Result;
use crate::corpus::counts::Counts;
use crate::corpus::model::Model;
use crate::corpus::queries::pooling::Slot;
use crate::corpus::queries::resolve::Resolved;
use crate::corpus::queries::sources::Sources;
use crate::count::Side;
use crate::extract::PatternId;
use crate::facts::Nature;

const ANNOTATIONS: [(&str, &str); 6] = [
    ("kankei:mentions", "How often the corpus says it."),
    ("kankei:paraphraseOf", "The most frequent pattern that seems to mean the same."),
    ("kankei:inverseParaphraseOf", "The same, where it does so with X and Y swapped."),
    ("kankei:status", "Whether a statement holds: current, superseded, past, disputed or unknown."),
    ("kankei:firstSeen", "The date of the first document that has a statement."),
    ("kankei:lastSeen", "The date of the last one."),
];

struct Property {
    id: PatternId,
    text: String,
    mentions: u64,
    natures: [Nature; 2],
    /// The first pattern of its group, with the slot there that is its own X.
    first: Option<Slot>,
}

pub(super) fn write(
    model: &Model,
    counts: &Counts<'_>,
    names: &Namespace,
    out: &mut dyn Write,
) -> Written {
    let (sources, mut turtle) = (Sources::new(counts, Some(model), None), Turtle::new(names, out));
    for (name, meaning) in ANNOTATIONS {
        turtle.say(&term(name), &term("rdf:type"), &term("owl:AnnotationProperty"))?;
        turtle.say(&term(name), &term("rdfs:comment"), &Literal::from(meaning))?;
    }
    let describe = |pattern: &Resolved| {
        Ok(Property {
            id: pattern.id,
            text: pattern.counts.pattern.text(),
            mentions: pattern.counts.count,
            natures: sources.natures(pattern)?,
            first: sources.group((pattern.id, Side::X)).first().map(|&(first, _)| first),
        })
    };
    in_parallel(
        patterns::all(model, counts),
        CHUNK,
        |patterns| patterns.iter().map(describe).collect::<Result<Vec<_>>>(),
        |properties| properties.iter().try_for_each(|property| property.write(names, &mut turtle)),
    )?;
    Ok(turtle.finish()?)
}

impl Property {
    fn write(&self, names: &Namespace, turtle: &mut Turtle<'_>) -> io::Result<()> {
        let (iri, [forward, backward]) = (names.pattern(self.id), self.natures.map(is_functional));
        let classes = [
            ("owl:ObjectProperty", true),
            ("owl:FunctionalProperty", forward),
            ("owl:InverseFunctionalProperty", backward),
        ];
        for (class, _) in classes.into_iter().filter(|&(_, holds)| holds) {
            turtle.say(&iri, &term("rdf:type"), &term(class))?;
        }
        turtle.label(&iri, &self.text)?;
        if let Some((first, side)) = self.first.filter(|&(first, _)| first != self.id) {
            let link = ["kankei:paraphraseOf", "kankei:inverseParaphraseOf"][side as usize];
            turtle.say(&iri, &term(link), &names.pattern(first))?;
        }
        turtle.say(&iri, &term("kankei:mentions"), &Literal::from(self.mentions))
    }
}
