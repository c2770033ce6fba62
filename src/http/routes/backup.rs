//! A copy of the whole store.

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;

use crate::http::problem::Answer;
use crate::http::request::{Nothing, Query};
use crate::http::{App, stream};

/// Stream a backup of every corpus
///
/// It holds all that was acknowledged before the request, and `kankei restore` unpacks it. It
/// needs a write key.
#[utoipa::path(get, path = "/v1/backup", responses((status = OK, description = "A tar archive", content_type = "application/x-tar")))]
pub(super) async fn backup(State(app): State<App>, _: Query<Nothing>) -> Answer<impl IntoResponse> {
    let service = app.service.clone();
    let archive = stream::body(&app, move |out| Ok(service.backup()?.write_to(out)?)).await?;
    let file = "attachment; filename=\"kankei-backup.tar\"";
    Ok((
        [(header::CONTENT_TYPE, "application/x-tar"), (header::CONTENT_DISPOSITION, file)],
        archive,
    ))
}
