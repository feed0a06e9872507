//! Applications that publish nothing until they are roused.

use quiethand_model::Deadline;
use windows::Win32::Storage::Packaging::Appx::GetPackageFullName;
use windows::Win32::System::Com::{CLSCTX_INPROC_SERVER, CoCreateInstance};
use windows::Win32::UI::Shell::{IPackageDebugSettings, PES_SUSPENDED, PES_SUSPENDING, PackageDebugSettings};
use windows::Win32::UI::WindowsAndMessaging::WM_GETOBJECT;
use windows::core::{PCWSTR, PWSTR};

use crate::handle::{Hwnd, Process};

const PAGE_CLASS: &str = "Chrome_RenderWidgetHostHWND";
/// Chromium takes a request for this object as a sign of a screen reader.
const SCREEN_READER_PROBE: isize = 1;

/// Windows suspends a Store application that is minimized or hidden, and its tree is then empty.
/// Resuming it shows nothing, and Windows suspends it again in its own time.
pub fn resume(pid: u32) -> Option<()> {
    let (process, mut name) = (Process::inspect(pid)?, [0; 256]);
    let mut length = name.len() as u32;
    windows::core::init_mta().ok()?;
    // SAFETY: the first call is given the buffer's length, and leaves a terminated name in it.
    unsafe {
        GetPackageFullName(process.raw(), &mut length, Some(PWSTR(name.as_mut_ptr()))).ok().ok()?;
        let settings: IPackageDebugSettings =
            CoCreateInstance(&PackageDebugSettings, None, CLSCTX_INPROC_SERVER).ok()?;
        let name = PCWSTR(name.as_ptr());
        let sleeps = [PES_SUSPENDED, PES_SUSPENDING].contains(&settings.GetPackageExecutionState(name).ok()?);
        sleeps.then(|| settings.Resume(name).ok())?
    }
}

/// Asks Chromium to publish its pages. Returns false if it has put them away, as it does once its
/// window is wholly covered.
pub fn rouse_pages(root: Hwnd, deadline: Deadline) -> bool {
    let pages: Vec<_> = root.descendants().into_iter().filter(|hwnd| hwnd.class() == PAGE_CLASS).collect();
    for page in &pages {
        page.send(WM_GETOBJECT, 0, SCREEN_READER_PROBE, deadline).ok();
    }
    !pages.is_empty()
}
