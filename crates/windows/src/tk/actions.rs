//! Actions on Tk's widgets, each done as a person would do it, so that the bindings fire.

use std::collections::HashSet;
use std::ops::Range;

use quiethand_model::{
    Action, Delivery, Element, ErrorKind, Insertion, NamedKey, Point, Rect, Request, Result, Role, States,
};

use super::input::{Keyboard, LEFT, MIDDLE, Mouse};
use super::widget::{Family, Widget};
use super::{Key, Look};
use crate::{error, pointer, scroll};

/// Each round is measured, and the next makes up for what it missed.
pub const MOST_ROUNDS: usize = 16;
const SETTLING_TURNS: usize = 3;
/// From a tree item's left edge to its expander, and to its text.
pub const EXPANDER_INSET: i32 = 9;
const TEXT_INSET: i32 = 30;

pub struct Actor<'a> {
    pub request: Request<'a>,
    pub key: Key,
    pub element: Element,
    pub family: Family,
    pub mouse: Mouse,
}

impl<'a> Actor<'a> {
    pub fn on(request: Request<'a>, key: Key) -> Result<Self> {
        let look = Look::at(request.window).ok_or_else(error::gone)?;
        let widget = look.widget(key)?;
        let mouse = Mouse { hwnd: widget.hwnd(), deadline: request.deadline };
        Ok(Self { request, key, element: look.element(key)?, family: widget.family, mouse })
    }

    /// Reads the widget as it is now.
    pub fn read<T>(&self, read: impl FnOnce(Widget) -> T) -> Result<T> {
        self.settled()?.widget(self.key).map(read)
    }

