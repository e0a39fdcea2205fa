//! What all of Munin's own HTTP requests share.

use std::time::Duration;

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use url::{Host, Url};

/// For requests to `url`: with the system's certificates, and the proxy that the environment names.
/// That proxy cannot reach this machine's loopback, and must not see a key that is meant for it.
pub fn client(url: &str) -> ConfigBuilder<AgentScope> {
    let config = Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .user_agent(concat!("munin/", env!("CARGO_PKG_VERSION")));
    if Url::parse(url).is_ok_and(|url| is_loopback(&url)) { config.proxy(None) } else { config }
}

/// For one short exchange. The caller sees every status, and no redirect takes the request elsewhere.
pub fn call(url: &str, patience: Duration) -> ConfigBuilder<AgentScope> {
    client(url).timeout_global(Some(patience)).http_status_as_error(false).max_redirects(0)
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
