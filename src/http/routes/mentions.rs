//! Mentions, of a body or of a whole corpus.

use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;

use super::batches::BatchParameters;
use crate::corpus::{Extraction, MentionLine, NewBatch, Service};
use crate::http::App;
use crate::http::problem::Answer;
use crate::http::request::{CorpusName, Existing, Nothing, Query, blocking};

/// How long a client may leave an export unread.
const STALLED: Duration = Duration::from_secs(120);

/// Find the mentions in a small body, storing nothing
///
/// Uses the corpus's settings, aliases and compounds, or the defaults if there is no such corpus.
#[utoipa::path(post, path = "/v1/corpora/{corpus}/extract", params(CorpusName, BatchParameters),
    request_body(content = String, content_type = "text/plain"),
    responses((status = OK, description = "The mentions", body = Extraction))
)]
pub(super) async fn extract(
    State(app): State<App>,
    name: CorpusName,
    Query(parameters): Query<BatchParameters>,
    headers: HeaderMap,
    body: crate::http::body::Streamed,
) -> Answer<Json<Extraction>> {
    let extract = move |service: &Service, batch: NewBatch, body: &mut dyn std::io::Read| {
        service.extract(&name.corpus, batch.options, body)
    };
    parameters.read(app, &headers, body, extract).await.map(Json)
}

/// Stream every mention, as JSON lines
#[utoipa::path(get, path = "/v1/corpora/{corpus}/export/mentions", params(CorpusName),
    responses((status = OK, description = "One mention a line", body = MentionLine, content_type = "application/x-ndjson"))
)]
pub(super) async fn export_mentions(
    State(app): State<App>,
    Existing(corpus): Existing,
    _: Query<Nothing>,
) -> Answer<impl IntoResponse> {
    let turn = app.stream_turn().await?;
    let (sender, receiver) = tokio::sync::mpsc::channel(2);
    let runtime = tokio::runtime::Handle::current();
    let export = tokio::spawn(blocking(move || {
        let (_turn, mut whole) = (turn, true);
        corpus.export_mentions(|lines| {
            whole = runtime.block_on(sender.send_timeout(lines, STALLED)).is_ok();
            whole
        })?;
        Ok(whole)
    }));
    // An export that ends early breaks the connection, so that no client takes a part for all.
    let chunks =
        futures_util::stream::try_unfold((receiver, export), async |(mut receiver, export)| {
            match receiver.recv().await {
                Some(lines) => Ok(Some((lines, (receiver, export)))),
                None if matches!(export.await, Ok(Ok(true))) => Ok(None),
                None => Err("the export failed"),
            }
        });
    Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(chunks)))
}
