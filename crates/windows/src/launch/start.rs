//! Starts a process inside a job, which then tells its descendants even after a launcher exits.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;

use quiethand_model::{App, ErrorKind, Launched, Result};
use windows::Win32::Foundation::{ERROR_NO_ASSOCIATION, HANDLE};
use windows::Win32::System::JobObjects::*;
use windows::Win32::UI::Shell::*;
use windows::Win32::UI::WindowsAndMessaging::SW_SHOWNOACTIVATE;
use windows::core::{HSTRING, PCWSTR};

use super::process::{Suspended, refuse_elevation};
use super::{arguments, find, start_menu, store};
use crate::error::Attempt;
use crate::handle::Process;
use crate::quirks;

pub struct Launch {
    job: OwnedHandle,
    /// The shell gives none when it passes a document to a running program.
    first: Option<Process>,
    /// A Store application is started by Windows, outside any job of ours.
    store_id: Option<String>,
    ignores_status: bool,
    opens_a_document: bool,
}

pub fn app(app: &App, args: &[String]) -> Result<Launch> {
    let name = app.program.as_deref().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let store_id = app.system_id.clone().filter(|id| store::is_id(id));
    let mut launch = Launch {
        job: create_job().trying_to("make a job")?,
        first: None,
        store_id: store_id.clone().or_else(|| match &app.document {
            Some(document) => find::store_handler(document),
            None => quirks::store_id_behind(&name).map(String::from),
        }),
        opens_a_document: app.document.is_some(),
        ignores_status: quirks::reports_failure_on_success(&name),
    };
    let arguments = command_line(app, args)?;
    match (&app.document, &app.system_id, &app.program) {
        // A batch file's interpreter would read them as commands.
        (Some(_), ..) | (_, _, None) if !args.is_empty() && store_id.is_none() => {
            return Err(ErrorKind::Denied
                .because("only a program takes `args`; name the program, and give this as an argument"));
        }
        (Some(document), _, handler) => {
            handler.as_deref().filter(|_| launch.store_id.is_none()).map(refuse_elevation).transpose()?;
            launch.open(document)?;
        }
        (_, Some(id), _) if store_id.is_some() => {
            store::activate(id, &arguments).trying_to("start the Store application")?
        }
        // Not through the shell, which would show the person a prompt for a program that needs elevation.
        (.., Some(program)) => {
            let suspended = Suspended::create(program, &arguments, app.folder.as_deref())?;
            launch.adopt(&suspended.process);
            launch.first = Some(suspended.resume());
        }
        (_, Some(entry), _) => launch.open(entry)?,
        _ => return Err(ErrorKind::NotFound.because("there is nothing to start")),
    }
    Ok(launch)
}

/// A shortcut's own arguments go as they are written, since programs split them by rules of their own.
fn command_line(app: &App, args: &[String]) -> Result<String> {
    let shortcut = app.system_id.as_deref().map(Path::new).filter(|_| !app.args.is_empty());
    let written = shortcut.map(start_menu::written_arguments).transpose()?;
    Ok(written.into_iter().chain([arguments::join(args.iter().map(String::as_str))]).collect::<Vec<_>>().join(" "))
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

    fn adopt(&self, process: &Process) {
        // SAFETY: takes no pointers. Where it fails, windows are matched by their program instead.
        let _ = unsafe { AssignProcessToJobObject(self.job(), process.raw()) };
    }

    fn open(&mut self, target: &str) -> Result<()> {
        let as_item = if target.starts_with("shell:") { SEE_MASK_INVOKEIDLIST } else { 0 };
        let target = HSTRING::from(target);
        let mut request = SHELLEXECUTEINFOW {
            cbSize: size_of::<SHELLEXECUTEINFOW>() as u32,
            fMask: SEE_MASK_NOCLOSEPROCESS | SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI | as_item,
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
            let process = unsafe { Process::from_raw(request.hProcess) };
            self.adopt(&process);
            self.first = Some(process);
        }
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
        let is_store_application = |id: &String| store::id_of(pid).is_some_and(|own| own.eq_ignore_ascii_case(id));
        self.members().contains(&(pid as usize)) || self.store_id.as_ref().is_some_and(is_store_application)
    }

    fn ended(&mut self) -> Option<i32> {
        let status = match &self.first {
            Some(first) => first.exit_status().filter(|_| self.members().is_empty())?,
            None if self.store_id.is_some() || !self.opens_a_document => return None,
            // The shell has handed it to a program that was running.
            None => 0,
        };
        Some(if self.ignores_status { 0 } else { status })
    }
}
