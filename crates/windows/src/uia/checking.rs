//! Check boxes, wherever they are. The Toggle pattern often passes by the application's handler.

use quiethand_model::{Delivery, ErrorKind, NamedKey, Result, Role, States};

use super::actions::{Actor, Route, first};
use super::client::Reach;
use super::facts::{Facts, Patterns};
use crate::{error, keys, quirks};

impl Actor<'_> {
    pub fn check(&self, checked: bool) -> Route {
        match self.role() {
            Role::Radio if !checked => {
                Err(ErrorKind::Denied.because("a radio button is cleared by selecting another of its group"))
            }
            _ if self.is(States::MIXED) => Err(error::mixed()),
            // Toggling a menu item would skip its command.
            Role::Radio | Role::MenuItem => self.click(),
            _ => first!(
                self.flip_by_toolkit(),
                self.press_drawn_button(),
                self.press_if_needed(),
                self.toggle(),
                self.invoke()
            ),
        }
    }

    /// For the boxes that neither a click in their middle nor their first pattern flips in full.
    pub fn flip_by_toolkit(&self) -> Route {
        let Facts { toggle, focusable, .. } = self.target.facts;
        match self.toolkit.name {
            _ if toggle.is_none() => Ok(None),
            quirks::QT if self.is_row_or_cell() => self.flip_item(),
            // A group box takes only Toggle, which on a button skips `clicked` and its action's `triggered`.
            quirks::QT if self.has_children()? => self.toggle(),
            quirks::QT => self.invoke(),
            quirks::WPF if !focusable => self.flip_cell(),
            _ => Ok(None),
        }
    }

    fn has_children(&self) -> Result<bool> {
        self.ask(|node| Ok(!node.refreshed(Reach::Children)?.children()?.is_empty()))
    }

    /// Qt's Toggle on a row changes its selection.
    fn flip_item(&self) -> Route {
        let to = self.keyboard()?.ok_or_else(|| error::unsupported("the box of a row that does not take the focus"))?;
        // The click that gave it the focus may have hit the box.
        if self.again()?.target.facts.toggle != self.target.facts.toggle {
            return Ok(Some(Delivery::Sent("posted mouse")));
        }
        keys::press(to, NamedKey::Space.into(), self.request.deadline).map(Some)
    }

    /// The box in a WPF grid's cell only shows the cell's value.
    fn flip_cell(&self) -> Route {
        let cell = self.around(|facts| facts.has(Patterns::GRID_ITEM))?;
        let Some(cell) = cell.filter(|cell| matches!(cell.target.facts.text.as_deref(), Some("True" | "False"))) else {
            return Ok(None);
        };
        cell.set_value(if self.is(States::CHECKED) { "False" } else { "True" })
    }
}
