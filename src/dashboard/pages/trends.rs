//! The charts of the server's recent past.

use std::time::Duration;

use indicatif::HumanDuration;
use maud::{Markup, html};

use crate::dashboard::Visit;
use crate::dashboard::chart::{Chart, Segment};
use crate::dashboard::text::{brief, seconds};
use crate::dashboard::vitals::Period;
use crate::dashboard::widgets::{card, chips};
use crate::phrase::{count, counted};

const BARS: usize = 60;
const MEBIBYTE: f64 = (1 << 20) as f64;
/// Each span's name in an address, its name for people, and its seconds.
const SPANS: [(&str, &str, u64); 3] =
    [("", "5 minutes", 300), ("hour", "1 hour", 3600), ("day", "24 hours", 86_400)];

pub fn section(visit: &Visit<'_>) -> Markup {
    let chosen = SPANS.into_iter().find(|(key, ..)| *key == visit.view.span).unwrap_or(SPANS[0]);
    let length = Duration::from_secs(chosen.2 / BARS as u64);
    let periods = visit.vitals.periods(length, BARS);
    let chart = |label: &str, series, format: fn(f64) -> String, of: &dyn Fn(&Period) -> f64| {
        let bar = |(at, period): (usize, &Period)| {
            let (value, age) = (of(period), HumanDuration(length * (BARS - 1 - at) as u32));
            vec![Segment { series, value, title: format!("{age} ago: {}", format(value)) }]
        };
        let (bars, bands) = (periods.iter().enumerate().map(bar).collect(), Vec::new());
        let ticks = vec![(0.0, format!("{} ago", chosen.1)), (1.0, "now".into())];
        html! { (Chart { label: label.into(), bars, ticks, bands, format }) }
    };
    let total = |of: fn(&Period) -> u64| periods.iter().map(of).sum::<u64>();
    let rate = |period: &Period| period.sentences as f64 / length.as_secs_f64();
    let spans = SPANS.map(|span| {
        (visit.here().with("span", span.0).at("trends"), html! { (span.1) }, span == chosen)
    });
    html! {
        #trends.heading { h2 { "Activity" } (chips("Span of the charts", spans)) }
        .columns {
            (card("ingest", "Ingest rate",
                format!("Sentences a second; {} in all", count(total(|period| period.sentences))),
                chart("Sentences a second", 0, brief, &rate)))
            (card("queries", "Query latency",
                format!("The slowest of each period; {} in all",
                    counted(total(|period| period.queries), "call")),
                chart("The slowest query", 1, seconds, &|period| period.query_seconds)))
            (card("lag", "Counting lag", "Batches waiting to be counted",
                chart("Batches waiting", 2, brief, &|period| period.uncounted_batches as f64)))
            (card("memory", "Memory", "MiB that the process holds",
                chart("MiB of memory", 4, |size| count(size as u64),
                    &|period| period.memory as f64 / MEBIBYTE)))
        }
    }
}
