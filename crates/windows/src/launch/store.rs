//! Store applications, which Windows starts itself and which are known by their id.

use windows::Win32::Storage::Packaging::Appx::GetApplicationUserModelId;
use windows::Win32::System::Com::{CLSCTX_LOCAL_SERVER, CoCreateInstance};
use windows::Win32::UI::Shell::{AO_NOERRORUI, ApplicationActivationManager, IApplicationActivationManager};
use windows::core::{HSTRING, PWSTR};

use crate::handle::{Process, until_null};

/// `Family_publisher!App`.
pub fn is_id(name: &str) -> bool {
    name.split_once('!')
        .is_some_and(|(family, app)| family.contains('_') && !app.is_empty() && !name.contains([' ', '\\']))
}

pub fn id_of(pid: u32) -> Option<String> {
    let (process, mut id) = (Process::inspect(pid)?, [0; 256]);
    let mut length = id.len() as u32;
    // SAFETY: the call is given the buffer's length.
    unsafe { GetApplicationUserModelId(process.raw(), &mut length, Some(PWSTR(id.as_mut_ptr()))) }.ok().ok()?;
    Some(until_null(&id))
}

pub fn activate(id: &str, arguments: &str) -> windows::core::Result<()> {
    // SAFETY: the strings outlive the calls.
    unsafe {
        let manager: IApplicationActivationManager =
            CoCreateInstance(&ApplicationActivationManager, None, CLSCTX_LOCAL_SERVER)?;
        manager.ActivateApplication(&HSTRING::from(id), &HSTRING::from(arguments), AO_NOERRORUI).map(drop)
    }
}
