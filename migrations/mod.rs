//! The stored format's version, and the steps from each version to the next.
//!
//! The version is a file beside the database, so that a store from a newer release is recognised
//! without opening it. A step must be safe to run again, since a crash can interrupt it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;

use super::StoreError;

/// The folder of RocksDB's own files.
pub const DATABASE: &str = "rocksdb";
const VERSION_FILE: &str = "FORMAT";
const LOCK_FILE: &str = "LOCK";

/// Step `n` brings a folder from version `n` to `n + 1`, and is described by the `.md` file with
/// that number. Version 0 is an empty folder.
const STEPS: [fn(&Path) -> io::Result<()>; 1] =
    [|folder| fs::create_dir_all(folder.join(DATABASE))];

/// Locks a data folder for this process, creating it and bringing it up to date as need be.
pub fn prepare(folder: &Path) -> Result<File, StoreError> {
    migrate(folder)
        .map_err(|error| StoreError::CannotOpen { path: folder.into(), reason: error.to_string() })
}

fn migrate(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    read_version(folder)?;
    let lock = File::options().create(true).append(true).open(folder.join(LOCK_FILE))?;
    lock.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => {
            io::Error::other("another kankei is using it: stop that one, or choose another --data")
        }
        TryLockError::Error(error) => error,
    })?;
    for (version, step) in STEPS.iter().enumerate().skip(read_version(folder)?) {
        step(folder)?;
        write_version(folder, version + 1)?;
    }
    Ok(lock)
}

fn read_version(folder: &Path) -> io::Result<usize> {
    let text = match fs::read_to_string(folder.join(VERSION_FILE)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let used =
                fs::read_dir(folder.join(DATABASE)).is_ok_and(|mut files| files.next().is_some());
            let lost = || {
                io::Error::other(format!(
                    "its {VERSION_FILE} file is missing: restore it from a backup"
                ))
            };
            return if used { Err(lost()) } else { Ok(0) };
        }
        other => other?,
    };
    match text.trim().parse() {
        Ok(version) if version <= STEPS.len() => Ok(version),
        Ok(version) => Err(io::Error::other(format!(
            "it has format {version}, and this kankei reads up to {}: install a newer release",
            STEPS.len()
        ))),
        Err(_) => Err(io::Error::other(format!("its {VERSION_FILE} file holds no version number"))),
    }
}

fn write_version(folder: &Path, version: usize) -> io::Result<()> {
    let draft = folder.join(format!("{VERSION_FILE}.new"));
    let mut file = File::create(&draft)?;
    writeln!(file, "{version}")?;
    file.sync_all()?;
    fs::rename(draft, folder.join(VERSION_FILE))?;
    File::open(folder)?.sync_all()
}
