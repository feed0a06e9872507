//! Holding wakes back while the user's model router is down.

use std::time::Duration;

use crate::error::Result;
use crate::program;
use crate::relay::Relay;
use crate::room::Db;
use crate::room::wakes::{Route, WakeOutcome};
use crate::settings::{AgentSettings, LocalUrl};

pub const RECHECK: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Router {
    was_down: bool,
}

impl Router {
    /// Once for each outage, records the held wake and runs the start command.
    pub fn is_up(
        &mut self,
        relay: &Relay,
        settings: &AgentSettings,
        record: impl FnOnce(&Db) -> Result<i64>,
    ) -> Result<bool> {
        let Some(url) = settings.health_url.as_ref().filter(|url| !answers(url)) else {
            self.was_down = false;
            return Ok(true);
        };
        if !std::mem::replace(&mut self.was_down, true) {
            let mut detail = format!("{} is not healthy", url.origin());
            if !settings.start_command.is_empty() {
                detail += &match relay
                    .environment()
                    .users_command(&settings.start_command)
                    .and_then(|mut start| program::detach(&mut start))
                {
                    Ok(()) => "; start_command was run".into(),
                    Err(error) => format!("; {}", error.english),
                };
            }
            relay.settle_wake(relay.room()?.write(record)?, Route::None, WakeOutcome::Held, Some(&detail))?;
        }
        Ok(false)
    }
}

/// Neither a proxy nor a redirect may lead off this machine.
fn answers(url: &LocalUrl) -> bool {
    let client = ureq::Agent::config_builder().proxy(None).max_redirects(0).timeout_global(Some(PATIENCE)).build();
    client.new_agent().get(&url.0).call().is_ok()
}
