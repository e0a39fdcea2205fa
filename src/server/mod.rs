//! Start-up, routing and background jobs.

pub mod heap;

mod connections;
mod front;
mod jobs;
mod monitoring;
mod seats;
mod site;
mod stall;
mod webhook;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::middleware::from_fn_with_state;
use ipnet::IpNet;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::Layer;
use tower_http::catch_panic::CatchPanicLayer;

pub use self::site::{Peer, PublicUrl, Site};
pub use self::webhook::Webhook;
use crate::error::Result;
use crate::{Munin, mcp, web};

/// How long requests under way may take to finish once the server is told to stop.
const GRACE: Duration = Duration::from_secs(8);

#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The address at which people and agents reach Munin; a path mounts everything under it
    #[arg(long, env = "MUNIN_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<PublicUrl>,

    /// A proxy, as address or network, whose X-Forwarded-For and X-Forwarded-Proto are believed
    #[arg(long, env = "MUNIN_TRUSTED_PROXY", value_name = "CIDR", value_delimiter = ',', value_parser = site::network)]
    pub trusted_proxy: Vec<IpNet>,

    /// Requests a second for each key, after a burst of five seconds' worth; 0 for no limit
    #[arg(long, env = "MUNIN_RATE_LIMIT", value_name = "N", default_value_t = mcp::DEFAULT_RATE_LIMIT)]
    pub rate_limit: u32,

    /// Serve /metrics to whoever sends this bearer token
    #[arg(long, env = "MUNIN_METRICS_TOKEN", value_name = "TOKEN", hide_env_values = true, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub metrics_token: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            public_url: None,
            trusted_proxy: Vec::new(),
            rate_limit: mcp::DEFAULT_RATE_LIMIT,
            metrics_token: None,
        }
    }
}

/// A running server.
pub struct Server {
    munin: Munin,
    site: Arc<Site>,
    address: SocketAddr,
    stop: CancellationToken,
    tasks: TaskTracker,
}

impl Server {
    /// `munin` has its search open.
    pub fn start(munin: Munin, listener: TcpListener, options: Options) -> Result<Self> {
        let address = listener.local_addr()?;
        let site = Arc::new(Site::new(address, options.public_url, options.trusted_proxy));
        let routes = monitoring::router(munin.clone(), options.metrics_token.as_deref())
            .merge(mcp::router(munin.clone(), Arc::clone(&site), options.rate_limit))
            .merge(web::router(munin.clone(), Arc::clone(&site)))
            .layer(CatchPanicLayer::new())
            .layer(axum::middleware::from_fn(monitoring::name_route));
        // Around the router, not in it, since it changes the path that is routed.
        let entered = from_fn_with_state(Arc::clone(&site), front::enter).layer(routes);
        let app = Router::new().fallback_service(
            from_fn_with_state(Arc::clone(&munin.metrics), monitoring::measure).layer(entered),
        );

        let (stop, tasks) = (CancellationToken::new(), TaskTracker::new());
        jobs::spawn(&munin, &tasks, &stop)?;
        let seats = seats::Seats::available();
        tasks.spawn(connections::accept(listener, app, connections::PATIENCE, seats, stop.clone()));
        Ok(Self { munin, site, address, stop, tasks })
    }

    /// Keeps the newest `keep`.
    pub fn back_up_daily(&self, keep: usize) {
        self.tasks.spawn(jobs::back_up(self.munin.clone(), keep, self.stop.clone()));
    }

    pub fn announce_reviews(&self, webhook: Webhook) {
        self.tasks.spawn(jobs::announce(
            self.munin.clone(),
            webhook,
            self.site.url(),
            self.stop.clone(),
        ));
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Finishes the requests under way, and saves what is only in memory.
    pub async fn stop(self) {
        self.stop.cancel();
        self.tasks.close();
        if tokio::time::timeout(GRACE, self.tasks.wait()).await.is_err() {
            tracing::warn!("some requests did not finish in time");
        }
        let munin = self.munin;
        munin.recorder.flush_quietly(&munin.store).await;
        // A rebuild is not waited for: the next start continues it.
        let save = async { munin.search()?.persist().await };
        if let Ok(Err(error)) = tokio::time::timeout(GRACE, save).await {
            tracing::warn!(
                cause = error.detail(),
                "the index was not saved; the next start catches up"
            );
        }
        tokio::time::timeout(GRACE, munin.store.close()).await.ok();
    }
}
