//! The lab's namespaces and environment, seen from outside.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Run, wine};
use crate::paths;
use crate::process::CommandExt;

/// The lab's own files. They are in memory, and no other lab sees them.
pub const SCRATCH: &str = "/run/lab";

/// Wine has shell folders only for the user who made the prefix, and file dialogs fail without them.
pub const USER: &str = "lab";

/// What a command keeps of the caller's environment, besides `QUIETHAND_*`.
const KEPT: &[&str] =
    &["CARGO_TARGET_DIR", "CI", "NO_COLOR", "RUSTUP_TOOLCHAIN", "RUST_BACKTRACE", "TERM", "WINEDEBUG"];

pub fn scratch(name: &str) -> PathBuf {
    PathBuf::from(SCRATCH).join(name)
}

pub fn runtime_folder() -> PathBuf {
    format!("/run/user/{}", rustix::process::getuid().as_raw()).into()
}

pub fn command(run: &Run, template: wine::Template) -> Result<Command> {
    namespaces().arg("true").read().context(
        "the lab needs Linux namespaces. In a container, run it privileged; on Ubuntu, \
         run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`",
    )?;
    let mut bwrap = namespaces();
    // A new /run also hides the sockets of the caller's own session.
    bwrap.args(["--tmpfs", "/run", "--ro-bind-try", "/run/systemd/resolve", "/run/systemd/resolve"]);
    bwrap.args(["--perms", "1777", "--tmpfs", "/tmp/.X11-unix", "--perms", "0700", "--dir"]).arg(runtime_folder());
    bwrap.env_clear().envs(environment()?);
    if !run.desktop.no_wine {
        wine::mount(&mut bwrap, template)?;
    }
    bwrap.arg("--chdir").arg(env::current_dir()?).arg(paths::xtask()).args(["lab", "session"]);
    bwrap.args(run.desktop.flags()).arg("--").args(&run.command);
    Ok(bwrap)
}

fn namespaces() -> Command {
    let mut bwrap = Command::new("bwrap");
    bwrap.args(["--unshare-pid", "--unshare-ipc", "--as-pid-1", "--die-with-parent"]);
    bwrap.args(["--dev-bind", "/", "/", "--proc", "/proc"]);
    bwrap
}

fn environment() -> Result<Vec<(OsString, OsString)>> {
    let in_real_home = |name, default| paths::variable(name).unwrap_or_else(|| paths::home().join(default)).into();
    let set: [(&str, OsString); _] = [
        ("PATH", paths::path_with(scratch("bin"))?),
        ("TMPDIR", paths::variable("TMPDIR").unwrap_or_else(|| scratch("tmp")).into()),
        ("HOME", scratch("home").into()),
        ("USER", USER.into()),
        ("LANG", "C.UTF-8".into()),
        ("XDG_RUNTIME_DIR", runtime_folder().into()),
        ("XDG_SESSION_TYPE", "x11".into()),
        ("CARGO_HOME", in_real_home("CARGO_HOME", ".cargo")),
        ("RUSTUP_HOME", in_real_home("RUSTUP_HOME", ".rustup")),
        (paths::CACHE_VARIABLE, paths::cache().into()),
    ];
    let is_kept = |name: &str| KEPT.contains(&name) || name.starts_with("QUIETHAND_");
    let kept = env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_kept));
    Ok(kept.chain(set.map(|(name, value)| (name.into(), value))).collect())
}
