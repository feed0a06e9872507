//! A watch on the files of a folder.

use std::path::Path;

use quiethand_model::Result;
use windows::Win32::Foundation::{HANDLE, WAIT_OBJECT_0};
use windows::Win32::Storage::FileSystem::*;
use windows::Win32::System::Threading::{INFINITE, WaitForSingleObject};
use windows::core::{Error, HSTRING};

use crate::error::Attempt;

pub struct FolderWatch(HANDLE);

impl FolderWatch {
    pub fn start(folder: &Path) -> Result<Self> {
        let names = FILE_NOTIFY_CHANGE_FILE_NAME | FILE_NOTIFY_CHANGE_DIR_NAME;
        let changes = names | FILE_NOTIFY_CHANGE_SIZE | FILE_NOTIFY_CHANGE_LAST_WRITE;
        // SAFETY: the name outlives the call.
        let handle = unsafe { FindFirstChangeNotificationW(&HSTRING::from(folder), false, changes) };
        handle.map(Self).trying_to("watch the folder")
    }

    pub fn wait(&self) -> Result<()> {
        // SAFETY: the handle is open for as long as `self`.
        let is_signalled = unsafe { WaitForSingleObject(self.0, INFINITE) } == WAIT_OBJECT_0;
        is_signalled.then_some(()).ok_or_else(Error::from_thread).trying_to("watch the folder")
    }
}

impl Drop for FolderWatch {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and is not used again.
        let _ = unsafe { FindCloseChangeNotification(self.0) };
    }
}
