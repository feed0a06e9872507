//! The variables and the folder that the relay was started with.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use quiethand_home::is_client_variable;

use crate::error::{Result, io};

#[cfg(windows)]
pub const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// The relay reads no variable but these, and the programs that it starts inherit no other.
#[derive(Clone, Default)]
pub struct Environment {
    pub variables: BTreeMap<OsString, OsString>,
    /// Where relative paths start, if the caller shares our working folder.
    pub folder: Option<PathBuf>,
}

impl Environment {
    pub fn of_process() -> Self {
        Self { variables: std::env::vars_os().collect(), folder: std::env::current_dir().ok() }
    }

    /// For work that is not done on behalf of the client that started us.
    pub fn without_client(mut self) -> Self {
        self.variables.retain(|name, _| !is_client_variable(name));
        self
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(OsStr::new(name))?.to_str().filter(|value| !value.is_empty())
    }

    /// The program of that name on our PATH, which on Windows may be a `.cmd`.
    pub(crate) fn on_path(&self, name: &str) -> Result<PathBuf> {
        let path = self.variables.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH")).map(|(_, path)| path);
        let path = path.and_then(|path| std::env::join_paths(quiethand_home::trusted_folders(path)).ok());
        let found = which::which_in(name, path, self.folder.clone().unwrap_or_default());
        // A bare name would be looked up again, in every folder.
        found.map_err(|_| io("run", name.as_ref())(ErrorKind::NotFound.into()))
    }

    /// A program and its arguments from the settings.
    pub(crate) fn users_command(&self, words: &[String]) -> Result<Command> {
        let mut command =
            self.clone().without_client().command(self.on_path(words.first().map_or("", String::as_str))?);
        command.args(words.iter().skip(1));
        Ok(command)
    }

    /// A command with no window, which shares none of our streams.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        if let Some(folder) = self.folder.as_ref().filter(|folder| folder.is_dir()) {
            command.current_dir(folder);
        }
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        command
    }
}
