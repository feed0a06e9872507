//! The three ways in which the person stops every action.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use quiethand_home::{Error, Home, Result, create_private_dir, write_private};
use quiethand_model::Seat;
use serde_json::json;

use super::hotkey::Hotkey;
use super::{Nexus, unix_seconds};

const HOLD: Duration = Duration::from_secs(120);
/// Where the system will not watch a folder: half of the 200 ms that the protocol allows.
const POLL: Duration = Duration::from_millis(100);
const COMPARED_BYTES: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stopped {
    #[error("the person pressed the emergency stop; actions are blocked for {} s more", left.as_secs() + 1)]
    Hotkey { left: Duration },
    #[error("the person ran `quiethand stop`; actions are blocked until they resume them")]
    Command,
    #[error("QUIETHAND_STOP is set; actions are blocked until quiethand starts without it")]
    Environment,
}

/// Clones share their latch.
#[derive(Clone)]
pub struct StopSwitch(Arc<Shared>);

struct Shared {
    nexus: PathBuf,
    /// Exists between `stop` and `resume`.
    marker: PathBuf,
    by_environment: bool,
    latch: Mutex<Latch>,
    /// From the first call of `watch`.
    hotkey: Mutex<Option<Arc<Hotkey>>>,
}

#[derive(Default)]
struct Latch {
    seen: Option<(SystemTime, Vec<u8>)>,
    /// Never moves back.
    until: Option<Instant>,
}

impl StopSwitch {
    /// Touches no file.
    pub fn new(home: &Home, nexus: &Nexus) -> Self {
        Self(Arc::new(Shared {
            nexus: nexus.folder.clone(),
            marker: home.state_root().join("stopped"),
            by_environment: quiethand_home::switch("QUIETHAND_STOP").unwrap_or(false),
            latch: Mutex::default(),
            hotkey: Mutex::default(),
        }))
    }

    /// Reads the files afresh, in a few microseconds.
    pub fn check(&self) -> std::result::Result<(), Stopped> {
        let left = self.0.read_latch();
        if self.0.by_environment {
            Err(Stopped::Environment)
        } else if self.0.marker.exists() {
            Err(Stopped::Command)
        } else if !left.is_zero() {
            Err(Stopped::Hotkey { left })
        } else {
            Ok(())
        }
    }

    pub fn stop(&self) -> Result<()> {
        self.0.marker.parent().map_or(Ok(()), create_private_dir)?;
        write_private(&self.0.marker, b"")
    }

    /// Undoes [`Self::stop`] alone. [`Self::check`] then says what still blocks.
    pub fn resume(&self) -> Result<()> {
        match fs::remove_file(&self.0.marker) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.map_err(Error::io("remove", &self.0.marker)),
        }
    }

    /// Until the last clone is dropped, latches every stop between checks, and holds the hotkey whenever no other
    /// process does. Returns at once; later calls do nothing.
    pub fn watch(&self, seat: Arc<dyn Seat>) {
        self.0.hotkey.lock().get_or_insert_with(|| {
            let (pressed, watched) = (Arc::downgrade(&self.0), Arc::downgrade(&self.0));
            let (nexus, watcher) = (self.0.nexus.clone(), seat.clone());
            std::thread::spawn(move || watch_stop_file(&watched, &nexus, &*watcher));
            let on_press = move || pressed.upgrade().iter().for_each(|shared| shared.press());
            Hotkey::contend(seat, self.0.nexus.clone(), on_press)
        });
    }

    /// Says so if, while we watch, no process holds the hotkey.
    pub fn warning(&self) -> Option<String> {
        self.0.hotkey.lock().as_ref()?.warning()
    }
}

/// A stop must hold even if its file is removed before the next action.
fn watch_stop_file(shared: &Weak<Shared>, nexus: &Path, seat: &dyn Seat) {
    let latch = || shared.upgrade().map(|shared| shared.read_latch());
    // Until some tool makes the folder, its parent is watched.
    let nearest = || nexus.ancestors().find(|folder| folder.is_dir()).unwrap_or(nexus);
    while latch().is_some() {
        let folder = nearest();
        if seat.await_change(folder, &|| latch().is_some() && nearest() == folder).is_err() {
            std::thread::sleep(POLL);
        }
    }
}

impl Shared {
    fn stop_file(&self) -> PathBuf {
        self.nexus.join("stop")
    }

    /// Takes in a new version of the stop file, and returns the time left.
    fn read_latch(&self) -> Duration {
        let mut latch = self.latch.lock();
        if let Ok(modified) = fs::metadata(self.stop_file()).and_then(|file| file.modified()) {
            let mut content = Vec::new();
            // A file that cannot be read still counts, by its time.
            let _ = File::open(self.stop_file()).and_then(|file| file.take(COMPARED_BYTES).read_to_end(&mut content));
            let version = Some((modified, content));
            if latch.seen != version {
                latch.seen = version;
                latch.hold_for(HOLD.saturating_sub(modified.elapsed().unwrap_or_default()));
            }
        }
        latch.until.map_or(Duration::ZERO, |until| until.saturating_duration_since(Instant::now()))
    }

    fn press(&self) {
        self.latch.lock().hold_for(HOLD);
        let (pid, at) = (std::process::id(), unix_seconds());
        let record =
            json!({"by": "quiethand", "pid": pid, "at": at, "hold_s": HOLD.as_secs(), "nonce": format!("{pid}-{at}")});
        // Written in place: on Windows, another tool that is reading the file would keep it from being replaced.
        let written = create_private_dir(&self.nexus).and_then(|()| {
            fs::write(self.stop_file(), record.to_string()).map_err(Error::io("write", &self.stop_file()))
        });
        if let Err(error) = written {
            eprintln!("quiethand has stopped, but could not tell other tools: {error}");
        }
    }
}

impl Latch {
    fn hold_for(&mut self, time: Duration) {
        self.until = self.until.max(Some(Instant::now() + time));
    }
}
