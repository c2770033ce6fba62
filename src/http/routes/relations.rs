//! Relation groups, the scores of given pairs, and a user's word vectors.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::corpus::{RelationAnswer, RelationList, ScoreQuestion, Scores, WordVectorInfo};
use crate::http::App;
use crate::http::body::Streamed;
use crate::http::problem::Answer;
use crate::http::request::{CorpusName, Existing, Id, JsonBody, Nothing, Page, Query, blocking};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct RelationSearch {
    /// Lists only the relation that holds this pattern, if any does.
    pattern: Option<String>,
    /// How many to return, from 1 to 1,000; 100 by default.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

/// List the groups of patterns that mean the same
#[utoipa::path(get, path = "/v1/corpora/{corpus}/relations", params(CorpusName, RelationSearch), responses((status = OK, description = "A page", body = RelationList)))]
pub(super) async fn list_relations(
    Existing(corpus): Existing,
    Query(search): Query<RelationSearch>,
) -> Answer<Json<RelationList>> {
    let RelationSearch { pattern, limit, cursor } = search;
    let page = Page { limit, cursor }.range()?;
    blocking(move || corpus.relations(pattern.as_deref(), page)).await.map(Json)
}

/// Get one group
#[utoipa::path(get, path = "/v1/corpora/{corpus}/relations/{id}", params(CorpusName, ("id" = String, Path, description = "The relation's id")),
    responses((status = OK, description = "The relation", body = RelationAnswer))
)]
pub(super) async fn get_relation(
    Existing(corpus): Existing,
    Id(id): Id,
    _: Query<Nothing>,
) -> Answer<Json<RelationAnswer>> {
    blocking(move || corpus.relation(&id)).await.map(Json)
}

/// Score given pairs of patterns, storing nothing
#[utoipa::path(post, path = "/v1/corpora/{corpus}/scores", params(CorpusName), request_body = ScoreQuestion, responses((status = OK, description = "The scores", body = Scores)))]
pub(super) async fn score_pairs(
    State(app): State<App>,
    Existing(corpus): Existing,
    _: Query<Nothing>,
    JsonBody(question): JsonBody<ScoreQuestion>,
) -> Answer<Json<Scores>> {
    app.in_turn(move |_| corpus.scores(&question)).await.map(Json)
}

/// Upload word vectors for the word2vec space
///
/// The body is word2vec's text format, plain, gzip or zstd. An underscore stands for a space.
#[utoipa::path(put, path = "/v1/corpora/{corpus}/word-vectors", params(CorpusName), request_body(content = String, content_type = "text/plain"),
    responses((status = OK, description = "Stored", body = WordVectorInfo))
)]
pub(super) async fn put_word_vectors(
    State(app): State<App>,
    Existing(corpus): Existing,
    _: Query<Nothing>,
    body: Streamed,
) -> Answer<Json<WordVectorInfo>> {
    app.in_turn(move |_| corpus.put_word_vectors(body.decode())).await.map(Json)
}

/// Go back to word vectors trained on the corpus
#[utoipa::path(delete, path = "/v1/corpora/{corpus}/word-vectors", params(CorpusName), responses((status = NO_CONTENT, description = "Removed")))]
pub(super) async fn delete_word_vectors(
    Existing(corpus): Existing,
    _: Query<Nothing>,
) -> Answer<StatusCode> {
    blocking(move || corpus.delete_word_vectors()).await?;
    Ok(StatusCode::NO_CONTENT)
}
