//! What extraction needs to know of each distinct word and tag of a block, worked out once.

use bitflags::bitflags;
use compact_str::CompactString;

use super::dependency::Label;
use super::entity::{EntityType, fold};
use super::language::{Class, Language, japanese};
use crate::sentence::{Block, Sentence, Symbol, TokenFlags, Word};

/// A part of speech, the same for UD's tags and for those of the Japanese dictionaries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Pos {
    Noun,
    Proper,
    Pronoun,
    Number,
    Verb,
    Auxiliary,
    Adjective,
    Adverb,
    /// A preposition, a postposition or a Japanese particle.
    Adposition,
    Determiner,
    Prefix,
    Suffix,
    Punctuation,
    #[default]
    Other,
}

bitflags! {
    /// A word's grammatical features.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Form: u32 {
        const PLURAL = 1;
        const PAST = 1 << 1;
        const FINITE = 1 << 2;
        const PARTICIPLE = 1 << 3;
        const GERUND = 1 << 4;
        const PASSIVE = 1 << 5;
        const CAUSATIVE = 1 << 6;
        const NEGATIVE = 1 << 7;
        /// Conditional, future, imperative or volitional.
        const UNREAL = 1 << 8;
        const DEFINITE = 1 << 9;
        const INDEFINITE = 1 << 10;
        const RELATIVE = 1 << 11;
        const SUPERLATIVE = 1 << 12;
        const CAPITALISED = 1 << 13;
        /// Tagged by a Japanese dictionary.
        const JAPANESE = 1 << 14;
        /// A Japanese noun that takes する.
        const VERBAL = 1 << 15;
        /// A Japanese noun that can stand as an adverb.
        const ADVERBIAL = 1 << 16;
        /// Missing from the Japanese dictionary.
        const UNKNOWN = 1 << 17;
        const KATAKANA = 1 << 18;
        /// No pronoun, and yet it has a gender.
        const GENDERED = 1 << 19;
    }
}

/// An analysed word.
pub(super) struct Lexeme<'a> {
    pub text: &'a str,
    /// In lower case.
    pub lemma: CompactString,
    pub pos: Pos,
    pub form: Form,
    pub class: Class,
    /// The kind of name that a Japanese dictionary takes it for.
    pub name: Option<EntityType>,
}

/// A token with all that is known about it.
#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    lexeme: &'a Lexeme<'a>,
    /// The tagger's, until a repair knows better.
    pub pos: Pos,
    /// The word's classes; none in a language that has no table.
    pub class: Class,
    pub head: Option<usize>,
    pub label: Label,
    /// The type of the named entity that the parser puts it in.
    pub entity: Option<EntityType>,
    pub flags: TokenFlags,
}

impl<'a> std::ops::Deref for Term<'a> {
    type Target = Lexeme<'a>;

    fn deref(&self) -> &Lexeme<'a> {
        self.lexeme
    }
}

impl Term<'_> {
    pub fn is(&self, class: Class) -> bool {
        self.class.intersects(class)
    }

    pub fn has(&self, form: Form) -> bool {
        self.form.intersects(form)
    }

    pub fn glued(&self) -> bool {
        self.flags.contains(TokenFlags::GLUED)
    }
}

/// The analysed words and tags of a block.
pub(super) struct Vocabulary<'a> {
    lexemes: Vec<Lexeme<'a>>,
    /// By symbol: what it means as a dependency label, and as the class of a name.
    tags: Vec<Option<(Label, Option<EntityType>)>>,
}

impl<'a> Vocabulary<'a> {
    pub fn new(block: &'a Block) -> Self {
        let strings = &block.strings;
        let mut grammars = foldhash::HashMap::default();
        let analyse = |word: &Word| {
            let tags = [word.upos, word.xpos, word.features];
            let grammar =
                grammars.entry(tags).or_insert_with(|| read_tags(tags.map(|s| &strings[s])));
            Lexeme::new(&strings[word.form], &strings[word.lemma], *grammar)
        };
        let lexemes = block.words.iter().map(analyse).collect();
        let mut tags = vec![None; strings.count()];
        let sentences = block.documents().flat_map(|document| document.sentences);
        for token in sentences.flat_map(|index| block.sentence(index).tokens) {
            for symbol in [token.label, token.name] {
                tags[symbol.index()].get_or_insert_with(|| {
                    (Label::read(&strings[symbol]), EntityType::from_tag(&strings[symbol]))
                });
            }
        }
        Self { lexemes, tags }
    }

