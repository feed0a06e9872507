//! Tk, which publishes nothing to UI Automation.
//!
//! The widgets of a 64-bit Tk 8.6, which Python for Windows ships, are read from the application's
//! memory. Nothing is written there and nothing is injected. Any other Tk has no elements, and is
//! driven by position with the same input.

mod actions;
mod input;
mod memory;
mod rows;
mod scrolling;
mod text;
mod widget;

use std::ops::Range;

use quiethand_model::{
    Action, Delivery, Element, ElementKey, ErrorKind, Hits, Items, Request, Result, Role, States, Window, limits,
};

use self::actions::Actor;
use self::input::{Keyboard, Mouse};
use self::memory::Memory;
use self::rows::{Row, Rows};
use self::widget::{Options, Widget};
use crate::handle::Hwnd;
use crate::{error, keys, pointer, quirks, shield};

/// The address of a widget's window, and one of its rows.
#[derive(Clone, Copy)]
pub struct Key {
    widget: u64,
    row: Option<u64>,
}

impl Key {
    pub fn parse(key: &ElementKey) -> Option<Self> {
        let mut numbers = key.0.strip_prefix('t')?.split('.').map(|hex| u64::from_str_radix(hex, 16).ok());
        Some(Self { widget: numbers.next()??, row: numbers.next().flatten() })
    }
}

impl From<Key> for ElementKey {
    fn from(Key { widget, row }: Key) -> Self {
        Self(row.map_or_else(|| format!("t{widget:x}"), |row| format!("t{widget:x}.{row:x}")))
    }
}

/// A top-level window's widgets at one moment.
pub struct Look<'a> {
    window: &'a Window,
    memory: Memory,
}

impl<'a> Look<'a> {
    /// `None` unless it is a Tk window that can be read.
    pub fn at(window: &'a Window) -> Option<Self> {
        let look = Self { window, memory: (window.toolkit == quirks::TK).then(|| Memory::of(window.pid))?? };
        look.top().is_some().then_some(look)
    }

    /// Fails if something that was read so far stood in for what could not be.
    pub fn soundness(&self) -> Result<()> {
        if self.memory.is_torn() {
            return Err(
                ErrorKind::System.because("part of this Tk window could not be read; look again, or use an image")
            );
        }
        Ok(())
    }

    fn top(&self) -> Option<Widget<'_>> {
        Widget::top(&self.memory, self.window.into())
    }

    fn focus(&self) -> Option<u64> {
        self.top()?.focus()
    }

    /// Each before its children, with its depth.
    fn widgets(&self) -> impl Iterator<Item = (Widget<'_>, u16)> {
        let mut pending: Vec<_> = self.top().map(|top| (top, 0)).into_iter().collect();
        let next = move || {
            let (widget, depth) = pending.pop()?;
            let first = pending.len();
            let children = widget.children().take(limits::ELEMENTS).filter(|_| depth < limits::DEPTH);
            pending.extend(children.map(|child| (child, depth + 1)));
            pending[first..].reverse();
            Some((widget, depth))
        };
        std::iter::from_fn(next).take(limits::ELEMENTS)
    }

    fn widget(&self, key: Key) -> Result<Widget<'_>> {
        self.widgets()
            .map(|(widget, _)| widget)
            .find(|widget| widget.window.address == key.widget)
            .ok_or_else(error::gone)
    }

    fn describe(&self, widget: Widget, rows: &Rows, text_limit: usize) -> Element {
        let mut element = widget.element(self.window.bounds, text_limit);
        element.key = Key { widget: widget.window.address, row: None }.into();
        element.states.set(States::FOCUSED, self.focus() == Some(widget.window.address) && widget.role != Role::Pane);
        let (first, shown) = (rows.shown.start, rows.shown.end - rows.shown.start);
        element.items = (shown < rows.total).then_some(Items { first, shown, total: rows.total });
        element.scroll = matches!(widget.role, Role::List | Role::Tree).then_some((0, first as i64));
        if rows.is_table() {
            element.role = Role::Table;
        }
        element
    }

    fn describe_row(&self, widget: Widget, Row { id, element }: Row) -> Element {
        let (corner, frame) = (widget.hwnd().rect(), self.window.bounds);
        let bounds = element.bounds.map(|bounds| bounds.moved_by(corner.x - frame.x, corner.y - frame.y));
        Element { key: Key { widget: widget.window.address, row: Some(id) }.into(), bounds, ..element }
    }

    pub fn tree(&self) -> Vec<Element> {
        let mut elements = Vec::new();
        for (widget, depth) in self.widgets().skip(1).filter(|(widget, _)| widget.role != Role::ScrollBar) {
            let rows = Rows::of(widget);
            elements.push(Element { depth: depth - 1, ..self.describe(widget, &rows, limits::TREE_TEXT) });
            let shown =
                rows.shown.clone().take(limits::ELEMENTS).map(|index| self.describe_row(widget, rows.row(index)));
            elements.extend(shown.map(|row| Element { depth: depth + row.depth, ..row }));
        }
        elements
    }

    pub fn element(&self, key: Key) -> Result<Element> {
        let widget = self.widget(key)?;
        let rows = Rows::of(widget);
        let element = match key.row {
            None => self.describe(widget, &rows, limits::WHOLE_TEXT),
            Some(id) => self.describe_row(widget, rows.row(rows.index_of(id).ok_or_else(error::gone)?)),
        };
        self.soundness().map(|()| element)
    }

    pub fn items(&self, key: Key, text: &str, limit: usize) -> Result<Vec<Element>> {
        let (widget, mut hits) = (self.widget(key)?, Hits::new(text, limit));
        if widget.opens_a_menu() {
            return Err(ErrorKind::MustOpen.because("the menu has no items until it is open"));
        }
        let rows = Rows::of(widget);
        for index in 0..rows.total {
            let Element { name, value, .. } = rows.row(index).element;
            hits.consider([(index, name)], true);
            hits.consider(value.map(|value| (index, value)), false);
            if hits.suffice() {
                break;
            }
        }
        Ok(hits.best().into_iter().map(|index| self.describe_row(widget, rows.row(index))).collect())
    }

    pub fn selection(&self, key: Key) -> Result<Range<usize>> {
        let contents = self.widget(key)?.contents();
        contents.map(|(_, selection)| selection).ok_or_else(|| error::unsupported("the selected text of this widget"))
    }
}

