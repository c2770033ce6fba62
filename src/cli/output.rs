//! Text for a terminal: aligned for Japanese too, and never able to drive the terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};
use unicode_width::UnicodeWidthStr;

/// Whether a character is a control, or reorders text or breaks its line.
fn is_active(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escaped(text: &str, escape: impl Fn(char) -> String) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_active(letter) { safe.push_str(&escape(letter)) } else { safe.push(letter) }
    }
    safe
}

/// Writes active characters as visible escapes.
pub fn inert(text: &str) -> String {
    escaped(text, |letter| letter.escape_default().to_string())
}

/// The same for a line of JSON or Turtle, which means just what it did before.
pub fn inert_data(line: &str) -> String {
    escaped(line, |letter| match letter {
        '\t' => letter.into(),
        _ => format!("\\u{:04x}", u32::from(letter)),
    })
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

/// A table, or what to say in its place if it would have no row.
pub fn table_or<const N: usize>(
    nothing: &str,
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_none() { inert(nothing) + "\n" } else { table(headings, rows) }
}

/// Turns on standard error, if that is a terminal, and leaves no trace.
pub fn spinner() -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(120));
    spinner
}
