//! Chooses the route for an action on an element that is read by messages.

use quiethand_model::{Action, Delivery, ErrorKind, Key as KeyboardKey, NamedKey, Point, Request, Result, States};
use windows::Win32::UI::WindowsAndMessaging::ES_MULTILINE;

use crate::controls::{Control, Kind, button, edit};
use crate::handle::Hwnd;
use crate::key::Key;
use crate::menu::{self, Menu};
use crate::{error, focus, keys, pointer, quirks, scroll};

pub fn deliver(request: Request, key: Option<Key>) -> Result<Delivery> {
    let Request { window, action, deadline, .. } = request;
    let root = Hwnd::from(window);
    let control = |hwnd| Control::new(hwnd, window, deadline);
    // A message that waits in a frozen application's queue would land when it thaws.
    key.as_ref().and_then(Key::hwnd).unwrap_or(root).probe(deadline)?;
    let point = request.point.map(|point| pointer::on_screen(window.bounds, point));
    match (key, point) {
        _ if *action == Action::DismissMenu => menu::dismiss(root),
        (Some(Key::Menu(path)), _) => Menu::of(window, deadline)?.ok_or_else(error::gone)?.deliver(&path, action),
        (Some(Key::Part(hwnd, id)), None) => on_part(&control(hwnd)?, id, action),
        (Some(Key::Part(hwnd, _)), point) => on_control(&control(hwnd)?, point, action),
        (Some(Key::Control(hwnd) | Key::Named(hwnd)), point) => on_control(&control(hwnd)?, point, action),
        (None, Some(point)) => on_control(&control(root.descendant_at(point))?, Some(point), action),
        (None, None) => {
            let was_known = focus::within(root).is_some();
            focus::prepare(root, deadline)?;
            let focused = control(focus::within(root).unwrap_or(root))?;
            if !was_known && would_press_unseen(&focused, action) {
                return Err(ErrorKind::Denied.because("the window's focus is on a button; name the control to use"));
            }
            on_control(&focused, None, action)
        }
    }
}

/// The engine has weighed what Enter does to the default button, but not to a focus it never saw.
fn would_press_unseen(focused: &Control, action: &Action) -> bool {
    let presses = match action {
        Action::Key(chord) => match chord.key {
            KeyboardKey::Named(NamedKey::Enter) => !button::is_default(focused),
            key => matches!(key, KeyboardKey::Named(NamedKey::Space) | KeyboardKey::Char(' ')),
        },
        _ => true,
    };
    presses && focused.kind == Kind::Button
}

fn on_control(control: &Control, point: Option<Point>, action: &Action) -> Result<Delivery> {
    let Control { hwnd, deadline, .. } = *control;
    // Messages reach a control that the mouse and keyboard would not.
    if control.disabled && !matches!(action, Action::Hover | Action::Scroll(..)) {
        return Err(ErrorKind::Denied.because("the control is disabled"));
    }
    if matches!(action, Action::Insert(..) | Action::SetValue(_))
        && control.kind.is_edit()
        && quirks::toolkit(&hwnd.class()).commits_on_leaving
        && focus::within(hwnd.root()) != Some(hwnd)
    {
        focus::may_move_in(hwnd)?;
        focus::try_move(hwnd, deadline).ok();
    }
    if let Some(delivery) = control.kind.family().act(control, action)? {
        return Ok(delivery);
    }
    let field = control.field()?;
    if let Some(field) = &field
        && let Some(delivery) = field.kind.family().act(field, action)?
    {
        return Ok(delivery);
    }
    let typed_into = field.as_ref().unwrap_or(control);
    match *action {
        Action::Focus => focus::deliver(typed_into.hwnd, deadline),
        Action::Key(chord) => {
            edit::refuse_password(typed_into)?;
            keys::press_in(typed_into.hwnd, chord, deadline)
        }
        Action::Insert(ref text, _) if control.kind == Kind::Other => {
            focus::try_move(hwnd, deadline)?;
            keys::type_text(hwnd, text, deadline)
        }
        _ => {
            // An application's own window may give the wheel another meaning than its scroll bar.
            if let Action::Scroll(direction, notches) = *action
                && control.kind != Kind::Other
                && let Some(delivery) = scroll::by_bar(hwnd, direction, notches)?
            {
                return Ok(delivery);
            }
            // The wheel would change its value. A one-line edit passes it on to the box around it.
            let is_line = control.kind.is_edit() && !hwnd.has_style(ES_MULTILINE as u32);
            if matches!(action, Action::Scroll(..))
                && (is_line || matches!(control.kind, Kind::ComboBox | Kind::UpDown | Kind::Trackbar))
            {
                return Err(error::unsupported("scrolling a control whose value the wheel changes; use set or select"));
            }
            // The middle of an up-down is one of its arrows.
            let hwnd = if point.is_some_and(|point| hwnd.rect().contains(point)) { hwnd } else { typed_into.hwnd };
            let point = point.unwrap_or_else(|| hwnd.client().center());
            pointer::deliver(pointer::receiver(hwnd, point, deadline)?, point, action, deadline)
        }
    }
}

fn on_part(control: &Control, id: u64, action: &Action) -> Result<Delivery> {
    let family = control.kind.family();
    if !family.has_part(control, id)? {
        return Err(error::gone());
    }
    if let Some(delivery) = family.act_on_part(control, id, action)? {
        return Ok(delivery);
    }
    // Keys act on the selection. So do applications on these clicks, since they take the position
    // from the real cursor.
    let needs_selection = matches!(action, Action::Key(_) | Action::DoubleClick | Action::RightClick);
    let is_selected = || control.part(id).map(|part| part.is(States::SELECTED));
    let finish = || match action {
        Action::Key(_) | Action::Focus | Action::Scroll(..) => on_control(control, None, action),
        _ => pointer::on_part(control, id, action),
    };
    if !(needs_selection && control.kind.has_rows()) || is_selected()? {
        return finish();
    }
    family.act_on_part(control, id, &Action::Select)?;
    if is_selected()? { finish() } else { Err(ErrorKind::Denied.because("the list did not take the selection")) }
}
