//! What happens before routing: the `Host` header is checked, the base path stripped and the
//! client's address attached.

use std::net::IpAddr;

use axum::http::{Request, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};

use crate::http::{Site, json_error};

/// Returns the response for a request that is not to be routed.
pub fn check_and_strip_base<B>(
    site: &Site,
    socket: IpAddr,
    request: &mut Request<B>,
) -> Option<Response> {
    let mounted = strip_base(request.uri(), site.base_path())
        .or_else(|| strip_base_from_well_known(request.uri(), site.base_path()));
    // Probes skip the check: monitoring calls a server by IP address, and /metrics has its own token.
    let is_probe = matches!(
        mounted.as_ref().unwrap_or(request.uri()).path(),
        "/healthz" | "/readyz" | "/metrics"
    );
    if !is_probe && !site.allows_host(request.headers()) {
        let message = "Munin does not answer to this host name. Start it with --public-url (MUNIN_PUBLIC_URL) set to the address that you use.";
        return Some(json_error(StatusCode::FORBIDDEN, "forbidden", message));
    }
    match mounted {
        Some(uri) => *request.uri_mut() = uri,
        None if is_probe => {}
        None if request.uri().path() == "/" => {
            return Some(Redirect::temporary(&format!("{}/", site.base_path())).into_response());
        }
        None => {
            let message = format!(
                "Munin is mounted under {}. A proxy must pass that path on unchanged.",
                site.base_path()
            );
            return Some(json_error(StatusCode::NOT_FOUND, "not_found", &message));
        }
    }
    let peer = site.peer(socket, request.headers());
    request.extensions_mut().insert(peer);
    None
}

fn strip_base(uri: &Uri, base: &str) -> Option<Uri> {
    match uri.path_and_query()?.as_str().strip_prefix(base)? {
        rest if rest.starts_with('/') => rest.parse().ok(),
        rest if rest.is_empty() || rest.starts_with('?') => format!("/{rest}").parse().ok(),
        _ => None,
    }
}

/// OAuth clients look for metadata at the host's root, with the base path after the document's name.
fn strip_base_from_well_known(uri: &Uri, base: &str) -> Option<Uri> {
    let path = uri.path().strip_prefix("/.well-known/")?;
    let (name, rest) = path.split_at(path.find('/')?);
    let rest = rest.strip_prefix(base).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
    format!("/.well-known/{name}{rest}").parse().ok()
}
