//! Messages to another process's window. Each wait has a deadline.

use std::thread;
use std::time::Duration;

use quiethand_model::{Deadline, Delivery, Result, Technique};
use windows::Win32::Foundation::{ERROR_ACCESS_DENIED, GetLastError, LPARAM, SetLastError, WIN32_ERROR, WPARAM};
use windows::Win32::UI::WindowsAndMessaging::*;

use super::Hwnd;
use crate::error::{self, Attempt};
use crate::sent;

/// A handler that runs longer than this has probably opened a dialog.
pub const HANDLER_PATIENCE: Duration = Duration::from_secs(1);

/// How long one turn of a message loop may take before the application counts as busy.
const TURN: Duration = Duration::from_millis(100);

/// Two 16-bit halves in one message parameter.
pub fn pack(low: i32, high: i32) -> usize {
    usize::from(low as u16) | usize::from(high as u16) << 16
}

/// A message that is ready to be posted.
#[derive(Clone, Copy)]
pub struct Posted {
    to: Hwnd,
    pub message: u32,
    wparam: usize,
    lparam: isize,
}

/// Posts the messages of one action. Posting, unlike sending, leaves the application free to open
/// a dialog or call a COM server in its handler.
pub fn post_all(technique: Technique, messages: impl IntoIterator<Item = Posted>) -> Result<Delivery> {
    let mut receiver = None;
    for Posted { to, message, wparam, lparam } in messages {
        match (to.post(message, wparam, lparam), receiver) {
            (Ok(()), _) => receiver = Some(to),
            (Err(error), None) => return Err(error),
            (Err(error), Some(_)) => return Ok(Delivery::MaybeSent(technique, error)),
        }
    }
    if let Some(receiver) = receiver {
        sent::note(technique);
        receiver.let_run(2);
    }
    Ok(Delivery::Sent(technique))
}

/// Sends the messages of one action, each once the last is handled.
pub fn send_all(technique: Technique, messages: impl IntoIterator<Item = Posted>, deadline: Deadline) -> Delivery {
    sent::note(technique);
    let send = |Posted { to, message, wparam, lparam }| to.send(message, wparam, lparam, deadline).map(drop);
    messages
        .into_iter()
        .try_for_each(send)
        .map_or_else(|error| Delivery::MaybeSent(technique, error), |()| Delivery::Sent(technique))
}

impl Hwnd {
    pub fn message(self, message: u32, wparam: usize, lparam: isize) -> Posted {
        Posted { to: self, message, wparam, lparam }
    }

    /// Sends a message whose parameters point to nothing in this process, and waits for its result.
    /// After `NotResponding` it may still be handled.
    pub fn send(self, message: u32, wparam: usize, lparam: isize, deadline: Deadline) -> Result<isize> {
        // SAFETY: neither parameter is a pointer into this process.
        unsafe { self.send_within(message, wparam, lparam, deadline.remaining()) }
    }

    /// # Safety
    /// Each parameter that Windows copies for this message must point to memory of the size it expects.
    pub unsafe fn send_marshalled(
        self,
        message: u32,
        wparam: usize,
        lparam: isize,
        deadline: Deadline,
    ) -> Result<isize> {
        // Within one process nothing is copied, so a message that we gave up on would use freed memory.
        let patience = if self.pid() == std::process::id() { Duration::MAX } else { deadline.remaining() };
        // SAFETY: the caller vouches for the parameters.
        unsafe { self.send_within(message, wparam, lparam, patience) }
    }

    /// # Safety
    /// As for [`Self::send_marshalled`], for as long as the message may be handled.
    unsafe fn send_within(self, message: u32, wparam: usize, lparam: isize, patience: Duration) -> Result<isize> {
        let timeout = i32::try_from(patience.as_millis()).unwrap_or(i32::MAX) as u32;
        if timeout == 0 {
            return Err(error::not_responding());
        }
        let (wparam, lparam, mut result) = (WPARAM(wparam), LPARAM(lparam), 0);
        // Otherwise a window that ends meanwhile answers 0, which reads as empty or unchecked.
        let flags = if patience == Duration::MAX { SMTO_ERRORONEXIT } else { SMTO_ERRORONEXIT | SMTO_ABORTIFHUNG };
        // SAFETY: the caller vouches for the parameters, and `result` outlives the call.
        let (answered, code) = unsafe {
            SetLastError(WIN32_ERROR(0));
            let answered = SendMessageTimeoutW(self.raw(), message, wparam, lparam, flags, timeout, Some(&mut result));
            (answered.0 != 0, GetLastError())
        };
        match code {
            _ if answered => Ok(result as isize),
            ERROR_ACCESS_DENIED => Err(error::from_system("reach the window", &code.to_hresult().into())),
            _ if self.exists() => Err(error::not_responding()),
            _ => Err(error::gone()),
        }
    }

    /// Queues a message. After an error it was not queued.
    pub fn post(self, message: u32, wparam: usize, lparam: isize) -> Result<()> {
        // SAFETY: Windows refuses to post the messages whose pointers it would follow.
        unsafe { PostMessageW(Some(self.raw()), message, WPARAM(wparam), LPARAM(lparam)) }.trying_to("reach the window")
    }

    /// A round trip through its message loop.
    pub fn probe(self, deadline: Deadline) -> Result<()> {
        self.send(WM_NULL, 0, 0, deadline).map(drop)
    }

    /// Lets its loop take what was posted, which later reads would otherwise overtake. Nothing
    /// acknowledges a posted message, but the loop takes them whenever no sent one is waiting, so
    /// each round trip is followed by a gap. Returns false if the application stayed busy.
    pub fn let_run(self, turns: u32) -> bool {
        (0..turns).all(|_| {
            thread::sleep(Duration::from_millis(1));
            self.probe(Deadline::after(TURN)).is_ok()
        })
    }

    /// At most `limit` UTF-16 units of its text.
    pub fn text(self, limit: usize, deadline: Deadline) -> Result<String> {
        const SHORT: usize = 256;
        let read = |capacity: usize| {
            let mut units = vec![0u16; capacity + 1];
            // SAFETY: WM_GETTEXT is given the buffer's length.
            let length =
                unsafe { self.send_marshalled(WM_GETTEXT, units.len(), units.as_mut_ptr() as isize, deadline) }?;
            units.truncate((length as usize).min(capacity));
            Ok(units)
        };
        let mut units = read(limit.min(SHORT))?;
        // Controls may stop one unit early rather than split a pair, and an ANSI one may be given half the room.
        if units.len() >= SHORT / 2 - 1 {
            units = read(limit.min(self.send(WM_GETTEXTLENGTH, 0, 0, deadline)? as usize))?;
        }
        Ok(String::from_utf16_lossy(&units))
    }
}
