//! Taking turns: with other agents on one application, and with the person in its window.

use std::fs::{File, TryLockError};
use std::time::Duration;

use quiethand_home::Entry;
use quiethand_model::Window;

use crate::act::report::Report;
use crate::refusal::{Reason, Result};
use crate::session::{open_shared, remove_older_than};
use crate::turn::Turn;
use crate::watch::{Progress, Watch};

/// Longer than a step with default timeouts holds the lock.
const LOCK_PATIENCE: Duration = Duration::from_secs(15);
const LOCK_FILE_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

impl Turn<'_> {
    /// Gives the application's lock. While it is held, no other agent's effect can pass for ours.
    pub fn begin_action(&self, window: &Window) -> Result<File> {
        self.await_leave(window)?;
        self.lock(window)
    }

    /// Until the stop, the policy and the person all allow an action.
    pub fn await_leave(&self, window: &Window) -> Result<()> {
        self.may_act()?;
        self.admit(window)?;
        if window.front && !window.private && self.backend().seat.idle_time().is_ok() {
            self.await_idle()?;
        }
        Ok(())
    }

    pub fn lock(&self, window: &Window) -> Result<File> {
        let folder = self.engine.config.home.state_dir("locks")?;
        let path = folder.join(window.pid.to_string());
        if !path.exists() {
            remove_older_than(&folder, LOCK_FILE_LIFETIME)?;
        }
        let file = open_shared(&path)?;
        let locked = Watch::new(self).until(LOCK_PATIENCE, |_| {
            let locked = file.try_lock();
            let progress = Progress::done_if(!matches!(locked, Err(TryLockError::WouldBlock)));
            (locked, progress)
        });
        self.may_go_on()?;
        match locked {
            Ok(()) => Ok(file),
            Err(TryLockError::Error(error)) => Err(error.into()),
            Err(TryLockError::WouldBlock) => {
                Err(Reason::Busy.because("another agent is acting on this application; try again"))
            }
        }
    }

    /// Notes an action or refusal in the journal. The step stands whether or not that works.
    pub fn record(&self, executable: &str, report: &Report) {
        let verdict = &report.verdict;
        let _ = self.engine.config.home.journal().append(&Entry {
            executable: executable.to_owned(),
            techniques: verdict.techniques.iter().map(|technique| (*technique).to_owned()).collect(),
            error: verdict.reason.map(|reason| <&str>::from(reason).to_owned()),
            ms: report.ms,
            foreground: verdict.foreground_taken,
            ..Entry::now(report.kind, verdict.outcome.into())
        });
    }
}
