//! The one async runtime, in which either transport runs.

use std::time::Duration;

use quiethand_table::Failure;

/// For cancelled calls to release what they hold.
const WIND_DOWN: Duration = Duration::from_secs(1);
/// As much as a command-line call has on the main thread.
const STACK_BYTES: usize = 8 << 20;

pub(crate) fn run(transport: impl Future<Output = Result<(), Failure>>) -> Result<(), Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().thread_stack_size(STACK_BYTES).build();
    let runtime = runtime.map_err(broken)?;
    let served = runtime.block_on(transport);
    runtime.shutdown_timeout(WIND_DOWN);
    served
}

pub(crate) fn broken(error: impl std::fmt::Display) -> Failure {
    Failure::failed("mcp", format!("the MCP connection failed: {error}"))
}
