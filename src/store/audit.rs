//! Who did what, and what was refused.

use serde::{Deserialize, Serialize};

use super::{Batch, Conn};
use crate::entry::{EntryId, KeyId, Marks, ProjectId};
use crate::error::Result;
use crate::time::Timestamp;

/// The outcome of everything that was not refused.
pub const OK: &str = "ok";

macro_rules! actions {
    ($($variant:ident = $name:literal),* $(,)?) => {
        /// Stored by name, so a name never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
        pub enum Action {
            $(#[sqlx(rename = $name)] $variant),*
        }

        impl Action {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }
        }
    };
}

actions! {
    Create = "create",
    Update = "update",
    Restore = "restore",
    Trash = "trash",
    Supersede = "supersede",
    Unsupersede = "unsupersede",
    Curate = "curate",
    Uncurate = "uncurate",
    Revert = "revert",
    KeepTrashed = "keep_trashed",
    Rename = "rename",
    Retag = "retag",
    Merge = "merge",
    Undo = "undo",
    Expire = "expire",
    Purge = "purge",
    Erase = "erase",
    // A refused call is known only by its tool.
    Remember = "remember",
    Forget = "forget",
    Export = "export",
    KeyCreate = "key_create",
    KeyUpdate = "key_update",
    KeyRotate = "key_rotate",
    KeyRevoke = "key_revoke",
    MemberAdd = "member_add",
    MemberChange = "member_change",
    MemberRemove = "member_remove",
    ProjectCreate = "project_create",
    ProjectRename = "project_rename",
    ProjectSettings = "project_settings",
    ProjectPause = "project_pause",
    ProjectResume = "project_resume",
    ProjectDelete = "project_delete",
    UserCreate = "user_create",
    UserInvite = "user_invite",
    UserUninvite = "user_uninvite",
    UserChange = "user_change",
    UserReset = "user_reset",
    UserPassword = "user_password",
    UserRemove = "user_remove",
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(rename_all = "lowercase")]
pub enum ActorKind {
    Key,
    User,
    Import,
    /// The command line.
    Operator,
    /// Munin itself: expiry and purge.
    System,
}

/// An entry as it was before a write.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prior {
    pub version: i64,
    pub marks: Marks,
}

/// A row to be written.
#[derive(Clone, Debug)]
pub struct Record {
    pub project: Option<ProjectId>,
    pub at: Timestamp,
    pub actor: String,
    pub actor_kind: ActorKind,
    pub key: Option<KeyId>,
    pub action: Action,
    pub outcome: &'static str,
    /// A slug, or the name of a key, user or project.
    pub subject: String,
    pub entry: Option<EntryId>,
    pub version: Option<i64>,
    pub reason: Option<String>,
    pub prior: Option<Prior>,
    pub charged: bool,
    pub fingerprint: Option<String>,
    pub repeat_key: Option<String>,
}

impl Record {
    /// Something that happened, to the instance unless `project` is set afterwards.
    pub fn new(
        actor: &str,
        actor_kind: ActorKind,
        action: Action,
        subject: &str,
        at: Timestamp,
    ) -> Self {
        Self {
            project: None,
            at,
            actor: actor.to_owned(),
            actor_kind,
            key: None,
            action,
            outcome: OK,
            subject: subject.to_owned(),
            entry: None,
            version: None,
            reason: None,
            prior: None,
            charged: false,
            fingerprint: None,
            repeat_key: None,
        }
    }

    pub fn because(self, reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..self }
    }
}

pub async fn insert(conn: &mut Conn, record: &Record) -> Result<()> {
    Batch::of(conn, |batch| add(batch, record)).await
}

