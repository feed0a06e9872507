//! The person at the terminal, if there is one.

use std::io::{self, IsTerminal};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use quiethand_home::printable;
use quiethand_table::{Answer, Call, Cancel, Interface};

/// For a cancelled call to release keys and locks, and to report what it did.
const WIND_DOWN: Duration = Duration::from_secs(5);
const INTERRUPTED: i32 = 130;
/// The status line is rewritten with spaces, because not every Windows console knows escape codes.
const STATUS_WIDTH: usize = 72;

/// Fires on Ctrl+C or a request to terminate. Call it once.
pub fn interruption() -> Cancel {
    let cancel = Cancel::default();
    let fire = cancel.clone();
    on_interruption(move || {
        fire.cancel();
        thread::sleep(WIND_DOWN);
        std::process::exit(INTERRUPTED);
    });
    cancel
}

/// A hang-up is left as the parent set it, so that `nohup` works. Without a handler, the defaults stay.
#[cfg(unix)]
fn on_interruption(handler: impl Fn() + Send + 'static) {
    use signal_hook::consts::{SIGINT, SIGTERM};
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) {
        thread::spawn(move || signals.forever().for_each(|_| handler()));
    }
}

#[cfg(windows)]
fn on_interruption(handler: impl Fn() + Send + 'static) {
    let _ = ctrlc::set_handler(handler);
}

pub struct Terminal {
    /// Its thread is started only for a tool that can be cancelled.
    cancel: LazyLock<Cancel>,
    status_shown: AtomicBool,
    /// What the person types, from the first question on. `None` ends it.
    lines: Mutex<Option<Receiver<Option<String>>>>,
}

impl Terminal {
    pub fn new() -> Self {
        Self { cancel: LazyLock::new(interruption), status_shown: AtomicBool::new(false), lines: Mutex::default() }
    }

    fn clear_status(&self) {
        if self.status_shown.swap(false, Ordering::Relaxed) {
            eprint!("\r{:STATUS_WIDTH$}\r", "");
        }
    }

    fn read_lines(&self) -> Receiver<Option<String>> {
        let (typed, lines) = mpsc::channel();
        let cancelled = typed.clone();
        self.cancel.on_cancel(move || drop(cancelled.send(None)));
        thread::spawn(move || {
            let lines = io::stdin().lines().map_while(Result::ok).map(Some);
            lines.chain([None]).try_for_each(|line| typed.send(line))
        });
        lines
    }
}

impl Call for Terminal {
    fn interface(&self) -> Interface {
        Interface::CommandLine
    }

    fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    fn progress(&self, activity: &str) {
        if io::stderr().is_terminal() {
            self.status_shown.store(true, Ordering::Relaxed);
            eprint!("\r{:STATUS_WIDTH$.STATUS_WIDTH$}", printable(activity));
        }
    }

    fn ask(&self, question: &str, timeout: Duration) -> Answer {
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            return Answer::NoWayToAsk;
        }
        let mut lines = self.lines.lock();
        let lines = lines.get_or_insert_with(|| self.read_lines());
        // A late answer to an earlier question is not an answer to this one.
        if lines.try_iter().any(|line| line.is_none()) || self.cancel.is_cancelled() {
            return Answer::Dismissed;
        }
        self.clear_status();
        eprint!("{} [y/N] ", question.lines().map(printable).collect::<Vec<_>>().join("\n"));
        let answer = match lines.recv_timeout(timeout) {
            Ok(Some(line)) if ["y", "yes"].contains(&line.trim().to_lowercase().as_str()) => return Answer::Accepted,
            Ok(Some(_)) => return Answer::Declined,
            Err(RecvTimeoutError::Timeout) => Answer::TimedOut,
            Ok(None) | Err(RecvTimeoutError::Disconnected) => Answer::Dismissed,
        };
        eprintln!();
        answer
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.clear_status();
    }
}
