//! The user's other names for entities.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::extract::Alias;
use crate::http::problem::Answer;
use crate::http::request::{CorpusName, Existing, Id, JsonBody, Nothing, Page, Query, blocking};

/// A page of aliases.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AliasList {
    /// By alias.
    pub aliases: Vec<Alias>,
    /// The `cursor` of the next page, if there is one.
    pub next: Option<String>,
}

/// List the aliases
#[utoipa::path(get, path = "/v1/corpora/{corpus}/aliases", params(CorpusName, Page), responses((status = OK, description = "A page", body = AliasList)))]
pub(super) async fn list_aliases(
    Existing(corpus): Existing,
    Query(page): Query<Page>,
) -> Answer<Json<AliasList>> {
    let (aliases, next) = page.of(corpus.aliases())?;
    Ok(Json(AliasList { aliases, next }))
}

/// Add many aliases, all or none
///
/// They apply to all the corpus's text from the next compaction on.
#[utoipa::path(post, path = "/v1/corpora/{corpus}/aliases", params(CorpusName), request_body = AliasList, responses((status = NO_CONTENT, description = "Stored")))]
pub(super) async fn add_aliases(
    Existing(corpus): Existing,
    _: Query<Nothing>,
    JsonBody(list): JsonBody<AliasList>,
) -> Answer<StatusCode> {
    blocking(move || corpus.add_aliases(list.aliases)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// What an alias means.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AliasTarget {
    /// The name under which it is counted.
    entity: String,
}

/// Add or change one alias
#[utoipa::path(put, path = "/v1/corpora/{corpus}/aliases/{alias}", params(CorpusName, ("alias" = String, Path, description = "The spelling in the text")),
    request_body = AliasTarget, responses((status = NO_CONTENT, description = "Stored"))
)]
pub(super) async fn put_alias(
    Existing(corpus): Existing,
    Id(alias): Id,
    _: Query<Nothing>,
    JsonBody(target): JsonBody<AliasTarget>,
) -> Answer<StatusCode> {
    blocking(move || corpus.add_aliases(vec![Alias { alias, entity: target.entity }])).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove an alias
#[utoipa::path(delete, path = "/v1/corpora/{corpus}/aliases/{alias}", params(CorpusName, ("alias" = String, Path, description = "The spelling in the text")),
    responses((status = NO_CONTENT, description = "Removed"))
)]
pub(super) async fn remove_alias(
    Existing(corpus): Existing,
    Id(alias): Id,
    _: Query<Nothing>,
) -> Answer<StatusCode> {
    blocking(move || corpus.remove_alias(&alias)).await?;
    Ok(StatusCode::NO_CONTENT)
}
