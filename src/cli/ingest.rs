//! The commands that send files.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Deserialize;
use serde_json::Value;
use ureq::SendBody;
use ureq::http::{Method, header};
use xxhash_rust::xxh3::Xxh3;

use super::client::{Client, Route, read_json};
use super::output::{count, inert, table};
use crate::corpus::{Receipt, WordVectorInfo};
use crate::formats::Fault;

/// Each format with its extensions.
const FORMATS: [(&str, &[&str]); 7] = [
    ("conllu", &["conllu", "conll"]),
    ("cabocha", &["cabocha", "jdepp"]),
    ("knp", &["knp"]),
    ("spacy", &["spacy"]),
    ("tsv", &["tsv", "tab"]),
    ("csv", &["csv"]),
    ("jsonl", &["jsonl", "ndjson", "json"]),
];

/// How the server should read a file.
#[derive(Default, clap::Args)]
pub struct Reading {
    /// The format, where the extension does not tell it.
    #[arg(long, value_parser = FORMATS.map(|(format, _)| format))]
    format: Option<String>,
    /// The date of documents and rows that carry none.
    #[arg(long)]
    date: Option<String>,
    /// Whether the day or the month comes first in dates such as 03/04/2010.
    #[arg(long, value_parser = ["dmy", "mdy"])]
    date_order: Option<String>,
    /// The encoding, such as shift_jis or euc-jp, if it is not UTF-8.
    #[arg(long)]
    charset: Option<String>,
    /// Whether a bad sentence or row rejects its whole file, as by default, or is skipped.
    #[arg(long, value_parser = ["reject", "skip"])]
    on_error: Option<String>,
}

#[derive(clap::Args)]
pub struct Ingest {
    /// The corpus; it is created if need be.
    pub corpus: String,
    /// Plain, .gz or .zst; `-` is standard input.
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    /// The batch's id, for one file. By default it is a hash of the file.
    #[arg(long)]
    pub id: Option<String>,
}

#[derive(clap::Args)]
pub struct Extract {
    /// The corpus whose settings, aliases and compounds apply; it need not exist.
    corpus: String,
    /// Plain, .gz or .zst; `-` is standard input.
    file: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

impl Ingest {
    pub fn run(self, client: &Client) -> Result<()> {
        if self.id.is_some() && self.files.len() > 1 {
            bail!("--id names one batch, so it takes one file");
        }
        // A mistyped name or an unknown extension should stop the run before anything is stored.
        for path in self.files.iter().filter(|&path| path != "-") {
            path.metadata().with_context(|| path.display().to_string())?;
            self.reading.format_of(path)?;
        }
        for (at, path) in self.files.iter().enumerate() {
            let last = at + 1 == self.files.len();
            self.send(client, path, last).with_context(|| path.display().to_string())?;
        }
        Ok(())
    }

