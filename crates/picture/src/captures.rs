//! The folder for images that the command line was given no file for.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use quiethand_home::{Home, State, create_private_dir, write_private};
use quiethand_model::{ErrorKind, Result};

use crate::Format;

const MAX_FILES: usize = 32;
const LIFETIME: Duration = Duration::from_secs(600);

pub struct Captures {
    folder: PathBuf,
}

impl Captures {
    pub fn of(home: &Home) -> Self {
        Self { folder: home.state_path(State::Captures) }
    }

    /// Stores an encoded image, and returns its path.
    pub fn keep(&self, bytes: &[u8], format: Format) -> Result<PathBuf> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
        let path = self.folder.join(format!("{now}-{}.{}", std::process::id(), format.extension()));
        let written = create_private_dir(&self.folder).and_then(|()| write_private(&path, bytes));
        written.map_err(|error| ErrorKind::System.because(error.to_string()))?;
        self.prune();
        Ok(path)
    }

    /// Deletes all but the newest 32 files, and those older than 10 minutes.
    pub fn prune(&self) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files: Vec<_> =
            entries.filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file.path()))).collect();
        files.sort_unstable();
        for (newer, (written, path)) in files.iter().rev().enumerate() {
            if newer >= MAX_FILES || written.elapsed().unwrap_or_else(|ahead| ahead.duration()) > LIFETIME {
                // Another process may have been first, or a viewer may hold the file until next time.
                let _ = fs::remove_file(path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_newest_and_recent_captures_stay() {
        let folder = tempfile::tempdir().unwrap();
        let captures = Captures::of(&Home::at(folder.path()));
        let paths: Vec<_> = (0..40).map(|index| captures.keep(&[index], Format::Webp).unwrap()).collect();
        let old = SystemTime::now() - LIFETIME - Duration::from_secs(1);
        fs::File::options().write(true).open(&paths[20]).unwrap().set_modified(old).unwrap();
        captures.prune();
        let kept: Vec<_> = paths.iter().filter_map(|path| fs::read(path).ok()).flatten().collect();
        assert_eq!(kept, (8..40).filter(|&index| index != 20).collect::<Vec<u8>>());
    }
}
