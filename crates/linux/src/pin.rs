//! Keeps the person's window on top for the length of a step.
//!
//! Window managers raise a dialog for many reasons, a change of its modality among them, and only a
//! higher layer keeps it from showing over the person's work.

use std::sync::Arc;

use x11rb::protocol::xproto::ConnectionExt;

use crate::error::Fallible;
use crate::lifeline;
use crate::x11::{X, Xid};

pub struct Pin {
    x: Arc<X>,
    window: Xid,
}

impl Pin {
    /// `None` where pinning would itself change what the person sees, or is not needed.
    pub fn new(x: Arc<X>, window: Xid, above: &[Xid]) -> Option<Self> {
        let atoms = x.atoms;
        let (states, own) = (x.property(window, atoms._NET_WM_STATE).numbers(), x.rectangle(window).ok()?);
        let has_layer = [atoms._NET_WM_STATE_ABOVE, atoms._NET_WM_STATE_BELOW, atoms._NET_WM_STATE_FULLSCREEN];
        let overlaps = |&other: &Xid| x.rectangle(other).is_ok_and(|other| other.intersection(own).is_some());
        if has_layer.iter().any(|layer| states.contains(layer)) || above.iter().any(overlaps) || !x.has_window_manager()
        {
            return None;
        }
        lifeline::attach().then_some(())?;
        x.set_numbers(window, atoms._QUIETHAND_PIN, &[std::process::id()]).ok()?;
        let pin = Self { x, window };
        pin.x.set_states(window, true, [atoms._NET_WM_STATE_ABOVE, 0]).ok().map(|()| pin)
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        // The window may have closed.
        let _ = release(&self.x, self.window);
    }
}

fn release(x: &X, window: Xid) -> Fallible<()> {
    x.set_states(window, false, [x.atoms._NET_WM_STATE_ABOVE, 0])?;
    Ok(x.connection.delete_property(window, x.atoms._QUIETHAND_PIN)?.check()?)
}

pub fn release_left_by(owner: u32, x: &X) -> Fallible<()> {
    let is_left = |&window: &Xid| x.property(window, x.atoms._QUIETHAND_PIN).number() == Some(owner);
    x.stacking().into_iter().filter(is_left).try_for_each(|window| release(x, window))
}
