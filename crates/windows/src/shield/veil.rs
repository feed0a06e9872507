//! Keeps a menu or drop-down list out of the person's sight, which otherwise opens above every other window.
//!
//! With a window region of one pixel it works as ever, but the rest of it neither shows nor takes clicks. One that is
//! still open when the call ends is moved beyond the displays. That needs no undoing, since a menu is placed anew
//! each time that it opens.

use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use quiethand_model::{Deadline, Point};

use super::notes::{Change, Note};
use super::{lifeline, lookout};
use crate::handle::{HANDLER_PATIENCE, Hwnd, Shape};
use crate::{seat, worker};

/// How often a veiled window is checked on.
const VIGIL: Duration = Duration::from_millis(20);
const FAR_AWAY: i32 = -20_000;

pub(super) fn is_veiled(hwnd: Hwnd) -> bool {
    hwnd.shape() == Shape::Dot
}

pub(super) fn is_far_away(hwnd: Hwnd) -> bool {
    hwnd.rect().y <= FAR_AWAY / 2
}

/// A thread that waits to veil one window, and then tends it. Setting a region waits for the window's application.
pub(super) struct Hand(Sender<Hwnd>);

impl Hand {
    pub fn new() -> Self {
        let (sender, popups) = mpsc::channel::<Hwnd>();
        thread::spawn(move || {
            let note = Note::ours(Change::Veil);
            let popup = popups.recv().ok()?;
            lifeline::attach().then(|| note.put(popup))??;
            popup.set_dot_shape(true);
            while is_veiled(popup) && lookout::watches(popup.pid()) && !is_wanted_in_sight(popup) {
                // Another hand may have finished with the window, and taken the note off.
                note.put(popup);
                thread::sleep(VIGIL);
            }
            lift(popup, note);
            Some(())
        });
        Self(sender)
    }

    pub fn veil(self, popup: Hwnd) {
        self.0.send(popup).ok();
    }
}

/// The person has turned to its application.
fn is_wanted_in_sight(popup: Hwnd) -> bool {
    let is_of_application = |hwnd: Option<Hwnd>| hwnd.is_some_and(|hwnd| hwnd.pid() == popup.pid());
    let is_near = is_of_application(Hwnd::foreground()) || is_of_application(seat::cursor().ok().and_then(Hwnd::at));
    is_near && seat::is_person_busy()
}

/// Waits for the window's application.
pub(super) fn lift(popup: Hwnd, note: Note) {
    note.settle(popup, || {
        if is_veiled(popup) {
            move_away(popup);
            popup.set_dot_shape(false);
        }
    });
}

fn move_away(popup: Hwnd) {
    if popup.is_visible() && !is_far_away(popup) && !is_wanted_in_sight(popup) {
        popup.move_now(Point { x: popup.rect().x, y: FAR_AWAY });
    }
}

/// Veiled or not. It gives up on a busy application, whose windows are then left to their hands or to the keeper.
pub(super) fn put_away(popups: impl Iterator<Item = Hwnd>) {
    let popups: Vec<_> = popups.filter(|popup| popup.exists()).collect();
    if !popups.is_empty() {
        let putting_away = move || {
            for popup in popups {
                move_away(popup);
                lift(popup, Note::ours(Change::Veil));
            }
            Ok(())
        };
        worker::within(Deadline::after(HANDLER_PATIENCE), putting_away).ok();
    }
}

/// A veiled window has no pixels to capture.
pub fn give_pixels_back(hwnd: Hwnd) {
    put_away(Some(hwnd).filter(|&hwnd| Note::ours(Change::Veil).is_on(hwnd)).into_iter());
}
