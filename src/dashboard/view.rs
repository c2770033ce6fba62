//! What an address says of a view, and links to other views. Nothing else holds a page's state.

use std::ops::Range;

use maud::Render;
use serde::Deserialize;

use super::Visit;
use crate::count::Side;

/// The query string of any page. A page ignores what it has no use for.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct View {
    pub(super) corpus: String,
    /// Words to search for.
    pub(super) q: String,
    /// A pattern's id or text.
    pub(super) pattern: String,
    pub(super) entity: String,
    /// The slot that `entity` fills: `x` or `y`.
    pub(super) side: String,
    /// The date that facts are asked at.
    pub(super) at: String,
    /// The months at which the two windows of a distribution start.
    pub(super) first: String,
    pub(super) second: String,
    /// How far back the charts of health go.
    pub(super) span: String,
    /// Counts from 1.
    page: u32,
}

impl View {
    pub(super) fn side(&self) -> Side {
        Side::X.swapped_if(self.side == "y")
    }

    pub(super) fn page(&self) -> usize {
        self.page.max(1) as usize
    }

    /// The rows of the page, in a list with so many to a page.
    pub(super) fn rows(&self, size: usize) -> Range<usize> {
        (self.page() - 1) * size..self.page() * size
    }
}

/// A relative address.
#[derive(Clone)]
pub(super) struct Link {
    path: String,
    query: Vec<(&'static str, String)>,
    fragment: &'static str,
}

impl Link {
    pub fn to(path: impl Into<String>) -> Self {
        Self { path: path.into(), query: Vec::new(), fragment: "" }
    }

    /// Sets a parameter, or with an empty value removes it.
    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.query.retain(|(other, _)| *other != name);
        self.query.extend(Some((name, value.to_string())).filter(|(_, value)| !value.is_empty()));
        self
    }

    pub fn with_side(self, side: Side) -> Self {
        self.with("side", ["", "y"][side as usize])
    }

    /// Scrolls to the element with this id.
    pub fn at(self, fragment: &'static str) -> Self {
        Self { fragment, ..self }
    }

    /// A form that leads here, with the parameters that its own `fields` do not give.
    pub fn form(&self, fields: maud::Markup) -> maud::Markup {
        let action = Self { query: Vec::new(), ..self.clone() };
        maud::html! {
            form.ask action=(action) {
                @for (name, value) in &self.query { input type="hidden" name=(name) value=(value); }
                (fields)
            }
        }
    }
}

impl Render for Link {
    fn render_to(&self, buffer: &mut String) {
        let query =
            form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.query).finish();
        let mut address = format!("./{}", self.path);
        for (mark, part) in [("?", query.as_str()), ("#", self.fragment)] {
            address.extend([mark, part].into_iter().filter(|_| !part.is_empty()));
        }
        address.render_to(buffer);
    }
}

impl Visit<'_> {
    /// Another page of this corpus.
    pub(super) fn link(&self, path: &str) -> Link {
        Link::to(path).with("corpus", &self.view.corpus)
    }

    /// This view, on the first page of its list.
    pub(super) fn here(&self) -> Link {
        let View { corpus: _, q, pattern, entity, side: _, at, first, second, span, page: _ } =
            &self.view;
        let names = ["q", "pattern", "entity", "at", "first", "second", "span"];
        let parameters = names.into_iter().zip([q, pattern, entity, at, first, second, span]);
        let link = parameters.fold(self.link(self.path), |link, (name, to)| link.with(name, to));
        link.with_side(self.view.side())
    }

    /// A route of this corpus in the JSON API.
    pub(super) fn api(&self, route: &str) -> Link {
        Link::to(format!("v1/corpora/{}{route}", self.view.corpus))
    }
}
