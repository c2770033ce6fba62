//! The dashboard, rendered on the server from templates that escape what they are given.
//!
//! A page only reads. What changes a corpus goes from the browser to the JSON API.

mod chart;
mod layout;
mod map;
mod pages;
mod problems;
mod text;
mod view;
mod vitals;
mod widgets;

use std::sync::{Arc, LazyLock};

use maud::Markup;
use xxhash_rust::xxh3::Xxh3;

pub use view::View;
pub use vitals::{Failure, Vitals};

use crate::corpus::{Corpus, Error, Result, Service};
use layout::Page;

/// Nothing inline, and nothing from another host.
pub const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

type Renderer = fn(&Visit<'_>) -> Result<Page>;

/// All lie in one folder, so relative links work under any prefix that a proxy adds.
const PAGES: [(&str, Renderer); 9] = [
    ("", pages::health::page),
    ("upload", pages::upload::page),
    ("reference", pages::reference::page),
    ("corpus", pages::corpus::page),
    ("patterns", pages::patterns::page),
    ("pattern", pages::pattern::page),
    ("relations", pages::relations::list),
    ("relation", pages::relations::one),
    ("entity", pages::entity::page),
];

/// The files under `assets/`, each with its name and media type.
pub static ASSETS: [(&str, &str, &[u8]); 7] = [
    ("frame.css", "text/css; charset=utf-8", include_bytes!("assets/frame.css")),
    ("widgets.css", "text/css; charset=utf-8", include_bytes!("assets/widgets.css")),
    ("charts.css", "text/css; charset=utf-8", include_bytes!("assets/charts.css")),
    ("script.js", "text/javascript; charset=utf-8", include_bytes!("assets/script.js")),
    ("icon.svg", "image/svg+xml", include_bytes!("assets/icon.svg")),
    ("en.conllu.zst", "application/zstd", include_bytes!("../../sample/en.conllu.zst")),
    ("ja.conllu.zst", "application/zstd", include_bytes!("../../sample/ja.conllu.zst")),
];

/// The address of an asset. It changes with the content, so a browser may keep it for good.
fn asset(name: &str) -> String {
    static VERSION: LazyLock<u64> = LazyLock::new(|| {
        let mut hash = Xxh3::new();
        ASSETS.iter().for_each(|(.., bytes)| hash.update(bytes));
        hash.digest()
    });
    format!("assets/{name}?v={:x}", *VERSION)
}

/// The path of every page, without its leading slash.
pub fn paths() -> impl Iterator<Item = &'static str> {
    PAGES.iter().map(|&(path, _)| path)
}

/// One request for a page.
pub struct Visit<'a> {
    /// The engine.
    pub service: &'a Service,
    /// Its recent history.
    pub vitals: &'a Vitals,
    /// Gives the API's OpenAPI description.
    pub specification: fn() -> String,
    /// One of [`paths`].
    pub path: &'static str,
    /// The query string.
    pub view: View,
}

impl Visit<'_> {
    /// The whole page.
    pub fn render(&self) -> Result<Markup> {
        let page = PAGES.iter().find(|(path, _)| *path == self.path);
        let (_, render) = page.ok_or_else(|| Error::Invalid("there is no such page".into()))?;
        Ok(layout::frame(self, render(self)?))
    }

    /// The page that says why another could not be shown.
    pub fn apology(&self, title: &str, detail: &str) -> Markup {
        layout::frame(self, layout::apology(self, title, detail))
    }

    fn corpus(&self) -> Result<Arc<Corpus>> {
        self.service.corpus(&self.view.corpus)
    }
}
