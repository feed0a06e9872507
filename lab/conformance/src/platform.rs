//! Starting programs for either system, in a cleared environment.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};

/// What a program needs to reach the desktop, on either system.
const KEPT: &[&str] = &[
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "LANG",
    "PATH",
    "PATHEXT",
    "SystemRoot",
    "TMPDIR",
    "WINEDEBUG",
    "WINEPREFIX",
    "XDG_RUNTIME_DIR",
    "XDG_SESSION_TYPE",
    "windir",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    Linux,
    /// Real Windows, or Wine on any other system.
    Windows,
}

impl Platform {
    pub fn is_wine(self) -> bool {
        self == Self::Windows && !cfg!(windows)
    }

    pub fn command(self, program: impl AsRef<OsStr>, home: &Path) -> Command {
        let mut command = Command::new(if self.is_wine() { "wine".as_ref() } else { program.as_ref() });
        command.args(self.is_wine().then_some(program));
        command.env_clear().envs(KEPT.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command.env("HOME", home).current_dir(home);
        if self == Self::Windows {
            command.envs(["USERPROFILE", "TEMP", "TMP"].map(|name| (name, self.path(home))));
            command.env("DOTNET_ROOT", self.path(&crate::dotnet::root()));
        }
        command
    }

    /// An absolute path as this platform's programs write it.
    pub fn path(self, path: &Path) -> String {
        let path = path.display();
        if self.is_wine() { format!("Z:{path}").replace('/', "\\") } else { path.to_string() }
    }

    /// A program of this workspace, built for this platform in the same profile as the caller.
    pub fn built(self, name: &str) -> PathBuf {
        let target = if self.is_wine() { target().join("x86_64-pc-windows-gnu") } else { target() };
        let program = target.join(if cfg!(debug_assertions) { "debug" } else { "release" }).join(name);
        program.with_extension(if self == Self::Windows { "exe" } else { "" })
    }
}

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is two folders deep")
}

/// Where `cargo xtask install` put this.
pub fn need(name: &str) -> PathBuf {
    Path::new(&env::var_os("QUIETHAND_LAB_CACHE").unwrap_or_default()).join(name)
}

pub fn target() -> PathBuf {
    checkout().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A child that is killed when dropped.
pub struct Process(pub Child);

impl Process {
    pub fn spawn(command: &mut Command) -> Result<Self> {
        let child = command.stdin(Stdio::null()).stdout(Stdio::null()).spawn();
        child.map(Self).with_context(|| format!("cannot start {command:?}"))
    }

    pub fn has_ended(&mut self) -> Result<bool> {
        Ok(self.0.try_wait()?.is_some())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}
