//! Moves the foreground, which Windows allows only the process that had the last input.

use std::thread;
use std::time::Duration;

use quiethand_model::{Deadline, ErrorKind, Result};
use windows::Win32::UI::WindowsAndMessaging::{HWND_TOP, SetForegroundWindow};

use crate::error::Attempt;
use crate::handle::Hwnd;
use crate::seat;

/// Asks once. The change itself may come a little later.
pub fn request(hwnd: Hwnd) -> bool {
    // This comes first, since a refused request flashes the window's taskbar button.
    seat::send_nothing().ok();
    // SAFETY: takes no pointers.
    unsafe { SetForegroundWindow(hwnd.raw()) }.as_bool()
}

/// Waits until it is in front and on top.
pub fn take(hwnd: Hwnd, deadline: Deadline) -> Result<()> {
    while Hwnd::foreground() != Some(hwnd) {
        if deadline.has_passed() || !hwnd.exists() {
            return Err(
                ErrorKind::Denied.because("Windows kept the window from the foreground; ask the person to click it")
            );
        }
        let pause = if request(hwnd) { 2 } else { 50 };
        thread::sleep(Duration::from_millis(pause));
    }
    hwnd.reposition(Some(HWND_TOP), None).trying_to("raise the window")?;
    hwnd.let_run(2);
    Ok(())
}
