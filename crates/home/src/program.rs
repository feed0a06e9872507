//! Running a program for a limited time.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use shared_child::SharedChild;

use crate::{Error, Result};

const MAX_OUTPUT_BYTES: u64 = 64 << 20;
const MAX_COMPLAINT_CHARACTERS: usize = 300;

pub struct Ran {
    child: Arc<SharedChild>,
    /// Absent if it is still running.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    stderr: String,
}

impl Ran {
    /// Output goes to files, since a pipe stays open for as long as anything that the program started.
    pub fn within(command: &mut Command, limit: Duration) -> Result<Self> {
        let program = PathBuf::from(command.get_program());
        let mut run = || {
            let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
            let child = Arc::new(SharedChild::spawn(command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?))?);
            let (exited, exit) = mpsc::channel();
            let awaited = child.clone();
            thread::spawn(move || exited.send(awaited.wait()));
            let status = exit.recv_timeout(limit).ok().transpose()?;
            Ok(Self { child, status, stdout: text_of(stdout)?, stderr: text_of(stderr)? })
        };
        run().map_err(Error::io("run", &program))
    }

    pub fn kill(&self) {
        self.child.kill().ok();
    }

    /// What went wrong, if anything did.
    pub fn complaint(&self) -> Option<String> {
        let Some(status) = self.status else { return Some("the program did not end in time".into()) };
        let last_line = [&self.stderr, &self.stdout].into_iter().find_map(|text| text.trim_end().lines().last());
        let last_line: String = last_line.unwrap_or_default().chars().take(MAX_COMPLAINT_CHARACTERS).collect();
        (!status.success()).then(|| format!("{status}: {last_line}"))
    }
}

/// The output of a program that must succeed.
pub fn output_of(command: &mut Command, limit: Duration) -> Result<String> {
    let ran = Ran::within(command, limit)?;
    ran.kill();
    match ran.complaint() {
        Some(complaint) => Err(Error::io("run", command.get_program().as_ref())(std::io::Error::other(complaint))),
        None => Ok(ran.stdout),
    }
}

fn text_of(mut file: File) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
