//! `kankei demo`: the bundled sample, through the same API as any other text.

use std::path::Path;

use anyhow::Result;

use super::ask::{About, Ask};
use super::client::Client;
use super::compact::Compact;
use super::ingest::Ingest;
use super::serve::{DEFAULT_ADDRESS, Serve};
use super::upload::Reading;

struct Sample {
    corpus: &'static str,
    text: &'static [u8],
    similar: &'static [&'static str],
    classified: &'static [&'static str],
}

const SAMPLES: [Sample; 2] = [
    Sample {
        corpus: "sample-en",
        text: include_bytes!("../../sample/en.conllu.zst"),
        similar: &["X wrote Y", "X defeated Y"],
        classified: &["X was born in Y", "X flows through Y", "X plays for Y", "X visited Y"],
    },
    Sample {
        corpus: "sample-ja",
        text: include_bytes!("../../sample/ja.conllu.zst"),
        similar: &["XがYを買収した"],
        classified: &["XがYに所属する"],
    },
];

#[derive(clap::Args)]
pub struct Demo {
    /// The address to listen on. By default 127.0.0.1:7440, or a free port if that is taken.
    #[arg(long, env = "KANKEI_LISTEN")]
    listen: Option<String>,
}

impl Demo {
    /// The store is temporary, so the demo never touches a user's own.
    pub fn run(self, api_key: Option<String>) -> Result<()> {
        let folder = tempfile::Builder::new().prefix("kankei-demo").tempdir()?;
        let free = std::net::TcpListener::bind(DEFAULT_ADDRESS).is_ok();
        let listen = self
            .listen
            .unwrap_or_else(|| if free { DEFAULT_ADDRESS } else { "127.0.0.1:0" }.into());
        let data = folder.path().join("data");
        let options = ["--listen", &listen, "--memory", "512MiB", "--log", "warn", "--data"];
        let serve = Serve::with(options.map(AsRef::as_ref).into_iter().chain([data.as_os_str()]))?;
        let files = folder.path().to_owned();
        serve.run(api_key.clone().as_deref(), move |address| {
            let url = format!("http://{address}");
            let client = Client::new(&url, api_key, false);
            println!("The sample tells of an invented world, in English and in Japanese.");
            SAMPLES.iter().try_for_each(|sample| sample.show(&client, &files))?;
            println!(
                "\nThe dashboard is at {url}/ until you press Ctrl-C. In another terminal, try:"
            );
            println!(
                "  {} --url {url} similar sample-en \"X acquired Y\"",
                std::env::args().next().unwrap_or_default()
            );
            Ok(())
        })
    }
}

impl Sample {
    fn show(&self, client: &Client, folder: &Path) -> Result<()> {
        let (corpus, file) = (self.corpus, folder.join(format!("{}.conllu.zst", self.corpus)));
        std::fs::write(&file, self.text)?;
        println!();
        Ingest { corpus: corpus.into(), files: vec![file], reading: Reading::default(), id: None }
            .run(client)?;
        Compact { corpus: corpus.into(), full: false, no_wait: false }.run(client)?;
        let about = |pattern: &str| About { corpus: corpus.into(), pattern: pattern.into() };
        for pattern in self.similar {
            println!("\n$ kankei similar {corpus} \"{pattern}\" -n 5");
            Ask::Similar { about: about(pattern), limit: 5, variants: false }.run(client)?;
        }
        for pattern in self.classified {
            println!("\n$ kankei classify {corpus} \"{pattern}\"");
            Ask::Classify { about: about(pattern), features: false }.run(client)?;
        }
        Ok(())
    }
}
