//! What an agent's request must pass: its origin, its key, the key's rate and the size of its body.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};
use serde_json::json;

use crate::Munin;
use crate::access::Actor;
use crate::access::keys::{self, Rejection};
use crate::access::token::Token;
use crate::entry::{KeyId, limits};
use crate::server::Site;

/// Requests a second for one key. An agent makes about one.
pub const DEFAULT_RATE_LIMIT: u32 = 1_000;
const BURST_SECONDS: u32 = 5;
const BODY_DEADLINE: Duration = Duration::from_secs(30);

pub struct Gate {
    munin: Munin,
    site: Arc<Site>,
    limiter: Option<(NonZeroU32, DefaultKeyedRateLimiter<KeyId>)>,
}

impl Gate {
    pub fn new(munin: Munin, site: Arc<Site>, rate_limit: u32) -> Self {
        let rate_and_burst = NonZeroU32::new(rate_limit)
            .zip(NonZeroU32::new(rate_limit.saturating_mul(BURST_SECONDS)));
        let limiter = rate_and_burst.map(|(rate, burst)| {
            (rate, governor::RateLimiter::keyed(Quota::per_second(rate).allow_burst(burst)))
        });
        Self { munin, site, limiter }
    }

    async fn actor(&self, headers: &HeaderMap) -> Result<Actor, Response> {
        let token = bearer(headers).map_err(unauthorized)?;
        match keys::authenticate(&self.munin, &token).await {
            Ok(Ok(actor)) => Ok(actor),
            Ok(Err(Rejection::Unknown)) => Err(unauthorized(
                "This key is not known here. Check that it was copied whole, that it is for this server and that it has not been rotated.",
            )),
            Ok(Err(Rejection::Revoked)) => Err(unauthorized(
                "This key was revoked. Make a new one on the project's keys page.",
            )),
            Ok(Err(Rejection::Expired(at))) => Err(unauthorized(&format!(
                "This key expired at {at}. Make a new one on the project's keys page."
            ))),
            Ok(Err(Rejection::OwnerLeft)) => Err(unauthorized(
                "This key's owner is no longer a member of the project. Ask an admin.",
            )),
            Err(error) => {
                tracing::error!(cause = error.detail(), "a key could not be checked");
                Err(refusal(
                    StatusCode::SERVICE_UNAVAILABLE,
                    error.code(),
                    &format!("{error}. Try again shortly."),
                ))
            }
        }
    }

    fn flood(&self, actor: &Actor) -> Option<Response> {
        let (rate, limiter) = self.limiter.as_ref()?;
        let wait = limiter.check_key(&actor.key()?).err()?.wait_time_from(limiter.clock().now());
        let seconds = wait.as_secs() + 1;
        let message = format!(
            "This key sends more than {rate} requests a second. Wait {seconds} s, and look for a loop."
        );
        let body = refusal(StatusCode::TOO_MANY_REQUESTS, "rate_limited", &message);
        Some(([(header::RETRY_AFTER, seconds)], body).into_response())
    }
}

/// Passes the request on with its [`Actor`] and its whole body.
pub async fn admit(
    State(gate): State<Arc<Gate>>,
    request: Request,
    next: Next,
) -> Result<Response, Response> {
    let (mut parts, body) = request.into_parts();
    if !gate.site.allows_origin(&parts.headers) {
        let message = "Pages of other sites may not call this server. If this page is Munin's own, set --public-url.";
        return Err(refusal(StatusCode::FORBIDDEN, "forbidden", message));
    }
    let actor = gate.actor(&parts.headers).await?;
    if let Some(refused) = gate.flood(&actor) {
        return Err(refused);
    }
    let body = tokio::time::timeout(BODY_DEADLINE, collect(body)).await.map_err(|_| {
        let message = format!(
            "The request's body did not arrive within {} seconds.",
            BODY_DEADLINE.as_secs()
        );
        refusal(StatusCode::REQUEST_TIMEOUT, "timeout", &message)
    })??;
    // A check by `munin connect` is not yet the agent's first call.
    if let Some(key) = actor.key().filter(|_| parts.method == Method::POST) {
        gate.munin.recorder.key_used(key, gate.munin.now());
    }
    parts.extensions.insert(actor);
    Ok(next.run(Request::from_parts(parts, Body::from(body))).await)
}

async fn collect(body: Body) -> Result<Vec<u8>, Response> {
    // A client that is still sending would see a reset instead of the refusal, so a body that is
    // somewhat too large is read to its end.
    const DRAINED_BYTES: usize = 8 * limits::BODY_BYTES;
    let (mut chunks, mut bytes, mut total) = (body.into_data_stream(), Vec::new(), 0);
    while total <= DRAINED_BYTES
        && let Some(chunk) = chunks.next().await
    {
        let chunk = chunk.map_err(|_| {
            refusal(StatusCode::BAD_REQUEST, "invalid_argument", "The request's body broke off.")
        })?;
        total += chunk.len();
        if total <= limits::BODY_BYTES {
            bytes.extend_from_slice(&chunk);
        }
    }
    if total > limits::BODY_BYTES {
        let message = format!(
            "The request is over the limit of {} bytes (2 MiB). Send less.",
            limits::BODY_BYTES
        );
        return Err(refusal(StatusCode::PAYLOAD_TOO_LARGE, "too_large", &message));
    }
    Ok(bytes)
}

fn bearer(headers: &HeaderMap) -> Result<Token, &'static str> {
    let value = headers.get(header::AUTHORIZATION).ok_or(
        "No key was sent. Add the header `Authorization: Bearer KEY` to the client's config.",
    )?;
    let value = value.to_str().unwrap_or_default().trim();
    let (scheme, key) = value.split_once(' ').unwrap_or((value, ""));
    let key = key.trim();
    if !scheme.eq_ignore_ascii_case("bearer") {
        Err("The Authorization header must read `Bearer KEY`.")
    } else if key.is_empty() {
        Err("The key is empty. Check that its environment variable is set where the client starts.")
    } else if key.starts_with(['$', '{', '%']) {
        Err(
            "The key is an unexpanded variable such as ${MUNIN_KEY}. Set that variable where the client starts; if the client expands none, put the key itself into its config.",
        )
    } else {
        Ok(Token::presented(key))
    }
}

fn unauthorized(message: &str) -> Response {
    let body = refusal(StatusCode::UNAUTHORIZED, "unauthorized", message);
    ([(header::WWW_AUTHENTICATE, "Bearer realm=\"munin\"")], body).into_response()
}

pub fn refusal(status: StatusCode, code: &str, message: &str) -> Response {
    // OAuth clients show `error_description`, and nothing of a body without `error`.
    let body = json!({"status": "error", "code": code, "message": message, "error": code, "error_description": message});
    (status, Json(body)).into_response()
}
