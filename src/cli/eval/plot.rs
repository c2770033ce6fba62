//! Precision against recall, as SVG.

use itertools::Itertools;
use maud::html;

const COLOURS: [&str; 6] = ["#111111", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"];
const SIZE: f64 = 400.0;

/// Draws named curves of (recall, precision).
pub fn precision_recall(curves: &[(String, Vec<[f64; 2]>)]) -> String {
    let place = |&[recall, precision]: &[f64; 2]| {
        format!("{:.1},{:.1}", recall * SIZE, (1.0 - precision) * SIZE)
    };
    let ticks = || (0..=5).map(|tick| (f64::from(tick) / 5.0, f64::from(tick) / 5.0 * SIZE));
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox="-60 -20 740 480" font-family="sans-serif" font-size="13" {
            title { "Precision against recall" }
            rect x="-60" y="-20" width="740" height="480" fill="white" {}
            @for (value, at) in ticks() {
                path d=(format!("M0 {at}H{SIZE}M{at} 0V{SIZE}")) stroke="#dddddd" {}
                text x=(at) y=(SIZE + 18.0) text-anchor="middle" { (format!("{value:.1}")) }
                text x="-8" y=(SIZE - at + 4.0) text-anchor="end" { (format!("{value:.1}")) }
            }
            text x=(SIZE / 2.0) y=(SIZE + 42.0) text-anchor="middle" { "Recall" }
            text transform=(format!("translate(-42 {}) rotate(-90)", SIZE / 2.0)) text-anchor="middle" { "Precision" }
            @for (at, (name, curve)) in curves.iter().enumerate() {
                @let row = 10 + 22 * at;
                g fill="none" stroke=(COLOURS[at % COLOURS.len()]) stroke-width="1.8" stroke-dasharray=(if at < COLOURS.len() { "none" } else { "5 3" }) {
                    polyline points=(curve.iter().map(place).dedup().join(" ")) {}
                    path d=(format!("M{} {row}h28", SIZE + 20.0)) {}
                }
                text x=(SIZE + 56.0) y=(row + 4) { (name) }
            }
        }
    };
    svg.into_string()
}