    /// Replaces `terms` with those of a sentence, and tells its language.
    pub fn read<'v>(&'v self, sentence: Sentence<'_>, terms: &mut Vec<Term<'v>>) -> Language {
        let tag = |symbol: Symbol| self.tags[symbol.index()].unwrap_or_default();
        terms.clear();
        terms.extend(sentence.tokens.iter().enumerate().map(|(at, token)| {
            let lexeme = &self.lexemes[token.word as usize];
            let (label, entity) = (tag(token.label).0, tag(token.name).1);
            let (class, head) = (lexeme.class, sentence.head(at));
            Term { lexeme, pos: lexeme.pos, class, head, label, entity, flags: token.flags }
        }));
        let language = language_of(terms);
        if language == Language::Other {
            terms.iter_mut().for_each(|term| term.class = Class::empty());
        }
        language
    }
}

/// Japanese by its tags or kana. Otherwise English, unless most function words are not.
fn language_of(terms: &[Term<'_>]) -> Language {
    let is_japanese = |term: &&Term<'_>| term.has(Form::JAPANESE);
    if terms.iter().filter(is_japanese).count() * 4 >= terms.len() {
        return Language::Japanese;
    }
    let is_closed =
        |term: &&Term<'_>| matches!(term.pos, Pos::Adposition | Pos::Determiner | Pos::Auxiliary);
    // English has "de" and "la" only inside names, and gender only in its pronouns.
    let vote =
        |term: &Term<'_>| if (term.class - Class::NAME_PARTICLE).is_empty() { -1 } else { 1 };
    let gendered = terms.iter().filter(|term| term.has(Form::GENDERED)).count() as i32;
    // Only spaCy's English models write these labels, whatever foreign names a sentence holds.
    let spacy =
        terms.iter().any(|term| matches!(term.label, Label::Preposition | Label::Attribute));
    let foreign_script =
        terms.iter().all(|term| !term.text.starts_with(|c: char| c.is_ascii_alphabetic()));
    let english =
        terms.iter().filter(is_closed).map(vote).sum::<i32>() >= gendered && !foreign_script;
    if spacy || english { Language::English } else { Language::Other }
}

type Grammar = (Pos, Form, Option<EntityType>);

impl<'a> Lexeme<'a> {
    fn new(text: &'a str, given_lemma: &str, (mut pos, mut form, name): Grammar) -> Self {
        let mut lemma = fold(if given_lemma.is_empty() { text } else { given_lemma });
        form.set(Form::CAPITALISED, text.starts_with(char::is_uppercase));
        if !text.is_ascii() && text.contains(japanese::is_kana) {
            form |= Form::JAPANESE;
        }
        if form.contains(Form::JAPANESE) {
            form.set(Form::UNKNOWN, given_lemma.is_empty());
            form.set(
                Form::KATAKANA,
                text.starts_with(japanese::is_katakana)
                    && text.chars().all(|c| japanese::is_katakana(c) || c == '・'),
            );
            // The lemmas of nouns differ between dictionaries; their spellings do not.
            if !matches!(pos, Pos::Verb | Pos::Auxiliary | Pos::Adjective) {
                lemma = fold(text);
            }
            // IPA takes half-width punctuation for a noun.
            if !text.contains(char::is_alphanumeric) {
                pos = Pos::Punctuation;
            }
        }
        let mut class = Class::of(&lemma);
        if class.is_empty() && !text.is_ascii() {
            // GiNZA makes one word of 前首相 and of 副大統領.
            let (prefix, rest) = lemma.split_at(lemma.ceil_char_boundary(1));
            let (cue, title) = (Class::of(prefix) & Class::TENURE, Class::of(rest) & Class::TITLE);
            if !title.is_empty() && (!cue.is_empty() || prefix == "副") {
                class = cue | title;
                lemma = if cue.is_empty() { lemma } else { rest.into() };
            }
        } else if class.is_empty() && form.contains(Form::PLURAL) {
            // The lemma of a capitalised plural, such as "Presidents", keeps its s.
            class = lemma.strip_suffix('s').map(Class::of).unwrap_or_default() & Class::TITLE;
            if !class.is_empty() {
                lemma.pop();
            }
        }
        Self { text, lemma, pos, form, class, name }
    }
}

fn read_tags([upos, xpos, features]: [&str; 3]) -> Grammar {
    if xpos.starts_with(japanese::is_script) {
        return read_japanese_tags(xpos, features);
    }
    let pos = match upos {
        "NOUN" => Pos::Noun,
        "PROPN" => Pos::Proper,
        "PRON" => Pos::Pronoun,
        "NUM" => Pos::Number,
        "VERB" => Pos::Verb,
        "AUX" => Pos::Auxiliary,
        "ADJ" => Pos::Adjective,
        "ADV" => Pos::Adverb,
        "ADP" => Pos::Adposition,
        "DET" => Pos::Determiner,
        "PUNCT" | "SPACE" => Pos::Punctuation,
        _ => Pos::Other,
    };
    let mut form = match xpos {
        "NNS" | "NNPS" => Form::PLURAL,
        "VBD" => Form::FINITE | Form::PAST,
        "VBZ" | "VBP" => Form::FINITE,
        "VBN" => Form::PARTICIPLE | Form::PAST,
        "VBG" => Form::GERUND,
        "WDT" | "WP" | "WP$" => Form::RELATIVE,
        _ => Form::empty(),
    };
    for feature in features.split('|') {
        form |= match feature {
            "Number=Plur" if matches!(pos, Pos::Noun | Pos::Proper) => Form::PLURAL,
            "Tense=Past" | "Tense=Imp" => Form::PAST,
            "VerbForm=Fin" => Form::FINITE,
            "VerbForm=Part" if features.contains("Tense=Pres") => Form::GERUND,
            "VerbForm=Part" => Form::PARTICIPLE,
            "VerbForm=Ger" => Form::GERUND,
            "Voice=Pass" => Form::PASSIVE,
            "Voice=Cau" => Form::CAUSATIVE,
            "Polarity=Neg" | "PronType=Neg" => Form::NEGATIVE,
            "Mood=Cnd" | "Mood=Imp" | "Mood=Pot" | "Tense=Fut" => Form::UNREAL,
            "Definite=Def" => Form::DEFINITE,
            "Definite=Ind" => Form::INDEFINITE,
            "PronType=Rel" | "PronType=Int,Rel" => Form::RELATIVE,
            "Degree=Sup" => Form::SUPERLATIVE,
            _ if feature.starts_with("Gender=") && pos != Pos::Pronoun => Form::GENDERED,
            _ => Form::empty(),
        };
    }
    (pos, form, None)
}

/// Reads the tags of IPA, JUMAN and UniDic alike. Only JUMAN has tense in the conjugation form.
fn read_japanese_tags(tag: &str, conjugation: &str) -> Grammar {
    let has = |level: &str| tag.contains(level);
    let names = [
        ("人名", EntityType::Person),
        ("地名", EntityType::Place),
        ("地域", EntityType::Place),
        ("組織", EntityType::Organization),
        ("固有名詞", EntityType::Name),
    ];
    let name = names.iter().find(|(level, _)| has(level) && !has("接尾")).map(|&(_, name)| name);
    let pos = match tag.split('-').next().unwrap_or(tag) {
        _ if has("代名詞") || has("名詞形態指示詞") => Pos::Pronoun,
        "名詞" if name.is_some() => Pos::Proper,
        "名詞" if has("接尾") => Pos::Suffix,
        "名詞" if tag.starts_with("名詞-数") => Pos::Number,
        "名詞" | "形状詞" | "未定義語" | "記号"
            if !tag.starts_with("記号-") || has("アルファベット") || has("文字") =>
        {
            Pos::Noun
        }
        "動詞" if has("接尾") => Pos::Auxiliary,
        "動詞" => Pos::Verb,
        "接尾辞" if has("動詞") || has("形容詞") => Pos::Auxiliary,
        "接尾辞" => Pos::Suffix,
        "助動詞" | "判定詞" => Pos::Auxiliary,
        "形容詞" => Pos::Adjective,
        "副詞" => Pos::Adverb,
        "助詞" => Pos::Adposition,
        "連体詞" | "指示詞" => Pos::Determiner,
        "接頭詞" | "接頭辞" => Pos::Prefix,
        "記号" | "補助記号" | "特殊" | "空白" => Pos::Punctuation,
        _ => Pos::Other,
    };
    let mut form = Form::JAPANESE;
    form.set(Form::VERBAL, has("サ変"));
    form.set(
        Form::ADVERBIAL,
        ["副詞可能", "時相名詞", "副詞的名詞", "名詞-非自立", "形式名詞"]
            .iter()
            .any(|level| has(level)),
    );
    form.set(Form::PAST, conjugation.ends_with("タ形"));
    form.set(
        Form::UNREAL,
        ["条件形", "意志", "命令", "推量"].iter().any(|name| conjugation.contains(name)),
    );
    (pos, form, name)
}
