//! Registers the program with agent clients, and takes it out again.
//!
//! Each `client` wants some `entry`s in its settings files. A run first works out every change in memory, then makes
//! them as one `transaction`. The `receipt` says what was added, so that nothing else is ever removed.

mod client;
mod document;
mod entry;
mod health;
mod patch;
mod plan;
mod receipt;
mod report;
mod settings_file;
mod setup;
mod shell;
mod transaction;

pub use client::{Client, passed_variables};
pub use health::{Check, Health, check};
pub use plan::{Install, Uninstall};
pub use report::Report;
pub use setup::Setup;

type Result<T> = std::result::Result<T, quiethand_table::Failure>;
