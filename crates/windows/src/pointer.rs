//! Mouse messages posted to a window, which leave the person's cursor where it is.

use std::time::Duration;

use parking_lot::Mutex;
use quiethand_model::{Action, Deadline, Delivery, Direction, Point, Rect, Result, States};
use windows::Win32::System::SystemServices::{MK_LBUTTON, MK_RBUTTON};
use windows::Win32::UI::Input::KeyboardAndMouse::{GetDoubleClickTime, VK_LBUTTON};
use windows::Win32::UI::WindowsAndMessaging::*;

use crate::controls::{Control, Kind};
use crate::handle::{DpiContext, Hwnd, Posted, pack, post_all, send_all};
use crate::{error, focus, keys};

/// Enough for a drag to be seen as one.
const DRAG_STEPS: i32 = 8;

fn lparam(point: Point) -> isize {
    pack(point.x, point.y) as isize
}

/// A point of the screen as a mouse message to `hwnd` carries it.
pub fn client_lparam(hwnd: Hwnd, on_screen: Point) -> isize {
    lparam(hwnd.client_space().to_client(on_screen))
}

pub fn on_screen(window: Rect, point: Point) -> Point {
    Point { x: window.x.saturating_add(point.x), y: window.y.saturating_add(point.y) }
}

/// The window that a real click there would go to: labels, frames and overlays let it through to what lies under them.
pub fn receiver(hwnd: Hwnd, at: Point, deadline: Deadline) -> Result<Hwnd> {
    let under = |window: Hwnd| {
        let lower = window.parent().into_iter().flat_map(Hwnd::children).skip_while(move |&it| it != window).skip(1);
        let hit = lower.filter(move |sibling| sibling.is_visible() && sibling.rect().contains(at));
        // A standard control is an element of its own, which the engine has not weighed for this step.
        let is_surface = move |it: &Hwnd| Kind::of(*it, deadline) == Ok(Kind::Other);
        hit.map(move |it| it.descendant_at(at)).filter(|it| it.lineage().all(Hwnd::is_enabled)).filter(is_surface)
    };
    for candidate in hwnd.lineage().flat_map(|window| std::iter::once(window).chain(under(window))) {
        let position = lparam(candidate.client_space().to_own_screen(at));
        let _context = DpiContext::of(candidate);
        if candidate.send(WM_NCHITTEST, 0, position, deadline)? as i32 != HTTRANSPARENT {
            return Ok(candidate);
        }
    }
    Ok(hwnd)
}

/// The places that a drag passes, with its end.
pub fn path(from: Point, to: Point) -> impl Iterator<Item = Point> {
    let between = |from: i32, to: i32, step| from + (to - from) * step / DRAG_STEPS;
    (1..=DRAG_STEPS).map(move |step| Point { x: between(from.x, to.x, step), y: between(from.y, to.y, step) })
}

/// Our last click, and until when another would pair up with it.
static LAST_CLICK: Mutex<Option<(Point, Deadline)>> = Mutex::new(None);

pub fn note_click(at: Point) {
    // SAFETY: takes no arguments.
    let pairing = Duration::from_millis(u64::from(unsafe { GetDoubleClickTime() }) + 100);
    *LAST_CLICK.lock() = Some((at, Deadline::after(pairing)));
}

/// For toolkits that tell a double click by the clock alone: waits until a click here would no
/// longer pair up with our last.
pub fn keep_apart(at: Point, action: &Action, deadline: Deadline) -> Result<()> {
    const NEAR: u32 = 8;
    if matches!(action, Action::Click | Action::DoubleClick | Action::Drag(_)) {
        let last = LAST_CLICK.lock().filter(|(last, _)| last.x.abs_diff(at.x) <= NEAR && last.y.abs_diff(at.y) <= NEAR);
        std::thread::sleep(last.map_or(Duration::ZERO, |(_, over)| over.min(deadline).remaining()));
        note_click(at);
    }
    if deadline.has_passed() { Err(error::not_responding()) } else { Ok(()) }
}

