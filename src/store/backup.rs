//! A copy of the whole store as a tar archive, taken while it is in use, and its way back.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use rocksdb::ReadOptions;
use rocksdb::checkpoint::Checkpoint;
use tempfile::TempDir;

use super::migrations::{DATABASE, VERSION_FILE};
use super::{Family, Result, Store, StoreError, StoreOptions};

/// The store at one moment. Its files are links, which take room only once the store drops them.
pub struct Backup(TempDir);

impl Store {
    /// Freezes the store as it is now.
    pub fn backup(&self) -> Result<Backup> {
        let folder = TempDir::new_in(self.scratch())?;
        // Files are listed before the write-ahead log is copied, whose records must name no other.
        let _frozen = self.file_set.write();
        Checkpoint::new(&self.db)?.create_checkpoint(folder.path().join(DATABASE))?;
        fs::copy(self.folder.join(VERSION_FILE), folder.path().join(VERSION_FILE))?;
        Ok(Backup(folder))
    }

    /// Unpacks a backup into a new or empty folder, which it reaches only if it is whole and sound.
    pub fn restore(archive: impl Read, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let is_ours = |name: &str| name.starts_with(DRAFT) || name == "lost+found";
        if fs::read_dir(folder)?
            .flatten()
            .any(|entry| !is_ours(&entry.file_name().to_string_lossy()))
        {
            return Err(io::Error::other(format!(
                "{} is not empty: choose a new folder with --data",
                folder.display()
            )));
        }
        let draft = TempDir::with_prefix_in(DRAFT, folder)?;
        unpack(archive, draft.path())?;
        let options = StoreOptions { memory: 256 << 20, reserve: None, drops_damaged_log: false };
        let verified = Self::open(draft.path(), options).and_then(|store| store.verify());
        verified.map_err(|error| {
            let cause = match error {
                StoreError::CannotOpen { reason, .. } => reason,
                other => other.to_string(),
            };
            io::Error::other(format!("the backup cannot be used: {cause}"))
        })?;
        for name in [DATABASE, VERSION_FILE] {
            fs::rename(draft.path().join(name), folder.join(name))?;
        }
        File::open(folder)?.sync_all()
    }

    /// Reads everything, which checks every checksum.
    fn verify(&self) -> Result<()> {
        Family::all().try_for_each(|family| {
            let mut options = ReadOptions::default();
            options.fill_cache(false);
            let mut cursor = self.db.raw_iterator_cf_opt(self.family(family), options);
            cursor.seek_to_first();
            while cursor.valid() {
                cursor.next();
            }
            Ok(cursor.status()?)
        })
    }
}

const DRAFT: &str = ".restoring";

impl Backup {
    /// Writes the archive. The version comes last, so that an archive that is cut short lacks it.
    pub fn write_to(&self, out: impl Write) -> io::Result<()> {
        let mut archive = tar::Builder::new(out);
        archive.sparse(false);
        archive.append_dir_all(DATABASE, self.0.path().join(DATABASE))?;
        archive.append_path_with_name(self.0.path().join(VERSION_FILE), VERSION_FILE)?;
        archive.into_inner()?.flush()
    }
}

/// Takes only plain files at the places where a store has them.
fn unpack(archive: impl Read, folder: &Path) -> io::Result<()> {
    let not_whole = |cause: &dyn std::fmt::Display| {
        io::Error::other(format!("this is not a whole backup of kankei ({cause})"))
    };
    fs::create_dir(folder.join(DATABASE))?;
    for entry in tar::Archive::new(archive).entries()? {
        let mut entry = entry.map_err(|error| not_whole(&error))?;
        let path = entry.path()?.into_owned();
        let in_database = path.parent() == Some(DATABASE.as_ref()) && path.file_name().is_some();
        if entry.header().entry_type().is_file() && (in_database || path == Path::new(VERSION_FILE))
        {
            let mut file = File::create(folder.join(path))?;
            io::copy(&mut entry, &mut file)?;
            file.sync_all()?;
        }
    }
    match fs::read(folder.join(VERSION_FILE)) {
        Ok(version) if version.ends_with(b"\n") => Ok(()),
        _ => Err(not_whole(&format_args!("it has no {VERSION_FILE} file"))),
    }
}
