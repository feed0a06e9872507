//! The built program, run in a cleared environment.

mod command_line;
mod install;
#[cfg(target_os = "linux")]
mod limits;
mod mcp;
mod relay;

use std::path::Path;
use std::process::Command;

fn quiethand(home: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_quiethand"));
    command.env_clear().envs(["QUIETHAND_HOME", "HOME", "USERPROFILE"].map(|name| (name, home))).current_dir(home);
    command.envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
    command
}
