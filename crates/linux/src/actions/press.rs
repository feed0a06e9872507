//! Clicking, checking and expanding.

use quiethand_model::{Delivery, NamedKey, Point, Role, States, limits};

use super::{SENT_CLICK, SENT_MOTION, Subject, as_real_input, sent};
use crate::atspi::State;
use crate::dbus::{Object, Peer};
use crate::error::{Fallible, needs_real_input, unsupported};
use crate::keys::press_of;
use crate::quirks::Quirks;
use crate::synthetic::{LEFT_BUTTON, Synthetic};
use crate::tree::Part;
use crate::tree::table::{self, Row};
use crate::wait;

/// LibreOffice leaves its only action unnamed.
const PRESSES: &[&str] = &[
    "click",
    "press",
    "toggle",
    "check",
    "uncheck",
    "jump",
    "open",
    "activate",
    "select",
    "",
    "dodefault",
    "clickancestor",
];
/// From a check box's left edge to its box, since the empty space after its label may be dead.
const TO_THE_BOX: i32 = 7;
const SELECTING_MS: u64 = 500;

impl Subject<'_> {
    pub(super) fn click(&self) -> Fallible<Delivery> {
        match self.role() {
            _ if self.has_menu() => opens_a_menu(),
            Role::Button | Role::CheckBox | Role::Radio | Role::MenuItem | Role::Link | Role::Header => self.press(),
            Role::Tab => self.select(),
            _ if self.request.point.is_some() => self.click_on(1),
            Role::ListItem | Role::TreeItem | Role::Row | Role::Cell => self.select(),
            Role::Edit | Role::Document | Role::Spinner => self.focus(),
            _ => self.press(),
        }
    }

    fn has_menu(&self) -> bool {
        self.role() == Role::ComboBox || (self.role() == Role::MenuItem && self.element.is(States::EXPANDABLE))
    }

    pub(super) fn hover(&self) -> Fallible<Delivery> {
        let Some(spot) = self.spot()? else { return unsupported("it is out of view; scroll to it first") };
        Ok(sent(SENT_MOTION, Synthetic::attach(self.frame.target)?.hover(spot)))
    }

    pub(super) fn press(&self) -> Fallible<Delivery> {
        let object = self.object()?;
        let is_sandboxed = self.frame.application.is_sandboxed;
        if is_sandboxed && self.role() == Role::MenuItem && self.element.name.ends_with(['…', '.']) {
            return needs_real_input("a dialog opened this way would hang a sandboxed GTK application");
        }
        if (self.frame.has(Quirks::PREFER_CLICKS) || is_sandboxed) && self.role() != Role::MenuItem {
            if self.find_action(&object, &["showmenu"])?.is_some() {
                return opens_a_menu();
            }
            if self.can_be_hit()? {
                return self.click_on(1);
            }
        }
        match self.find_action(&object, PRESSES)? {
            Some(index) => self.do_action(&object, index),
            None => self.click_on(1),
        }
    }

    pub(super) fn double_click(&self) -> Fallible<Delivery> {
        if matches!(self.role(), Role::ListItem | Role::TreeItem | Role::Row) {
            let object = self.object()?;
            if let Some(index) = self.find_action(&object, &["activate"])? {
                // Applications open the selected row, whichever was activated.
                self.select()?;
                let is_selected =
                    || Ok(self.frame.ask(object.state())?.is_some_and(|state| state.contains(State::SELECTED)));
                if !wait::until(wait::within_ms(SELECTING_MS), is_selected)? {
                    return unsupported("it did not become selected, so it was not opened");
                }
                return self.do_action(&object, index);
            }
            self.reveal_row()?;
        }
        self.click_on(2)
    }

    /// The engine asks only when the state is not the wanted one.
    pub(super) fn toggle(&self) -> Fallible<Delivery> {
        let Part::Row(row) = self.key.part else { return self.press() };
        let row = Row::read_one(self.frame, &self.key.object, row)?;
        match table::check_boxes(self.frame, &[row])?.pop().flatten() {
            Some(check_box) => self.do_action(&check_box, 0),
            None => self.press_on_row(NamedKey::Space),
        }
    }

    pub(super) fn set_expanded(&self, open: bool) -> Fallible<Delivery> {
        if self.has_menu() {
            return opens_a_menu();
        }
        let mut object = self.object()?;
        // In GTK 4 it is a child of the item that expands.
        if self.frame.has(Quirks::SPREAD_OVER_WIDGETS) && self.role() == Role::TreeItem {
            object = self.frame.ask(object.child(0))?.unwrap_or(object);
        }
        let wanted = if open { ["expand", "listitem.expand"] } else { ["collapse", "listitem.collapse"] };
        match self.find_action(&object, &["expand or contract", wanted[0], wanted[1]])? {
            Some(index) => self.do_action(&object, index),
            None if self.role() == Role::TreeItem => {
                self.press_on_row(if open { NamedKey::Right } else { NamedKey::Left })
            }
            None => self.press(),
        }
    }

    fn press_on_row(&self, key: NamedKey) -> Fallible<Delivery> {
        self.type_keys(&[press_of(key.into())])
    }

    /// Where a click on it should go, as it lies now.
    pub(super) fn spot(&self) -> Fallible<Option<Point>> {
        let extents = self.frame.ask(self.object()?.extents(self.frame.coordinates))?;
        let bounds = extents.map(|extents| self.frame.to_window(extents)).filter(|bounds| !bounds.is_empty());
        let own = bounds.map(|bounds| match self.role() {
            Role::CheckBox | Role::Radio => Point { x: bounds.x.saturating_add(TO_THE_BOX), ..bounds.center() },
            _ => bounds.center(),
        });
        Ok(self.request.point.or(own))
    }

    /// Whether the application says that a click at its spot would reach it, and not what lies
    /// over it or clips it.
    pub(super) fn can_be_hit(&self) -> Fallible<bool> {
        let Some(spot) = self.spot()?.filter(|_| self.frame.target.on_x().is_ok()) else { return Ok(false) };
        Ok(self.objects_at(spot)?.contains(&self.object()?))
    }

    /// What the application finds at a point, from the outermost in.
    pub(super) fn objects_at(&self, spot: Point) -> Fallible<Vec<Object>> {
        let (point, mut reached) = (self.frame.to_application(spot), vec![self.frame.object.clone()]);
        while let Some(outer) = reached.last().filter(|_| reached.len() < limits::DEPTH.into()) {
            match self.frame.ask(outer.at_point(point, self.frame.coordinates))? {
                Some(inner) if !reached.contains(&inner) => reached.push(inner),
                _ => break,
            }
        }
        Ok(reached)
    }

    pub(super) fn click_on(&self, times: u32) -> Fallible<Delivery> {
        if self.frame.target.window.private && self.request.point.is_some() {
            return as_real_input();
        }
        let synthetic = Synthetic::attach(self.frame.target)?;
        let is_away = self.element.is(States::OFFSCREEN) && self.request.point.is_none() && !self.can_be_hit()?;
        let Some(spot) = self.spot()?.filter(|_| !is_away) else {
            return unsupported("it offers no action and is out of view; scroll to it first");
        };
        // Clicked while it believes itself inactive, a window asks for the real focus.
        synthetic.pretend_focus()?;
        // To a button, a double click is two clicks.
        let is_button = matches!(self.role(), Role::Button | Role::CheckBox | Role::Radio);
        Ok(sent(
            SENT_CLICK,
            if is_button { synthetic.click(spot, LEFT_BUTTON, times) } else { synthetic.click_afresh(spot, times) },
        ))
    }
}

fn opens_a_menu<T>() -> Fallible<T> {
    needs_real_input("an open menu would take the person's keyboard (`menu` and `select` need none, except in GTK 4)")
}
