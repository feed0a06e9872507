//! Real input, through XTEST.

use std::sync::Arc;

use parking_lot::Mutex;
use quiethand_model::{Button, Chord, Deadline, ErrorKind, Input, Point, RealInput, Result, Window, WindowId};
use x11rb::protocol::xkb::{ConnectionExt as _, Group, ID};
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, MOTION_NOTIFY_EVENT,
    ModMask,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::presence::{Ledger, Raw};
use crate::desktop::{self, Desktop};
use crate::error::{Fallible, fail, gone, outward};
use crate::keys::{Keymap, MODIFIERS, Press, Stroke, press_of, presses_of};
use crate::synthetic::{LEFT_BUTTON, settle, wheel_button};
use crate::x11::{X, Xid};
use crate::{lifeline, wait};

const RIGHT_BUTTON: u8 = 3;
const LATE_FOCUS_MS: u64 = 500;
const READING_MS: u64 = 2_000;

struct Devices<'a> {
    x: &'a X,
    /// Absent on the private display, which nobody else uses.
    ledger: Option<&'a Mutex<Ledger>>,
}

pub fn tap(x: &X, chord: Chord) -> Fallible<()> {
    Devices { x, ledger: None }.press_keys(&[press_of(chord)])
}

impl Devices<'_> {
    fn fake(&self, kind: u8, detail: u8, at: Point) -> Fallible<()> {
        let raw = match kind {
            KEY_PRESS_EVENT => Some(Raw::Key(detail)),
            BUTTON_PRESS_EVENT => Some(Raw::Button(detail)),
            MOTION_NOTIFY_EVENT => Some(Raw::Motion),
            _ => None,
        };
        if let Some((ledger, raw)) = self.ledger.zip(raw) {
            ledger.lock().expect(raw);
        }
        self.x
            .connection
            .xtest_fake_input(kind, detail, CURRENT_TIME, self.x.root, at.x as i16, at.y as i16, 0)?
            .ignore_error();
        Ok(())
    }

    fn push(&self, kind: u8, detail: u8) -> Fallible<()> {
        self.fake(kind, detail, Point::default())
    }

    /// XTEST's buttons go through the pointer's mapping, which a left-handed person has turned round.
    fn physical(&self, button: u8) -> Fallible<u8> {
        let map = self.x.connection.get_pointer_mapping()?.reply()?.map;
        Ok(map.iter().position(|&logical| logical == button).map_or(button, |index| index as u8 + 1))
    }

    fn press_keys(&self, presses: &[Press]) -> Fallible<()> {
        let keymap = Keymap::read(self.x)?;
        let send = |Stroke { code, modifiers }| {
            let held = MODIFIERS.iter().filter(|(modifier, ..)| modifiers.contains(*modifier));
            let codes: Vec<_> = held.filter_map(|&(_, symbol, _)| keymap.code(symbol)).chain([code]).collect();
            codes.iter().try_for_each(|&code| self.push(KEY_PRESS_EVENT, code))?;
            codes.iter().rev().try_for_each(|&code| self.push(KEY_RELEASE_EVENT, code))
        };
        let reader = self.x.front()?.unwrap_or(self.x.root);
        self.unlocked(|| keymap.play(self.x, presses, send, || settle(self.x, reader, wait::within_ms(READING_MS))))
    }

    /// With Caps Lock off and the first layout chosen, as the keyboard map assumes.
    fn unlocked(&self, work: impl FnOnce() -> Fallible<()>) -> Fallible<()> {
        let locks = Locks::read(self.x)?;
        Locks::default().set(self.x)?;
        let outcome = work();
        locks.set(self.x)?;
        outcome
    }

    /// The server drops a release of what the person holds, since that is down on another device.
    fn release_everything(&self) -> Fallible<()> {
        let keys = self.x.connection.query_keymap()?.reply()?.keys;
        let mut down = (0..=u8::MAX).filter(|code| keys[usize::from(code / 8)] & 1 << (code % 8) != 0);
        down.try_for_each(|code| self.push(KEY_RELEASE_EVENT, code))?;
        (LEFT_BUTTON..=RIGHT_BUTTON).try_for_each(|button| self.push(BUTTON_RELEASE_EVENT, button))
    }
}

