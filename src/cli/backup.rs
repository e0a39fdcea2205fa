//! `munin backup`

use std::io::Write;
use std::path::PathBuf;

use anyhow::ensure;
use indicatif::HumanBytes;

use crate::data_dir::DataDir;
use crate::store::schema::Standing;
use crate::store::snapshot::companion;
use crate::time::Clock;
use crate::{backup, upgrade};

#[derive(clap::Args)]
pub struct Args {
    /// The file to write, or a folder for a file named by the time
    file: PathBuf,
    /// Replace the file if it exists, once the new backup is verified
    #[arg(long)]
    force: bool,
}

pub async fn run(data: DataDir, Args { mut file, force }: Args) -> anyhow::Result<()> {
    data.require()?;
    let now = Clock::default().now();
    if file.is_dir() {
        file.push(format!("munin-{}.db", backup::time_in_name(now)));
    }
    let name = file.display();
    if let Ok(existing) = file.canonicalize() {
        let own = data.database().canonicalize()?;
        let is_own = ["", "-wal", "-shm"].iter().any(|suffix| companion(&own, suffix) == existing);
        ensure!(
            !is_own && !companion(&file, "-wal").exists(),
            "{name} is part of a database in use. Name another file."
        );
        ensure!(force, "{name} exists. Name another file, or replace it with --force.");
    }
    // It is not upgraded: whoever backs up with a new release wants the state from before.
    let (standing, _lease) = upgrade::lease_as_it_is(&data).await?;
    ensure!(
        standing != Standing::Empty,
        "{} is empty, so there is nothing to back up.",
        data.database().display()
    );

    let backup = backup::create(&data, &file, now).await?;
    writeln!(std::io::stdout(), "{}", backup.path.display())?;
    eprintln!("Backed up and verified: {}, {}.", backup.census, HumanBytes(backup.bytes));
    Ok(())
}
