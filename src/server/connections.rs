//! The accept loop. `axum::serve` has no deadline for a client that stalls.

use std::sync::Arc;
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

use super::seats::Seats;
use super::stall::Impatient;

/// How long a client may take over its headers, or leave an answer unread. It is also how long an
/// idle connection is kept, so it is above the minute that proxies keep theirs.
pub const PATIENCE: Duration = Duration::from_secs(75);
/// What a connection may hold of headers, and so what an unfinished request costs.
const BUFFER_BYTES: usize = 128 << 10;
/// Accepting fails while the process is out of file descriptors.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(200);

/// Returns once `stop` is cancelled and every connection has finished its request.
pub async fn accept(
    listener: TcpListener,
    app: Router,
    patience: Duration,
    seats: Arc<Seats>,
    stop: CancellationToken,
) {
    let open = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(BUFFER_BYTES);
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
        let (app, seat) = (app.clone(), seats.take());
        let lost = seat.lost.clone();
        let service = hyper::service::service_fn(move |mut request: Request<Incoming>| {
            seat.note_request();
            request.extensions_mut().insert(ConnectInfo(peer));
            app.clone().oneshot(request)
        });
        let connection =
            http.serve_connection(TokioIo::new(Impatient::new(stream, patience)), service);
        tokio::spawn(lost.run_until_cancelled_owned(open.watch(connection)));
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
        tokio::spawn(accept(
            listener,
            app,
            Duration::from_millis(200),
            Seats::new(8),
            CancellationToken::new(),
        ));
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
    async fn a_newcomer_gets_the_seat_of_the_quietest_connection() {
        async fn is_served(client: &mut TcpStream) -> bool {
            client.write_all(b"GET / HTTP/1.1\r\n\r\n").await.is_ok()
                && client.read(&mut [0; 1_024]).await.is_ok_and(|bytes| bytes > 0)
        }
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let stop = CancellationToken::new();
        tokio::spawn(accept(listener, Router::new(), PATIENCE * 10, Seats::new(2), stop));

        let mut regular = TcpStream::connect(address).await.unwrap();
        let mut dawdler = TcpStream::connect(address).await.unwrap();
        assert!(is_served(&mut dawdler).await && is_served(&mut regular).await);
        dawdler.write_all(b"GET / HT").await.unwrap();
        let mut newcomer = TcpStream::connect(address).await.unwrap();
        assert!(is_served(&mut newcomer).await && is_served(&mut regular).await);
        let ended = tokio::time::timeout(PATIENCE, dawdler.read(&mut [0; 8])).await;
        assert!(matches!(ended, Ok(Ok(0) | Err(_))));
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
