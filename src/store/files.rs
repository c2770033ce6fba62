//! Large runs and blobs, as files that RocksDB takes in whole.
//!
//! They pass through neither the write-ahead log nor a compaction, so each byte is written once,
//! and deleting them frees the disk at once. A file is durable before any record names it.

use rocksdb::{IngestExternalFileOptions, Options, SstFileWriter};
use tempfile::{NamedTempFile, TempPath};

use super::{Family, Result, Store};

/// Bounds the memory of a file's index.
const FILE_BYTES: usize = 128 << 20;
/// How much is written between looks at the free space.
const CHECKED_BYTES: usize = 1 << 20;

/// Writes entries in the order of their keys, which no other file may share.
pub(super) struct FileWriter<'a> {
    store: &'a Store,
    family: Family,
    options: &'a Options,
    open: Option<(SstFileWriter<'a>, TempPath)>,
    bytes: usize,
    checked: usize,
}

impl<'a> FileWriter<'a> {
    pub fn new(store: &'a Store, family: Family, options: &'a Options) -> Self {
        Self { store, family, options, open: None, bytes: 0, checked: 0 }
    }

    pub fn put(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        if self.bytes >= self.checked {
            self.store.check_room(0)?;
            self.checked = self.bytes + CHECKED_BYTES;
        }
        let (file, _) = match &mut self.open {
            Some(open) => open,
            None => {
                let path = NamedTempFile::new_in(self.store.scratch())?.into_temp_path();
                let file = SstFileWriter::create(self.options);
                file.open(&path)?;
                self.open.insert((file, path))
            }
        };
        file.put(key, value)?;
        self.bytes += value.len();
        if self.bytes >= FILE_BYTES { self.finish() } else { Ok(()) }
    }

    /// Hands over what is pending.
    pub fn finish(&mut self) -> Result<()> {
        let Some((mut file, path)) = self.open.take() else { return Ok(()) };
        (self.bytes, self.checked) = (0, 0);
        file.finish()?;
        let mut options = IngestExternalFileOptions::default();
        options.set_move_files(true);
        let _changing = self.store.file_set.read();
        let family = self.store.family(self.family);
        Ok(self.store.db.ingest_external_file_cf_opts(family, &options, vec![&path])?)
    }
}
