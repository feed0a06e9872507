//! Changes to several files, of which all are made or none.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use quiethand_home::{Error, create_private_dir};
use quiethand_table::Failure;
use tempfile::{NamedTempFile, TempPath};

use crate::{LEFT_ALONE, Result};

const ATTEMPTS: usize = 4;
const FILE_CHANGED: &str = "file_changed";
const MAX_FILE_BYTES: u64 = 512 << 20;
/// Starts the name of a program that was moved out of the way.
const RETIRED: &str = "retired-";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Settings,
    Program,
    Record,
}

/// `None` stands for no file.
pub struct Change {
    pub kind: Kind,
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    /// What is done to settings, in lines for the user.
    pub edits: Vec<String>,
}

pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && path.is_symlink() => {
            Err(Failure::failed("file", format!("{} is a link that leads nowhere; mend or delete it", path.display())))
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(file) if file.len() > MAX_FILE_BYTES => {
            Err(Error::TooLarge { path: path.into(), limit: MAX_FILE_BYTES }.into())
        }
        _ => Ok(Some(fs::read(path).map_err(Error::io("read", path))?)),
    }
}

impl Change {
    pub fn settings(path: &Path, before: Option<Vec<u8>>, after: Option<Vec<u8>>, edits: Vec<String>) -> Result<Self> {
        if before != after && fs::metadata(path).is_ok_and(|file| file.permissions().readonly()) {
            let (path, edits) = (path.display(), edits.join("; "));
            let message = format!("{path} is read-only; make it writable, or make these edits yourself: {edits}");
            return Err(Failure::refused(LEFT_ALONE, message));
        }
        Ok(Self { kind: Kind::Settings, path: path.into(), before, after, edits })
    }

    pub fn record(path: &Path, before: Option<Vec<u8>>, after: Option<Vec<u8>>) -> Self {
        Self { kind: Kind::Record, path: path.into(), before, after, edits: Vec::new() }
    }

    pub fn program(path: &Path, after: Option<Vec<u8>>) -> Result<Self> {
        Ok(Self { kind: Kind::Program, ..Self::record(path, read(path)?, after) })
    }

    pub fn is_needed(&self) -> bool {
        self.before != self.after
    }

    /// Writes through a link, never shows a reader half a file, and never writes over another program's change.
    fn replace(&self, expected: Option<&[u8]>, content: Option<&[u8]>) -> Result<()> {
        let path = fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone());
        let cannot_write = |cause| Error::io("write", &self.path)(cause);
        create_private_dir(path.parent().unwrap_or(&path))?;
        let draft = content.map(|content| self.draft(&path, content)).transpose().map_err(cannot_write)?;
        if read(&path)?.as_deref() != expected {
            let message = format!("another program has just changed {}", self.path.display());
            return Err(Failure::failed(FILE_CHANGED, message));
        }
        let change = || draft.as_ref().map_or_else(|| fs::remove_file(&path), |draft| fs::rename(draft, &path));
        Ok(self.freeing(&path, change).map_err(cannot_write)?)
    }

    /// The content in a file beside `path`, with the owner and the permissions that it is to have.
    fn draft(&self, path: &Path, content: &[u8]) -> io::Result<TempPath> {
        // `keep` takes off the mark by which Windows would put off writing it.
        let (mut file, draft) = NamedTempFile::new_in(path.parent().unwrap_or(path))?.keep()?;
        let draft = TempPath::try_from_path(draft)?;
        file.write_all(content)?;
        file.sync_all()?;
        #[cfg(unix)]
        if self.kind == Kind::Program {
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        }
        if let (Kind::Settings, Ok(old)) = (self.kind, fs::metadata(path)) {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away, and only root can have taken another's.
                fchown(&file, Some(old.uid()), Some(old.gid())).ok();
            }
            file.set_permissions(old.permissions())?;
        }
        Ok(draft)
    }

    /// Windows lets a running program be renamed, but neither replaced nor deleted.
    fn freeing(&self, path: &Path, change: impl Fn() -> io::Result<()>) -> io::Result<()> {
        match change() {
            Err(_) if self.kind == Kind::Program && path.exists() => {
                let retired =
                    tempfile::Builder::new().prefix(RETIRED).tempdir_in(path.parent().unwrap_or(path))?.keep();
                fs::rename(path, retired.join(path.file_name().unwrap_or_default()))?;
                change().or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
            }
            changed => changed,
        }
    }
}

/// Makes the changes in order, then takes the last step. If any of that fails, puts the files back.
pub fn commit(changes: &[Change], last_step: impl FnOnce() -> Result<()>) -> Result<()> {
    let mut made = Vec::new();
    let outcome = changes.iter().try_for_each(|change| {
        change.replace(change.before.as_deref(), change.after.as_deref()).map(|()| made.push(change))
    });
    outcome.and_then(|()| last_step()).map_err(|failure| {
        let faults = made
            .iter()
            .rev()
            .filter_map(|change| change.replace(change.after.as_deref(), change.before.as_deref()).err());
        let faults: Vec<_> = faults.map(|fault| fault.message).collect();
        let ending = match faults.as_slice() {
            [] => "nothing was changed".to_owned(),
            _ => format!("not all could be put back: {}", faults.join("; ")),
        };
        Failure { message: format!("{}; {ending}", failure.message), ..failure }
    })
}

/// Plans again when a running client has saved its settings in the meantime.
pub fn retrying<T>(run: impl Fn() -> Result<T>) -> Result<T> {
    let again =
        |outcome: Result<T>, _| outcome.or_else(|fault| if fault.code == FILE_CHANGED { run() } else { Err(fault) });
    (1..ATTEMPTS).fold(run(), again)
}

/// Deletes the retired programs in `own_folder` that have stopped running, then those of `folders` that are empty.
pub fn tidy(own_folder: &Path, folders: &BTreeSet<PathBuf>) {
    for entry in fs::read_dir(own_folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(RETIRED) {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
    for folder in folders.iter().rev() {
        fs::remove_dir(folder).ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rollback_restores_only_the_files_that_nobody_has_written_to_since() {
        let folder = tempfile::tempdir().unwrap();
        let [quiet, busy] = ["quiet", "busy"].map(|name| folder.path().join(name));
        let changes = [&quiet, &busy].map(|path| {
            fs::write(path, "old").unwrap();
            Change::record(path, Some("old".into()), Some("ours".into()))
        });
        let failing = || fs::write(&busy, "theirs").ok().map_or(Ok(()), |()| Err(Failure::usage("the last step")));
        assert!(commit(&changes, failing).unwrap_err().message.contains("not all could be put back"));
        assert_eq!([quiet, busy].map(|path| fs::read_to_string(path).unwrap()), ["old", "theirs"]);
    }
}
