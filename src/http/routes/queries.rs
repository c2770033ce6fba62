//! Questions about patterns and entities.

use axum::response::Response;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::corpus::{Classification, EntityAnswer, PatternDetail, PatternList, Similar};
use crate::http::answers::Question;
use crate::http::problem::Answer;
use crate::http::request::{CorpusName, Id, Page, Query, limit};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct PatternSearch {
    /// Words that a pattern must have, in any inflection; or the starts of such words.
    q: Option<String>,
    /// How many to return, from 1 to 1,000; 100 by default.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

/// Browse and search the patterns
#[utoipa::path(get, path = "/v1/corpora/{corpus}/patterns", params(CorpusName, PatternSearch), responses((status = OK, description = "A page", body = PatternList)))]
pub(super) async fn list_patterns(
    asked: Question,
    Query(search): Query<PatternSearch>,
) -> Answer<Response> {
    let limit = limit(search.limit, 100)?;
    asked
        .answer(move |corpus| {
            corpus.patterns(&search.q.unwrap_or_default(), limit, search.cursor.as_deref())
        })
        .await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct PairLimit {
    /// How many pairs to return, from 1 to 1,000; 20 by default.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
}

/// Get a pattern's top pairs, monthly counts and examples
#[utoipa::path(get, path = "/v1/corpora/{corpus}/patterns/{id}", params(CorpusName, ("id" = String, Path, description = "The pattern's id or text"), PairLimit),
    responses((status = OK, description = "The pattern", body = PatternDetail))
)]
pub(super) async fn get_pattern(
    asked: Question,
    Id(id): Id,
    Query(pairs): Query<PairLimit>,
) -> Answer<Response> {
    let limit = limit(pairs.limit, 20)?;
    asked.answer(move |corpus| corpus.pattern(&id, limit)).await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct SimilarQuestion {
    /// An id, a text in any tense and either way round, or bare words.
    #[param(example = "X wrote Y")]
    pattern: String,
    /// How many to return, from 1 to 1,000; 10 by default.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    /// Whether to keep only the best pattern for each head word.
    collapse: Option<bool>,
}

/// Find the patterns that mean the same
#[utoipa::path(get, path = "/v1/corpora/{corpus}/similar", params(CorpusName, SimilarQuestion), responses((status = OK, description = "The neighbours", body = Similar)))]
pub(super) async fn similar(
    asked: Question,
    Query(question): Query<SimilarQuestion>,
) -> Answer<Response> {
    let limit = limit(question.limit, 10)?;
    asked
        .answer(move |corpus| {
            corpus.similar(&question.pattern, limit, question.collapse.unwrap_or_default())
        })
        .await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct ClassificationQuestion {
    /// An id, a text in any tense and either way round, or bare words.
    #[param(example = "X plays for Y")]
    pattern: String,
    /// Whether to list the features that the classifier saw.
    features: Option<bool>,
}

/// Tell whether a relation is permanent, and whether it is unique
#[utoipa::path(get, path = "/v1/corpora/{corpus}/classification", params(CorpusName, ClassificationQuestion),
    responses((status = OK, description = "The labels", body = Classification))
)]
pub(super) async fn classification(
    asked: Question,
    Query(question): Query<ClassificationQuestion>,
) -> Answer<Response> {
    asked
        .answer(move |corpus| {
            corpus.classification(&question.pattern, question.features.unwrap_or_default())
        })
        .await
}

/// Get an entity's type, and the patterns that it is seen in
#[utoipa::path(get, path = "/v1/corpora/{corpus}/entities/{name}", params(CorpusName, ("name" = String, Path, description = "Any spelling or alias"), Page),
    responses((status = OK, description = "The entity", body = EntityAnswer))
)]
pub(super) async fn get_entity(
    asked: Question,
    Id(name): Id,
    Query(page): Query<Page>,
) -> Answer<Response> {
    let page = page.range()?;
    asked.answer(move |corpus| corpus.entity(&name, page)).await
}
