//! Whether there is a desktop that we may use.

use quiethand_model::{ErrorKind, Result};
use windows::Win32::Foundation::HANDLE;
use windows::Win32::System::RemoteDesktop::*;
use windows::Win32::System::StationsAndDesktops::*;
use windows::Win32::System::Threading::GetCurrentThreadId;
use windows::Win32::UI::WindowsAndMessaging::WSF_VISIBLE;
use windows::core::{Owned, PWSTR};

use crate::handle::until_null;

pub fn check() -> Result<()> {
    if !is_interactive() {
        return Err(ErrorKind::Unavailable.because(
            "this session has no interactive desktop, as under a service or SSH; start quiethand from the signed-in user's desktop",
        ));
    }
    if is_locked() || input_desktop().is_none_or(|name| own_desktop().is_some_and(|ours| ours != name)) {
        return Err(ErrorKind::Denied
            .because("the screen is locked or shows a secure prompt; wait until the person is back on the desktop"));
    }
    Ok(())
}

/// For real input and pictures of a display. Windows themselves can be used without one.
pub fn check_display() -> Result<()> {
    check()?;
    if state().is_some_and(|state| state.SessionState == WTSDisconnected) {
        return Err(
            ErrorKind::Unavailable.because("the remote session is disconnected and has no display; connect to it")
        );
    }
    Ok(())
}

fn read<T>(object: HANDLE, index: USER_OBJECT_INFORMATION_INDEX, mut value: T) -> Option<T> {
    // SAFETY: the call is given the size of `value`, which is plain data.
    unsafe { GetUserObjectInformationW(object, index, Some((&raw mut value).cast()), size_of::<T>() as u32, None) }
        .ok()?;
    Some(value)
}

fn is_interactive() -> bool {
    // SAFETY: takes no arguments. The handle is not ours to close.
    let station = unsafe { GetProcessWindowStation() }.ok();
    let flags = station.and_then(|station| read(HANDLE(station.0), UOI_FLAGS, USEROBJECTFLAGS::default()));
    flags.is_some_and(|flags| flags.dwFlags & WSF_VISIBLE as u32 != 0)
}

/// The name of the desktop that gets input. An ordinary process cannot open the secure one.
fn input_desktop() -> Option<String> {
    // SAFETY: takes no pointers, and the handle is ours to close.
    let desktop = unsafe { Owned::new(OpenInputDesktop(DESKTOP_CONTROL_FLAGS(0), false, DESKTOP_READOBJECTS).ok()?) };
    desktop_name(*desktop)
}

fn own_desktop() -> Option<String> {
    // SAFETY: takes no pointers. The handle is not ours to close.
    desktop_name(unsafe { GetThreadDesktop(GetCurrentThreadId()) }.ok()?)
}

fn desktop_name(desktop: HDESK) -> Option<String> {
    read(HANDLE(desktop.0), UOI_NAME, [0u16; 256]).map(|name| until_null(&name))
}

/// The lock screen's picture is shown on the ordinary desktop.
fn is_locked() -> bool {
    state().is_some_and(|state| state.SessionFlags == WTS_SESSIONSTATE_LOCK as i32)
}

fn state() -> Option<WTSINFOEX_LEVEL1_W> {
    let (mut buffer, mut size) = (PWSTR::null(), 0);
    // SAFETY: on success the buffer holds `size` bytes, is read only if that is a whole WTSINFOEXW
    // of level 1, and is ours to free.
    unsafe {
        WTSQuerySessionInformationW(None, WTS_CURRENT_SESSION, WTSSessionInfoEx, &mut buffer, &mut size).ok()?;
        let info = (size as usize >= size_of::<WTSINFOEXW>()).then(|| buffer.0.cast::<WTSINFOEXW>().read_unaligned());
        WTSFreeMemory(buffer.0.cast());
        info.filter(|info| info.Level == 1).map(|info| info.Data.WTSInfoExLevel1)
    }
}
