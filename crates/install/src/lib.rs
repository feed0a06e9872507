//! Registers the program with agent clients, and takes it out again.
//!
//! Each `client` wants some `entry`s in its settings files. A run first works out every change in memory, then makes
//! them as one `transaction`. The files say what is installed; the `receipt` says what stood there before.

mod arguments;
mod client;
mod document;
mod entry;
mod field;
mod git_guard;
mod health;
mod install;
mod patch;
mod receipt;
mod registration;
mod report;
mod settings_file;
mod setup;
mod shell;
mod transaction;
mod uninstall;

pub use client::{Client, passed_variables};
pub use health::{Check, Finding, Health, check};
pub use install::Install;
pub use report::Report;
pub use setup::Setup;
pub use uninstall::Uninstall;

/// The code of a refusal that need not keep the other clients from being set up.
const LEFT_ALONE: &str = "managed_elsewhere";

type Result<T> = std::result::Result<T, quiethand_table::Failure>;
