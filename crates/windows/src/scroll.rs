//! Scrolling by a window's own scroll bars.

use quiethand_model::{Delivery, Direction, Result};
use windows::Win32::UI::WindowsAndMessaging::*;

use crate::handle::{Hwnd, post_all};

pub const LINES_PER_NOTCH: usize = 3;

/// Scroll positions count from where a line starts, which in a right-to-left window is its right.
pub fn in_reading_order(hwnd: Hwnd, direction: Direction) -> Direction {
    match direction {
        Direction::Left if hwnd.has_extended_style(WS_EX_LAYOUTRTL) => Direction::Right,
        Direction::Right if hwnd.has_extended_style(WS_EX_LAYOUTRTL) => Direction::Left,
        direction => direction,
    }
}

/// `None` if the window has no bar for that direction.
pub fn by_bar(hwnd: Hwnd, direction: Direction, notches: u32) -> Result<Option<Delivery>> {
    let (bar, message, line) = match in_reading_order(hwnd, direction) {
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
