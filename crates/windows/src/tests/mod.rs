//! The backend against real controls on a thread of the test's own, for the styles and families
//! that the conformance form lacks. Each is judged by what its parent window is told.

mod controls;
mod front;
mod menus;
mod mouse;

use std::cell::RefCell;
use std::sync::Once;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use quiethand_model::{Action, Backend, Deadline, Delivery, Element, Request, Window};
use windows::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows::Win32::UI::Controls::{
    ICC_DATE_CLASSES, ICC_USEREX_CLASSES, ICC_WIN95_CLASSES, INITCOMMONCONTROLSEX, InitCommonControlsEx, NMHDR,
};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{PCWSTR, w};

use crate::handle::{Hwnd, Pump};

const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Told {
    Command {
        id: u16,
        code: u32,
    },
    Notify(u32),
    MenuPosition(usize),
    MenuClosed,
    ScrolledAcross(u32),
    /// What a pop-up menu returned.
    Choice(i32),
}

thread_local! {
    static LOG: RefCell<Option<Sender<Told>>> = RefCell::default();
}

fn tell(told: Told) {
    LOG.with_borrow(|log| log.as_ref().map(|log| log.send(told)));
}

extern "system" fn parent(hwnd: HWND, message: u32, wparam: WPARAM, lparam: LPARAM) -> LRESULT {
    match message {
        WM_COMMAND => tell(Told::Command { id: wparam.0 as u16, code: (wparam.0 >> 16) as u32 }),
        // SAFETY: the message points to a header.
        WM_NOTIFY => tell(Told::Notify(unsafe { (*(lparam.0 as *const NMHDR)).code })),
        WM_HSCROLL => tell(Told::ScrolledAcross(wparam.0 as u32)),
        WM_MENUCOMMAND => tell(Told::MenuPosition(wparam.0)),
        WM_INITMENUPOPUP => menus::about_to_open(HMENU(wparam.0 as _)),
        WM_UNINITMENUPOPUP => tell(Told::MenuClosed),
        WM_CONTEXTMENU => tell(Told::Choice(menus::track_popup(hwnd))),
        _ => {}
    }
    // SAFETY: passes on what Windows gave.
    unsafe { DefWindowProcW(hwnd, message, wparam, lparam) }
}

/// Its id is 1.
fn create(class: PCWSTR, style: u32, parent: HWND) -> HWND {
    let (style, id) = (WINDOW_STYLE(style) | WS_CHILD | WS_VISIBLE, Some(HMENU(1 as _)));
    // SAFETY: the strings are constants.
    unsafe { CreateWindowExW(WINDOW_EX_STYLE(0), class, None, style, 0, 0, 200, 120, Some(parent), id, None, None) }
        .unwrap()
}

/// To a control of the calling thread.
fn send<T>(hwnd: HWND, message: u32, wparam: usize, lparam: *const T) -> isize {
    // SAFETY: each test gives the structure that its message takes.
    unsafe { SendMessageW(hwnd, message, Some(WPARAM(wparam)), Some(LPARAM(lparam as isize))) }.0
}

struct Application {
    backend: Backend,
    window: Window,
    log: Receiver<Told>,
    _thread: Pump,
}

impl Application {
    fn with(fill: impl FnOnce(HWND) + Send + 'static) -> Self {
        let ((told, log), (made, windows)) = (mpsc::channel(), mpsc::channel());
        let set_up = move || {
            let class = WNDCLASSW { lpfnWndProc: Some(parent), lpszClassName: w!("Test"), ..Default::default() };
            let classes =
                INITCOMMONCONTROLSEX { dwSize: 8, dwICC: ICC_WIN95_CLASSES | ICC_USEREX_CLASSES | ICC_DATE_CLASSES };
            let (style, extended) = (WS_OVERLAPPEDWINDOW, WINDOW_EX_STYLE(0));
            // SAFETY: the arguments outlive the calls.
            unsafe {
                static REGISTERED: Once = Once::new();
                REGISTERED.call_once(|| {
                    RegisterClassW(&class);
                    InitCommonControlsEx(&classes).unwrap();
                });
                let hwnd =
                    CreateWindowExW(extended, w!("Test"), w!("Test"), style, 0, 0, 400, 300, None, None, None, None)
                        .unwrap();
                fill(hwnd);
                let _ = ShowWindow(hwnd, SW_SHOWNOACTIVATE);
                made.send(Hwnd::new(hwnd).unwrap()).unwrap();
            }
            LOG.set(Some(told));
            Ok(())
        };
        let thread = Pump::start(set_up, |_, _| {}).unwrap();
        let (backend, id) = (crate::backend(), windows.recv().unwrap().id());
        let window = backend.system.windows().unwrap().into_iter().find(|window| window.id == id).unwrap();
        Self { backend, window, log, _thread: thread }
    }

    fn tree(&self) -> Vec<Element> {
        self.backend.content.tree(&self.window, Deadline::after(PATIENCE)).unwrap().elements
    }

    /// The tree's first element, or what a search of it finds.
    fn item(&self, name: &str) -> Element {
        let found = self.backend.content.items(&self.window, &self.tree()[0], name, 1, Deadline::after(PATIENCE));
        found.unwrap().remove(0)
    }

    fn deliver_in(&self, window: &Window, element: Option<&Element>, action: Action) -> Delivery {
        let deadline = Deadline::after(PATIENCE);
        self.backend.content.deliver(Request { window, action: &action, element, point: None, tried: &[], deadline })
    }

    fn deliver(&self, element: &Element, action: Action) -> Delivery {
        self.deliver_in(&self.window, Some(element), action)
    }

    #[track_caller]
    fn is_told(&self, wanted: Told) {
        while self.log.recv_timeout(PATIENCE).expect("the application was not told") != wanted {}
    }
}

#[track_caller]
fn eventually<T>(mut read: impl FnMut() -> Option<T>) -> T {
    let deadline = Deadline::after(PATIENCE);
    loop {
        match read() {
            Some(found) => return found,
            None => assert!(!deadline.has_passed(), "it never happened"),
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}
