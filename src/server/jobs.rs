//! The server's periodic background jobs, with their intervals and their backoff after a failure.

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::{Webhook, heap};
use crate::access::identities;
use crate::access::oidc::{CALLBACK_PATH, SignIn};
use crate::access::retention::RecordLimits;
use crate::error::Result;
use crate::memory::{semantic, upkeep};
use crate::{Munin, backup, expiring};

struct Schedule {
    /// The job's name in the log and in `/metrics`.
    name: &'static str,
    pause: Duration,
    /// After each failure the pause doubles, up to this.
    max_pause: Duration,
    /// A server skips its turn while another is at it.
    is_exclusive: bool,
}

const FLUSH_RECORDS: Schedule = Schedule::new("save_records", 250, 250);
const AGE_ENTRIES: Schedule = Schedule::new("expire_and_purge", 30_000, 30_000).exclusive();
const PRUNE_RECORDS: Schedule = Schedule::new("prune_records", 3_600_000, 3_600_000).exclusive();
const LIMIT_RECORDS: Schedule = Schedule::new("limit_records", 60_000, 600_000).exclusive();
const RESUME_JOBS: Schedule = Schedule::new("resume_jobs", 2_000, 30_000);
const PRUNE_EXPIRING: Schedule = Schedule::new("prune_expiring", 60_000, 60_000);
const FOLLOW_SWITCH: Schedule = Schedule::new("follow_semantic_switch", 2_000, 10_000);
const KEEP_RESERVE: Schedule = Schedule::new("keep_reserve", 60_000, 60_000);
const RELEASE_MEMORY: Schedule = Schedule::new("release_memory", 5_000, 5_000);
const DROP_IDLE: Schedule = Schedule::new("drop_idle_index_data", 60_000, 60_000);
const BACK_UP: Schedule = Schedule::new("backup", 60_000, 3_600_000);
const END_LAPSED: Schedule = Schedule::new("end_lapsed_access", 60_000, 60_000).exclusive();
const ANNOUNCE: Schedule = Schedule::new("webhook", 2_000, 600_000).exclusive();

pub fn spawn(munin: &Munin, tasks: &TaskTracker, stop: &CancellationToken) -> Result<()> {
    let (search, stop_following) = (munin.search()?.clone(), stop.clone());
    tasks.spawn(async move { search.follow(stop_following).await });
    tasks.spawn(FLUSH_RECORDS.run(munin.clone(), stop.clone(), |munin| async move {
        Ok(munin.recorder.flush(&munin.store).await?)
    }));
    tasks.spawn(AGE_ENTRIES.run(munin.clone(), stop.clone(), |munin| async move {
        Ok(upkeep::age_entries_with_grace(&munin).await?)
    }));
    // A shutdown does not wait for these jobs, since the next start resumes them.
    let resume = RESUME_JOBS.run(munin.clone(), stop.clone(), |munin| async move {
        Ok(upkeep::resume_jobs(&munin).await?)
    });
    tasks.spawn(stop.clone().run_until_cancelled_owned(resume));
    tasks.spawn(PRUNE_EXPIRING.run(munin.clone(), stop.clone(), |munin| async move {
        Ok(expiring::prune(&munin).await?)
    }));
    tasks.spawn(FOLLOW_SWITCH.run(munin.clone(), stop.clone(), |munin| async move {
        Ok(semantic::follow_switch(&munin).await?)
    }));
    tasks.spawn(KEEP_RESERVE.run(munin.clone(), stop.clone(), |munin| async move {
        Ok(tokio::task::spawn_blocking(move || munin.data.fill_reserve()).await??)
    }));
    tasks.spawn(PRUNE_RECORDS.run(munin.clone(), stop.clone(), |munin| async move {
        Ok(upkeep::prune_all_records(&munin).await?)
    }));
    tasks.spawn(DROP_IDLE.run(munin.clone(), stop.clone(), |munin| async move {
        let search = munin.search()?.clone();
        Ok(tokio::task::spawn_blocking(move || search.drop_idle()).await?)
    }));
    tasks.spawn(RELEASE_MEMORY.run(munin.clone(), stop.clone(), |_| async {
        Ok(tokio::task::spawn_blocking(heap::trim).await?)
    }));
    Ok(())
}

