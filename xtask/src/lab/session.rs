//! The lab's first process: it starts the desktop, runs the command, and collects orphans as any init must.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitCode, ExitStatus};

use anyhow::{Context, Result};
use rustix::process::{Pid, WaitOptions};

use super::daemon::Daemon;
use super::sandbox::{SCRATCH, scratch};
use super::{Run, wine};
use crate::process::{self, CommandExt};

/// Far above the numbers that real displays take, and so also how many labs can run at once.
const DISPLAYS: std::ops::Range<u32> = 200..264;

pub fn serve(run: &Run) -> Result<ExitCode> {
    for folder in ["bin", "home", "logs", "tmp"] {
        fs::create_dir_all(scratch(folder))?;
    }
    let mut environment = vec![("DISPLAY", start_display()?)];
    if !run.desktop.no_compositor {
        Daemon::new("xcompmgr", &["-a"], &environment)?.start()?;
    }
    environment.push(("DBUS_SESSION_BUS_ADDRESS", start_buses(&environment)?));
    Daemon::new("openbox", &["--sm-disable", "--startup", "echo ready"], &environment)?.announce()?;
    if !run.desktop.no_wine {
        wine::start(&mut environment)?;
    }
    let mut command = run.bare_command();
    let child = command.envs(environment).spawn().with_context(|| command.cannot_start())?;
    reap_until(&child).map(process::exit_code)
}

/// Labs share the abstract socket names, so a server refuses a number that another has taken.
fn start_display() -> Result<String> {
    let start = |number| {
        let name = format!(":{number}");
        let args = [&name, "-displayfd", "1", "-nopn", "-noreset", "-nolisten", "tcp", "-screen", "0", "1920x1080x24"];
        Daemon::new("Xvfb", &args, &[])?.announce().map(|_| name)
    };
    DISPLAYS.skip(1).fold(start(DISPLAYS.start), |started, number| started.or_else(|_| start(number)))
}

/// Starts the session bus, which starts the accessibility bus when asked for its address.
fn start_buses(environment: &[(&str, String)]) -> Result<String> {
    let listen = format!("--address=unix:path={SCRATCH}/bus");
    let args = ["--session", "--nofork", "--print-address", &listen];
    let address = Daemon::new("dbus-daemon", &args, environment)?.announce()?;
    let bus = format!("--bus={address}");
    let ask = [&bus, "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress"];
    Daemon::new("dbus-send", &ask, environment)?.finish()?;
    Ok(address)
}

fn reap_until(command: &Child) -> Result<ExitStatus> {
    loop {
        if let Some((pid, status)) = rustix::process::wait(WaitOptions::empty())?
            && pid == Pid::from_child(command)
        {
            return Ok(ExitStatus::from_raw(status.as_raw()));
        }
    }
}
