//! Reads the parts of a request, with every failure as a problem that names its cause.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, RawPathParams, Request};
use axum::http::request::Parts;
use futures_util::TryStreamExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;
use utoipa::IntoParams;

use super::App;
use super::problem::{Answer, Problem};
use crate::corpus::{self, Corpus};
use crate::formats::ReadError;

const MAX_LIMIT: usize = 1000;
const MAX_JSON_BYTES: usize = 2 << 20;

/// The turns of the requests that are being worked on.
static WORKING: Semaphore = Semaphore::const_new(128);

/// The query string. Each type for it denies unknown fields.
pub(super) struct Query<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<App> for Query<T> {
    type Rejection = Box<Problem>;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Answer<Self> {
        let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs))
            .map(Self)
            .map_err(|error| Problem::invalid(format!("in the query: {error}")))
    }
}

/// For a route that takes no parameter.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Nothing {}

/// A page of a list.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Page {
    /// How many to return, from 1 to 1,000; 100 by default.
    #[param(minimum = 1, maximum = 1000)]
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

impl Page {
    pub fn limit(&self) -> Answer<usize> {
        limit(self.limit, 100)
    }

    /// The cursor of a list that is paged by a number.
    pub fn position<N: std::str::FromStr + Default>(&self) -> Answer<N> {
        let position = self.cursor.as_deref().map_or(Ok(N::default()), str::parse);
        position.map_err(|_| Problem::invalid("the cursor is not the `next` of an earlier page"))
    }

    /// The places in a list that this page covers.
    pub fn range(&self) -> Answer<std::ops::Range<usize>> {
        let start = self.position::<usize>()?;
        Ok(start..start.saturating_add(self.limit()?))
    }

    /// This page of a list that is all in memory, and the next one's cursor.
    pub fn of<T>(&self, all: Vec<T>) -> Answer<(Vec<T>, Option<String>)> {
        let page = self.range()?;
        let next = (all.len() > page.end).then(|| page.end.to_string());
        Ok((all.into_iter().skip(page.start).take(page.len()).collect(), next))
    }
}

pub(super) fn limit(asked: Option<usize>, default: usize) -> Answer<usize> {
    match asked.unwrap_or(default) {
        limit @ 1..=MAX_LIMIT => Ok(limit),
        limit => Err(Problem::invalid(format!("limit must be from 1 to {MAX_LIMIT}, not {limit}"))),
    }
}

/// The corpus that a path names, whether or not it exists.
#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct CorpusName {
    /// 1 to 64 of `A-Z a-z 0-9 _ -`.
    #[param(pattern = "^[A-Za-z0-9_-]{1,64}$", example = "news")]
    pub corpus: String,
}

/// The corpus that a path names.
pub(super) struct Existing(pub Arc<Corpus>);

/// What a path names within its corpus.
pub(super) struct Id(pub String);

async fn segment(parts: &mut Parts, place: usize) -> Answer<String> {
    let segments = RawPathParams::from_request_parts(parts, &()).await;
    let segments = segments.map_err(|error| Problem::invalid(error.body_text()))?;
    Ok(segments.iter().nth(place).map(|(_, value)| value.to_owned()).unwrap_or_default())
}

impl FromRequestParts<App> for CorpusName {
    type Rejection = Box<Problem>;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Answer<Self> {
        Ok(Self { corpus: segment(parts, 0).await? })
    }
}

impl FromRequestParts<App> for Existing {
    type Rejection = Box<Problem>;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Answer<Self> {
        Ok(Self(app.service.corpus(&segment(parts, 0).await?)?))
    }
}

impl FromRequestParts<App> for Id {
    type Rejection = Box<Problem>;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Answer<Self> {
        Ok(Self(segment(parts, 1).await?))
    }
}

/// A JSON body of up to 2 MiB, under any content type. An empty one reads as `{}`.
pub(super) struct JsonBody<T>(pub T);

impl<T: DeserializeOwned> FromRequest<App> for JsonBody<T> {
    type Rejection = Box<Problem>;

    async fn from_request(request: Request, _: &App) -> Answer<Self> {
        let (mut chunks, mut bytes) = (request.into_body().into_data_stream(), Vec::new());
        let broken = |error| {
            corpus::Error::from(ReadError::Stream { line: 0, source: super::body::io_error(error) })
        };
        while let Some(chunk) = chunks.try_next().await.map_err(broken)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_JSON_BYTES {
                return Err(corpus::Error::TooLarge("a JSON body takes up to 2 MiB".into()).into());
            }
        }
        let json = if bytes.trim_ascii().is_empty() { b"{}" } else { &bytes[..] };
        serde_json::from_slice(json)
            .map(Self)
            .map_err(|error| Problem::invalid(format!("in the JSON body: {error}")))
    }
}

/// Runs work that reads the store or computes, off the threads that serve connections.
pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> corpus::Result<T> + Send + 'static,
) -> Answer<T> {
    let turn = tokio::time::timeout(super::QUEUE_TIME, WORKING.acquire()).await;
    let turn = turn.map_err(|_| Problem::busy("requests"))?;
    let work = move || {
        let _turn = turn;
        work()
    };
    Ok(tokio::task::spawn_blocking(work).await.map_err(|_| Problem::panic())??)
}
