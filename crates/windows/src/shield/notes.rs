//! A note on each window that we have changed, so that another process can change it back.

use windows::core::{PCWSTR, w};

use crate::handle::Hwnd;

const PROPERTY: PCWSTR = w!("quiethand.changed");

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Veil,
    Fence,
    Pin,
}

const CHANGES: [Change; 3] = [Change::Veil, Change::Fence, Change::Pin];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Note {
    pub change: Change,
    /// The process that is to undo it.
    pub owner: u32,
}

impl Note {
    pub fn ours(change: Change) -> Self {
        Self { change, owner: std::process::id() }
    }

    pub fn on(hwnd: Hwnd) -> Option<Self> {
        let bits = hwnd.property(PROPERTY)?;
        Some(Self { change: *CHANGES.get(bits >> 32)?, owner: bits as u32 })
    }

    /// Comes before the change itself. It fails on a window with more rights, which is then left alone.
    pub fn put(self, hwnd: Hwnd) -> Option<()> {
        hwnd.set_property(PROPERTY, Some((self.change as usize) << 32 | self.owner as usize)).ok()
    }

    /// False once another process has taken the window over.
    pub fn holds_for(self, hwnd: Hwnd) -> bool {
        Self::on(hwnd).is_none_or(|note| note == self)
    }

    /// Undoes the change, and then takes the note off.
    pub fn settle(self, hwnd: Hwnd, undo: impl FnOnce()) {
        if self.holds_for(hwnd) {
            undo();
        }
        if Self::on(hwnd) == Some(self) {
            hwnd.set_property(PROPERTY, None).ok();
        }
    }
}
