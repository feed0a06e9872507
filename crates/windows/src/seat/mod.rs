//! The person's keyboard, mouse and screen.

mod indicator;
mod input;
mod presence;

use std::fs::File;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

pub use input::{cursor, send_nothing};
pub use presence::{has_just_chosen, is_person_busy};
use quiethand_model::{ErrorKind, Held, RealInput, Result, Seat, Window};
use windows::Win32::Foundation::{ERROR_HOTKEY_ALREADY_REGISTERED, ERROR_LOCK_VIOLATION, HANDLE};
use windows::Win32::Storage::FileSystem::{LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx};
use windows::Win32::System::IO::{OVERLAPPED, OVERLAPPED_0_0};
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::{MSG, WM_HOTKEY};

use crate::error::Attempt;
use crate::handle::{FolderWatch, Pump};
use crate::session;

#[derive(Default)]
pub struct Console {
    indicator: OnceLock<Option<indicator::Indicator>>,
}

/// The stop keys, registered for this thread.
struct Hotkey;

impl Hotkey {
    const ID: i32 = 1;

    fn register() -> Result<Self> {
        let modifiers = MOD_CONTROL | MOD_ALT | MOD_SHIFT | MOD_NOREPEAT;
        // SAFETY: takes no pointers.
        match unsafe { RegisterHotKey(None, Self::ID, modifiers, VK_ESCAPE.0.into()) } {
            Err(error) if error.code() == ERROR_HOTKEY_ALREADY_REGISTERED.to_hresult() => {
                Err(ErrorKind::Denied.because("another program holds Ctrl+Alt+Shift+Esc"))
            }
            registered => registered.map(|()| Self).trying_to("register Ctrl+Alt+Shift+Esc"),
        }
    }
}

impl Drop for Hotkey {
    fn drop(&mut self) {
        // SAFETY: takes no pointers.
        let _ = unsafe { UnregisterHotKey(None, Self::ID) };
    }
}

impl Seat for Console {
    fn idle_time(&self) -> Result<Duration> {
        presence::idle_time()
    }

    fn real_input(&self, _window: &Window) -> Result<Box<dyn RealInput>> {
        session::check_display()?;
        Ok(Box::new(input::Injector::new()?))
    }

    fn try_lock_byte(&self, file: &File, offset: u64) -> Result<bool> {
        let mut place = OVERLAPPED::default();
        place.Anonymous.Anonymous = OVERLAPPED_0_0 { Offset: offset as u32, OffsetHigh: (offset >> 32) as u32 };
        let flags = LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY;
        // SAFETY: the call does not wait, so it is done with `place` when it returns.
        match unsafe { LockFileEx(HANDLE(file.as_raw_handle()), flags, None, 1, 0, &mut place) } {
            Err(error) if error.code() == ERROR_LOCK_VIOLATION.to_hresult() => Ok(false),
            locked => locked.map(|()| true).trying_to("lock the file"),
        }
    }

    fn await_change(&self, folder: &Path, still_waits: &dyn Fn() -> bool) -> Result<()> {
        let watch = FolderWatch::start(folder)?;
        if still_waits() { watch.wait() } else { Ok(()) }
    }

    fn hold_hotkey(&self, on_press: Box<dyn Fn() + Send>) -> Result<Held> {
        Ok(Box::new(Pump::start(Hotkey::register, move |_, message: &MSG| {
            if message.message == WM_HOTKEY {
                on_press();
            }
        })?))
    }

    fn indicate(&self, window: &Window, linger: Duration) {
        if let Some(indicator) = self.indicator.get_or_init(|| indicator::Indicator::start().ok()) {
            indicator.show(window.into(), linger);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use quiethand_model::Input;

    use super::*;

    #[test]
    fn one_holder_at_a_time_locks_a_byte_past_the_end() {
        let (seat, file) = (Console::default(), tempfile::NamedTempFile::new().unwrap());
        let (first, second) = (file.reopen().unwrap(), file.reopen().unwrap());
        assert_eq!(seat.try_lock_byte(&first, 1 << 32), Ok(true));
        assert_eq!(seat.try_lock_byte(&second, 1 << 32), Ok(false));
        assert_eq!(seat.try_lock_byte(&second, 0), Ok(true));
        drop(first);
        assert_eq!(seat.try_lock_byte(&second, 1 << 32), Ok(true));
    }

    #[test]
    fn the_hotkey_has_one_holder_who_hears_it_and_our_press_is_not_the_persons() {
        let (seat, (pressed, presses)) = (Console::default(), mpsc::channel());
        let _held = seat.hold_hotkey(Box::new(move || pressed.send(()).unwrap())).unwrap();
        assert_eq!(seat.hold_hotkey(Box::new(|| ())).err().map(|error| error.kind), Some(ErrorKind::Denied));

        let idle = seat.idle_time().unwrap();
        let chord = "ctrl+alt+shift+esc".parse().unwrap();
        seat.real_input(&Window::default()).unwrap().send(&[Input::Chord(chord)]).unwrap();
        presses.recv_timeout(Duration::from_secs(30)).unwrap();
        assert!(seat.idle_time().unwrap() >= idle);
    }
}
