//! Event handlers, called on a thread of their own. An event's sender is the element that the
//! handler was added to, and a changed property's new value is not passed on.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, mpsc};

use parking_lot::Mutex;
use windows::Win32::System::Threading::GetCurrentThreadId;
use windows::Win32::System::Variant::VARIANT;
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::WindowsAndMessaging::{GetMessageW, MSG, PM_NOREMOVE, PeekMessageW};
use windows::core::{IUnknown, Interface, Result};

use super::element::Element;
use super::remote::Remote;
use crate::channel::WM_EVENT;
use crate::wire::{Listener, Request};

#[derive(Clone)]
struct Registration {
    listener: Listener,
    element: Remote,
    properties: Vec<i32>,
    handler: IUnknown,
}

// SAFETY: UI Automation calls handlers on threads of its own, which clients must allow.
unsafe impl Send for Registration {}

static REGISTRATIONS: Mutex<Vec<Registration>> = Mutex::new(Vec::new());

static THREAD: LazyLock<u32> = LazyLock::new(|| {
    let (started, id) = mpsc::channel();
    // SAFETY: `message` outlives each call.
    std::thread::spawn(move || unsafe {
        let mut message = MSG::default();
        // A thread has no queue until it first looks at it.
        let _ = PeekMessageW(&mut message, None, 0, 0, PM_NOREMOVE);
        started.send(GetCurrentThreadId()).ok();
        while GetMessageW(&mut message, None, WM_EVENT, WM_EVENT).0 > 0 {
            let found = REGISTRATIONS.lock().iter().find(|one| one.listener.number == message.wParam.0).cloned();
            found.map(|registration| registration.call(UIA_PROPERTY_ID(message.lParam.0 as i32)));
        }
    });
    id.recv().unwrap_or_default()
});

impl Registration {
    fn call(&self, property: UIA_PROPERTY_ID) -> Result<()> {
        let sender: IUIAutomationElement = Element(self.element.clone()).into();
        // SAFETY: plain calls on live interfaces. The runtime id may be null.
        unsafe {
            match UIA_EVENT_ID(self.listener.event) {
                UIA_AutomationPropertyChangedEventId => {
                    let handler: IUIAutomationPropertyChangedEventHandler = self.handler.cast()?;
                    handler.HandlePropertyChangedEvent(&sender, property, &VARIANT::default())
                }
                UIA_StructureChangedEventId => {
                    let handler: IUIAutomationStructureChangedEventHandler = self.handler.cast()?;
                    handler.HandleStructureChangedEvent(
                        &sender,
                        StructureChangeType_ChildrenInvalidated,
                        std::ptr::null(),
                    )
                }
                event => self.handler.cast::<IUIAutomationEventHandler>()?.HandleAutomationEvent(&sender, event),
            }
        }
    }

    fn tell_application(&self, on: bool) -> Result<()> {
        self.element
            .value(Request::Listen { listener: self.listener, properties: self.properties.clone(), on })
            .map(drop)
    }
}

pub fn add(event: UIA_EVENT_ID, element: Remote, properties: Vec<i32>, handler: IUnknown) -> Result<()> {
    static NUMBERS: AtomicUsize = AtomicUsize::new(0);
    let listener = Listener { thread: *THREAD, number: NUMBERS.fetch_add(1, Ordering::Relaxed), event: event.0 };
    let registration = Registration { listener, element, properties, handler };
    registration.tell_application(true)?;
    REGISTRATIONS.lock().push(registration);
    Ok(())
}

pub fn remove(event: UIA_EVENT_ID, handler: &IUnknown) {
    remove_where(|one| one.listener.event == event.0 && one.handler == *handler);
}

pub fn remove_all() {
    remove_where(|_| true);
}

fn remove_where(is_it: impl FnMut(&mut Registration) -> bool) {
    let removed: Vec<_> = REGISTRATIONS.lock().extract_if(.., is_it).collect();
    for registration in removed {
        // The application may have ended.
        let _ = registration.tell_application(false);
    }
}
