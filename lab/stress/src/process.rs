//! Measuring and killing a process that a test has started.

use std::fs;

use anyhow::{Context, Result};
use quiethand_conformance::wait_until;
use rustix::process::{Pid, Signal, kill_process};

#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// Resident, without the program's own code.
    pub kilobytes: u64,
    pub threads: u64,
    pub descriptors: u64,
}

impl Footprint {
    pub fn of(pid: u32) -> Result<Self> {
        let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
        let descriptors = fs::read_dir(format!("/proc/{pid}/fd"))?.count() as u64;
        Ok(Self { kilobytes: number(&status, "RssAnon:")?, threads: number(&status, "Threads:")?, descriptors })
    }
}

/// How often its threads have gone to sleep, and the milliseconds for which they have run.
pub fn wakeups(pid: u32) -> Result<(u64, u64)> {
    let (mut sleeps, mut nanoseconds) = (0, 0);
    for thread in fs::read_dir(format!("/proc/{pid}/task"))? {
        let read = |name| thread.as_ref().ok().and_then(|thread| fs::read_to_string(thread.path().join(name)).ok());
        if let Some((status, times)) = read("status").zip(read("schedstat")) {
            sleeps += number(&status, "voluntary_ctxt_switches:")?;
            nanoseconds += number(&times, "")?;
        }
    }
    Ok((sleeps, nanoseconds / 1_000_000))
}

fn number(lines: &str, label: &str) -> Result<u64> {
    let word = lines.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next());
    Ok(word.with_context(|| format!("/proc has no {label}"))?.parse()?)
}

fn signal(pid: u32, signal: Signal) -> Result<()> {
    Ok(kill_process(Pid::from_raw(pid.try_into()?).context("no process")?, signal)?)
}

pub fn kill(pid: u32) -> Result<()> {
    signal(pid, Signal::KILL)
}

/// Kills it at a moment when `holds` is true, however brief: it is halted for a second look.
pub fn kill_while(pid: u32, what: &str, holds: impl Fn() -> Result<bool>) -> Result<()> {
    let is_halted = || Ok(fs::read_to_string(format!("/proc/{pid}/status"))?.contains("State:\tT"));
    wait_until(what, || {
        if !holds()? {
            return Ok(false);
        }
        signal(pid, Signal::STOP)?;
        wait_until("the process to halt", is_halted)?;
        let is_caught = holds()?;
        signal(pid, if is_caught { Signal::KILL } else { Signal::CONT })?;
        Ok(is_caught)
    })
}
