//! The accept loop. `axum::serve` has no deadline for a client that stalls.

use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use super::stall::Impatient;

/// How long a client may take over its headers, or leave an answer unread. It is also how long an
/// idle connection is kept, so it is above the minute that proxies keep theirs.
pub const PATIENCE: Duration = Duration::from_secs(75);
/// Accepting fails while the process is out of file descriptors.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(200);

/// Returns once `stop` is cancelled and every connection has finished its request.
pub async fn accept(
    listener: TcpListener,
    app: Router,
    patience: Duration,
    stop: CancellationToken,
) {
    let open = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(patience);
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        let (stream, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                tracing::warn!(%error, "a connection could not be accepted");
                tokio::time::sleep(PAUSE_AFTER_ERROR).await;
                continue;
            }
        };
        stream.set_nodelay(true).ok();
        let app = app.clone();
        let service = hyper::service::service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(ConnectInfo(peer));
            app.clone().oneshot(request)
        });
        tokio::spawn(
            open.watch(
                http.serve_connection(TokioIo::new(Impatient::new(stream, patience)), service),
            ),
        );
    }
    drop(listener);
    open.shutdown().await;
}

#[cfg(test)]
mod tests {
    use axum::body::{Body, Bytes};
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpStream;

    use super::*;

    async fn client_of(app: Router, request: &str) -> TcpStream {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        client.write_all(request.as_bytes()).await.unwrap();
        tokio::spawn(accept(listener, app, Duration::from_millis(200), CancellationToken::new()));
        client
    }

    #[tokio::test]
    async fn hangs_up_on_headers_that_never_end() {
        for request in ["", "GET / HTTP/1.1\r\nHost: localhost\r\n"] {
            let (mut client, mut answer) = (client_of(Router::new(), request).await, Vec::new());
            let ended = tokio::time::timeout(PATIENCE, client.read_to_end(&mut answer)).await;
            assert!(ended.is_ok(), "{request:?}");
        }
    }

    #[tokio::test]
    async fn drops_an_answer_that_is_never_read() {
        let dropped = CancellationToken::new();
        let signal = dropped.clone();
        let endless = async move || {
            let guard = signal.drop_guard();
            Body::from_stream(futures_util::stream::repeat_with(move || {
                let _held = &guard;
                std::io::Result::Ok(Bytes::from_static(&[0; 1 << 16]))
            }))
        };
        let _client = client_of(Router::new().fallback(endless), "GET / HTTP/1.1\r\n\r\n").await;
        assert!(tokio::time::timeout(PATIENCE, dropped.cancelled()).await.is_ok());
    }
}
