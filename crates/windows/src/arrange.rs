//! Changes to a window as a whole, each queued so that no application can hold us.

use quiethand_model::{Arrangement, Deadline, Delivery, ErrorKind, Rect, Result, Window};
use windows::Win32::UI::WindowsAndMessaging::*;

use crate::error::Attempt;
use crate::handle::{HANDLER_PATIENCE, Hwnd, Process, post_all};
use crate::inventory::HIDDEN_MARK;
use crate::shield;

pub fn deliver(window: &Window, arrangement: Arrangement, deadline: Deadline) -> Result<Delivery> {
    let hwnd = Hwnd::from(window);
    if arrangement != Arrangement::Kill {
        // What is queued for a frozen window would happen when it thaws.
        hwnd.probe(deadline)?;
    }
    let is_placed_from_hiding = window.minimized && matches!(arrangement, Arrangement::Place(_));
    if is_placed_from_hiding
        || matches!(arrangement, Arrangement::Restore | Arrangement::Maximize | Arrangement::Unhide)
    {
        shield::expect_window(Some(window.pid));
    }
    let show = |command| hwnd.show(command).map(|()| "ShowWindowAsync");
    let technique = match arrangement {
        Arrangement::Kill => return Process::kill(window.pid).map(|()| Delivery::Sent("TerminateProcess")),
        Arrangement::Close => return post_all("SC_CLOSE", [hwnd.message(WM_SYSCOMMAND, SC_CLOSE as usize, 0)]),
        Arrangement::Restore => show(SW_SHOWNOACTIVATE),
        Arrangement::Minimize => show(SW_SHOWMINNOACTIVE),
        // It has no form that leaves activation alone, but a background thread is refused the foreground.
        Arrangement::Maximize => show(SW_MAXIMIZE),
        Arrangement::Hide => hwnd.set_property(HIDDEN_MARK, Some(1)).and_then(|()| show(SW_HIDE)),
        // The mark stays, so that the window is listed while it is on its way.
        Arrangement::Unhide => hwnd.reveal().map(|()| "SetWindowPos"),
        Arrangement::Bottom if hwnd.has_extended_style(WS_EX_TOPMOST) => {
            return Err(
                ErrorKind::Denied.because("the window is always on top, and would lose that; minimize it instead")
            );
        }
        Arrangement::Bottom => hwnd.reposition(Some(HWND_BOTTOM), None).map(|()| "SetWindowPos"),
        Arrangement::Place(frame) => {
            restore_fully(hwnd, deadline)?;
            hwnd.reposition(None, Some(with_borders(frame, hwnd.frame(), hwnd.rect()))).map(|()| "SetWindowPos")
        }
    };
    let technique = technique.trying_to("change the window")?;
    hwnd.let_run(2);
    if arrangement == Arrangement::Unhide && hwnd.is_visible() {
        hwnd.set_property(HIDDEN_MARK, None).ok();
    }
    Ok(Delivery::Sent(technique))
}

/// One that was minimized while it was maximized comes back maximized at first.
fn restore_fully(hwnd: Hwnd, deadline: Deadline) -> Result<()> {
    let state = || (hwnd.is_minimized(), hwnd.is_maximized());
    let patience = deadline.min(Deadline::after(HANDLER_PATIENCE));
    for before in std::iter::repeat_with(state).take(2).take_while(|&state| state != (false, false)) {
        hwnd.show(SW_SHOWNOACTIVATE).trying_to("restore the window")?;
        while (!hwnd.let_run(2) || state() == before) && !patience.has_passed() {}
    }
    Ok(())
}

/// The window rectangle that shows as `wanted`, given how the present two differ.
fn with_borders(wanted: Rect, frame: Rect, rect: Rect) -> Rect {
    let width = wanted.width.saturating_add(rect.width - frame.width);
    let height = wanted.height.saturating_add(rect.height - frame.height);
    Rect { width, height, ..wanted.moved_by(rect.x - frame.x, rect.y - frame.y) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invisible_borders_are_added_around_the_wanted_frame() {
        let (frame, rect) = (Rect { x: 7, y: 0, width: 100, height: 50 }, Rect { x: 0, y: 0, width: 114, height: 57 });
        let wanted = Rect { x: -500, y: -20, width: 300, height: 200 };
        assert_eq!(with_borders(wanted, frame, rect), Rect { x: -507, y: -20, width: 314, height: 207 });
    }
}
