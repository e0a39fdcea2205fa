//! Tells a chat of entries that await review. Slugs and key names leave the machine; text does not.

use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use serde_json::json;
use url::Url;

use crate::entry::ReviewCause;
use crate::store::announcements::{self, Review};
use crate::{Munin, outbound};

const LISTED: usize = 10;
/// Shorter than a stop's grace, which would otherwise be outlasted by a silent receiver.
const PATIENCE: Duration = Duration::from_secs(7);

#[derive(Clone)]
pub struct Webhook {
    /// Whoever knows it can post, so it is in no log or message.
    url: Url,
    client: ureq::Agent,
}

impl Webhook {
    pub fn new(url: &str) -> anyhow::Result<Self> {
        let url = (Url::parse(url).ok())
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .context("--webhook-url must be an address that starts with https:// or http://")?;
        Ok(Self { client: outbound::call(url.as_str(), PATIENCE).build().new_agent(), url })
    }

    /// Sends one message for all that is new. Nothing counts as announced before the receiver has
    /// taken it, so a failure or a crash repeats a message rather than losing it.
    pub(super) async fn announce(&self, munin: &Munin, site_url: &str) -> anyhow::Result<()> {
        let reviews = announcements::pending(&mut *munin.store.read().await?).await?;
        let Some(latest) = reviews.last() else { return Ok(()) };
        let (webhook, text) = (self.clone(), message(&reviews, site_url));
        tokio::task::spawn_blocking(move || webhook.post(&text)).await??;
        let mut tx = munin.store.write().await?;
        announcements::mark_sent(&mut tx, latest.since).await?;
        Ok(tx.commit().await?)
    }

    fn post(&self, text: &str) -> anyhow::Result<()> {
        let request = self.client.post(self.url.as_str());
        let response =
            request.send_json(json!({"text": text, "unfurl_links": false})).map_err(|error| {
                match error {
                    ureq::Error::BadUri(_) => anyhow!("the webhook's address is not valid"),
                    other => anyhow!("the webhook was not reached ({other})"),
                }
            })?;
        ensure!(response.status().is_success(), "the webhook answered {}", response.status());
        Ok(())
    }
}

/// Slugs and key names hold no markup. A name may hold `@channel`, which is inert as code.
fn message(reviews: &[Review], site_url: &str) -> String {
    let mut text = match reviews.len() {
        1 => "An entry in Munin awaits review:".to_owned(),
        count => format!("{count} entries in Munin await review:"),
    };
    for Review { project, slug, cause, agent, .. } in reviews.iter().take(LISTED) {
        let did = match cause {
            ReviewCause::Overridden => "changed the curated entry",
            ReviewCause::Forgotten => "trashed the curated entry",
            ReviewCause::Superseded => "named a successor for the curated entry",
            ReviewCause::Revived => "brought back the trashed entry",
        };
        text += &format!("\n• `{agent}` {did} `{slug}`: {site_url}/p/{project}/review");
    }
    if reviews.len() > LISTED {
        text += &format!("\n… and {} more.", reviews.len() - LISTED);
    }
    text
}
