//! Mouse and keys as Tk takes them in the background.
//!
//! Tk reads buttons from its thread's key state and not from the message. It answers activation by
//! asking for the foreground, so it is only told that it has the focus.

use quiethand_model::{Action, Chord, Deadline, Delivery, Point, Result};
use windows::Win32::UI::Input::KeyboardAndMouse::{VIRTUAL_KEY, VK_LBUTTON, VK_MBUTTON, VK_RBUTTON};
use windows::Win32::UI::WindowsAndMessaging::*;

use crate::handle::{DpiContext, Hwnd, post_all};
use crate::keys::{self, SharedState};
use crate::{error, focus, pointer, sent};

const TECHNIQUE: &str = "mouse with key state";
/// A press that is not answered in this time may have opened a menu.
const MENU_PATIENCE: std::time::Duration = std::time::Duration::from_millis(250);

#[derive(Clone, Copy)]
pub struct Button(VIRTUAL_KEY, u32);

pub const LEFT: Button = Button(VK_LBUTTON, WM_LBUTTONDOWN);
pub const MIDDLE: Button = Button(VK_MBUTTON, WM_MBUTTONDOWN);
const RIGHT: Button = Button(VK_RBUTTON, WM_RBUTTONDOWN);

#[derive(Clone, Copy)]
pub struct Mouse {
    pub hwnd: Hwnd,
    pub deadline: Deadline,
}

impl Mouse {
    fn send(self, message: u32, at: Point) -> Result<()> {
        let position = pointer::client_lparam(self.hwnd, at);
        let _context = DpiContext::of(self.hwnd);
        self.hwnd.send(message, 0, position, self.deadline).map(drop)
    }

    pub fn move_to(self, at: Point) -> Result<()> {
        self.send(WM_MOUSEMOVE, at)
    }

    /// Presses the button, and lets go of it where `meanwhile` says. Handlers that open a dialog or
    /// a menu do not return, so a message that is not answered soon counts as on its way.
    pub fn hold(self, button: Button, at: Point, meanwhile: impl FnOnce() -> Result<Point>) -> Result<Delivery> {
        let Button(key, down) = button;
        let brief = || Self { deadline: Deadline::after(MENU_PATIENCE), ..self };
        self.move_to(at)?;
        let state = SharedState::hold(self.hwnd, &[key])?;
        sent::note(TECHNIQUE);
        if brief().send(down, at).is_err() && self.hwnd.probe(self.deadline).is_ok() && crate::menu::is_open(self.hwnd)
        {
            return Ok(Delivery::Sent(TECHNIQUE));
        }
        let end = meanwhile();
        drop(state);
        let released = brief().send(down + 1, *end.as_ref().unwrap_or(&at));
        Ok(end.and(released).map_or_else(|error| Delivery::MaybeSent(TECHNIQUE, error), |()| Delivery::Sent(TECHNIQUE)))
    }

    pub fn click(self, at: Point) -> Result<Delivery> {
        self.hold(LEFT, at, || Ok(at))
    }

    pub fn deliver(self, at: Point, action: &Action) -> Result<Delivery> {
        pointer::keep_apart(at, action, self.deadline)?;
        match *action {
            Action::Hover => {
                post_all(TECHNIQUE, [self.hwnd.message(WM_MOUSEMOVE, 0, pointer::client_lparam(self.hwnd, at))])
            }
            Action::Click => self.click(at),
            Action::DoubleClick => self.click(at).map(|first| self.click(at).unwrap_or(first)),
            Action::RightClick => self.hold(RIGHT, at, || Ok(at)),
            Action::Drag(to) => {
                let to = pointer::on_screen(self.hwnd.root().frame(), to);
                self.hold(LEFT, at, || pointer::path(at, to).try_for_each(|step| self.move_to(step)).map(|()| to))
            }
            _ => Err(error::unsupported("that action on this Tk widget")),
        }
    }
}

/// Sends keys to whichever widget has the top-level window's focus.
#[derive(Clone, Copy)]
pub struct Keyboard {
    root: Hwnd,
    deadline: Deadline,
}

impl Keyboard {
    pub fn of(root: Hwnd, deadline: Deadline) -> Result<Self> {
        // Tk may have given the focus up although its thread has not.
        if !(focus::is_in_front(root) && focus::within(root).is_some()) {
            root.send(WM_SETFOCUS, 0, 0, deadline)?;
        }
        Ok(Self { root, deadline })
    }

    pub fn press(self, chord: Chord) -> Result<Delivery> {
        keys::press(self.root, chord, self.deadline)
    }

    /// For the keys that only move the caret or the selection.
    pub fn navigate(self, keys: &str, times: usize) -> Result<()> {
        keys::send(self.root, keys.parse().map_err(|_| error::unsupported(keys))?, times, self.deadline)
    }

    pub fn write(self, text: &str) -> Result<Delivery> {
        keys::type_lines(self.root, text, self.deadline)
    }
}
