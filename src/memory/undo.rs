//! Taking back everything that one key wrote since a given time.

use super::history;
use super::ledger::{Change, Ledger};
use crate::Munin;
use crate::access::{Actor, Role, keys};
use crate::entry::{Entry, FullEntry, KeyId, Text};
use crate::error::{Error, Result};
use crate::store::audit::{self, Action, Prior};
use crate::store::{Conn, entries, versions};
use crate::time::Timestamp;

#[derive(Clone, Debug)]
pub struct Item {
    /// As it is before the undo.
    pub entry: Entry,
    pub effect: Effect,
    /// Who changed the entry after the key had. What the key wrote before that stays.
    pub changed_by: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It gets the text and the marks that it had at this version.
    ReturnsTo {
        version: i64,
        curated: bool,
        trashed: bool,
    },
    /// The key created it, so it goes to the trash.
    Trashed,
    LeftAlone,
}

/// What [`undo`] would do.
pub async fn preview(
    munin: &Munin,
    actor: &Actor,
    key: KeyId,
    since: Timestamp,
) -> Result<Vec<Item>> {
    actor.require_person(Role::Write)?;
    keys::find(munin, actor, key).await?;
    let mut tx = munin.store.read_consistently().await?;
    let mut items = Vec::new();
    for id in audit::entries_touched(&mut tx, key, since).await? {
        if let Some(current) = entries::by_id(&mut tx, actor.project().id, id).await? {
            items.extend(plan(&mut tx, &current, key, since).await?.map(|plan| plan.item));
        }
    }
    Ok(items)
}

/// One transaction. Texts return as new versions, so the history keeps what the key wrote.
pub async fn undo(munin: &Munin, actor: &Actor, key: KeyId, since: Timestamp) -> Result<Vec<Item>> {
    let reason = keys::find(munin, actor, key).await?.name;
    let mut ledger = Ledger::begin_as_person(munin, actor).await?;
    let mut items = Vec::new();
    for id in audit::entries_touched(ledger.conn(), key, since).await? {
        let Some(current) = entries::by_id(ledger.conn(), actor.project().id, id).await? else {
            continue;
        };
        let Some(Plan { item, earlier }) = plan(ledger.conn(), &current, key, since).await? else {
            continue;
        };
        let change = match &earlier {
            Some((prior, text)) => {
                Some(return_to_prior(&mut ledger, actor, &current, prior, text).await?)
            }
            None if item.effect == Effect::Trashed => {
                let mut after = current.entry.clone();
                after.marks.trash(actor.name(), true, ledger.now);
                after.marks.settle_review();
                Some(Change::marks(Action::Undo, &current.entry, after))
            }
            None => None,
        };
        if let Some(change) = change {
            ledger.record(change.because(&*reason)).await?;
        }
        items.push(item);
    }
    ledger.commit().await?;
    Ok(items)
}

struct Plan {
    item: Item,
    earlier: Option<(Prior, Text)>,
}

/// Goes back through the key's writes until someone else's. `None` if they were undone already.
async fn plan(
    conn: &mut Conn,
    current: &FullEntry,
    key: KeyId,
    since: Timestamp,
) -> Result<Option<Plan>> {
    let entry = &current.entry;
    let mut steps = audit::steps(conn, entry.id, since).await?;
    // Nobody reads the text to do these.
    steps.retain(|step| !matches!(step.action, Action::Rename | Action::Retag | Action::Erase));
    // An earlier undo of the key's writes belongs to their run, which may reach further back now.
    let run = steps
        .iter()
        .take_while(|step| step.key_id == Some(key) || step.action == Action::Undo)
        .count();
    let own =
        steps[..run].iter().rposition(|step| step.key_id == Some(key)).map_or(0, |last| last + 1);
    let was_undone = own > 0 && steps[0].action == Action::Undo;
    let wrote_earlier = steps[own..].iter().any(|step| step.key_id == Some(key));
    let changed_by = steps.get(own).filter(|_| wrote_earlier).map(|step| step.actor.clone());

    let (mut effect, mut earlier) = (Effect::LeftAlone, None);
    match steps[..own].last().map(|first| first.prior.as_deref()) {
        None => {}
        Some(None) => effect = Effect::Trashed,
        Some(Some(prior)) => {
            let prior: Prior = serde_json::from_str(prior).map_err(Error::unavailable)?;
            if let Some(text) = versions::text(conn, entry.id, prior.version).await? {
                let (curated, trashed) = (prior.marks.curated, prior.marks.trashed_at.is_some());
                effect = Effect::ReturnsTo { version: prior.version, curated, trashed };
                earlier = Some((prior, text));
            }
        }
    }
    let is_done = match &earlier {
        Some((prior, text)) => {
            current.says(text)
                && prior.marks.curated == entry.marks.curated
                && prior.marks.trashed_at.is_none() == entry.is_live()
        }
        None => !entry.is_live(),
    };
    let item = Item { entry: entry.clone(), effect, changed_by };
    Ok((!(was_undone && is_done)).then_some(Plan { item, earlier }))
}

async fn return_to_prior<'a>(
    ledger: &mut Ledger<'_>,
    actor: &Actor,
    current: &'a FullEntry,
    prior: &Prior,
    text: &'a Text,
) -> Result<Change<'a>> {
    let (id, now) = (current.entry.id, ledger.now);
    let mut change = history::return_to(Action::Undo, current, text, actor, now);
    let after = &mut change.after;
    // The text is its earlier author's again; an unchecked one must not pass for a person's.
    if let Some(line) = versions::list(ledger.conn(), id, prior.version, 1).await?.pop() {
        (after.author, after.origin) = (line.author, line.origin);
    }
    after.marks = prior.marks.clone();
    if after.marks.curated {
        after.marks.curated_version = Some(after.version);
    }
    // A fresh stay in the trash, so that the purge does not take it at once.
    after.marks.trashed_at = after.marks.trashed_at.map(|_| now);
    if let Some(successor) = after.marks.successor_id
        && entries::leads_to(ledger.conn(), successor, id).await?
    {
        after.marks.successor_id = None;
    }
    Ok(change)
}
