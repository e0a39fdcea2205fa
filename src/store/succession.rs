//! What a restored database takes over from the one that it replaces. Every function works on the
//! restored one, with the other attached as `replaced`.

use std::path::Path;

use sqlx::{AssertSqlSafe, Connection};

use super::{Conn, snapshot};
use crate::error::Result;
use crate::time::Timestamp;

/// The audit rows that change who has access.
macro_rules! about_access {
    () => {
        "outcome = 'ok' AND (action GLOB 'key_*' OR action GLOB 'member_*' OR action GLOB 'user_*'
                             OR action = 'project_delete')"
    };
}

/// An id alone is not enough: two copies of one database go on to hand out the same ones.
macro_rules! shared_projects {
    () => {
        "(SELECT p.id FROM main.projects p JOIN replaced.projects USING (id, created_at))"
    };
}

/// Makes every index stale, and ends all logins and one-time links.
pub async fn begin_anew(conn: &mut Conn) -> Result<()> {
    let sql = "UPDATE meta SET epoch = random(); DELETE FROM sessions; DELETE FROM invitations";
    sqlx::query(sql).execute(conn).await?;
    Ok(())
}

pub async fn attach(conn: &mut Conn, replaced: &Path) -> Result<()> {
    let name = snapshot::name_in_sql(replaced)?;
    sqlx::query("ATTACH $1 AS replaced").bind(name).execute(conn).await?;
    Ok(())
}

#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct Kinship {
    pub same_instance: bool,
    pub erased_since: bool,
}

pub async fn kinship(conn: &mut Conn) -> Result<Kinship> {
    let sql =
        "SELECT r.instance = m.instance AS same_instance, r.erasures > m.erasures AS erased_since
               FROM main.meta m, replaced.meta r";
    Ok(sqlx::query_as(sql).fetch_one(conn).await?)
}

/// Whether access changed in the replaced database after it last did in the backup. On a standby
/// machine it is the backup that knows better.
pub async fn access_changed_since(conn: &mut Conn) -> Result<bool> {
    let sql = concat!(
        "SELECT (SELECT COALESCE(MAX(at), 0) FROM replaced.audit WHERE ",
        about_access!(),
        ")",
        " > (SELECT COALESCE(MAX(at), 0) FROM main.audit WHERE ",
        about_access!(),
        ")"
    );
    Ok(sqlx::query_scalar(sql).fetch_one(conn).await?)
}

pub async fn copy_revocations(conn: &mut Conn) -> Result<()> {
    let sql = "UPDATE main.keys AS k SET revoked_at = r.revoked_at FROM replaced.keys r
               WHERE r.hash = k.hash AND k.revoked_at IS NULL";
    sqlx::query(sql).execute(conn).await?;
    Ok(())
}

/// A restore often follows an incident, and must not let the agents loose again.
pub async fn copy_pauses(conn: &mut Conn) -> Result<()> {
    let sql = "UPDATE main.projects SET paused = 1
               WHERE (id, created_at) IN (SELECT id, created_at FROM replaced.projects WHERE paused = 1)";
    sqlx::query(sql).execute(conn).await?;
    Ok(())
}

/// Makes users, members and keys what they are in the replaced database. A project that is not
/// there loses its members and keys, since nothing says which of them were still wanted; those
/// projects' slugs are returned.
pub async fn copy_access(conn: &mut Conn, now: Timestamp) -> Result<Vec<String>> {
    let mut tx = conn.begin().await?;
    sqlx::query(
        "DELETE FROM main.users;
         UPDATE main.keys SET revoked_at = $1
         WHERE revoked_at IS NULL AND (id, created_at) NOT IN (SELECT id, created_at FROM replaced.keys)",
    )
    .bind(now)
    .execute(&mut *tx)
    .await?;
    copy_rows(&mut tx, "users", "").await?;
    copy_rows(&mut tx, "members", concat!("WHERE project_id IN ", shared_projects!())).await?;
    let keys = concat!(
        "WHERE project_id IN ",
        shared_projects!(),
        " AND (id, created_at) NOT IN (SELECT id, created_at FROM main.keys WHERE revoked_at IS NOT NULL)",
        " ORDER BY id"
    );
    copy_rows(&mut tx, "keys", keys).await?;
    // The id of a removed user must not pass to a new one, who would then own the old keys.
    sqlx::query(
        "INSERT INTO main.sqlite_sequence SELECT name, 0 FROM replaced.sqlite_sequence
         WHERE name IN ('users', 'keys') AND name NOT IN (SELECT name FROM main.sqlite_sequence);
         UPDATE main.sqlite_sequence AS m SET seq = r.seq FROM replaced.sqlite_sequence r
         WHERE r.name = m.name AND r.seq > m.seq",
    )
    .execute(&mut *tx)
    .await?;
    let sql = concat!(
        "SELECT slug FROM main.projects WHERE id NOT IN ",
        shared_projects!(),
        " ORDER BY slug"
    );
    let closed = sqlx::query_scalar(sql).fetch_all(&mut *tx).await?;
    tx.commit().await?;
    Ok(closed)
}

/// The audit goes on explaining who has access, and the next restore can tell which side is later.
pub async fn copy_access_audit(conn: &mut Conn) -> Result<()> {
    let sql = concat!(
        "INSERT INTO main.audit (project_id, at, actor, actor_kind, action, outcome, subject, reason)
         SELECT CASE WHEN project_id IN ", shared_projects!(), " THEN project_id END,
                at, actor, actor_kind, action, outcome, subject, reason
         FROM replaced.audit WHERE ", about_access!(),
        " AND at > (SELECT COALESCE(MAX(at), 0) FROM main.audit WHERE ", about_access!(), ") ORDER BY id"
    );
    sqlx::query(sql).execute(conn).await?;
    Ok(())
}

/// Copies the columns that both have, since the replaced database may be of another release.
async fn copy_rows(conn: &mut Conn, table: &'static str, rest: &'static str) -> Result<()> {
    let columns: String = sqlx::query_scalar(
        "SELECT group_concat('\"' || replace(name, '\"', '\"\"') || '\"') FROM pragma_table_info($1, 'main')
         WHERE name IN (SELECT name FROM pragma_table_info($1, 'replaced'))",
    )
    .bind(table)
    .fetch_one(&mut *conn)
    .await?;
    let sql = format!(
        "INSERT OR REPLACE INTO main.{table} ({columns}) SELECT {columns} FROM replaced.{table} {rest}"
    );
    sqlx::query(AssertSqlSafe(sql)).execute(conn).await?;
    Ok(())
}
