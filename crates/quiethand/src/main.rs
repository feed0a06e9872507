//! The program: an MCP server and a command line, both derived from the command table.

mod cli;
mod commands;
mod doctor;
mod families;
mod install;
mod relay;

use std::process::ExitCode;

use quiethand_table::Failure;
use serde_json::json;

fn main() -> ExitCode {
    if let Some(code) = quiethand_delegate::keep_tree_if_asked() {
        return code;
    }
    #[cfg(target_os = "linux")]
    if let Some(code) = quiethand_linux::keep_if_asked() {
        return code;
    }
    #[cfg(windows)]
    if let Some(code) = quiethand_windows::keep_if_asked() {
        return code;
    }
    #[cfg(windows)]
    quiethand_windows::keep_streams_from_children();
    let status = cli::run(std::env::args_os().collect()).unwrap_or_else(|Failure { status, code, message }| {
        eprintln!("{}", json!({"error": {"code": code, "message": message}}));
        status
    });
    ExitCode::from(status as u8)
}
