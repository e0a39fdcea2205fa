//! `App`: the routes, and what every request passes on its way to them.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::{MatchedPath, Request};
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use hyper::body::Incoming;
use tower::ServiceExt;
use tower_http::catch_panic::CatchPanicLayer;

use super::host_check;
use crate::http::Site;
use crate::metrics::Metrics;

pub(super) struct App {
    routes: Router,
    site: Arc<Site>,
    metrics: Arc<Metrics>,
}

impl App {
    pub fn new(routes: Router, site: Arc<Site>, metrics: Arc<Metrics>) -> Arc<Self> {
        let routes = routes.layer((from_fn(expose_route), CatchPanicLayer::new()));
        // Without this, axum builds a handler's route anew for each request.
        Arc::new(Self { routes: routes.with_state(()), site, metrics })
    }

    /// Every request is counted and timed, also one that is rejected before routing.
    pub async fn answer(
        self: Arc<Self>,
        socket: IpAddr,
        mut request: Request<Incoming>,
    ) -> Response {
        let started = Instant::now();
        let Ok(response) = match host_check::check_and_strip_base(&self.site, socket, &mut request)
        {
            Some(refusal) => Ok(refusal),
            None => self.routes.clone().oneshot(request).await,
        };
        let route = response.extensions().get().map_or("other", MatchedPath::as_str);
        self.metrics.request(route, response.status().as_u16(), started.elapsed());
        response
    }
}

/// Copies the matched route into the response, since it is not known outside the router.
async fn expose_route(route: Option<MatchedPath>, request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    if let Some(route) = route {
        response.extensions_mut().insert(route);
    }
    response
}
