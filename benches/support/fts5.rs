//! The baseline: SQLite's full-text search as most memory servers use it.

use anyhow::Result;
use sqlx::{Connection, SqliteConnection};

use super::sets::Entry;

pub struct Fts5(SqliteConnection);

impl Fts5 {
    pub async fn new(entries: &[Entry]) -> Result<Self> {
        let mut conn = SqliteConnection::connect("sqlite::memory:").await?;
        sqlx::query("CREATE VIRTUAL TABLE entries USING fts5 (slug UNINDEXED, title, content)")
            .execute(&mut conn)
            .await?;
        for Entry { slug, title, content } in entries {
            let insert = sqlx::query("INSERT INTO entries VALUES ($1, $2, $3)");
            insert.bind(slug).bind(title).bind(content).execute(&mut conn).await?;
        }
        Ok(Self(conn))
    }

    /// Any of the words, ordered by BM25.
    pub async fn search(&mut self, question: &str) -> Result<Vec<String>> {
        let words = question.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let any = words.map(|word| format!("\"{word}\"")).collect::<Vec<_>>().join(" OR ");
        if any.is_empty() {
            return Ok(Vec::new());
        }
        let sql = "SELECT slug FROM entries WHERE entries MATCH $1 ORDER BY rank LIMIT 10";
        Ok(sqlx::query_scalar(sql).bind(any).fetch_all(&mut self.0).await?)
    }
}
