//! What delegation takes from the process that it runs in.

use std::{
    env,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::Command,
};

use quiethand_home::{Home, is_client_variable};

use crate::Limits;

/// Set for a delegated Codex, and so for its hooks and shell commands.
pub const DELEGATED: &str = "QUIETHAND_DELEGATED";

#[derive(Clone)]
pub struct Host {
    pub home: Home,
    pub limits: Limits,
    /// Our own executable. It serves Codex the desktop tools, and calls [`crate::keep_tree_if_asked`].
    pub program: PathBuf,
    pub variables: Vec<(OsString, OsString)>,
}

impl Host {
    pub(crate) fn this_process(home: Home) -> Self {
        let program = env::current_exe().unwrap_or_else(|_| "quiethand".into());
        Self { home, limits: Limits::default(), program, variables: env::vars_os().collect() }
    }

    /// A variable that is set and not empty.
    pub(crate) fn variable(&self, wanted: &str) -> Option<&OsStr> {
        let is_wanted = |name: &OsStr| if cfg!(windows) { name.eq_ignore_ascii_case(wanted) } else { name == wanted };
        self.variables.iter().find(|(name, value)| is_wanted(name) && !value.is_empty()).map(|(_, value)| &**value)
    }

    /// A path as a person types it: perhaps quoted, perhaps starting at `~`.
    pub(crate) fn typed_path(&self, typed: &str) -> PathBuf {
        let path = Path::new(typed.trim().trim_matches('"'));
        match (path.strip_prefix("~"), self.variable(if cfg!(windows) { "USERPROFILE" } else { "HOME" })) {
            (Ok(rest), Some(home)) => Path::new(home).join(rest),
            _ => path.to_owned(),
        }
    }

    /// A command in the environment that Codex gets.
    pub(crate) fn command(&self, program: &Path) -> Command {
        let passed_on = self.variables.iter().filter(|(name, _)| !is_client_variable(name));
        let mut command = Command::new(program);
        command.env_clear().envs(passed_on.cloned()).env(DELEGATED, "1");
        command
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codex_gets_no_clients_conversation_or_token() {
        let names = "ANTIGRAVITY_CSRF_TOKEN CLAUDE_CODE_MESSAGING_TOKEN CODEX_HOME CODEX_THREAD_ID GEMINI_SESSION_ID";
        let variables = names.split(' ').map(|name| (name.into(), "1".into())).collect();
        let command = Host { variables, ..Host::this_process(Home::at("unused")) }.command(Path::new("codex"));
        assert_eq!(command.get_envs().map(|(name, _)| name).collect::<Vec<_>>(), ["CODEX_HOME", DELEGATED]);
    }
}
