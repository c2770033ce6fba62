//! Finds the paths between entities that pass through a predicate, and words them as patterns.

use compact_str::CompactString;
use smallvec::SmallVec;

use super::cues::Cues;
use super::entity::{EntityType, fold};
use super::graph::{Argument, Graph};
use super::language::{Class, Language, japanese};
use super::outline;
use super::pattern::{Pattern, Piece, Voice};
use super::phrase::{Kind, Marks, Phrase, Role};

/// The most content words between a predicate and a slot.
const MAX_ARM_WORDS: usize = 2;
/// The most ways from one predicate to entities, and the most mentions of one predicate.
const MAX_ARMS: usize = 64;
const MAX_MENTIONS: usize = 256;

/// A path that was found: its pattern, and the phrases in its slots.
pub(super) struct Path<'a> {
    pub pattern: &'a Pattern,
    pub slots: [usize; 2],
    pub cues: Cues,
}

/// The way from a predicate down to an entity.
#[derive(Clone)]
struct Arm<'g> {
    /// The role of the first step.
    role: Role,
    /// The content words on the way, each after its marker.
    through: SmallVec<[(&'g str, usize); MAX_ARM_WORDS]>,
    marker: &'g str,
    entity: usize,
    /// The entity's place in its list, if it is in one.
    listed: Option<usize>,
    plural: bool,
}

impl<'g> Arm<'g> {
    fn direct(entity: usize, marker: &'g str) -> Self {
        Self {
            role: Role::Oblique,
            through: SmallVec::new(),
            marker,
            entity,
            listed: None,
            plural: false,
        }
    }

    fn first_marker(&self) -> &'g str {
        self.through.first().map_or(self.marker, |&(marker, _)| marker)
    }
}

pub(super) struct Paths<'g, F> {
    graph: &'g Graph<'g>,
    language: Language,
    respectively: bool,
    pattern: &'g mut Pattern,
    emit: F,
    /// The phrases that a path has joined, as long as the sentence is short enough to outline.
    joined: SmallVec<[[usize; 2]; 8]>,
    budget: usize,
    dropped: u64,
}