    fn send(&self, client: &Client, path: &Path, wait: bool) -> Result<()> {
        let mut file = open(path)?;
        let id = self.id.clone().map_or_else(|| content_id(&mut file), Ok)?;
        let name: String = inert(&path.file_name().unwrap_or_default().to_string_lossy())
            .chars()
            .take(64)
            .collect();
        let route = Route::corpus(&self.corpus)
            .join("batches")
            .with("id", id)
            .with("name", &name)
            .with("wait", wait);
        client.show(self.reading.post(client, route, path, &file)?, |receipt: Receipt| {
            let outcome = if receipt.duplicate { "already in" } else { "stored" };
            let Receipt { accepted, seq, skipped, skips, .. } = receipt;
            format!(
                "{name}: {} sentences {outcome} as batch {seq}\n{}",
                count(accepted),
                describe_skips(skipped, &skips)
            )
        })
    }
}

#[derive(Deserialize)]
struct Extracted {
    mentions: Vec<Value>,
    skipped: u64,
    skips: Vec<Fault>,
}

impl Extract {
    pub fn run(self, client: &Client) -> Result<()> {
        let route = Route::corpus(&self.corpus).join("extract");
        let answer =
            open(&self.file).and_then(|file| self.reading.post(client, route, &self.file, &file));
        client.show(answer.with_context(|| self.file.display().to_string())?, |found: Extracted| {
            let columns = ["sentence_id", "pattern_text", "x", "y"];
            let rows = found
                .mentions
                .iter()
                .map(|mention| columns.map(|key| mention[key].as_str().unwrap_or_default().into()));
            table(["sentence", "pattern", "x", "y"], rows)
                + &describe_skips(found.skipped, &found.skips)
        })
    }
}

#[derive(clap::Args)]
pub struct WordVectors {
    corpus: String,
    /// In word2vec's text format; plain, .gz or .zst.
    #[arg(required_unless_present = "remove")]
    file: Option<PathBuf>,
    /// Go back to vectors trained on the corpus.
    #[arg(long, conflicts_with = "file")]
    remove: bool,
}

impl WordVectors {
    pub fn run(self, client: &Client) -> Result<()> {
        let route = Route::corpus(&self.corpus).join("word-vectors");
        let Some(path) = self.file else {
            return client.call(Method::DELETE, &route, &Value::Null);
        };
        let stored = open(&path).and_then(|file| upload(client, Method::PUT, &route, &file));
        client.show(
            stored.with_context(|| path.display().to_string())?,
            |stored: WordVectorInfo| {
                format!(
                    "stored {} words of {} dimensions",
                    count(stored.words as u64),
                    stored.dimensions
                )
            },
        )
    }
}

impl Reading {
    fn format_of(&self, path: &Path) -> Result<String> {
        let name = path.to_string_lossy().to_lowercase();
        let mut extensions =
            name.rsplit('.').skip_while(|last| ["gz", "zst", "zstd", "txt"].contains(last));
        let (last, before) = (extensions.next().unwrap_or_default(), extensions.next());
        let extension =
            if before == Some("spacy") && last.contains("json") { "spacy" } else { last };
        let known = FORMATS.iter().find(|(_, extensions)| extensions.contains(&extension));
        self.format.clone().or(known.map(|&(format, _)| format.into())).with_context(|| {
            let formats = FORMATS.map(|(format, _)| format).join(", ");
            format!(
                "the name {:?} does not tell the format: give --format, one of {formats}",
                path.display().to_string()
            )
        })
    }

    fn post(&self, client: &Client, route: Route, path: &Path, file: &File) -> Result<Value> {
        let route = route
            .with("format", self.format_of(path)?)
            .with_some("date", self.date.as_ref())
            .with_some("date_order", self.date_order.as_ref())
            .with_some("charset", self.charset.as_ref())
            .with_some("on_error", self.on_error.as_ref());
        upload(client, Method::POST, &route, file)
    }
}

/// Sends a file as it is; the server decompresses it.
fn upload(client: &Client, method: Method, route: &Route, mut file: &File) -> Result<Value> {
    let mut magic = Vec::new();
    file.rewind().and_then(|()| file.take(4).read_to_end(&mut magic))?;
    let encoding = match magic[..] {
        [0x1f, 0x8b, ..] => "gzip",
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => "zstd",
        _ => "identity",
    };
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}")?;
    let bar = ProgressBar::new(file.metadata()?.len()).with_style(style);
    let response = client.send(|| {
        file.rewind()?;
        bar.reset();
        let body = SendBody::from_owned_reader(bar.wrap_read(file.try_clone()?));
        Ok(client
            .request(method.clone(), route)
            .header(header::CONTENT_ENCODING, encoding)
            .body(body)?)
    });
    bar.finish_and_clear();
    read_json(response?)
}

/// A pipe is copied to a temporary file, since a batch is read for its id and for any retry.
fn open(path: &Path) -> Result<File> {
    let mut source: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ if path.is_file() => return Ok(File::open(path)?),
        _ if path.is_dir() => bail!("this is a folder: name the files in it"),
        _ => Box::new(File::open(path)?),
    };
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut source, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

fn content_id(file: &mut File) -> Result<String> {
    let mut hash = Xxh3::new();
    io::copy(&mut io::BufReader::with_capacity(1 << 18, file), &mut hash)?;
    Ok(format!("f_{:032x}", hash.digest128()))
}

fn describe_skips(skipped: u64, skips: &[Fault]) -> String {
    let reasons: String =
        skips.iter().map(|fault| format!("  {}\n", inert(&fault.to_string()))).collect();
    if skipped == 0 {
        reasons
    } else {
        format!("{} skipped, beginning with:\n{reasons}", count(skipped))
    }
}
