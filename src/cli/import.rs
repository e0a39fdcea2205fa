use crate::data_dir::DataDir;

#[derive(clap::Args)]
pub struct Args {}

pub async fn run(_data: DataDir, _args: Args) -> anyhow::Result<()> {
    anyhow::bail!("this command is not built yet")
}
