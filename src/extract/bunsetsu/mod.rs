//! Builds phrases from Japanese bunsetsu. Roles come from particles and not from the parser's
//! labels, so that a lattice and a UD tree of one sentence give the same phrases.

mod chunks;
mod nouns;
mod tail;

use compact_str::{CompactString, format_compact};

use super::Sink;
use super::compounds::{Compounds, GENITIVE_SEPARATOR};
use super::cues::Cues;
use super::dependency::Label;
use super::entity::EntityType;
use super::language::{Class, Language};
use super::lexeme::{Form, Pos, Term};
use super::phrase::{Kind, Marks, Phrase, PhraseTree, Role};
use chunks::Chunk;
use nouns::{Nouns, Reader};
use tail::Ending;

/// One bunsetsu, read.
#[derive(Default)]
struct Bunsetsu {
    nouns: Nouns,
    ending: Ending,
    parent: Option<usize>,
    label: Label,
    ends_in_comma: bool,
    /// Whether a learned "AのB" has made it part of the next one.
    absorbed: bool,
}

pub(super) fn phrases(
    terms: &[Term<'_>],
    compounds: &Compounds,
    sink: &mut impl Sink,
) -> PhraseTree {
    let reader = Reader { terms, compounds };
    let mut all: Vec<Bunsetsu> =
        chunks::find(terms).iter().map(|chunk| read(&reader, chunk)).collect();
    find_bare_predicates(&mut all, terms);
    join_genitives(&mut all, compounds, sink);
    let is_time = |pair: &[Term<'_>]| {
        pair[0].is(Class::TIME) || pair[0].pos == Pos::Number && pair[1].is(Class::CALENDAR)
    };
    PhraseTree {
        phrases: link(all),
        language: Language::Japanese,
        has_time: terms.windows(2).any(is_time),
        respectively: terms.iter().any(|term| term.is(Class::RESPECTIVELY)),
    }
}

fn read(reader: &Reader<'_>, chunk: &Chunk) -> Bunsetsu {
    let terms = reader.terms;
    let mut tokens = chunk.tokens.clone();
    let ends_in_comma = matches!(terms[tokens.end - 1].text, "、" | "，" | ",");
    let mut bunsetsu =
        Bunsetsu { parent: chunk.parent, label: chunk.label, ends_in_comma, ..Bunsetsu::default() };
    bunsetsu.nouns.head.tokens = tokens.clone();
    tokens.start += tokens.clone().take_while(|&at| terms[at].pos == Pos::Punctuation).count();
    let mut run =
        tokens.start..tokens.start + tokens.clone().take_while(|&at| in_run(terms, at)).count();
    // What stands in brackets after a name is an aside.
    let aside = terms[run.end..tokens.end].iter().position(|term| matches!(term.text, "）" | ")"));
    let mut rest = run.end + aside.map_or(0, |close| close + 1)..tokens.end;
    if let Some(quoted) = &chunk.quoted {
        run.end = run.end.min(quoted.start - 1).max(run.start.min(quoted.start - 1));
        run.start = run.start.min(run.end);
        rest = quoted.end + 1..tokens.end;
        rest.start += rest.clone().take_while(|&at| in_run(terms, at)).count();
    }
    let predicate = terms[rest.clone()]
        .first()
        .filter(|word| matches!(word.pos, Pos::Verb | Pos::Adjective) || word.is(Class::DO));
    if let Some(word) =
        predicate.filter(|word| chunk.quoted.is_none() && (run.is_empty() || word.is(Class::DO)))
    {
        let noun = if run.is_empty() {
            CompactString::default()
        } else {
            reader.spell(run.end - 1..run.end)
        };
        bunsetsu.nouns.head = verb(&noun, word, &terms[rest.clone()], chunk);
        bunsetsu.ending = tail::of_predicate(&terms[rest], &mut bunsetsu.nouns.head);
        if word.pos == Pos::Adjective && word.is(Class::NEGATION) {
            // ない on its own is the negative of ある.
            bunsetsu.nouns.head.lemma = "ある".into();
        }
        return bunsetsu;
    }
    if !run.is_empty() {
        bunsetsu.nouns = reader.read(run.clone());
    }
    if let Some(quoted) = chunk.quoted.clone() {
        let is_plain = reader.is_plain_quotation(quoted.clone());
        let mut name = reader.phrase(quoted, Kind::Entity(EntityType::Work));
        name.class = Class::empty();
        match bunsetsu.nouns.head.is_noun() {
            true => bunsetsu.nouns.apposition = Some(name),
            false => {
                name.kind = if is_plain { Kind::Entity(EntityType::Noun) } else { name.kind };
                bunsetsu.nouns = Nouns { head: name, ..Nouns::default() }
            }
        }
    }
    bunsetsu.ending = tail::of_noun(&terms[rest], &mut bunsetsu.nouns.head);
    bunsetsu
}

fn in_run(terms: &[Term<'_>], at: usize) -> bool {
    let is_noun = |term: &Term<'_>| {
        matches!(
            term.pos,
            Pos::Noun | Pos::Proper | Pos::Pronoun | Pos::Number | Pos::Prefix | Pos::Suffix
        )
    };
    let joiner = matches!(terms[at].text, "・" | "＝" | "=" | "." | "．" | "-" | "－" | "＆" | "&");
    let named = terms[at].entity.is_some_and(EntityType::is_name)
        && !matches!(terms[at].pos, Pos::Adposition | Pos::Punctuation);
    // JUMAN takes the particle とか for a noun.
    (is_noun(&terms[at]) || named) && terms[at].text != "とか"
        || joiner && terms.get(at + 1).is_some_and(is_noun)
}

/// A verb or an adjective. 所属 and する are one verb, and so are 書き and 上げる.
fn verb(noun: &str, word: &Term<'_>, words: &[Term<'_>], chunk: &Chunk) -> Phrase {
    let second = words.get(1).filter(|next| {
        next.pos == Pos::Verb
            && next.class.is_empty()
            && !word.text.ends_with(['て', 'で'])
            && !word.is(Class::DO)
    });
    let lemma = match second {
        _ if word.is(Class::DO) && (!noun.is_empty() || word.lemma == "為る") => {
            format_compact!("{noun}する")
        }
        Some(second) => format_compact!("{}{}", word.text, second.lemma),
        None => word.lemma.clone(),
    };
    Phrase {
        tokens: chunk.tokens.clone(),
        kind: Kind::Verb,
        class: Class::of(&lemma),
        lemma,
        ..Phrase::default()
    }
}

