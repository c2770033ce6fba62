//! A request's body as a blocking stream of decompressed bytes.

use std::io::{self, BufRead, Read};
use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes};
use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode, header};
use futures_util::{Stream, StreamExt};
use tokio_util::io::{StreamReader, SyncIoBridge};

use super::problem::{Answer, Problem};

/// How long a body may send nothing.
const IDLE: Duration = Duration::from_secs(60);
/// How long the rest of a refused body is read.
const LINGER: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Plain,
    Gzip,
    Zstd,
}

impl Encoding {
    pub fn of(headers: &HeaderMap) -> Answer<Self> {
        let name =
            headers.get(header::CONTENT_ENCODING).map(|name| name.as_bytes().to_ascii_lowercase());
        match name.as_deref() {
            None | Some(b"identity") => Ok(Self::Plain),
            Some(b"gzip" | b"x-gzip") => Ok(Self::Gzip),
            Some(b"zstd") => Ok(Self::Zstd),
            Some(_) => Err(Problem::new(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "unsupported_encoding",
                "Content-Encoding must be gzip or zstd, or be left out",
            )),
        }
    }

    /// Both decoders read joined members or frames to the end. Call this on a blocking thread.
    pub fn decode(self, body: Body) -> Box<dyn Read> {
        let input: Box<dyn BufRead> =
            Box::new(SyncIoBridge::new(StreamReader::new(Box::pin(with_idle_limit(body)))));
        match self {
            Self::Plain => input,
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
            Self::Zstd => Box::new(
                zstd::Decoder::with_buffer(input).expect("a zstd context can be allocated"),
            ),
        }
    }
}

fn with_idle_limit(body: Body) -> impl Stream<Item = io::Result<Bytes>> {
    futures_util::stream::try_unfold(body.into_data_stream(), |mut data| async {
        let silent = |_| {
            io::Error::new(
                io::ErrorKind::TimedOut,
                format!("nothing arrived for {} seconds", IDLE.as_secs()),
            )
        };
        let chunk = tokio::time::timeout(IDLE, data.next()).await.map_err(silent)?;
        Ok(chunk.transpose().map_err(io::Error::other)?.map(|chunk| (chunk, data)))
    })
}

/// Goes on reading a body that its handler has given up. Most clients read the answer only after
/// sending everything, and would see a broken pipe in place of the reason for the refusal.
pub(super) async fn linger(request: Request) -> Request {
    if axum::body::HttpBody::is_end_stream(request.body()) {
        return request;
    }
    request.map(|body| {
        let mut rest = Lingering(Some(body.into_data_stream()), tokio::runtime::Handle::current());
        Body::from_stream(futures_util::stream::poll_fn(move |context| rest.poll(context)))
    })
}

struct Lingering(Option<BodyDataStream>, tokio::runtime::Handle);

impl Lingering {
    fn poll(
        &mut self,
        context: &mut std::task::Context<'_>,
    ) -> std::task::Poll<Option<Result<Bytes, axum::Error>>> {
        let polled = self.0.as_mut().map_or(None.into(), |data| data.poll_next_unpin(context));
        self.0.take_if(|_| matches!(polled, std::task::Poll::Ready(None | Some(Err(_)))));
        polled
    }
}

impl Drop for Lingering {
    fn drop(&mut self) {
        if let Some(mut data) = self.0.take() {
            let drain = async move { while let Some(Ok(_)) = data.next().await {} };
            self.1.spawn(async { tokio::time::timeout(LINGER, drain).await });
        }
    }
}
