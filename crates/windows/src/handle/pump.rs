//! Threads and windows of our own, for what Windows delivers only through a message loop.

use std::os::windows::io::AsRawHandle;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use quiethand_model::{ErrorKind, Result};
use windows::Win32::Foundation::{HANDLE, HWND, LPARAM, LRESULT, WPARAM};
use windows::Win32::Graphics::Gdi::HBRUSH;
use windows::Win32::System::LibraryLoader::GetModuleHandleW;
use windows::Win32::System::Threading::{GetCurrentThreadId, SetThreadPriority, THREAD_PRIORITY_HIGHEST};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{PCWSTR, w};

use crate::error::Attempt;

/// A thread that runs a message loop until this is dropped.
pub struct Pump {
    thread: u32,
    running: Option<JoinHandle<()>>,
}

impl Pump {
    /// The state is made and dropped on the new thread, as windows, hooks and hotkeys must be.
    pub fn start<State>(
        set_up: impl FnOnce() -> Result<State> + Send + 'static,
        handle: impl Fn(&mut State, &MSG) + Send + 'static,
    ) -> Result<Self> {
        let (report, started) = mpsc::channel();
        let running = thread::spawn(move || {
            let mut message = MSG::default();
            // SAFETY: `message` outlives the call, which gives the thread its queue.
            let thread = unsafe {
                let _ = PeekMessageW(&mut message, None, 0, 0, PM_NOREMOVE);
                GetCurrentThreadId()
            };
            let mut state = match set_up() {
                Ok(state) => state,
                Err(error) => return drop(report.send(Err(error))),
            };
            report.send(Ok(thread)).ok();
            // SAFETY: `message` outlives the call.
            while unsafe { GetMessageW(&mut message, None, 0, 0) }.0 > 0 {
                handle(&mut state, &message);
                // SAFETY: the message is the one that Windows has just given.
                unsafe { DispatchMessageW(&message) };
            }
        });
        let ended = |_| Err(ErrorKind::System.because("a message loop ended as it started"));
        Ok(Self { thread: started.recv().unwrap_or_else(ended)?, running: Some(running) })
    }

    /// For a loop that races another process.
    pub fn urgent(self) -> Self {
        if let Some(running) = &self.running {
            // SAFETY: the handle is the thread's, and open.
            let _ = unsafe { SetThreadPriority(HANDLE(running.as_raw_handle()), THREAD_PRIORITY_HIGHEST) };
        }
        self
    }

    pub fn post(&self, message: u32, wparam: usize, lparam: isize) {
        // SAFETY: our own messages carry no pointers. The loop runs for as long as `self` lives.
        let _ = unsafe { PostThreadMessageW(self.thread, message, WPARAM(wparam), LPARAM(lparam)) };
    }
}

impl Drop for Pump {
    fn drop(&mut self) {
        self.post(WM_QUIT, 0, 0);
        // Its hooks and hotkey are gone once this returns. No loop calls into another process, so none hangs.
        if let Some(running) = self.running.take().filter(|running| running.thread().id() != thread::current().id()) {
            let _ = running.join();
        }
    }
}

/// A window with default behaviour, which stays on the thread that made it.
pub struct OwnWindow(HWND);

impl OwnWindow {
    pub fn message_only() -> Result<Self> {
        Self::create(w!("QuiethandMessages"), HBRUSH::default(), WINDOW_EX_STYLE(0), Some(HWND_MESSAGE))
    }

    /// Hidden, with no frame, and filled with `background`.
    pub fn popup(class: PCWSTR, background: HBRUSH, style: WINDOW_EX_STYLE) -> Result<Self> {
        Self::create(class, background, style, None)
    }

    fn create(class: PCWSTR, background: HBRUSH, style: WINDOW_EX_STYLE, parent: Option<HWND>) -> Result<Self> {
        extern "system" fn procedure(hwnd: HWND, message: u32, wparam: WPARAM, lparam: LPARAM) -> LRESULT {
            // SAFETY: passes on what Windows gave.
            unsafe { DefWindowProcW(hwnd, message, wparam, lparam) }
        }
        // SAFETY: class names are string constants. Registering one again fails harmlessly.
        let created = unsafe {
            let module = GetModuleHandleW(None).unwrap_or_default().into();
            RegisterClassW(&WNDCLASSW {
                lpfnWndProc: Some(procedure),
                hInstance: module,
                hbrBackground: background,
                lpszClassName: class,
                ..Default::default()
            });
            CreateWindowExW(style, class, None, WS_POPUP, 0, 0, 0, 0, parent, None, Some(module), None)
        };
        created.map(Self).trying_to("create a window")
    }

    pub fn raw(&self) -> HWND {
        self.0
    }
}

impl Drop for OwnWindow {
    fn drop(&mut self) {
        // SAFETY: the window is this thread's.
        let _ = unsafe { DestroyWindow(self.0) };
    }
}
