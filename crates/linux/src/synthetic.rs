//! Keys and clicks sent straight to one window, past the person's keyboard and mouse.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use nix::time::{ClockId, clock_gettime};
use quiethand_model::{Direction, ErrorKind, Point, Rect, Technique, Window};
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt, ENTER_NOTIFY_EVENT, EnterNotifyEvent, FOCUS_IN_EVENT,
    FOCUS_OUT_EVENT, FocusInEvent, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, KeyButMask, KeyPressEvent, LEAVE_NOTIFY_EVENT,
    MOTION_NOTIFY_EVENT, NotifyDetail, NotifyMode,
};
use x11rb::{CURRENT_TIME, NONE};

use crate::error::{Fallible, needs_real_input, unsupported};
use crate::keys::{Keymap, MODIFIERS, Press, Stroke};
use crate::quirks::Quirks;
use crate::target::Target;
use crate::x11::{X, Xid};
use crate::{desktop, inventory};

pub const SENT_CLICK: Technique = "XSendEvent click";
pub const LEFT_BUTTON: u8 = 1;
pub const MIDDLE_BUTTON: u8 = 2;
/// Clicks are dated back, or a window manager would take them for the person's latest interaction
/// and hand the focus to the dialogs that they open. Chromium takes two presses of one date for one,
/// but dates anew those that are over a minute old.
const BACKDATING_MS: u32 = 90_000;
const DOUBLE_CLICK_MS: u32 = 520;
const DOUBLE_CLICK_PIXELS: u32 = 8;
/// For programs that answer no ping, and so give no sign of having read a key.
const UNHEARD_PAUSE: Duration = Duration::from_millis(40);
const SAME_SCREEN: u8 = 2;

pub fn wheel_button(direction: Direction) -> u8 {
    match direction {
        Direction::Up => 4,
        Direction::Down => 5,
        Direction::Left => 6,
        Direction::Right => 7,
    }
}

/// Waits until the window's program has read what was sent to it.
pub fn settle(x: &X, window: Xid, deadline: quiethand_model::Deadline) -> Fallible<()> {
    match x.ping(window, deadline) {
        Ok(false) => std::thread::sleep(UNHEARD_PAUSE),
        Err(fault) if !fault.is(ErrorKind::Gone) => return Err(fault),
        _ => {}
    }
    Ok(())
}

pub struct Synthetic<'a> {
    target: &'a Target<'a>,
    x: Arc<X>,
    window: Xid,
    whole: Rect,
    /// The person's window, if we took the focus from it inside its own process.
    displaced: Cell<Option<Xid>>,
}

impl<'a> Synthetic<'a> {
    pub fn attach(target: &'a Target<'a>) -> Fallible<Self> {
        if target.toolkit.has(Quirks::DEAF_TO_SENT_EVENTS) {
            let name = target.toolkit.name;
            return needs_real_input(&format!("{name} offers no action for this, and takes only real keys and clicks"));
        }
        let (x, window) = target.on_x()?;
        Ok(Self { whole: x.rectangle(window)?, target, x, window, displaced: Cell::default() })
    }

    pub fn settle(&self) -> Fallible<()> {
        settle(&self.x, self.window, self.target.deadline)
    }

    /// Makes the window believe that it has the keyboard, as toolkits demand before they take keys or
    /// report a focused control. It goes on believing so: ending that would close in-place editors.
    pub fn pretend_focus(&self) -> Fallible<()> {
        let front = self.x.front()?;
        if front == Some(self.window) {
            return Ok(());
        }
        if front.is_some_and(|front| inventory::ask_pid(&self.x, front)() == Some(self.target.window.pid)) {
            self.displaced.set(front);
        }
        self.send_focus(FOCUS_IN_EVENT, self.window)?;
        self.settle()
    }

    /// For a window that may believe so already and yet report no focus, as GTK 3 does after a menu command.
    pub fn pretend_focus_afresh(&self) -> Fallible<()> {
        if self.x.front()? != Some(self.window) {
            self.send_focus(FOCUS_OUT_EVENT, self.window)?;
        }
        self.pretend_focus()
    }

