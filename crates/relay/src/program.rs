//! Starting a program that is to outlive us.

use std::path::Path;
use std::process::{Child, Command};
use std::thread;

use crate::error::{Result, io};

pub fn detach(command: &mut Command) -> Result<()> {
    let mut child = spawn_apart(command).map_err(io("run", Path::new(command.get_program())))?;
    thread::spawn(move || child.wait());
    Ok(())
}

#[cfg(unix)]
fn spawn_apart(command: &mut Command) -> std::io::Result<Child> {
    std::os::unix::process::CommandExt::process_group(command, 0).spawn()
}

/// Clients run us in a job that ends with them. One that forbids leaving it still lets the program start.
#[cfg(windows)]
fn spawn_apart(command: &mut Command) -> std::io::Result<Child> {
    use std::os::windows::process::CommandExt;

    use crate::environment::CREATE_NO_WINDOW;
    const CREATE_BREAKAWAY_FROM_JOB: u32 = 0x0100_0000;

    let apart = command.creation_flags(CREATE_NO_WINDOW | CREATE_BREAKAWAY_FROM_JOB).spawn();
    apart.or_else(|_| command.creation_flags(CREATE_NO_WINDOW).spawn())
}
