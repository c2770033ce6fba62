//! Corpora and their settings.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::corpus::{Settings, Status};
use crate::http::App;
use crate::http::problem::Answer;
use crate::http::request::{CorpusName, Existing, JsonBody, Nothing, Page, Query, blocking};

/// A page of corpora.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct CorpusList {
    /// By name.
    pub corpora: Vec<Status>,
    /// The `cursor` of the next page, if there is one.
    pub next: Option<String>,
}

/// List the corpora
#[utoipa::path(get, path = "/v1/corpora", params(Page), responses((status = OK, description = "A page", body = CorpusList)))]
pub(super) async fn list_corpora(
    State(app): State<App>,
    Query(page): Query<Page>,
) -> Answer<Json<CorpusList>> {
    let (corpora, next) = page.of(app.service.corpora())?;
    let corpora = blocking(move || corpora.iter().map(|corpus| corpus.status()).collect()).await?;
    Ok(Json(CorpusList { corpora, next }))
}

/// Get a corpus's totals, state and settings
#[utoipa::path(get, path = "/v1/corpora/{corpus}", params(CorpusName), responses((status = OK, description = "The corpus", body = Status)))]
pub(super) async fn get_corpus(
    Existing(corpus): Existing,
    _: Query<Nothing>,
) -> Answer<Json<Status>> {
    blocking(move || corpus.status()).await.map(Json)
}

/// Create a corpus, or replace its settings
///
/// A setting that is left out takes its default. Stored text is kept.
#[utoipa::path(put, path = "/v1/corpora/{corpus}", params(CorpusName), request_body = Settings, responses(
    (status = CREATED, description = "A new corpus", body = Status),
    (status = OK, description = "It was there already", body = Status),
))]
pub(super) async fn put_corpus(
    State(app): State<App>,
    name: CorpusName,
    _: Query<Nothing>,
    JsonBody(settings): JsonBody<Value>,
) -> Answer<(StatusCode, Json<Status>)> {
    blocking(move || {
        let (corpus, created) = app.service.put_corpus(&name.corpus, settings)?;
        Ok((if created { StatusCode::CREATED } else { StatusCode::OK }, Json(corpus.status()?)))
    })
    .await
}

/// Change some settings
///
/// The body is a JSON merge patch: what is left out stays, and `null` restores a default.
#[utoipa::path(patch, path = "/v1/corpora/{corpus}", params(CorpusName), request_body = Settings, responses((status = OK, description = "The corpus", body = Status)))]
pub(super) async fn patch_corpus(
    Existing(corpus): Existing,
    _: Query<Nothing>,
    JsonBody(patch): JsonBody<Value>,
) -> Answer<Json<Status>> {
    blocking(move || corpus.configure(patch, false).and_then(|()| corpus.status())).await.map(Json)
}

/// Delete a corpus with all its text
#[utoipa::path(delete, path = "/v1/corpora/{corpus}", params(CorpusName), responses((status = NO_CONTENT, description = "It is gone")))]
pub(super) async fn delete_corpus(
    State(app): State<App>,
    name: CorpusName,
    _: Query<Nothing>,
) -> Answer<StatusCode> {
    blocking(move || app.service.delete_corpus(&name.corpus)).await?;
    Ok(StatusCode::NO_CONTENT)
}
