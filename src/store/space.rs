//! The disk: how much room there is, and getting back what deleted things took.

use std::ops::RangeInclusive;

use rocksdb::{BottommostLevelCompaction, CompactOptions};
use serde::{Deserialize, Serialize};

use super::log::Abandoned;
use super::{Changes, Family, Owner, Record, Result, Store, StoreError, View, bytes};

/// The default reserve is this share of the disk, up to this size.
const RESERVE_SHARE: u64 = 20;
const LARGEST_RESERVE: u64 = 1 << 30;

/// The disk that holds the store, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Disk {
    /// What this process may still use.
    pub free: u64,
    /// The whole.
    pub total: u64,
    /// What is kept for deletions and RocksDB's own upkeep. Below it nothing is added.
    pub reserve: u64,
}

/// Files that nothing refers to any more, but that older views may still read.
pub(super) struct Retired {
    pub family: Family,
    pub prefix: Vec<u8>,
}

/// A note that deleted text is still in RocksDB's files. It stays until they are rewritten.
#[derive(Serialize, Deserialize)]
struct Purge {
    number: (u32, u64),
    owner: Owner,
    /// How many of the owner's withdrawals came before those that it covers; none if it is gone.
    after: Option<u64>,
    uploads: Option<RangeInclusive<u64>>,
}

impl Record for Purge {
    const KIND: &'static str = "purge";
}

impl Changes<'_> {
    /// Deletes all that a corpus owns but its uploads, which belong to the service.
    pub fn delete_owner(&mut self, owner: Owner, uploads: Option<RangeInclusive<u64>>) {
        for family in [Family::Records, Family::SmallRuns] {
            let (from, to) = (bytes(owner.0), bytes(owner.0 + 1));
            self.batch.delete_range_cf(self.store.family(family), from, to);
        }
        self.note_purge(owner, None, uploads);
    }

    /// Has [`Store::purge`] clear the disk of what is deleted among some uploads and an owner's data.
    pub fn purge(&mut self, owner: Owner, after: u64, uploads: Option<RangeInclusive<u64>>) {
        self.note_purge(owner, Some(after), uploads);
    }

    fn note_purge(
        &mut self,
        owner: Owner,
        after: Option<u64>,
        uploads: Option<RangeInclusive<u64>>,
    ) {
        let number = (owner.0, self.store.db.latest_sequence_number());
        let purge = Purge { number, owner, after, uploads };
        self.put(Owner::SERVICE, &bytes(number), &purge);
        self.purges = true;
    }
}

impl View<'_> {
    /// How many of an owner's withdrawals came before the first that awaits a purge, if any does.
    pub fn purged(&self, owner: Owner) -> Result<Option<u64>> {
        let first: Option<Purge> =
            self.records(Owner::SERVICE, &bytes(owner.0)).next().transpose()?;
        Ok(first.filter(|purge| purge.owner == owner).and_then(|purge| purge.after))
    }
}

impl Store {
    /// The state of the disk.
    pub fn disk(&self) -> Result<Disk> {
        let stats = fs4::statvfs(&self.folder)?;
        let (free, total) = (stats.available_space(), stats.total_space());
        let reserve = self.reserve.unwrap_or(LARGEST_RESERVE.min(total / RESERVE_SHARE));
        Ok(Disk { free, total, reserve })
    }

    /// Fails unless so many more bytes leave the reserve free. On a disk that is really full,
    /// RocksDB could not even delete.
    pub fn check_room(&self, bytes: u64) -> Result<()> {
        let Disk { free, reserve, .. } = self.disk()?;
        let needed = reserve.saturating_add(bytes);
        if free > needed { Ok(()) } else { Err(StoreError::no_room(free, needed)) }
    }

    /// Deletes the retired files that no view can read any more.
    pub fn reclaim(&self) -> Result<()> {
        let mut retired = self.retired.lock();
        let oldest_view = self.oldest_view()?;
        if retired.iter().all(|&(since, _)| since > oldest_view) {
            return Ok(());
        }
        // After a power cut, the records must not name a file that is gone.
        self.sync()?;
        for (_, Retired { family, prefix }) in
            retired.iter().filter(|(since, _)| *since <= oldest_view)
        {
            self.delete_files(*family, prefix)?;
        }
        retired.retain(|&(since, _)| since > oldest_view);
        Ok(())
    }

    /// Rewrites the files that hold deleted text, unless a view still needs them. Tells whether
    /// none is left.
    pub fn purge(&self) -> Result<bool> {
        let _alone = self.purging.lock();
        let purges: Vec<Purge> = self.view().records(Owner::SERVICE, &[]).collect::<Result<_>>()?;
        if purges.is_empty() {
            return Ok(true);
        }
        if self.oldest_view()? < *self.last_purge_note.lock() {
            return Ok(false);
        }
        self.sync()?;
        self.reclaim()?;
        for purge in purges.iter().filter(|purge| purge.after.is_none()) {
            Family::filed()
                .try_for_each(|family| self.delete_files(family, &purge.owner.key(())))?;
        }
        let abandoned: Vec<Abandoned> =
            self.view().records(Owner::SERVICE, &[]).collect::<Result<_>>()?;
        // This also ends the write-ahead log that holds the text.
        self.flush()?;
        let owners = || purges.iter().map(|purge| u64::from(purge.owner.0));
        let owner_key = |owner: u64| bytes(owner as u32);
        self.rewrite(Family::Records, owners().chain([0]), owner_key);
        self.rewrite(Family::SmallRuns, owners(), owner_key);
        let uploads = purges.iter().flat_map(|purge| &purge.uploads);
        let ends = uploads.flat_map(|uploads| [*uploads.start(), *uploads.end()]);
        let ends = ends.chain(abandoned.iter().map(|&Abandoned(upload)| upload));
        self.rewrite(Family::Log, ends, |upload| Owner::SERVICE.key(upload));
        // A compaction reports no failure, and a full disk is the likely one.
        self.check_room(0)?;
        let mut changes = self.changes();
        for Abandoned(upload) in abandoned {
            changes.delete::<Abandoned>(Owner::SERVICE, &upload.to_be_bytes());
        }
        for purge in purges {
            changes.delete::<Purge>(Owner::SERVICE, &bytes(purge.number));
        }
        changes.commit().map(|()| true)
    }

    /// Compacts the keys from those of the lowest of some numbers to those of the highest.
    fn rewrite(
        &self,
        family: Family,
        numbers: impl Iterator<Item = u64>,
        key: impl Fn(u64) -> Vec<u8>,
    ) {
        let Some((low, high)) = itertools::Itertools::minmax(numbers).into_option() else {
            return;
        };
        let mut options = CompactOptions::default();
        options.set_bottommost_level_compaction(BottommostLevelCompaction::ForceOptimized);
        let (from, to) = (Some(key(low)), Some(key(high + 1)));
        self.db.compact_range_cf_opt(self.family(family), from, to, &options);
    }

    fn delete_files(&self, family: Family, prefix: &[u8]) -> Result<()> {
        let end = [prefix, &[u8::MAX; 64]].concat();
        let _changing = self.file_set.read();
        Ok(self.db.delete_file_in_range_cf(self.family(family), prefix, &end)?)
    }

    /// The last write that the oldest open view sees.
    fn oldest_view(&self) -> Result<u64> {
        let oldest = self.db.property_int_value("rocksdb.oldest-snapshot-sequence")?;
        Ok(oldest.filter(|&oldest| oldest > 0).unwrap_or(u64::MAX))
    }
}
