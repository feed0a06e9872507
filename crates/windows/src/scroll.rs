//! Scrolling by a window's own scroll bars.

use quiethand_model::{Delivery, Direction, Result};
use windows::Win32::UI::WindowsAndMessaging::*;

use crate::handle::{Hwnd, post_all};

pub const LINES_PER_NOTCH: usize = 3;
/// Their messages must fit the application's queue.
const MOST_LINES: usize = 3_000;

/// `None` if the window has no bar for that direction.
pub fn by_bar(hwnd: Hwnd, direction: Direction, notches: u32) -> Result<Option<Delivery>> {
    let (bar, message, line) = match direction {
        Direction::Up => (WS_VSCROLL, WM_VSCROLL, SB_LINEUP),
        Direction::Down => (WS_VSCROLL, WM_VSCROLL, SB_LINEDOWN),
        Direction::Left => (WS_HSCROLL, WM_HSCROLL, SB_LINELEFT),
        Direction::Right => (WS_HSCROLL, WM_HSCROLL, SB_LINERIGHT),
    };
    if !hwnd.has_style(bar.0) {
        return Ok(None);
    }
    let codes = std::iter::repeat_n(line, notches as usize * LINES_PER_NOTCH).chain([SB_ENDSCROLL]);
    post_all("scroll bar messages", codes.map(|code| hwnd.message(message, code.0 as usize, 0))).map(Some)
}

/// By a scroll bar control, which tells its parent.
pub fn by_control(bar: Hwnd, vertical: bool, forward: bool, lines: usize) -> Result<Delivery> {
    let (message, line) =
        (if vertical { WM_VSCROLL } else { WM_HSCROLL }, if forward { SB_LINEDOWN } else { SB_LINEUP });
    let step = bar.parent().unwrap_or(bar).message(message, line.0 as usize, bar.bits());
    post_all("scroll bar messages", std::iter::repeat_n(step, lines.min(MOST_LINES)))
}
