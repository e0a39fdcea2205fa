//! What the server does in the background.

use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::Munin;
use crate::error::Result;
use crate::memory::upkeep;

const FLUSH_RECORDS: Duration = Duration::from_millis(250);
const AGE_ENTRIES: Duration = Duration::from_secs(30);
const PRUNE_RECORDS: Duration = Duration::from_secs(3_600);

pub fn spawn(munin: &Munin, tasks: &TaskTracker, stop: &CancellationToken) -> Result<()> {
    let (search, stop_following) = (munin.search()?.clone(), stop.clone());
    tasks.spawn(async move { search.follow(stop_following).await });
    tasks.spawn(every(
        FLUSH_RECORDS,
        "saving usage records",
        munin.clone(),
        stop.clone(),
        |munin| async move { munin.recorder.flush(&munin.store).await },
    ));
    tasks.spawn(every(
        AGE_ENTRIES,
        "expiry and purge",
        munin.clone(),
        stop.clone(),
        |munin| async move { upkeep::age_entries(&munin).await },
    ));
    tasks.spawn(every(
        PRUNE_RECORDS,
        "pruning old records",
        munin.clone(),
        stop.clone(),
        |munin| async move { upkeep::prune_all_records(&munin).await },
    ));
    Ok(())
}

/// Runs `job` now and after each pause. Of a run of failures only the first is logged.
async fn every<F: Future<Output = Result<()>>>(
    pause: Duration,
    name: &'static str,
    munin: Munin,
    stop: CancellationToken,
    job: impl Fn(Munin) -> F,
) {
    let mut failing = false;
    loop {
        let result = job(munin.clone()).await;
        if let (Err(error), false) = (&result, failing) {
            tracing::warn!(job = name, cause = error.detail(), "a background job failed");
        }
        failing = result.is_err();
        if stop.run_until_cancelled(tokio::time::sleep(pause)).await.is_none() {
            return;
        }
    }
}
