//! The dependency labels of UD, of spaCy's English models, and of KNP, as one set.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Label {
    Subject,
    PassiveSubject,
    Object,
    IndirectObject,
    /// A noun with a preposition, under a verb or a noun.
    Oblique,
    Possessor,
    /// A part of a compound or of a name.
    Compound,
    Particle,
    Adjectival,
    Numeral,
    Apposition,
    Conjunct,
    Coordinator,
    RelativeClause,
    NounClause,
    AdverbialClause,
    Complement,
    OpenComplement,
    Case,
    Subordinator,
    Auxiliary,
    PassiveAuxiliary,
    CausativeAuxiliary,
    Copula,
    Determiner,
    Adverbial,
    /// A later word of a fixed expression.
    Fixed,
    /// spaCy hangs a noun under its preposition, where UD does the reverse.
    Preposition,
    PrepositionObject,
    /// spaCy hangs a predicate under its copula, where UD does the reverse.
    Attribute,
    #[default]
    Other,
}

impl Label {
    pub fn read(label: &str) -> Self {
        match label {
            "nsubjpass" | "nsubj:pass" => return Self::PassiveSubject,
            "auxpass" | "aux:pass" | "expl:pass" => return Self::PassiveAuxiliary,
            "aux:caus" => return Self::CausativeAuxiliary,
            "relcl" | "acl:relcl" => return Self::RelativeClause,
            "poss" | "nmod:poss" | "det:poss" => return Self::Possessor,
            "prt" | "compound:prt" => return Self::Particle,
            "nmod:desc" | "nmod:title" => return Self::Compound,
            _ => {}
        }
        match label.split(':').next().unwrap_or(label) {
            "nsubj" => Self::Subject,
            "obj" | "dobj" => Self::Object,
            "iobj" | "dative" => Self::IndirectObject,
            "obl" | "nmod" | "npadvmod" => Self::Oblique,
            "compound" | "flat" | "name" => Self::Compound,
            "amod" => Self::Adjectival,
            "nummod" | "quantmod" => Self::Numeral,
            "appos" | "A" => Self::Apposition,
            "conj" | "P" => Self::Conjunct,
            "cc" | "preconj" => Self::Coordinator,
            "acl" => Self::NounClause,
            "advcl" => Self::AdverbialClause,
            "ccomp" | "csubj" | "csubjpass" => Self::Complement,
            "xcomp" | "oprd" => Self::OpenComplement,
            "case" => Self::Case,
            "mark" => Self::Subordinator,
            "aux" => Self::Auxiliary,
            "cop" => Self::Copula,
            "det" | "predet" => Self::Determiner,
            "advmod" | "neg" => Self::Adverbial,
            "fixed" => Self::Fixed,
            "prep" | "agent" => Self::Preposition,
            "pobj" | "pcomp" => Self::PrepositionObject,
            "attr" | "acomp" => Self::Attribute,
            _ => Self::Other,
        }
    }

    /// Whether the word only says something about its head.
    pub fn is_functional(self) -> bool {
        use Label::*;
        matches!(
            self,
            Particle
                | Coordinator
                | Case
                | Subordinator
                | Auxiliary
                | PassiveAuxiliary
                | CausativeAuxiliary
                | Copula
                | Determiner
                | Adverbial
                | Fixed
                | Preposition
        )
    }
}
