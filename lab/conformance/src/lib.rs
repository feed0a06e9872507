//! The conformance suite, and the parts of it that the demo and the benchmark also use.
//!
//! Nothing here believes the product: a task is judged by the fixture's [`EventLog`] and by the [`Desk`].

mod desk;
mod dotnet;
mod fixture;
mod fixtures;
mod log;
mod mcp;
mod platform;
mod product;
mod reply;
mod results;
mod run;
mod suite;
mod table;
mod tasks;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
pub use desk::{Desk, Disturbance};
pub use fixture::{Fixture, Form};
pub use fixtures::{python, windows_python};
pub use log::{Event, EventLog};
pub use mcp::{Pending, Server};
pub use platform::{Platform, Process, need};
pub use product::{Answer, Product};
pub use reply::{Outcome, Reply};
pub use run::{Run, require};
pub use suite::run_suite;
pub use table::toolkit_page;

/// Generous, because only a failing run waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

/// Asks until there is an answer.
pub fn wait_for<T>(what: &str, mut ask: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let start = Instant::now();
    loop {
        if let Some(answer) = ask()? {
            return Ok(answer);
        }
        ensure!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> Result<bool>) -> Result<()> {
    wait_for(what, || Ok(holds()?.then_some(())))
}
