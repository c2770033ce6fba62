//! Accepts connections, bounds their number and their silences, and ends them on a deadline.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutStream;

use super::Limits;

/// How long open requests get to finish after a request to stop.
const GRACE: Duration = Duration::from_secs(5);
/// The most bytes in a request's line and headers.
const MAX_HEAD_BYTES: usize = 256 << 10;

/// Serves until `stop` resolves, and then for a few seconds more if requests are open.
pub(super) async fn serve(
    mut listener: TcpListener,
    router: Router,
    limits: Limits,
    stop: impl Future<Output = ()>,
) {
    let (open, room) = (GracefulShutdown::new(), Arc::new(Semaphore::new(limits.connections)));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(limits.idle).max_buf_size(MAX_HEAD_BYTES);
    let accept = async {
        // Past the limit, clients wait in the system's queue.
        while let Ok(place) = room.clone().acquire_owned().await {
            let (stream, _) = axum::serve::Listener::accept(&mut listener).await;
            // Without this, an answer written in two parts waits for the client's delayed ACK.
            stream.set_nodelay(true).ok();
            let mut stream = TimeoutStream::new(stream);
            stream.set_write_timeout(Some(2 * limits.idle));
            let service = TowerToHyperService::new(router.clone());
            let served = open.watch(http.serve_connection(TokioIo::new(Box::pin(stream)), service));
            tokio::spawn(async move {
                served.await.ok();
                drop(place);
            });
        }
    };
    tokio::select! {
        () = accept => {}
        () = stop => {}
    }
    drop(listener);
    tokio::time::timeout(GRACE, open.shutdown()).await.ok();
}
