//! Ctrl+Alt+Shift+Esc: one process holds it and says so in `stop.owner`; the others stand by.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak, mpsc};
use std::time::Duration;

use parking_lot::Mutex;
use quiethand_home::{create_private_dir, write_private};
use quiethand_model::{Error, Seat};
use serde_json::{Value, json};

use super::unix_seconds;

const HEARTBEAT: Duration = Duration::from_secs(3);
/// A holder that missed three heartbeats is gone.
const STALE_SECONDS: f64 = 9.0;
const OWNER_FILE: &str = "stop.owner";

pub(super) struct Hotkey {
    nexus: PathBuf,
    /// Why our last try failed.
    refusal: Mutex<Option<Error>>,
    /// Dropping it ends the thread, which lets go of the hotkey.
    _running: mpsc::Sender<()>,
}

pub(super) fn is_held(nexus: &Path) -> bool {
    let record = fs::read(nexus.join(OWNER_FILE)).unwrap_or_default();
    let heartbeat = serde_json::from_slice::<Value>(&record).unwrap_or_default()["ts"].as_f64();
    heartbeat.is_some_and(|time| (unix_seconds() - time).abs() < STALE_SECONDS)
}

impl Hotkey {
    pub fn contend(
        seat: Arc<dyn Seat>,
        nexus: PathBuf,
        on_press: impl Fn() + Clone + Send + Sync + 'static,
    ) -> Arc<Self> {
        let (running, ended) = mpsc::channel();
        let hotkey = Arc::new(Self { nexus, refusal: Mutex::default(), _running: running });
        let weak = Arc::downgrade(&hotkey);
        std::thread::spawn(move || {
            let mut held = None;
            while let Some(hotkey) = weak.upgrade() {
                held.take_if(|(_, is_heard): &mut (_, Weak<_>)| is_heard.strong_count() == 0);
                if held.is_none() {
                    let listener = Arc::new(on_press.clone());
                    let is_heard = Arc::downgrade(&listener);
                    let tried = seat.hold_hotkey(Box::new(move || listener()));
                    *hotkey.refusal.lock() = tried.as_ref().err().cloned();
                    held = tried.ok().map(|hold| (hold, is_heard));
                }
                if held.is_some() {
                    hotkey.announce();
                }
                drop(hotkey);
                let _ = ended.recv_timeout(HEARTBEAT);
            }
        });
        hotkey
    }

    pub fn warning(&self) -> Option<String> {
        let refusal = self.refusal.lock().clone()?;
        (!is_held(&self.nexus))
            .then(|| format!("no tool holds the emergency stop Ctrl+Alt+Shift+Esc ({refusal}); `quiethand stop` works"))
    }

    /// A missed heartbeat costs only a warning in other tools, and the next one comes in 3 s.
    fn announce(&self) {
        let record = json!({"pid": std::process::id(), "version": env!("CARGO_PKG_VERSION"), "ts": unix_seconds()});
        let _ = create_private_dir(&self.nexus)
            .and_then(|()| write_private(&self.nexus.join(OWNER_FILE), record.to_string().as_bytes()));
    }
}
