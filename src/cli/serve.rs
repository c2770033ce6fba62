//! `kankei serve`.

use std::io::IsTerminal;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use tokio::net::TcpListener;
use tracing_subscriber::EnvFilter;

use crate::corpus::{OPEN_FILES, Service, StoreOptions, yielding_threads};
use crate::http::{Keys, Limits};

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:7440";
const LEAST_MEMORY: ByteSize = ByteSize::mib(32);
const MAX_CONNECTIONS: u64 = 4096;
/// How much of `--memory` there must be for each upload or export that runs at once.
const MEMORY_PER_STREAM: ByteSize = ByteSize::mib(32);
/// How long background work gets to end once the last request has.
const CLOSING_TIME: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Serve {
    /// The folder of the store; it is created if need be.
    #[arg(long, env = "KANKEI_DATA", default_value = "kankei-data")]
    data: PathBuf,
    /// The address to listen on. Port 0 picks a free one.
    #[arg(long, env = "KANKEI_LISTEN", default_value = DEFAULT_ADDRESS)]
    listen: String,
    /// The memory for ingest, counting and caches. A compaction takes what its model needs.
    #[arg(long, env = "KANKEI_MEMORY", default_value = "2GiB")]
    memory: ByteSize,
    /// The free disk space below which nothing is added [default: 5% of the disk, up to 1GiB]
    #[arg(long, env = "KANKEI_DISK_RESERVE")]
    disk_reserve: Option<ByteSize>,
    /// Open a store whose write-ahead log is damaged, without the writes from the damage on.
    #[arg(long, env = "KANKEI_DROP_DAMAGED_LOG")]
    drop_damaged_log: bool,
    /// The most that one upload may hold, decompressed.
    #[arg(long, env = "KANKEI_MAX_UPLOAD", default_value = "64GiB")]
    max_upload: ByteSize,
    /// The seconds that a client may be silent within or between requests.
    #[arg(long, env = "KANKEI_IDLE_TIMEOUT", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    idle_timeout: u32,
    /// More keys that may do everything, like --api-key; separated by commas.
    #[arg(long, env = "KANKEI_WRITE_KEYS", hide_env_values = true, value_delimiter = ',')]
    write_keys: Vec<String>,
    /// Keys that may only ask and export; separated by commas.
    #[arg(long, env = "KANKEI_READ_KEYS", hide_env_values = true, value_delimiter = ',')]
    read_keys: Vec<String>,
    /// What to log: a level such as `debug`, or a tracing filter.
    #[arg(long, env = "KANKEI_LOG", default_value = "info")]
    log: String,
    /// How to write the log.
    #[arg(long, env = "KANKEI_LOG_FORMAT", default_value = "text", value_parser = ["text", "json"])]
    log_format: String,
}

impl Serve {
    /// The defaults and the environment, overridden by some arguments.
    pub fn with<'a>(arguments: impl IntoIterator<Item = &'a std::ffi::OsStr>) -> Result<Self> {
        let command = <Self as clap::Args>::augment_args(clap::Command::new("serve"));
        let matches = command.no_binary_name(true).try_get_matches_from(arguments)?;
        Ok(clap::FromArgMatches::from_arg_matches(&matches)?)
    }

    /// Serves until a signal comes, or `once_ready` fails. That runs on a thread of its own.
    pub fn run(
        self,
        api_key: Option<&str>,
        once_ready: impl FnOnce(SocketAddr) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.start_logging()?;
        let (keys, limits) = (self.keys(api_key), self.limits()?);
        let address = self.address(&keys)?;
        yielding_threads().build_global()?;
        let options = StoreOptions {
            memory: self.memory.as_u64().try_into()?,
            reserve: self.disk_reserve.map(|size| size.as_u64()),
            drops_damaged_log: self.drop_damaged_log,
        };
        let service = Arc::new(Service::open(&self.data, options)?);
        let runtime = tokio::runtime::Runtime::new()?;
        let outcome = runtime.block_on(async {
            let listener = TcpListener::bind(address).await;
            let listener = listener
                .with_context(|| format!("cannot listen on {address}; choose another --listen"))?;
            let (address, signal) = (listener.local_addr()?, stop_signal()?);
            tracing::info!(data = %self.data.display(), "listening on http://{address}");
            let failure = async {
                tokio::task::spawn_blocking(move || once_ready(address)).await??;
                std::future::pending().await
            };
            tokio::select! {
                () = crate::http::serve(listener, service.clone(), keys, limits, signal) => Ok(()),
                failure = failure => failure,
            }
        });
        runtime.shutdown_background();
        close(service);
        outcome
    }

    fn start_logging(&self) -> Result<()> {
        let filter = EnvFilter::try_new(&self.log).context("--log is not a level or a filter")?;
        let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
        match &*self.log_format {
            "json" => log.json().flatten_event(true).with_span_list(false).init(),
            _ => log.with_ansi(std::io::stderr().is_terminal()).init(),
        }
        std::panic::set_hook(Box::new(|panic| {
            tracing::error!("{}", panic.to_string().escape_debug())
        }));
        Ok(())
    }

    fn keys(&self, api_key: Option<&str>) -> Keys {
        let given = |keys: &[String], more: Option<&str>| {
            let keys = keys.iter().map(String::as_str).chain(more).map(str::trim);
            keys.filter(|key| !key.is_empty()).map(str::to_owned).collect()
        };
        Keys { write: given(&self.write_keys, api_key), read: given(&self.read_keys, None) }
    }

    fn limits(&self) -> Result<Limits> {
        ensure!(
            self.memory >= LEAST_MEMORY,
            "--memory must be at least {LEAST_MEMORY}; give a unit, as in 512MiB"
        );
        // Connections must not use up the files that the store needs.
        let for_store = OPEN_FILES + 256;
        let files = rlimit::increase_nofile_limit(for_store + MAX_CONNECTIONS)?;
        Ok(Limits {
            idle: Duration::from_secs(self.idle_timeout.into()),
            upload_bytes: self.max_upload.as_u64(),
            zstd_window_log: (self.memory.as_u64() / 16).ilog2().clamp(23, 27),
            answer_bytes: self.memory.as_u64() / 16,
            streams: (self.memory.as_u64() / MEMORY_PER_STREAM.as_u64()).clamp(4, 32) as usize,
            connections: files.saturating_sub(for_store).clamp(64, MAX_CONNECTIONS) as usize,
        })
    }

    fn address(&self, keys: &Keys) -> Result<SocketAddr> {
        let address = self.listen.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
        let address = address.with_context(|| {
            format!("--listen takes an address and a port, such as {DEFAULT_ADDRESS}")
        })?;
        ensure!(
            address.ip().is_loopback() || !keys.is_empty(),
            "{address} can be reached from other machines: set KANKEI_API_KEY, or listen on {DEFAULT_ADDRESS}"
        );
        Ok(address)
    }
}

/// Closes the store once nothing uses it. Work that does not end in time is cut off as by a
/// crash, which loses nothing.
fn close(service: Arc<Service>) {
    let (closed, ended) = mpsc::channel();
    std::thread::spawn(move || {
        while Arc::strong_count(&service) > 1 {
            std::thread::sleep(Duration::from_millis(10));
        }
        drop(service);
        closed.send(()).ok();
    });
    if ended.recv_timeout(CLOSING_TIME).is_err() {
        tracing::warn!("background work is cut off, and starts again with the server");
        // An ordinary exit would destroy RocksDB's globals under its running threads.
        signal_hook::low_level::exit(0);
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
