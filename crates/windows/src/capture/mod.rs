//! Pictures of windows, covered or not, and of displays.

mod gdi;
mod graphics;

use quiethand_model::{Deadline, Display, ErrorKind, Picture, Rect, Result, Window};

use windows::Win32::UI::WindowsAndMessaging::WS_EX_NOREDIRECTIONBITMAP;

use crate::handle::Hwnd;
use crate::{error, inventory, worker};

/// A picture of the window's visible frame.
type Method = fn(Hwnd, Deadline) -> Result<Picture>;

/// Each can report success and give black. Graphics capture may show a border, so it comes last, unless the window has
/// no surface to copy.
fn methods(hwnd: Hwnd) -> [Method; 3] {
    if hwnd.has_extended_style(WS_EX_NOREDIRECTIONBITMAP) {
        [gdi::print_window, graphics::capture, gdi::copy_surface]
    } else {
        [gdi::print_window, gdi::copy_surface, graphics::capture]
    }
}

pub fn window(window: &Window, deadline: Deadline) -> Result<Picture> {
    let hwnd = Hwnd::from(window);
    if !hwnd.exists() {
        return Err(error::gone());
    }
    if hwnd.is_minimized() || !hwnd.is_visible() {
        return Err(
            ErrorKind::Unsupported.because("a minimized or hidden window has no picture; restore or unhide it first")
        );
    }
    let frame = hwnd.frame();
    // A Store frame draws its title bar inside its client area.
    let client = inventory::store_core(hwnd)
        .unwrap_or(hwnd)
        .client()
        .intersection(frame)
        .unwrap_or(frame)
        .moved_by(-frame.x, -frame.y);
    let attempts = methods(hwnd).into_iter().zip([2, 2, 1]).map(|(method, share)| {
        let limit = Deadline::after(deadline.remaining() / share);
        worker::within(limit, move || method(hwnd, limit))
    });
    first_with_content(attempts, client)
}

fn first_with_content(attempts: impl Iterator<Item = Result<Picture>>, client: Rect) -> Result<Picture> {
    let mut causes = Vec::new();
    for attempt in attempts {
        match attempt {
            Ok(picture) if has_content(&picture, client) => return Ok(picture),
            Ok(_) => causes.push("the picture is all black".to_owned()),
            Err(error) => causes.push(error.message),
        }
    }
    causes.dedup();
    Err(ErrorKind::Unsupported
        .because(format!("the window cannot be captured: {}; read its elements instead", causes.join("; "))))
}

/// A frame around a black client area is a failure too.
fn has_content(picture: &Picture, client: Rect) -> bool {
    let rows = picture
        .rgb
        .chunks_exact(picture.width.max(1) as usize * 3)
        .skip(client.y as usize)
        .take(client.height as usize);
    rows.flat_map(|row| row.iter().skip(client.x as usize * 3).take(client.width as usize * 3)).any(|&byte| byte != 0)
}

pub fn display(display: &Display) -> Result<Picture> {
    gdi::copy_screen(display.bounds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_or_black_method_gives_way_to_the_next() {
        let client = Rect { x: 1, y: 1, width: 1, height: 1 };
        let picture =
            |centre| Ok(Picture { width: 3, height: 3, rgb: [&[9; 12][..], &[centre; 3], &[9; 12]].concat() });
        let attempts = [picture(0), Err(error::not_responding()), picture(5)];
        assert_eq!(first_with_content(attempts.iter().cloned(), client).map(|found| found.rgb[12]), Ok(5));
        let failure = first_with_content(attempts.into_iter().take(2), client).err().unwrap();
        assert!(failure.message.contains("all black") && failure.message.contains("not responding"));
    }
}
