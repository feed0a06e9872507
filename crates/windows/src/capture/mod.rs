//! Pictures of windows, covered or not, and of displays.

mod gdi;
mod graphics;

use quiethand_model::{Deadline, Display, ErrorKind, Picture, Rect, Result, Window};

use windows::Win32::UI::WindowsAndMessaging::WS_EX_NOREDIRECTIONBITMAP;

use crate::handle::Hwnd;
use crate::{error, inventory, worker};

/// A picture of the window's visible frame.
type Method = fn(Hwnd, Deadline) -> Result<Picture>;

/// Whether the pixels of a picture's client area are the window's.
type Test = fn(&[[u8; 3]]) -> bool;

/// Each can report success and give black, and a copied surface the mere background of what is drawn past GDI.
/// Graphics capture may show a border, so it comes late, unless the window has no surface to copy.
fn methods(hwnd: Hwnd) -> Vec<(Method, Test)> {
    let is_lit: Test = |colours| colours.iter().any(|&colour| colour != [0; 3]);
    let is_varied: Test = |colours| colours.len() > 1;
    let copy =
        (!hwnd.has_extended_style(WS_EX_NOREDIRECTIONBITMAP)).then_some((gdi::copy_surface as Method, is_varied));
    let last: [(Method, Test); 2] = [(graphics::capture, is_lit), (gdi::copy_surface, is_lit)];
    [(gdi::print_window as Method, is_lit)].into_iter().chain(copy).chain(last).collect()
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
    let attempts = methods(hwnd).into_iter().map(|(method, test)| {
        let limit = Deadline::after(deadline.remaining() / 2);
        (worker::within(limit, move || method(hwnd, limit)), test)
    });
    first_with_content(attempts, client)
}

fn first_with_content(attempts: impl Iterator<Item = (Result<Picture>, Test)>, client: Rect) -> Result<Picture> {
    let mut causes = Vec::new();
    for (attempt, test) in attempts {
        match attempt {
            Ok(picture) if test(&first_colours(&picture, client)) => return Ok(picture),
            Ok(_) => causes.push("the picture is blank".to_owned()),
            Err(error) => causes.push(error.message),
        }
    }
    causes.dedup();
    Err(ErrorKind::Unsupported
        .because(format!("the window cannot be captured: {}; read its elements instead", causes.join("; "))))
}

/// Up to two different ones. A frame around a blank client area is a failure too.
fn first_colours(picture: &Picture, client: Rect) -> Vec<[u8; 3]> {
    let rows = picture
        .rgb
        .chunks_exact(picture.width.max(1) as usize * 3)
        .skip(client.y as usize)
        .take(client.height as usize);
    let mut pixels = rows.flat_map(|row| row.as_chunks().0.iter().skip(client.x as usize).take(client.width as usize));
    let first = pixels.next();
    first.into_iter().chain(pixels.find(|&pixel| Some(pixel) != first)).copied().collect()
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
        let is_lit = methods(Hwnd(0))[0].1;
        let attempts = [picture(0), Err(error::not_responding()), picture(5)].map(|attempt| (attempt, is_lit));
        assert_eq!(first_with_content(attempts.iter().cloned(), client).map(|found| found.rgb[12]), Ok(5));
        let failure = first_with_content(attempts.into_iter().take(2), client).err().unwrap();
        assert!(failure.message.contains("blank") && failure.message.contains("not responding"));
    }
}
