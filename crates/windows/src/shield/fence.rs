//! Keeps a window from the foreground by disabling it, which does not stop UI Automation.

use super::lifeline;
use super::notes::{Change, Note};
use crate::focus;
use crate::handle::Hwnd;

/// Both making and dropping it wait for the window's application.
pub struct Fence(Hwnd);

impl Fence {
    /// Does the slow part ahead. Gives whether a fence could be undone.
    pub fn prepare() -> bool {
        lifeline::attach()
    }

    /// `None` where it is not needed, or could not be undone.
    pub fn around(root: Hwnd) -> Option<Self> {
        if !root.is_enabled() || focus::is_in_front(root) || !Self::prepare() {
            return None;
        }
        Note::ours(Change::Fence).put(root)?;
        root.set_enabled(false);
        Some(Self(root))
    }
}

impl Drop for Fence {
    fn drop(&mut self) {
        open(self.0, Note::ours(Change::Fence));
    }
}

pub(super) fn open(root: Hwnd, note: Note) {
    note.settle(root, || root.set_enabled(true));
}
