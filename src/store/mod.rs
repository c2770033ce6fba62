//! How is it kept? The only user of RocksDB; `migrations/` describes the stored format.
//!
//! There are four kinds of thing: small JSON [`Record`]s, the log's blocks, sorted runs of counts,
//! and blobs. Reads go through a [`View`], which is a snapshot, and writes through [`Changes`],
//! which are atomic.

mod blobs;
mod log;
#[path = "../../migrations/mod.rs"]
mod migrations;
mod pages;
mod records;
mod runs;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use rocksdb::{
    BlockBasedOptions, Cache, ColumnFamily, ColumnFamilyDescriptor, DB, DBCompressionType,
    DBRawIteratorWithThreadMode, Options, ReadOptions, SnapshotWithThreadMode, WriteBatch,
    WriteBufferManager,
};

pub use blobs::BlobId;
pub use log::Upload;
pub use records::Record;
pub use runs::{Rows, Run, Runs};

use crate::count::{Key, TableKind};

/// Why the store could not do something.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// RocksDB failed.
    #[error("the store failed: {0}")]
    Database(#[from] rocksdb::Error),
    /// Something stored cannot be decoded.
    #[error("the store is corrupt ({0}): restore it from a backup")]
    Corrupt(String),
    /// The folder cannot be used as a store.
    #[error("cannot open {}: {reason}", path.display())]
    CannotOpen {
        /// The data folder.
        path: PathBuf,
        /// The cause, with its remedy.
        reason: String,
    },
}

type Result<T> = std::result::Result<T, StoreError>;

fn corrupt(cause: impl std::fmt::Display) -> StoreError {
    StoreError::Corrupt(cause.to_string())
}

/// The number that prefixes a corpus's keys. It is never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Owner(pub u32);

impl Owner {
    /// The owner of what belongs to no corpus.
    pub const SERVICE: Self = Self(0);

    fn key(self, rest: impl Key) -> Vec<u8> {
        bytes((self.0, rest))
    }
}

fn bytes(key: impl Key) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(64);
    key.write(&mut bytes);
    bytes
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Records,
    Log,
    Blobs,
    Table(TableKind),
}

impl Family {
    fn all() -> impl Iterator<Item = Self> {
        [Self::Records, Self::Log, Self::Blobs].into_iter().chain(TableKind::ALL.map(Self::Table))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Records => "records",
            Self::Log => "log",
            Self::Blobs => "blobs",
            Self::Table(TableKind::Patterns) => "patterns",
            Self::Table(TableKind::Wordings) => "wordings",
            Self::Table(TableKind::Entities) => "entities",
            Self::Table(TableKind::Pairs) => "pairs",
            Self::Table(TableKind::Slots) => "slots",
            Self::Table(TableKind::Timelines) => "timelines",
            Self::Table(TableKind::Sketches) => "sketches",
            Self::Table(TableKind::NounRuns) => "noun_runs",
        }
    }

    /// Blocks are compressed already, and vectors and hashes do not compress.
    fn compression(self) -> DBCompressionType {
        match self {
            Self::Records | Self::Table(TableKind::Patterns) => DBCompressionType::Lz4,
            _ => DBCompressionType::None,
        }
    }
}

/// An open data folder.
pub struct Store {
    db: DB,
    /// The next number for an upload or a run.
    next_number: AtomicU64,
    /// Keeps other processes out of the folder.
    _lock: std::fs::File,
}

/// The store as it was at one moment.
pub struct View<'a> {
    store: &'a Store,
    snapshot: SnapshotWithThreadMode<'a, DB>,
}

/// Writes that happen all together or not at all.
pub struct Changes<'a> {
    store: &'a Store,
    batch: WriteBatch,
}

type Cursor<'a> = DBRawIteratorWithThreadMode<'a, DB>;

impl Store {
    /// Opens or creates a store, whose caches and write buffers take about `memory` bytes.
    pub fn open(path: &Path, memory: usize) -> Result<Self> {
        let _lock = migrations::prepare(path)?;
        let cache = Cache::new_lru_cache(memory / 2);
        let mut tables = BlockBasedOptions::default();
        tables.set_block_cache(&cache);
        tables.set_cache_index_and_filter_blocks(true);
        let families = Family::all().map(|family| {
            let mut options = Options::default();
            options.set_block_based_table_factory(&tables);
            options.set_compression_type(family.compression());
            options.set_write_buffer_size((memory / 8).clamp(1 << 20, 64 << 20));
            ColumnFamilyDescriptor::new(family.name(), options)
        });
        let mut options = Options::default();
        options.create_if_missing(true);
        options.create_missing_column_families(true);
        options.set_write_buffer_manager(&WriteBufferManager::new_write_buffer_manager(
            memory / 2,
            false,
        ));
        options.set_max_total_wal_size(256 << 20);
        options.set_max_open_files(512);
        options.set_keep_log_file_num(3);
        options.set_log_level(rocksdb::LogLevel::Warn);
        let db =
            DB::open_cf_descriptors(&options, path.join(migrations::DATABASE), families).map_err(
                |error| StoreError::CannotOpen { path: path.into(), reason: error.to_string() },
            )?;
        let store = Self { db, next_number: AtomicU64::new(0), _lock };
        store.next_number.store(store.highest_number()? + 1, Ordering::Relaxed);
        store.sweep_uploads()?;
        Ok(store)
    }

