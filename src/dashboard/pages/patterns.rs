//! Searching a corpus's patterns.

use maud::{Markup, html};

use crate::corpus::{Reach, Result};
use crate::dashboard::Visit;
use crate::dashboard::layout::Page;
use crate::dashboard::text::{name, share};
use crate::dashboard::widgets::{meter, nothing, table};
use crate::phrase::{count, counted};

const PER_PAGE: usize = 25;

pub fn page(visit: &Visit<'_>) -> Result<Page> {
    let (corpus, query, rows) = (visit.corpus()?, visit.view.q.trim(), visit.view.rows(PER_PAGE));
    let found = corpus.catalogue(query, rows.clone())?;
    let most = found.patterns.first().map_or(0, |pattern| pattern.count);
    let list = html! {
        @for pattern in &found.patterns { tr {
            td { (visit.pattern_link(&pattern.id, &pattern.text)) }
            td.wide.muted { @if let (_, Some([x, y])) = corpus.sketch_fill(&pattern.id)? {
                (visit.entity_link(&x)) " → " (visit.entity_link(&y))
            } }
            td.number {
                .gauge { (meter(share(pattern.count, most))) span { (count(pattern.count)) } }
            }
        } }
    };
    let body = html! {
        (search_form(visit))
        section.card #results aria-label="Patterns" {
            @if !found.patterns.is_empty() {
                (table(&["Pattern", "~Most frequent pair", ">Mentions"], list))
            } @else if found.found > 0 {
                (nothing("The list ends before this page."))
            } @else if query.is_empty() {
                (nothing("No pattern has been counted yet."))
            } @else {
                (nothing("No pattern has all these words. Try fewer, or the start of one."))
            }
            @match found.reach {
                Reach::All => {}
                Reach::Frequent(pool) => p.muted {
                    "This list is drawn from the model's " (count(pool as u64))
                    " most frequent patterns. A whole word finds rarer ones too."
                },
                Reach::Sample(pool) => p.muted {
                    "Until the corpus has a model, this list is drawn from a sample of "
                    (count(pool as u64)) " patterns. A whole word finds the others too."
                },
            }
            (visit.pager("", found.found > rows.end))
        }
    };
    let summary = html! {
        @if found.found > 0 && !matches!(found.reach, Reach::All) { "At least " }
        (counted(found.found as u64, "pattern"))
        @if !query.is_empty() { " with “" (name(query)) "”" }
        ", most frequent first"
    };
    Ok(Page::new("Patterns", summary, body))
}

pub fn search_form(visit: &Visit<'_>) -> Markup {
    visit.link("patterns").form(html! {
        input #search type="search" name="q" value=(visit.view.q) aria-label="Search the patterns"
            aria-keyshortcuts="/" placeholder="Search the patterns";
        button.primary { "Search" }
    })
}
