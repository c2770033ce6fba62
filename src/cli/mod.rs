//! The command line. All but `serve`, `demo` and `openapi` are thin clients of the HTTP API.

mod ask;
mod backup;
mod client;
mod compact;
mod demo;
mod eval;
mod ingest;
mod manage;
mod output;
mod serve;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use client::Client;

/// Learns what relations mean from text.
#[derive(Parser)]
#[command(name = "kankei", version)]
struct Arguments {
    /// Where the server listens.
    #[arg(
        long,
        global = true,
        env = "KANKEI_URL",
        default_value = "http://127.0.0.1:7440",
        help_heading = "Global options"
    )]
    url: String,
    /// The key that the server asks for; `serve` needs one to listen beyond this machine.
    #[arg(
        long,
        global = true,
        env = "KANKEI_API_KEY",
        hide_env_values = true,
        help_heading = "Global options"
    )]
    api_key: Option<String>,
    /// Print the server's answer as JSON.
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the service.
    Serve(serve::Serve),
    /// Serve the bundled sample, print some answers, and leave the dashboard open.
    Demo(demo::Demo),
    /// Upload parsed sentences or triples. A file that is already in is not counted again.
    Ingest(ingest::Ingest),
    /// Build a model of all that has been uploaded, and wait for it.
    Compact(compact::Compact),
    #[command(flatten)]
    Ask(ask::Ask),
    /// Show the mentions in a small file, storing nothing.
    Extract(ingest::Extract),
    /// Upload word vectors for vectors.space=word2vec, or remove them.
    WordVectors(ingest::WordVectors),
    #[command(flatten)]
    Manage(manage::Manage),
    /// Copy every corpus to one file, while the server goes on working.
    Backup(backup::Backup),
    /// Make a data folder from a backup. This needs no server.
    Restore(backup::Restore),
    /// Measure the methods against your own judgements.
    #[command(subcommand)]
    Eval(eval::Eval),
    /// Fit the classifier to labelled patterns, and print its weights.
    Train(eval::Train),
    /// Print the API's OpenAPI description.
    Openapi,
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let Arguments { url, api_key, json, command } = Arguments::parse();
    let api_key = api_key.filter(|key| !key.is_empty());
    let client = Client::new(&url, api_key.clone(), json);
    let outcome = match command {
        Command::Serve(serve) => serve.run(api_key.as_deref(), |_| Ok(())),
        Command::Demo(demo) => demo.run(api_key),
        Command::Ingest(ingest) => ingest.run(&client),
        Command::Compact(compact) => compact.run(&client),
        Command::Ask(ask) => ask.run(&client),
        Command::Extract(extract) => extract.run(&client),
        Command::Manage(manage) => manage.run(&client),
        Command::Backup(backup) => backup.run(&client),
        Command::Restore(restore) => restore.run(),
        Command::Eval(eval) => eval.run(&client),
        Command::WordVectors(upload) => upload.run(&client),
        Command::Train(train) => train.run(&client),
        Command::Openapi => {
            write!(std::io::stdout(), "{}", crate::http::openapi()).map_err(Into::into)
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // The reader of a pipe, such as `head`, has seen enough.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|e: &std::io::Error| e.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            output::report(&error);
            ExitCode::FAILURE
        }
    }
}
