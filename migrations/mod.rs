//! The stored format's version, and the steps from each version to the next.
//!
//! The version is a file beside the database, so that a store from a newer release is recognised
//! without opening it. A step must be safe to run again, since a crash can interrupt it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;

/// The folder of RocksDB's own files.
pub const DATABASE: &str = "rocksdb";
pub const VERSION_FILE: &str = "FORMAT";
const LOCK_FILE: &str = "LOCK";

type Step = fn(&Path) -> io::Result<()>;

/// Step `n` brings a folder from version `n` to `n + 1`, and is described by the `.md` file with
/// that number. Version 0 holds no data.
const STEPS: [Step; 1] = [create_database];

fn create_database(folder: &Path) -> io::Result<()> {
    let database = folder.join(DATABASE);
    if database.exists() {
        fs::remove_dir_all(&database)?;
    }
    super::families::create(&database).map_err(io::Error::other)
}

/// Locks a data folder for this process, creating it and bringing it up to date as need be.
pub fn prepare(folder: &Path) -> io::Result<File> {
    migrate(folder, &STEPS)
}

fn migrate(folder: &Path, steps: &[Step]) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    read_version(folder, steps.len())?;
    let lock = File::options().create(true).append(true).open(folder.join(LOCK_FILE))?;
    lock.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => {
            io::Error::other("another kankei is using it: stop that one, or choose another --data")
        }
        TryLockError::Error(error) => error,
    })?;
    let found = read_version(folder, steps.len())?;
    if found == 0 {
        write_version(folder, 0)?;
    }
    for (version, step) in steps.iter().enumerate().skip(found) {
        step(folder)?;
        write_version(folder, version + 1)?;
    }
    Ok(lock)
}

fn read_version(folder: &Path, newest: usize) -> io::Result<usize> {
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
        Ok(version) if version <= newest => Ok(version),
        Ok(version) => Err(io::Error::other(format!(
            "it has format {version}, and this kankei reads up to {newest}: install a newer release"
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

#[cfg(test)]
mod tests {
    use super::*;

    fn note(folder: &Path, step: &str) -> io::Result<()> {
        write!(File::options().create(true).append(true).open(folder.join("steps"))?, "{step}")
    }

    #[test]
    fn an_interrupted_migration_resumes_at_its_step() {
        let folder = tempfile::tempdir().unwrap();
        let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
        let mut steps: [Step; 3] = [|f| note(f, "a"), |f| note(f, "b"), |f| note(f, "c")];
        let second = steps[1];
        steps[1] = |folder| note(folder, "b").and(Err(io::Error::other("cut off")));
        assert!(migrate(folder.path(), &steps).is_err());
        assert_eq!([read(VERSION_FILE), read("steps")], ["1\n", "ab"]);
        steps[1] = second;
        for _ in 0..2 {
            migrate(folder.path(), &steps).unwrap();
            assert_eq!([read(VERSION_FILE), read("steps")], ["3\n", "abbc"]);
        }
    }
}
