//! Opening a database that may be of another release.

use anyhow::{Context, Result, anyhow, bail};

use crate::backup;
use crate::data_dir::{DataDir, Lease, Turn};
use crate::store::schema::{self, Standing};
use crate::store::{Store, snapshot};
use crate::time::Timestamp;

/// Brings the database up to date, after a backup.
pub async fn open(data: &DataDir, now: Timestamp) -> Result<(Store, Lease)> {
    data.require()?;
    let turn = data.turn().await?;
    let standing = standing(data, &turn).await?;
    let mut sole = None;
    if standing != Standing::Current {
        sole = Some(turn.sole_lease()?.with_context(|| {
            format!(
                "{} is in use by an older Munin, and this one would have to upgrade it. Restart the server with this release first.",
                data.database().display()
            )
        })?);
    }
    if standing == Standing::Older {
        data.require_owner()?;
        let mut conn = snapshot::inspect(&data.database()).await?;
        let instance = snapshot::census(&mut conn).await?.instance;
        snapshot::close(conn).await?;
        let backup = backup::before_migration(data, instance, now)
            .await
            .context("the database was not upgraded")?;
        tracing::info!(backup = %backup.path.display(), "upgrading the database");
    }
    let store = Store::open(&data.database()).await?;
    if sole.is_some() {
        schema::migrate(&mut *store.exclusive().await?)
            .await
            .context("the database was not upgraded")?;
    }
    drop(sole);
    Ok((store, turn.lease()?))
}

/// For reading the database as it is, without upgrading it.
pub async fn lease_as_it_is(data: &DataDir) -> Result<(Standing, Lease)> {
    let turn = data.turn().await?;
    Ok((standing(data, &turn).await?, turn.lease()?))
}

/// Refuses what this release cannot use, and does not write to it.
async fn standing(data: &DataDir, _: &Turn<'_>) -> Result<Standing> {
    let file = data.database();
    let read = async {
        let mut conn = snapshot::inspect(&file).await?;
        let standing = schema::standing(&mut conn).await;
        snapshot::close(conn).await?;
        standing
    };
    let (name, version) = (file.display(), env!("CARGO_PKG_VERSION"));
    match read.await {
        Ok(Standing::Newer) => bail!(
            "{name} is from a newer Munin than this one ({version}), and was left untouched. Install the newer release, or go back with `munin restore` and the backup from before the upgrade."
        ),
        Ok(Standing::Foreign) => bail!(
            "{name} was not made by a release of Munin, and was left untouched. Name another folder with --data."
        ),
        Ok(standing) => Ok(standing),
        Err(error) => Err(anyhow!(
            "{name} cannot be read ({}). Check its permissions and the disk's free space. If it is damaged, put a backup in its place with `munin restore FILE`.",
            error.detail()
        )),
    }
}