pub fn add(batch: &mut Batch, record: &Record) {
    batch.add(
        "INSERT INTO audit (project_id, at, actor, actor_kind, key_id, action, outcome, subject, entry_id,
                            version, reason, prior, charged, fingerprint, repeat_key)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
         ON CONFLICT (repeat_key) WHERE repeat_key IS NOT NULL DO UPDATE SET repeats = repeats + 1",
    )
    .bind(record.project)
    .bind(record.at)
    .bind(&record.actor)
    .bind(record.actor_kind)
    .bind(record.key)
    .bind(record.action)
    .bind(record.outcome)
    .bind(&record.subject)
    .bind(record.entry)
    .bind(record.version)
    .bind(&record.reason)
    .bind(record.prior.as_ref().map(|prior| serde_json::json!(prior).to_string()))
    .bind(record.charged)
    .bind(&record.fingerprint)
    .bind(&record.repeat_key);
}

/// The time of the key's `n`th latest write after `since`, if it made that many.
pub async fn nth_latest_charge(
    conn: &mut Conn,
    key: KeyId,
    since: Timestamp,
    n: i64,
) -> Result<Option<Timestamp>> {
    let sql = "SELECT at FROM audit WHERE key_id = $1 AND charged = 1 AND at > $2
               ORDER BY at DESC LIMIT 1 OFFSET $3";
    Ok(sqlx::query_scalar(sql).bind(key).bind(since).bind(n - 1).fetch_optional(conn).await?)
}

pub async fn has_fingerprint(
    conn: &mut Conn,
    entry: EntryId,
    fingerprint: &str,
    since: Timestamp,
) -> Result<bool> {
    let sql =
        "SELECT EXISTS (SELECT 1 FROM audit WHERE entry_id = $1 AND fingerprint = $2 AND at > $3)";
    Ok(sqlx::query_scalar(sql).bind(entry).bind(fingerprint).bind(since).fetch_one(conn).await?)
}

/// The entries that a key has changed since then.
pub async fn entries_touched(
    conn: &mut Conn,
    key: KeyId,
    since: Timestamp,
) -> Result<Vec<EntryId>> {
    let sql = "SELECT DISTINCT entry_id FROM audit
               WHERE key_id = $1 AND charged IN (0, 1) AND at >= $2 AND outcome = 'ok' AND entry_id IS NOT NULL
               ORDER BY entry_id";
    Ok(sqlx::query_scalar(sql).bind(key).bind(since).fetch_all(conn).await?)
}

/// One change of an entry.
#[derive(Debug, sqlx::FromRow)]
pub struct Step {
    pub key_id: Option<KeyId>,
    pub actor: String,
    pub action: Action,
    /// A [`Prior`].
    pub prior: Option<String>,
}

/// The changes of an entry since then, latest first.
pub async fn steps(conn: &mut Conn, entry: EntryId, since: Timestamp) -> Result<Vec<Step>> {
    let sql = "SELECT key_id, actor, action, prior FROM audit
               WHERE entry_id = $1 AND at >= $2 AND outcome = 'ok' ORDER BY id DESC";
    Ok(sqlx::query_as(sql).bind(entry).bind(since).fetch_all(conn).await?)
}

/// When a version was written. Its own time can be earlier: an amendment keeps the entry's age.
pub async fn written_at(
    conn: &mut Conn,
    entry: EntryId,
    version: i64,
) -> Result<Option<Timestamp>> {
    let sql = "SELECT MIN(at) FROM audit WHERE entry_id = $1 AND version = $2 AND outcome = 'ok'";
    Ok(sqlx::query_scalar(sql).bind(entry).bind(version).fetch_one(conn).await?)
}

/// The time, actor and reason of each renaming of a tag, oldest first.
pub async fn retags(
    conn: &mut Conn,
    project: ProjectId,
) -> Result<Vec<(Timestamp, String, String)>> {
    // Listing every actor lets their index find the action.
    let actors = super::json_list(super::reports::actors(conn, Some(project), i64::MAX).await?);
    let sql = "SELECT DISTINCT at, actor, reason FROM audit INDEXED BY audit_by_actor
               WHERE project_id = $1 AND actor IN (SELECT value FROM json_each($2))
                 AND action = 'retag' AND reason IS NOT NULL ORDER BY at";
    Ok(sqlx::query_as(sql).bind(project).bind(actors).fetch_all(conn).await?)
}