/// Caps Lock, and the chosen layout.
#[derive(Clone, Copy, Default)]
struct Locks {
    caps: bool,
    layout: u8,
}

impl Locks {
    fn read(x: &X) -> Fallible<Self> {
        x.connection.xkb_use_extension(1, 0)?.reply()?;
        let state = x.connection.xkb_get_state(ID::USE_CORE_KBD.into())?.reply()?;
        Ok(Self { caps: state.locked_mods.contains(ModMask::LOCK), layout: state.locked_group.into() })
    }

    fn set(self, x: &X) -> Fallible<()> {
        let (keyboard, none, layout) = (ID::USE_CORE_KBD.into(), ModMask::default(), Group::from(self.layout));
        let caps = if self.caps { ModMask::LOCK } else { none };
        Ok(x.connection.xkb_latch_lock_state(keyboard, ModMask::LOCK, caps, true, layout, none, false, 0)?.check()?)
    }
}

pub struct Hands {
    desktop: Arc<Desktop>,
    x: Arc<X>,
    ledger: Option<Arc<Mutex<Ledger>>>,
    cursor: Point,
    front: Option<Xid>,
    held: Vec<u8>,
}

impl Hands {
    pub fn new(desktop: Arc<Desktop>, ledger: Option<Arc<Mutex<Ledger>>>) -> Fallible<Self> {
        let x = desktop.x()?;
        x.connection.xtest_get_version(2, 2)?.reply()?;
        let (cursor, front) = (x.pointer()?, x.front()?);
        if !desktop.is_private && lifeline::attach() {
            let (Locks { caps, layout }, owner) = (Locks::read(&x)?, std::process::id());
            let note = [owner, cursor.x as u32, cursor.y as u32, front.unwrap_or(NONE), caps.into(), layout.into()];
            x.set_numbers(x.root, x.atoms._QUIETHAND_HANDS, &note)?;
        }
        Ok(Self { cursor, front, desktop, x, ledger, held: Vec::new() })
    }

    /// Leaves everything as the note of a killed process says that it was.
    pub fn undo_left_by(owner: u32, desktop: Arc<Desktop>) -> Fallible<()> {
        let x = desktop.x()?;
        let note = x.property(x.root, x.atoms._QUIETHAND_HANDS).numbers();
        let Some(&[left, top, front, caps, layout]) = note.strip_prefix(&[owner]) else { return Ok(()) };
        let (cursor, front) = (Point { x: left as i32, y: top as i32 }, Some(front).filter(|&front| front != NONE));
        let mut hands = Self { cursor, front, desktop, x, ledger: None, held: Vec::new() };
        hands.devices().release_everything()?;
        // Reading them switches the extension on for this connection.
        Locks::read(&hands.x).and_then(|_| Locks { caps: caps != 0, layout: layout as u8 }.set(&hands.x))?;
        Ok(hands.put_back(wait::within_ms(READING_MS))?)
    }

