//! The options of `serve` that switch on search by meaning.

use crate::Munin;

#[derive(clap::Args)]
#[group(id = "semantic_options")]
pub struct Args {}

/// Runs before the server takes requests.
pub async fn prepare(_munin: &Munin, _args: Args) -> anyhow::Result<()> {
    Ok(())
}
