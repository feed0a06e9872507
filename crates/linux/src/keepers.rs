//! Copies of this program that outlive a call, each to hold one thing for as long as it is needed.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};

use crate::{atspi, clipboard, lifeline};

pub const CLIPBOARD: &str = "keep-clipboard";
pub const LIFELINE: &str = "keep-lifeline";
pub const CONNECTION: &str = "keep-connection";

pub fn command(job: &str) -> Command {
    let mut command = Command::new("/proc/self/exe");
    command.arg0("quiethand").arg(job).current_dir("/").stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    command
}

/// Call first in `main`. If this process was started as a keeper, does that job and gives the exit
/// code.
pub fn keep_if_asked() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    let outcome = match arguments.next()?.as_str() {
        CLIPBOARD => clipboard::keep(),
        CONNECTION => atspi::sending::keep(&arguments.collect::<Vec<_>>()),
        LIFELINE => lifeline::keep(arguments.next()?.parse().ok()?),
        _ => return None,
    };
    Some(outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}
