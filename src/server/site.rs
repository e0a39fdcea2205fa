//! Where the server is reached, and whom it believes about that.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use axum::http::{HeaderMap, header};
use ipnet::IpNet;
use url::Url;

use crate::outbound::is_loopback;

#[derive(Clone, Debug)]
pub struct PublicUrl(Url);

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && (url.username(), url.password(), url.query(), url.fragment())
                    == ("", None, None, None)
                && !url.path().contains("//")
                && url.path().bytes().all(|b| b.is_ascii_alphanumeric() || b"/-_.~".contains(&b))
        };
        let url = Url::parse(text).ok().filter(is_plain);
        url.map(Self).ok_or("write it as https://munin.example.org or https://example.org/munin")
    }
}

pub(super) fn network(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    (text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)))
        .map_err(|_| "write it as 127.0.0.1 or 10.0.0.0/8")
}

#[derive(Debug)]
pub struct Site {
    listening: SocketAddr,
    public_url: Option<Url>,
    trusted_proxies: Vec<IpNet>,
}

/// The other end of a request, seen through trusted proxies. Every request carries one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Peer {
    pub address: IpAddr,
    pub https: bool,
}

impl Site {
    pub fn new(
        listening: SocketAddr,
        public_url: Option<PublicUrl>,
        trusted_proxies: Vec<IpNet>,
    ) -> Self {
        Self { listening, public_url: public_url.map(|url| url.0), trusted_proxies }
    }

    /// Empty, or a path such as `/munin`. Handlers see paths without it, and put it before links.
    pub fn base_path(&self) -> &str {
        self.public_url.as_ref().map_or("", |url| url.path().trim_end_matches('/'))
    }

    /// Without a closing slash.
    pub fn public_url(&self) -> Option<&str> {
        self.public_url.as_ref().map(|url| url.as_str().trim_end_matches('/'))
    }

    /// The public URL, else one that works on this machine.
    pub fn url(&self) -> String {
        match self.public_url() {
            Some(url) => url.to_owned(),
            None if self.listening.ip().is_unspecified() => {
                format!("http://localhost:{}", self.listening.port())
            }
            None => format!("http://{}", self.listening),
        }
    }

    /// A page elsewhere can point its own name at a loopback address; its `Host` gives it away.
    pub fn allows_host(&self, headers: &HeaderMap) -> bool {
        if self.public_url.is_none() && !self.listening.ip().is_loopback() {
            return true;
        }
        requested(headers).is_some_and(|url| {
            is_loopback(&url)
                || self.public_url.as_ref().is_some_and(|own| own.host() == url.host())
        })
    }

    /// Only browsers send an `Origin`. It must be this site, or a tool on the caller's own machine.
    pub fn allows_origin(&self, headers: &HeaderMap) -> bool {
        let Some(origin) = headers.get(header::ORIGIN) else { return true };
        let Some(origin) = origin.to_str().ok().and_then(|origin| Url::parse(origin).ok()) else {
            return false;
        };
        is_loopback(&origin)
            || match &self.public_url {
                Some(own) => own.origin() == origin.origin(),
                None => requested(headers).is_some_and(|own| own.authority() == origin.authority()),
            }
    }

    /// Each trusted proxy vouches for the address before its own; the rest a client could have made up.
    pub fn peer(&self, socket: IpAddr, headers: &HeaderMap) -> Peer {
        let is_trusted =
            |address: IpAddr| self.trusted_proxies.iter().any(|network| network.contains(&address));
        let last_first = |name| {
            let values = headers.get_all(name).iter().rev();
            values.flat_map(|value| value.to_str().unwrap_or_default().rsplit(',')).map(str::trim)
        };
        let socket = socket.to_canonical();
        let mut address = socket;
        for hop in last_first("x-forwarded-for") {
            match hop.parse::<IpAddr>().or_else(|_| hop.parse::<SocketAddr>().map(|hop| hop.ip())) {
                Ok(earlier) if is_trusted(address) => address = earlier.to_canonical(),
                _ => break,
            }
        }
        // A visit to the loopback port is plain HTTP whatever the public URL says.
        let is_public_https = |own: &Url| {
            own.scheme() == "https"
                && requested(headers).is_some_and(|url| url.host() == own.host())
        };
        let https = self.public_url.as_ref().is_some_and(is_public_https)
            || (is_trusted(socket) && last_first("x-forwarded-proto").next() == Some("https"));
        Peer { address, https }
    }
}

fn requested(headers: &HeaderMap) -> Option<Url> {
    let host = headers
        .get(header::HOST)?
        .to_str()
        .ok()
        .filter(|host| !host.contains(['@', '/', '\\', '?', '#']))?;
    Url::parse(&format!("http://{host}")).ok()
}
