//! The log: each upload's blocks, compressed. Everything else can be rebuilt from them.
//!
//! Blocks are staged under a marker, and belong to a batch once the commit that records the batch
//! removes it. A marker that is left at start belongs to an upload that never finished.

use serde::{Deserialize, Serialize};

use super::{Changes, Family, Owner, Record, Result, Store, View, corrupt};
use crate::sentence::Block;

/// Faster than the default by half, for 8% more bytes.
const ZSTD_LEVEL: i32 = 1;

#[derive(Serialize, Deserialize)]
struct Staging(u64);

impl Record for Staging {
    const KIND: &'static str = "staging";
}

/// Blocks on their way in. Unless it is kept, they are deleted when it is dropped.
pub struct Upload<'a> {
    store: &'a Store,
    number: u64,
    blocks: u32,
    kept: bool,
}

impl Store {
    /// Starts an upload.
    pub fn upload(&self) -> Upload<'_> {
        Upload { store: self, number: self.new_number(), blocks: 0, kept: false }
    }

    pub(super) fn sweep_uploads(&self) -> Result<()> {
        let view = self.view();
        view.records(Owner::SERVICE, &[])
            .try_for_each(|staging| staging.and_then(|Staging(number)| self.abandon(number)))
    }

    fn abandon(&self, upload: u64) -> Result<()> {
        let mut changes = self.changes();
        changes.delete_upload(upload)?;
        changes.delete::<Staging>(Owner::SERVICE, &upload.to_be_bytes());
        changes.commit()
    }
}

impl Upload<'_> {
    /// The number under which its blocks are found.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// How many blocks it has.
    pub fn blocks(&self) -> u32 {
        self.blocks
    }

    /// Stages a block.
    pub fn push(&mut self, block: &Block) -> Result<()> {
        let encoded = postcard::to_stdvec(block).map_err(corrupt)?;
        let compressed = zstd::bulk::compress(&encoded, ZSTD_LEVEL).map_err(corrupt)?;
        self.store.check_room(compressed.len() as u64)?;
        let mut changes = self.store.changes();
        if self.blocks == 0 {
            changes.put(Owner::SERVICE, &self.number.to_be_bytes(), &Staging(self.number));
        }
        let key = Owner::SERVICE.key((self.number, self.blocks));
        changes.batch.put_cf(self.store.family(Family::Log), key, compressed);
        self.blocks += 1;
        changes.commit()
    }

    /// Keeps the blocks, in one write with the changes that refer to them.
    pub fn keep(mut self, mut changes: Changes<'_>) -> Result<()> {
        changes.delete::<Staging>(Owner::SERVICE, &self.number.to_be_bytes());
        // A write that reports failure may still be in the WAL, so the next start decides.
        self.kept = true;
        changes.commit()
    }
}

impl Drop for Upload<'_> {
    fn drop(&mut self) {
        if !self.kept
            && self.blocks > 0
            && let Err(error) = self.store.abandon(self.number)
        {
            tracing::warn!(%error, "an abandoned upload stays until the next start");
        }
    }
}

impl View<'_> {
    /// A block of an upload, unless that has been deleted.
    pub fn block(&self, upload: u64, index: u32) -> Result<Option<Block>> {
        self.get(Family::Log, &Owner::SERVICE.key((upload, index)), |compressed| {
            let length = zstd::zstd_safe::get_frame_content_size(compressed).ok().flatten();
            let length = length.ok_or_else(|| corrupt("a block of the log has no size"))?;
            let encoded = zstd::bulk::decompress(compressed, length as usize).map_err(corrupt)?;
            postcard::from_bytes(&encoded).map_err(corrupt)
        })
    }
}

impl Changes<'_> {
    /// Deletes an upload's blocks.
    pub fn delete_upload(&mut self, upload: u64) -> Result<()> {
        self.delete_prefix(Family::Log, &Owner::SERVICE.key(upload))
    }
}
