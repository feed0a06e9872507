//! Small safe wrappers around the system's handles.

mod dpi;
mod folder;
mod hmenu;
mod hwnd;
mod message;
mod ports;
mod process;
mod pump;
mod record;
mod remote;
mod shape;

pub use dpi::{DpiContext, Monitor, become_dpi_aware};
pub use folder::FolderWatch;
pub use hmenu::{Hmenu, MenuItem};
pub use hwnd::{Hwnd, rect_from};
pub use message::{HANDLER_PATIENCE, Posted, pack, post_all, send_all};
pub use ports::listening_ports;
pub use process::{Process, ancestors};
pub use pump::{OwnWindow, Pump};
#[cfg(test)]
pub use record::Layout;
pub use record::{CAPACITY, Field};
pub use remote::{Argument, Remote, Reply};
pub use shape::Shape;

/// The text before the first null.
pub fn until_null(units: &[u16]) -> String {
    String::from_utf16_lossy(units.split(|&unit| unit == 0).next().unwrap_or_default())
}

pub fn null_terminated(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}
