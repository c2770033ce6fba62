//! Errors in the words of the command line, with what to do next.

use super::output::inert;
use crate::http::Problem;

/// The server names its parameters, and a user of the commands needs their flags.
const FLAGS: [(&str, &str); 7] = [
    ("use format=", "use --format "),
    ("set date_order to", "set --date-order to"),
    ("with charset,", "with --charset,"),
    ("in the query: at:", "--at:"),
    ("in the query: date:", "--date:"),
    ("in the query: charset:", "--charset:"),
    ("limit must be", "--limit must be"),
];

/// A message of the server's, with flags in place of parameters.
pub fn with_flags(message: &str) -> String {
    FLAGS.iter().fold(inert(message), |text, (parameter, flag)| text.replace(parameter, flag))
}

pub fn report(error: &anyhow::Error) {
    eprintln!("error: {}", with_flags(&format!("{error:#}")));
    if error.is::<ureq::http::Error>() {
        eprintln!(
            "Check that --url is like http://127.0.0.1:7440, and that the API key is one line."
        );
    }
    let Some(problem) = error.downcast_ref::<Problem>() else { return };
    if let Some(closest) = problem.closest.as_ref().filter(|closest| !closest.is_empty()) {
        eprintln!("The closest are:");
        closest.iter().for_each(|pattern| eprintln!("  {}", inert(&pattern.text)));
    }
    let about = |thing: &str| problem.detail.starts_with(&format!("there is no {thing} "));
    let next_step = match problem.code.as_str() {
        "unknown_corpus" => "`kankei status` lists the corpora, and `kankei ingest` makes one.",
        "unknown_pattern" => "`kankei patterns CORPUS WORD` searches the patterns.",
        "pattern_too_rare" => {
            "`kankei settings` changes a setting, and `kankei compact` applies it."
        }
        "unknown_route" => {
            "Check that no argument is empty, and that --url is a kankei server no older than this command."
        }
        "not_found" if about("batch") => "`kankei batches CORPUS` lists their ids.",
        "not_found" if about("alias") => "`kankei alias list CORPUS` lists them.",
        "not_found" if about("entity") => {
            "`kankei pattern CORPUS PATTERN` shows names as they were counted."
        }
        "not_found" if about("recent compaction") => "`kankei compactions CORPUS` lists them.",
        "not_found" if about("relation") => "`kankei relations CORPUS` lists today's ids.",
        _ => return,
    };
    eprintln!("{next_step}");
}
