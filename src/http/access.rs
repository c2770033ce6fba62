//! Who is let in: anyone with a key, or without one, only programs on this machine.

use std::net::IpAddr;

use axum::extract::{MatchedPath, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use subtle::ConstantTimeEq;

use super::App;
use super::problem::{Answer, Problem};

/// The keys that let a client in. With none, only programs on this machine get in.
pub struct Keys {
    /// These may do everything.
    pub write: Vec<String>,
    /// These may ask and export, but not change anything or take a backup.
    pub read: Vec<String>,
}

impl Keys {
    /// Whether there is no key at all.
    pub fn is_empty(&self) -> bool {
        self.write.is_empty() && self.read.is_empty()
    }
}

pub(super) async fn guard(State(app): State<App>, request: Request, next: Next) -> Response {
    let probe = matches!(request.uri().path(), "/healthz" | "/readyz");
    match if probe { Ok(()) } else { check(&request, &app.keys) } {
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

fn only_reads(request: &Request) -> bool {
    let route = request.extensions().get::<MatchedPath>().map_or("", MatchedPath::as_str);
    match *request.method() {
        Method::GET | Method::HEAD => route != "/v1/backup",
        _ => route.ends_with("/extract") || route.ends_with("/scores"),
    }
}

fn check(request: &Request, keys: &Keys) -> Answer<()> {
    let headers = request.headers();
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
    if keys.is_empty() {
        // Another name for this machine is how a foreign page would get to read (DNS rebinding).
        let detail =
            "without an API key this server answers only as localhost or a loopback address";
        return host
            .is_none_or(is_loopback)
            .then_some(())
            .ok_or_else(|| Problem::new(StatusCode::FORBIDDEN, "foreign_host", detail));
    }
    let presented = presented_key(headers).unwrap_or_default();
    let is_among = |keys: &[String]| {
        keys.iter().fold(false, |found, key| found | bool::from(presented.ct_eq(key.as_bytes())))
    };
    match (is_among(&keys.write), is_among(&keys.read)) {
        (true, _) => Ok(()),
        (_, true) if only_reads(request) => Ok(()),
        (_, true) => {
            let detail = "this key may only read: use a write key";
            Err(Problem::new(StatusCode::FORBIDDEN, "read_only_key", detail))
        }
        _ => {
            let detail = "send an API key as `Authorization: Bearer KEY`; the command line reads KANKEI_API_KEY";
            Err(Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", detail))
        }
    }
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
