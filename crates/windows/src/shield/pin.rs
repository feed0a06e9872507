//! Keeps the person's window on top while a main window appears, which would land above all others.

use parking_lot::Mutex;
use windows::Win32::UI::WindowsAndMessaging::{HWND_NOTOPMOST, HWND_TOPMOST, WS_EX_TOPMOST};

use super::notes::{Change, Note};
use super::{above, can_go_behind, lifeline};
use crate::handle::{Hwnd, Monitor};
use crate::inventory;

struct Pin {
    window: Hwnd,
    /// Its hidden windows that are topmost by themselves, such as tooltips. They lose that together with their owner.
    owned: Vec<Hwnd>,
}

static PINNED: Mutex<Option<Pin>> = Mutex::new(None);

/// Call before what shows a main window. The pin lasts until a shield ends, or the person turns to another window.
pub fn expect_window(of_process: Option<u32>) {
    let mut pinned = PINNED.lock();
    let theirs = Hwnd::foreground().filter(|&front| pinned.is_none() && Some(front.pid()) != of_process);
    if let Some(theirs) = theirs.filter(|&theirs| is_unnoticeable(theirs) && lifeline::attach())
        && Note::ours(Change::Pin).put(theirs).is_some()
    {
        let is_affected = |other: &Hwnd| other.owner() == Some(theirs) && other.has_extended_style(WS_EX_TOPMOST);
        *pinned = Some(Pin { window: theirs, owned: Hwnd::top_level().into_iter().filter(is_affected).collect() });
        theirs.reposition(Some(HWND_TOPMOST), None).ok();
        theirs.let_run(1);
    }
}

/// Whether pinning it changes nothing that the person sees, and undoing that nothing else.
fn is_unnoticeable(theirs: Hwnd) -> bool {
    // The windows that it owns, or that own it, would change their layer with it.
    let is_affected = |other: Hwnd| {
        other.owner() == Some(theirs)
            || (other.frame().intersection(theirs.frame()).is_some() && inventory::shell_kind(other).is_none())
    };
    let fills_the_screen = theirs.frame() == Monitor::of(theirs).display().bounds;
    can_go_behind(theirs)
        && theirs.owner().is_none()
        && !fills_the_screen
        && !above(theirs).into_iter().any(is_affected)
}

pub(super) fn let_go_of_all_but(theirs: Option<Hwnd>) {
    if let Some(Pin { window, owned }) = PINNED.lock().take_if(|pin| Some(pin.window) != theirs) {
        release(window, Note::ours(Change::Pin));
        owned.into_iter().for_each(|owned| drop(owned.reposition(Some(HWND_TOPMOST), None)));
    }
}

pub(super) fn release(pinned: Hwnd, note: Note) {
    note.settle(pinned, || {
        pinned.reposition(Some(HWND_NOTOPMOST), None).ok();
        // That leaves it above a window that the person has turned to meanwhile.
        if let Some(front) = Hwnd::foreground().filter(|&front| front != pinned && can_go_behind(front)) {
            pinned.reposition(Some(front.raw()), None).ok();
        }
        pinned.let_run(1);
    });
}
