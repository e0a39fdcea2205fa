//! Renaming a tag, and keeping the old name from coming back with an old text.

use super::history;
use super::ledger::Ledger;
use crate::Munin;
use crate::access::Actor;
use crate::entry::{EntryId, ProjectId, Tags, Text};
use crate::error::{Error, Problem, Result};
use crate::store::audit::{self, Action};
use crate::store::listing::{self, Filter};
use crate::store::{Conn, entries, versions};
use crate::time::Timestamp;

/// Stands between the two names in the audit's reason, from where [`Renames`] reads them back.
const ARROW: &str = " → #";

/// Renames a tag on every live entry, which merges it into `to` where that exists. Says how many
/// entries changed.
pub async fn rename(munin: &Munin, actor: &Actor, from: &str, to: &str) -> Result<usize> {
    let mut ledger = Ledger::begin_as_person(munin, actor).await?;
    let (project, now) = (actor.project().id, ledger.now);
    let rename = Rename { from: Tags::tidy(from), to: Tags::tidy(to), at: now };
    if rename.to.is_empty() {
        return Err(Error::invalid("tag", Problem::Missing));
    }
    if rename.from == rename.to {
        return Ok(0);
    }
    let reason = rename.reason(actor.name());
    let filter = Filter { tags: vec![rename.from.clone()], ..Filter::default() };
    let ids = listing::ids(ledger.conn(), project, &filter, now).await?;
    for chunk in ids.chunks(100) {
        for before in entries::live_full(ledger.conn(), project, chunk).await? {
            let text = Text { tags: rename.apply(&before.entry.tags)?, ..before.text() };
            ledger
                .record(history::amend(Action::Retag, &before.entry, &text).because(&*reason))
                .await?;
        }
    }
    ledger.commit().await?;
    Ok(ids.len())
}

struct Rename {
    from: String,
    to: String,
    at: Timestamp,
}

impl Rename {
    fn reason(&self, by: &str) -> String {
        format!("#{}{ARROW}{} ({by})", self.from, self.to)
    }

    /// `None` also if a tag holds the arrow itself, since the names cannot be told apart then.
    fn from_reason(reason: &str, by: &str, at: Timestamp) -> Option<Self> {
        let names = reason.strip_prefix('#')?.strip_suffix(&format!(" ({by})"))?;
        let (from, to) = names.split_once(ARROW).filter(|(_, to)| !to.contains(ARROW))?;
        Some(Self { from: from.to_owned(), to: to.to_owned(), at })
    }

    fn apply(&self, tags: &Tags) -> Result<Tags> {
        Tags::new(tags.iter().map(|tag| if tag == self.from { &self.to } else { tag }))
    }
}

/// Every renaming of a tag in a project, oldest first.
pub(super) struct Renames(Vec<Rename>);

impl Renames {
    pub async fn of(conn: &mut Conn, project: ProjectId) -> Result<Self> {
        let rows = audit::retags(conn, project).await?;
        Ok(Self(
            rows.iter()
                .filter_map(|(at, by, reason)| Rename::from_reason(reason, by, *at))
                .collect(),
        ))
    }

    /// The text of a version, with its tags as they are called today. `None` if it was erased.
    pub async fn text(
        &self,
        conn: &mut Conn,
        entry: EntryId,
        version: i64,
    ) -> Result<Option<Text>> {
        let Some(mut text) = versions::text(conn, entry, version).await? else { return Ok(None) };
        if !self.0.is_empty()
            && let Some(written) = audit::written_at(conn, entry, version).await?
        {
            for rename in self.0.iter().filter(|rename| rename.at > written) {
                text.tags = rename.apply(&text.tags)?;
            }
        }
        Ok(Some(text))
    }
}
