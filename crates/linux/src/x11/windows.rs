//! What is asked of single windows, with a window manager or without one.

use std::sync::atomic::Ordering;

use quiethand_model::{Deadline, Rect};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, ClientMessageEvent, ConfigureWindowAux, ConnectionExt, EventMask, InputFocus, MapState, StackMode,
};
use x11rb::{CURRENT_TIME, NONE};

use super::{X, Xid};
use crate::error::{Fallible, gone, not_responding};

/// Marks a request as the person's own tool's, which window managers obey.
const FROM_PAGER: u32 = 2;
const POINTER_ROOT: Xid = 1;

impl X {
    pub(super) fn last_manager(&self) -> Xid {
        self.manager.load(Ordering::Relaxed)
    }

    /// Asks at once and waits when called, like [`Self::ask_property`].
    pub fn ask_has_window_manager(&self) -> impl FnOnce() -> bool {
        let (check, guess) = (self.atoms._NET_SUPPORTING_WM_CHECK, self.last_manager());
        let (named, of_guess) = (self.ask_property(self.root, check), self.ask_property(guess, check));
        move || {
            let (named, of_guess) = (named().number(), of_guess());
            let Some(own) = named else { return false };
            self.manager.store(own, Ordering::Relaxed);
            // One that crashed leaves the root's property behind, but not its own window.
            let of_own = if own == guess { of_guess } else { self.property(own, check) };
            of_own.number() == Some(own)
        }
    }

    pub fn has_window_manager(&self) -> bool {
        self.ask_has_window_manager()()
    }

    pub fn ask_stacking(&self) -> impl FnOnce() -> Vec<Xid> {
        let stacking = self.ask_property(self.root, self.atoms._NET_CLIENT_LIST_STACKING);
        move || stacking().numbers()
    }

    /// The managed windows, from the bottom up.
    pub fn stacking(&self) -> Vec<Xid> {
        self.ask_stacking()()
    }

    /// The window that keys go to, which may be an inner one.
    pub fn input_focus(&self) -> Fallible<Option<Xid>> {
        let focus = self.connection.get_input_focus()?.reply()?.focus;
        Ok(Some(focus).filter(|focus| ![NONE, POINTER_ROOT, self.root].contains(focus)))
    }

    pub fn ask_front(&self) -> impl FnOnce() -> Fallible<Option<Xid>> {
        let is_managed = self.ask_has_window_manager();
        let active = self.ask_property(self.root, self.atoms._NET_ACTIVE_WINDOW);
        move || {
            if is_managed() {
                return Ok(active().number().filter(|&front| front != NONE));
            }
            Ok(self.input_focus()?.and_then(|focus| self.frame_of(focus).ok()))
        }
    }

    /// The top-level window that has the keyboard.
    pub fn front(&self) -> Fallible<Option<Xid>> {
        self.ask_front()()
    }

    /// The child of the root that holds the window: the window manager's frame, or itself.
    pub fn frame_of(&self, mut window: Xid) -> Fallible<Xid> {
        loop {
            match self.connection.query_tree(window)?.reply()?.parent {
                parent if parent == self.root || parent == NONE => return Ok(window),
                parent => window = parent,
            }
        }
    }

    /// On the screen. Asks at once and waits when called, like [`Self::ask_property`].
    pub fn ask_rectangle(&self, window: Xid) -> impl FnOnce() -> Fallible<Rect> {
        let size = self.connection.get_geometry(window);
        let corner = self.connection.translate_coordinates(window, self.root, 0, 0);
        move || {
            let (size, corner) = (size?.reply()?, corner?.reply()?);
            let (width, height) = (size.width.into(), size.height.into());
            Ok(Rect { x: corner.dst_x.into(), y: corner.dst_y.into(), width, height })
        }
    }

    pub fn rectangle(&self, window: Xid) -> Fallible<Rect> {
        self.ask_rectangle(window)()
    }

    pub fn is_viewable(&self, window: Xid) -> Fallible<bool> {
        Ok(self.connection.get_window_attributes(window)?.reply()?.map_state == MapState::VIEWABLE)
    }

    pub fn activate(&self, window: Xid) -> Fallible<()> {
        if self.has_window_manager() {
            return self.ask_window_manager(window, self.atoms._NET_ACTIVE_WINDOW, [FROM_PAGER, CURRENT_TIME, 0, 0, 0]);
        }
        self.restack(window, StackMode::ABOVE)?;
        Ok(self.connection.set_input_focus(InputFocus::POINTER_ROOT, window, CURRENT_TIME)?.check()?)
    }

    pub fn restack(&self, window: Xid, mode: StackMode) -> Fallible<()> {
        if self.has_window_manager() {
            let data = [FROM_PAGER, NONE, mode.into(), 0, 0];
            return self.ask_window_manager(window, self.atoms._NET_RESTACK_WINDOW, data);
        }
        let change = ConfigureWindowAux::new().stack_mode(mode);
        Ok(self.connection.configure_window(window, &change)?.check()?)
    }

    pub fn set_states(&self, window: Xid, on: bool, [first, second]: [Atom; 2]) -> Fallible<()> {
        self.ask_window_manager(window, self.atoms._NET_WM_STATE, [on.into(), first, second, FROM_PAGER, 0])
    }

    pub fn speaks(&self, window: Xid, protocol: Atom) -> bool {
        self.property(window, self.atoms.WM_PROTOCOLS).numbers().contains(&protocol)
    }

    pub fn send_protocol(&self, window: Xid, protocol: Atom, stamp: u32) -> Fallible<()> {
        let message = ClientMessageEvent::new(32, window, self.atoms.WM_PROTOCOLS, [protocol, stamp, window, 0, 0]);
        self.send_to_owner(window, message)?;
        self.sync()
    }

    /// Returns once the window's program has taken every event sent before. False, at once, if it
    /// does not answer pings at all.
    pub fn ping(&self, window: Xid, deadline: Deadline) -> Fallible<bool> {
        let ping = self.atoms._NET_WM_PING;
        if !self.speaks(window, ping) {
            return Ok(false);
        }
        let ear = self.another()?;
        // GTK addresses its answer to the first of these, and Qt to the second.
        ear.select(self.root, EventMask::SUBSTRUCTURE_NOTIFY | EventMask::STRUCTURE_NOTIFY)?;
        ear.select(window, EventMask::STRUCTURE_NOTIFY)?;
        // A stamp of our own tells our answer from the window manager's and from an earlier one.
        let stamp = getrandom::u32().unwrap_or(1);
        self.send_protocol(window, ping, stamp)?;
        let answer = ear.await_event(deadline, |event| match event {
            Event::ClientMessage(answer) if answer.data.as_data32()[..2] == [ping, stamp] => Some(Ok(true)),
            Event::DestroyNotify(end) if end.window == window => Some(Err(gone())),
            Event::UnmapNotify(end) if end.window == window => Some(Err(gone())),
            _ => None,
        });
        answer?.unwrap_or_else(|| Err(not_responding()))
    }
}
