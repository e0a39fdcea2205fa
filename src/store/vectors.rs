//! The stored embeddings. They are derived, but take long enough to compute to be worth keeping.

use super::Conn;
use crate::entry::{EntryId, ProjectId};
use crate::error::Result;

pub struct Stored {
    pub entry: EntryId,
    pub version: i64,
    pub parts: Vec<u8>,
}

/// The latest change of one entry, with what is stored for it.
#[derive(sqlx::FromRow)]
pub struct Change {
    pub number: i64,
    pub entry_id: EntryId,
    /// `None` if the entry is trashed or gone.
    pub project_id: Option<ProjectId>,
    pub version: i64,
    /// 0, and `parts` empty, if this model has stored nothing.
    pub embedded_version: i64,
    pub parts: Vec<u8>,
}

/// The next changes after `number`, in order.
pub async fn changes(conn: &mut Conn, number: i64, model: &str, limit: i64) -> Result<Vec<Change>> {
    let sql = "SELECT c.number, c.entry_id, e.project_id, COALESCE(e.version, 0) AS version,
                      COALESCE(v.version, 0) AS embedded_version, COALESCE(v.parts, x'') AS parts
               FROM changes c
               LEFT JOIN entries e ON e.id = c.entry_id AND e.trashed_at IS NULL
               LEFT JOIN vectors v ON v.entry_id = e.id AND v.model = $2
               WHERE c.number > $1 ORDER BY c.number LIMIT $3";
    Ok(sqlx::query_as(sql).bind(number).bind(model).bind(limit).fetch_all(conn).await?)
}

/// Does nothing if the entry has changed or gone meanwhile.
pub async fn put(conn: &mut Conn, model: &str, stored: &Stored) -> Result<()> {
    let sql = "INSERT INTO vectors (entry_id, version, model, parts)
               SELECT id, version, $3, $4 FROM entries WHERE id = $1 AND version = $2
               ON CONFLICT (entry_id) DO UPDATE
               SET version = excluded.version, model = excluded.model, parts = excluded.parts";
    sqlx::query(sql)
        .bind(stored.entry)
        .bind(stored.version)
        .bind(model)
        .bind(&stored.parts)
        .execute(conn)
        .await?;
    Ok(())
}