    /// A snapshot to read from.
    pub fn view(&self) -> View<'_> {
        View { store: self, snapshot: self.db.snapshot() }
    }

    /// An empty set of writes.
    pub fn changes(&self) -> Changes<'_> {
        Changes { store: self, batch: WriteBatch::default() }
    }

    /// Makes all that was committed so far survive a power cut. Callers that wait together share
    /// one sync.
    pub fn sync(&self) -> Result<()> {
        Ok(self.db.flush_wal(true)?)
    }

    /// The bytes in each column family, on disk and in its write buffers.
    pub fn sizes(&self) -> Vec<(&'static str, u64)> {
        let size =
            |family, name: &str| self.db.property_int_value_cf(self.family(family), name).ok()?;
        let total = |family| {
            let names = ["rocksdb.live-sst-files-size", "rocksdb.cur-size-all-mem-tables"];
            names.iter().filter_map(|name| size(family, name)).sum()
        };
        Family::all().map(|family| (family.name(), total(family))).collect()
    }

    fn family(&self, family: Family) -> &ColumnFamily {
        self.db.cf_handle(family.name()).expect("every family is opened with the store")
    }

    /// Every key of the log, of a run and of a blob holds its number after the owner's.
    fn highest_number(&self) -> Result<u64> {
        let mut highest = 0;
        for family in Family::all().filter(|&family| family != Family::Records) {
            let mut cursor = self.db.raw_iterator_cf(self.family(family));
            cursor.seek_to_last();
            while let Some(mut key) = cursor.key() {
                let (owner, number): (u32, u64) =
                    Key::read(&mut key).ok_or_else(|| corrupt("a short key"))?;
                highest = highest.max(number);
                cursor.seek_for_prev(bytes(owner));
            }
            cursor.status()?;
        }
        Ok(highest)
    }

    fn new_number(&self) -> u64 {
        self.next_number.fetch_add(1, Ordering::Relaxed)
    }
}

impl View<'_> {
    fn get<T>(
        &self,
        family: Family,
        key: &[u8],
        read: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<Option<T>> {
        let value = self.snapshot.get_pinned_cf(self.store.family(family), key)?;
        value.map(|value| read(&value)).transpose()
    }

    /// A cursor over the keys with a prefix, at the first that is not below `prefix` + `from`.
    fn cursor(&self, family: Family, prefix: &[u8], from: &[u8]) -> Cursor<'_> {
        let mut options = ReadOptions::default();
        options.set_iterate_range(rocksdb::PrefixRange(prefix));
        let mut cursor = self.snapshot.raw_iterator_cf_opt(self.store.family(family), options);
        cursor.seek([prefix, from].concat());
        cursor
    }
}

impl Changes<'_> {
    /// Applies the writes. They survive a crash of the process; see [`Store::sync`] for more.
    pub fn commit(self) -> Result<()> {
        Ok(self.store.db.write(self.batch)?)
    }

    /// Deletes all that a corpus owns but its uploads, which belong to the service.
    pub fn delete_owner(&mut self, owner: Owner) {
        for family in Family::all().filter(|&family| family != Family::Log) {
            self.batch.delete_range_cf(
                self.store.family(family),
                bytes(owner.0),
                bytes(owner.0 + 1),
            );
        }
    }

    /// Deletes key by key: pages and blocks are few, and range deletions slow every later read.
    fn delete_prefix(&mut self, family: Family, prefix: &[u8]) -> Result<()> {
        let view = self.store.view();
        let mut cursor = view.cursor(family, prefix, &[]);
        while let Some(key) = cursor.key() {
            self.batch.delete_cf(self.store.family(family), key);
            cursor.next();
        }
        Ok(cursor.status()?)
    }

    /// Deletes the numbered things of an owner that `keep` does not want.
    fn sweep(&mut self, family: Family, owner: Owner, keep: impl Fn(u64) -> bool) -> Result<()> {
        let view = self.store.view();
        let mut cursor = view.cursor(family, &owner.key(()), &[]);
        while let Some((_, number)) = cursor.key().and_then(|mut key| <(u32, u64)>::read(&mut key))
        {
            if !keep(number) {
                self.delete_prefix(family, &owner.key(number))?;
            }
            cursor.seek(owner.key(number + 1));
        }
        Ok(cursor.status()?)
    }
}
