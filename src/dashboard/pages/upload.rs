//! Adding data from the browser, and what an empty server says.

use maud::{Markup, html};

use crate::corpus::Result;
use crate::dashboard::layout::Page;
use crate::dashboard::widgets::card;
use crate::dashboard::{Visit, asset};
use crate::formats::FORMATS;

pub fn page(visit: &Visit<'_>) -> Result<Page> {
    Ok(Page::new("Add data", html! { "Each file is stored whole, or not at all" }, ways(visit)))
}

pub fn welcome(visit: &Visit<'_>) -> Markup {
    html! {
        section.welcome {
            h2 { "There is no corpus yet" }
            p {
                "Give kankei parsed text or triples. It finds the wordings that mean the same, and \
                tells which facts still hold. Drop a file here, or start with the sample."
            }
        }
        (ways(visit))
    }
}

fn ways(visit: &Visit<'_>) -> Markup {
    let samples = [("en", "English"), ("ja", "Japanese")];
    html! {
        .columns {
            (card("files", "Upload files", "Parsed sentences or triples: plain, .gz or .zst",
                form(visit)))
            .stack {
                (card("sample", "Try the sample", "News from an invented world", html! {
                    p.line { @for (code, language) in samples {
                        button type="button" data-corpus={ "sample-" (code) }
                            data-sample=(asset(&format!("{code}.conllu.zst"))) {
                                "Load it in " (language)
                            }
                    } }
                }))
                (card("terminal", "Or use a terminal",
                    "Triples need only a header and a row for each fact", html! {
                    pre {
                        "$ cat people.csv\nsubject,relation,object,date\nAda,lives in,Lyon,2019\n\
                        Ada,lives in,Osaka,2023-04\n$ kankei ingest people people.csv\n\
                        $ kankei facts people Ada"
                    }
                    p.muted { "Raw text needs a parser first, such as spaCy or GiNZA." }
                }))
            }
        }
    }
}

fn form(visit: &Visit<'_>) -> Markup {
    html! {
        form #upload.stack {
            .fields {
                label { "Corpus"
                    input name="corpus" value=(visit.view.corpus) pattern="[A-Za-z0-9_\\-]{1,64}"
                        title="1 to 64 of A-Z, a-z, 0-9, _ and -" placeholder="The file's name";
                }
                label { "Format"
                    select name="format" {
                        option value="" { "By extension" }
                        @for (format, extensions) in FORMATS {
                            option data-extensions=(extensions.join(" ")) { (format) }
                        }
                    }
                }
                label { "Date, where there is none" input name="date" placeholder="2010-06-01"; }
                label { "Encoding" input name="charset" placeholder="utf-8"; }
            }
            label.line {
                input type="checkbox" name="on_error" value="skip";
                "Skip bad rows, and store the rest"
            }
            label.drop {
                input type="file" multiple;
                b { "Drop files here, or choose them" }
                small { ".conllu · .cabocha · .knp · .spacy.jsonl · .csv · .tsv · .jsonl" }
            }
            ul #uploads.rows aria-live="polite" {}
            noscript { "Uploading from this page needs JavaScript." }
        }
    }
}