/// News drops する and だ: 本田がミランに移籍。 A noun with cases under it is a predicate.
fn find_bare_predicates(all: &mut [Bunsetsu], terms: &[Term<'_>]) {
    for at in 0..all.len() {
        let (Some(parent), Ending::Case(_) | Ending::Topic) = (all[at].parent, all[at].ending)
        else {
            continue;
        };
        let is_subject = matches!(all[at].ending, Ending::Case("が") | Ending::Topic);
        let listing = all[at].ending == Ending::Case("と");
        let above = &mut all[parent];
        let head = &mut above.nouns.head;
        let last = &terms[head.tokens.end - 1];
        if head.is_predicate() || head.entity_type().is_none() || head.is(Class::VAGUE) || listing {
            continue;
        }
        let describes =
            head.is(Class::TITLE | Class::RELATIONAL) && above.nouns.apposition.is_none();
        let closes_clause = above.parent.is_none() || above.ends_in_comma;
        if above.ending == Ending::Bare
            && last.has(Form::VERBAL)
            && head.is_noun()
            && above.nouns.owner.is_none()
            && closes_clause
        {
            head.lemma = format_compact!("{}する", last.text);
            (head.kind, head.class) = (Kind::Verb, Class::of(&head.lemma));
            above.ending = Ending::Continuative;
        } else if is_subject
            && closes_clause
            && (above.ending == Ending::Bare && above.parent.is_none()
                || describes && matches!(above.ending, Ending::Bare | Ending::Case("で")))
        {
            head.marks |= Marks::COPULAR;
            above.ending = Ending::Continuative;
        }
    }
}

/// Reports the runs for learning, and joins the "AのB" that were learned: 道の駅.
fn join_genitives(all: &mut [Bunsetsu], compounds: &Compounds, sink: &mut impl Sink) {
    for at in 0..all.len() {
        let (earlier, rest) = all.split_at_mut(at);
        let right = &mut rest[0].nouns;
        if right.counted.is_empty() || right.head.kind == Kind::Verb {
            continue;
        }
        sink.noun_run(&right.counted);
        let Some(left) = earlier.last_mut().filter(|left| left.ending == Ending::Genitive) else {
            continue;
        };
        // What is reported must not depend on the compounds, or learning would never settle.
        let plain = |nouns: &Nouns| {
            !nouns.counted.is_empty()
                && nouns.head.entity_type().is_some()
                && !Class::of(&nouns.counted).contains(Class::VAGUE)
        };
        if !plain(&left.nouns) || !plain(right) || !right.head.is_noun() {
            continue;
        }
        let [first, second]: [CompactString; 2] =
            [&left.nouns.counted, &right.counted].map(|run| run.split(char::is_control).collect());
        let pair = format_compact!("{first}{GENITIVE_SEPARATOR}{second}");
        sink.noun_run(&pair);
        if compounds.has_genitive(&pair) && left.parent == Some(at) {
            right.head.spelling = format_compact!("{first}の{second}");
            right.head.lemma = right.head.spelling.clone();
            if left.nouns.head.is_name() {
                right.head.kind = Kind::Entity(EntityType::Name);
            }
            left.absorbed = true;
        }
    }
}

/// Gives each phrase its role, and lays all out in the order of the text.
fn link(mut all: Vec<Bunsetsu>) -> Vec<Phrase> {
    let mut has_nominative = vec![false; all.len()];
    for bunsetsu in all.iter().filter(|bunsetsu| bunsetsu.ending == Ending::Case("が")) {
        if let Some(parent) = bunsetsu.parent {
            has_nominative[parent] = true;
        }
    }
    for at in 0..all.len() {
        let Some(mut parent) = all[at].parent else { continue };
        parent += usize::from(all[parent].absorbed);
        let (role, marker) = match all[at].absorbed
            || is_stranded(&all[at], &all[parent])
            || is_taken_early(&all[at..parent.max(at)])
        {
            true => (Role::Loose, ""),
            false => role(&all[at], &all[parent], has_nominative[parent]),
        };
        // In Aを制したBやCを制したD each name has a clause of its own, and shares none.
        let has_clause = |at: usize| {
            at > 0 && all[at - 1].parent == Some(at) && all[at - 1].nouns.head.kind == Kind::Verb
        };
        let role = if role == Role::Conjunct
            && !all[at].nouns.head.is_predicate()
            && has_clause(at)
            && parent > at + 1
        {
            Role::Loose
        } else {
            role
        };
        let above = &all[parent].nouns.head;
        // 買収すると発表した and 買収するため speak of what has not happened.
        let intended = role == Role::Complement || role == Role::Relative && above.is(Class::VAGUE);
        let head = &mut all[at].nouns.head;
        if intended
            && head.kind == Kind::Verb
            && !head.cues.intersects(Cues::PAST | Cues::PROGRESSIVE)
        {
            head.marks |= Marks::HEDGED;
        }
        head.attach(parent, role);
        head.marker = marker.into();
    }
    let mut places = Vec::with_capacity(all.len());
    let mut next = 0;
    for nouns in all.iter().map(|bunsetsu| &bunsetsu.nouns) {
        next += usize::from(nouns.owner.is_some());
        places.push(next);
        next += 1 + usize::from(nouns.apposition.is_some());
    }
    let mut phrases = Vec::with_capacity(next);
    // In 松井が在籍した巨人・長嶋監督 the clause has its subject, and is about the club.
    let has_owner: Vec<bool> = all
        .iter()
        .map(|bunsetsu| bunsetsu.nouns.owner.is_some() && bunsetsu.nouns.apposition.is_some())
        .collect();
    for (at, Bunsetsu { nouns, absorbed, .. }) in all.into_iter().enumerate() {
        let (place, about_owner) =
            (places[at], nouns.head.role == Role::Relative && has_nominative[at]);
        let parent = nouns
            .head
            .parent
            .map(|parent| places[parent] - usize::from(about_owner && has_owner[parent]));
        let attached = |phrase: Option<Phrase>, role| {
            phrase.map(|phrase| Phrase { parent: Some(place), role, ..phrase })
        };
        let kind = if absorbed { Kind::Other } else { nouns.head.kind };
        phrases.extend(attached(nouns.owner, Role::Owner));
        phrases.push(Phrase { parent, kind, ..nouns.head });
        phrases.extend(attached(nouns.apposition, Role::Apposition));
    }
    phrases
}

/// A comma after は or で sends the phrase on to the main clause, so a parser that leaves it in an
/// embedded one has mostly erred.
fn is_stranded(bunsetsu: &Bunsetsu, parent: &Bunsetsu) -> bool {
    let embedded = parent.parent.is_some()
        && parent.nouns.head.is_predicate()
        && (parent.ending == Ending::Bare && !parent.ends_in_comma
            || parent.ending == Ending::Quotative && bunsetsu.ending != Ending::Topic);
    embedded
        && bunsetsu.ends_in_comma
        && matches!(bunsetsu.ending, Ending::Topic | Ending::Case("で"))
}

/// In 市内を走行中、死亡した the object is the verbal noun's, wherever the parser has put it.
fn is_taken_early(until_parent: &[Bunsetsu]) -> bool {
    let [object, between @ ..] = until_parent else { return false };
    let takes = |other: &Bunsetsu| {
        other.ending == Ending::Bare
            && other.nouns.counted.ends_with(['中', '後'])
            && other.nouns.counted.chars().count() > 2
    };
    object.ending == Ending::Case("を") && between.iter().take(3).any(takes)
}

fn role(
    bunsetsu: &Bunsetsu,
    parent: &Bunsetsu,
    parent_has_nominative: bool,
) -> (Role, &'static str) {
    let (phrase, above) = (&bunsetsu.nouns.head, &parent.nouns.head);
    let under_noun = !above.is_predicate();
    if phrase.is_predicate() {
        return match bunsetsu.ending {
            Ending::Quotative => (Role::Complement, ""),
            Ending::Bare if above.kind != Kind::Verb => (Role::Relative, ""),
            // 首相で俳優の山田
            Ending::Continuative if under_noun => (Role::Loose, ""),
            Ending::Continuative => (Role::Conjunct, ""),
            _ => (Role::Clause, ""),
        };
    }
    let named = |nouns: &Nouns| nouns.apposition.as_ref().unwrap_or(&nouns.head).entity_type();
    let (kind, kind_above) = (named(&bunsetsu.nouns), named(&parent.nouns));
    let describes =
        phrase.is(Class::TITLE | Class::RELATIONAL) && bunsetsu.nouns.apposition.is_none();
    let person = Some(EntityType::Person);
    let names_it = kind_above
        .is_some_and(|kind| kind.is_name() && (!phrase.is(Class::TITLE) || !kind.is_place()))
        && (kind_above == person || !bunsetsu.ends_in_comma);
    let nominal = above.kind != Kind::Verb;
    match bunsetsu.ending {
        _ if phrase.kind == Kind::Other => (Role::Loose, ""),
        _ if bunsetsu.label == Label::Conjunct
            && nominal
            && bunsetsu.ending != Ending::Genitive =>
        {
            (Role::Conjunct, "")
        }
        Ending::Genitive if phrase.has(Marks::EXAMPLE) && above.is_noun() => (Role::Oblique, ""),
        Ending::Genitive | Ending::Bare if describes && names_it => (Role::Apposition, ""),
        // 山田選手の打点と鈴木選手 is misparsed, and 元中日の若林監督 does not manage 中日.
        Ending::Genitive
            if parent.nouns.apposition.is_some()
                && (kind == person && bunsetsu.nouns.apposition.is_some()
                    || phrase.is_name() && phrase.cues.contains(Cues::FORMER)) =>
        {
            (Role::Loose, "")
        }
        Ending::Genitive if nominal => (Role::Owner, ""),
        // 作家で元騎手の山田
        Ending::Case("で") if describes => (Role::Loose, ""),
        // 文化でもあった is a copula that was cut in two, and ある has no で of its own.
        Ending::Case("で") if above.lemma == "ある" => (Role::Loose, ""),
        // 本田の所属するミラン
        Ending::Genitive if parent.ending == Ending::Bare && !parent_has_nominative => {
            (Role::Subject, "")
        }
        Ending::Coordinator if nominal => (Role::Conjunct, ""),
        Ending::Case("と") if nominal && kind.is_some() && (under_noun || kind == kind_above) => {
            (Role::Conjunct, "")
        }
        Ending::Bare if nominal && bunsetsu.ends_in_comma && kind == kind_above => {
            (Role::Conjunct, "")
        }
        Ending::Adnominal(_) | Ending::Case(_) | Ending::Topic if under_noun => (Role::Loose, ""),
        Ending::Case("が") => (Role::Subject, ""),
        Ending::Topic if !parent_has_nominative => (Role::Subject, ""),
        // 変身はカフカが書いた
        Ending::Topic if above.is(Class::GAP_WO) => (Role::Object, ""),
        Ending::Case("を") if !nominal => (Role::Object, ""),
        Ending::Case(marker) if !Class::of(marker).contains(Class::ADJUNCT) && !nominal => {
            (Role::Oblique, marker)
        }
        _ => (Role::Loose, ""),
    }
}
