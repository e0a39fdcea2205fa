//! The people's door: server-rendered pages that work without script. `docs/web.md` has the map.

mod assets;
mod content;
mod cookies;
mod failure;
mod frame;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod language;
mod local_time;
mod page;
mod pages;
mod paging;
mod render;
mod respond;
mod visit;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use tower_http::csrf::CsrfLayer;
use tower_http::timeout::RequestBodyTimeoutLayer;

use self::failure::Reply;
use self::page::Page;
use self::visit::{LoggedIn, Member, Visitor};
use crate::Munin;
use crate::access::login::Throttle;
use crate::entry::limits;
use crate::server::Site;

/// How long a request's body may stall.
const BODY_PATIENCE: Duration = Duration::from_secs(30);

/// The state of every handler.
#[derive(Clone)]
struct Web {
    munin: Munin,
    site: Arc<Site>,
    throttle: Arc<Throttle>,
}

impl Web {
    /// Scheme and host of the public URL.
    fn public_origin(&self) -> Option<&str> {
        self.site.public_url()?.strip_suffix(self.site.base_path())
    }
}

/// All pages. Requests arrive with the site's base path already taken off.
pub fn router(munin: Munin, site: Arc<Site>) -> Router {
    let web = Web { munin, site, throttle: Arc::default() };
    // Behind a proxy that rewrites `Host`, only the public address tells our own origin.
    let trusting =
        web.public_origin().and_then(|origin| CsrfLayer::new().add_trusted_origin(origin).ok());
    pages::routes()
        .fallback(async || StatusCode::NOT_FOUND)
        .layer(DefaultBodyLimit::max(limits::BODY_BYTES))
        .layer(RequestBodyTimeoutLayer::new(BODY_PATIENCE))
        .layer(trusting.unwrap_or_default())
        .layer(from_fn_with_state(web.clone(), frame::around))
        .route("/static/{edition}/{*name}", get(assets::serve))
        .with_state(web)
}
