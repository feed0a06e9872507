//! Starts a process inside a job, which then tells its descendants even after a launcher exits.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;

use quiethand_model::{App, ErrorKind, Launched, Result};
use windows::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_ELEVATION_REQUIRED, ERROR_NO_ASSOCIATION, HANDLE};
use windows::Win32::System::Com::{CLSCTX_LOCAL_SERVER, CoCreateInstance};
use windows::Win32::System::JobObjects::*;
use windows::Win32::System::Threading::*;
use windows::Win32::UI::Shell::*;
use windows::Win32::UI::WindowsAndMessaging::SW_SHOWNOACTIVATE;
use windows::core::{HSTRING, Owned, PCWSTR, PWSTR};

use super::arguments;
use super::find::is_store_id;
use crate::error::Attempt;
use crate::handle::{Process, null_terminated};

pub struct Launch {
    job: OwnedHandle,
    /// The shell gives none when it passes a document to a running program.
    first: Option<Process>,
    /// A Store application is started by Windows, outside any job of ours.
    store_pid: Option<u32>,
}

pub fn app(app: &App, args: &[String]) -> Result<Launch> {
    let mut launch = Launch { job: create_job().trying_to("make a job")?, first: None, store_pid: None };
    let arguments = arguments::join(app.args.iter().chain(args).map(String::as_str));
    match (&app.document, &app.system_id, &app.program) {
        // A batch file's interpreter would read them as commands.
        (Some(_), ..) | (_, _, None) if !args.is_empty() && !app.system_id.as_deref().is_some_and(is_store_id) => {
            return Err(ErrorKind::Denied
                .because("only a program takes `args`; name the program, and give this as an argument"));
        }
        (Some(document), ..) => launch.open(document)?,
        (_, Some(id), _) if is_store_id(id) => launch.activate(id, &arguments)?,
        // Not through the shell, which would show the person a prompt for a program that needs elevation.
        (.., Some(program)) => launch.run(program, &arguments, app.folder.as_deref())?,
        (_, Some(entry), _) => launch.open(entry)?,
        _ => return Err(ErrorKind::NotFound.because("there is nothing to start")),
    }
    Ok(launch)
}

/// It limits nothing. A program that starts its own children outside any job still can.
fn create_job() -> windows::core::Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_BREAKAWAY_OK;
    // SAFETY: the handle is ours, and the second call is given the size of `limits`.
    unsafe {
        let raw = CreateJobObjectW(None, None)?;
        let job = OwnedHandle::from_raw_handle(raw.0);
        SetInformationJobObject(
            raw,
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        )?;
        Ok(job)
    }
}

impl Launch {
    fn job(&self) -> HANDLE {
        HANDLE(self.job.as_raw_handle())
    }

    fn adopt(&mut self, process: Process) {
        // SAFETY: takes no pointers. Where it fails, windows are matched by their program instead.
        let _ = unsafe { AssignProcessToJobObject(self.job(), process.raw()) };
        self.first = Some(process);
    }

    fn run(&mut self, program: &Path, arguments: &str, folder: Option<&Path>) -> Result<()> {
        let folder = folder.map(HSTRING::from);
        let folder = folder.as_ref().map_or(PCWSTR::null(), |folder| PCWSTR(folder.as_ptr()));
        let mut line = null_terminated(format!("\"{}\" {arguments}", program.display()).trim_end());
        let startup = STARTUPINFOW {
            cb: size_of::<STARTUPINFOW>() as u32,
            dwFlags: STARTF_USESHOWWINDOW | STARTF_FORCEOFFFEEDBACK,
            wShowWindow: SW_SHOWNOACTIVATE.0 as u16,
            ..Default::default()
        };
        let mut started = PROCESS_INFORMATION::default();
        let mut create = |flags| {
            let (line, flags) = (Some(PWSTR(line.as_mut_ptr())), flags | CREATE_SUSPENDED | CREATE_NEW_CONSOLE);
            // SAFETY: the command line is writable, and every argument outlives the call.
            unsafe {
                CreateProcessW(
                    &HSTRING::from(program),
                    line,
                    None,
                    None,
                    false,
                    flags,
                    None,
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
        match created {
            Err(error) if error.code() == ERROR_ELEVATION_REQUIRED.to_hresult() => {
                return Err(
                    ErrorKind::Denied.because("the program runs only as administrator, where we cannot drive it")
                );
            }
            created => created.trying_to("start the program")?,
        }
        // SAFETY: both handles are ours.
        unsafe {
            let thread = Owned::new(started.hThread);
            self.adopt(Process::from_raw(started.hProcess));
            ResumeThread(*thread);
        }
        Ok(())
    }

    fn open(&mut self, target: &str) -> Result<()> {
        let target = HSTRING::from(target);
        let mut request = SHELLEXECUTEINFOW {
            cbSize: size_of::<SHELLEXECUTEINFOW>() as u32,
            fMask: SEE_MASK_NOCLOSEPROCESS | SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
            lpFile: PCWSTR(target.as_ptr()),
            nShow: SW_SHOWNOACTIVATE.0,
            ..Default::default()
        };
        // SAFETY: `request` gives its size, and its string outlives the call.
        let opened = unsafe { ShellExecuteExW(&mut request) };
        let is_unknown = |error: &windows::core::Error| {
            error.code() == ERROR_NO_ASSOCIATION.to_hresult() || request.hInstApp.0 as u32 == SE_ERR_NOASSOC
        };
        if opened.as_ref().is_err_and(is_unknown) {
            return Err(ErrorKind::NotFound
                .because("no program is set to open it; name a program, and give this as an argument"));
        }
        opened.trying_to("open it")?;
        if !request.hProcess.is_invalid() {
            // SAFETY: the mask asked for the handle, so it is ours.
            self.adopt(unsafe { Process::from_raw(request.hProcess) });
        }
        Ok(())
    }

    fn activate(&mut self, id: &str, arguments: &str) -> Result<()> {
        // SAFETY: the strings outlive the calls.
        let pid = unsafe {
            CoCreateInstance::<_, IApplicationActivationManager>(
                &ApplicationActivationManager,
                None,
                CLSCTX_LOCAL_SERVER,
            )
            .and_then(|manager| {
                manager.ActivateApplication(&HSTRING::from(id), &HSTRING::from(arguments), AO_NOERRORUI)
            })
        };
        self.store_pid = Some(pid.trying_to("start the Store application")?);

        Ok(())
    }

    /// The processes that are still running.
    fn members(&self) -> Vec<usize> {
        /// JOBOBJECT_BASIC_PROCESS_ID_LIST, with room.
        #[repr(C)]
        struct List {
            assigned: u32,
            listed: u32,
            pids: [usize; 1024],
        }
        let mut list = List { assigned: 0, listed: 0, pids: [0; 1024] };
        let (class, size) = (JobObjectBasicProcessIdList, size_of::<List>() as u32);
        // SAFETY: the call is given the size of `list`. With more processes it fails, but fills the list.
        let _ = unsafe { QueryInformationJobObject(Some(self.job()), class, (&raw mut list).cast(), size, None) };
        list.pids.into_iter().take(list.listed as usize).collect()
    }
}

impl Launched for Launch {
    fn owns(&self, pid: u32) -> bool {
        self.store_pid == Some(pid) || self.members().contains(&(pid as usize))
    }

    fn ended(&mut self) -> Option<i32> {
        self.first.as_ref()?.exit_status().filter(|_| self.members().is_empty())
    }
}
