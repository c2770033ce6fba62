//! The HTTP API: a thin handler for each resource, over [`crate::corpus`].

mod access;
mod body;
mod metrics;
mod problem;
mod request;
mod routes;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use tokio::net::TcpListener;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tower::ServiceBuilder;
use tower_http::catch_panic::CatchPanicLayer;

pub use access::is_loopback;
pub use problem::Problem;
pub use routes::{AliasList, BatchList, CorpusList, openapi};

use crate::corpus::Service;
use problem::Answer;

/// How many uploads and exports run at once. Each holds a thread and a few megabytes.
const MAX_STREAMS: usize = 32;
/// How long one waits for its turn before it is refused.
const QUEUE_TIME: Duration = Duration::from_secs(10);
/// How long open requests get to finish after a request to stop.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone)]
struct App {
    service: Arc<Service>,
    api_key: Option<Arc<str>>,
    streams: Arc<Semaphore>,
    metrics: Arc<metrics::Metrics>,
}

impl App {
    /// Waits until there is room for another long request.
    async fn stream_turn(&self) -> Answer<OwnedSemaphorePermit> {
        let turn = tokio::time::timeout(QUEUE_TIME, self.streams.clone().acquire_owned()).await;
        let detail = "too many uploads and exports are running: try again shortly";
        turn.ok()
            .and_then(Result::ok)
            .ok_or_else(|| Problem::new(StatusCode::TOO_MANY_REQUESTS, "busy", detail))
    }

    /// Runs long work on a thread of its own, once there is room.
    async fn in_turn<T: Send + 'static>(
        self,
        work: impl FnOnce(&Service) -> crate::corpus::Result<T> + Send + 'static,
    ) -> Answer<T> {
        let turn = self.stream_turn().await?;
        request::blocking(move || {
            let _turn = turn;
            work(&self.service)
        })
        .await
    }
}

fn router(app: App) -> Router {
    let layers = ServiceBuilder::new()
        .layer(middleware::from_fn_with_state(app.clone(), metrics::observe))
        .layer(CatchPanicLayer::custom(|_| Problem::panic().into_response()))
        .layer(middleware::map_request(body::linger))
        .layer(middleware::from_fn_with_state(app.clone(), access::guard));
    let no_route = async || {
        Problem::new(
            StatusCode::NOT_FOUND,
            "unknown_route",
            "there is no such route: see /openapi.json",
        )
    };
    let no_method = async || {
        Problem::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "wrong_method",
            "the route does not take this method",
        )
    };
    let (routes, _) = routes::all().split_for_parts();
    routes.fallback(no_route).method_not_allowed_fallback(no_method).layer(layers).with_state(app)
}

/// Serves until `stop` resolves, and then for a few seconds more if requests are open.
pub async fn serve(
    listener: TcpListener,
    service: Arc<Service>,
    api_key: Option<&str>,
    stop: impl Future<Output = ()>,
) -> io::Result<()> {
    let streams = Arc::new(Semaphore::new(MAX_STREAMS));
    let app = App {
        service: service.clone(),
        api_key: api_key.map(Arc::from),
        streams,
        metrics: Arc::default(),
    };
    // Without this, an answer written in two parts waits for the client's delayed ACK.
    let listener = listener.tap_io(|stream| stream.set_nodelay(true).unwrap_or_default());
    let stopping = tokio_util::sync::CancellationToken::new();
    let server = axum::serve(listener, router(app))
        .with_graceful_shutdown(stopping.clone().cancelled_owned());
    let deadline = async {
        stop.await;
        tracing::info!("stopping");
        service.stop();
        stopping.cancel();
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        served = server.into_future() => served,
        () = deadline => Ok(()),
    }
}
