//! The `munin` binary. It sets up the allocator and the runtime, and runs `cli::main`.

use std::process::ExitCode;
use std::time::Duration;

fn main() -> std::io::Result<ExitCode> {
    munin::server::heap::configure();
    let runtime = tokio::runtime::Runtime::new()?;
    let code = runtime.block_on(munin::cli::main());
    // Merging a large index can take minutes, and is safe to cut off.
    runtime.shutdown_timeout(Duration::from_secs(5));
    Ok(code)
}
