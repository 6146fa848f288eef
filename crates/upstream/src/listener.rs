//! Takes connections in every way that a client may come: as to a proxy or to the API itself, with
//! or without TLS.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::BoxFuture;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response};
use hyper_util::rt::{TokioIo, TokioTimer};
use reqwest::Body;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader};
use tokio::net::TcpListener;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;
use tokio_rustls::LazyConfigAcceptor;

use crate::stand_in::Shared;
use crate::{exchange, locked};

/// Further ones wait.
const MAX_CONNECTIONS: usize = 128;
/// How long a client may take over its handshake, or keep a connection idle. The second is longer
/// than clients keep theirs, so that none is closed just as it is used.
const HANDSHAKE_TIME: Duration = Duration::from_secs(30);
const IDLE_TIME: Duration = Duration::from_secs(600);
const TLS_HANDSHAKE: u8 = 0x16;

trait Stream: AsyncRead + AsyncWrite + Send + Unpin + 'static {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Stream for T {}

struct Connection {
    shared: Arc<Shared>,
    /// Held until its first request, so that others can tell that one is on its way.
    opening: Mutex<Option<Arc<()>>>,
    _place: OwnedSemaphorePermit,
}

pub(crate) async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let Ok((stream, from)) = listener.accept().await else {
            // As when no more files can be opened.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let opening = Mutex::new(Some(Arc::clone(&shared.opening)));
        let connection = Arc::new(Connection {
            shared: Arc::clone(&shared),
            opening,
            _place: place,
        });
        let family = Arc::clone(&shared.family);
        shared.spawn(async move {
            let to = stream.local_addr()?;
            if tokio::task::spawn_blocking(move || family.has_connection(from, to)).await? {
                stream.set_nodelay(true)?;
                serve(Box::new(stream), connection, None).await?;
            }
            io::Result::Ok(())
        });
    }
}

/// `tunnel` is the host that a `CONNECT` has named.
fn serve(
    stream: Box<dyn Stream>,
    connection: Arc<Connection>,
    tunnel: Option<String>,
) -> BoxFuture<'static, io::Result<()>> {
    Box::pin(async move {
        let mut stream = BufReader::new(stream);
        if timeout(HANDSHAKE_TIME, stream.fill_buf()).await??.first() != Some(&TLS_HANDSHAKE) {
            return speak_http(Box::new(stream), connection, "http", tunnel.is_none()).await;
        }
        let hello = timeout(
            HANDSHAKE_TIME,
            LazyConfigAcceptor::new(Default::default(), stream),
        )
        .await??;
        let host = hello.client_hello().server_name().map(str::to_owned);
        let host = host.or(tunnel).unwrap_or_else(|| "127.0.0.1".to_owned());
        let shared = &connection.shared;
        let config = shared
            .upstream
            .authority()
            .map_err(io::Error::other)?
            .config(&host)
            .map_err(io::Error::other)?;
        // Node refuses a certificate only after the handshake, so it takes a request to clear this.
        shared.log().untrusted = Some(host);
        let stream = timeout(HANDSHAKE_TIME, hello.into_stream(config)).await??;
        speak_http(Box::new(stream), connection, "https", false).await
    })
}

async fn speak_http(
    stream: Box<dyn Stream>,
    connection: Arc<Connection>,
    scheme: &'static str,
    may_tunnel: bool,
) -> io::Result<()> {
    let answer = |request: Request<Incoming>| {
        let connection = Arc::clone(&connection);
        async move {
            let shared = Arc::clone(&connection.shared);
            if request.method() == Method::CONNECT && may_tunnel {
                let host = request
                    .uri()
                    .host()
                    .map(|host| host.trim_matches(['[', ']']).to_owned());
                shared.spawn(async move {
                    let tunnel = hyper::upgrade::on(request)
                        .await
                        .map_err(io::Error::other)?;
                    serve(Box::new(TokioIo::new(tunnel)), connection, host).await
                });
                return Ok(Response::new(Body::default()));
            }
            shared.log().has_used_tls |= scheme == "https";
            let opening = locked(&connection.opening).take();
            exchange::answer(&shared, request, scheme, opening).await
        }
    };
    let mut builder = http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIME)
        .auto_date_header(false);
    let serving = builder.serve_connection(TokioIo::new(stream), service_fn(answer));
    serving.with_upgrades().await.map_err(io::Error::other)
}
