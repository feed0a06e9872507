//! Keeps the focus from new windows for the length of a call.
//!
//! Toolkits ask for the focus as they show a window, and some window managers always give it. None gives it to a
//! window that takes no input (ICCCM 4.1.7), so the window is marked as one. The request may still come first.

use std::sync::Arc;

use x11rb::properties::WmHints;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, EventMask, PropMode};
use x11rb::wrapper::{ConnectionExt as _, GrabServer};

use crate::error::Fallible;
use crate::inventory::ask_pid;
use crate::lifeline;
use crate::x11::{X, Xid};

/// Dropping it lets the windows take the focus again.
pub struct Unfocusable {
    x: Arc<X>,
    windows: Vec<Xid>,
}

impl Unfocusable {
    pub fn new(x: Arc<X>) -> Self {
        Self { x, windows: Vec::new() }
    }

    /// Takes the events of `ear`, which hears the root's substructure, and the test for the processes that are meant.
    pub fn note(&mut self, ear: &X, event: &Event, is_meant: impl Fn(u32) -> bool) {
        let focus_model = [AtomEnum::WM_HINTS.into(), ear.atoms.WM_PROTOCOLS];
        let window = match event {
            Event::CreateNotify(created) if !created.override_redirect => created.window,
            // One that was made earlier, and is shown again.
            Event::ReparentNotify(framed) if framed.parent != ear.root => framed.window,
            Event::PropertyNotify(change) if focus_model.contains(&change.atom) => change.window,
            _ => return,
        };
        if !self.windows.contains(&window) {
            if !(ask_pid(ear, window)().is_some_and(is_meant) && lifeline::attach()) {
                return;
            }
            self.windows.push(window);
            let _ = ear.select(window, EventMask::PROPERTY_CHANGE);
        }
        // The window may have gone already.
        let _ = alone(ear, || mark(ear, window));
    }
}

/// The application may be writing the same properties.
fn alone(x: &X, change: impl FnOnce() -> Fallible<()>) -> Fallible<()> {
    let changed = GrabServer::grab(&x.connection).map(|_grab| change())?;
    x.sync().and(changed)
}

fn mark(x: &X, window: Xid) -> Fallible<()> {
    let atoms = x.atoms;
    let hints = WmHints::get(&x.connection, window)?;
    let [protocols, note] = [atoms.WM_PROTOCOLS, atoms._QUIETHAND_UNFOCUSABLE].map(|name| x.ask_property(window, name));
    let (Some(hints), mut protocols, note) = (hints.reply()?, protocols().numbers(), note().numbers()) else {
        return Ok(());
    };
    let takes_focus = protocols.contains(&atoms.WM_TAKE_FOCUS);
    // One that takes the focus only by itself is left alone, since a manager may read its protocols just once.
    if hints.input == Some(false) && (note.is_empty() || !takes_focus) {
        return Ok(());
    }
    let note = [std::process::id(), (takes_focus || note.get(1) == Some(&1)).into()];
    x.connection.change_property32(
        PropMode::REPLACE,
        window,
        atoms._QUIETHAND_UNFOCUSABLE,
        AtomEnum::CARDINAL,
        &note,
    )?;
    if takes_focus {
        protocols.retain(|&protocol| protocol != atoms.WM_TAKE_FOCUS);
        x.connection.change_property32(PropMode::REPLACE, window, atoms.WM_PROTOCOLS, AtomEnum::ATOM, &protocols)?;
    }
    Ok(WmHints { input: Some(false), ..hints }.set(&x.connection, window)?.check()?)
}

impl Drop for Unfocusable {
    fn drop(&mut self) {
        for &window in &self.windows {
            // The window may have closed.
            let _ = alone(&self.x, || release(&self.x, window, std::process::id()));
        }
    }
}

pub fn release_left_by(owner: u32, x: &X) -> Fallible<()> {
    let unframed = x.connection.query_tree(x.root)?.reply()?.children;
    let outcomes: Vec<_> = x.stacking().into_iter().chain(unframed).map(|window| release(x, window, owner)).collect();
    outcomes.into_iter().collect()
}

/// Undoes the mark, if the process `owner` made one.
fn release(x: &X, window: Xid, owner: u32) -> Fallible<()> {
    let atoms = x.atoms;
    let [marker, took_focus] = x.property(window, atoms._QUIETHAND_UNFOCUSABLE).numbers()[..] else { return Ok(()) };
    if marker != owner {
        return Ok(());
    }
    if took_focus != 0 && !x.speaks(window, atoms.WM_TAKE_FOCUS) {
        let protocol = [atoms.WM_TAKE_FOCUS];
        x.connection.change_property32(PropMode::APPEND, window, atoms.WM_PROTOCOLS, AtomEnum::ATOM, &protocol)?;
    }
    let hints = WmHints::get(&x.connection, window)?.reply()?.unwrap_or_default();
    WmHints { input: Some(true), ..hints }.set(&x.connection, window)?;
    Ok(x.connection.delete_property(window, atoms._QUIETHAND_UNFOCUSABLE)?.check()?)
}
