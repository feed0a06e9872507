//! Capture through device contexts.

use quiethand_model::{Deadline, Picture, Rect, Result};
use windows::Win32::Foundation::HWND;
use windows::Win32::Graphics::Gdi::*;
use windows::Win32::Storage::Xps::{PRINT_WINDOW_FLAGS, PrintWindow};
use windows::Win32::UI::WindowsAndMessaging::PW_RENDERFULLCONTENT;

use crate::error::{self, Attempt};
use crate::handle::{DpiContext, Hwnd};

/// A bitmap in our memory that GDI can draw on.
struct Canvas {
    context: HDC,
    bitmap: HBITMAP,
    pixels: *const u8,
    size: Rect,
}

impl Canvas {
    fn new(size: Rect) -> Result<Self> {
        let header = BITMAPINFOHEADER {
            biSize: size_of::<BITMAPINFOHEADER>() as u32,
            biWidth: size.width,
            // Negative for rows from the top.
            biHeight: -size.height.max(0),
            biPlanes: 1,
            biBitCount: 32,
            ..Default::default()
        };
        let (info, mut pixels) = (BITMAPINFO { bmiHeader: header, ..Default::default() }, std::ptr::null_mut());
        // SAFETY: `info` and `pixels` outlive the call, and `drop` deletes both objects.
        unsafe {
            let bitmap =
                CreateDIBSection(None, &info, DIB_RGB_COLORS, &mut pixels, None, 0).trying_to("make a bitmap")?;
            let context = CreateCompatibleDC(None);
            SelectObject(context, bitmap.into());
            Ok(Self { context, bitmap, pixels: pixels.cast(), size })
        }
    }

    /// Fills it with an area of `source`, stretched if their sizes differ.
    fn fill(&self, source: HDC, area: Rect) -> Result<()> {
        let (Rect { x, y, width, height }, size) = (area, self.size);
        // SAFETY: takes no pointers.
        unsafe {
            SetStretchBltMode(self.context, if size.width == width { COLORONCOLOR } else { HALFTONE });
            let _ = SetBrushOrgEx(self.context, 0, 0, None);
            StretchBlt(
                self.context,
                0,
                0,
                size.width,
                size.height,
                Some(source),
                x,
                y,
                width,
                height,
                SRCCOPY | NOMIRRORBITMAP,
            )
            .ok()
        }
        .trying_to("copy the pixels")
    }

    fn picture(&self) -> Picture {
        let (width, height) = (self.size.width as u32, self.size.height as u32);
        // SAFETY: the bitmap has 4 bytes a pixel with no padding, and GDI has finished drawing.
        let pixels = unsafe {
            let _ = GdiFlush();
            std::slice::from_raw_parts(self.pixels, width as usize * height as usize * 4)
        };
        Picture::from_bgrx(width, height, pixels)
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        // SAFETY: both are ours, and the context goes first so that the bitmap is no longer selected.
        unsafe {
            let _ = DeleteDC(self.context);
            let _ = DeleteObject(self.bitmap.into());
        }
    }
}

/// The pixels of a window with its frame, or of the whole screen.
struct Surface(Option<HWND>, HDC);

impl Surface {
    fn of(hwnd: Option<HWND>) -> Self {
        // SAFETY: takes no pointers. Copying from a null context fails.
        Self(hwnd, unsafe { if hwnd.is_some() { GetWindowDC(hwnd) } else { GetDC(None) } })
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: the context is the one that `of` took, on this thread.
        unsafe { ReleaseDC(self.0, self.1) };
    }
}

/// Where the visible frame lies in a picture of the whole window. One that is not DPI-aware draws
/// at its `own` size, which Windows stretches to `rect`.
fn frame_within(own: Rect, rect: Rect, frame: Rect) -> Rect {
    let shrink = |length: i32| (f64::from(length) * f64::from(own.width) / f64::from(rect.width.max(1))).round() as i32;
    Rect {
        x: shrink(frame.x - rect.x),
        y: shrink(frame.y - rect.y),
        width: shrink(frame.width),
        height: shrink(frame.height),
    }
}

/// `draw` gets the window's own size and the frame's place in it, and fills the canvas.
fn of_frame(hwnd: Hwnd, draw: impl FnOnce(Rect, Rect, &Canvas) -> Result<()>) -> Result<Picture> {
    let (rect, frame) = (hwnd.rect(), hwnd.frame());
    let canvas = Canvas::new(frame)?;
    let _context = DpiContext::of(hwnd);
    let own = hwnd.rect();
    draw(own, frame_within(own, rect, frame), &canvas)?;
    Ok(canvas.picture())
}

pub fn print_window(hwnd: Hwnd, _deadline: Deadline) -> Result<Picture> {
    if hwnd.is_hung() {
        return Err(error::not_responding());
    }
    of_frame(hwnd, |own, frame, canvas| {
        let whole = Canvas::new(own)?;
        // SAFETY: takes no pointers.
        unsafe { PrintWindow(hwnd.raw(), whole.context, PRINT_WINDOW_FLAGS(PW_RENDERFULLCONTENT)) }
            .ok()
            .trying_to("print the window")?;
        canvas.fill(whole.context, frame)
    })
}

/// The compositor keeps each window's own pixels, also while it is covered or frozen.
pub fn copy_surface(hwnd: Hwnd, _deadline: Deadline) -> Result<Picture> {
    of_frame(hwnd, |_, frame, canvas| canvas.fill(Surface::of(Some(hwnd.raw())).1, frame))
}

pub fn copy_screen(area: Rect) -> Result<Picture> {
    let canvas = Canvas::new(area)?;
    canvas.fill(Surface::of(None).1, area)?;
    Ok(canvas.picture())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_frame_is_cut_from_the_window_at_the_size_that_it_draws() {
        let (rect, frame) =
            (Rect { x: -900, y: 30, width: 618, height: 459 }, Rect { x: -891, y: 30, width: 600, height: 450 });
        assert_eq!(frame_within(rect, rect, frame), Rect { x: 9, y: 0, width: 600, height: 450 });
        let unaware_at_150_percent = Rect { x: -600, y: 20, width: 412, height: 306 };
        assert_eq!(frame_within(unaware_at_150_percent, rect, frame), Rect { x: 6, y: 0, width: 400, height: 300 });
    }
}
