//! The agents' door: MCP over stateless streamable HTTP, and the hooks of automatic recall.

mod arguments;
mod catalog;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod gate;
mod handler;
mod hooks;
mod prompts;
mod prose;
mod reading;
mod reply;
mod resources;
mod writing;

use std::sync::Arc;

use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Extension, Json, Router};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

pub use self::gate::DEFAULT_RATE_LIMIT;
use self::gate::Gate;
pub(crate) use self::gate::refusal;
use self::handler::Handler;
use self::hooks::Hooks;
use crate::Munin;
use crate::access::Actor;
use crate::entry::limits;
use crate::server::Site;

/// `rate_limit` is in requests a second for each key; 0 sets none.
pub fn router(munin: Munin, site: Arc<Site>, rate_limit: u32) -> Router {
    // Without sessions every revision is served alike, and a restart is invisible to clients.
    // `Host` and `Origin` are checked before a request gets here.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_stateless_protocol_metadata_required(false)
        .with_max_request_body_bytes(limits::BODY_BYTES)
        .disable_allowed_hosts();
    let handler = Handler::new(munin.clone());
    let service = Arc::new(StreamableHttpService::new(
        move || Ok(handler.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    ));
    let serve = move |mut request: Request| async move {
        // rmcp insists on both, though the answer is always JSON.
        request.headers_mut().insert(
            header::ACCEPT,
            HeaderValue::from_static("application/json, text/event-stream"),
        );
        let response = service.handle(request).await.into_response();
        if response.status() == StatusCode::UNSUPPORTED_MEDIA_TYPE {
            unreadable()
        } else {
            response
        }
    };

    let hooks = Arc::new(Hooks::new(munin.clone()));
    let gate = axum::middleware::from_fn_with_state(
        Arc::new(Gate::new(munin, site, rate_limit)),
        gate::admit,
    );
    let endpoint = post(serve).route_layer(gate.clone()).fallback(post_only);
    Router::new()
        .route("/mcp", endpoint.clone())
        .route("/mcp/", endpoint)
        .route(
            "/hooks/claude-code",
            post(hooks::answer).with_state(hooks).route_layer(gate.clone()),
        )
        .route("/whoami", get(whoami).route_layer(gate))
        // Clients look here after a 401, and choke on a page or a redirect.
        .route("/.well-known/{*rest}", any(no_oauth))
        .route("/mcp/.well-known/{*rest}", any(no_oauth))
        .route("/register", any(no_oauth))
}

/// What a key is for, which `munin connect` must know before it writes a config.
async fn whoami(Extension(actor): Extension<Actor>) -> Json<serde_json::Value> {
    Json(
        serde_json::json!({"project": actor.project().slug, "name": actor.name(), "role": actor.role()}),
    )
}

/// rmcp answers every body that it cannot read with a 415 in plain text.
fn unreadable() -> Response {
    let message = "The body is not one JSON-RPC message. Send valid JSON, with Content-Type: application/json.";
    let body = serde_json::json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32700, "message": message}});
    (StatusCode::BAD_REQUEST, Json(body)).into_response()
}

async fn post_only() -> Response {
    let message = "This is Munin's MCP endpoint. It takes POST only: set the client's transport to streamable HTTP.";
    (
        [(header::ALLOW, "POST")],
        refusal(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", message),
    )
        .into_response()
}

async fn no_oauth() -> Response {
    let message = "Munin has no OAuth. Send a key in the header `Authorization: Bearer KEY`.";
    refusal(StatusCode::NOT_FOUND, "not_found", message)
}
