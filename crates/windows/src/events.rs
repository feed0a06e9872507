//! WinEvents, which wake the engine's wait loop.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use quiethand_model::{Result, Waker};
use windows::Win32::Foundation::HWND;
use windows::Win32::UI::Accessibility::{HWINEVENTHOOK, SetWinEventHook};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::Owned;

use crate::error;
use crate::handle::{Hwnd, Pump};

pub struct Event {
    pub kind: u32,
    pub hwnd: Option<Hwnd>,
    pub object: OBJECT_IDENTIFIER,
}

type Listener = Box<dyn FnMut(Event)>;

thread_local! {
    /// A hook's callback has no argument for it, and runs on the thread that set the hook.
    static LISTENER: RefCell<Option<Listener>> = const { RefCell::new(None) };
}

extern "system" fn on_event(_: HWINEVENTHOOK, kind: u32, hwnd: HWND, object: i32, _: i32, _: u32, _: u32) {
    LISTENER.with(|listener| {
        // Events can arrive while the listener runs, and then it is about to wake the loop anyway.
        if let Ok(Some(listener)) = listener.try_borrow_mut().as_deref_mut() {
            listener(Event { kind, hwnd: Hwnd::new(hwnd), object: OBJECT_IDENTIFIER(object) });
        }
    });
}

/// Calls `listener` for the events of one process, or of all if `pid` is 0, until the result is dropped.
pub fn listen(
    pid: u32,
    kinds: &'static [RangeInclusive<u32>],
    listener: impl FnMut(Event) + Send + 'static,
) -> Result<Pump> {
    let set_up = move || {
        LISTENER.set(Some(Box::new(listener)));
        let hook = |kinds: &RangeInclusive<u32>| {
            let flags = if pid == 0 { WINEVENT_OUTOFCONTEXT | WINEVENT_SKIPOWNPROCESS } else { WINEVENT_OUTOFCONTEXT };
            // SAFETY: the callback is a plain function, and this thread removes the hook.
            let hook = unsafe {
                Owned::new(SetWinEventHook(*kinds.start(), *kinds.end(), None, Some(on_event), pid, 0, flags))
            };
            if hook.is_invalid() { Err(error::last("watch for changes")) } else { Ok(hook) }
        };
        kinds.iter().map(hook).collect::<Result<Vec<_>>>()
    };
    Pump::start(set_up, |_, _| {})
}

pub fn of_process(pid: u32, waker: Waker) -> Result<Pump> {
    const KINDS: &[RangeInclusive<u32>] =
        &[EVENT_SYSTEM_FOREGROUND..=EVENT_SYSTEM_MINIMIZEEND, EVENT_OBJECT_CREATE..=EVENT_OBJECT_UNCLOAKED];
    listen(pid, KINDS, move |Event { kind, hwnd, object }| {
        let is_change = match kind {
            // The cursor, the caret and whatever is animated move all the time.
            _ if [OBJID_CARET, OBJID_CURSOR].contains(&object) => false,
            EVENT_OBJECT_LOCATIONCHANGE => object == OBJID_WINDOW && hwnd.is_some_and(|hwnd| hwnd.parent().is_none()),
            // Timers and the like make hidden windows. One that matters is also shown or hidden.
            EVENT_OBJECT_CREATE | EVENT_OBJECT_DESTROY => object != OBJID_WINDOW,
            _ => true,
        };
        if is_change {
            waker.wake();
        }
    })
}
