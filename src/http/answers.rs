//! Keeps the answers to recent questions for as long as their corpus stays the same.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use compact_str::CompactString;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use serde::Serialize;

use super::App;
use super::problem::{Answer, Problem};
use super::request::{Existing, blocking};
use crate::corpus::{self, Corpus};

/// A corpus's revision, and a path with its query.
type Key = ((u32, u64), CompactString);

pub(super) struct Answers(Cache<Key, Bytes, BySize>);

#[derive(Clone)]
struct BySize;

impl Weighter<Key, Bytes> for BySize {
    fn weight(&self, (_, question): &Key, answer: &Bytes) -> u64 {
        (question.len() + answer.len() + 128) as u64
    }
}

impl Answers {
    pub fn new(bytes: u64) -> Self {
        Self(Cache::with_weighter((bytes / 4096) as usize, bytes, BySize))
    }
}

/// A request whose answer depends on its path, its query and its corpus alone.
pub(super) struct Question {
    app: App,
    corpus: Arc<Corpus>,
    key: Key,
}

impl FromRequestParts<App> for Question {
    type Rejection = Box<Problem>;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Answer<Self> {
        let Existing(corpus) = Existing::from_request_parts(parts, app).await?;
        let asked = parts.uri.path_and_query().map_or("", |asked| asked.as_str());
        // The revision is read before the answer, which is then at least as new.
        Ok(Self { app: app.clone(), key: (corpus.revision(), asked.into()), corpus })
    }
}

impl Question {
    /// The remembered answer, or else what `work` gives, as JSON.
    pub async fn answer<T: Serialize>(
        self,
        work: impl FnOnce(&Arc<Corpus>) -> corpus::Result<T> + Send + 'static,
    ) -> Answer<Response> {
        let Self { app, corpus, key } = self;
        let json = match app.answers.0.get(&key) {
            Some(known) => known,
            None => {
                let encode =
                    |answer| serde_json::to_vec(&answer).expect("an answer's keys are strings");
                let json = Bytes::from(
                    blocking(move || work(&corpus).map(encode)).await?.into_boxed_slice(),
                );
                app.answers.0.insert(key, json.clone());
                json
            }
        };
        Ok(([(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))], json)
            .into_response())
    }
}
