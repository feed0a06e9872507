//! Whether actions may go on, and the signs and locks that go with acting.

use std::time::Duration;

use quiethand_model::{Deadline, Held, Window};
use quiethand_policy::{LockError, Nexus, StopSwitch};
use quiethand_table::Reply;
use serde_json::json;

use crate::refusal::{Reason, Result};
use crate::turn::{Engine, Turn};

const INDICATOR_LINGER: Duration = Duration::from_millis(1_600);

impl Engine {
    /// What is shared with the other tools on this PC.
    fn shared(&self) -> Result<&(Nexus, StopSwitch)> {
        let no_home =
            || Reason::Unavailable.because("the user has no home folder, where the emergency stop lives; set HOME");
        let folder = self.around.user_folder.as_ref().ok_or_else(no_home)?;
        Ok(self.shared.get_or_init(|| {
            let nexus = Nexus::in_home(folder);
            let switch = StopSwitch::new(&self.config.home, &nexus);
            (nexus, switch)
        }))
    }

    /// Listens for the emergency stop from now on.
    pub fn watch_for_stop(&self) {
        if let (Ok((_, switch)), false) = (self.shared(), self.config.read_only) {
            switch.watch(self.config.backend.seat.clone());
        }
    }
}

impl Turn<'_> {
    pub fn may_act(&self) -> Result<()> {
        self.engine.rules()?;
        if self.engine.config.read_only {
            return Err(Reason::ReadOnly.because("quiethand runs with --read-only, so it only looks"));
        }
        self.engine.watch_for_stop();
        self.may_go_on()
    }

    /// Asked before each thing that is sent, and on every turn of the wait loop.
    pub fn may_go_on(&self) -> Result<()> {
        self.still_wanted()?;
        self.engine.shared()?.1.check().map_err(|stopped| Reason::Stopped.because(stopped.to_string()))
    }

    /// Says so if nothing would hear the emergency hotkey.
    pub fn stop_warning(&self) -> Option<String> {
        self.engine.shared().ok()?.1.warning()
    }

    pub fn set_stopped(&self, stopped: bool) -> Result<Reply> {
        let (_, switch) = self.engine.shared()?;
        if stopped { switch.stop() } else { switch.resume() }?;
        let block = switch.check().err().map(|stopped| stopped.to_string());
        let text = block.clone().unwrap_or_else(|| "actions are allowed".to_owned());
        Ok(Reply::new(text, json!({ "stopped": block.is_some(), "reason": block })))
    }

    pub fn indicate(&self, window: &Window) {
        if self.engine.around.indicator && !window.private {
            self.backend().seat.indicate(window, INDICATOR_LINGER);
        }
    }

    pub fn lock_foreground(&self) -> Result<Held> {
        let (nexus, _) = self.engine.shared()?;
        let deadline = Deadline::after(Nexus::PATIENCE);
        let lock = nexus.lock_foreground(&*self.backend().seat, "real input", deadline, || self.may_go_on().is_ok());
        self.may_go_on()?;
        match lock {
            Ok(lock) => Ok(Box::new(lock)),
            Err(busy @ LockError::Busy { .. }) => Err(Reason::Busy.because(busy.to_string())),
            Err(fault) => Err(Reason::System.because(fault.to_string())),
        }
    }
}