    /// Leaves ours the only one of these windows that believes it has the keyboard.
    pub fn pretend_focus_among(&self, windows: &[Window]) -> Fallible<()> {
        for other in windows.iter().filter_map(|other| desktop::xid(other.id)).filter(|&other| other != self.window) {
            self.send_focus(FOCUS_OUT_EVENT, other)?;
        }
        self.pretend_focus()?;
        self.settle()
    }

    fn send_focus(&self, response_type: u8, window: Xid) -> Fallible<()> {
        let (detail, mode) = (NotifyDetail::NONLINEAR, NotifyMode::NORMAL);
        self.x.send_to_owner(window, FocusInEvent { response_type, detail, sequence: 0, event: window, mode })
    }

    pub fn press_keys(&self, presses: &[Press]) -> Fallible<()> {
        let send = |Stroke { code, modifiers }| {
            let held = MODIFIERS.iter().filter(|(modifier, ..)| modifiers.contains(*modifier));
            let state = held.fold(KeyButMask::default(), |state, &(.., bit)| state | bit);
            [KEY_PRESS_EVENT, KEY_RELEASE_EVENT].into_iter().try_for_each(|response_type| {
                let at_corner = self.event_at(response_type, self.window, Point::default(), Point::default());
                self.x
                    .send_to_owner(self.window, KeyPressEvent { detail: code, state, time: CURRENT_TIME, ..at_corner })
            })
        };
        Keymap::read(&self.x)?.play(&self.x, presses, send, || self.settle())
    }

    pub fn wheel(&self, point: Point, direction: Direction, notches: u32) -> Fallible<()> {
        if self.target.toolkit.has(Quirks::DEAF_TO_WHEEL_AND_HOVER) {
            return needs_real_input("it publishes no scroll bar, and takes only the real wheel");
        }
        self.click(point, wheel_button(direction), notches)
    }

    pub fn hover(&self, point: Point) -> Fallible<()> {
        if self.target.toolkit.has(Quirks::DEAF_TO_WHEEL_AND_HOVER) {
            return needs_real_input("it notices only the real pointer hovering");
        }
        self.enter(point)?;
        self.x.sync()
    }

    /// With the left button, never adding to an earlier click's count.
    pub fn click_afresh(&self, point: Point, times: u32) -> Fallible<()> {
        self.outwait_double_click(point)?;
        self.click(point, LEFT_BUTTON, times)
    }

    /// Clicks at a point relative to the window's bounds.
    pub fn click(&self, point: Point, button: u8, times: u32) -> Fallible<()> {
        let pointer = self.enter(point)?;
        self.target.sent.set(Some(SENT_CLICK));
        for _ in 0..times {
            pointer.button(BUTTON_PRESS_EVENT, button)?;
            pointer.button(BUTTON_RELEASE_EVENT, button)?;
        }
        pointer.cross(LEAVE_NOTIFY_EVENT)?;
        self.x.sync()
    }

    /// Presses a button and lets go outside the window, which focuses it without clicking it.
    pub fn press_and_slide_off(&self, point: Point) -> Fallible<()> {
        self.outwait_double_click(point)?;
        let mut pointer = self.enter(point)?;
        pointer.button(BUTTON_PRESS_EVENT, LEFT_BUTTON)?;
        let off = Point { x: -20, y: -20 };
        let on_screen = Point { x: self.whole.x + off.x, y: self.whole.y + off.y };
        pointer.event = self.event_at(MOTION_NOTIFY_EVENT, self.window, off, on_screen);
        pointer.event.state = KeyButMask::BUTTON1;
        self.x.send_to_owner(self.window, pointer.event)?;
        pointer.cross(LEAVE_NOTIFY_EVENT)?;
        pointer.button(BUTTON_RELEASE_EVENT, LEFT_BUTTON)?;
        self.x.sync()
    }

