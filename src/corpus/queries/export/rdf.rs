//! The names that the Turtle exports share, and their writer.

use std::fmt::Write as _;
use std::io::{self, Write};

use oxrdf::{Literal, NamedNode, NamedOrBlankNodeRef, TermRef, TripleRef};
use oxttl::TurtleSerializer;
use oxttl::turtle::WriterTurtleSerializer;

use crate::corpus::{Error, Result};
use crate::extract::{EntityId, PatternId};
use crate::facts::Nature;

const PREFIXES: [(&str, &str); 5] = [
    ("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ("rdfs", "http://www.w3.org/2000/01/rdf-schema#"),
    ("owl", "http://www.w3.org/2002/07/owl#"),
    ("xsd", "http://www.w3.org/2001/XMLSchema#"),
    ("kankei", "urn:kankei:terms#"),
];

/// What the IRIs of a corpus's entities and patterns start with.
pub struct Namespace(String);

impl Namespace {
    /// The user's `base`, or else a URN of the corpus.
    pub fn new(corpus: &str, base: Option<String>) -> Result<Self> {
        let base = base.unwrap_or_else(|| format!("urn:kankei:{corpus}/"));
        if base.ends_with(['/', '#', ':']) && NamedNode::new(format!("{base}entity/a")).is_ok() {
            return Ok(Self(base));
        }
        let remedy =
            "base must be an absolute IRI that ends in / or #, such as https://example.org/kg/";
        Err(Error::Invalid(remedy.into()))
    }

    pub(super) fn pattern(&self, id: PatternId) -> NamedNode {
        NamedNode::new_unchecked(format!("{}pattern/{id}", self.0))
    }

    /// Readable, and never the same for two entities.
    pub(super) fn entity(&self, id: EntityId, name: &str) -> NamedNode {
        let mut iri = format!("{}entity/", self.0);
        for (at, letter) in name.char_indices() {
            // A step of only dots would mean a folder.
            if letter.is_alphanumeric() || letter == '-' || letter == '.' && at > 0 {
                iri.push(letter);
            } else if letter == ' ' {
                iri.push('_');
            } else {
                for byte in letter.encode_utf8(&mut [0; 4]).bytes() {
                    write!(iri, "%{byte:02X}").ok();
                }
            }
        }
        // "USA" in a triple is counted as the country, but a person of that name is not.
        if EntityId::of(name) != id {
            write!(iri, "~{:016x}", id.0).ok();
        }
        NamedNode::new_unchecked(iri)
    }
}

/// Whether a relation is an OWL functional property from one side. A value that can be replaced is
/// not: a reasoner that met the old one and the new would take them for one thing.
pub(super) fn is_functional(nature: Nature) -> bool {
    nature.permanent && nature.unique
}

/// A term of one of the vocabularies, such as `owl:ObjectProperty`.
pub(super) fn term(name: &str) -> NamedNode {
    let expanded = PREFIXES.iter().find_map(|(prefix, iri)| {
        Some([iri, name.strip_prefix(prefix)?.strip_prefix(':')?].concat())
    });
    NamedNode::new_unchecked(expanded.expect("the term has a known prefix"))
}

/// A date with the type of its precision.
pub(super) fn date(date: &str) -> Literal {
    let kind = ["xsd:gYear", "xsd:gYearMonth", "xsd:date"][date.matches('-').count()];
    Literal::new_typed_literal(date, term(kind))
}

pub(super) struct Turtle<'a>(WriterTurtleSerializer<&'a mut dyn Write>);

impl<'a> Turtle<'a> {
    pub fn new(names: &Namespace, out: &'a mut dyn Write) -> Self {
        let patterns = format!("{}pattern/", names.0);
        let mut prefixes = PREFIXES.into_iter().chain([("pattern", &*patterns)]);
        let style = prefixes
            .try_fold(TurtleSerializer::new(), |style, (name, iri)| style.with_prefix(name, iri));
        Self(style.expect("the namespace was checked").for_writer(out))
    }

    /// Writes one triple.
    pub fn say<'t>(
        &mut self,
        subject: impl Into<NamedOrBlankNodeRef<'t>>,
        predicate: &'t NamedNode,
        object: impl Into<TermRef<'t>>,
    ) -> io::Result<()> {
        self.0.serialize_triple(TripleRef::new(subject, predicate, object))
    }

    pub fn label(&mut self, subject: &NamedNode, text: &str) -> io::Result<()> {
        self.say(subject, &term("rdfs:label"), &Literal::from(text))
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.finish().map(drop)
    }
}
