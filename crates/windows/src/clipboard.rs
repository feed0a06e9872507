//! The clipboard's text.

use std::thread;
use std::time::Duration;

use quiethand_model::{Deadline, ErrorKind, Result, limits};
use windows::Win32::Foundation::{GlobalFree, HANDLE, HGLOBAL};
use windows::Win32::System::DataExchange::*;
use windows::Win32::System::Memory::{GMEM_MOVEABLE, GlobalAlloc, GlobalLock, GlobalSize, GlobalUnlock};
use windows::Win32::System::Ole::CF_UNICODETEXT;
use windows::core::{PCWSTR, w};

use crate::error::{self, Attempt};
use crate::handle::{Hwnd, OwnWindow, null_terminated, until_null};
use crate::worker;

const TEXT: u32 = CF_UNICODETEXT.0 as u32;
/// Password managers add one of these formats.
const SECRET_IF_PRESENT: [PCWSTR; 2] =
    [w!("ExcludeClipboardContentFromMonitorProcessing"), w!("Clipboard Viewer Ignore")];
const SECRET_IF_ZERO: [PCWSTR; 2] = [w!("CanIncludeInClipboardHistory"), w!("CanUploadToCloudClipboard")];

/// The clipboard, open on this thread.
struct Open {
    /// Opening it without a window would keep nobody else out.
    _owner: OwnWindow,
}

impl Open {
    fn by(deadline: Deadline) -> Result<Self> {
        // While we waited for a frozen program with the clipboard open, the person could neither copy nor paste.
        // SAFETY: takes no arguments.
        if let Some(holder) = unsafe { GetClipboardOwner() }.ok().and_then(Hwnd::new)
            && holder
                .probe(Deadline::after(deadline.remaining() / 2))
                .is_err_and(|error| error.kind == ErrorKind::NotResponding)
        {
            return Err(ErrorKind::NotResponding.because(
                "the program that last copied is not responding; wake it, or ask the user to copy something else",
            ));
        }
        let owner = OwnWindow::message_only()?;
        // SAFETY: takes no pointers. Windows has no way to wait for another program to close it.
        while unsafe { OpenClipboard(Some(owner.raw())) }.is_err() {
            if deadline.has_passed() {
                return Err(ErrorKind::NotResponding.because("another program keeps the clipboard open; try again"));
            }
            thread::sleep(Duration::from_millis(2));
        }
        Ok(Self { _owner: owner })
    }

    fn has(&self, format: u32) -> bool {
        // SAFETY: takes no pointers.
        unsafe { IsClipboardFormatAvailable(format) }.is_ok()
    }

    fn units(&self, format: u32) -> Option<Vec<u16>> {
        // SAFETY: the memory is the clipboard's while it is open, and is read within its size and its lock.
        unsafe {
            let memory = HGLOBAL(GetClipboardData(format).ok()?.0);
            let start = std::ptr::NonNull::new(GlobalLock(memory))?;
            let length = (GlobalSize(memory) / 2).min(limits::WHOLE_TEXT * 2);
            let units = std::slice::from_raw_parts(start.as_ptr().cast(), length).to_vec();
            let _ = GlobalUnlock(memory);
            Some(units)
        }
    }

    fn is_secret(&self) -> bool {
        SECRET_IF_PRESENT.into_iter().any(|name| self.has(format(name)))
            || SECRET_IF_ZERO.map(format).into_iter().any(|mark| self.has(mark) && !self.is_set(mark))
    }

    /// A flag that cannot be read is not set.
    fn is_set(&self, format: u32) -> bool {
        self.units(format).is_some_and(|flag| flag.iter().take(2).any(|&unit| unit != 0))
    }

    fn clear(&self) -> Result<()> {
        // SAFETY: takes no arguments.
        unsafe { EmptyClipboard() }.trying_to("empty the clipboard")
    }

    fn put(&self, format: u32, units: &[u16]) -> Result<()> {
        // SAFETY: the copy fits the allocation, which the clipboard owns once it has taken it.
        unsafe {
            let memory =
                GlobalAlloc(GMEM_MOVEABLE, size_of_val(units)).trying_to("reserve memory for the clipboard")?;
            let start = std::ptr::NonNull::new(GlobalLock(memory)).ok_or_else(|| error::last("fill the clipboard"))?;
            start.as_ptr().cast::<u16>().copy_from_nonoverlapping(units.as_ptr(), units.len());
            let _ = GlobalUnlock(memory);
            let taken = SetClipboardData(format, Some(HANDLE(memory.0)));
            taken.map(drop).inspect_err(|_| drop(GlobalFree(Some(memory)))).trying_to("fill the clipboard")
        }
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        // SAFETY: takes no arguments.
        let _ = unsafe { CloseClipboard() };
    }
}

fn format(name: PCWSTR) -> u32 {
    // SAFETY: the names are string constants.
    unsafe { RegisterClipboardFormatW(name) }
}

/// On a worker, since the owner may be asked to render its text only now.
pub fn read(deadline: Deadline) -> Result<Option<String>> {
    worker::within(deadline, move || {
        let clipboard = Open::by(deadline)?;
        if clipboard.is_secret() {
            return Err(ErrorKind::Denied.because("the clipboard holds something that its owner marked as secret"));
        }
        let units = clipboard.has(TEXT).then(|| clipboard.units(TEXT).ok_or_else(|| error::last("read the clipboard")));
        Ok(units.transpose()?.map(|units| until_null(&units).replace("\r\n", "\n")))
    })
}

pub fn write(text: &str, deadline: Deadline) -> Result<()> {
    let units = null_terminated(&text.replace("\r\n", "\n").replace('\n', "\r\n"));
    worker::within(deadline, move || {
        let clipboard = Open::by(deadline)?;
        if deadline.has_passed() {
            return Err(error::not_responding());
        }
        clipboard.clear()?;
        clipboard.put(TEXT, &units)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_back_unless_it_is_marked_as_secret() {
        let deadline = Deadline::after(Duration::from_secs(30));
        let marks = SECRET_IF_PRESENT.into_iter().chain(SECRET_IF_ZERO).map(|name| (name, 0, true));
        for (name, flag, is_secret) in marks.chain([(SECRET_IF_ZERO[0], 1, false)]) {
            write("café\n🥚", deadline).unwrap();
            assert_eq!(read(deadline).unwrap().as_deref(), Some("café\n🥚"));
            Open::by(deadline).unwrap().put(format(name), &[flag, 0]).unwrap();
            assert_eq!(read(deadline).is_err_and(|error| error.kind == ErrorKind::Denied), is_secret);
        }
    }
}
