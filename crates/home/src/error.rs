//! What can go wrong with a file of ours or of the user's.

use std::io;
use std::path::{Path, PathBuf};

use quiethand_table::Failure;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the user has no home folder; set QUIETHAND_HOME")]
    NoHome,
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{0}; make the state folder writable, or point QUIETHAND_HOME at another")]
    State(Box<Self>),
    #[error("{} is larger than the limit of {limit} bytes", path.display())]
    TooLarge { path: PathBuf, limit: u64 },
    #[error("{}, line {line}: {message}", path.display())]
    Invalid { path: PathBuf, line: usize, message: String },
}

impl Error {
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == io::ErrorKind::NotFound)
    }

    /// A fault at a byte offset of `text`, which was read from `path`.
    pub fn invalid(path: &Path, text: &str, offset: usize, message: impl Into<String>) -> Self {
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Self::Invalid { path: path.into(), line, message: message.into() }
    }

    /// For `map_err`: "cannot ACTION PATH: cause".
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.into(), cause }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = if matches!(error, Error::Invalid { .. }) { "invalid_file" } else { "file" };
        Self::failed(code, error.to_string())
    }
}
