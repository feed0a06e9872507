//! The Windows backend. Standard controls are read and driven by their own messages, and
//! everything else through UI Automation.

#![cfg(windows)]
#![allow(unsafe_code)]

mod actions;
mod arrange;
mod caption;
mod capture;
mod clipboard;
mod content;
mod controls;
mod error;
mod events;
mod focus;
mod foreground;
mod handle;
mod inventory;
mod key;
mod keys;
mod launch;
mod menu;
mod notifications;
mod ocr;
mod pointer;
mod quirks;
mod scroll;
mod seat;
mod sent;
mod session;
mod shield;
mod streams;
mod system;
#[cfg(test)]
mod tests;
mod tk;
mod tree;
mod uia;
mod worker;

use std::sync::Arc;

use quiethand_model::Backend;
use windows::Win32::System::Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SetErrorMode};

pub use self::shield::keep_if_asked;
pub use self::streams::keep_streams_from_children;

/// Whether this process runs above an ordinary user's integrity level.
pub fn is_elevated() -> bool {
    const HIGH_INTEGRITY: u32 = 0x3000;
    handle::Process::inspect(std::process::id()).and_then(|process| process.integrity()) >= Some(HIGH_INTEGRITY)
}

pub fn backend() -> Backend {
    handle::become_dpi_aware();
    // SAFETY: takes no pointers. Otherwise a drive that is not ready would show the person a message box.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS) };
    Backend {
        system: Arc::new(system::Desktop::default()),
        content: Arc::new(content::Contents::default()),
        launcher: Arc::new(launch::Shell),
        seat: Arc::new(seat::Console::default()),
    }
}
