//! Backups, and the way back from one. Only an operator gets here, so errors are plain messages.

mod latest;
mod restore;
mod rotation;
mod seal;
mod staging;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use indicatif::HumanBytes;
use tokio::task::spawn_blocking;

pub use self::latest::Latest;
pub use self::restore::{Access, Restored, restore};
pub use self::rotation::{before_migration, daily};
use self::staging::Staging;
use crate::data_dir::DataDir;
use crate::store::Conn;
use crate::store::schema::{self, Standing};
use crate::store::snapshot::{self, Census};
use crate::time::Timestamp;

/// What a copy leaves free, so that it is never a backup that stops the server's writes.
const SPARE_BYTES: u64 = 4 << 20;

#[derive(Debug)]
pub struct Backup {
    pub path: PathBuf,
    pub bytes: u64,
    pub census: Census,
}

/// Copies the database, also beside a running server. `target` is replaced only by a copy that is
/// complete, verified and on disk. The caller holds a lease on `data`.
pub async fn create(data: &DataDir, target: &Path, now: Timestamp) -> Result<Backup> {
    let made = async {
        let staging = Staging::beside(target)?;
        let mut source = snapshot::follow(&data.database()).await.map_err(plain)?;
        let copied = copy(&mut source, &staging).await;
        snapshot::close(source).await?;
        copied?;

        let file = staging.file();
        spawn_blocking(move || seal::apply(&file)).await??;
        let census = verify(&staging.file())
            .await
            .context("the copy failed its check; run `munin doctor`")?;
        let bytes = staging.file().metadata()?.len();
        staging.publish(target)?;
        anyhow::Ok(Backup { path: std::path::absolute(target)?, bytes, census })
    };
    let backup =
        made.await.with_context(|| format!("no backup was written to {}", target.display()))?;
    // A full data disk is a good reason for a backup elsewhere, and none to call it failed.
    if let Err(error) = (Latest { at: now, path: backup.path.clone() }).save(data) {
        tracing::warn!(%error, "the backup was not noted for `munin doctor`");
    }
    Ok(backup)
}

/// Reads all of a backup. An error continues the sentence "The file cannot be used: …".
pub async fn verify(file: &Path) -> Result<Census> {
    ensure!(file.metadata()?.is_file(), "it is a folder; name one of the files in it");
    let damaged =
        |error: crate::Error| anyhow!("it is damaged or no database ({})", error.detail());
    let path = file.to_owned();
    let is_intact = spawn_blocking(move || seal::holds(&path)).await??;
    let mut conn = snapshot::inspect(file).await.map_err(damaged)?;
    let checked = async {
        match schema::standing(&mut conn).await.map_err(damaged)? {
            Standing::Older | Standing::Current => {}
            Standing::Empty => bail!("it is empty"),
            Standing::Foreign => bail!("it is no database of Munin's"),
            Standing::Newer => bail!("it is from a newer Munin; install that release first"),
        }
        ensure!(is_intact, "it is damaged (its checksum does not match)");
        snapshot::check_structure(&mut conn).await.map_err(damaged)?;
        snapshot::census(&mut conn).await.map_err(damaged)
    }
    .await;
    snapshot::close(conn).await?;
    checked
}

async fn copy(source: &mut Conn, staging: &Staging) -> Result<()> {
    let needed = snapshot::used_bytes(source).await.map_err(plain)? + SPARE_BYTES;
    let free = fs4::available_space(staging.file())?;
    ensure!(
        free >= needed,
        "the copy needs {} and that disk has {} free",
        HumanBytes(needed),
        HumanBytes(free)
    );
    snapshot::copy(source, &staging.file()).await.map_err(plain)
}

/// The cause alone, without the words that are meant for an agent.
fn plain(error: crate::Error) -> anyhow::Error {
    anyhow!(error.detail())
}

/// Sorts by time, and is allowed in a file name on every system.
pub fn time_in_name(at: Timestamp) -> String {
    at.to_jiff().strftime("%FT%H%M%SZ").to_string()
}
