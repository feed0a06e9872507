//! Finding Codex.

use std::{
    ffi::OsStr,
    fs,
    path::{self, Path, PathBuf},
};

use quiethand_table::Failure;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Host, brief::given, npm, settings::Settings};

const VARIABLE: &str = "QUIETHAND_CODEX_BIN";

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Codex {
    #[serde(serialize_with = "crate::text::serialize_path")]
    pub path: PathBuf,
    pub source: Source,
    /// Windows only. Codex's own Computer Use needs Codex Desktop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub desktop_running: Option<bool>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Environment,
    Settings,
    CodexDesktop,
    Path,
}

pub fn codex(host: &Host, settings: &Settings) -> Result<Codex, Failure> {
    let (path, source) = if let Some(typed) = host.variable(VARIABLE) {
        (explicit(&host.typed_path(&typed.to_string_lossy()), VARIABLE)?, Source::Environment)
    } else if let Some(typed) = given(&settings.codex_bin) {
        let origin = format!("codex_bin in {}", host.home.config_file().display());
        (explicit(&host.home.config_dir().join(host.typed_path(&typed)), &origin)?, Source::Settings)
    } else if let Some(path) = host.variable("LOCALAPPDATA").filter(|_| cfg!(windows)).and_then(desktops_newest) {
        (path, Source::CodexDesktop)
    } else if let Some(path) = host.variable("PATH").and_then(|folders| on_path(folders, "codex")) {
        (path, Source::Path)
    } else {
        return Err(not_found(format!("Codex is not on PATH; run `npm install -g @openai/codex`, or set {VARIABLE}")));
    };
    Ok(Codex { path, source, desktop_running: None })
}

fn explicit(path: &Path, origin: &str) -> Result<PathBuf, Failure> {
    path::absolute(path).ok().and_then(|path| executable(&path)).ok_or_else(|| {
        let fault = if path.is_file() { "a script with no executable behind it" } else { "not a file" };
        not_found(format!("{origin} names {}, which is {fault}; name Codex's executable, or unset it", path.display()))
    })
}

fn not_found(message: String) -> Failure {
    Failure::failed("codex_not_found", message)
}

/// Codex Desktop keeps each version of its executable in a folder named by a hash.
fn desktops_newest(local_app_data: &OsStr) -> Option<PathBuf> {
    let versions = fs::read_dir(Path::new(local_app_data).join("OpenAI").join("Codex").join("bin")).ok()?.flatten();
    // A `.staging-…` folder holds an unfinished copy.
    let finished = versions.filter(|version| !version.file_name().as_encoded_bytes().starts_with(b"."));
    let executables = finished.map(|version| version.path().join("codex.exe"));
    executables.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))).max().map(|(_, path)| path)
}

pub fn on_path(folders: &OsStr, name: &str) -> Option<PathBuf> {
    let extensions: &[&str] = if cfg!(windows) { &["exe", "cmd", "bat"] } else { &[""] };
    quiethand_home::trusted_folders(folders)
        .find_map(|folder| extensions.iter().find_map(|ending| executable(&folder.join(name).with_extension(ending))))
}

/// What to run for `path`. Never a batch file, whose arguments `cmd.exe` would interpret.
fn executable(path: &Path) -> Option<PathBuf> {
    let is = |wanted: &str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
    if !path.is_file() {
        None
    } else if is("cmd") || is("bat") {
        npm::behind_shim(path)
    } else if !cfg!(windows) {
        npm::behind_launcher(path).or_else(|| Some(path.to_owned()))
    } else if is("exe") {
        Some(path.to_owned())
    } else {
        // npm puts a shell script and a PowerShell script beside each `.cmd`.
        npm::behind_launcher(path).or_else(|| npm::behind_shim(&path.with_extension("cmd")))
    }
}

#[cfg(not(windows))]
pub fn is_desktop_running() -> Option<bool> {
    None
}

#[cfg(windows)]
pub fn is_desktop_running() -> Option<bool> {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::All, false, ProcessRefreshKind::nothing());
    let has_the_name = |name: &OsStr| ["Codex.exe", "ChatGPT.exe"].iter().any(|known| name.eq_ignore_ascii_case(known));
    let named: Vec<_> = system.processes().values().filter(|it| has_the_name(it.name())).map(|it| it.pid()).collect();
    let with_path = ProcessRefreshKind::nothing().with_exe(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&named), false, with_path);
    // Other programs have those names too. Only Codex Desktop carries a Codex among its resources.
    let mut paths = named.iter().filter_map(|pid| system.process(*pid)?.exe());
    Some(paths.any(|path| path.with_file_name("resources").join("codex.exe").is_file()))
}
