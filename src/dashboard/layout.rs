//! The frame around every page.

use maud::{DOCTYPE, Markup, html};

use super::view::Link;
use super::widgets::nothing;
use super::{Visit, asset};

/// How many corpora the navigation lists.
const LISTED_CORPORA: usize = 8;

/// A place in the navigation: the paths that belong to it, its name, and the strokes of its icon.
type Place = (&'static [&'static str], &'static str, &'static str);

const SERVER: [Place; 3] = [
    (&[""], "Health", "M1.5 8h3l2-5 3 10 2-5h3"),
    (&["upload"], "Add data", "M8 10.5v-8M5 5.5l3-3 3 3M2.5 10v3.5h11V10"),
    (&["reference"], "API", "M5 4.5 1.5 8 5 11.5M11 4.5 14.5 8 11 11.5M9 3 7 13"),
];
const CORPUS: [Place; 4] = [
    (&["corpus"], "Overview", "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z"),
    (&["patterns", "pattern"], "Patterns", "M7 2.5a4.5 4.5 0 1 0 .01 0M10.3 10.3 14 14"),
    (
        &["relations", "relation"],
        "Relations",
        "M3.5 9.5a2 2 0 1 0 .01 0M8 1.5a2 2 0 1 0 .01 0M12.5 9.5a2 2 0 1 0 .01 0M4.5 9.7 7 5.3M9 5.3l2.5 4.4",
    ),
    (&["entity"], "Entities", "M2 4h6M5.5 8h7M9 12h5"),
];

/// What differs from page to page.
pub struct Page {
    /// For the browser's tab.
    title: String,
    heading: Markup,
    /// A line under the heading.
    summary: Markup,
    /// Controls beside the heading.
    tools: Markup,
    body: Markup,
    /// Whether the script fetches it again and again, to replace the parts with `data-live`.
    live: bool,
}

impl Page {
    pub fn new(title: &str, summary: Markup, body: Markup) -> Self {
        let (heading, tools) = (html! { (title) }, html! {});
        Self { title: title.into(), heading, summary, tools, body, live: false }
    }

    pub fn headed(self, heading: Markup) -> Self {
        Self { heading, ..self }
    }

    pub fn with_tools(self, tools: Markup) -> Self {
        Self { tools, ..self }
    }

    pub fn live(self) -> Self {
        Self { live: true, ..self }
    }
}

pub fn frame(visit: &Visit<'_>, page: Page) -> Markup {
    let corpus = visit.corpus().ok();
    let corpus = corpus.as_ref().map(|corpus| corpus.name());
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title {
                    (super::text::clipped(&page.title, 80))
                    @if let Some(corpus) = corpus { " · " (corpus) }
                    " · kankei"
                }
                link rel="icon" href=(asset("icon.svg"));
                @for sheet in ["frame.css", "widgets.css", "charts.css"] {
                    link rel="stylesheet" href=(asset(sheet));
                }
                script src=(asset("script.js")) {}
            }
            body {
                a.skip href="#main" { "Skip to the content" }
                (sidebar(visit, corpus))
                main #main tabindex="-1" {
                    header.top {
                        div { h1 { (page.heading) } p #summary data-live { (page.summary) } }
                        .tools {
                            (page.tools)
                            @if page.live {
                                button #live type="button" aria-pressed="true"
                                    title="Refresh every few seconds" { "Live" }
                            }
                        }
                    }
                    (page.body)
                }
                #toast role="alert" {}
            }
        }
    }
}

fn sidebar(visit: &Visit<'_>, current: Option<&str>) -> Markup {
    let corpora = visit.service.corpora();
    let names = corpora.iter().map(|corpus| corpus.name());
    let others = names.filter(|&name| Some(name) != current).take(LISTED_CORPORA);
    let others: Vec<_> = others.collect();
    let unlisted = corpora.len().saturating_sub(others.len() + usize::from(current.is_some()));
    html! {
        aside.sidebar {
            a.brand href="./" {
                img src=(asset("icon.svg")) alt="" width="28" height="28";
                span { "kankei" } small lang="ja" { "関係" }
            }
            nav.places.server aria-label="Server" {
                (places(visit, &SERVER, |path| Link::to(path)))
            }
            @if let Some(current) = current {
                nav.places.corpus aria-label="This corpus" {
                    p title=(current) { (current) }
                    (places(visit, &CORPUS, |path| visit.link(path)))
                }
            }
            nav.places.others #others data-live aria-label="Corpora" {
                @if !others.is_empty() {
                    p { @if current.is_some() { "Other corpora" } @else { "Corpora" } }
                }
                @for name in others {
                    a href=(Link::to("corpus").with("corpus", name)) { span { (name) } }
                }
                @if unlisted > 0 { a href="./#corpora" { small { (unlisted) " more" } } }
            }
            footer {
                small { "v" (env!("CARGO_PKG_VERSION")) " · " a href="metrics" { "Metrics" } }
                button #theme type="button" aria-label="Switch between light and dark" {
                    (icon("M8 2a6 6 0 1 0 .01 0M8 2v12M8 5h5M8 8h6M8 11h5"))
                }
            }
        }
    }
}

fn places(visit: &Visit<'_>, places: &[Place], link: impl Fn(&str) -> Link) -> Markup {
    html! {
        @for (paths, name, strokes) in places {
            a href=(link(paths[0])) aria-current=[paths.contains(&visit.path).then_some("page")] {
                (icon(strokes)) span { (name) }
            }
        }
    }
}

fn icon(strokes: &str) -> Markup {
    html! { svg.icon viewBox="0 0 16 16" aria-hidden="true" { path d=(strokes) {} } }
}

pub fn apology(visit: &Visit<'_>, title: &str, detail: &str) -> Page {
    let way_on = match visit.corpus() {
        Ok(_) => html! { a.button href=(visit.link("patterns")) { "Search the patterns" } },
        Err(_) => html! { a.button href="./" { "See the corpora" } },
    };
    let body = html! { section.card { (nothing(&super::text::clipped(detail, 600))) } };
    Page::new(title, html! { "This view cannot be shown." }, body).with_tools(way_on)
}
