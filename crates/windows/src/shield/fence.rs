//! Keeps a window from the foreground by disabling it, which does not stop UI Automation.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::lifeline;
use super::notes::{Change, Note};
use crate::focus;
use crate::handle::Hwnd;

pub struct Fence(Hwnd);

impl Fence {
    /// `None` where it is not needed, or could not be undone.
    pub fn around(root: Hwnd) -> Option<Self> {
        (root.is_enabled() && !focus::is_in_front(root) && lifeline::attach()).then_some(Self(root))
    }

    /// Shut while `call` runs, for no longer than `limit`. Waits for the window's application.
    pub fn during<T>(self, limit: Duration, call: impl FnOnce() -> T) -> T {
        let (Self(root), note) = (self, Note::ours(Change::Fence));
        if note.put(root).is_none() {
            return call();
        }
        root.set_enabled(false);
        thread::scope(|scope| {
            let (_running, returned) = mpsc::channel::<()>();
            scope.spawn(move || {
                returned.recv_timeout(limit).ok();
                open(root, note);
            });
            call()
        })
    }
}

pub(super) fn open(root: Hwnd, note: Note) {
    note.settle(root, || root.set_enabled(true));
}
