//! Large values, such as a model, stored in parts.

use std::io::{self, BufWriter, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files::FileWriter;
use super::{Changes, Family, Owner, Result, Store, StoreError, View, corrupt};
use crate::count::Key;

const PART_BYTES: usize = 1 << 20;

/// Names a blob. It is of no consequence until a record refers to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlobId(u64);

impl Store {
    /// Writes values, one after another, as a new blob.
    pub fn write_blob<T: Serialize, E: From<StoreError>>(
        &self,
        owner: Owner,
        mut values: impl Iterator<Item = std::result::Result<T, E>>,
    ) -> std::result::Result<BlobId, E> {
        let (id, options) = (BlobId(self.new_number()), Family::Blobs.options());
        let file = FileWriter::new(self, Family::Blobs, &options);
        let mut parts = PartWriter { file, owner, id, parts: 0, failure: None };
        let mut buffer = BufWriter::with_capacity(PART_BYTES, &mut parts);
        let written = values.try_for_each(|value| {
            let encoded = postcard::to_io(&value?, Unflushed(&mut buffer));
            Ok(encoded.map(drop).map_err(corrupt)?)
        });
        drop(buffer);
        let written = parts.failure.map_or(written, |failure| Err(failure.into()));
        let written = written.and_then(|()| Ok(parts.file.finish()?));
        if written.is_err() {
            let mut changes = self.changes();
            changes.delete_blob(owner, id).and_then(|()| changes.commit()).ok();
        }
        written.map(|()| id)
    }
}

impl View<'_> {
    /// About how large a blob is.
    pub fn blob_bytes(&self, owner: Owner, id: BlobId) -> usize {
        let mut cursor = self.cursor(Family::Blobs, &owner.key(id.0), &[]);
        cursor.seek_to_last();
        let last = cursor.key().and_then(|mut key| <(u32, u64, u32)>::read(&mut key));
        last.map_or(0, |(.., part)| (part as usize + 1) * PART_BYTES)
    }

    /// Reads a blob's values back.
    pub fn blob<T: DeserializeOwned>(&self, owner: Owner, id: BlobId) -> Result<Vec<T>> {
        let mut cursor = self.cursor(Family::Blobs, &owner.key(id.0), &[]);
        // Growing step by step would hold a large model three times over.
        let mut encoded = Vec::with_capacity(self.blob_bytes(owner, id));
        while let Some(part) = cursor.value() {
            encoded.extend_from_slice(part);
            cursor.next();
        }
        cursor.status()?;
        let (mut values, mut rest) = (Vec::new(), &encoded[..]);
        while !rest.is_empty() || values.is_empty() {
            let (value, after) = postcard::take_from_bytes(rest).map_err(corrupt)?;
            values.push(value);
            rest = after;
        }
        Ok(values)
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
    file: FileWriter<'a>,
    owner: Owner,
    id: BlobId,
    parts: u32,
    /// The serialiser forgets why a write failed.
    failure: Option<StoreError>,
}

impl Write for PartWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let part = &bytes[..bytes.len().min(PART_BYTES)];
        let key = self.owner.key((self.id.0, self.parts));
        self.parts += 1;
        self.file.put(&key, part).map(|()| part.len()).map_err(|failure| {
            self.failure.get_or_insert(failure);
            io::ErrorKind::Other.into()
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The serialiser flushes after each value, which would give every small one a part of its own.
struct Unflushed<W>(W);

impl<W: Write> Write for Unflushed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
