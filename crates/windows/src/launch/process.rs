//! Creates a program's process, suspended and without activation.

use std::ffi::OsString;
use std::os::windows::ffi::OsStrExt;
use std::path::Path;

use quiethand_model::{ErrorKind, Result};
use windows::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_ELEVATION_REQUIRED, HANDLE};
use windows::Win32::System::Threading::*;
use windows::Win32::UI::WindowsAndMessaging::SW_SHOWNOACTIVATE;
use windows::core::{HSTRING, Owned, PCWSTR, PWSTR};

use super::find;
use crate::error::Attempt;
use crate::handle::{Process, null_terminated};

pub struct Suspended {
    pub process: Process,
    thread: Owned<HANDLE>,
}

impl Suspended {
    pub fn create(program: &Path, arguments: &str, folder: Option<&Path>) -> Result<Self> {
        without_elevation(Self::attempt(program, arguments, folder))?.trying_to("start the program")
    }

    fn attempt(program: &Path, arguments: &str, folder: Option<&Path>) -> windows::core::Result<Self> {
        let (name, folder) = (HSTRING::from(program), folder.map(HSTRING::from));
        let folder = folder.as_ref().map_or(PCWSTR::null(), |folder| PCWSTR(folder.as_ptr()));
        let mut line = null_terminated(format!("\"{}\" {arguments}", program.display()).trim_end());
        let environment = find::own_search_path(program).map(|own| environment_with(own.into()));
        let startup = STARTUPINFOW {
            cb: size_of::<STARTUPINFOW>() as u32,
            dwFlags: STARTF_USESHOWWINDOW | STARTF_FORCEOFFFEEDBACK,
            wShowWindow: SW_SHOWNOACTIVATE.0 as u16,
            ..Default::default()
        };
        let mut started = PROCESS_INFORMATION::default();
        let mut create = |more| {
            let flags = CREATE_SUSPENDED | CREATE_NEW_CONSOLE | CREATE_UNICODE_ENVIRONMENT | CREATE_DEFAULT_ERROR_MODE;
            let (line, block) = (PWSTR(line.as_mut_ptr()), environment.as_ref().map(|block| block.as_ptr().cast()));
            // SAFETY: the command line is writable, and every argument outlives the call.
            unsafe {
                CreateProcessW(
                    &name,
                    Some(line),
                    None,
                    None,
                    false,
                    flags | more,
                    block,
                    folder,
                    &startup,
                    &mut started,
                )
            }
        };
        // Our client may keep us in a job that ends its processes with it, and may forbid leaving it.
        let created = create(CREATE_BREAKAWAY_FROM_JOB).or_else(|error| {
            if error.code() == ERROR_ACCESS_DENIED.to_hresult() {
                create(PROCESS_CREATION_FLAGS(0))
            } else {
                Err(error)
            }
        });
        created?;
        // SAFETY: both handles are ours.
        Ok(unsafe { Self { process: Process::from_raw(started.hProcess), thread: Owned::new(started.hThread) } })
    }

    pub fn resume(self) -> Process {
        // SAFETY: takes no pointers.
        unsafe { ResumeThread(*self.thread) };
        self.process
    }
}

fn without_elevation<T>(attempt: windows::core::Result<T>) -> Result<windows::core::Result<T>> {
    if attempt.as_ref().is_err_and(|error| error.code() == ERROR_ELEVATION_REQUIRED.to_hresult()) {
        return Err(ErrorKind::Denied.because("the program runs only as administrator, where we cannot drive it"));
    }
    Ok(attempt)
}

/// For a program that the shell is to start, which would show the person a prompt. Only an attempt tells.
pub fn refuse_elevation(program: &Path) -> Result<()> {
    if let Ok(trial) = without_elevation(Suspended::attempt(program, "", None))? {
        // SAFETY: takes no pointers. Nothing of the program has run.
        let _ = unsafe { TerminateProcess(trial.process.raw(), 0) };
    }
    Ok(())
}

/// Our own, with these folders before those of `PATH`.
fn environment_with(mut folders: OsString) -> Vec<u16> {
    folders.extend([";".into(), std::env::var_os("PATH").unwrap_or_default()]);
    let mut variables: Vec<_> = std::env::vars_os().filter(|(name, _)| !name.eq_ignore_ascii_case("PATH")).collect();
    variables.push(("PATH".into(), folders));
    variables.sort_by_key(|(name, _)| name.to_ascii_uppercase());
    let entry = |(name, value): (OsString, OsString)| OsString::from_iter([name, "=".into(), value, "\0".into()]);
    variables.into_iter().map(entry).collect::<OsString>().encode_wide().chain([0]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_programs_own_folders_come_first_in_one_path() {
        let block = String::from_utf16_lossy(&environment_with(r"C:\Own".into()));
        let paths: Vec<_> = block.split('\0').filter(|entry| entry.to_uppercase().starts_with("PATH=")).collect();
        assert_eq!(paths, [format!(r"PATH=C:\Own;{}", std::env::var("PATH").unwrap())]);
        assert!(block.ends_with("\0\0"));
    }
}
