//! Keys and buttons held in another thread's own keyboard state, since a posted Ctrl changes nothing there.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::Mutex;
use quiethand_model::{Deadline, Delivery, ErrorKind, Result, Technique};
use windows::Win32::UI::Input::KeyboardAndMouse::{GetKeyboardState, SetKeyboardState, VIRTUAL_KEY};

use crate::error::{self, Attempt};
use crate::focus::{self, Attachment};
use crate::handle::{Hwnd, Posted, post_all};

/// Turns of the application's loop in which it takes what was posted.
const HOLD_TURNS: u32 = 8;
/// How long keys stay held for an application that is slow to take a posted one.
const LONGEST_HOLD: Duration = Duration::from_millis(600);
/// How often the holder checks that the person has not gone to the application.
const VIGIL: Duration = Duration::from_millis(10);

/// By process.
static LINGERING: Mutex<Vec<(u32, SharedState)>> = Mutex::new(Vec::new());

/// Keys or buttons that one application sees as down until this is dropped, or the person goes to it.
/// A thread of its own holds them, so that the caller's messages keep their timeouts.
pub struct SharedState {
    holder: Option<(mpsc::Sender<Deadline>, JoinHandle<()>)>,
}

impl SharedState {
    pub fn hold(hwnd: Hwnd, keys: &[VIRTUAL_KEY]) -> Result<Self> {
        let_go(hwnd.pid());
        // There, a held Ctrl would turn whatever the person typed next into a shortcut.
        if focus::is_in_front(hwnd) {
            let refusal = || error::unsupported("holding keys or buttons in the application that is in front");
            return keys.is_empty().then_some(Self { holder: None }).ok_or_else(refusal);
        }
        let mut held = [0; 256];
        keys.iter().for_each(|key| held[usize::from(key.0 as u8)] = 0x80);
        let ((limit, limits), (report, reported)) = (mpsc::channel(), mpsc::channel());
        let holder = thread::spawn(move || {
            let mut before = [0; 256];
            let attachment = Attachment::to(hwnd).and_then(|attachment| {
                // SAFETY: both calls take an array of 256 bytes.
                unsafe { GetKeyboardState(&mut before).and_then(|()| SetKeyboardState(&held)) }
                    .trying_to("hold the keys")?;
                Ok(attachment)
            });
            report.send(attachment.as_ref().map(drop).map_err(Clone::clone)).ok();
            if attachment.is_ok() {
                await_release(hwnd, &limits);
                // SAFETY: as above.
                let _ = unsafe { SetKeyboardState(&before) };
            }
        });
        let state = Self { holder: Some((limit, holder)) };
        reported.recv().unwrap_or_else(|_| Err(error::gone())).map(|()| state)
    }

    /// Keeps holding while the engine watches for the effect. Nothing acknowledges a posted key, and
    /// if Ctrl is released too early, Ctrl+S types "s".
    pub fn linger(self, hwnd: Hwnd) {
        if self.holder.as_ref().is_some_and(|(limit, _)| limit.send(Deadline::after(LONGEST_HOLD)).is_ok()) {
            LINGERING.lock().push((hwnd.pid(), self));
        }
    }
}

fn await_release(hwnd: Hwnd, limits: &mpsc::Receiver<Deadline>) {
    let mut limit = None;
    loop {
        match limits.recv_timeout(VIGIL) {
            Ok(deadline) => limit = Some(deadline),
            Err(RecvTimeoutError::Timeout) if !limit.is_some_and(Deadline::has_passed) && !is_used(hwnd) => {}
            Err(_) => return,
        }
    }
}

/// An application may come to the front by itself, while it has yet to take our keys.
fn is_used(hwnd: Hwnd) -> bool {
    focus::is_in_front(hwnd) && crate::seat::is_person_busy()
}

impl Drop for SharedState {
    fn drop(&mut self) {
        if let Some((limit, holder)) = self.holder.take() {
            drop(limit);
            holder.join().ok();
        }
    }
}

/// Releases what lingers in a process.
pub fn let_go(pid: u32) {
    let released: Vec<_> = LINGERING.lock().extract_if(.., |(holder, _)| *holder == pid).collect();
    drop(released);
}

/// Calls [`let_go`] when it is dropped.
pub struct LetGo(pub u32);

impl Drop for LetGo {
    fn drop(&mut self) {
        let_go(self.0);
    }
}

/// Posts messages that the application must take while it sees `keys` as down. They still are afterwards.
pub fn post_holding(
    to: Hwnd,
    keys: &[VIRTUAL_KEY],
    technique: Technique,
    messages: impl IntoIterator<Item = Posted>,
) -> Result<(Delivery, Option<SharedState>)> {
    // With no keys to hold, the state only sets Caps Lock aside.
    let state = match SharedState::hold(to, keys) {
        Err(error) if keys.is_empty() && error.kind == ErrorKind::Unsupported => None,
        held => Some(held?),
    };
    let delivery = post_all(technique, messages)?;
    let limit = Deadline::after(LONGEST_HOLD);
    while !keys.is_empty() && !to.let_run(HOLD_TURNS) && to.exists() {
        if limit.has_passed() {
            let doubt = "the application stayed busy, and may take it without the keys that were held";
            return Ok((Delivery::MaybeSent(technique, ErrorKind::NotResponding.because(doubt)), None));
        }
    }
    Ok((delivery, state.filter(|_| !keys.is_empty())))
}
