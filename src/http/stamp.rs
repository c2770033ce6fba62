//! Gives each request an id, which its log lines and its answer carry.

use std::hash::BuildHasher;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::extract::Request;
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;
use tracing::Instrument;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// Starts at random, so that ids do not repeat after a restart.
static NEXT_ID: LazyLock<AtomicU64> =
    LazyLock::new(|| std::hash::RandomState::new().hash_one(()).into());

pub(super) async fn stamp(request: Request, next: Next) -> Response {
    let is_plain = |id: &&HeaderValue| {
        let allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.:".contains(byte);
        (1..=128).contains(&id.len()) && id.as_bytes().iter().all(allowed)
    };
    let own = request.headers().get(REQUEST_ID).filter(is_plain).cloned();
    let id = own.unwrap_or_else(|| NEXT_ID.fetch_add(1, Ordering::Relaxed).into());
    let span = tracing::info_span!("request", id = id.to_str().unwrap_or_default());
    let mut response = next.run(request).instrument(span).await;
    let headers = response.headers_mut();
    headers.insert(REQUEST_ID, id);
    // Corpus text in an answer must never be taken for a page or a script.
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
