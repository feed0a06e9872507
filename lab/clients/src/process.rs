//! Children that are run to their end, or that speak one JSON object a line.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, Write},
    process::{Child, Command, ExitStatus, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Instant,
};

use serde_json::Value;

use crate::PATIENCE;

/// Runs a program that must succeed, and gives its standard output.
#[track_caller]
pub fn printed(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?}: {}\n{stdout}\n{stderr}", output.status);
    stdout
}

/// Killed when dropped.
pub struct JsonProcess {
    child: Child,
    lines: Receiver<Value>,
    unclaimed: VecDeque<Value>,
}

impl JsonProcess {
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the program to start");
        let stdout = BufReader::new(child.stdout.take().expect("piped stdout"));
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            let values = stdout.lines().map_while(Result::ok).filter_map(|line| serde_json::from_str(&line).ok());
            values.into_iter().try_for_each(|value| sender.send(value))
        });
        Self { child, lines, unclaimed: VecDeque::new() }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn send(&mut self, message: &Value) {
        let stdin = self.child.stdin.as_mut().expect("open stdin");
        stdin.write_all(format!("{message}\n").as_bytes()).expect("the program to read its stdin");
    }

    /// Takes the first line that is `wanted`, and keeps the others for later.
    #[track_caller]
    pub fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unclaimed.iter().position(&wanted) {
            return self.unclaimed.remove(index).expect("a found line");
        }
        let deadline = Instant::now() + PATIENCE;
        loop {
            match self.next_line(deadline) {
                Some(line) if wanted(&line) => return line,
                Some(line) => self.unclaimed.push_back(line),
                None => panic!("the program ended without the awaited line: {:#?}", self.unclaimed),
            }
        }
    }

    /// Closes stdin and waits for the exit. Gives the lines that nobody took.
    #[track_caller]
    pub fn finish(mut self) -> (ExitStatus, Vec<Value>) {
        self.child.stdin = None;
        let deadline = Instant::now() + PATIENCE;
        while let Some(line) = self.next_line(deadline) {
            self.unclaimed.push_back(line);
        }
        (self.child.wait().expect("an exit status"), self.unclaimed.drain(..).collect())
    }

    /// Like [`Self::finish`], and requires success.
    #[track_caller]
    pub fn succeed(self) -> Vec<Value> {
        let (status, lines) = self.finish();
        assert!(status.success(), "{status}: {lines:#?}");
        lines
    }

    #[track_caller]
    fn next_line(&self, deadline: Instant) -> Option<Value> {
        match self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(line) => Some(line),
            Err(RecvTimeoutError::Disconnected) => None,
            Err(RecvTimeoutError::Timeout) => panic!("the program is stuck after: {:#?}", self.unclaimed),
        }
    }
}

impl Drop for JsonProcess {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
