//! Tables of counts as sorted, immutable runs, which a read adds up and a merge makes fewer.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

use super::files::FileWriter;
use super::pages::{PageReader, PageWriter, SMALL_RUN_BYTES};
use super::{Changes, Family, Owner, Result, Store, View, bytes, corrupt};
use crate::count::{self, Additive, Key, Row, Table, TableKind};

/// How many runs are merged at least. More would write less and make reads seek more.
const MERGE_WIDTH: usize = 4;

/// Some of a table's counts, sorted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    number: u64,
    /// How many rows it has.
    pub rows: u64,
    bytes: u64,
}

impl Run {
    fn family(self, table: TableKind) -> Family {
        if self.bytes <= SMALL_RUN_BYTES { Family::SmallRuns } else { Family::Table(table) }
    }
}

/// The runs of every table, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Runs(BTreeMap<TableKind, Vec<Run>>);

impl Runs {
    /// A table's runs.
    pub fn of(&self, table: TableKind) -> &[Run] {
        self.0.get(&table).map_or(&[], Vec::as_slice)
    }

    /// The size of all runs together.
    pub fn bytes(&self) -> u64 {
        self.0.values().flatten().map(|run| run.bytes).sum()
    }

    /// Adds the newest run of a table.
    pub fn push(&mut self, table: TableKind, run: Run) {
        if run.rows > 0 {
            self.0.entry(table).or_default().push(run);
        }
    }

    /// Where the newest runs start that are due to be merged: those of which none is much larger
    /// than all after it together. A row is then rewritten a logarithmic number of times.
    fn due(&self, table: TableKind) -> Option<usize> {
        let runs = self.of(table);
        let mut newer = 0;
        let similar = runs.iter().rev().take_while(|run| {
            let fits = newer == 0 || run.bytes <= newer + newer / 2 + (64 << 10);
            newer += run.bytes;
            fits
        });
        let count = similar.count();
        let count = if runs.len() > 8 * MERGE_WIDTH { count.max(MERGE_WIDTH) } else { count };
        (count >= MERGE_WIDTH).then(|| runs.len() - count)
    }
}

impl Store {
    /// Writes a run from rows in the order of their keys.
    pub fn write_run<T: Table>(
        &self,
        owner: Owner,
        rows: impl Iterator<Item = Row<T>>,
    ) -> Result<Run> {
        self.try_write_run::<T>(owner, rows.map(Ok))
    }

    fn try_write_run<T: Table>(
        &self,
        owner: Owner,
        rows: impl Iterator<Item = Result<Row<T>>>,
    ) -> Result<Run> {
        let number = self.new_number();
        let options = Family::Table(T::KIND).options();
        let file = FileWriter::new(self, Family::Table(T::KIND), &options);
        let mut pages = PageWriter::new(self, file, owner.key(number));
        let (mut key_bytes, mut value_bytes) = (Vec::new(), Vec::new());
        for row in rows {
            let (key, value) = row?;
            key_bytes.clear();
            value_bytes.clear();
            key.write(&mut key_bytes);
            postcard::to_io(&value, &mut value_bytes).map_err(corrupt)?;
            pages.push(&key_bytes, &value_bytes)?;
        }
        pages.finish()?;
        Ok(Run { number, rows: pages.rows, bytes: pages.bytes })
    }

    /// Merges the runs that are due. The old ones go with `changes`, which must record `runs`.
    pub fn merge_runs(
        &self,
        owner: Owner,
        runs: &mut Runs,
        changes: &mut Changes<'_>,
    ) -> Result<()> {
        for table in TableKind::ALL {
            let Some(start) = runs.due(table) else { continue };
            let merge = match table {
                TableKind::Patterns => Self::merge::<count::Patterns>,
                TableKind::Wordings => Self::merge::<count::Wordings>,
                TableKind::Entities => Self::merge::<count::Entities>,
                TableKind::Pairs => Self::merge::<count::Pairs>,
                TableKind::Slots => Self::merge::<count::Slots>,
                TableKind::Timelines => Self::merge::<count::Timelines>,
                TableKind::Sketches => Self::merge::<count::Sketches>,
                TableKind::NounRuns => Self::merge::<count::NounRuns>,
            };
            let old = runs.0.entry(table).or_default().split_off(start);
            runs.push(table, merge(self, owner, &old)?);
            for run in old {
                changes.delete_prefix(run.family(table), &owner.key(run.number))?;
            }
        }
        Ok(())
    }

    fn merge<T: Table>(&self, owner: Owner, runs: &[Run]) -> Result<Run> {
        let view = self.view();
        self.try_write_run::<T>(owner, view.rows::<T>(owner, runs, ())?)
    }
}

impl Changes<'_> {
    /// Deletes every run of an owner that is not among `kept`.
    pub fn keep_only_runs(&mut self, owner: Owner, kept: &Runs) -> Result<()> {
        let is_kept = |number| kept.0.values().flatten().any(|run| run.number == number);
        let mut families = TableKind::ALL.into_iter().map(Family::Table).chain([Family::SmallRuns]);
        families.try_for_each(|family| self.sweep(family, owner, is_kept))
    }
}

impl View<'_> {
    /// The rows whose keys start with `prefix`, summed over the runs, in order.
    pub fn rows<T: Table>(
        &self,
        owner: Owner,
        runs: &[Run],
        prefix: impl Key,
    ) -> Result<Rows<'_, T>> {
        let prefix = bytes(prefix);
        let open = |run: &Run| {
            let run_prefix = owner.key(run.number);
            let cursor = self.cursor(run.family(T::KIND), &run_prefix, &prefix);
            PageReader::new(cursor, run_prefix.len(), &prefix)
        };
        let readers = runs.iter().map(open).collect::<Result<_>>()?;
        Ok(Rows { readers, prefix, key: Vec::new(), table: PhantomData })
    }
}

/// A scan over a table.
pub struct Rows<'a, T> {
    readers: Vec<PageReader<'a>>,
    prefix: Vec<u8>,
    key: Vec<u8>,
    table: PhantomData<T>,
}

impl<T: Table> Rows<'_, T> {
    fn read(&mut self) -> Result<Option<Row<T>>> {
        let lowest = self.readers.iter().filter_map(PageReader::key).min();
        let Some(lowest) = lowest.filter(|key| key.starts_with(&self.prefix)) else {
            return Ok(None);
        };
        lowest.clone_into(&mut self.key);
        let mut sum: Option<T::Value> = None;
        for reader in self.readers.iter_mut().filter(|reader| reader.key() == Some(&self.key)) {
            let value = postcard::from_bytes(reader.value()).map_err(corrupt)?;
            match &mut sum {
                Some(sum) => sum.absorb(value),
                None => sum = Some(value),
            }
            reader.advance()?;
        }
        let key = Key::read(&mut &self.key[..]).ok_or_else(|| corrupt("a key of a count"))?;
        Ok(sum.map(|value| (key, value)))
    }
}

impl<T: Table> Iterator for Rows<'_, T> {
    type Item = Result<Row<T>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().inspect_err(|_| self.readers.clear()).transpose()
    }
}
