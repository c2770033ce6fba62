//! Prometheus metrics, and a log line for each request.

use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::middleware::Next;
use axum::response::Response;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::App;
use crate::corpus::Status;

type Labels = Vec<(&'static str, String)>;

pub(super) struct Metrics {
    requests: Family<Labels, Histogram, fn() -> Histogram>,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            requests: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.0005, 4.0, 10))
            }),
        }
    }
}

pub(super) async fn observe(State(app): State<App>, request: Request, next: Next) -> Response {
    // The route and not the path, which would hold users' text and have no end of values.
    let route =
        request.extensions().get::<MatchedPath>().map_or("none", MatchedPath::as_str).to_owned();
    let (method, started) = (request.method().clone(), Instant::now());
    let response = next.run(request).await;
    let (status, seconds) = (response.status(), started.elapsed().as_secs_f64());
    tracing::debug!(%method, route, status = status.as_u16(), seconds, "answered");
    app.metrics
        .requests
        .get_or_create(&vec![("route", route), ("status", status.as_str().into())])
        .observe(seconds);
    response
}

impl Metrics {
    pub fn render(&self, corpora: &[Status], sizes: &[(&'static str, u64)]) -> String {
        let mut registry = Registry::with_prefix("kankei");
        registry.register(
            "request_seconds",
            "Time to the start of the answer",
            self.requests.clone(),
        );
        let mut gauge = |name: &str, help: &str, label: &'static str, values: Vec<(&str, u64)>| {
            let family = Family::<Vec<(&str, String)>, Gauge>::default();
            for (of, value) in values {
                family
                    .get_or_create(&vec![(label, of.to_owned())])
                    .set(value.try_into().unwrap_or(i64::MAX));
            }
            registry.register(name, help, family);
        };
        let each = |value: fn(&Status) -> u64| {
            corpora.iter().map(|status| (status.name.as_str(), value(status))).collect()
        };
        gauge(
            "sentences",
            "Sentences and triples acknowledged",
            "corpus",
            each(|status| status.sentences),
        );
        gauge("mentions", "Mentions counted", "corpus", each(|status| status.mentions));
        gauge("patterns", "Distinct patterns", "corpus", each(|status| status.patterns));
        gauge(
            "uncounted_batches",
            "Batches waiting to be counted",
            "corpus",
            each(Status::uncounted_batches),
        );
        gauge(
            "model_generation",
            "The published model",
            "corpus",
            each(|status| status.generation),
        );
        gauge("store_bytes", "The size of a column family", "family", sizes.to_vec());
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry)
            .expect("a string takes any text");
        text
    }
}
