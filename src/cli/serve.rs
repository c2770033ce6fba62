//! `kankei serve`.

use std::io::IsTerminal;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use tokio::net::TcpListener;
use tracing_subscriber::EnvFilter;

use crate::corpus::Service;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:7440";
const LEAST_MEMORY: ByteSize = ByteSize::mib(32);

#[derive(clap::Args)]
pub struct Serve {
    /// The folder of the store; it is created if need be.
    #[arg(long, env = "KANKEI_DATA", default_value = "kankei-data")]
    pub data: PathBuf,
    /// The address to listen on. Port 0 picks a free one.
    #[arg(long, env = "KANKEI_LISTEN", default_value = DEFAULT_ADDRESS)]
    pub listen: String,
    /// The memory for ingest, counting and caches. A compaction takes what its model needs.
    #[arg(long, env = "KANKEI_MEMORY", default_value = "2GiB")]
    pub memory: ByteSize,
    /// What to log: a level such as `debug`, or a tracing filter.
    #[arg(long, env = "KANKEI_LOG", default_value = "info")]
    pub log: String,
}

impl Serve {
    /// Serves until a signal comes, or `once_ready` fails. That runs on a thread of its own.
    pub fn run(
        self,
        api_key: Option<&str>,
        once_ready: impl FnOnce(SocketAddr) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let filter = EnvFilter::try_new(&self.log).context("--log is not a level or a filter")?;
        let colours = std::io::stderr().is_terminal();
        tracing_subscriber::fmt()
            .with_env_filter(filter)
            .with_writer(std::io::stderr)
            .with_ansi(colours)
            .init();
        ensure!(
            self.memory >= LEAST_MEMORY,
            "--memory must be at least {LEAST_MEMORY}; give a unit, as in 512MiB"
        );
        let address = self.listen.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
        let address = address.with_context(|| {
            format!("--listen takes an address and a port, such as {DEFAULT_ADDRESS}")
        })?;
        ensure!(
            address.ip().is_loopback() || api_key.is_some(),
            "{address} can be reached from other machines: set KANKEI_API_KEY, or listen on {DEFAULT_ADDRESS}"
        );
        let service = Arc::new(Service::open(&self.data, self.memory.as_u64().try_into()?)?);
        let runtime = tokio::runtime::Runtime::new()?;
        let outcome = runtime.block_on(async {
            let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}; choose another --listen"))?;
            let (address, signal) = (listener.local_addr()?, stop_signal()?);
            tracing::info!(data = %self.data.display(), "listening on http://{address}");
            let failure = async {
                tokio::task::spawn_blocking(move || once_ready(address)).await??;
                std::future::pending().await
            };
            tokio::select! {
                served = crate::http::serve(listener, service.clone(), api_key, signal) => Ok(served?),
                failure = failure => failure,
            }
        });
        runtime.shutdown_timeout(Duration::from_secs(2));
        outcome
    }
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { tokio::signal::ctrl_c().await.unwrap_or_default() })
}
