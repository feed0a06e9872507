//! The mouse for WPF, which heeds it only where the real cursor is, or while its window has the capture.

use quiethand_model::{Action, Deadline, Delivery, NamedKey, Point, Result, States};
use windows::Win32::System::SystemServices::{MK_LBUTTON, MK_MBUTTON};
use windows::Win32::UI::Input::KeyboardAndMouse::{VK_LBUTTON, VK_MBUTTON, VK_RBUTTON};
use windows::Win32::UI::WindowsAndMessaging::*;

use super::actions::{Actor, Route};
use crate::handle::{DpiContext, HANDLER_PATIENCE, Hwnd, Posted, post_all, send_all};
use crate::keys::SharedState;
use crate::quirks::Mouse;
use crate::{error, focus, pointer};

const TECHNIQUE: &str = "captured mouse";

/// A window has its thread's mouse capture until this is dropped.
struct Capture {
    hwnd: Hwnd,
    at: Point,
    deadline: Deadline,
    _context: DpiContext,
}

impl Capture {
    fn take(hwnd: Hwnd, at: Point, deadline: Deadline) -> Result<Self> {
        if focus::is_in_front(hwnd) {
            return Err(error::unsupported("the mouse in the front application, whose capture is the person's"));
        }
        focus::capture_mouse(hwnd, true, deadline)?;
        if Hwnd::new(hwnd.thread_state().hwndCapture) != Some(hwnd) {
            return Err(error::unsupported("the mouse in this WPF window, which did not get the capture"));
        }
        Ok(Self { hwnd, at, deadline, _context: DpiContext::of(hwnd) })
    }

    fn message(&self, message: u32, aside: i32) -> Posted {
        let buttons = match message {
            WM_LBUTTONDOWN => MK_LBUTTON.0,
            WM_MBUTTONDOWN => MK_MBUTTON.0,
            _ => 0,
        };
        self.hwnd.message(
            message,
            buttons as usize,
            pointer::client_lparam(self.hwnd, Point { x: self.at.x + aside, ..self.at }),
        )
    }

    fn send(&self, messages: impl IntoIterator<Item = Posted>) -> Result<()> {
        match send_all(TECHNIQUE, messages, self.deadline.min(Deadline::after(HANDLER_PATIENCE))) {
            Delivery::MaybeSent(_, error) => Err(error),
            _ => Ok(()),
        }
    }

    /// Stops one pixel short. After each layout WPF asks Windows what is under the position, and forgets its element
    /// if another window covers it. A message that also moves the mouse is hit-tested afresh.
    fn arrive(&self) -> Result<()> {
        focus::capture_mouse(self.hwnd, true, self.deadline)?;
        self.send([2, 1].map(|aside| self.message(WM_MOUSEMOVE, aside)))
    }

    /// Sends a message from the position, and then any that follow while its button is down.
    fn act(&self, first: Posted, held: &[Posted]) -> Result<()> {
        self.arrive()?;
        let button = match first.message {
            WM_LBUTTONDOWN | WM_LBUTTONDBLCLK => Some(VK_LBUTTON),
            WM_RBUTTONDOWN => Some(VK_RBUTTON),
            WM_MBUTTONDOWN => Some(VK_MBUTTON),
            _ => None,
        };
        // Handlers read the buttons from their thread's key state, which taking the capture resets.
        let _down = button.map(|button| SharedState::hold(self.hwnd, &[button])).transpose()?;
        self.send([first].into_iter().chain(held.iter().copied()))
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        focus::capture_mouse(self.hwnd, false, Deadline::after(HANDLER_PATIENCE)).ok();
    }
}

pub fn deliver(hwnd: Hwnd, at: Point, action: &Action, deadline: Deadline) -> Result<Delivery> {
    let messages = pointer::messages(hwnd, at, action)?;
    if !matches!(action, Action::Scroll(..) | Action::Hover) {
        focus::prepare(hwnd, deadline)?;
    }
    let capture = Capture::take(hwnd, at, deadline)?;
    match (action, messages.as_slice()) {
        (Action::Drag(_), [_, down, moves @ .., _, up]) => capture.act(*down, moves).and(capture.send([*up]))?,
        (Action::Hover, _) => capture.act(messages[0], &[])?,
        _ => messages
            .iter()
            .filter(|it| it.message != WM_MOUSEMOVE)
            .try_for_each(|&message| capture.act(message, &[]))?,
    }
    Ok(Delivery::Sent(TECHNIQUE))
}

impl Actor<'_> {
    fn capture(&self) -> Result<Option<Capture>> {
        let at = (self.toolkit.mouse == Mouse::Captured && !focus::is_in_front(self.host))
            .then(|| self.aim_revealing())
            .flatten();
        let Some(at) = at else { return Ok(None) };
        self.prepared()?;
        Ok(Capture::take(self.receiver(at), at, self.request.deadline).ok())
    }

    /// Clicks a button as a person does. Unlike its pattern, that moves the focus and runs a check box's `Click` and
    /// command. Some buttons act as they go down, so no other route follows that.
    pub fn press(&self) -> Route {
        if self.toolkit.mouse != Mouse::Captured || !self.target.facts.focusable {
            return Ok(None);
        }
        if self.is(States::FOCUSED) {
            return self.key(NamedKey::Space.into());
        }
        if self.is(States::CHECKABLE) {
            focus::may_move_in(self.host)?;
        }
        let Some(capture) = self.capture()? else { return Ok(None) };
        capture.act(capture.message(WM_LBUTTONDOWN, 0), &[])?;
        // Posted, so that the handler is free to open a dialog or call a COM server.
        let delivery = post_all(TECHNIQUE, [capture.message(WM_LBUTTONUP, 0)])?;
        // The button lets go of the capture as it takes that.
        let patience = Deadline::after(HANDLER_PATIENCE);
        while Hwnd::new(capture.hwnd.thread_state().hwndCapture) == Some(capture.hwnd) && !patience.has_passed() {
            capture.hwnd.let_run(1);
        }
        Ok(Some(delivery))
    }

    /// A combo box takes the focus from any button, and opens only for the left one.
    pub fn middle_click(&self) -> Route {
        let Some(capture) = self.capture()? else { return Ok(None) };
        [WM_MBUTTONDOWN, WM_MBUTTONUP].into_iter().try_for_each(|kind| capture.act(capture.message(kind, 0), &[]))?;
        Ok(Some(Delivery::Sent(TECHNIQUE)))
    }
}
