//! Facts, and the user's labels that steer them.

use axum::Json;
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::corpus::{FactQuestion, Facts, UserLabels};
use crate::count::Side;
use crate::http::answers::Question;
use crate::http::problem::{Answer, Problem};
use crate::http::request::{CorpusName, Existing, Id, JsonBody, Nothing, Page, Query, blocking};
use crate::sentence::Date;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct FactParameters {
    /// The entity in X, whose values in Y are asked for.
    #[param(example = "Keisuke Honda")]
    x: Option<String>,
    /// The entity in Y, to ask the other way. With `x`, it keeps only that value.
    y: Option<String>,
    /// An id, a text or bare words. Without it, every relation of the entity is listed.
    #[param(example = "X plays for Y")]
    pattern: Option<String>,
    /// A year, month or day. Only evidence up to its end is used; by default all is.
    #[param(example = "2010-06")]
    at: Option<String>,
    /// Whether each fact lists its mentions by month.
    timeline: Option<bool>,
    /// How many to return, from 1 to 1,000; 100 by default.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

/// Reads the parameter `at`.
pub(super) fn period(at: Option<String>) -> Answer<Option<Date>> {
    at.map(|at| Date::parse(&at, None)).transpose().map_err(|_| {
        Problem::invalid("in the query: at: write a date such as 2010, 2010-06 or 2010-06-01")
    })
}

/// Tell what holds for an entity, now or at a date
#[utoipa::path(get, path = "/v1/corpora/{corpus}/facts", params(CorpusName, FactParameters), responses((status = OK, description = "A page", body = Facts)))]
pub(super) async fn facts(
    asked: Question,
    Query(parameters): Query<FactParameters>,
) -> Answer<Response> {
    let FactParameters { x, y, pattern, at, timeline, limit, cursor } = parameters;
    let (entity, side, value) = match (x, y) {
        (Some(x), y) => (x, Side::X, y),
        (None, Some(y)) => (y, Side::Y, None),
        (None, None) => return Err(Problem::invalid("name an entity with x or y")),
    };
    let at = period(at)?;
    let (timeline, page) = (timeline.unwrap_or_default(), Page { limit, cursor }.range()?);
    let question = FactQuestion { entity, side, value, pattern, at, timeline, page };
    asked.answer(move |corpus| corpus.facts(&question)).await
}

/// Set your own labels for a pattern
///
/// They replace your earlier ones for it, win over the model's at once, and train the corpus's
/// classifier at the next compaction.
#[utoipa::path(put, path = "/v1/corpora/{corpus}/patterns/{id}/labels", params(CorpusName, ("id" = String, Path, description = "The pattern's id or text")),
    request_body(content = UserLabels, example = json!({"kind": "state", "x_to_y": {"permanence": "changing", "uniqueness": "unique"}})),
    responses((status = OK, description = "The labels as stored", body = UserLabels))
)]
pub(super) async fn put_labels(
    Existing(corpus): Existing,
    Id(id): Id,
    _: Query<Nothing>,
    JsonBody(labels): JsonBody<UserLabels>,
) -> Answer<Json<UserLabels>> {
    blocking(move || corpus.set_labels(&id, Some(labels))).await?;
    Ok(Json(labels))
}

/// Leave a pattern's labels to the model again
#[utoipa::path(delete, path = "/v1/corpora/{corpus}/patterns/{id}/labels", params(CorpusName, ("id" = String, Path, description = "The pattern's id or text")),
    responses((status = NO_CONTENT, description = "Removed"))
)]
pub(super) async fn delete_labels(
    Existing(corpus): Existing,
    Id(id): Id,
    _: Query<Nothing>,
) -> Answer<StatusCode> {
    blocking(move || corpus.set_labels(&id, None)).await?;
    Ok(StatusCode::NO_CONTENT)
}
