//! Why the store could not do something.

use std::io;
use std::path::PathBuf;

use bytesize::ByteSize;

/// Why the store could not do something. Each message names its remedy.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// RocksDB or the file system failed.
    #[error("the store failed: {0}")]
    Failed(String),
    /// Something stored fails its checksum, or cannot be decoded.
    #[error("the store is corrupt ({0}): restore a backup with `kankei restore`")]
    Corrupt(String),
    /// The write-ahead log is damaged, and all before that is sound.
    #[error(
        "the write-ahead log is damaged ({0}). After a power cut that is only its unacknowledged \
         end: start once with --drop-damaged-log. Otherwise that may lose batches, so restore a backup"
    )]
    DamagedLog(String),
    /// There is no room for a write.
    #[error("the disk is full ({0}): free some space, or delete a corpus; reads go on working")]
    DiskFull(String),
    /// The folder cannot be used as a store.
    #[error("cannot open {}: {reason}", path.display())]
    CannotOpen {
        /// The data folder.
        path: PathBuf,
        /// The cause, with its remedy.
        reason: String,
    },
}

pub(super) type Result<T> = std::result::Result<T, StoreError>;

pub(super) fn corrupt(cause: impl std::fmt::Display) -> StoreError {
    StoreError::Corrupt(cause.to_string())
}

impl StoreError {
    pub(super) fn no_room(free: u64, needed: u64) -> Self {
        let [free, needed] = [free, needed].map(ByteSize);
        Self::DiskFull(format!("{free} is free, and this needs {needed} with the reserve"))
    }
}

impl From<rocksdb::Error> for StoreError {
    fn from(error: rocksdb::Error) -> Self {
        // RocksDB's C interface keeps nothing of an error but its text.
        let is_full =
            ["No space left", "quota exceeded"].iter().any(|s| error.as_ref().contains(s));
        match error.kind() {
            _ if is_full => Self::DiskFull(error.into_string()),
            rocksdb::ErrorKind::Corruption => corrupt(error),
            _ => Self::Failed(error.into_string()),
        }
    }
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                Self::DiskFull(error.to_string())
            }
            _ => Self::Failed(error.to_string()),
        }
    }
}