/// Calls `emit` for each path, and returns how many were dropped for the bounds.
pub(super) fn find(
    graph: &Graph<'_>,
    language: Language,
    respectively: bool,
    pattern: &mut Pattern,
    emit: impl FnMut(Path<'_>),
) -> u64 {
    let mut paths = Paths {
        graph,
        language,
        respectively,
        pattern,
        emit,
        joined: SmallVec::new(),
        budget: 0,
        dropped: 0,
    };
    for top in 0..graph.phrases.len() {
        paths.budget = MAX_MENTIONS;
        paths.through(top);
    }
    if language == Language::English {
        paths.through_outline();
    }
    paths.dropped + graph.dropped
}

impl<'g, F: FnMut(Path<'_>)> Paths<'g, F> {
    fn phrase(&self, at: usize) -> &'g Phrase {
        &self.graph.phrases[at]
    }

    fn through(&mut self, top: usize) {
        let (phrase, node) = (self.phrase(top), &self.graph.nodes[top]);
        if !node.stated
            || phrase.kind == Kind::Verb
                && self.graph.grammar.head_final
                && phrase.is(Class::ADJUNCT)
        {
            return;
        }
        match phrase.kind {
            Kind::Verb if self.graph.grammar.head_final => self.through_final_verb(top),
            Kind::Verb => self.through_verb(top),
            Kind::Entity(_) | Kind::Adjective if node.subject.is_some() => {
                self.through_predicate(top)
            }
            Kind::Entity(EntityType::Noun)
                if phrase.has(Marks::COPULAR) && !self.graph.grammar.head_final =>
            {
                self.through_existence(top)
            }
            Kind::Entity(EntityType::Noun) if !self.graph.grammar.head_final => {
                self.through_noun(top)
            }
            _ => {}
        }
        if phrase.is_name() && self.language == Language::English {
            self.through_names(top);
        }
    }

    /// The subject with each other argument, and the object with each oblique.
    fn through_verb(&mut self, top: usize) {
        let verb = self.phrase(top);
        let (subjects, others) = (self.subject_arms(top), self.verb_arms(top, &SmallVec::new()));
        for (x, y) in itertools::iproduct!(&subjects, &others) {
            let deep = x.through.len() + y.through.len();
            if x.through.is_empty() || deep <= MAX_ARM_WORDS && !self.phrase(y.entity).is_noun() {
                self.emit(top, Piece::Verb(verb.voice, &verb.lemma), None, x, y);
            }
        }
        // "extradited X to Y" has no subject on its path, and reads as "X was extradited to Y".
        let named = |arm: &&Arm<'_>| !self.phrase(arm.entity).is_noun();
        let objects: Vec<_> = others
            .iter()
            .filter(|arm| arm.role == Role::Object && arm.through.is_empty())
            .filter(named)
            .collect();
        if objects.is_empty()
            || verb.voice.contains(Voice::PASSIVE)
            || verb.is(Class::STATIVE) && verb.lemma == "have"
        {
            return;
        }
        let obliques =
            self.arms(top, |argument| argument.role == Role::Oblique && argument.marker != "by");
        for (x, y) in itertools::iproduct!(objects, &obliques) {
            if self.phrase(x.entity).is_name() && y.through.len() <= 1 {
                let x = Arm { marker: "", ..x.clone() };
                self.emit(top, Piece::Verb(verb.voice | Voice::PASSIVE, &verb.lemma), None, &x, y);
            }
        }
    }

    /// The subject of a Japanese verb with each other case, and the cases that go together.
    fn through_final_verb(&mut self, top: usize) {
        let verb = self.phrase(top);
        let mut arms = self.subject_arms(top);
        // What stands with と or で before a verb of saying mostly belongs to what is said.
        let is_said = |argument: &Argument| {
            verb.is(Class::SAYING) && matches!(argument.marker.as_str(), "と" | "で")
        };
        arms.extend(self.arms(top, |argument| !is_said(argument)));
        arms.sort_by_key(|arm| (japanese::case_rank(arm.first_marker()), arm.first_marker()));
        for (at, x) in arms.iter().enumerate() {
            for y in &arms[at + 1..] {
                let cases = [x.first_marker(), y.first_marker()];
                let [x_kind, y_kind] = [x, y].map(|arm| self.phrase(arm.entity).entity_type());
                let names = [x_kind, y_kind]
                    .iter()
                    .flatten()
                    .all(|&kind| kind.is_name() && kind != EntityType::Group);
                // Between names, XがYで獲得する says too little: it takes its 金メダルを.
                let object = self
                    .common_object(top)
                    .filter(|_| !cases.contains(&"を") && (names || verb.is(Class::LIGHT)));
                let words = x.through.len() + y.through.len();
                let empty = verb.is(Class::EMPTY_VERB)
                    && object.is_none()
                    && !japanese::completes(&verb.lemma, cases);
                // で has many senses. With a name that is no place, it needs the object to say which.
                let vague = |arm: &Arm<'_>, kind| {
                    arm.first_marker() == "で"
                        && arm.through.is_empty()
                        && matches!(
                            kind,
                            Some(
                                EntityType::Name
                                    | EntityType::Organization
                                    | EntityType::Person
                                    | EntityType::Work
                            )
                        )
                };
                let whole = object.is_some()
                    || verb.voice.contains(Voice::PASSIVE)
                    || verb.is(Class::GAP_DE);
                let formal = object.is_some_and(|object| {
                    self.phrase(object.phrase).is(Class::VAGUE) || verb.lemma == "なる"
                });
                let empty = empty || formal || vague(x, x_kind) || vague(y, y_kind) && !whole;
                if japanese::go_together(cases) && !empty && (words == 0 || words == 1 && names) {
                    self.emit(top, Piece::Verb(verb.voice, &verb.lemma), object, x, y);
                }
            }
        }
    }

    /// "X is the president of Y", from a copula, an apposition or a title; or plain "X is Y".
    fn through_predicate(&mut self, top: usize) {
        let predicate = self.phrase(top);
        let mut subjects = self.subject_arms(top);
        subjects.retain(|arm| arm.through.is_empty());
        let voice = predicate.voice & Voice::NEGATED;
        let (graph, mut others) = (self.graph, Vec::new());
        if predicate.is_noun() || predicate.kind == Kind::Adjective {
            others = self.arms(top, |argument| is_own(graph, top, argument));
            others.retain(|arm| arm.through.len() <= 1);
        }
        if graph.grammar.head_final {
            // 首相と公明党の代表 is two people more often than one with two posts.
            others.retain(|arm| {
                !predicate.is(Class::VAGUE)
                    && (arm.listed.is_none() || graph.phrases[arm.entity].role != Role::Conjunct)
            });
        }
        for (x, y) in itertools::iproduct!(&subjects, &others) {
            let piece = if predicate.is_noun() { Piece::Predicate } else { Piece::Quality };
            if y.through.is_empty() && describes(self.phrase(y.entity), predicate) {
                // "X is a Y film"
                let y = Arm { through: smallvec::smallvec![("", top)], ..y.clone() };
                self.emit(top, Piece::Predicate(voice, ""), None, x, &y);
            } else {
                self.emit(top, piece(voice, &predicate.lemma), None, x, y);
            }
        }
        let owned = others
            .iter()
            .any(|arm| arm.role == Role::Owner && !self.phrase(arm.entity).has(Marks::ATTRIBUTIVE));
        // 「…」だ quotes, and 国立競技場であった試合 is a match that took place there.
        let quoted = self.graph.grammar.head_final
            && (predicate.kind == Kind::Entity(EntityType::Work)
                || predicate.is_name()
                    && predicate.role == Role::Relative
                    && predicate.cues.contains(Cues::PAST));
        if predicate.entity_type().is_some() && !predicate.is(Class::VAGUE) && !owned && !quoted {
            let y = Arm::direct(top, "");
            let defined = |x: &&Arm<'_>| {
                let subject = &graph.phrases[x.entity];
                subject.is_name()
                    || !subject.cues.contains(Cues::DEFINITE) && predicate.has(Marks::COPULAR)
            };
            for x in subjects.iter().filter(defined) {
                self.emit(top, Piece::Predicate(voice, ""), None, x, &y);
            }
        }
    }

    /// "There is a castle in Osaka" says "X is in Y".
    fn through_existence(&mut self, top: usize) {
        let noun = self.phrase(top);
        let inverted = noun.has(Marks::INVERTED) || noun.is(Class::VAGUE);
        let places =
            self.arms(top, |argument| !inverted && matches!(argument.marker.as_str(), "in" | "at"));
        for y in places.iter().filter(|y| y.through.is_empty()) {
            self.emit(
                top,
                Piece::Verb(noun.voice & Voice::NEGATED, "be"),
                None,
                &Arm::direct(top, ""),
                y,
            );
        }
    }

    /// "Google's acquisition of YouTube", "the French embassy in Rome".
    fn through_noun(&mut self, top: usize) {
        let noun = self.phrase(top);
        if self.graph.nodes[top].arguments.len() < 2 || noun.is(Class::VAGUE | Class::SUPPOSITION) {
            return;
        }
        let mut arms = self.arms(top, |argument| argument.role != Role::Open);
        arms.retain(|arm| arm.through.is_empty() && self.phrase(arm.entity).is_name());
        let words = noun_words(noun);
        for (x, y) in itertools::iproduct!(&arms, &arms) {
            let owner = self.phrase(x.entity);
            let owns = !owner.has(Marks::ATTRIBUTIVE)
                || matches!(owner.entity_type(), Some(EntityType::Organization))
                || super::rules::is_country(owner);
            let of_kind = y.role == Role::Owner && noun.is(Class::KIND);
            if x.role == Role::Owner && x.entity < top && y.entity > top && owns && !of_kind {
                let x = Arm { marker: "", ..x.clone() };
                self.emit(top, Piece::Noun(&words), None, &x, y);
            }
        }
    }

    /// Two names with no verb: "Lyon, France", "the Louvre in Paris", "Emma by Jane Austen".
    fn through_names(&mut self, second: usize) {
        use EntityType::{Event, Facility, Name, Organization, Person, Place, Work};
        let other = self.phrase(second);
        let Some(first) = other.parent.filter(|&first| first < second) else { return };
        let thing = self.phrase(first);
        let adjacent = first + 1 == second && !self.graph.nodes[second].listed;
        let marker = match (thing.entity_type(), other.role, other.marker.as_str()) {
            (Some(Facility | Place), Role::Apposition, _) if other.is_place() && adjacent => "in",
            (Some(Facility | Place | Name | Event), Role::Oblique, marker @ ("in" | "near"))
                if other.is_place() =>
            {
                marker
            }
            (Some(Facility | Name), Role::Oblique, marker @ ("across" | "over" | "along"))
                if other.is_name() =>
            {
                marker
            }
            (Some(Person), Role::Oblique, "from") if other.is_place() => "from",
            (Some(Work | Name), Role::Oblique, "by")
                if matches!(other.entity_type(), Some(Person | Organization | Name)) =>
            {
                "by"
            }
            _ => return,
        };
        if !super::rules::is_country(thing) {
            self.emit(
                second,
                Piece::Verb(Voice::empty(), "be"),
                None,
                &Arm::direct(first, ""),
                &Arm::direct(second, marker),
            );
        }
    }

    fn through_outline(&mut self) {
        let Some(slots) = outline::ends(self.graph) else { return };
        let [x, y] = slots.map(|slot| self.graph.referent(slot));
        if x == y || self.joined.contains(&[x, y]) || self.joined.contains(&[y, x]) {
            return;
        }
        self.pattern.restart(self.language);
        outline::word(self.graph, slots, self.pattern);
        let is_dated =
            slots.iter().any(|&slot| self.phrase(slot).kind == Kind::Entity(EntityType::Date));
        self.pattern.extend(is_dated.then_some(Piece::Dated));
        let cues = self.graph.phrases.iter().map(|phrase| phrase.cues - Cues::VERBLESS).collect();
        (self.emit)(Path { pattern: self.pattern, slots, cues });
    }

    fn common_object(&self, verb: usize) -> Option<&'g Argument> {
        let object = self.graph.argument(verb, Role::Object)?;
        let phrase = self.phrase(self.graph.referent(object.phrase));
        (phrase.is_noun() || phrase.kind == Kind::Adjective).then_some(object)
    }

    fn subject_arms(&mut self, top: usize) -> Vec<Arm<'g>> {
        let mut arms = Vec::new();
        if let Some(subject) = &self.graph.nodes[top].subject {
            self.reach(subject, Role::Subject, &SmallVec::new(), &mut arms);
        }
        arms
    }

    fn arms(&mut self, top: usize, wanted: impl Fn(&Argument) -> bool) -> Vec<Arm<'g>> {
        let mut arms = Vec::new();
        for argument in self.graph.nodes[top].arguments.iter().filter(|argument| wanted(argument)) {
            self.reach(argument, argument.role, &SmallVec::new(), &mut arms);
        }
        arms
    }

    /// An oblique is read behind the verb's object: "took part in Y", "imposed sanctions on Y".
    /// A named object is read as Z, since "X defeated in Y" would say something else.
    fn verb_arms(&mut self, verb: usize, through: &Through<'g>) -> Vec<Arm<'g>> {
        let mut arms = Vec::new();
        let object = self.graph.argument(verb, Role::Object);
        let is_value = |object: &&Argument| self.phrase(object.phrase).is_value();
        let object = object
            .filter(|object| !is_value(object) && self.phrase(object.phrase).kind != Kind::Other);
        for argument in &self.graph.nodes[verb].arguments {
            let mut through = through.clone();
            match (object, self.common_object(verb)) {
                (None, _) => {}
                (Some(object), _) if object.phrase == argument.phrase => {}
                // "named Ann president of Acme" is about Ann, and "urged Ann to leave" too.
                _ if argument.role != Role::Oblique => continue,
                (_, Some(noun)) if through.len() < MAX_ARM_WORDS => through.push(("", noun.phrase)),
                (Some(name), None)
                    if through.is_empty()
                        && !self.phrase(self.graph.referent(argument.phrase)).is_noun() =>
                {
                    through.push(("", self.graph.referent(name.phrase)));
                }
                _ => continue,
            }
            self.reach(argument, argument.role, &through, &mut arms);
        }
        arms
    }

    /// Adds the arms that start at an argument.
    fn reach(
        &mut self,
        argument: &'g Argument,
        role: Role,
        through: &Through<'g>,
        arms: &mut Vec<Arm<'g>>,
    ) {
        let graph = self.graph;
        let marker = argument.marker.as_str();
        let members = members(graph, argument);
        for (place, &member) in members.iter().enumerate() {
            if arms.len() >= MAX_ARMS {
                self.dropped += (members.len() - place) as u64;
                return;
            }
            let (phrase, node) = (self.phrase(member), &graph.nodes[member]);
            let mut entity = graph.referent(member);
            // Where a path can go no further, "the Antares rocket" is "Antares".
            let label = node
                .arguments
                .iter()
                .map(|owner| owner.phrase)
                .find(|&owner| is_label(self.phrase(owner)));
            if entity == member
                && phrase.is_noun()
                && !phrase.has(Marks::PLURAL)
                && !through.is_empty()
                && !self.may_pass(phrase, through)
            {
                entity = label.unwrap_or(member);
            }
            if self.may_fill(entity, marker, through) {
                let listed = (node.listed || graph.nodes[entity].listed).then_some(place);
                let plural = phrase.has(Marks::PLURAL | Marks::EXAMPLE);
                arms.push(Arm { role, through: through.clone(), marker, entity, listed, plural });
            }
            if entity != member || through.len() >= MAX_ARM_WORDS || node.arguments.is_empty() {
                continue;
            }
            let mut deeper = through.clone();
            deeper.push((marker, member));
            if phrase.kind == Kind::Verb && argument.role == Role::Open {
                arms.extend(
                    self.verb_arms(member, &deeper).into_iter().map(|arm| Arm { role, ..arm }),
                );
            } else if phrase.is_noun()
                && !phrase.has(Marks::HEDGED)
                && self.may_pass(phrase, through)
            {
                let leads_on = |next: &&Argument| match next.role {
                    Role::Owner => true,
                    Role::Oblique => {
                        role != Role::Subject || matches!(next.marker.as_str(), "in" | "by" | "for")
                    }
                    _ => false,
                };
                for next in node.arguments.iter().filter(leads_on) {
                    if is_own(graph, member, next) {
                        self.reach(next, role, &deeper, arms);
                    }
                }
            }
        }
    }

    /// A path through two nouns is mostly junk, unless the second is an office or a kind of place.
    fn may_pass(&self, noun: &Phrase, through: &Through<'_>) -> bool {
        if self.graph.grammar.head_final {
            return through.is_empty() && !noun.is(Class::VAGUE);
        }
        let after_verb = through.iter().all(|&(_, at)| self.phrase(at).kind == Kind::Verb);
        let in_subject =
            through.first().is_some_and(|&(_, at)| self.phrase(at).role == Role::Subject);
        after_verb || noun.is(Class::TITLE | Class::SOLE | Class::KIND) && !in_subject
    }

    /// A common noun fills a slot only close to the predicate, where it is what the clause is about.
    fn may_fill(&self, entity: usize, marker: &str, through: &Through<'_>) -> bool {
        let phrase = self.phrase(entity);
        let behind_verb_or_object = |&(marker, at): &(&str, usize)| {
            self.phrase(at).kind == Kind::Verb
                || self.phrase(at).role == Role::Object && marker.is_empty()
        };
        match phrase.kind {
            Kind::Entity(EntityType::Noun) => {
                !phrase.is(Class::VAGUE)
                    && !phrase.has(Marks::ATTRIBUTIVE)
                    && through.len() <= 1
                    && (through.iter().all(behind_verb_or_object) || marker == "of")
            }
            // "Republican" in "Republican senator" names nothing; a country's adjective does.
            Kind::Entity(_) if phrase.marks.contains(Marks::ATTRIBUTIVE | Marks::ADJECTIVAL) => {
                super::rules::is_country(phrase)
            }
            Kind::Entity(EntityType::Date) => !phrase.has(Marks::ATTRIBUTIVE) && marker != "の",
            Kind::Entity(_) => true,
            _ => false,
        }
    }

    fn emit(
        &mut self,
        top: usize,
        predicate: Piece<'_>,
        object: Option<&Argument>,
        x: &Arm<'g>,
        y: &Arm<'g>,
    ) {
        let kinds = [x, y].map(|arm| self.phrase(arm.entity).entity_type());
        let crossed = self.respectively && x.listed.zip(y.listed).is_some_and(|(a, b)| a != b);
        let values = kinds.map(|kind| kind.is_some_and(EntityType::is_value));
        let names = kinds.map(|kind| kind.is_some_and(EntityType::is_name));
        // A number or a date is worth keeping only as a property, or as a fact about a name.
        let about_name = |value: usize| {
            names[1 - value]
                || !matches!(predicate, Piece::Verb(..))
                || self.phrase(top).is(Class::STATIVE)
        };
        if x.entity == y.entity
            || crossed
            || values[0] && (values[1] || !about_name(0))
            || values[1] && !about_name(1)
        {
            return;
        }
        if self.budget == 0 {
            self.dropped += 1;
            return;
        }
        self.budget -= 1;
        if self.graph.phrases.len() <= outline::MAX_PHRASES {
            self.joined.push([x.entity, y.entity]);
        }
        self.word(predicate, object, x, y);
        if kinds.contains(&Some(EntityType::Date)) {
            self.pattern.extend([Piece::Dated]);
        }
        let cues = self.cues(top, x, y);
        (self.emit)(Path { pattern: self.pattern, slots: [x.entity, y.entity], cues });
    }

    /// Lays the pieces out in the language's order.
    fn word(&mut self, predicate: Piece<'_>, object: Option<&Argument>, x: &Arm<'g>, y: &Arm<'g>) {
        let (phrases, pattern) = (&*self.graph.phrases, &mut *self.pattern);
        pattern.restart(self.language);
        let push_word = |pattern: &mut Pattern, at: usize| {
            let (phrase, voice) = (&phrases[at], phrases[at].voice);
            match phrase.kind {
                Kind::Verb if phrase.has(Marks::INFINITIVE) => {
                    pattern.extend([Piece::Infinitive(voice, &phrase.lemma)])
                }
                Kind::Verb => pattern.extend([Piece::Gerund(voice, &phrase.lemma)]),
                _ if phrase.is_name() || phrase.kind == Kind::Pronoun => {
                    pattern.extend([Piece::Noun("Z")])
                }
                _ => pattern.extend([Piece::Noun(&noun_words(phrase))]),
            }
        };
        if self.graph.grammar.head_final {
            for (slot, arm) in [(Piece::X, x), (Piece::Y, y)] {
                pattern.extend([slot, Piece::Marker(arm.marker)]);
                for &(marker, at) in arm.through.iter().rev() {
                    push_word(pattern, at);
                    pattern.extend([Piece::Marker(marker)]);
                }
            }
            if let Some(object) = object {
                push_word(pattern, object.phrase);
                pattern.extend([Piece::Marker(&object.marker)]);
            }
            pattern.extend([predicate]);
            return;
        }
        let describes = |arm: &Arm<'_>| {
            arm.through
                .last()
                .is_some_and(|&(_, noun)| describes(&phrases[arm.entity], &phrases[noun]))
        };
        match x.through.first() {
            Some(&(_, noun)) if x.marker != "of" => {
                push_word(pattern, noun);
                pattern.extend([Piece::Marker(x.marker), Piece::X]);
            }
            Some(&(_, noun)) => {
                pattern.extend(
                    [Piece::X].into_iter().chain((!describes(x)).then_some(Piece::Possessive)),
                );
                push_word(pattern, noun);
            }
            None if matches!(predicate, Piece::Noun(_)) => {
                pattern.extend([Piece::X, Piece::Possessive])
            }
            None => pattern.extend([Piece::X]),
        }
        pattern.extend([predicate]);
        for (step, &(marker, at)) in (1..).zip(&y.through) {
            let slot = (step == y.through.len() && describes(y)).then_some(Piece::Y);
            pattern.extend([Piece::Marker(marker)].into_iter().chain(slot));
            push_word(pattern, at);
        }
        if !describes(y) {
            pattern.extend([Piece::Marker(y.marker), Piece::Y]);
        }
    }

    fn cues(&self, top: usize, x: &Arm<'g>, y: &Arm<'g>) -> Cues {
        let predicate = self.phrase(top);
        let of_nouns = Cues::DEFINITE | Cues::INDEFINITE;
        let mut cues = if predicate.is_name() { predicate.cues - of_nouns } else { predicate.cues };
        let words = x.through.iter().chain(&y.through).map(|&(_, at)| self.phrase(at));
        for noun in words.chain([predicate]).filter(|phrase| phrase.is_noun()) {
            cues |= noun.cues - Cues::PAST - Cues::VERBLESS;
            if noun.has(Marks::PLURAL) {
                cues |= Cues::PLURAL_NOUN;
            }
        }
        cues.set(Cues::X_COORDINATED, x.listed.is_some());
        cues.set(Cues::Y_COORDINATED, y.listed.is_some());
        cues.set(Cues::X_PLURAL, x.plural);
        cues.set(Cues::Y_PLURAL, y.plural);
        cues
    }
}

