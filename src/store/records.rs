//! Small values that are stored as JSON, so that a later release can add fields to them.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Changes, Family, Owner, Result, View, corrupt};

/// A kind of record. One that an owner has only one of takes an empty key.
pub trait Record: Serialize + DeserializeOwned {
    /// What its keys start with, after the owner.
    const KIND: &'static str;
}

fn prefix<R: Record>(owner: Owner) -> Vec<u8> {
    [&owner.key(()), R::KIND.as_bytes(), b"/"].concat()
}

fn full_key<R: Record>(owner: Owner, key: &[u8]) -> Vec<u8> {
    [&prefix::<R>(owner), key].concat()
}

fn decode<R: Record>(json: &[u8]) -> Result<R> {
    serde_json::from_slice(json).map_err(|error| corrupt(format!("a {} record: {error}", R::KIND)))
}

impl View<'_> {
    /// The record under a key.
    pub fn record<R: Record>(&self, owner: Owner, key: &[u8]) -> Result<Option<R>> {
        self.get(Family::Records, &full_key::<R>(owner, key), decode)
    }

    /// The owner's one record of a kind, or the default before it is first written.
    pub fn sole<R: Record + Default>(&self, owner: Owner) -> Result<R> {
        Ok(self.record(owner, &[])?.unwrap_or_default())
    }

    /// The records from a key on, in the order of their keys.
    pub fn records<R: Record>(
        &self,
        owner: Owner,
        from: &[u8],
    ) -> impl Iterator<Item = Result<R>> + use<'_, R> {
        let mut cursor = Some(self.cursor(Family::Records, &prefix::<R>(owner), from));
        std::iter::from_fn(move || {
            let open = cursor.as_mut()?;
            let Some(record) = open.value().map(decode) else {
                return cursor.take()?.status().err().map(|error| Err(error.into()));
            };
            open.next();
            Some(record)
        })
    }
}

impl Changes<'_> {
    /// Writes a record.
    pub fn put<R: Record>(&mut self, owner: Owner, key: &[u8], record: &R) {
        let json = serde_json::to_vec(record).expect("records have only strings as map keys");
        self.batch.put_cf(self.store.family(Family::Records), full_key::<R>(owner, key), json);
    }

    /// Deletes a record.
    pub fn delete<R: Record>(&mut self, owner: Owner, key: &[u8]) {
        self.batch.delete_cf(self.store.family(Family::Records), full_key::<R>(owner, key));
    }
}
