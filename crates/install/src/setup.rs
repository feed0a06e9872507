//! What the installer takes from its process, and what tests replace.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use quiethand_home::{Error, Home};
use quiethand_relay::Environment;
use quiethand_table::Failure;

use crate::Result;

pub struct Setup {
    pub home: Home,
    pub environment: Environment,
    /// The user's home folder.
    pub user_folder: PathBuf,
    /// The running program.
    pub program: PathBuf,
}

impl Setup {
    pub fn of_process(home: Home) -> Result<Self> {
        let user_folder = std::env::home_dir().ok_or(Error::NoHome)?;
        let program = std::env::current_exe().map_err(Error::io("find", "this program".as_ref()))?;
        Ok(Self { home, environment: Environment::of_process(), user_folder, program })
    }

    /// The copy that clients run. It outlasts a package runner's cache, and a build folder.
    pub fn stable_program(&self) -> PathBuf {
        self.own_folder().join(format!("quiethand{EXE_SUFFIX}"))
    }

    /// The same, as it stands in settings.
    pub(crate) fn stable_command(&self) -> Result<String> {
        self.stable_program().into_os_string().into_string().map_err(|path| {
            Failure::failed("file", format!("{} is not Unicode; set QUIETHAND_HOME to another folder", path.display()))
        })
    }

    pub(crate) fn own_folder(&self) -> PathBuf {
        self.home.state_root().join("install")
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        let (_, value) = self.environment.variables.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        value.to_str().filter(|value| !value.is_empty())
    }

    /// The folder that a variable names. No shell may have been there to expand its `~`.
    pub(crate) fn folder_in(&self, variable: &str) -> Option<PathBuf> {
        let named = PathBuf::from(self.variable(variable)?);
        Some(named.strip_prefix("~").map_or_else(|_| self.folder().join(&named), |rest| self.under_user(rest)))
    }

    pub(crate) fn under_user(&self, path: impl Into<PathBuf>) -> PathBuf {
        self.user_folder.components().chain(path.into().components()).collect()
    }

    /// Where desktop applications keep their settings.
    pub(crate) fn application_data(&self) -> PathBuf {
        let (variable, usual) =
            if cfg!(windows) { ("APPDATA", "AppData/Roaming") } else { ("XDG_CONFIG_HOME", ".config") };
        self.folder_in(variable).unwrap_or_else(|| self.under_user(usual))
    }

    pub(crate) fn has_on_path(&self, program: &str) -> bool {
        which::which_in(program, self.variable("PATH"), self.folder()).is_ok()
    }

    /// The one that we were started in.
    pub(crate) fn folder(&self) -> PathBuf {
        self.environment.folder.clone().unwrap_or_else(|| self.user_folder.clone())
    }
}
