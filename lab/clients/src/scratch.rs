//! A home and a project folder that last for one test.

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Scratch {
    root: TempDir,
    variables: BTreeMap<String, PathBuf>,
}

impl Scratch {
    pub fn new() -> Self {
        let root = tempfile::Builder::new().prefix("qh").tempdir().expect("a scratch folder");
        for folder in ["home", "project", "run", "tmp"] {
            fs::create_dir(root.path().join(folder)).expect("a scratch folder");
        }
        let variables = [
            ("PATH", "/usr/local/bin:/usr/bin:/bin".into()),
            ("LANG", "C.UTF-8".into()),
            ("HOME", root.path().join("home")),
            ("XDG_RUNTIME_DIR", root.path().join("run")),
            ("TMPDIR", root.path().join("tmp")),
        ];
        let scratch = Self { root, variables: variables.map(|(name, value)| (name.to_owned(), value)).into() };
        match std::env::var_os("SystemRoot") {
            Some(windows) => scratch.env("SystemRoot", windows),
            None => scratch,
        }
    }

    /// Gives every command one more variable, such as the private display's.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.variables.insert(name.to_owned(), value.as_ref().into());
        self
    }

    /// Gives every command the lab's display and bus.
    pub fn with_desktop(self) -> Self {
        let kept = |scratch: Self, name| scratch.env(name, std::env::var_os(name).expect("to be run in the lab"));
        ["DISPLAY", "DBUS_SESSION_BUS_ADDRESS"].into_iter().fold(self, kept)
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn home(&self) -> PathBuf {
        self.root().join("home")
    }

    /// The folder that commands start in.
    pub fn project(&self) -> PathBuf {
        self.root().join("project")
    }

    /// Writes a file, and its folders, under the home.
    pub fn write_home(&self, file: &str, text: &str) -> PathBuf {
        let path = self.home().join(file);
        fs::create_dir_all(path.parent().expect("a file in a folder")).expect("a folder in the scratch home");
        fs::write(&path, text).expect("a file in the scratch home");
        path
    }

    /// A command that inherits no variable.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).current_dir(self.project());
        command
    }
}

impl Default for Scratch {
    fn default() -> Self {
        Self::new()
    }
}

/// A stdio MCP server, as either client registers it.
pub struct McpServer {
    pub(crate) name: String,
    pub(crate) entry: Value,
}

impl McpServer {
    pub fn new(name: &str, program: impl AsRef<Path>, arguments: &[&str]) -> Self {
        Self { name: name.to_owned(), entry: json!({"command": program.as_ref(), "args": arguments, "env": {}}) }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<Path>) -> Self {
        self.entry["env"][name] = json!(value.as_ref());
        self
    }

    /// Sets a field that one client knows, such as Codex's `default_tools_approval_mode`.
    pub fn field(mut self, name: &str, value: Value) -> Self {
        self.entry[name] = value;
        self
    }
}
