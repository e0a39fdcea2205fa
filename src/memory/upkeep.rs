//! What happens with time: expiry, the purge of the trash, and the end of old records.

use super::ledger::{Change, Ledger};
use crate::Munin;
use crate::access::{Actor, Project};
use crate::entry::{Entry, TRASH_DAYS};
use crate::error::Result;
use crate::store::audit::Action;
use crate::store::{entries, projects, trace, usage};

/// Small enough that no write waits long behind it.
const CALLS_PER_STEP: u32 = 2_000;

/// Trashes the entries that have expired, and purges those whose time in the trash is over.
pub async fn age_entries(munin: &Munin) -> Result<()> {
    let now = munin.now();
    let mut conn = munin.store.read().await?;
    let mut due = entries::expired(&mut conn, now).await?;
    due.extend(entries::purgeable(&mut conn, now.plus_days(-TRASH_DAYS)).await?);
    drop(conn);
    for entry in due {
        age(munin, &entry).await?;
    }
    Ok(())
}

async fn age(munin: &Munin, seen: &Entry) -> Result<()> {
    let Some(project) = projects::by_id(&mut *munin.store.read().await?, seen.project_id).await?
    else {
        return Ok(());
    };
    let actor = Actor::system(project);
    let mut ledger = Ledger::begin(munin, &actor).await?;
    let now = ledger.now;
    // Someone may have restored or curated it since it was seen.
    let Some(current) = entries::by_id(ledger.conn(), seen.project_id, seen.id).await? else {
        return Ok(());
    };
    let entry = current.entry;
    if entry.purge_at().is_some_and(|at| at <= now) {
        ledger.purge(&entry).await?;
    } else if entry.is_live() && entry.marks.expires_at.is_some_and(|at| at <= now) {
        let mut after = entry.clone();
        after.marks.trash(actor.name(), false, now);
        after.marks.clear_expiry();
        ledger.record(Change::marks(Action::Expire, &entry, after)).await?;
    }
    ledger.commit().await
}

/// Applies every project's retention.
pub async fn prune_all_records(munin: &Munin) -> Result<()> {
    let projects = projects::all(&mut *munin.store.read().await?).await?;
    for project in projects {
        prune_records(munin, &project).await?;
    }
    Ok(())
}

pub(crate) async fn prune_records(munin: &Munin, project: &Project) -> Result<()> {
    let now = munin.now();
    loop {
        let mut tx = munin.store.write().await?;
        let pruned =
            trace::prune(&mut tx, project.id, now.plus_days(-project.trace_days), CALLS_PER_STEP)
                .await?;
        if pruned < u64::from(CALLS_PER_STEP) {
            usage::prune(&mut tx, project.id, now.day(), project.trace_days).await?;
            return Ok(tx.commit().await?);
        }
        tx.commit().await?;
    }
}
