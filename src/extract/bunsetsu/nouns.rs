//! Reads a run of Japanese nouns: 石原慎太郎元東京都知事 is a person, a place and a former title.

use std::ops::Range;

use compact_str::CompactString;

use crate::extract::compounds::{Compounds, NOUN_SEPARATOR};
use crate::extract::cues::Cues;
use crate::extract::entity::EntityType;
use crate::extract::language::{Class, japanese};
use crate::extract::lexeme::{Form, Pos, Term};
use crate::extract::phrase::{Kind, Marks, Phrase};

/// A longer run is a list or noise, and only its end is read.
const MAX_RUN_TOKENS: usize = 24;
const DESCRIBING: Class = Class::TITLE.union(Class::RELATIONAL);

/// The phrases of one run. `head` takes the run's place in the sentence.
#[derive(Default)]
pub struct Nouns {
    pub head: Phrase,
    /// The name that `head` describes, or the noun that describes `head`.
    pub apposition: Option<Phrase>,
    /// Whose title `head` is.
    pub owner: Option<Phrase>,
    /// The run as compounds are learned from it.
    pub counted: CompactString,
}

pub struct Reader<'a> {
    pub terms: &'a [Term<'a>],
    pub compounds: &'a Compounds,
}

impl Reader<'_> {
    pub fn read(&self, mut run: Range<usize>) -> Nouns {
        run.start = run.start.max(run.end.saturating_sub(MAX_RUN_TOKENS));
        let (mut marks, mut honoured) = (Marks::empty(), false);
        while run.len() > 1 {
            let last = &self.terms[run.end - 1];
            let after_name =
                self.name_type(run.end - 2).is_some() || self.terms[run.end - 2].pos == Pos::Suffix;
            if last.is(Class::PLURAL) {
                marks |= Marks::PLURAL;
            } else if last.is(Class::HONORIFIC) && (last.text != "氏" || !self.is_clan(run.clone()))
            {
                honoured = true;
            } else if !(last.is(Class::VICINITY) && after_name) {
                break;
            }
            run.end -= 1;
        }
        let mut nouns =
            self.read_time(&mut run).unwrap_or_else(|| self.read_entities(run, honoured));
        nouns.head.marks |= marks;
        nouns
    }

    /// 足利氏 is a family in history and Mr Ashikaga in news; either way it is not one 足利.
    fn is_clan(&self, run: Range<usize>) -> bool {
        run.len() == 2 && self.terms[run.start].text.chars().count() == 1
    }

    /// The kind of name that a token is part of, by its tag or by the parser's entities.
    fn name_type(&self, at: usize) -> Option<EntityType> {
        let term = &self.terms[at];
        let tagged = term.entity.filter(|&kind| kind.is_name() && kind != EntityType::Group);
        let latin = term.pos == Pos::Noun && term.has(Form::CAPITALISED) && term.text.len() > 1;
        let foreign = term.has(Form::KATAKANA) && term.has(Form::UNKNOWN) || latin;
        let office = term.is(Class::TITLE) && term.name.is_none() || term.is(Class::ERA);
        term.name.or(tagged).or(foreign.then_some(EntityType::Name)).filter(|_| !office)
    }

    /// Takes a leading date off the run; if that is all of it, or a number is, gives its phrase.
    fn read_time(&self, run: &mut Range<usize>) -> Option<Nouns> {
        let terms = &self.terms[run.clone()];
        let is_number = |term: &Term<'_>| term.pos == Pos::Number;
        let is_time =
            |term: &Term<'_>| term.is(Class::TIME | Class::CALENDAR) || term.text == "元年";
        let in_date = |(at, term): &(usize, &Term<'_>)| {
            let counted = terms
                .get(at + 1)
                .is_some_and(|next| is_number(next) || is_time(next) || next.text == "元");
            let after_number = *at > 0 && (is_number(&terms[at - 1]) || terms[at - 1].text == "元");
            term.is(Class::TIME)
                || is_number(term)
                || is_time(term) && after_number
                || counted
                    && (term.is(Class::ERA)
                        || term.text == "元"
                        || *at == 0
                            && term.pos == Pos::Proper
                            && terms.get(2).is_some_and(|t| t.text == "年"))
        };
        let length = terms.iter().enumerate().take_while(in_date).count();
        let length = terms[..length].iter().rposition(is_time).map_or(0, |last| last + 1);
        let rest_is_name = (run.start + length..run.end).any(|at| self.name_type(at).is_some());
        let counts = terms.iter().rev().take(3).any(is_number)
            && terms.last().is_some_and(|last| last.pos != Pos::Proper);
        let kind = if length > 0 && !rest_is_name {
            let has_year =
                terms[..length].windows(2).any(|pair| is_number(&pair[0]) && pair[1].text == "年");
            let whole = terms[length..].iter().all(|term| term.pos == Pos::Suffix);
            if has_year && whole { Kind::Entity(EntityType::Date) } else { Kind::Other }
        } else if counts && !rest_is_name {
            Kind::Other
        } else {
            run.start += length;
            return None;
        };
        Some(Nouns { head: self.phrase(run.clone(), kind), ..Nouns::default() })
    }

    fn read_entities(&self, run: Range<usize>, honoured: bool) -> Nouns {
        if let Some(title) = self.title_at_end(run.clone()).filter(|_| !honoured) {
            return self.read_titled(run.start..title.start, title);
        }
        // 首都パリ, 俳優・山田太郎
        let first_name = run.clone().find(|&at| self.name_type(at).is_some());
        let described = (run.start + 1..run.end).rev().find_map(|start| {
            let end = start - usize::from(self.terms[start - 1].text == "・");
            let named = self.name_type(start).is_some() || self.terms[start].has(Form::KATAKANA);
            self.title_at_end(run.start..end).filter(|_| named).map(|title| (title, start))
        });
        if let Some((title, start)) = described {
            let mut nouns = self.read_titled(run.start..title.start, title);
            nouns.apposition =
                Some(self.name(start..run.end, honoured || nouns.head.is(Class::TITLE)));
            return nouns;
        }
        if first_name.is_some() || honoured && self.terms[run.start].has(Form::KATAKANA) {
            let prefix = self.terms[run.start].is(Class::HONORIFIC | Class::FORMER)
                && self.name_type(run.start).is_none();
            let head =
                self.name(run.start + usize::from(prefix && run.len() > 1)..run.end, honoured);
            return Nouns { counted: head.spelling.clone(), head, ..Nouns::default() };
        }
        self.read_common(run)
    }

    /// The title or relational noun that ends a run. IPA writes 委員長 as two words.
    fn title_at_end(&self, run: Range<usize>) -> Option<Range<usize>> {
        let terms = &self.terms[run.clone()];
        let is_title = |term: &Term<'_>| term.is(DESCRIBING) && term.pos != Pos::Proper;
        let length = match terms {
            [.., first, last]
                if first.pos != Pos::Proper
                    && (Class::of(&[first.text, last.text].concat()).intersects(DESCRIBING)
                        || last.is(Class::TITLE_SUFFIX) && first.text.chars().count() > 1) =>
            {
                2
            }
            // One character after a name is more often the end of that name: 光 + 子.
            [.., _, last]
                if last.text.chars().count() == 1
                    && last.is(Class::RELATIONAL)
                    && last.text != "製" =>
            {
                return None;
            }
            // 朝日新聞 is a name; 日本の新聞 is not.
            [.., _, last] if last.is(Class::INSTITUTION) => return None,
            [.., last] if is_title(last) => 1,
            _ => return None,
        };
        Some(run.end - length..run.end)
    }

    /// Sorts what stands before a title into a person, an owner, cues and the title's own words.
    fn read_titled(&self, before: Range<usize>, title: Range<usize>) -> Nouns {
        let is_cue =
            |at: usize| self.terms[at].is(Class::TENURE) && self.terms[at].pos != Pos::Proper;
        let personal =
            self.terms[title.end - 1].is(Class::TITLE | Class::TITLE_SUFFIX) || title.len() > 1;
        let person = self.person_in(before.clone()).filter(|_| personal);
        let (leading, trailing) = match &person {
            Some(person) => (before.start..person.start, person.end..before.end),
            None => (before.start..before.start, before.clone()),
        };
        let in_name =
            |at: &usize| self.name_type(*at).is_some() || self.terms[*at].is(Class::INSTITUTION);
        let owner_in = |part: Range<usize>| {
            let start =
                part.clone().find(|&at| !is_cue(at) && self.terms[at].pos != Pos::Punctuation)?;
            let end = part.rev().find(in_name)? + 1;
            (end > start + 1 || self.name_type(start).is_some() && end > start)
                .then_some(start..end)
        };
        let owner = owner_in(trailing.clone());
        let words_start = owner.as_ref().map_or(trailing.start, |owner| owner.end);
        let words = (words_start..title.end).filter(|&at| {
            at >= title.start || !is_cue(at) && self.terms[at].pos != Pos::Punctuation
        });
        let mut head = self.phrase(words_start..title.end, Kind::Entity(EntityType::Noun));
        head.lemma = words.map(|at| self.terms[at].lemma.as_str()).collect();
        head.spelling = head.lemma.clone();
        head.class = if personal { Class::TITLE } else { Class::RELATIONAL };
        let cues = (before.start..title.end).filter(|&at| is_cue(at));
        head.cues = cues.map(|at| Cues::of_class(self.terms[at].class)).collect();
        let mut apposition = person.map(|person| self.name(person, true));
        // JUMAN reads 純一郎元首相 as 純一, 郎元, 首相.
        if let Some(person) =
            apposition.as_mut().filter(|p| p.tokens.len() > 2 && p.spelling.ends_with('元'))
        {
            person.spelling.pop();
            head.cues |= Cues::FORMER;
        }
        let owner = owner.or_else(|| owner_in(leading)).map(|owner| self.name(owner, false));
        Nouns { head, apposition, owner, counted: CompactString::default() }
    }

    /// The person among the words before a title. Dictionaries miss most names in katakana.
    fn person_in(&self, words: Range<usize>) -> Option<Range<usize>> {
        let foreign = |at: usize| {
            self.terms[at].has(Form::KATAKANA)
                || matches!(self.terms[at].text, "・" | "＝")
                || self.terms[at].has(Form::CAPITALISED) && self.terms[at].text.chars().count() == 1
        };
        let is_person = |at: usize| {
            self.name_type(at) == Some(EntityType::Person) && !self.terms[at].is(Class::TENURE)
        };
        let stray = |at: usize| {
            let term = &self.terms[at];
            term.text.chars().count() == 1
                && matches!(term.pos, Pos::Noun | Pos::Suffix)
                && !term.is(Class::TENURE | Class::INSTITUTION)
                && term.text != "副"
        };
        let seed = words.clone().find(|&at| is_person(at)).or_else(|| {
            let length = words.clone().take_while(|&at| foreign(at)).count();
            let kinds = || (words.start..words.start + length).map(|at| self.name_type(at));
            let institution = kinds().last().flatten().is_some_and(|kind| kind != EntityType::Name)
                && length == 1;
            let known_noun =
                length == 1 && kinds().all(|kind| kind.is_none()) && length == words.len();
            let continued =
                words.clone().skip(length).any(|at| self.terms[at].is(Class::INSTITUTION))
                    && length < 3;
            (length > 0 && !institution && !known_noun && !continued).then_some(words.start)
        })?;
        let start =
            seed - (words.start..seed).rev().take_while(|&at| foreign(at) && foreign(seed)).count();
        let continues =
            |&at: &usize| is_person(at) || if foreign(seed) { foreign(at) } else { stray(at) };
        let mut end = seed + 1 + (seed + 1..words.end).take_while(continues).count();
        end -= usize::from(end > seed + 1 && self.terms[end - 1].pos == Pos::Punctuation);
        // 松下電器社長 has no person in it.
        let firm = (end..words.end).next().is_some_and(|at| self.terms[at].is(Class::INSTITUTION));
        (!firm).then_some(start..end)
    }

    /// A run with a name in it is one name: 多摩 + 川, VVV + フェンロ.
    fn name(&self, tokens: Range<usize>, is_person: bool) -> Phrase {
        let last = &self.terms[tokens.end - 1];
        let kind = match tokens.clone().rev().find_map(|at| self.name_type(at)) {
            _ if is_person => EntityType::Person,
            Some(kind) if self.name_type(tokens.end - 1).is_some() => kind,
            Some(kind) if last.pos == Pos::Suffix || last.text.chars().count() == 1 => kind,
            _ if last.is(Class::INSTITUTION) => EntityType::Organization,
            _ => EntityType::Name,
        };
        let mut phrase = self.phrase(tokens.clone(), Kind::Entity(kind));
        (phrase.lemma, phrase.class) = (self.terms[tokens.start].text.into(), Class::empty());
        phrase
    }

    /// The entity is the last word of the run, after learned compounds are joined.
    fn read_common(&self, run: Range<usize>) -> Nouns {
        let mut words: Vec<(CompactString, Range<usize>)> = Vec::new();
        for at in run.clone() {
            let (term, before) = (&self.terms[at], &self.terms[at.saturating_sub(1)]);
            // Dictionaries disagree on which single characters are affixes, so all are joined.
            let affix = |term: &Term<'_>| term.text.chars().count() == 1;
            let bound = term.pos == Pos::Suffix
                || affix(term)
                || before.pos == Pos::Prefix
                || before.text == "・"
                || words.last().is_some_and(|(word, _)| word.chars().count() == 1)
                || term.has(Form::KATAKANA) && before.has(Form::KATAKANA);
            match words.last_mut().filter(|_| bound) {
                Some((word, tokens)) => {
                    word.push_str(term.text);
                    tokens.end += 1;
                }
                None => words.push((term.text.into(), at..at + 1)),
            }
        }
        let counted =
            itertools::intersperse(words.iter().map(|(word, _)| word.as_str()), NOUN_SEPARATOR)
                .collect();
        if words.len() > 1 {
            self.compounds.join(&mut words);
        }
        let tokens = words.pop().map_or(run.clone(), |(_, tokens)| tokens);
        let last = &self.terms[run.end - 1];
        let kind = match last.pos {
            Pos::Pronoun => Kind::Pronoun,
            _ if Class::of(&self.spell(run.clone()))
                .intersects(Class::PERSONAL | Class::IMPERSONAL) =>
            {
                Kind::Pronoun
            }
            _ if last.has(Form::ADVERBIAL) && !last.is(Class::VAGUE)
                || self.terms[run.start].text == "同" =>
            {
                Kind::Other
            }
            _ => Kind::Entity(EntityType::Noun),
        };
        let mut head = self.phrase(tokens, kind);
        if head.spelling.chars().all(japanese::is_hiragana) && head.spelling.chars().count() < 3 {
            head.class |= Class::VAGUE;
        }
        Nouns { head, counted, ..Nouns::default() }
    }

    pub fn spell(&self, tokens: Range<usize>) -> CompactString {
        let terms = &self.terms[tokens];
        let latin = |term: &Term<'_>| term.text.bytes().all(|byte| byte.is_ascii_alphabetic());
        let mut text = CompactString::default();
        for (at, term) in terms.iter().enumerate() {
            // MeCab drops the space of "New York".
            text.extend([
                if at > 0 && latin(term) && latin(&terms[at - 1]) { " " } else { "" },
                term.text,
            ]);
        }
        text
    }

    pub fn phrase(&self, tokens: Range<usize>, kind: Kind) -> Phrase {
        let spelling = self.spell(tokens.clone());
        let lemma = crate::extract::entity::fold(&spelling);
        let class = Class::of(&lemma)
            | self.terms[tokens.end - 1].class & (Class::SUPPOSITION | Class::CONTENT);
        Phrase { tokens, kind, lemma, spelling, class, ..Phrase::default() }
    }
}
