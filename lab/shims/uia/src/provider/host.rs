//! The default provider of a window, which supplies what the window's own provider leaves out.

use std::iter::successors;

use windows::Win32::Foundation::RECT;
use windows::Win32::System::Variant::VARIANT;
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::Input::KeyboardAndMouse::IsWindowEnabled;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{Error, IUnknown, Result, implement};

use crate::wire::{Handle, Value};

/// The first number of a window's runtime id.
const WINDOW_ID: i32 = 42;

pub fn thread(window: Handle) -> u32 {
    // SAFETY: takes no pointers.
    unsafe { GetWindowThreadProcessId(window.raw(), None) }
}

pub fn parent(window: Handle) -> Option<Handle> {
    // SAFETY: takes no pointers.
    Some(Handle::from(unsafe { GetAncestor(window.raw(), GA_PARENT) })).filter(|parent| parent.0 != 0)
}

/// The visible ones, front to back.
pub fn children(window: Handle) -> Vec<Handle> {
    // SAFETY: none of these takes a pointer.
    unsafe {
        successors(GetWindow(window.raw(), GW_CHILD).ok(), |child| GetWindow(*child, GW_HWNDNEXT).ok())
            .filter(|child| IsWindowVisible(*child).as_bool())
            .map(Handle::from)
            .collect()
    }
}

/// The visible top-level windows that it owns, such as its dialogs.
pub fn owned(window: Handle) -> Vec<Handle> {
    // SAFETY: neither call takes a pointer.
    let (desktop, owner) = unsafe { (GetDesktopWindow().into(), |it: &Handle| GetWindow(it.raw(), GW_OWNER).ok()) };
    let all = if parent(window) == Some(desktop) { children(desktop) } else { Vec::new() };
    all.into_iter().filter(|other| owner(other) == Some(window.raw())).collect()
}

fn text(read: impl FnOnce(&mut [u16]) -> i32) -> Value {
    let mut units = [0; 1024];
    let length = read(&mut units);
    Value::Text(units[..length as usize].to_vec())
}

pub fn property(window: Handle, property: UIA_PROPERTY_ID) -> Value {
    let raw = window.raw();
    // SAFETY: every buffer is passed with its size and outlives its call.
    unsafe {
        match property {
            UIA_RuntimeIdPropertyId => Value::Ints(vec![WINDOW_ID, window.0 as i32]),
            UIA_NativeWindowHandlePropertyId => Value::Int(window.0 as i32),
            UIA_NamePropertyId => text(|units| GetWindowTextW(raw, units)),
            UIA_ClassNamePropertyId => text(|units| GetClassNameW(raw, units)),
            UIA_IsEnabledPropertyId => Value::Bool(IsWindowEnabled(raw).as_bool()),
            UIA_IsOffscreenPropertyId => Value::Bool(!IsWindowVisible(raw).as_bool()),
            UIA_HasKeyboardFocusPropertyId => {
                let mut state = GUITHREADINFO { cbSize: size_of::<GUITHREADINFO>() as u32, ..Default::default() };
                Value::Bool(GetGUIThreadInfo(0, &mut state).is_ok() && state.hwndFocus == raw)
            }
            UIA_ProcessIdPropertyId => {
                let mut process = 0;
                GetWindowThreadProcessId(raw, Some(&mut process));
                Value::Int(process as i32)
            }
            UIA_ControlTypePropertyId => {
                let framed = GetWindowLongW(raw, GWL_STYLE) as u32 & WS_CAPTION.0 == WS_CAPTION.0;
                Value::Int(if framed { UIA_WindowControlTypeId.0 } else { UIA_PaneControlTypeId.0 })
            }
            UIA_BoundingRectanglePropertyId => {
                let mut rect = RECT::default();
                let _ = GetWindowRect(raw, &mut rect);
                Value::Reals(
                    [rect.left, rect.top, rect.right - rect.left, rect.bottom - rect.top].map(f64::from).into(),
                )
            }
            _ => Value::Empty,
        }
    }
}

#[implement(IRawElementProviderSimple)]
pub struct Host(pub Handle);

impl IRawElementProviderSimple_Impl for Host_Impl {
    fn ProviderOptions(&self) -> Result<ProviderOptions> {
        Ok(ProviderOptions_ClientSideProvider)
    }

    fn GetPatternProvider(&self, _: UIA_PATTERN_ID) -> Result<IUnknown> {
        Err(Error::empty())
    }

    fn GetPropertyValue(&self, id: UIA_PROPERTY_ID) -> Result<VARIANT> {
        Ok(property(self.0, id).into())
    }

    fn HostRawElementProvider(&self) -> Result<IRawElementProviderSimple> {
        Err(Error::empty())
    }
}
