//! Migrations.

use super::Store;
use crate::error::{Error, Result};

static MIGRATOR: sqlx::migrate::Migrator = sqlx::migrate!();

pub async fn migrate(store: &Store) -> Result<()> {
    let mut conn = store.exclusive().await?;
    MIGRATOR.run_direct(None, &mut *conn, false).await.map_err(Error::unavailable)
}
