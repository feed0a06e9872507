//! A note on each window that we have changed, so that another process can change it back.

use windows::core::{PCWSTR, w};

use crate::handle::Hwnd;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Veil,
    Fence,
    Pin,
}

impl Change {
    pub const ALL: [Self; 3] = [Self::Veil, Self::Fence, Self::Pin];

    fn property(self) -> PCWSTR {
        match self {
            Self::Veil => w!("quiethand.veil"),
            Self::Fence => w!("quiethand.fence"),
            Self::Pin => w!("quiethand.pin"),
        }
    }

    pub fn note_on(self, hwnd: Hwnd) -> Option<Note> {
        Some(Note { change: self, owner: hwnd.property(self.property())? as u32 })
    }
}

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

    pub fn is_on(self, hwnd: Hwnd) -> bool {
        self.change.note_on(hwnd) == Some(self)
    }

    /// Comes before the change itself. It fails on a window with more rights, which is then left alone.
    pub fn put(self, hwnd: Hwnd) -> Option<()> {
        hwnd.set_property(self.change.property(), Some(self.owner as usize)).ok()
    }

    /// Undoes the change and then takes the note off, unless another process has taken the window over.
    pub fn settle(self, hwnd: Hwnd, undo: impl FnOnce()) {
        if self.change.note_on(hwnd).is_none_or(|note| note == self) {
            undo();
        }
        if self.is_on(hwnd) {
            hwnd.set_property(self.change.property(), None).ok();
        }
    }
}
