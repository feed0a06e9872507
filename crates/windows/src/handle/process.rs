//! Other processes.

use std::collections::HashMap;
use std::ffi::OsString;
use std::iter::successors;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::PathBuf;

use quiethand_model::Result;
use windows::Win32::Foundation::{FILETIME, HANDLE, WAIT_OBJECT_0};
use windows::Win32::Security::{
    GetSidSubAuthority, GetTokenInformation, TOKEN_MANDATORY_LABEL, TOKEN_QUERY, TokenIntegrityLevel,
};
use windows::Win32::System::Diagnostics::ToolHelp::*;
use windows::Win32::System::SystemInformation::IMAGE_FILE_MACHINE_UNKNOWN;
use windows::Win32::System::Threading::*;
use windows::core::{Owned, PWSTR};

use super::until_null;
use crate::error::Attempt;

pub struct Process(OwnedHandle);

impl Process {
    pub fn open(pid: u32, access: PROCESS_ACCESS_RIGHTS) -> Result<Self> {
        // SAFETY: the call takes no pointers, and the handle that it returns is ours.
        unsafe { OpenProcess(access | PROCESS_QUERY_LIMITED_INFORMATION, false, pid).map(|raw| Self::from_raw(raw)) }
            .trying_to("open the application's process")
    }

    /// For questions only, which even an elevated process allows.
    pub fn inspect(pid: u32) -> Option<Self> {
        Self::open(pid, PROCESS_SYNCHRONIZE).ok()
    }

    pub fn is_running(pid: u32) -> bool {
        Self::inspect(pid).is_some_and(|process| process.exit_status().is_none())
    }

    /// # Safety
    /// `raw` is an open process handle that nobody else closes.
    pub unsafe fn from_raw(raw: HANDLE) -> Self {
        // SAFETY: the caller hands the handle over.
        Self(unsafe { OwnedHandle::from_raw_handle(raw.0) })
    }

    pub fn raw(&self) -> HANDLE {
        HANDLE(self.0.as_raw_handle())
    }

    pub fn path(&self) -> Option<PathBuf> {
        let mut units = vec![0; 32_768];
        let mut length = units.len() as u32;
        // SAFETY: the call is given the buffer's length.
        unsafe { QueryFullProcessImageNameW(self.raw(), PROCESS_NAME_WIN32, PWSTR(units.as_mut_ptr()), &mut length) }
            .ok()?;
        Some(OsString::from_wide(&units[..length as usize]).into())
    }

    /// Also on ARM64, where the older `IsWow64Process` is ambiguous.
    pub fn is_32_bit(&self) -> Result<bool> {
        let mut guest = IMAGE_FILE_MACHINE_UNKNOWN;
        // SAFETY: `guest` outlives the call.
        unsafe { IsWow64Process2(self.raw(), &mut guest, None) }.trying_to("tell the application's word size")?;
        Ok(guest != IMAGE_FILE_MACHINE_UNKNOWN)
    }

    /// The mandatory level that decides whose messages reach whom.
    pub fn integrity(&self) -> Option<u32> {
        let mut label = [0usize; 16];
        // SAFETY: the buffer is aligned, its size is given, and on success it starts with a label
        // whose SID lies inside it and has one sub-authority.
        unsafe {
            let mut token = Owned::<HANDLE>::default();
            OpenProcessToken(self.raw(), TOKEN_QUERY, &mut *token).ok()?;
            let size = size_of_val(&label) as u32;
            GetTokenInformation(*token, TokenIntegrityLevel, Some(label.as_mut_ptr().cast()), size, &mut 0).ok()?;
            Some(*GetSidSubAuthority((*label.as_ptr().cast::<TOKEN_MANDATORY_LABEL>()).Label.Sid, 0))
        }
    }

    /// In 100 ns since 1601.
    pub fn started(&self) -> Option<u64> {
        let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
        // SAFETY: the times outlive the call.
        unsafe { GetProcessTimes(self.raw(), &mut start, &mut end, &mut kernel, &mut user) }.ok()?;
        Some(u64::from(start.dwHighDateTime) << 32 | u64::from(start.dwLowDateTime))
    }

    pub fn exit_status(&self) -> Option<i32> {
        let mut status = 0;
        // SAFETY: `status` outlives the call.
        unsafe {
            WaitForSingleObject(self.raw(), 0) == WAIT_OBJECT_0 && GetExitCodeProcess(self.raw(), &mut status).is_ok()
        }
        .then_some(status as i32)
    }

    pub fn kill(pid: u32) -> Result<()> {
        let process = Self::open(pid, PROCESS_TERMINATE | PROCESS_SYNCHRONIZE)?;
        // SAFETY: takes no pointers. It fails on a process that has just ended.
        let ended = unsafe { TerminateProcess(process.raw(), 1) }.trying_to("end the process");
        process.exit_status().map_or(ended, |_| Ok(()))
    }

    /// The executable's file name, also of a process that we may not open.
    pub fn name_of(pid: u32) -> Option<String> {
        running().remove(&pid).map(|entry| until_null(&entry.szExeFile))
    }
}

fn running() -> HashMap<u32, PROCESSENTRY32W> {
    let mut all = HashMap::new();
    let mut entry = PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..Default::default() };
    // SAFETY: the snapshot is ours to close, and `entry` gives its size.
    unsafe {
        let Ok(snapshot) = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0).map(|raw| Owned::new(raw)) else {
            return all;
        };
        let mut step = Process32FirstW(*snapshot, &mut entry);
        while step.is_ok() {
            all.insert(entry.th32ProcessID, entry);
            step = Process32NextW(*snapshot, &mut entry);
        }
    }
    all
}

pub fn ancestors() -> Vec<u32> {
    let running = running();
    let started = |pid| Process::inspect(pid)?.started();
    // A parent that is younger than its child is a stranger with a reused id.
    let parent = |&child: &u32| {
        let parent = running.get(&child)?.th32ParentProcessID;
        (started(parent)? <= started(child)?).then_some(parent)
    };
    successors(Some(std::process::id()), parent).skip(1).take(running.len()).collect()
}
