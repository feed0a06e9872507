//! Turns the system's error codes into the model's errors.

use quiethand_model::{Error, ErrorKind, Result};
use windows::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_FILE_NOT_FOUND, ERROR_INVALID_MENU_HANDLE, ERROR_INVALID_WINDOW_HANDLE,
    ERROR_MENU_ITEM_NOT_FOUND, ERROR_NOT_ENOUGH_QUOTA, ERROR_PATH_NOT_FOUND, ERROR_TIMEOUT, WIN32_ERROR,
};

pub fn changed_meanwhile() -> Error {
    ErrorKind::System.because("a list changed while it was read; look again")
}

/// Toolkits differ in which state follows the mixed one.
pub fn mixed() -> Error {
    ErrorKind::Denied.because("the box is partly checked, and could go either way; click it, and see what it becomes")
}

pub fn gone() -> Error {
    ErrorKind::Gone.because("the window or control no longer exists; look again")
}

pub fn not_responding() -> Error {
    ErrorKind::NotResponding.because("the application is not responding; wait and try again")
}

pub fn unsupported(what: &str) -> Error {
    ErrorKind::Unsupported.because(format!("there is no background route to {what}"))
}

/// `attempt` completes "could not …".
pub fn from_system(attempt: &str, error: &windows::core::Error) -> Error {
    let (kind, advice) = match WIN32_ERROR::from_error(error) {
        Some(ERROR_INVALID_WINDOW_HANDLE | ERROR_INVALID_MENU_HANDLE | ERROR_MENU_ITEM_NOT_FOUND) => return gone(),
        // The quota is that of a message queue which nobody empties.
        Some(ERROR_TIMEOUT | ERROR_NOT_ENOUGH_QUOTA) => return not_responding(),
        Some(ERROR_ACCESS_DENIED) => {
            (ErrorKind::Denied, "; if it runs as administrator, start it without those rights")
        }
        Some(ERROR_FILE_NOT_FOUND | ERROR_PATH_NOT_FOUND) => (ErrorKind::NotFound, ""),
        _ => (ErrorKind::System, ""),
    };
    let cause = error.message();
    kind.because(format!("could not {attempt}: {} ({}){advice}", cause.trim().trim_end_matches('.'), error.code()))
}

/// The error of the call that this thread has just made.
pub fn last(attempt: &str) -> Error {
    from_system(attempt, &windows::core::Error::from_thread())
}

pub trait Attempt<T> {
    /// `attempt` completes "could not …".
    fn trying_to(self, attempt: &str) -> Result<T>;
}

impl<T> Attempt<T> for windows::core::Result<T> {
    fn trying_to(self, attempt: &str) -> Result<T> {
        self.map_err(|error| from_system(attempt, &error))
    }
}
