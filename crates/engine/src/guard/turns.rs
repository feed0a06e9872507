//! Taking turns: with other agents on one application, and with the person in its window.

use std::fs::{File, TryLockError};
use std::time::{Duration, SystemTime};

use quiethand_home::State;
use quiethand_model::Window;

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
        let folder = self.engine.config.home.state_dir(State::Locks)?;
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
            // So that a lock in use is never pruned.
            Ok(()) => Ok(file.set_modified(SystemTime::now()).map(|()| file)?),
            Err(TryLockError::Error(error)) => Err(error.into()),
            Err(TryLockError::WouldBlock) => {
                Err(Reason::Busy.because("another agent is acting on this application; try again"))
            }
        }
    }
}
