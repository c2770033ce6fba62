//! A blocking client of the HTTP API.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{Method, Request, Response, header, request::Builder};
use ureq::{Agent, AsSendBody, Body};

use super::output::{inert, inert_data};
use crate::http::Problem;

/// How often a request is sent to a server that says it is busy.
const ATTEMPTS: usize = 20;
/// How often the server is asked whether something has ended.
pub const POLL: Duration = Duration::from_millis(200);

pub struct Client {
    agent: Agent,
    url: String,
    api_key: Option<String>,
    /// Whether answers are printed as JSON.
    pub json: bool,
}

/// A path with its query, each part escaped.
#[derive(Clone)]
pub struct Route(String);

impl Route {
    pub fn root(name: &str) -> Self {
        Self(String::new()).join(name)
    }

    pub fn corpora() -> Self {
        Self::root("v1").join("corpora")
    }

    pub fn backup() -> Self {
        Self::root("v1").join("backup")
    }

    pub fn corpus(name: &str) -> Self {
        Self::corpora().join(name)
    }

    pub fn join(mut self, segment: &str) -> Self {
        self.0.extend(["/", &escape(segment)]);
        self
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        let separator = if self.0.contains('?') { '&' } else { '?' };
        write!(self.0, "{separator}{name}={}", escape(&value.to_string())).ok();
        self
    }

    pub fn with_some(self, name: &str, value: Option<impl ToString>) -> Self {
        value.into_iter().fold(self, |route, value| route.with(name, value))
    }
}

fn escape(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

impl Client {
    pub fn new(url: &str, api_key: Option<String>, json: bool) -> Self {
        let url = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            .timeout_connect(Some(Duration::from_secs(10)));
        // A proxy from the environment cannot reach this machine's loopback, and must not see its text.
        if url
            .parse::<ureq::http::Uri>()
            .is_ok_and(|url| url.host().is_some_and(crate::http::is_loopback))
        {
            config = config.proxy(None);
        }
        Self { agent: config.build().into(), url: url.trim_end_matches('/').into(), api_key, json }
    }

    pub fn request(&self, method: Method, route: &Route) -> Builder {
        let request = Request::builder().method(method).uri(format!("{}{}", self.url, route.0));
        self.api_key.iter().fold(request, |request, key| {
            request.header(header::AUTHORIZATION, format!("Bearer {key}"))
        })
    }

    /// Sends what `request` makes, and makes it again while the server asks for a retry.
    /// An error answer becomes a [`Problem`].
    pub fn send<B: AsSendBody>(
        &self,
        mut request: impl FnMut() -> Result<Request<B>>,
    ) -> Result<Response<Body>> {
        for attempts_left in (0..ATTEMPTS).rev() {
            let mut response = self.agent.run(request()?).map_err(|error| {
                anyhow!("no answer from {} ({error}): start `kankei serve`, or give its address with --url", self.url)
            })?;
            let status = response.status();
            let pause = response
                .headers()
                .get(header::RETRY_AFTER)
                .and_then(|value| value.to_str().ok()?.parse().ok());
            match pause.filter(|_| attempts_left > 0) {
                _ if status.is_success() => return Ok(response),
                Some(seconds) => std::thread::sleep(Duration::from_secs(u64::min(seconds, 60))),
                None => {
                    let problem = response.body_mut().read_json::<Problem>();
                    return Err(problem.map_or_else(
                        |_| anyhow!("{} answered {status}: is it kankei?", self.url),
                        Into::into,
                    ));
                }
            }
        }
        unreachable!("the last attempt returns")
    }

    /// Sends JSON, or nothing if `body` is null, and reads JSON; an empty answer reads as null.
    pub fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        route: &Route,
        body: &Value,
    ) -> Result<T> {
        let request = || self.request(method.clone(), route);
        let response = match body {
            Value::Null if matches!(method, Method::GET | Method::DELETE) => {
                self.send(|| Ok(request().body(())?))
            }
            Value::Null => self.send(|| Ok(request().body("")?)),
            _ => self.send(|| {
                Ok(request()
                    .header(header::CONTENT_TYPE, "application/json")
                    .body(body.to_string())?)
            }),
        };
        read_json(response?)
    }

    pub fn get<T: DeserializeOwned>(&self, route: &Route) -> Result<T> {
        self.call(Method::GET, route, &Value::Null)
    }

    /// Every page of a list as one, under its key.
    pub fn get_all(&self, route: &Route, key: &str) -> Result<Value> {
        let (mut all, mut cursor) = (Vec::new(), None::<String>);
        loop {
            let mut page: Value =
                self.get(&route.clone().with("limit", 1000).with_some("cursor", cursor))?;
            all.extend(page[key].as_array_mut().map(std::mem::take).unwrap_or_default());
            cursor = page["next"].as_str().map(str::to_owned);
            if cursor.is_none() {
                return Ok(serde_json::json!({ key: all, "next": null }));
            }
        }
    }

    pub fn stream(&self, route: &Route) -> Result<impl io::Read + use<>> {
        Ok(self.send(|| Ok(self.request(Method::GET, route).body(())?))?.into_body().into_reader())
    }

    /// Makes a change, and says what was `done`; as JSON, prints the answer if there is one.
    pub fn change(&self, method: Method, route: &Route, body: &Value, done: &str) -> Result<()> {
        match self.call(method, route, body)? {
            Value::Null if self.json => Ok(()),
            answer => self.show(answer, |_: Value| inert(done)),
        }
    }

    /// Prints an answer as JSON, or as `describe` words it.
    pub fn show<T: DeserializeOwned>(
        &self,
        answer: Value,
        describe: impl FnOnce(T) -> String,
    ) -> Result<()> {
        let text = if self.json {
            inert_data(&answer.to_string())
        } else {
            describe(serde_json::from_value(answer)?)
        };
        Ok(writeln!(io::stdout(), "{}", text.trim_end())?)
    }
}

pub fn read_json<T: DeserializeOwned>(response: Response<Body>) -> Result<T> {
    let bytes = response.into_body().into_with_config().limit(u64::MAX).read_to_vec()?;
    Ok(serde_json::from_slice(if bytes.is_empty() { b"null" } else { &bytes })?)
}

/// Whether an error is the server's problem with this code.
pub fn has_code(error: &anyhow::Error, code: &str) -> bool {
    error.downcast_ref::<Problem>().is_some_and(|problem| problem.code == code)
}