type Through<'g> = SmallVec<[(&'g str, usize); MAX_ARM_WORDS]>;

/// The phrases that an argument stands for, in the order of the text.
fn members(graph: &Graph<'_>, argument: &Argument) -> SmallVec<[usize; 4]> {
    let mut members = SmallVec::new();
    let mut add = |argument: &Argument| {
        members.push(argument.phrase);
        if argument.whole_list {
            members.extend_from_slice(&graph.nodes[argument.phrase].conjuncts);
        }
    };
    // "The rivers Nile and Congo" are both.
    match &graph.nodes[argument.phrase].stands_for {
        Some(names) if names.whole_list && graph.nodes[argument.phrase].conjuncts.is_empty() => {
            add(names)
        }
        _ => add(argument),
    }
    members.sort_unstable();
    members
}

/// A noun on the way keeps its number: "imposed sanctions on".
pub(super) fn noun_words(phrase: &Phrase) -> CompactString {
    let inflected = phrase.has(Marks::PLURAL) && phrase.spelling.is_ascii();
    if !inflected {
        return phrase.lemma.clone();
    }
    let words = phrase.lemma.matches(' ').count();
    let start = phrase.spelling.rmatch_indices(' ').nth(words).map_or(0, |(space, _)| space + 1);
    fold(&phrase.spelling[start..])
}

/// A name before a noun that may be that noun's own name.
fn is_label(owner: &Phrase) -> bool {
    owner.is_name()
        && owner.has(Marks::ATTRIBUTIVE)
        && !owner.is_place()
        && !owner.has(Marks::ADJECTIVAL)
}

/// "The American president of Acme" is no president of America.
fn is_own(graph: &Graph<'_>, noun: usize, argument: &Argument) -> bool {
    let is_of = |other: &Argument| other.role == Role::Owner && other.phrase > noun;
    let attributive = graph.phrases[argument.phrase].has(Marks::ATTRIBUTIVE);
    argument.role != Role::Open && !(attributive && graph.nodes[noun].arguments.iter().any(is_of))
}

/// "French president" is "president of France", but a "Falcon rocket" is no rocket of Falcon.
fn describes(name: &Phrase, noun: &Phrase) -> bool {
    let office = noun.is(Class::TITLE | Class::SOLE | Class::KIND) && !name.has(Marks::ADJECTIVAL);
    name.has(Marks::ATTRIBUTIVE)
        && name.role == Role::Owner
        && noun.is_noun()
        && !office
        && !super::rules::is_country(name)
}
