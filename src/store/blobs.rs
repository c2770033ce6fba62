//! Large values, such as a model, stored in parts.

use std::io::{self, BufWriter, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Changes, Family, Owner, Result, Store, StoreError, View, corrupt};

const PART_BYTES: usize = 1 << 20;

/// Names a blob. It is of no consequence until a record refers to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlobId(u64);

impl Store {
    /// Writes a value as a new blob.
    pub fn write_blob(&self, owner: Owner, value: &impl Serialize) -> Result<BlobId> {
        let number = self.new_number();
        let mut parts = PartWriter { store: self, owner, number, parts: 0, failure: None };
        let written =
            postcard::to_io(value, BufWriter::with_capacity(PART_BYTES, &mut parts)).map(drop);
        parts.failure.map_or(written.map_err(corrupt), Err)?;
        Ok(BlobId(number))
    }
}

impl View<'_> {
    /// Reads a blob back.
    pub fn blob<T: DeserializeOwned>(&self, owner: Owner, id: BlobId) -> Result<T> {
        let mut cursor = self.cursor(Family::Blobs, &owner.key(id.0), &[]);
        let mut encoded = Vec::new();
        while let Some(part) = cursor.value() {
            encoded.extend_from_slice(part);
            cursor.next();
        }
        cursor.status()?;
        postcard::from_bytes(&encoded).map_err(corrupt)
    }
}

impl Changes<'_> {
    /// Deletes a blob.
    pub fn delete_blob(&mut self, owner: Owner, id: BlobId) -> Result<()> {
        self.delete_prefix(Family::Blobs, &owner.key(id.0))
    }

    /// Deletes every blob of an owner that is not among `kept`.
    pub fn keep_only_blobs(&mut self, owner: Owner, kept: &[BlobId]) -> Result<()> {
        self.sweep(Family::Blobs, owner, |number| kept.contains(&BlobId(number)))
    }
}

struct PartWriter<'a> {
    store: &'a Store,
    owner: Owner,
    number: u64,
    parts: u32,
    /// The serialiser forgets why a write failed.
    failure: Option<StoreError>,
}

impl Write for PartWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let part = &bytes[..bytes.len().min(PART_BYTES)];
        let key = self.owner.key((self.number, self.parts));
        self.parts += 1;
        match self.store.db.put_cf(self.store.family(Family::Blobs), key, part) {
            Ok(()) => Ok(part.len()),
            Err(error) => {
                self.failure = Some(error.into());
                Err(io::ErrorKind::Other.into())
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
