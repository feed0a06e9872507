//! Starting applications.

use std::path::PathBuf;

use crate::{Deadline, Result, Window};

/// What a name turned out to mean.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct App {
    /// The executable that will run, where that can be known beforehand.
    pub program: Option<PathBuf>,
    /// Arguments that come with the name, such as a desktop entry's.
    pub args: Vec<String>,
    /// The command that is run in the program's place and starts it, such as `flatpak run ID`.
    pub wrapper: Vec<String>,
    /// The folder that it starts in, if it names one.
    pub folder: Option<PathBuf>,
    /// The file, folder or URL to open.
    pub document: Option<String>,
    /// The system's own id for it: a Store id, a shortcut or a desktop entry.
    pub system_id: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LaunchOptions {
    pub args: Vec<String>,
    pub devtools: bool,
    pub private: bool,
}

pub trait Launcher: Send + Sync {
    /// Looks up a program, Start-menu or desktop-entry name, file, folder or URL. Starts nothing.
    fn find(&self, name: &str, deadline: Deadline) -> Result<App>;

    /// Starts it without activation. It outlives us, and inherits none of our stdio.
    fn start(&self, app: &App, options: &LaunchOptions, deadline: Deadline) -> Result<Box<dyn Launched>>;

    /// Whether a window of the same program is of the instance that this launch would join.
    fn is_instance(&self, _app: &App, _options: &LaunchOptions, _window: &Window) -> bool {
        true
    }

    /// Fails if closing the running instance now would cost the person something, or lead to no start.
    fn may_restart(&self, _app: &App, _options: &LaunchOptions) -> Result<()> {
        Ok(())
    }
}

pub trait Launched {
    /// Whether this launch started the process, also through a launcher that has since exited.
    fn owns(&self, pid: u32) -> bool;

    /// The first process's exit status, once every process of the launch has ended.
    fn ended(&mut self) -> Option<i32>;

    /// What the agent should be told about this launch.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}