    fn devices(&self) -> Devices<'_> {
        Devices { x: &self.x, ledger: self.ledger.as_deref() }
    }

    fn bring_forward(&self, window: Xid, deadline: Deadline) -> Fallible<()> {
        // A menu has the keyboard by a grab, and closes when the focus moves.
        if self.x.connection.get_window_attributes(window)?.reply()?.override_redirect {
            return Ok(());
        }
        let has_keyboard = || -> Fallible<bool> {
            let focus = self.x.input_focus()?.and_then(|focus| self.x.frame_of(focus).ok());
            Ok(self.x.front()? == Some(window) && focus == Some(self.x.frame_of(window)?))
        };
        if !has_keyboard()? || !self.is_uppermost(window) {
            self.x.activate(window)?;
        }
        if wait::until(deadline, has_keyboard)? {
            return Ok(());
        }
        fail(ErrorKind::Denied, "the window manager did not bring the window forward; ask the person to")
    }

    fn is_uppermost(&self, window: Xid) -> bool {
        !self.x.has_window_manager() || self.x.stacking().last() == Some(&window)
    }

    fn send_one(&mut self, input: Input) -> Fallible<()> {
        let number = |button| self.devices().physical(if button == Button::Left { LEFT_BUTTON } else { RIGHT_BUTTON });
        match input {
            Input::Move(point) => self.devices().fake(MOTION_NOTIFY_EVENT, 0, point),
            Input::Press(button) => {
                let button = number(button)?;
                self.held.push(button);
                self.devices().push(BUTTON_PRESS_EVENT, button)
            }
            Input::Release(button) => {
                let button = number(button)?;
                self.held.retain(|&held| held != button);
                self.devices().push(BUTTON_RELEASE_EVENT, button)
            }
            Input::Wheel(direction, notches) => {
                let button = self.devices().physical(wheel_button(direction))?;
                let mut edges = (0..notches).flat_map(|_| [BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT]);
                edges.try_for_each(|edge| self.devices().push(edge, button))
            }
            Input::Chord(chord) => self.devices().press_keys(&[press_of(chord)]),
            Input::Text(text) => self.devices().press_keys(&presses_of(text)),
        }
    }

    /// Toolkits merge motions that wait in their queue, and a drag must see each.
    fn let_drag_follow(&self) -> Fallible<()> {
        match self.x.front()? {
            Some(front) if !self.held.is_empty() => settle(&self.x, front, wait::within_ms(READING_MS)),
            _ => Ok(()),
        }
    }
}

impl RealInput for Hands {
    fn activate(&mut self, window: &Window, deadline: Deadline) -> Result<()> {
        outward(|| self.bring_forward(desktop::xid(window.id).ok_or_else(gone)?, deadline))
    }

    fn front(&self) -> Result<Option<WindowId>> {
        Ok(self.x.front()?.map(|front| self.desktop.window_id(front)))
    }

    fn window_at(&self, point: Point) -> Result<Option<WindowId>> {
        outward(|| {
            let x = &self.x;
            let frame =
                x.connection.translate_coordinates(x.root, x.root, point.x as i16, point.y as i16)?.reply()?.child;
            let framed =
                x.stacking().into_iter().rev().find(|&window| x.frame_of(window).is_ok_and(|its| its == frame));
            Ok((frame != NONE).then(|| self.desktop.window_id(framed.unwrap_or(frame))))
        })
    }

    fn send(&mut self, burst: &[Input]) -> Result<()> {
        outward(|| {
            for &input in burst {
                self.send_one(input)?;
                if matches!(input, Input::Move(_)) {
                    self.let_drag_follow()?;
                }
            }
            self.x.sync()
        })
    }

    /// On the private display all stays as it is, so that a hover or an open menu lasts.
    fn put_back(&mut self, deadline: Deadline) -> Result<()> {
        outward(|| {
            if self.desktop.is_private {
                return Ok(());
            }
            // A program takes the focus that it was offered when it gets round to it, which may be late.
            if let Some(front) = self.x.front()?.filter(|&front| Some(front) != self.front) {
                let _ = self.x.ping(front, wait::within_ms(LATE_FOCUS_MS).min(deadline));
            }
            if self.x.pointer()? != self.cursor {
                self.devices().fake(MOTION_NOTIFY_EVENT, 0, self.cursor)?;
                self.x.sync()?;
            }
            match self.front.filter(|&front| self.x.is_viewable(front).unwrap_or(false)) {
                Some(front) => self.bring_forward(front, deadline),
                None => Ok(()),
            }
        })
    }
}

impl Drop for Hands {
    fn drop(&mut self) {
        for &button in &self.held {
            let _ = self.devices().push(BUTTON_RELEASE_EVENT, button);
        }
        let _ = self.x.set_numbers(self.x.root, self.x.atoms._QUIETHAND_HANDS, &[]);
    }
}
