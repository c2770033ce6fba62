//! Who is let in: anyone with the key, or without one, only programs on this machine.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use subtle::ConstantTimeEq;

use super::App;
use super::problem::{Answer, Problem};

pub(super) async fn guard(State(app): State<App>, request: Request, next: Next) -> Response {
    let probe = matches!(request.uri().path(), "/healthz" | "/readyz");
    match if probe { Ok(()) } else { check(request.headers(), app.api_key.as_deref()) } {
        Ok(()) => next.run(request).await,
        Err(problem) if problem.status == StatusCode::UNAUTHORIZED => {
            // A browser then asks for the key, as the password, to show the dashboard.
            let challenge = HeaderValue::from_static("Basic realm=\"kankei\"");
            ([(header::WWW_AUTHENTICATE, challenge)], problem).into_response()
        }
        Err(problem) => problem.into_response(),
    }
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn check(headers: &HeaderMap, key: Option<&str>) -> Answer<()> {
    let host = text(headers, header::HOST);
    if text(headers, header::ORIGIN)
        .is_some_and(|origin| origin.split_once("://").map(|(_, host)| host) != host)
    {
        return Err(Problem::new(
            StatusCode::FORBIDDEN,
            "foreign_origin",
            "pages of other sites may not use this server",
        ));
    }
    let Some(key) = key else {
        // Another name for this machine is how a foreign page would get to read (DNS rebinding).
        let detail =
            "without an API key this server answers only as localhost or a loopback address";
        return host
            .is_none_or(is_loopback)
            .then_some(())
            .ok_or_else(|| Problem::new(StatusCode::FORBIDDEN, "foreign_host", detail));
    };
    let right =
        presented_key(headers).is_some_and(|presented| presented.ct_eq(key.as_bytes()).into());
    let detail =
        "send the API key as `Authorization: Bearer KEY`; the command line reads KANKEI_API_KEY";
    right
        .then_some(())
        .ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", detail))
}

/// Whether a host, with or without a port, is this machine.
pub fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    })
}

fn presented_key(headers: &HeaderMap) -> Option<Vec<u8>> {
    let (scheme, credentials) = text(headers, header::AUTHORIZATION)?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("basic") {
        let pair = BASE64_STANDARD.decode(credentials.trim()).ok()?;
        return pair.splitn(2, |&byte| byte == b':').nth(1).map(<[u8]>::to_vec);
    }
    scheme.eq_ignore_ascii_case("bearer").then(|| credentials.trim().into())
}
