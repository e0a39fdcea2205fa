//! The endpoints `/healthz`, `/readyz` and `/metrics`.

use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use crate::Munin;
use crate::access::token::Token;
use crate::backup::Latest;
use crate::error::Error;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub fn router(munin: Munin, metrics_token: Option<&str>) -> Router {
    // Hashes are compared, so that timing does not reveal how much of a guessed token is right.
    let token_hash = metrics_token.map(|token| Token::presented(token.trim()).hash());
    Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(|State(munin), headers| metrics(munin, token_hash, headers)))
        .with_state(munin)
}

/// Ready means that the database answers and a search would not have to wait for a rebuild.
async fn ready(State(munin): State<Munin>) -> (StatusCode, String) {
    const TOLERATED_LAG: i64 = 1_000;
    match lag(&munin).await {
        Ok(..=TOLERATED_LAG) => (StatusCode::OK, "ready\n".to_owned()),
        Ok(lag) => (StatusCode::SERVICE_UNAVAILABLE, format!("indexing: {lag} changes to go\n")),
        Err(error) => {
            tracing::error!(cause = error.detail(), "not ready");
            (StatusCode::SERVICE_UNAVAILABLE, format!("{error}; the log has the cause\n"))
        }
    }
}

async fn lag(munin: &Munin) -> crate::Result<i64> {
    /// A database behind a broken network gives no error, only silence.
    const TIMEOUT: Duration = Duration::from_secs(5);
    let lag = tokio::time::timeout(TIMEOUT, munin.search()?.lag()).await;
    lag.map_err(|_| Error::unavailable("the database does not answer"))?
}

async fn metrics(munin: Munin, token_hash: Option<String>, headers: HeaderMap) -> Response {
    let Some(token_hash) = token_hash else {
        let message = "Metrics are off. Start Munin with --metrics-token (MUNIN_METRICS_TOKEN).\n";
        return (StatusCode::NOT_FOUND, message).into_response();
    };
    let presented = (headers.get(header::AUTHORIZATION))
        .and_then(|value| value.to_str().ok()?.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    if presented.is_none_or(|(_, token)| Token::presented(token.trim()).hash() != token_hash) {
        let message = "Send the value of --metrics-token as `Authorization: Bearer TOKEN`.\n";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], message)
            .into_response();
    }

    // A gauge that cannot be read keeps its last value, so that the counters are still served
    // while the database fails, which is when they matter most.
    let (metrics, data) = (&munin.metrics, &munin.data);
    let (lag, bytes) = tokio::join!(
        lag(&munin),
        tokio::time::timeout(Duration::from_secs(5), munin.database_bytes())
    );
    if let Ok(lag) = lag {
        metrics.index_lag.set(lag);
    }
    if let Ok(Ok(bytes)) = bytes {
        metrics.database_bytes.set(bytes.cast_signed());
    }
    if let Ok(search) = munin.search() {
        metrics.embedding_backlog.set(search.embedding_progress(None).1.cast_signed());
    }
    if let Ok(free) = fs4::available_space(data.path()) {
        metrics.free_bytes.set(free.cast_signed());
    }
    metrics.last_backup.set(Latest::load(data).map_or(0, |latest| latest.at.to_jiff().as_second()));
    match metrics.render() {
        Ok(text) => ([(header::CONTENT_TYPE, OPEN_METRICS)], text).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
