//! The reviews that the webhook has yet to announce.

use super::Conn;
use crate::entry::ReviewCause;
use crate::error::Result;
use crate::time::Timestamp;

#[derive(Debug, sqlx::FromRow)]
pub struct Review {
    pub project: String,
    pub slug: String,
    pub cause: ReviewCause,
    pub agent: String,
    pub since: Timestamp,
}

/// In every project, the oldest first.
pub async fn pending(conn: &mut Conn) -> Result<Vec<Review>> {
    let sql = "SELECT p.slug AS project, e.slug, e.review_cause AS cause, e.review_by AS agent, e.review_since AS since
               FROM entries e INDEXED BY entries_awaiting JOIN projects p ON p.id = e.project_id
               WHERE e.review_cause IS NOT NULL AND e.review_since > (SELECT announced_until FROM meta)
               ORDER BY e.review_since, e.id";
    Ok(sqlx::query_as(sql).fetch_all(conn).await?)
}

pub async fn mark_sent(conn: &mut Conn, until: Timestamp) -> Result<()> {
    sqlx::query("UPDATE meta SET announced_until = $1").bind(until).execute(conn).await?;
    Ok(())
}