/// Whether a top-level window keeps input from the others. Tk does that without disabling them.
pub fn is_modal(window: &Window) -> bool {
    Look::at(window).is_some_and(|look| look.top().is_some_and(Widget::holds_grab))
}

/// The label and shortcut of a menu item that Tk draws itself, from the item's data.
pub fn menu_text(owner: Hwnd, data: usize) -> Option<String> {
    let is_tk = |hwnd: &Hwnd| hwnd.thread() == owner.thread() && hwnd.class() == quirks::TK_FRAME_CLASS;
    let frame = Hwnd::top_level().into_iter().find(is_tk)?;
    let memory = Memory::of(frame.pid())?;
    Widget::top(&memory, frame)?;
    let entry = memory.at(data as u64);
    let options = Options { record: entry, table: entry.pointer(16) };
    Some(format!("{}\t{}", options.object("-label")?.text().replace('&', "&&"), options.text("-accelerator")))
}

/// `None` leaves the request to the routes of standard controls and menus.
pub fn deliver(request: Request) -> Result<Option<Delivery>> {
    let Request { window, action, element, point, deadline, .. } = request;
    let is_menu = element.is_some_and(|element| matches!(element.role, Role::MenuItem | Role::MenuBar));
    if window.toolkit != quirks::TK || *action == Action::DismissMenu {
        return Ok(None);
    }
    let root = Hwnd::from(window);
    root.probe(deadline)?;
    if is_menu {
        // Inside a menu's command, Tk shows a dialog as a main window before it gives it an owner.
        shield::expect_window(Some(window.pid));
        // A command runs in an application that has the focus, and may put a dialog in front of one that has not.
        return Keyboard::of(root, deadline).map(|_| None);
    }
    if let Action::Insert(text, _) | Action::SetValue(text) = action {
        keys::check_length(text)?;
    }
    if let Some(key) = element.and_then(|element| Key::parse(&element.key)) {
        return Actor::on(request, key)?.deliver().map(Some);
    }
    let point = point.or_else(|| Some(element?.bounds?.center())).map(|point| pointer::on_screen(window.bounds, point));
    let mouse =
        |action| point.map(|at| Mouse { hwnd: root.descendant_at(at), deadline }.deliver(at, action)).transpose();
    let keyboard = || mouse(&Action::Click).and_then(|_| Keyboard::of(root, deadline));
    Ok(Some(match action {
        Action::Key(chord) => keyboard()?.press(*chord)?,
        Action::Insert(text, _) => keyboard()?.write(text)?,
        Action::SetValue(text) if point.is_some() => {
            let keyboard = keyboard()?;
            keyboard.navigate("ctrl+/", 1)?;
            keyboard.navigate("delete", 1)?;
            keyboard.write(text)?
        }
        _ => mouse(action)?.ok_or_else(|| ErrorKind::NotFound.because("name a widget, or give a position"))?,
    }))
}
