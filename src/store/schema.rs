//! Migrations, and where a database stands among them.

use sqlx::migrate::Migrator;

use super::Conn;
use crate::error::{Error, Result};

pub static MIGRATOR: Migrator = sqlx::migrate!();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Holds nothing yet.
    Empty,
    Older,
    Current,
    /// Has migrations that this release does not know.
    Newer,
    /// Another program's, or from a build whose migrations differ.
    Foreign,
}

/// Only reads.
pub async fn standing(conn: &mut Conn) -> Result<Standing> {
    const LEDGER: &str = "_sqlx_migrations";
    let tables: Vec<String> =
        sqlx::query_scalar("SELECT name FROM sqlite_schema WHERE type = 'table'")
            .fetch_all(&mut *conn)
            .await?;
    if tables.iter().all(|table| table == LEDGER) {
        return Ok(Standing::Empty);
    }
    if !tables.iter().any(|table| table == LEDGER) {
        return Ok(Standing::Foreign);
    }
    let applied: Vec<(i64, Vec<u8>)> =
        sqlx::query_as("SELECT version, checksum FROM _sqlx_migrations").fetch_all(conn).await?;
    let (mut same, mut unknown) = (0, 0);
    for (version, checksum) in applied {
        match MIGRATOR.iter().find(|known| known.version == version) {
            Some(known) if *known.checksum == *checksum => same += 1,
            Some(_) => return Ok(Standing::Foreign),
            None => unknown += 1,
        }
    }
    Ok(match (same, unknown) {
        (0, _) => Standing::Foreign,
        (_, 1..) => Standing::Newer,
        _ if same < MIGRATOR.iter().len() => Standing::Older,
        _ => Standing::Current,
    })
}

/// sqlx takes no lock on SQLite, so the caller sees to it that nobody else has the database open.
pub async fn migrate(conn: &mut Conn) -> Result<()> {
    MIGRATOR.run_direct(None, conn, false).await.map_err(Error::unavailable)
}
