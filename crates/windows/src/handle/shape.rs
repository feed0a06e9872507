//! A window's region, outside which nothing of it shows or takes the mouse.

use windows::Win32::Foundation::RECT;
use windows::Win32::Graphics::Gdi::{CreateRectRgn, DeleteObject, GetWindowRgnBox, RGN_ERROR, SetWindowRgn};

use super::Hwnd;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// It has no region.
    Plain,
    /// One pixel. A window with none would get no `WM_PAINT`, which toolkits wait for.
    Dot,
    Other,
}

impl Hwnd {
    pub fn shape(self) -> Shape {
        let mut bounds = RECT::default();
        // SAFETY: `bounds` outlives the call.
        match unsafe { GetWindowRgnBox(self.raw(), &mut bounds) } {
            RGN_ERROR => Shape::Plain,
            _ if (bounds.right - bounds.left, bounds.bottom - bounds.top) == (1, 1) => Shape::Dot,
            _ => Shape::Other,
        }
    }

    /// Makes it [`Shape::Dot`] or [`Shape::Plain`]. Waits for the window's application, with no deadline.
    pub fn set_dot_shape(self, dot: bool) {
        // SAFETY: the region is the system's once it is set, and ours otherwise.
        unsafe {
            let region = dot.then(|| CreateRectRgn(0, 0, 1, 1));
            if let (0, Some(region)) = (SetWindowRgn(self.raw(), region, true), region) {
                let _ = DeleteObject(region.into());
            }
        }
    }
}
