//! Numbers, times and a corpus's own words, as a page shows them.

use std::time::Duration;

use indicatif::HumanDuration;
use itertools::Itertools;
use maud::{Markup, html};

use super::Visit;
use crate::corpus::{Corpus, Evidence};
use crate::count::Side;

/// The most characters that are shown of a name, and of a sentence.
const NAME_LENGTH: usize = 160;
const SENTENCE_LENGTH: usize = 1000;

/// A number in a few characters, such as 1.2k.
pub fn brief(number: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (size, unit) = units.into_iter().find(|&(size, _)| number >= size).unwrap_or((1.0, ""));
    let scaled = number / size;
    let precision = [(100.0, 1.0), (1.0, 10.0)].into_iter().find(|&(least, _)| scaled >= least);
    let precision = precision.map_or(100.0, |(_, precision)| precision);
    format!("{}{unit}", (scaled * precision).round() / precision)
}

pub fn bytes(bytes: u64) -> String {
    bytesize::ByteSize(bytes).to_string()
}

pub fn seconds(seconds: f64) -> String {
    if seconds < 1.0 { format!("{} ms", brief(seconds * 1e3)) } else { brief(seconds) + " s" }
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// `part / whole`, or 0 of nothing.
pub fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

pub fn age(time: jiff::Timestamp) -> Duration {
    jiff::Timestamp::now().duration_since(time).unsigned_abs()
}

pub fn ago(time: jiff::Timestamp) -> Markup {
    html! {
        time datetime=(time) title=(format!("{time:.0}")) { (HumanDuration(age(time))) " ago" }
    }
}

/// Prose in which backticks enclose code.
pub fn prose(text: &str) -> Markup {
    html! {
        @for (at, part) in text.split('`').enumerate() {
            @if at % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

pub fn clipped(text: &str, length: usize) -> String {
    text.chars().take(length).chain(text.chars().nth(length).map(|_| '…')).collect()
}

/// Tells the browser to use Japanese glyphs and line breaking.
pub fn language(text: &str) -> Option<&'static str> {
    text.contains(|c| matches!(c, 'ぁ'..='ヿ' | '一'..='鿿')).then_some("ja")
}

/// A name from a corpus, isolated so that its direction cannot reorder the text around it.
pub fn name(text: &str) -> Markup {
    html! { bdi lang=[language(text)] { (clipped(text, NAME_LENGTH)) } }
}

pub fn slot(side: Side) -> Markup {
    html! { @match side { Side::X => var.x { "X" }, Side::Y => var.y { "Y" } } }
}

/// A pattern's text. Its words are in lower case, so a capital X or Y is a slot.
pub fn wording(text: &str) -> Markup {
    let text = clipped(text, NAME_LENGTH);
    html! {
        bdi.wording lang=[language(&text)] {
            @for part in text.split_inclusive(['X', 'Y']) {
                (part.trim_end_matches(['X', 'Y']))
                @if part.ends_with(['X', 'Y']) { (slot(Side::X.swapped_if(part.ends_with('Y')))) }
            }
        }
    }
}

/// A sentence with the entities in X and Y marked, and its source.
pub fn quotation(corpus: &Corpus, evidence: &Evidence, names: [&str; 2]) -> Markup {
    let text = clipped(&evidence.text, SENTENCE_LENGTH);
    let marks = corpus.marks(&text, names);
    let spans = marks.iter().zip(["x", "y"]).filter_map(|(span, side)| Some((span.clone()?, side)));
    let spans = spans.sorted_by_key(|(span, _)| span.start).collect_vec();
    let ends = std::iter::once(0).chain(spans.iter().map(|(span, _)| span.end)).collect_vec();
    html! {
        figure.quotation {
            blockquote lang=[language(&text)] dir="auto" {
                @for ((span, side), &from) in spans.iter().zip(&ends) {
                    (text[from..span.start]) mark class=(side) { (text[span.clone()]) }
                }
                (text[ends[spans.len()]..])
            }
            figcaption {
                @if let Some(date) = &evidence.date { time { (date) } }
                @if let Some(document) = &evidence.doc_id { span { (name(document)) } }
                @for side in Side::BOTH.into_iter().filter(|&side| marks[side as usize].is_none()) {
                    span { (slot(side)) " is " (name(names[side as usize])) }
                }
            }
        }
    }
}

impl Visit<'_> {
    pub(super) fn pattern_link(&self, id: &str, text: &str) -> Markup {
        html! { a href=(self.link("pattern").with("pattern", id)) { (wording(text)) } }
    }

    pub(super) fn entity_link(&self, entity: &str) -> Markup {
        html! { a href=(self.link("entity").with("entity", entity)) { (name(entity)) } }
    }
}
