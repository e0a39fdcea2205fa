//! The HTTP server: start-up, routing, background jobs and graceful shutdown.

pub mod heap;

mod app;
mod connection_limit;
mod connections;
mod host_check;
mod jobs;
mod monitoring;
mod webhook;
mod webhook_format;

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use ipnet::IpNet;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::app::App;
use self::connection_limit::ConnectionLimit;
pub use self::webhook::Webhook;
pub(crate) use self::webhook_format::WebhookFormat;
use crate::access::identities;
use crate::access::oidc::SignIn;
pub use crate::access::oidc::SignInOptions;
use crate::access::retention::RecordLimits;
use crate::error::Result;
use crate::http::DEFAULT_RATE_LIMIT;
use crate::http::auth::KeyAuth;
pub use crate::http::{Peer, Site};
pub use crate::public_url::PublicUrl;
use crate::{Munin, api, mcp, oauth, web};

/// The time allowed for each step of a shutdown: finishing requests, saving the index and closing
/// the database.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(8);

#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The address at which people and agents reach Munin; a path mounts everything under it
    #[arg(long, env = "MUNIN_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<PublicUrl>,

    /// Address or network of a reverse proxy; only from there is X-Forwarded-For used as the client's address
    #[arg(long, env = "MUNIN_TRUSTED_PROXY", value_name = "CIDR", value_delimiter = ',', value_parser = parse_network)]
    pub trusted_proxy: Vec<IpNet>,

    /// Requests a second for each key, and for each address without one, after a burst of five seconds' worth; 0 for no limit
    #[arg(long, env = "MUNIN_RATE_LIMIT", value_name = "N", default_value_t = DEFAULT_RATE_LIMIT)]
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
            rate_limit: DEFAULT_RATE_LIMIT,
            metrics_token: None,
        }
    }
}

fn parse_network(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    (text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)))
        .map_err(|_| "write it as 127.0.0.1 or 10.0.0.0/8")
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
    /// Starts serving and the background jobs. `munin` must come from [`Munin::with_search`].
    pub fn start(munin: Munin, listener: TcpListener, options: Options) -> Result<Self> {
        Self::serve(munin, listener, options, Arc::default())
    }

    /// [`Server::start`], with other ways to log in than a password.
    pub async fn start_with_sign_in(
        munin: Munin,
        listener: TcpListener,
        options: Options,
        sign_in: SignInOptions,
    ) -> anyhow::Result<Self> {
        let sign_in = Arc::new(sign_in.build()?);
        let days = sign_in.provider.as_ref().map_or(0, |provider| provider.settings.login_days);
        identities::set_days(&munin, days).await?;
        let server = Self::serve(munin.clone(), listener, options, Arc::clone(&sign_in))?;
        if sign_in.provider.is_some() {
            let job = jobs::watch_sign_in(munin, sign_in, server.site.url(), server.stop.clone());
            server.tasks.spawn(server.stop.clone().run_until_cancelled_owned(job));
        }
        Ok(server)
    }

    fn serve(
        munin: Munin,
        listener: TcpListener,
        options: Options,
        sign_in: Arc<SignIn>,
    ) -> Result<Self> {
        let address = listener.local_addr()?;
        let site = Arc::new(Site::new(address, options.public_url, options.trusted_proxy));
        let key_auth = Arc::new(KeyAuth::new(munin.clone(), Arc::clone(&site), options.rate_limit));
        let routes = monitoring::router(munin.clone(), options.metrics_token.as_deref())
            .merge(mcp::routes(munin.clone(), Arc::clone(&key_auth)))
            .merge(api::router(munin.clone(), &site, Arc::clone(&key_auth)))
            .merge(oauth::router(munin.clone(), Arc::clone(&site), key_auth, options.rate_limit))
            .merge(web::routes(munin.clone(), Arc::clone(&site), options.rate_limit, sign_in));
        let app = App::new(routes, Arc::clone(&site), Arc::clone(&munin.metrics));

        let (stop, tasks) = (CancellationToken::new(), TaskTracker::new());
        jobs::spawn(&munin, &tasks, &stop)?;
        let limit = ConnectionLimit::from_file_limit();
        tasks.spawn(connections::accept(
            listener,
            move |socket, request| Arc::clone(&app).answer(socket, request),
            connections::CLIENT_TIMEOUT,
            limit,
            stop.clone(),
        ));
        Ok(Self { munin, site, address, stop, tasks })
    }

    /// Starts the daily backup, which keeps the newest `keep` files.
    pub fn back_up_daily(&self, keep: usize) {
        self.tasks.spawn(jobs::back_up(self.munin.clone(), keep, self.stop.clone()));
    }

    /// Starts deleting the records that are over these limits.
    pub(crate) fn limit_records(&self, limits: RecordLimits) {
        self.tasks.spawn(jobs::limit_records(self.munin.clone(), limits, self.stop.clone()));
    }

    /// Starts posting entries that await review to `webhook`.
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
        if tokio::time::timeout(SHUTDOWN_TIMEOUT, self.tasks.wait()).await.is_err() {
            tracing::warn!("some requests did not finish in time");
        }
        let munin = self.munin;
        munin.recorder.flush_quietly(&munin.store).await;
        // A rebuild is not waited for: the next start continues it.
        let save = async { munin.search()?.persist().await };
        if let Ok(Err(error)) = tokio::time::timeout(SHUTDOWN_TIMEOUT, save).await {
            tracing::warn!(
                cause = error.detail(),
                "the index was not saved; the next start catches up"
            );
        }
        tokio::time::timeout(SHUTDOWN_TIMEOUT, munin.store.close()).await.ok();
    }
}
