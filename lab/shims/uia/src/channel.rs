//! One request and its reply, through shared memory. A posted message names the memory to the
//! *agent*, a message-only window that each thread with providers has.

use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use windows::Win32::Foundation::{
    E_OUTOFMEMORY, E_UNEXPECTED, HANDLE, INVALID_HANDLE_VALUE, LPARAM, WAIT_OBJECT_0, WPARAM,
};
use windows::Win32::System::Memory::*;
use windows::Win32::System::Threading::{CreateEventW, ResetEvent, SetEvent, WaitForSingleObject};
use windows::Win32::UI::Accessibility::{UIA_E_ELEMENTNOTAVAILABLE, UIA_E_TIMEOUT};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{HSTRING, Owned, PCWSTR, Result, w};

use crate::failure;
use crate::wire::{Address, Handle, Loan, Reply, Request};

pub const AGENT_CLASS: PCWSTR = w!("UiaShimAgent");
/// To an agent: the client's process id and the number of its mailbox.
pub const WM_REQUEST: u32 = WM_APP;
/// To an agent: the number of a loan that has ended.
pub const WM_RETURN: u32 = WM_APP + 1;
/// To a client's thread: the number of a listener, and the property that changed.
pub const WM_EVENT: u32 = WM_APP + 2;

const CAPACITY: usize = 64 << 20;
/// How often a waiting client checks that the application is still there.
const WATCH_MS: u32 = 100;

pub struct Mailbox {
    /// The client's process, and its own number for it.
    name: (u32, u32),
    view: MEMORY_MAPPED_VIEW_ADDRESS,
    answered: Owned<HANDLE>,
    _memory: Owned<HANDLE>,
}

// SAFETY: a view and its handles belong to the process.
unsafe impl Send for Mailbox {}

/// Making one costs more than most requests, so each side keeps those that are not in use.
static IDLE: Mutex<Vec<Mailbox>> = Mutex::new(Vec::new());
const MOST_IDLE: usize = 8;

impl Mailbox {
    fn reused(is_it: impl Fn(&(u32, u32)) -> bool) -> Option<Self> {
        IDLE.lock().extract_if(.., |idle| is_it(&idle.name)).next()
    }

    fn keep(self) {
        let mut idle = IDLE.lock();
        idle.insert(0, self);
        idle.truncate(MOST_IDLE);
    }

    /// The first to open it makes it, filled with zeros.
    fn open(process: u32, number: u32) -> Result<Self> {
        let name = |part| HSTRING::from(format!("uia-shim-{process}-{number}-{part}"));
        // SAFETY: the names outlive the calls, and each new handle is owned once.
        unsafe {
            let memory =
                CreateFileMappingW(INVALID_HANDLE_VALUE, None, PAGE_READWRITE, 0, CAPACITY as u32, &name("data"));
            let memory = Owned::new(memory?);
            let answered = Owned::new(CreateEventW(None, false, false, &name("answered"))?);
            let view = MapViewOfFile(*memory, FILE_MAP_WRITE, 0, 0, 0);
            if view.Value.is_null() {
                Err(E_OUTOFMEMORY.into())
            } else {
                Ok(Self { name: (process, number), view, answered, _memory: memory })
            }
        }
    }

    fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the view is this long, and the two sides take turns.
        unsafe { std::slice::from_raw_parts_mut(self.view.Value.cast(), CAPACITY) }
    }

    fn write(&mut self, message: &impl Serialize) -> Result<()> {
        postcard::to_slice(message, self.bytes()).map(drop).map_err(|_| E_OUTOFMEMORY.into())
    }

    fn read<T: DeserializeOwned>(&mut self) -> Result<T> {
        postcard::from_bytes(self.bytes()).map_err(|_| E_UNEXPECTED.into())
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        // SAFETY: the view was mapped by `open`, and nothing borrows it now.
        let _ = unsafe { UnmapViewOfFile(self.view) };
    }
}

pub fn agent_of(thread: u32) -> Option<Handle> {
    // SAFETY: the names outlive the call.
    let found = unsafe { FindWindowExW(Some(HWND_MESSAGE), None, AGENT_CLASS, &HSTRING::from(thread.to_string())) };
    found.ok().map(Handle::from)
}

fn post(agent: Handle, message: u32, first: u32, second: u32) -> Result<()> {
    // SAFETY: the parameters are numbers.
    unsafe { PostMessageW(Some(agent.raw()), message, WPARAM(first as usize), LPARAM(second as isize)) }
        .map_err(|_| failure(UIA_E_ELEMENTNOTAVAILABLE))
}

pub fn ask(agent: Handle, address: Address, request: &Request, timeout_ms: u32) -> Result<Reply> {
    static MAILBOXES: AtomicU32 = AtomicU32::new(0);
    let process = std::process::id();
    let fresh = || {
        let mailbox = Mailbox::open(process, MAILBOXES.fetch_add(1, Ordering::Relaxed))?;
        // SAFETY: the mailbox owns the event. An application may have kept it from an earlier process of this id.
        unsafe { ResetEvent(*mailbox.answered) }.map(|()| mailbox)
    };
    let mut mailbox = Mailbox::reused(|(client, _)| *client == process).map_or_else(fresh, Ok)?;
    mailbox.write(&Some((address, request)))?;
    post(agent, WM_REQUEST, process, mailbox.name.1)?;
    for _ in 0..timeout_ms.div_ceil(WATCH_MS) {
        // SAFETY: the mailbox owns the event.
        if unsafe { WaitForSingleObject(*mailbox.answered, WATCH_MS) } == WAIT_OBJECT_0 {
            let reply = mailbox.read();
            mailbox.keep();
            return reply;
        }
        // SAFETY: takes no pointers.
        if !unsafe { IsWindow(Some(agent.raw())) }.as_bool() {
            return Err(failure(UIA_E_ELEMENTNOTAVAILABLE));
        }
    }
    mailbox.write(&None::<(Address, Request)>)?;
    Err(failure(UIA_E_TIMEOUT))
}

/// Handles [`WM_REQUEST`]. The mailbox of a client that has given up reads as `None`.
pub fn answer(process: u32, number: u32, serve: impl FnOnce(Address, &Request) -> Reply) -> Result<()> {
    let mut mailbox =
        Mailbox::reused(|name| *name == (process, number)).map_or_else(|| Mailbox::open(process, number), Ok)?;
    if let Some((address, request)) = mailbox.read::<Option<(Address, Request)>>()? {
        mailbox.write(&serve(address, &request))?;
    }
    // SAFETY: the mailbox owns the event.
    unsafe { SetEvent(*mailbox.answered) }.map(|()| mailbox.keep())
}

pub fn give_back(loan: Loan) {
    let _ = post(loan.agent, WM_RETURN, loan.number, 0);
}
