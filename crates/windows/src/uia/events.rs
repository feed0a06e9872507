//! UI Automation's events, as wakes for the wait loop.
//!
//! Microsoft asks that one thread add and remove all handlers. Either can take long, so no step
//! waits for that thread; polling covers the time until a handler is in place.

use std::iter;
use std::sync::LazyLock;
use std::sync::mpsc::{self, Sender};

use quiethand_model::{Result, Waker};
use windows::Win32::System::Com::SAFEARRAY;
use windows::Win32::System::Variant::VARIANT;
use windows::Win32::UI::Accessibility::*;
use windows::core::{ComObject, Ref, implement};

use super::client::{Client, Node, Reach};
use super::error::Translated;
use crate::handle::Hwnd;

const PROPERTIES: &[UIA_PROPERTY_ID] = &[
    UIA_ExpandCollapseExpandCollapseStatePropertyId,
    UIA_IsEnabledPropertyId,
    UIA_NamePropertyId,
    UIA_RangeValueValuePropertyId,
    UIA_ScrollVerticalScrollPercentPropertyId,
    UIA_SelectionItemIsSelectedPropertyId,
    UIA_ToggleToggleStatePropertyId,
    UIA_ValueValuePropertyId,
];
const EVENTS: [UIA_EVENT_ID; 2] = [UIA_Text_TextChangedEventId, UIA_SelectionItem_ElementSelectedEventId];

/// Windows keeps it alive for callbacks that come after its removal.
#[implement(
    IUIAutomationEventHandler,
    IUIAutomationPropertyChangedEventHandler,
    IUIAutomationStructureChangedEventHandler
)]
struct Handler(parking_lot::Mutex<Option<Waker>>);

impl Handler {
    fn wake(&self) -> windows::core::Result<()> {
        self.0.lock().iter().for_each(Waker::wake);
        Ok(())
    }
}

impl IUIAutomationEventHandler_Impl for Handler_Impl {
    fn HandleAutomationEvent(&self, _: Ref<IUIAutomationElement>, _: UIA_EVENT_ID) -> windows::core::Result<()> {
        self.wake()
    }
}

impl IUIAutomationPropertyChangedEventHandler_Impl for Handler_Impl {
    fn HandlePropertyChangedEvent(
        &self,
        _: Ref<IUIAutomationElement>,
        _: UIA_PROPERTY_ID,
        _: &VARIANT,
    ) -> windows::core::Result<()> {
        self.wake()
    }
}

impl IUIAutomationStructureChangedEventHandler_Impl for Handler_Impl {
    fn HandleStructureChangedEvent(
        &self,
        _: Ref<IUIAutomationElement>,
        _: StructureChangeType,
        _: *const SAFEARRAY,
    ) -> windows::core::Result<()> {
        self.wake()
    }
}

/// The handlers on one window, removed when it is dropped.
struct Listening {
    hwnd: Hwnd,
    client: &'static Client,
    handler: ComObject<Handler>,
}

impl Listening {
    fn to(hwnd: Hwnd) -> Result<Self> {
        let handler = Handler(None.into()).into();
        let (listening, root) = (Self { hwnd, client: Client::get()?, handler }, Node::of(hwnd, Reach::Element)?);
        let (automation, root, handler) = (&listening.client.automation, &root.0, &listening.handler);
        // SAFETY: plain calls on live interfaces.
        unsafe {
            automation
                .AddPropertyChangedEventHandlerNativeArray(
                    root,
                    TreeScope_Subtree,
                    None,
                    handler.as_interface::<IUIAutomationPropertyChangedEventHandler>(),
                    PROPERTIES,
                )
                .translated()?;
            automation
                .AddStructureChangedEventHandler(
                    root,
                    TreeScope_Subtree,
                    None,
                    handler.as_interface::<IUIAutomationStructureChangedEventHandler>(),
                )
                .translated()?;
            for event in EVENTS {
                automation
                    .AddAutomationEventHandler(
                        event,
                        root,
                        TreeScope_Subtree,
                        None,
                        handler.as_interface::<IUIAutomationEventHandler>(),
                    )
                    .translated()?;
            }
        }
        Ok(listening)
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        *self.handler.0.lock() = None;
        // SAFETY: a plain call on a live interface. Ours are the only handlers, and unlike the other
        // ways to remove them it needs no element, which may be gone.
        let _ = unsafe { self.client.automation.RemoveAllEventHandlers() };
    }
}

/// Handlers slow their application down, so they stay only this long after a window's last step.
const LINGER: std::time::Duration = std::time::Duration::from_secs(60);

/// Wakes `waker` on the window's events, until another step takes the thread's attention.
pub fn follow(hwnd: Hwnd, waker: Waker) {
    static THREAD: LazyLock<Sender<(Hwnd, Waker)>> = LazyLock::new(|| {
        let (sender, requests) = mpsc::channel::<(Hwnd, Waker)>();
        std::thread::spawn(move || {
            while let Ok(first) = requests.recv() {
                let mut listening: Option<Listening> = None;
                for request in iter::once(first).chain(iter::from_fn(|| requests.recv_timeout(LINGER).ok())) {
                    let (hwnd, waker) = requests.try_iter().last().unwrap_or(request);
                    listening = listening.filter(|old| old.hwnd == hwnd).or_else(|| Listening::to(hwnd).ok());
                    listening.iter().for_each(|listening| *listening.handler.0.lock() = Some(waker.clone()));
                }
            }
        });
        sender
    });
    THREAD.send((hwnd, waker)).ok();
}
