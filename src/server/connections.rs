//! The TCP accept loop, with timeouts for slow clients. `axum::serve` is not used because it has
//! no such timeouts.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::response::Response;
use futures_util::FutureExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;

use super::connection_limit::ConnectionLimit;

/// How long a client may take to send its headers, or leave a response unread. It is also the
/// keep-alive timeout, so it must be longer than the 60 seconds for which proxies keep theirs.
pub const CLIENT_TIMEOUT: Duration = Duration::from_secs(75);
/// The largest size of a request's headers, which bounds the memory of an unfinished request.
const BUFFER_BYTES: usize = 128 << 10;
/// Avoids a busy loop: `accept` keeps failing while the process is out of file descriptors.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(200);

/// Returns once `stop` is cancelled and every connection has finished its request.
pub async fn accept<Answer: Future<Output = Response> + Send + 'static>(
    listener: TcpListener,
    answer: impl Fn(IpAddr, Request<Incoming>) -> Answer + Clone + Send + 'static,
    timeout: Duration,
    limit: Arc<ConnectionLimit>,
    stop: CancellationToken,
) {
    let open = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(timeout).max_buf_size(BUFFER_BYTES);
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
        let (answer, permit) = (answer.clone(), limit.acquire());
        let evicted = permit.evicted.clone();
        let service = hyper::service::service_fn(move |request| {
            permit.mark_used();
            answer(peer.ip(), request).map(Ok::<_, Infallible>)
        });
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(timeout));
        let connection = http.serve_connection(TokioIo::new(Box::pin(stream)), service);
        tokio::spawn(evicted.run_until_cancelled_owned(open.watch(connection)));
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

    async fn empty(_: IpAddr, _: Request<Incoming>) -> Response {
        Response::default()
    }

    async fn client_of(
        body: impl Fn() -> Body + Clone + Send + 'static,
        request: &str,
    ) -> TcpStream {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        client.write_all(request.as_bytes()).await.unwrap();
        tokio::spawn(accept(
            listener,
            move |_, _| std::future::ready(Response::new(body())),
            Duration::from_millis(200),
            ConnectionLimit::new(8),
            CancellationToken::new(),
        ));
        client
    }

    #[tokio::test]
    async fn hangs_up_on_headers_that_never_end() {
        for request in ["", "GET / HTTP/1.1\r\nHost: localhost\r\n"] {
            let (mut client, mut answer) = (client_of(Body::empty, request).await, Vec::new());
            let ended = tokio::time::timeout(CLIENT_TIMEOUT, client.read_to_end(&mut answer)).await;
            assert!(ended.is_ok(), "{request:?}");
        }
    }

    #[tokio::test]
    async fn a_new_connection_evicts_the_least_recently_used() {
        async fn is_served(client: &mut TcpStream) -> bool {
            client.write_all(b"GET / HTTP/1.1\r\n\r\n").await.is_ok()
                && client.read(&mut [0; 1_024]).await.is_ok_and(|bytes| bytes > 0)
        }
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let stop = CancellationToken::new();
        tokio::spawn(accept(listener, empty, CLIENT_TIMEOUT * 10, ConnectionLimit::new(2), stop));

        let mut regular = TcpStream::connect(address).await.unwrap();
        let mut slow = TcpStream::connect(address).await.unwrap();
        assert!(is_served(&mut slow).await && is_served(&mut regular).await);
        slow.write_all(b"GET / HT").await.unwrap();
        let mut newcomer = TcpStream::connect(address).await.unwrap();
        assert!(is_served(&mut newcomer).await && is_served(&mut regular).await);
        let ended = tokio::time::timeout(CLIENT_TIMEOUT, slow.read(&mut [0; 8])).await;
        assert!(matches!(ended, Ok(Ok(0) | Err(_))));
    }

    #[tokio::test]
    async fn drops_an_answer_that_is_never_read() {
        let dropped = CancellationToken::new();
        let signal = dropped.clone();
        let endless = move || {
            let guard = signal.clone().drop_guard();
            Body::from_stream(futures_util::stream::repeat_with(move || {
                let _held = &guard;
                std::io::Result::Ok(Bytes::from_static(&[0; 1 << 16]))
            }))
        };
        let _client = client_of(endless, "GET / HTTP/1.1\r\n\r\n").await;
        assert!(tokio::time::timeout(CLIENT_TIMEOUT, dropped.cancelled()).await.is_ok());
    }
}
