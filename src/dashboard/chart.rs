//! Bar charts as inline SVG. Widths are percentages, so a chart stretches and its text does not.

use std::ops::Range;

use maud::{Markup, html};

use crate::corpus::Months;
use crate::count::Additive;
use crate::sentence::Date;

/// The pixels above the plot, and its height. The style sheet leaves room for the labels below.
const TOP: f64 = 20.0;
const HEIGHT: f64 = 120.0;
/// The most bars of a calendar, and the most labels along an axis.
const MOST_BARS: u32 = 156;
const MOST_TICKS: u32 = 7;
/// The most of the width that a bar takes, in percent.
const WIDEST_BAR: f64 = 6.0;

/// A place along an axis, from 0 to 1, with its label.
pub type Tick = (f64, String);

/// A part of a bar.
pub struct Segment {
    /// Picks one of the colours `s0` to `s6`.
    pub series: usize,
    pub value: f64,
    /// Shown under the pointer.
    pub title: String,
}

pub struct Chart {
    /// What it shows, for those who cannot see it.
    pub label: String,
    /// From left to right, and each from the bottom up.
    pub bars: Vec<Vec<Segment>>,
    pub ticks: Vec<Tick>,
    /// Stretches of the axis to shade, with their names.
    pub bands: Vec<(Range<f64>, &'static str)>,
    /// Writes a value with its unit.
    pub format: fn(f64) -> String,
}

/// A share of the width or height, as SVG takes it.
pub fn along(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

impl maud::Render for Chart {
    fn render(&self) -> Markup {
        let totals = self.bars.iter().map(|bar| bar.iter().map(|part| part.value).sum());
        let highest = totals.fold(0.0, f64::max);
        let (top, step) = (ceiling(highest), 1.0 / self.bars.len() as f64);
        let width = (0.76 * step).min(WIDEST_BAR / 100.0);
        let level = |value: f64| TOP + HEIGHT * (1.0 - value / top);
        let summary = format!("{}; at most {}", self.label, (self.format)(highest));
        let stack = |bar: &[Segment], left: f64| {
            let mut sum = 0.0;
            html! { @for part in bar.iter().filter(|part| part.value > 0.0) {
                @let height = (HEIGHT * part.value / top).max(1.0);
                @let y = { sum += part.value; level(sum).min(TOP + HEIGHT - 1.0) };
                rect class={ "s" (part.series) } x=(along(left)) width=(along(width))
                    y=(format!("{y:.1}")) height=(format!("{height:.1}")) rx="1" {
                        title { (part.title) }
                    }
            } }
        };
        html! {
            .chart { svg role="img" aria-label=(summary) {
                @for (band, name) in &self.bands {
                    rect.band x=(along(band.start)) width=(along(band.end - band.start)) y=(TOP)
                        height=(HEIGHT) {}
                    text.band-name x=(along(band.start.midpoint(band.end))) y=(TOP - 6.0) { (name) }
                }
                @for value in [0.0, top / 2.0, top] {
                    line.rule.axis[value == 0.0] x2="100%" y1=(level(value)) y2=(level(value)) {}
                    @if highest > 0.0 || value == 0.0 {
                        text.level x="-8" y=(level(value) + 4.0) { ((self.format)(value)) }
                    }
                }
                @for (at, bar) in self.bars.iter().enumerate() {
                    (stack(bar, (at as f64 + 0.5) * step - width / 2.0))
                }
                @if highest == 0.0 {
                    text.tick x="50%" y=(TOP + HEIGHT / 2.0 - 8.0) { "None in this time" }
                }
                (labels(&self.ticks, TOP + HEIGHT + 18.0))
            } }
        }
    }
}

/// The labels of an axis. Those at its ends stay within it.
pub fn labels(ticks: &[Tick], y: f64) -> Markup {
    html! {
        @for (place, label) in ticks {
            text.tick.first[*place < 0.03].last[*place > 0.97] x=(along(*place)) y=(y) { (label) }
        }
    }
}

/// A round number that is at least `value`, and whose half is round too.
fn ceiling(value: f64) -> f64 {
    if value <= 0.0 {
        return 1.0;
    }
    let power = 10_f64.powf(value.log10().floor());
    let round = [2.0, 4.0, 6.0, 8.0].into_iter().find(|round| round * power >= value);
    round.unwrap_or(10.0) * power
}

/// The month with a number, as in `2010-06`.
pub fn month_name(month: u32) -> String {
    format!("{:04}-{:02}", month / 12, month % 12 + 1)
}

/// An axis of time, in bins of a month or of whole years.
pub struct Calendar {
    /// Month numbers.
    months: Range<u32>,
    step: u32,
}

impl Calendar {
    /// Nothing if there are no dates.
    pub fn covering(dates: impl Iterator<Item = Date>) -> Option<Self> {
        let (mut first, mut last, mut years_only) = (u32::MAX, 0, true);
        for date in dates {
            (first, last) = (first.min(date.month_number()), last.max(date.month_number()));
            years_only &= Date::new((date.month_number() / 12).into(), 0, 0) == Some(date);
        }
        let step = match last.checked_sub(first)? {
            length if length < MOST_BARS && !years_only => 1,
            length => 12 * (length / 12 / MOST_BARS + 1),
        };
        Some(Self { months: first / step * step..(last / step + 1) * step, step })
    }

    /// "month" or "year", or the like.
    pub fn unit(&self) -> String {
        match self.step {
            1 => "month".into(),
            12 => "year".into(),
            months => format!("{} years", months / 12),
        }
    }

    /// Where a month starts, from 0 to 1.
    pub fn place(&self, month: f64) -> f64 {
        ((month - f64::from(self.months.start)) / self.months.len() as f64).clamp(0.0, 1.0)
    }

    pub fn ticks(&self) -> Vec<Tick> {
        let length = self.months.len() as u32;
        // The name of a month is wider than that of a year.
        let fits = |every: u32| length.div_ceil(every) <= MOST_TICKS - 3 * u32::from(every < 12);
        let spacings = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12_000];
        let every = spacings.into_iter().find(|&every| every >= self.step && fits(every));
        let every = every.unwrap_or(24_000);
        let tick = |month: u32| {
            let middle = f64::from(month) + f64::from(self.step) / 2.0;
            let name = if every < 12 { month_name(month) } else { (month / 12).to_string() };
            (self.place(middle), name)
        };
        self.months.clone().filter(|month| month % every == 0).map(tick).collect()
    }

    /// A chart of mentions, with one colour for each named series.
    pub fn chart(&self, label: &str, series: &[(&str, &Months)]) -> Chart {
        let starts = self.months.clone().step_by(self.step as usize);
        let mut counts = vec![vec![0_u64; series.len()]; starts.len()];
        for (at, (_, months)) in series.iter().enumerate() {
            for (date, &count) in *months {
                let bin = (date.month_number() - self.months.start) / self.step;
                counts[bin as usize][at].absorb(count);
            }
        }
        let bar = |(start, counts): (u32, Vec<u64>)| {
            let when = if self.step == 1 { month_name(start) } else { (start / 12).to_string() };
            let segment = |(at, count): (usize, u64)| Segment {
                series: at,
                value: count as f64,
                title: format!("{when} · {}: {}", series[at].0, crate::phrase::count(count)),
            };
            counts.into_iter().enumerate().map(segment).collect()
        };
        Chart {
            label: format!("{label} by {}", self.unit()),
            bars: starts.zip(counts).map(bar).collect(),
            ticks: self.ticks(),
            bands: Vec::new(),
            format: super::text::brief,
        }
    }
}
