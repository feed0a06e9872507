//! Real input, by `SendInput`.

use quiethand_model::{
    Button, Chord, Deadline, ErrorKind, Input, NamedKey, Point, RealInput, Rect, Result, Window, WindowId, WindowKind,
};
use windows::Win32::Foundation::POINT;
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::*;

use super::presence;
use crate::error::{self, Attempt};
use crate::handle::Hwnd;
use crate::keys::{self, Stroke};
use crate::{foreground, inventory, pointer};

/// Marks our own input: "qhnd".
pub(super) const TAG: u32 = 0x7168_6E64;

pub fn cursor() -> Result<Point> {
    let mut point = POINT::default();
    // SAFETY: `point` outlives the call.
    unsafe { GetCursorPos(&mut point) }.trying_to("find the cursor")?;
    Ok(Point { x: point.x, y: point.y })
}

fn metric(index: SYSTEM_METRICS_INDEX) -> i32 {
    // SAFETY: takes no pointers.
    unsafe { GetSystemMetrics(index) }
}

fn mouse(flags: MOUSE_EVENT_FLAGS, place: Point, data: i32) -> INPUT {
    let mi = MOUSEINPUT {
        dx: place.x,
        dy: place.y,
        mouseData: data as u32,
        dwFlags: flags,
        time: 0,
        dwExtraInfo: TAG as usize,
    };
    INPUT { r#type: INPUT_MOUSE, Anonymous: INPUT_0 { mi } }
}

fn keyboard(key: VIRTUAL_KEY, scan: u16, flags: KEYBD_EVENT_FLAGS) -> INPUT {
    let ki = KEYBDINPUT { wVk: key, wScan: scan, dwFlags: flags, time: 0, dwExtraInfo: TAG as usize };
    INPUT { r#type: INPUT_KEYBOARD, Anonymous: INPUT_0 { ki } }
}

fn key(key: VIRTUAL_KEY, flags: KEYBD_EVENT_FLAGS) -> INPUT {
    keyboard(
        key,
        keys::scan_code(key, Hwnd::foreground().unwrap_or(Hwnd(0))).into(),
        if keys::is_extended(key) { flags | KEYEVENTF_EXTENDEDKEY } else { flags },
    )
}

/// Absolute positions run from 0 to 65535 across all the displays. This aims at the pixel's middle.
fn normalized(point: Point, desktop: Rect) -> Point {
    let scale = |offset: i32, length: i32| ((i64::from(offset) * 2 + 1) * 32_768 / i64::from(length.max(1))) as i32;
    Point { x: scale(point.x - desktop.x, desktop.width), y: scale(point.y - desktop.y, desktop.height) }
}

/// Moves the cursor, and does what `flags` say there.
fn at(to: Point, flags: MOUSE_EVENT_FLAGS) -> INPUT {
    let [x, y, width, height] =
        [SM_XVIRTUALSCREEN, SM_YVIRTUALSCREEN, SM_CXVIRTUALSCREEN, SM_CYVIRTUALSCREEN].map(metric);
    mouse(
        flags | MOUSEEVENTF_MOVE | MOUSEEVENTF_ABSOLUTE | MOUSEEVENTF_VIRTUALDESK,
        normalized(to, Rect { x, y, width, height }),
        0,
    )
}

/// Its press and its release. The flags name physical buttons, which the person may have swapped.
fn button(button: Button) -> [MOUSE_EVENT_FLAGS; 2] {
    let is_left = (button == Button::Left) == (metric(SM_SWAPBUTTON) == 0);
    if is_left { [MOUSEEVENTF_LEFTDOWN, MOUSEEVENTF_LEFTUP] } else { [MOUSEEVENTF_RIGHTDOWN, MOUSEEVENTF_RIGHTUP] }
}

fn chord(chord: Chord) -> Result<Vec<INPUT>> {
    let stroke =
        Stroke::of(chord, Hwnd::foreground().unwrap_or(Hwnd(0))).ok_or_else(|| keys::missing_from_layout(chord))?;
    let down: Vec<_> = stroke.held().map(|[_, left]| left).chain([stroke.key]).collect();
    let presses = down.iter().map(|&held| key(held, KEYBD_EVENT_FLAGS(0)));
    Ok(presses.chain(down.iter().rev().map(|&held| key(held, KEYEVENTF_KEYUP))).collect())
}

fn text(text: &str) -> Result<Vec<INPUT>> {
    let mut events = Vec::new();
    for unit in text.replace("\r\n", "\n").encode_utf16() {
        match u8::try_from(unit) {
            Ok(b'\n' | b'\r') => events.extend(chord(NamedKey::Enter.into())?),
            Ok(b'\t') => events.extend(chord(NamedKey::Tab.into())?),
            _ => events.extend(
                [KEYEVENTF_UNICODE, KEYEVENTF_UNICODE | KEYEVENTF_KEYUP]
                    .map(|flags| keyboard(VIRTUAL_KEY(0), unit, flags)),
            ),
        }
    }
    Ok(events)
}

fn inject(events: &[INPUT]) -> Result<()> {
    // SAFETY: the call is given the array's length and the size of its members.
    let send = || match unsafe { SendInput(events, size_of::<INPUT>() as i32) } as usize {
        taken if taken == events.len() => Ok(()),
        _ => Err(error::last("send input")),
    };
    presence::as_ours(send)
}

/// An event that moves and presses nothing, and makes us the source of the last input.
pub fn send_nothing() -> Result<()> {
    inject(&[mouse(MOUSE_EVENT_FLAGS(0), Point::default(), 0)])
}

pub struct Injector {
    cursor: Point,
    front: Option<Hwnd>,
    /// Where we last moved the cursor.
    aim: Option<Point>,
    down: Vec<Button>,
}

impl Injector {
    pub fn new() -> Result<Self> {
        if presence::is_holding() {
            return Err(ErrorKind::Denied.because("a key or mouse button is held down; try again once it is released"));
        }
        Ok(Self { cursor: cursor()?, front: Hwnd::foreground(), aim: None, down: Vec::new() })
    }

    /// A button's event carries its own position, so that nothing can move the cursor in between.
    fn aimed(&self, flags: MOUSE_EVENT_FLAGS) -> INPUT {
        self.aim.map_or_else(|| mouse(flags, Point::default(), 0), |aim| at(aim, flags))
    }

    fn release_buttons(&mut self) -> Result<()> {
        let releases: Vec<_> =
            std::mem::take(&mut self.down).into_iter().map(|held| self.aimed(button(held)[1])).collect();
        if releases.is_empty() { Ok(()) } else { inject(&releases) }
    }
}

impl RealInput for Injector {
    fn activate(&mut self, window: &Window, deadline: Deadline) -> Result<()> {
        let hwnd = Hwnd::from(window);
        if window.elevated {
            return Err(ErrorKind::Denied.because("Windows discards input to a program that runs as administrator"));
        }
        hwnd.probe(deadline)?;
        if hwnd.is_minimized() {
            hwnd.show(SW_RESTORE).trying_to("restore the window")?;
        }
        foreground::take(hwnd, deadline)
    }

    fn front(&self) -> Result<Option<WindowId>> {
        Ok(Hwnd::foreground().map(Hwnd::id))
    }

    fn window_at(&self, point: Point) -> Result<Option<WindowId>> {
        Ok(Hwnd::at(point).map(Hwnd::id))
    }

    fn send(&mut self, burst: &[Input]) -> Result<()> {
        let (mut events, mut down) = (Vec::new(), self.down.clone());
        for input in burst {
            match *input {
                Input::Move(to) => {
                    self.aim = Some(to);
                    events.push(at(to, MOUSEEVENTF_MOVE));
                }
                Input::Press(pressed) => {
                    down.push(pressed);
                    events.push(self.aimed(button(pressed)[0]));
                }
                Input::Release(released) => {
                    down.retain(|&held| held != released);
                    events.push(self.aimed(button(released)[1]));
                }
                Input::Wheel(direction, notches) => {
                    let (message, delta) = pointer::wheel(direction);
                    let flags = if message == WM_MOUSEWHEEL { MOUSEEVENTF_WHEEL } else { MOUSEEVENTF_HWHEEL };
                    events.extend(std::iter::repeat_n(mouse(flags, Point::default(), delta), notches as usize));
                }
                Input::Chord(keys) => events.extend(chord(keys)?),
                Input::Text(typed) => events.extend(text(typed)?),
            }
        }
        // After a failure, a button that was to be released may still be down.
        inject(&events).inspect_err(|_| self.down.extend(&down))?;
        self.down = down;
        // Input that is still queued would follow the foreground when it is put back.
        if let Some(front) = Hwnd::foreground() {
            front.let_run(4);
        }
        Ok(())
    }

    fn put_back(&mut self, deadline: Deadline) -> Result<()> {
        self.release_buttons()?;
        if self.aim.take().is_some() {
            inject(&[at(self.cursor, MOUSEEVENTF_MOVE)])?;
        }
        // A panel closes when it loses the foreground, and is of no use to the next call then.
        let is_panel = |hwnd: Hwnd| inventory::shell_kind(hwnd) == Some(WindowKind::ShellPanel);
        let theirs = self.front.filter(|&front| front.is_visible() && !is_panel(front));
        theirs
            .filter(|_| !Hwnd::foreground().is_some_and(is_panel))
            .map_or(Ok(()), |front| foreground::take(front, deadline))
    }
}

impl Drop for Injector {
    fn drop(&mut self) {
        self.release_buttons().ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pixel_survives_the_absolute_scale() {
        let desktop = Rect { x: -2560, y: -300, width: 6400, height: 2160 };
        for x in desktop.x..desktop.right() {
            let scaled = normalized(Point { x, y: 0 }, desktop);
            assert!(scaled.x <= 65_535);
            assert_eq!(desktop.x + scaled.x * desktop.width / 65_536, x);
        }
    }
}