    /// Two clicks in quick succession would be a double click. The last one is noted on the window,
    /// because it may have come from another process.
    fn outwait_double_click(&self, point: Point) -> Fallible<()> {
        let note = self.x.atoms._QUIETHAND_CLICK;
        if let [time, x, y] = self.x.property(self.window, note).numbers()[..]
            && point.x.abs_diff(x as i32).max(point.y.abs_diff(y as i32)) <= DOUBLE_CLICK_PIXELS
        {
            let left = DOUBLE_CLICK_MS.saturating_sub(pointer_time().wrapping_sub(time));
            std::thread::sleep(Duration::from_millis(left.into()));
        }
        self.x.set_numbers(self.window, note, &[pointer_time(), point.x as u32, point.y as u32])
    }

    /// Moves an imaginary pointer into the innermost X window at the point.
    fn enter(&self, point: Point) -> Fallible<Pointer<'_>> {
        let bounds = self.target.window.bounds;
        let on_screen = Point { x: bounds.x.saturating_add(point.x), y: bounds.y.saturating_add(point.y) };
        if !self.whole.contains(on_screen) {
            return unsupported("that point is outside the window; scroll it into view first");
        }
        let mut window = self.window;
        let inside = loop {
            let (x, y) = (on_screen.x as i16, on_screen.y as i16);
            let found = self.x.connection.translate_coordinates(self.x.root, window, x, y)?.reply()?;
            if found.child == NONE || !self.takes_clicks(found.child)? {
                break Point { x: found.dst_x.into(), y: found.dst_y.into() };
            }
            window = found.child;
        };
        let pointer = Pointer { x: &self.x, event: self.event_at(MOTION_NOTIFY_EVENT, window, inside, on_screen) };
        pointer.cross(ENTER_NOTIFY_EVENT)?;
        self.x.send_to_owner(window, pointer.event)?;
        Ok(pointer)
    }

    /// A drawing surface lets clicks through to its parent.
    fn takes_clicks(&self, window: Xid) -> Fallible<bool> {
        let selected = self.x.connection.get_window_attributes(window)?.reply()?.all_event_masks;
        Ok(selected.contains(x11rb::protocol::xproto::EventMask::BUTTON_PRESS))
    }

    /// Key, button and motion events share one layout.
    fn event_at(&self, response_type: u8, window: Xid, inside: Point, on_screen: Point) -> KeyPressEvent {
        KeyPressEvent {
            response_type,
            time: pointer_time(),
            root: self.x.root,
            event: window,
            root_x: on_screen.x as i16,
            root_y: on_screen.y as i16,
            event_x: inside.x as i16,
            event_y: inside.y as i16,
            same_screen: true,
            ..KeyPressEvent::default()
        }
    }
}

impl Drop for Synthetic<'_> {
    /// A program has one focus among its windows, and the person's keys would follow ours.
    fn drop(&mut self) {
        if let Some(front) = self.displaced.get() {
            let _ = self.send_focus(FOCUS_OUT_EVENT, self.window);
            let _ = self.send_focus(FOCUS_IN_EVENT, front);
            let _ = self.x.sync();
        }
    }
}

struct Pointer<'a> {
    x: &'a X,
    event: KeyPressEvent,
}

impl Pointer<'_> {
    fn button(&self, response_type: u8, button: u8) -> Fallible<()> {
        let is_held = response_type == BUTTON_RELEASE_EVENT && button <= 5;
        let state = KeyButMask::from(if is_held { 0x80u16 << button } else { 0 });
        self.x.send_to_owner(self.event.event, KeyPressEvent { response_type, detail: button, state, ..self.event })
    }

    fn cross(&self, response_type: u8) -> Fallible<()> {
        let KeyPressEvent { time, root, event, root_x, root_y, event_x, event_y, state, .. } = self.event;
        let place = EnterNotifyEvent { time, root, event, root_x, root_y, event_x, event_y, ..Default::default() };
        let detail = NotifyDetail::NONLINEAR;
        self.x.send_to_owner(
            event,
            EnterNotifyEvent { response_type, detail, state, same_screen_focus: SAME_SCREEN, ..place },
        )
    }
}

/// A local X server's clock is the monotonic one, in milliseconds.
fn pointer_time() -> u32 {
    let now = clock_gettime(ClockId::CLOCK_MONOTONIC).map_or(0, |now| Duration::from(now).as_millis());
    (now as u32).wrapping_sub(BACKDATING_MS)
}
