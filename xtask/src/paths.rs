//! Where the checkout, its build output and the lab's cache are.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// Names the cache. Every test group and every command in the lab finds it set.
pub const CACHE_VARIABLE: &str = "QUIETHAND_LAB_CACHE";

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the checkout")
}

/// This program. Cargo may replace the file while it runs, so the path is taken at the first call.
pub fn xtask() -> &'static Path {
    static PATH: LazyLock<PathBuf> = LazyLock::new(|| env::current_exe().expect("a running program has a path"));
    &PATH
}

pub fn target() -> PathBuf {
    checkout().join(variable("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// Outside the checkout, so that every clone shares what was installed.
pub fn cache() -> PathBuf {
    variable(CACHE_VARIABLE)
        .unwrap_or_else(|| variable("XDG_CACHE_HOME").unwrap_or_else(|| home().join(".cache")).join("quiethand-lab"))
}

pub fn home() -> PathBuf {
    env::home_dir().unwrap_or_else(env::temp_dir)
}

pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// `PATH`, with this folder first.
pub fn path_with(folder: PathBuf) -> Result<OsString, env::JoinPathsError> {
    env::join_paths([folder].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())))
}

pub fn find_program(name: &str) -> Option<PathBuf> {
    let extensions: &[&str] = if cfg!(windows) { &["exe", "cmd"] } else { &[""] };
    env::split_paths(&env::var_os("PATH")?)
        .flat_map(|folder| extensions.iter().map(move |extension| folder.join(name).with_extension(extension)))
        .find(|path| path.is_file())
}
