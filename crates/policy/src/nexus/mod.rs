//! Two protocols shared with other desktop tools, through files in `~/.nexus`. Their formats are NexusWindows's.

mod foreground;
mod hotkey;
mod stop;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{SystemTime, UNIX_EPOCH};

use quiethand_home::{Error, Result};

pub use self::foreground::{ForegroundLock, LockError};
pub use self::stop::{StopSwitch, Stopped};

/// Make one for the process, and clone it.
#[derive(Clone, Debug)]
pub struct Nexus {
    folder: PathBuf,
    /// An `fcntl` lock does not keep out the holder's other threads, and ends when any of them closes the file.
    foreground_taken: Arc<AtomicBool>,
}

impl Nexus {
    /// Touches no file.
    pub fn locate() -> Result<Self> {
        Ok(Self::in_home(&std::env::home_dir().ok_or(Error::NoHome)?))
    }

    pub fn in_home(home: &Path) -> Self {
        Self::at(home.join(".nexus"))
    }

    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), foreground_taken: Arc::default() }
    }

    /// Whether some process says that it holds the emergency stop's hotkey.
    pub fn is_hotkey_held(&self) -> bool {
        hotkey::is_held(&self.folder)
    }
}

fn unix_seconds() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}
