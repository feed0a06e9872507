//! Where a test or a part of the bench runs.

use std::path::Path;
use std::process::Command;

use super::Desktop;
use crate::install::Need;
use crate::{needs, paths};

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// No desktop.
    Here,
    /// The lab without Wine.
    Linux,
    /// The lab with Wine; on Windows, the real desktop.
    Windows,
}

impl Place {
    pub fn desktop(self) -> Option<Desktop> {
        let desktop = Desktop { no_wine: self != Self::Windows, no_compositor: false };
        (self != Self::Here).then_some(desktop)
    }

    pub fn needs(self) -> &'static [&'static Need] {
        match self {
            Self::Here => &[],
            Self::Linux => &[&needs::DISPLAY],
            Self::Windows => &[&needs::DISPLAY, &needs::WINDOWS_BUILD, &needs::WINE],
        }
    }

    pub fn command(self, program: &Path) -> Command {
        let mut command = Command::new(if self == Self::Here { program } else { paths::xtask() });
        if let Some(desktop) = self.desktop() {
            command.args(["lab", "run"]).args(desktop.flags()).arg("--").arg(program);
        }
        command.env(paths::CACHE_VARIABLE, paths::cache());
        command
    }
}
