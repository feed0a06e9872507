//! Keeps a menu or drop-down list out of the person's sight, which otherwise opens above every other window.
//!
//! With a window region of one pixel it works as ever, but the rest of it neither shows nor takes clicks.

use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use super::notes::{Change, Note};
use super::{lifeline, lookout};
use crate::handle::{Hwnd, Shape};
use crate::seat;

/// How often a veiled window is checked on.
const VIGIL: Duration = Duration::from_millis(20);

pub fn is_veiled(hwnd: Hwnd) -> bool {
    hwnd.shape() == Shape::Dot
}

/// A thread that waits to veil one window, and then tends it. Setting a region waits for the window's application.
pub(super) struct Hand(Sender<Hwnd>);

impl Hand {
    pub fn new() -> Self {
        let (sender, popups) = mpsc::channel::<Hwnd>();
        thread::spawn(move || {
            let note = Note::ours(Change::Veil);
            let popup = popups.recv().ok()?;
            note.put(popup)?;
            popup.set_dot_shape(true);
            // Another hand may have finished with the window meanwhile.
            note.put(popup);
            lifeline::attach();
            tend(popup, note);
            Some(())
        });
        Self(sender)
    }

    pub fn veil(self, popup: Hwnd) {
        self.0.send(popup).ok();
    }
}

/// Lifts the veil once the window is no longer ours to use, or the person turns to its application.
pub(super) fn tend(popup: Hwnd, note: Note) {
    let is_of_application = |hwnd: Option<Hwnd>| hwnd.is_some_and(|hwnd| hwnd.pid() == popup.pid());
    let is_persons = || {
        (is_of_application(Hwnd::foreground()) || is_of_application(seat::cursor().ok().and_then(Hwnd::at)))
            && seat::is_person_busy()
    };
    let is_in_use = || popup.may_float() && (popup.is_visible() || lookout::watches(popup.pid()));
    while note.holds_for(popup) && is_veiled(popup) && is_in_use() && !is_persons() {
        thread::sleep(VIGIL);
    }
    lift(popup, note);
}

fn lift(popup: Hwnd, note: Note) {
    note.settle(popup, || {
        if is_veiled(popup) {
            popup.set_dot_shape(false);
        }
    });
}

/// For real input, which would pass through. Waits for the application.
pub fn lift_all(pid: u32) {
    for popup in Hwnd::top_level().into_iter().filter(|hwnd| hwnd.pid() == pid) {
        Note::on(popup).filter(|note| note.change == Change::Veil).inspect(|&note| lift(popup, note));
    }
}
