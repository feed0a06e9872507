//! The folders for settings and state.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::de::DeserializeOwned;

use crate::{Error, Journal, Result, State, create_private_dir, settings};

#[derive(Clone, Debug)]
pub struct Home {
    config: PathBuf,
    state: PathBuf,
}

impl Home {
    /// `QUIETHAND_HOME`, or else the platform's folders. Touches no file.
    pub fn locate() -> Result<Self> {
        if let Some(folder) = std::env::var_os("QUIETHAND_HOME").filter(|folder| !folder.is_empty()) {
            let folder = Path::new(&folder);
            return Ok(Self::at(std::path::absolute(folder).map_err(Error::io("find", folder))?));
        }
        let base = etcetera::choose_base_strategy().map_err(|_| Error::NoHome)?;
        // Windows has no state folder. Its cache folder is the local application data, which never roams.
        let state = base.state_dir().unwrap_or_else(|| base.cache_dir());
        Ok(Self { config: base.config_dir().join("quiethand"), state: state.join("quiethand") })
    }

    /// Settings and state under one folder.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self { config: folder.clone(), state: folder }
    }

    /// The folder of `config.toml`, against which the paths in it are resolved.
    pub fn config_dir(&self) -> &Path {
        &self.config
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    /// The parent of every [`Self::state_dir`]. It may not exist yet.
    pub fn state_root(&self) -> &Path {
        &self.state
    }

    /// One table of `config.toml`, or its default. `T` should deny unknown fields.
    pub fn settings<T: DeserializeOwned + Default>(&self, table: &str) -> Result<T> {
        settings::read_table(&self.config_file(), table)
    }

    /// Creates nothing.
    pub fn state_path(&self, state: State) -> PathBuf {
        self.state.join(<&str>::from(state))
    }

    /// A private folder on this machine, created if it is missing.
    pub fn state_dir(&self, state: State) -> Result<PathBuf> {
        let folder = self.state_path(state);
        create_private_dir(&folder).map_err(|error| Error::State(error.into()))?;
        Ok(folder)
    }

    pub fn journal(&self) -> Journal {
        Journal::in_folder(self.state_path(State::Journal))
    }
}
