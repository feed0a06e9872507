//! Environment variables: reading them, and which of them the programs that we start may have.

use std::ffi::OsStr;
use std::path::PathBuf;

/// Set for the server and the hooks of a headless conversation, to that conversation's name.
pub const HEADLESS_VARIABLE: &str = "QUIETHAND_HEADLESS";

/// How the names start.
const CLIENT_VARIABLES: [&str; 9] = [
    "ANTIGRAVITY_",
    "CLAUDECODE",
    "CLAUDE_CODE_MESSAGING_",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_PROJECT_DIR",
    "CODEX_THREAD_ID",
    "GEMINI_SESSION_ID",
    "QUIETHAND_AGENT",
    HEADLESS_VARIABLE,
];

/// Whether a client tells its children about itself under this name. A program that is started for another agent
/// must not inherit it: it could then speak as that client, or write into its conversation.
pub fn is_client_variable(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_uppercase();
    CLIENT_VARIABLES.iter().any(|start| name.starts_with(start))
}

/// The folders of a `PATH`, without the relative ones, which would run whatever the current project holds.
pub fn trusted_folders(path: &OsStr) -> impl Iterator<Item = PathBuf> {
    std::env::split_paths(path).filter(|folder| folder.is_absolute())
}

/// Whether the variable says yes or no. `None` if it is missing or blank.
pub fn switch(name: &str) -> Option<bool> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_lowercase();
    (!value.is_empty()).then(|| !["0", "false", "no", "off"].contains(&&*value))
}
