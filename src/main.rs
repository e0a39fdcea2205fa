#[tokio::main]
async fn main() -> std::process::ExitCode {
    munin::cli::main().await
}
