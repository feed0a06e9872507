//! When the person last used the keyboard or mouse. No key is kept, only times.
//!
//! Our own input carries a tag. The device handle cannot tell: a precision touchpad has none, like
//! injected input.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use quiethand_model::{Point, Result};
use windows::Win32::System::SystemInformation::GetTickCount;
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::Input::*;
use windows::Win32::UI::WindowsAndMessaging::{
    MSG, RI_KEY_E0, RI_MOUSE_LEFT_BUTTON_DOWN, RI_MOUSE_RIGHT_BUTTON_DOWN, WM_INPUT,
};

use super::input::{TAG, cursor};
use crate::error::Attempt;
use crate::handle::{Hwnd, OwnWindow, Pump};
use crate::inventory;

/// A change of the foreground this soon after a click or a switching key is the person's.
const CHOICE: Duration = Duration::from_millis(500);
/// How far the system's time of an input may lie after our sending it.
const LAG: Duration = Duration::from_millis(100);

struct Times {
    input: Option<Instant>,
    click: Option<Instant>,
    /// Alt or the Windows key.
    switch: Option<Instant>,
    ours: Option<Instant>,
    /// Where it was at the last question or injection.
    cursor: Option<Point>,
}

static TIMES: Mutex<Times> = Mutex::new(Times { input: None, click: None, switch: None, ours: None, cursor: None });
static LISTENER: LazyLock<Result<Pump>> = LazyLock::new(|| Pump::start(register, |_, message| note(message)));

fn register() -> Result<OwnWindow> {
    const GENERIC_DESKTOP: u16 = 1;
    const MOUSE_AND_KEYBOARD: [u16; 2] = [2, 6];
    let window = OwnWindow::message_only()?;
    let device = |usage| RAWINPUTDEVICE {
        usUsagePage: GENERIC_DESKTOP,
        usUsage: usage,
        dwFlags: RIDEV_INPUTSINK,
        hwndTarget: window.raw(),
    };
    // SAFETY: the call is given the array's length and the size of its members.
    unsafe { RegisterRawInputDevices(&MOUSE_AND_KEYBOARD.map(device), size_of::<RAWINPUTDEVICE>() as u32) }
        .trying_to("watch for the person's input")?;
    Ok(window)
}

fn note(message: &MSG) {
    if message.message != WM_INPUT {
        return;
    }
    let (mut raw, mut size) = (RAWINPUT::default(), size_of::<RAWINPUT>() as u32);
    // SAFETY: the call is given the size of `raw`, and the header says which member it filled. After
    // a failure all is zero, which reads as a movement that is not ours.
    let (tag, is_click, is_switch) = unsafe {
        let header = size_of::<RAWINPUTHEADER>() as u32;
        GetRawInputData(HRAWINPUT(message.lParam.0 as _), RID_INPUT, Some((&raw mut raw).cast()), &mut size, header);
        if raw.header.dwType == RIM_TYPEKEYBOARD.0 {
            let key = raw.data.keyboard;
            // The right Alt key types characters in many layouts.
            let is_left_alt = key.VKey == VK_MENU.0 && u32::from(key.Flags) & RI_KEY_E0 == 0;
            (key.ExtraInformation, false, is_left_alt || [VK_LWIN.0, VK_RWIN.0].contains(&key.VKey))
        } else {
            let buttons = u32::from(raw.data.mouse.Anonymous.Anonymous.usButtonFlags);
            // Each button's release is the bit after its press.
            let presses = RI_MOUSE_LEFT_BUTTON_DOWN | RI_MOUSE_RIGHT_BUTTON_DOWN;
            (raw.data.mouse.ulExtraInformation, buttons & (presses | presses << 1) != 0, false)
        }
    };
    if tag != TAG {
        let (mut times, now) = (TIMES.lock(), Some(Instant::now()));
        times.input = now;
        times.click = if is_click { now } else { times.click };
        times.switch = if is_switch { now } else { times.switch };
    }
}

/// Since any input at all, ours included.
fn system_idle_time() -> Duration {
    let mut last = LASTINPUTINFO { cbSize: size_of::<LASTINPUTINFO>() as u32, dwTime: 0 };
    // SAFETY: `last` gives its size.
    let now = unsafe {
        let _ = GetLastInputInfo(&mut last);
        GetTickCount()
    };
    Duration::from_millis(now.wrapping_sub(last.dwTime).into())
}

/// Runs a call that injects input.
pub(super) fn as_ours<T>(inject: impl FnOnce() -> T) -> T {
    // What the system knows so far is about to be overwritten.
    idle_time().ok();
    TIMES.lock().ours = Some(Instant::now());
    let result = inject();
    let mut times = TIMES.lock();
    (times.ours, times.cursor) = (Some(Instant::now()), cursor().ok());
    result
}

pub fn idle_time() -> Result<Duration> {
    LISTENER.as_ref().map_err(Clone::clone)?;
    let (mut times, system, cursor) = (TIMES.lock(), system_idle_time(), cursor().ok());
    // The system's own time also counts events that nobody made. It is needed for what came before
    // the first call, and for what Raw Input misses: touch, pen, and keys in an elevated window.
    let before = std::mem::replace(&mut times.cursor, cursor);
    let has_moved = before != cursor;
    let is_unexplained = times.ours.max(times.input).is_none_or(|known| system + LAG < known.elapsed());
    if is_unexplained && (has_moved || Hwnd::foreground().is_some_and(inventory::is_elevated)) {
        times.input = Instant::now().checked_sub(system);
        // A touch or a pen moves the cursor and clicks at once.
        times.click = if has_moved && before.is_some() { times.input } else { times.click };
    }
    Ok(times.input.map_or(Duration::MAX, |input| input.elapsed()))
}

/// A key or button that stays down makes no input, yet would join ours.
pub(super) fn is_holding() -> bool {
    let keys = [VK_LBUTTON, VK_RBUTTON, VK_MBUTTON, VK_SHIFT, VK_CONTROL, VK_MENU, VK_LWIN, VK_RWIN];
    // SAFETY: takes no pointers.
    keys.into_iter().any(|key| unsafe { GetAsyncKeyState(key.0.into()) } < 0)
}

pub fn is_person_busy() -> bool {
    is_holding() || idle_time().is_ok_and(|idle| idle < CHOICE)
}

/// Whether the person, and not its application, brought this window to the front just now.
pub fn has_just_chosen(front: Hwnd) -> bool {
    idle_time().ok();
    let is_recent = |time: Option<Instant>| time.is_some_and(|time| time.elapsed() < CHOICE);
    let Times { click, switch, .. } = *TIMES.lock();
    // A click on the taskbar or in Task View chooses a window too.
    let leads_there = |under: Hwnd| {
        inventory::application_pid(under) == inventory::application_pid(front) || inventory::shell_kind(under).is_some()
    };
    is_recent(switch) || (is_recent(click) && cursor().ok().and_then(Hwnd::at).is_some_and(leads_there))
}