pub fn messages(hwnd: Hwnd, at: Point, action: &Action) -> Result<Vec<Posted>> {
    if !hwnd.client().contains(at) {
        return Err(error::unsupported("a title bar, border or scroll bar; use the window tool or a scroll step"));
    }
    let space = hwnd.client_space();
    let mouse = |message, buttons: u32| hwnd.message(message, buttons as usize, lparam(space.to_client(at)));
    let arrive = mouse(WM_MOUSEMOVE, 0);
    let (down, up) = (mouse(WM_LBUTTONDOWN, MK_LBUTTON.0), mouse(WM_LBUTTONUP, 0));
    Ok(match *action {
        Action::Hover => vec![arrive],
        Action::Click => vec![arrive, down, up],
        Action::DoubleClick if hwnd.has_class_style(CS_DBLCLKS) => {
            vec![arrive, down, up, mouse(WM_LBUTTONDBLCLK, MK_LBUTTON.0), up]
        }
        Action::DoubleClick => vec![arrive, down, up, down, up],
        Action::RightClick => vec![arrive, mouse(WM_RBUTTONDOWN, MK_RBUTTON.0), mouse(WM_RBUTTONUP, 0)],
        Action::Scroll(direction, notches) => {
            let (message, delta) = wheel(direction);
            vec![hwnd.message(message, pack(0, delta), lparam(space.to_own_screen(at))); notches as usize]
        }
        Action::Drag(to) => {
            let to = on_screen(hwnd.root().frame(), to);
            let place = |step| lparam(space.to_client(step));
            let moves = path(at, to).map(|step| hwnd.message(WM_MOUSEMOVE, MK_LBUTTON.0 as usize, place(step)));
            [arrive, down].into_iter().chain(moves).chain([hwnd.message(WM_LBUTTONUP, 0, place(to))]).collect()
        }
        _ => return Err(error::unsupported("that action on this kind of control")),
    })
}

/// Clicks, hovers, turns the wheel or drags at a point of the screen.
pub fn deliver(hwnd: Hwnd, at: Point, action: &Action, deadline: Deadline) -> Result<Delivery> {
    let messages = messages(hwnd, at, action)?;
    if !matches!(action, Action::Hover | Action::Scroll(..)) {
        focus::prepare(hwnd, deadline)?;
    }
    // Windows converts the positions of a message between threads that differ in DPI awareness.
    let _context = DpiContext::of(hwnd);
    match action {
        Action::Drag(_) => {
            keys::post_holding(hwnd, &[VK_LBUTTON], "posted drag", messages).map(|(delivery, _)| delivery)
        }
        Action::Scroll(..) => post_all("posted wheel", messages),
        _ => post_all("posted mouse", messages),
    }
}

/// Sends so many messages, each of this distance down, and waits until they are handled.
pub fn turn_wheel(hwnd: Hwnd, at: Point, down: i32, times: usize, deadline: Deadline) -> Delivery {
    let distance = (-down).clamp(i16::MIN.into(), i16::MAX.into());
    let turn = hwnd.message(WM_MOUSEWHEEL, pack(0, distance), lparam(hwnd.client_space().to_own_screen(at)));
    let _context = DpiContext::of(hwnd);
    send_all("sent wheel", std::iter::repeat_n(turn, times), deadline)
}

/// The message and the distance of one notch.
pub fn wheel(direction: Direction) -> (u32, i32) {
    let notch = WHEEL_DELTA as i32;
    match direction {
        Direction::Up => (WM_MOUSEWHEEL, notch),
        Direction::Down => (WM_MOUSEWHEEL, -notch),
        Direction::Left => (WM_MOUSEHWHEEL, -notch),
        Direction::Right => (WM_MOUSEHWHEEL, notch),
    }
}

/// On the middle of a row, tab or button, which is first brought into view.
pub fn on_part(control: &Control, id: u64, action: &Action) -> Result<Delivery> {
    let mut part = control.part(id)?;
    if part.is(States::OFFSCREEN) && control.kind.family().act_on_part(control, id, &Action::ScrollIntoView)?.is_some()
    {
        part = control.part(id)?;
    }
    let bounds = part.bounds.ok_or_else(|| error::unsupported("an item that is out of view; enlarge the window"))?;
    deliver(control.hwnd, on_screen(control.window.bounds, bounds.center()), action, control.deadline)
}
