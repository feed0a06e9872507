//! Posted mouse and keyboard messages, for what no pattern does.

use std::time::Duration;

use quiethand_model::{Action, Chord, Deadline, ErrorKind, Key, NamedKey, Point, Request, Result, Role, States};
use windows::Win32::UI::Accessibility::{IUIAutomationLegacyIAccessiblePattern, SELFLAG_TAKEFOCUS};

use super::actions::{Actor, Effect, Route, first};
use super::client::Node;
use super::{Uia, captured, meaning, menus};
use crate::handle::Hwnd;
use crate::quirks::{self, Mouse};
use crate::{error, focus, keys, pointer, worker};

/// Turns of the application's loop in which it takes a click or moves its focus.
pub const TURNS: u32 = 3;
/// How long a busy application may take to move it.
const FOCUS_PATIENCE: Duration = Duration::from_secs(2);
/// How far into a row its text starts. The middle of a wide row may lie outside its list.
const ROW_INSET: i32 = 48;
/// A grid's row is selected by its header, if it has one.
const HEADER_INSET: i32 = 12;
/// A stretched check box may take the mouse only on its box and its text.
const BOX_INSET: i32 = 7;

/// Posts mouse messages as the window's toolkit needs them.
fn post_mouse(to: Hwnd, at: Point, action: &Action, request: &Request) -> Route {
    let deadline = request.deadline;

    let toolkit = quirks::toolkit(&to.class());
    if matches!(toolkit.name, quirks::QT | quirks::WPF) {
        pointer::keep_apart(at, action, deadline)?;
    }
    match toolkit.mouse {
        Mouse::Posted => pointer::deliver(to, at, action, deadline).map(Some),
        Mouse::Captured => captured::deliver(to, at, action, deadline).map(Some),
        Mouse::Ignored => Ok(None),
    }
}

/// A position where nothing is published, or the window's focus.
pub fn without_element(uia: &Uia, request: Request) -> Route {
    let Request { window, action, deadline, .. } = request;
    let root = Hwnd::from(window);
    let toolkit = quirks::toolkit(&window.class);
    let refusal = || error::unsupported(&format!("that action in a {} window; name an element", toolkit.name));
    if let Some(point) = request.point.or(matches!(action, Action::Scroll(..))
        .then(|| window.bounds.moved_by(-window.bounds.x, -window.bounds.y).center()))
    {
        let at = pointer::on_screen(window.bounds, point);
        return match toolkit.mouse {
            Mouse::Posted => Ok(None),
            _ => post_mouse(root.descendant_at(at), at, action, &request)?.ok_or_else(refusal).map(Some),
        };
    }
    if !toolkit.takes_keys {
        return Err(refusal());
    }
    // The window restores its focus only now, so the engine has not seen where the keys would go.
    focus::prepare(root, deadline)?;
    root.let_run(TURNS);
    let mut reader = uia.reader(window, root, deadline);
    let focused = worker::within(deadline, move || {
        let whole = reader.whole()?;
        let holders =
            whole.children.iter().flat_map(|branch| branch.all()).filter(|branch| branch.element.is(States::FOCUSED));
        Ok(holders
            .max_by_key(|branch| branch.element.role.holds_text())
            .map(|branch| (branch.element.clone(), branch.control.is_some())))
    })?;
    let is_plain =
        |chord: &Chord| !chord.modifiers.intersects(quiethand_model::Modifiers::CTRL | quiethand_model::Modifiers::ALT);
    let presses = |chord: &Chord| matches!(chord.key, Key::Named(NamedKey::Enter | NamedKey::Space) | Key::Char(' '));
    match (focused, action) {
        (Some((_, true)), _) => Ok(None),
        (Some((element, _)), _) if element.is(States::PASSWORD) => {
            Err(ErrorKind::Denied.because("the window's focus is on a password field; name the control to use"))
        }
        (Some((element, _)), Action::Key(chord)) if !element.role.holds_text() && is_plain(chord) && presses(chord) => {
            Err(ErrorKind::Denied
                .because(format!("the window's focus is on a {}; name the control to use", element.role)))
        }
        (_, Action::Key(chord)) => keys::press(focus::within(root).unwrap_or(root), *chord, deadline).map(Some),
        (Some((element, _)), _) if element.role.holds_text() => {
            Actor::on(uia, request, &element.key)?.deliver().map(Some)
        }
        _ => Err(ErrorKind::NotFound.because("no field has the window's focus; name the one to use")),
    }
}

