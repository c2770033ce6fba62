//! Text for a terminal: aligned for Japanese too, and never able to drive the terminal.

use unicode_width::UnicodeWidthStr;

use crate::http::Problem;

/// Writes control characters, and those that reorder text, as visible escapes.
pub fn inert(text: &str) -> String {
    let is_active =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if is_active(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// Lays out rows under their headings. A heading that starts with `>` aligns its column right.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut lines = vec![headings.map(|heading| heading.trim_start_matches('>').to_uppercase())];
    lines.extend(rows.into_iter().map(|row| row.map(|cell| inert(&cell))));
    let widths: [usize; N] =
        std::array::from_fn(|at| lines.iter().map(|line| line[at].width()).max().unwrap_or(0));
    let lay_out = |line: &[String; N]| {
        let cells = itertools::izip!(line, widths, headings).map(|(cell, width, heading)| {
            let padding = " ".repeat(width - cell.width());
            if heading.starts_with('>') { padding + cell } else { format!("{cell}{padding}") }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    lines.iter().map(lay_out).collect()
}

/// A number with thousands separators.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// The name under which an enum's variant appears in the API.
pub fn word(variant: impl serde::Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}

pub fn report(error: &anyhow::Error) {
    eprintln!("error: {}", inert(&format!("{error:#}")));
    let closest = error.downcast_ref::<Problem>().and_then(|problem| problem.closest.as_ref());
    if let Some(closest) = closest.filter(|closest| !closest.is_empty()) {
        eprintln!("The closest are:");
        closest.iter().for_each(|pattern| eprintln!("  {}", inert(&pattern.text)));
    }
}
