//! One control, for the length of one call.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use quiethand_model::{Deadline, Element, Items, Rect, Result, Role, States, Window, limits};
use windows::Win32::UI::Controls::{UDM_GETBUDDY, UDS_NOTHOUSANDS, UDS_SETBUDDYINT};
use windows::Win32::UI::WindowsAndMessaging::{WS_DISABLED, WS_VISIBLE};

use super::Kind;
use crate::error;
use crate::handle::{Hwnd, Remote};
use crate::key::Key;

pub struct Control<'a> {
    pub hwnd: Hwnd,
    pub kind: Kind,
    pub window: &'a Window,
    pub deadline: Deadline,
    pub(super) style: u32,
    /// Characters of its value to read.
    pub(super) text_limit: usize,
    rect: Rect,
    /// It or a control around it. A modal dialog disables only the top-level window, which does not count.
    pub disabled: bool,
    /// Scrolled out of its parent.
    offscreen: bool,
    client: OnceCell<Rect>,
    view: OnceCell<View>,
    /// By message.
    pub(super) settings: RefCell<HashMap<u32, i32>>,
    /// By process, and shared by all the controls of one call.
    pub(super) remotes: Rc<RefCell<HashMap<u32, Rc<Remote>>>>,
}

struct View {
    shown: Range<u64>,
    total: u64,
}

impl<'a> Control<'a> {
    /// The top-level window, as the parent of its controls.
    pub fn root(window: &'a Window, deadline: Deadline) -> Self {
        let hwnd = Hwnd::from(window);
        Self {
            hwnd,
            kind: Kind::Other,
            window,
            deadline,
            style: hwnd.style(),
            text_limit: limits::TREE_TEXT,
            rect: window.bounds,
            disabled: false,
            offscreen: false,
            client: OnceCell::new(),
            view: OnceCell::new(),
            settings: RefCell::default(),
            remotes: Rc::default(),
        }
    }

    /// Handles are reused, so one that has left the window is gone. So is a hidden control.
    pub fn new(hwnd: Hwnd, window: &'a Window, deadline: Deadline) -> Result<Self> {
        Self::root(window, deadline).descend_to(hwnd)
    }

    /// Another control of the same window and call.
    pub fn another(&self, hwnd: Hwnd) -> Result<Self> {
        Self { remotes: self.remotes.clone(), ..Self::root(self.window, self.deadline) }.descend_to(hwnd)
    }

    fn descend_to(self, hwnd: Hwnd) -> Result<Self> {
        let mut lineage: Vec<_> = hwnd.lineage().collect();
        if lineage.pop() != Some(self.hwnd) || !hwnd.exists() {
            return Err(error::gone());
        }
        lineage.into_iter().rev().try_fold(self, |parent, child| parent.child(child)?.ok_or_else(error::gone))
    }

    /// `None` if it is hidden. That goes by its own style, so a window that we hid keeps its controls.
    fn child(&self, hwnd: Hwnd) -> Result<Option<Self>> {
        let style = hwnd.style();
        if style & WS_VISIBLE.0 == 0 {
            return Ok(None);
        }
        let rect = hwnd.rect();
        Ok(Some(Self {
            hwnd,
            kind: Kind::of(hwnd, self.deadline)?,
            style,
            rect,
            disabled: self.disabled || style & WS_DISABLED.0 != 0,
            offscreen: !self.window.minimized && rect.intersection(self.client()).is_none(),
            client: OnceCell::new(),
            view: OnceCell::new(),
            settings: RefCell::default(),
            remotes: self.remotes.clone(),
            ..*self
        }))
    }

    /// Those that are visible, in tab order.
    pub fn children(&self) -> impl Iterator<Item = Result<Self>> {
        let has_area = |child: &Self| !child.rect.is_empty() || self.window.minimized;
        self.hwnd.children().filter_map(move |hwnd| self.child(hwnd).map(|child| child.filter(has_area)).transpose())
    }

    fn client(&self) -> Rect {
        *self.client.get_or_init(|| self.hwnd.client())
    }

    pub fn reading(self, text_limit: usize) -> Self {
        Self { text_limit, ..self }
    }