pub async fn back_up(munin: Munin, keep: usize, stop: CancellationToken) {
    let job = BACK_UP.run(munin, stop.clone(), |munin| async move {
        if let Some(backup) = backup::daily(&munin, keep).await? {
            tracing::info!(path = %backup.path.display(), bytes = backup.bytes, "backed up");
        }
        Ok(())
    });
    // A shutdown cancels a running backup rather than wait for it. The next start makes it again.
    stop.run_until_cancelled(job).await;
}

pub async fn limit_records(munin: Munin, limits: RecordLimits, stop: CancellationToken) {
    let job = LIMIT_RECORDS.run(munin, stop.clone(), |munin| async move {
        Ok(upkeep::limit_records(&munin, limits).await?)
    });
    stop.run_until_cancelled(job).await;
}

pub async fn announce(munin: Munin, webhook: Webhook, site_url: String, stop: CancellationToken) {
    let (webhook, site_url) = (&webhook, &site_url);
    ANNOUNCE
        .run(munin, stop, |munin| async move { webhook.announce(&munin, site_url).await })
        .await;
}

/// Tells the operator once whether the provider answers. The server runs without it too, since keys
/// and grants do not need it.
pub async fn watch_sign_in(
    munin: Munin,
    sign_in: Arc<SignIn>,
    site_url: String,
    stop: CancellationToken,
) {
    if let Some(provider) = &sign_in.provider {
        let redirect_uri = site_url + CALLBACK_PATH;
        match provider.check(munin.now()).await {
            Ok(()) => tracing::info!(redirect_uri, "people can log in through the provider"),
            Err(cause) => tracing::warn!(%cause, "nobody can log in through the provider now"),
        }
    }
    END_LAPSED
        .run(munin, stop, |munin| async move { Ok(identities::end_lapsed_access(&munin).await?) })
        .await;
}

impl Schedule {
    const fn new(name: &'static str, pause_ms: u64, max_pause_ms: u64) -> Self {
        Self {
            name,
            pause: Duration::from_millis(pause_ms),
            max_pause: Duration::from_millis(max_pause_ms),
            is_exclusive: false,
        }
    }

    const fn exclusive(self) -> Self {
        Self { is_exclusive: true, ..self }
    }

    async fn run_once(
        &self,
        munin: &Munin,
        job: impl Future<Output = anyhow::Result<()>>,
    ) -> anyhow::Result<()> {
        if !self.is_exclusive {
            return job.await;
        }
        let Some(_lease) = munin.lease(self.name).await? else { return Ok(()) };
        job.await
    }

    /// Runs `job` now and after each pause. A failure is logged unless it repeats the last one.
    async fn run<F>(self, munin: Munin, stop: CancellationToken, job: impl Fn(Munin) -> F)
    where
        F: Future<Output = anyhow::Result<()>>,
    {
        let (mut pause, mut last_cause) = (self.pause, None);
        munin.metrics.register_job(self.name);
        loop {
            let outcome = self.run_once(&munin, job(munin.clone())).await;
            let cause = outcome.err().map(|error| format!("{error:#}"));
            if let Some(cause) = &cause {
                munin.metrics.job_failed(self.name);
                if last_cause.as_ref() != Some(cause) {
                    tracing::warn!(job = self.name, cause, "a background job failed");
                }
            }
            pause = if cause.is_some() { self.max_pause.min(pause * 2) } else { self.pause };
            last_cause = cause;
            if stop.run_until_cancelled(tokio::time::sleep(pause)).await.is_none() {
                return;
            }
        }
    }
}
