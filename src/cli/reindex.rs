//! `munin reindex`

use std::io::{ErrorKind, Write};
use std::time::Duration;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};

use crate::Munin;
use crate::data_dir::DataDir;
use crate::store::{changes, projects, snapshot};

pub async fn run(data: DataDir) -> anyhow::Result<()> {
    data.require()?;
    data.require_owner()?;
    let lock = data.try_lock()?;
    let munin = super::open(data).await?;
    let census = snapshot::census(&mut *munin.store.read().await?).await?;
    if lock.is_some() {
        rebuild(munin).await?;
        writeln!(std::io::stdout(), "Indexed {census}.")?;
    } else {
        // Only the server may write its index, so every entry is put before it again.
        let mut tx = munin.store.write().await?;
        for project in projects::all(&mut tx).await? {
            changes::note_all(&mut tx, project.id).await?;
        }
        tx.commit().await?;
        writeln!(std::io::stdout(), "The running server is indexing {census} anew.")?;
    }
    Ok(())
}

async fn rebuild(munin: Munin) -> anyhow::Result<()> {
    let index = munin.data.index();
    match std::fs::remove_dir_all(&index) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        other => other.with_context(|| format!("{} cannot be removed", index.display()))?,
    }
    let munin = munin.with_search().await?;
    let search = munin.search()?;
    let changes = search.lag().await?.unsigned_abs();
    let bar = ProgressBar::new(changes)
        .with_style(ProgressStyle::with_template("Indexing {wide_bar} {percent}%")?);
    let mut done = std::pin::pin!(search.persist());
    let show = async {
        while let Ok(lag) = search.lag().await {
            bar.set_position(changes.saturating_sub(lag.unsigned_abs()));
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    let result = tokio::select! {
        result = &mut done => result,
        () = show => done.await,
    };
    bar.finish_and_clear();
    Ok(result?)
}