    /// Tk only queues the events of a message, and runs them before it looks for the next message.
    fn settled(&self) -> Result<Look<'a>> {
        for _ in 0..SETTLING_TURNS {
            self.mouse.hwnd.let_run(1);
            self.mouse.hwnd.probe(self.request.deadline)?;
        }
        Look::at(self.request.window).ok_or_else(error::gone)
    }

    pub fn area(&self) -> Rect {
        self.mouse.hwnd.rect()
    }

    pub fn deliver(&self) -> Result<Delivery> {
        let (action, role) = (self.request.action, self.element.role);
        match action {
            Action::Select if self.family == Family::ThemedEntry => self.write(&self.element.name, None),
            Action::Click | Action::SetExpanded(true) if self.read(|widget| widget.opens_a_menu())? => {
                self.mouse.deliver(self.aim()?, &Action::Click)
            }
            Action::Click | Action::SetExpanded(_) if role == Role::ComboBox => Err(opens_a_list()),
            // Tk asks Windows which window is under a released button, and a covered one does not fire.
            Action::Click | Action::Select | Action::SetChecked(_)
                if matches!(role, Role::Button | Role::CheckBox | Role::Radio) =>
            {
                self.focus()?.press(NamedKey::Space.into())
            }
            Action::Select | Action::SetChecked(_) => self.mouse.deliver(self.aim()?, &Action::Click),
            Action::SetExpanded(_) if role == Role::TreeItem => self
                .mouse
                .deliver(self.aim().map(|at| Point { x: at.x - TEXT_INSET + EXPANDER_INSET, ..at })?, &Action::Click),
            Action::Focus => self.focus().map(|_| Delivery::Sent("simulated focus")),
            Action::Key(chord) => self.focus()?.press(*chord),
            Action::SetValue(text) if role == Role::Slider => self.slide(text),
            Action::SetValue(text) => self.write(text, None),
            Action::Insert(text, place) => self.write(text, Some(*place)),
            Action::SelectText(range) => {
                self.select_text(self.focus()?, range).map(|()| Delivery::Sent("simulated focus"))
            }
            Action::Scroll(direction, notches) => {
                self.scroll(*direction, i64::from(*notches) * scroll::LINES_PER_NOTCH as i64)
            }
            Action::ScrollIntoView => {
                self.reveal()?.ok_or_else(|| error::unsupported("bringing this Tk widget into view"))
            }
            Action::DoubleClick | Action::RightClick if self.key.row.is_some() && self.request.point.is_none() => {
                self.select_first()?;
                self.mouse.deliver(self.aim()?, action)
            }
            _ => self.mouse.deliver(self.aim()?, action),
        }
    }

    /// Applications take the selection for the row that was clicked, and a click may scroll its row away.
    fn select_first(&self) -> Result<()> {
        if !self.element.is(States::SELECTED) {
            self.mouse.deliver(self.aim()?, &Action::Click)?;
        }
        let is_selected = self.settled()?.element(self.key)?.is(States::SELECTED);
        is_selected.then_some(()).ok_or_else(|| ErrorKind::Denied.because("the list did not take the selection"))
    }

    /// On the screen. A row is first brought into view.
    fn aim(&self) -> Result<Point> {
        let Request { window, point, .. } = self.request;
        if let Some(point) = point {
            return Ok(pointer::on_screen(window.bounds, point));
        }
        self.reveal()?;
        let element = Look::at(window).ok_or_else(error::gone)?.element(self.key)?;
        let bounds = element.bounds.ok_or_else(|| error::unsupported("a row that cannot be scrolled into view"))?;
        let is_row = matches!(element.role, Role::ListItem | Role::Row | Role::TreeItem);
        let x = if is_row { bounds.x + TEXT_INSET } else { bounds.center().x };
        Ok(pointer::on_screen(window.bounds, Point { x, ..bounds.center() }))
    }

    fn is_closed_combo(&self) -> Result<bool> {
        self.read(|widget| widget.role == Role::ComboBox && !widget.element(Rect::default(), 0).is(States::EDITABLE))
    }

    fn has_focus(&self) -> bool {
        self.settled().is_ok_and(|look| look.focus() == Some(self.key.widget))
    }

    /// By a click where that sets nothing off, and otherwise by the Tab key.
    fn focus(&self) -> Result<Keyboard> {
        let declines = |widget: Widget| {
            matches!(widget.family, Family::Button | Family::Themed)
                && ["0", "false"].contains(&widget.options().text("-takefocus").as_str())
        };
        if self.read(declines)? {
            return Err(error::unsupported("a Tk button that takes no focus"));
        }
        let keyboard = Keyboard::of(self.mouse.hwnd.root(), self.request.deadline)?;
        let is_field = matches!(self.family, Family::Entry | Family::ThemedEntry | Family::Text);
        let is_closed_combo = self.is_closed_combo()?;
        match self.key.row {
            Some(_) if !is_field => drop(self.mouse.deliver(self.aim()?, &Action::Click)?),
            _ if self.has_focus() => {}
            _ if is_field && !is_closed_combo || self.element.role == Role::Canvas && self.request.point.is_some() => {
                let at = Point { x: self.area().x + EXPANDER_INSET, y: self.area().center().y };
                let at = self.request.point.map_or(Ok(at), |_| self.aim())?;
                self.mouse.deliver(at, &Action::Click)?;
                // Tk's timer may have put the pointer back at the real cursor. In a field a click only moves the caret.
                if is_field && !self.has_focus() {
                    self.mouse.deliver(at, &Action::Click)?;
                }
            }
            // A themed button takes the focus when pressed, and fires only if it is released inside.
            _ if self.family == Family::Themed
                && matches!(self.element.role, Role::Button | Role::CheckBox | Role::Radio) =>
            {
                let outside = Point { x: self.area().x - EXPANDER_INSET, y: self.area().y - EXPANDER_INSET };
                self.mouse.hold(LEFT, self.area().center(), || self.mouse.move_to(outside).map(|()| outside))?;
            }
            _ => self.traverse(keyboard)?,
        }
        self.has_focus()
            .then_some(keyboard)
            .ok_or_else(|| error::unsupported("the focus of a widget that does not take it"))
    }

    /// Stops when the focus arrives, or has gone all the way round.
    fn traverse(&self, keyboard: Keyboard) -> Result<()> {
        let mut visited = HashSet::new();
        while let Ok(look) = self.settled()
            && let Some(holder) = look.focus().filter(|&holder| holder != self.key.widget && visited.insert(holder))
        {
            // In a text widget, Tab alone is a character.
            let is_text = look.widget(Key { widget: holder, row: None })?.family == Family::Text;
            keyboard.navigate(if is_text { "ctrl+tab" } else { "tab" }, 1)?;
        }
        Ok(())
    }

    fn contents(&self) -> Result<(String, Range<usize>)> {
        self.read(|widget| widget.contents())?.ok_or_else(|| error::unsupported("the text of this Tk widget"))
    }

    /// Without a place, it replaces everything.
    fn write(&self, text: &str, place: Option<Insertion>) -> Result<Delivery> {
        if self.element.is(States::PASSWORD) || self.element.is(States::READ_ONLY) {
            return Err(ErrorKind::Denied.because("the field is read-only, or holds a password"));
        }
        if text.contains('\n') && self.family != Family::Text {
            return Err(error::unsupported("a line break in a one-line field; type the text, then send the key enter"));
        }
        if self.is_closed_combo()? {
            return Err(opens_a_list());
        }
        let (old, selection) = self.contents()?;
        let (keyboard, length) = (self.focus()?, old.chars().count());
        let range = match place {
            None => 0..length,
            Some(Insertion::AtEnd) => length..length,
            Some(Insertion::AtSelection) => selection,
        };
        self.select_text(keyboard, &range)?;
        if text.is_empty() && !range.is_empty() {
            keyboard.press(NamedKey::Delete.into())
        } else {
            keyboard.write(text)
        }
    }

    fn select_text(&self, keyboard: Keyboard, range: &Range<usize>) -> Result<()> {
        let (text, selection) = self.contents()?;
        let (length, ctrl) = (text.chars().count(), if self.family == Family::Text { "ctrl+" } else { "" });
        if selection == *range {
            return Ok(());
        }
        keyboard.navigate(&format!("{ctrl}{}", if range.start == length { "end" } else { "home" }), 1)?;
        // Releases differ in whether an arrow key passes a character beyond 16 bits in one step.
        for _ in 0..MOST_ROUNDS {
            match self.contents()?.1 {
                now if now == *range => return Ok(()),
                now if now.start < range.start => keyboard.navigate("right", range.start - now.start)?,
                _ if range.end == length => keyboard.navigate(&format!("{ctrl}shift+end"), 1)?,
                now => keyboard.navigate("shift+right", range.end.saturating_sub(now.end))?,
            }
        }
        Err(error::unsupported("that selection: the widget does not follow the arrow keys"))
    }

    /// The middle button puts the slider under the pointer. Each try is corrected by the value it gave.
    fn slide(&self, text: &str) -> Result<Delivery> {
        let (from, to) = self.read(|widget| widget.number("-from").zip(widget.number("-to")))?.unwrap_or_default();
        let wanted = text.trim().parse::<f64>().ok().filter(|number| (from.min(to)..=from.max(to)).contains(number));
        let wanted =
            wanted.ok_or_else(|| ErrorKind::Denied.because(format!("it takes a number from {from} to {to}")))?;
        let area = self.area();
        let along = |pixel| match area.width > area.height {
            true => Point { x: area.x + pixel, y: area.bottom() - EXPANDER_INSET },
            false => Point { x: area.right() - EXPANDER_INSET, y: area.y + pixel },
        };
        let length = f64::from(area.width.max(area.height));
        let distance = |now: f64| length * (wanted - now) / (to - from);
        // While a button is held, Tk's own timer may drag the slider to the real cursor.
        let place = |pixel: f64| self.mouse.hold(MIDDLE, along(pixel as i32), || Ok(along(pixel as i32)));
        let mut pixel = distance(from).clamp(1.0, length - 1.0);
        let delivery = place(pixel)?;
        for _ in 0..MOST_ROUNDS {
            let now = self.read(|widget| widget.number("-value")).ok().flatten();
            let Some(now) = now.filter(|&now| now != wanted) else { break };
            // The trough is shorter than the widget, so a full step would overshoot.
            let step = (distance(now) / 2.0).clamp(-length / 8.0, length / 8.0);
            pixel = (pixel + step.abs().max(1.0).copysign(step)).clamp(1.0, length - 1.0);
            place(pixel).ok();
        }
        Ok(delivery)
    }
}

fn opens_a_list() -> quiethand_model::Error {
    error::unsupported("a Tk combo box's list, which forces itself to the front")
}
