//! The transaction that every change of an entry passes through, so that none can happen without
//! its role check, its version, its audit row and its change number.

use crate::Munin;
use crate::access::keys::BUDGET_SECONDS;
use crate::access::{Actor, Role, Who};
use crate::entry::decision::Budget;
use crate::entry::{Entry, Text};
use crate::error::Result;
use crate::store::audit::{self, Action, Prior, Record};
use crate::store::entries::{self, NewVersion};
use crate::store::usage::{self, Tally, WHOLE_PROJECT};
use crate::store::{Conn, Tx};
use crate::time::Timestamp;

/// Dropping it without [`Ledger::commit`] undoes everything.
pub struct Ledger<'a> {
    munin: &'a Munin,
    actor: &'a Actor,
    tx: Tx,
    /// A call costs one write of the budget, however many entries it changes.
    charged: bool,
    pub now: Timestamp,
}

/// One entry, before and after.
pub struct Change<'a> {
    pub action: Action,
    pub before: Option<&'a Entry>,
    pub after: Entry,
    /// Set exactly when `after` names a new version.
    pub content: Option<&'a str>,
    pub reason: Option<&'a str>,
    pub fingerprint: Option<String>,
}

impl<'a> Change<'a> {
    /// A change that makes no new version.
    pub fn marks(action: Action, before: &'a Entry, after: Entry) -> Self {
        Self { action, before: Some(before), after, content: None, reason: None, fingerprint: None }
    }

    /// `after` comes from [`Entry::first`] or [`Entry::revised`] with this `text`.
    pub fn version(
        action: Action,
        before: Option<&'a Entry>,
        after: Entry,
        text: &'a Text,
    ) -> Self {
        Self {
            action,
            before,
            after,
            content: Some(&text.content),
            reason: None,
            fingerprint: None,
        }
    }

    pub fn because(self, reason: impl Into<Option<&'a str>>) -> Self {
        Self { reason: reason.into(), ..self }
    }
}

impl<'a> Ledger<'a> {
    pub async fn begin(munin: &'a Munin, actor: &'a Actor) -> Result<Self> {
        actor.require(Role::Write)?;
        let tx = munin.store.write().await?;
        Ok(Self { munin, actor, tx, charged: false, now: munin.now() })
    }

    /// For what only people may do.
    pub async fn begin_as_person(munin: &'a Munin, actor: &'a Actor) -> Result<Self> {
        actor.require_person(Role::Write)?;
        Self::begin(munin, actor).await
    }

    pub fn conn(&mut self) -> &mut Conn {
        &mut self.tx
    }

    pub async fn budget(&mut self) -> Result<Budget> {
        let Who::Key { id, budget: budget @ 1.. } = self.actor.who() else {
            return Ok(Budget::Available);
        };
        let hour_ago = self.now.plus_seconds(-BUDGET_SECONDS);
        Ok(match audit::nth_latest_charge(&mut self.tx, id, hour_ago, budget).await? {
            Some(oldest) => {
                Budget::Spent { budget, retry_after_seconds: oldest.seconds_since(hour_ago) }
            }
            None => Budget::Available,
        })
    }

    /// Returns the entry as it is stored.
    pub async fn record(&mut self, change: Change<'_>) -> Result<Entry> {
        let Change { action, before, mut after, content, reason, fingerprint } = change;
        debug_assert_eq!(after.project_id, self.actor.project().id);
        let new_version = content.map(|content| NewVersion { content, reason });
        let mut batch = entries::put(&mut self.tx, before, &mut after, new_version).await?;

        if content.is_some() {
            let created = i64::from(before.is_none());
            let tally = Tally { created, updated: 1 - created, ..Tally::default() };
            usage::add(&mut batch, after.project_id, WHOLE_PROJECT, self.now.day(), tally);
        }
        let record = Record {
            reason: reason.map(str::to_owned),
            prior: before
                .map(|before| Prior { version: before.version, marks: before.marks.clone() }),
            charged: self.actor.key().is_some() && !std::mem::replace(&mut self.charged, true),
            fingerprint,
            ..self.about(action, &after)
        };
        audit::add(&mut batch, &record);
        batch.run(&mut self.tx).await?;
        Ok(after)
    }

    /// Removes an entry and its history for good.
    pub async fn purge(&mut self, entry: &Entry) -> Result<()> {
        entries::delete(&mut self.tx, entry).await?;
        let record = self.about(Action::Purge, entry);
        audit::insert(&mut self.tx, &record).await
    }

    /// An audit row about this version of an entry.
    pub fn about(&self, action: Action, entry: &Entry) -> Record {
        let record = self.actor.did(action, entry.slug.as_str(), self.now);
        Record { entry: Some(entry.id), version: Some(entry.version), ..record }
    }

    /// Returns once the changes are on disk.
    pub async fn commit(self) -> Result<()> {
        self.tx.commit().await?;
        self.munin.announce_change();
        Ok(())
    }
}
