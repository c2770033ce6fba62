//! `kankei backup` and `kankei restore`.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::client::{Client, Route};
use crate::corpus::Service;

#[derive(clap::Args)]
pub struct Backup {
    /// The tar archive to write, which must be new; `-` is standard output.
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct Restore {
    /// An archive from `kankei backup`; `-` is standard input.
    file: PathBuf,
    /// A new or empty folder, to be given to `kankei serve`.
    #[arg(long, env = "KANKEI_DATA", default_value = "kankei-data")]
    data: PathBuf,
}

fn with_progress(input: impl Read) -> Result<impl Read> {
    let style = ProgressStyle::with_template("{spinner} {bytes} {bytes_per_sec}")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    Ok(bar.wrap_read(input))
}

impl Backup {
    pub fn run(self, client: &Client) -> Result<()> {
        let name = self.file.display();
        let archive = || with_progress(client.stream(&Route::backup())?);
        if self.file == Path::new("-") {
            ensure!(!io::stdout().is_terminal(), "a backup is not text: give a file, or a pipe");
            return Ok(io::copy(&mut archive()?, &mut io::stdout().lock()).map(drop)?);
        }
        ensure!(!self.file.exists(), "{name} exists: choose another name");
        // The file gets its name only once it is whole and on the disk.
        let folder = std::path::absolute(&self.file)?.with_file_name("");
        let mut draft =
            tempfile::NamedTempFile::new_in(&folder).with_context(|| name.to_string())?;
        let bytes = io::copy(&mut archive()?, &mut draft).context("the backup broke off")?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(&self.file).with_context(|| name.to_string())?;
        File::open(folder)?.sync_all()?;
        eprintln!("wrote {} to {name}", ByteSize(bytes));
        Ok(())
    }
}

impl Restore {
    pub fn run(self) -> Result<()> {
        let name = self.file.display().to_string();
        let archive: Box<dyn Read> = match &*name {
            "-" => Box::new(io::stdin()),
            _ => Box::new(File::open(&self.file).context(name)?),
        };
        Service::restore(io::BufReader::new(with_progress(archive)?), &self.data)?;
        eprintln!(
            "restored and checked; start it with `kankei serve --data {}`",
            self.data.display()
        );
        Ok(())
    }
}