impl Actor<'_> {
    /// The window that shows the element at this point.
    pub fn receiver(&self, at: Point) -> Hwnd {
        let may_float = matches!(self.role(), Role::MenuItem | Role::ListItem);
        let popup =
            may_float.then(|| menus::popups(self.host).into_iter().find(|popup| popup.rect().contains(at))).flatten();
        self.target.facts.hwnd.or(popup).unwrap_or_else(|| self.host.descendant_at(at))
    }

    pub fn aim(&self) -> Option<Point> {
        let Request { window, point, .. } = self.request;
        if let Some(point) = point {
            return Some(pointer::on_screen(window.bounds, point));
        }
        let bounds = self.shown_part()?;
        let Point { x, y } = bounds.center();
        let x = match self.role() {
            Role::Row if self.toolkit.name == quirks::WINFORMS => x.min(bounds.x + HEADER_INSET),
            // There the box is in the middle of its cell.
            Role::CheckBox if self.target.facts.column.is_some() => x,
            Role::CheckBox | Role::Radio => x.min(bounds.x + BOX_INSET),
            role if meaning::is_item(role) => x.min(bounds.x + ROW_INSET),
            _ => x,
        };
        Some(Point { x, y })
    }

    /// The same, once the element has been scrolled into view. A drag's end was chosen before, so it has no scrolling.
    pub fn aim_revealing(&self) -> Option<Point> {
        let may_scroll = !matches!(self.request.action, Action::Drag(_));
        let at =
            self.aim().or_else(|| may_scroll.then(|| self.reveal().ok()?.and_then(|_| self.again().ok()?.aim()))?)?;
        match self.view_with_header_at(at) {
            Some(view) => may_scroll.then(|| view.turn_wheel(-1).and_then(|_| self.again().ok()?.aim()))?,
            None => Some(at),
        }
    }

    /// For a Qt widget's button, which takes the second of two quick clicks like the first. Nothing is scrolled for it.
    pub fn click_in_place(&self) -> Route {
        // Qt Quick draws its items over each other.
        let class = self.ask(Node::class_name)?;
        let is_widget = !["QQuick", "_QML"].iter().any(|part| class.contains(part));
        let Some(at) = self.aim().filter(|&at| is_widget && self.receiver(at).client().contains(at)) else {
            return Ok(None);
        };
        pointer::note_click(at);
        pointer::deliver(self.receiver(at), at, &Action::Click, self.request.deadline).map(Some)
    }

    /// Qt calls a view's current row focused, wherever the focus is.
    fn has_focus(&self) -> bool {
        let is_outside = || self.wheeled_view().ok().flatten().is_some_and(|view| !view.is(States::FOCUSED));
        self.is(States::FOCUSED) && !(self.toolkit.name == quirks::QT && is_outside())
    }

    pub fn mouse(&self, action: &Action) -> Route {
        if self.toolkit.mouse == Mouse::Ignored || self.request.tried.contains(&"posted mouse") {
            return Ok(None);
        }
        let Some(at) = self.aim_revealing() else { return Ok(None) };
        post_mouse(self.receiver(at), at, action, &self.request)
    }

    /// Makes the window its thread's active one, which a menu needs to stay open. Never a delivery.
    pub fn prepared(&self) -> Route {
        if self.toolkit.takes_keys {
            focus::prepare(self.host, self.request.deadline)?;
        }
        Ok(None)
    }

    /// Never by `SetFocus`, which brings the window to the front.
    pub fn focus(&self) -> Route {
        if let Some(hwnd) = self.target.facts.hwnd {
            return focus::deliver(hwnd, self.request.deadline).map(Some);
        }
        // A click only places the caret or the selection on these.
        let by_click = || match self.role() {
            Role::Edit | Role::Document | Role::Spinner => self.mouse(&Action::Click),
            _ if self.is_row_or_cell() => self.mouse(&Action::Click),
            Role::ComboBox => self.middle_click(),
            _ => Ok(None),
        };
        let by_legacy = || match self.toolkit.name {
            // SAFETY: a plain call on a live interface.
            quirks::CHROMIUM | quirks::GECKO => self.call(
                "LegacyIAccessible",
                Effect::Settled,
                |legacy: &IUIAutomationLegacyIAccessiblePattern| unsafe { legacy.Select(SELFLAG_TAKEFOCUS as i32) },
            ),
            _ => Ok(None),
        };
        first!(self.prepared(), by_legacy(), by_click())
    }

    /// The window that takes keys for the element, once the element is seen to have the focus.
    pub fn keyboard(&self) -> Result<Option<Hwnd>> {
        if !self.toolkit.takes_keys {
            return Ok(None);
        }
        let has_focus = || self.host.let_run(TURNS) && self.again().is_ok_and(|now| now.has_focus());
        let gains_focus = || {
            let patience = self.request.deadline.min(Deadline::after(FOCUS_PATIENCE));
            std::iter::repeat_with(has_focus).find(|&has| has || patience.has_passed()) == Some(true)
        };
        self.prepared()?;
        if self.toolkit.name == quirks::WINFORMS
            && self.role() != Role::MenuItem
            && let Some(at) = self.aim()
        {
            focus::try_move(self.receiver(at), self.request.deadline)?;
        }
        let is_ready = self.has_focus()
            || has_focus()
            || (self.focus()?.is_some() && (self.target.facts.hwnd.is_some() || gains_focus()));
        Ok(is_ready.then(|| focus::within(self.host.root()).unwrap_or(self.host)))
    }

    pub fn key(&self, chord: Chord) -> Route {
        self.keyboard()?.map(|to| keys::press(to, chord, self.request.deadline)).transpose()
    }
}