    pub fn element(&self, focus: Option<Hwnd>) -> Result<Element> {
        // Dialog templates give -1 to the controls that need no id.
        let id = Some(self.hwnd.control_id()).filter(|id| (1..0xFFFF).contains(id));
        let mut element = Element {
            key: Key::Control(self.hwnd).into(),
            automation_id: id.map(|id| id.to_string()).unwrap_or_default(),
            bounds: Some(self.in_window(self.rect)),
            ..Element::default()
        };
        element.states.set(States::FOCUSED, focus == Some(self.hwnd));
        element.states.set(States::DISABLED, self.disabled);

        element.states.set(States::OFFSCREEN, self.offscreen);
        self.kind.family().describe(self, &mut element)?;
        if let Some(field) = self.field()? {
            let typed = field.element(focus)?;
            element.states |= typed.states | States::EDITABLE;
            // An up-down writes its number with thousands separators.
            let digits = |text: &String| text.replace(|sign: char| !sign.is_alphanumeric() && sign != '-', "");
            let is_grouped =
                self.kind == Kind::UpDown && self.has_style(UDS_SETBUDDYINT) && !self.has_style(UDS_NOTHOUSANDS);
            if !(is_grouped && typed.value.as_ref().map(digits) == element.value) {
                element.value = typed.value;
            }
            element.bounds = Some(self.in_window(self.rect.union(field.rect)));
        }
        Ok(element)
    }

    pub fn part(&self, id: u64) -> Result<Element> {
        let family = self.kind.family();
        let found = if family.has_part(self, id)? { family.parts(self, &[id])?.pop() } else { None };
        found.ok_or_else(error::gone)
    }

    /// The edit that is one element with it: inside a combo box, or beside an up-down.
    pub fn field(&self) -> Result<Option<Self>> {
        let found = match self.kind {
            Kind::ComboBox => self.children().flatten().find(|child| child.kind.is_edit()),
            Kind::UpDown => {
                Hwnd::from_bits(self.setting(UDM_GETBUDDY)? as isize).and_then(|buddy| self.another(buddy).ok())
            }
            _ => None,
        };
        Ok(found.filter(|found| found.kind.is_edit()).map(|field| field.reading(self.text_limit)))
    }

    fn in_window(&self, on_screen: Rect) -> Rect {
        on_screen.moved_by(-self.window.bounds.x, -self.window.bounds.y)
    }

    /// Blank elements for parts, from their rectangles in the client area.
    pub(super) fn place_parts(&self, role: Role, ids: &[u64], rects: Vec<Rect>) -> Vec<Element> {
        let space = self.hwnd.client_space();
        let place = |(&id, rect)| {
            let seen = space.to_screen(rect).intersection(self.client());
            let bounds = seen.map(|seen| self.in_window(seen));
            let mut part = Element { key: Key::Part(self.hwnd, id).into(), role, bounds, ..Element::default() };
            part.states.set(States::OFFSCREEN, seen.is_none());
            part.states.set(States::DISABLED, self.disabled);
            part
        };
        ids.iter().zip(rects).map(place).collect()
    }

    fn view(&self) -> Result<&View> {
        if let Some(view) = self.view.get() {
            return Ok(view);
        }
        let family = self.kind.family();
        let total = family.count(self)?;
        let shown = family.in_view(self, total)?;
        Ok(self.view.get_or_init(|| View { shown, total }))
    }

    pub(super) fn shown_parts(&self) -> Result<Range<u64>> {
        Ok(self.view()?.shown.clone())
    }

    /// Notes on a container which of its parts the tree shows.
    pub(super) fn note_view(&self, container: &mut Element) -> Result<()> {
        let &View { shown: Range { start: first, end }, total } = self.view()?;
        let shown = end.saturating_sub(first);
        container.items = (shown < total).then_some(Items { first, shown, total });
        container.scroll = Some((0, first as i64));
        Ok(())
    }

    pub(super) fn has_style(&self, bits: impl TryInto<u32>) -> bool {
        bits.try_into().is_ok_and(|bits| self.style & bits == bits)
    }
}
