//! The column families, and how RocksDB is set up for them.

use std::path::Path;

use rocksdb::{
    BlockBasedOptions, Cache, ColumnFamilyDescriptor, DB, DBCompressionType, DBRecoveryMode, Env,
    Options, WriteBufferManager,
};

use super::{Result, StoreError, StoreOptions};
use crate::count::TableKind;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    Records,
    Log,
    /// The runs of any table that are too small for a file of their own.
    SmallRuns,
    Blobs,
    Table(TableKind),
}

impl Family {
    /// Those that go through the write-ahead log. The others hold only whole files.
    pub const JOURNALED: [Self; 3] = [Self::Records, Self::Log, Self::SmallRuns];

    pub fn filed() -> impl Iterator<Item = Self> {
        std::iter::once(Self::Blobs).chain(TableKind::ALL.map(Self::Table))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Self::JOURNALED.into_iter().chain(Self::filed())
    }

    pub fn is_filed(self) -> bool {
        !Self::JOURNALED.contains(&self)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Records => "records",
            Self::Log => "log",
            Self::SmallRuns => "small_runs",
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
    pub fn options(self) -> Options {
        let mut options = Options::default();
        options.set_compression_type(match self {
            Self::Records | Self::Table(TableKind::Patterns) => DBCompressionType::Lz4,
            _ => DBCompressionType::None,
        });
        options.set_disable_auto_compactions(self.is_filed());
        options
    }
}

/// Makes an empty database.
pub(super) fn create(folder: &Path) -> Result<()> {
    let mut options = database_options()?;
    options.create_if_missing(true);
    options.create_missing_column_families(true);
    DB::open_cf(&options, folder, Family::all().map(Family::name))?;
    Ok(())
}

pub(super) fn open(folder: &Path, wanted: StoreOptions) -> Result<DB> {
    let memory = wanted.memory / 4;
    let mut tables = BlockBasedOptions::default();
    tables.set_block_cache(&Cache::new_lru_cache(memory / 2));
    tables.set_cache_index_and_filter_blocks(true);
    let families = || {
        // RocksDB resumes after a full disk once there is room for the largest write buffer, which
        // would otherwise be that of the family that it always has.
        let unused = (rocksdb::DEFAULT_COLUMN_FAMILY_NAME, Options::default());
        let all = Family::all().map(|family| (family.name(), family.options())).chain([unused]);
        all.map(|(name, mut options)| {
            options.set_block_based_table_factory(&tables);
            options.set_write_buffer_size((memory / 8).clamp(1 << 20, 16 << 20));
            ColumnFamilyDescriptor::new(name, options)
        })
    };
    let mut options = database_options()?;
    // Opening for writing changes files even when it fails, so a damaged store must not get there.
    let rehearse = |options: &Options| {
        DB::open_cf_descriptors_read_only(options, folder, families(), false).map(drop)
    };
    if let Err(error) = rehearse(&options) {
        options.set_wal_recovery_mode(DBRecoveryMode::PointInTime);
        rehearse(&options)?;
        if !wanted.drops_damaged_log {
            return Err(StoreError::DamagedLog(error.into_string()));
        }
        tracing::warn!(%error, "dropping the write-ahead log from its damage on");
    }
    options
        .set_write_buffer_manager(&WriteBufferManager::new_write_buffer_manager(memory / 2, false));
    Ok(DB::open_cf_descriptors(&options, folder, families())?)
}

fn database_options() -> Result<Options> {
    let mut options = Options::default();
    // The default mode stops quietly at damage in the log, and drops the batches after it.
    options.set_wal_recovery_mode(DBRecoveryMode::TolerateCorruptedTailRecords);
    options.set_track_and_verify_wals_in_manifest(true);
    options.set_max_total_wal_size(32 << 20);
    options.set_max_open_files(super::OPEN_FILES as i32);
    options.set_keep_log_file_num(3);
    options.set_log_level(rocksdb::LogLevel::Warn);
    options.set_max_manifest_file_size(16 << 20);
    let mut threads = Env::new()?;
    threads.lower_thread_pool_cpu_priority();
    options.set_env(&threads);
    Ok(options)
}
