//! Each profile of a browser is an instance of its own.

use std::path::Path;

const FLAG: &str = "--user-data-dir=";

pub fn named_in<'a>(args: impl Iterator<Item = &'a String>) -> Option<&'a Path> {
    args.filter_map(|arg| arg.strip_prefix(FLAG)).last().map(Path::new)
}

/// The lock is a link to `HOST-PID`.
#[cfg(unix)]
pub fn is_used_by(profile: &Path, pid: u32, _is_only_instance: bool) -> bool {
    let holder = profile.join("SingletonLock").read_link();
    holder.is_ok_and(|holder| holder.to_string_lossy().ends_with(&format!("-{pid}")))
}

/// The lock exists while the profile is in use, and does not say by whom.
#[cfg(windows)]
pub fn is_used_by(profile: &Path, _pid: u32, is_only_instance: bool) -> bool {
    is_only_instance && profile.join("lockfile").exists()
}
