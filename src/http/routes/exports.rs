//! Everything of one kind, as a stream.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::facts::period;
use crate::corpus::{
    Corpus, Export, FactLine, MentionLine, Namespace, PatternLine, TableFormat, VectorKeys,
};
use crate::http::problem::{Answer, Problem};
use crate::http::request::{CorpusName, Existing, Query};
use crate::http::{App, stream};

async fn send(app: &App, corpus: Arc<Corpus>, export: Export) -> Answer<Response> {
    let table = |format: &TableFormat| match format {
        TableFormat::Jsonl => ("application/x-ndjson", "jsonl"),
        TableFormat::Csv => ("text/csv; charset=utf-8", "csv"),
    };
    let turtle = ("text/turtle; charset=utf-8", "ttl");
    let (what, (content_type, extension)) = match &export {
        Export::Mentions(format) => ("mentions", table(format)),
        Export::Patterns(format) => ("patterns", table(format)),
        Export::Facts(format, _) => ("facts", table(format)),
        Export::Graph(..) => ("facts", turtle),
        Export::Schema(_) => ("schema", turtle),
        Export::Vectors(_) => ("vectors", ("text/plain; charset=utf-8", "txt")),
    };
    let file = format!("attachment; filename=\"{}-{what}.{extension}\"", corpus.name());
    let body = stream::body(app, move |out| corpus.export(&export, out)).await?;
    Ok(([(header::CONTENT_TYPE, content_type), (header::CONTENT_DISPOSITION, &file)], body)
        .into_response())
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct TableParameters {
    /// `jsonl` by default.
    #[param(inline)]
    format: Option<TableFormat>,
}

/// Stream every mention
#[utoipa::path(get, path = "/v1/corpora/{corpus}/export/mentions", params(CorpusName, TableParameters),
    responses((status = OK, description = "One mention a line", content((MentionLine = "application/x-ndjson"), (String = "text/csv"))))
)]
pub(super) async fn export_mentions(
    State(app): State<App>,
    Existing(corpus): Existing,
    Query(table): Query<TableParameters>,
) -> Answer<Response> {
    send(&app, corpus, Export::Mentions(table.format.unwrap_or_default())).await
}

/// Stream every pattern with its group and labels
///
/// The model's patterns come first, the most frequent leading, and then the rarer ones.
#[utoipa::path(get, path = "/v1/corpora/{corpus}/export/patterns", params(CorpusName, TableParameters),
    responses((status = OK, description = "One pattern a line", content((PatternLine = "application/x-ndjson"), (String = "text/csv"))))
)]
pub(super) async fn export_patterns(
    State(app): State<App>,
    Existing(corpus): Existing,
    Query(table): Query<TableParameters>,
) -> Answer<Response> {
    send(&app, corpus, Export::Patterns(table.format.unwrap_or_default())).await
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum FactFormat {
    #[default]
    Jsonl,
    Csv,
    Turtle,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct FactParameters {
    /// `jsonl` by default.
    #[param(inline)]
    format: Option<FactFormat>,
    /// A year, month or day. Only evidence up to its end is used; by default all is.
    #[param(example = "2010-06")]
    at: Option<String>,
    /// For Turtle, what the IRIs start with; `urn:kankei:{corpus}/` by default.
    base: Option<String>,
}

/// Stream every fact with its status
///
/// In Turtle every fact is described as an `rdf:Statement`, and only current ones are asserted.
#[utoipa::path(get, path = "/v1/corpora/{corpus}/export/facts", params(CorpusName, FactParameters),
    responses((status = OK, description = "One fact a line, or a graph", content((FactLine = "application/x-ndjson"), (String = "text/csv"), (String = "text/turtle"))))
)]
pub(super) async fn export_facts(
    State(app): State<App>,
    Existing(corpus): Existing,
    Query(FactParameters { format, at, base }): Query<FactParameters>,
) -> Answer<Response> {
    let at = period(at)?;
    let export = match format.unwrap_or_default() {
        FactFormat::Turtle => Export::Graph(Namespace::new(corpus.name(), base)?, at),
        _ if base.is_some() => return Err(Problem::invalid("base is only for the turtle format")),
        FactFormat::Jsonl => Export::Facts(TableFormat::Jsonl, at),
        FactFormat::Csv => Export::Facts(TableFormat::Csv, at),
    };
    send(&app, corpus, export).await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct SchemaParameters {
    /// What the IRIs start with; `urn:kankei:{corpus}/` by default.
    #[param(example = "https://example.org/kg/")]
    base: Option<String>,
}

/// Stream every pattern as an OWL property
///
/// Only a relation that is both permanent and unique is functional, or inverse functional.
#[utoipa::path(get, path = "/v1/corpora/{corpus}/export/schema", params(CorpusName, SchemaParameters),
    responses((status = OK, description = "The properties", body = String, content_type = "text/turtle"))
)]
pub(super) async fn export_schema(
    State(app): State<App>,
    Existing(corpus): Existing,
    Query(schema): Query<SchemaParameters>,
) -> Answer<Response> {
    let names = Namespace::new(corpus.name(), schema.base)?;
    send(&app, corpus, Export::Schema(names)).await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct VectorParameters {
    /// What names a vector: the pattern's `text` (the default), with underscores for spaces, or its `id`.
    #[param(inline)]
    keys: Option<VectorKeys>,
}

/// Stream the patterns' vectors in word2vec's text format
#[utoipa::path(get, path = "/v1/corpora/{corpus}/export/vectors", params(CorpusName, VectorParameters),
    responses((status = OK, description = "The number of vectors and their width, and then one a line, most frequent first", body = String, content_type = "text/plain"))
)]
pub(super) async fn export_vectors(
    State(app): State<App>,
    Existing(corpus): Existing,
    Query(vectors): Query<VectorParameters>,
) -> Answer<Response> {
    send(&app, corpus, Export::Vectors(vectors.keys.unwrap_or_default())).await
}
