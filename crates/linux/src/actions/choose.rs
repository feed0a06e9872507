//! Selecting rows, items, tabs and options.

use quiethand_model::{Delivery, Element, NamedKey, Role, States};

use super::Subject;
use crate::atspi::Interfaces;
use crate::dbus::{Object, Peer};
use crate::error::{Fallible, gone, unsupported};
use crate::keys::press_of;
use crate::quirks::Quirks;
use crate::tree::{self, Part, entries, node};

impl Subject<'_> {
    pub(super) fn select(&self) -> Fallible<Delivery> {
        match self.key.part {
            Part::Option(index) => self.select_option(index),
            Part::Row(row) => self.select_row(row),
            Part::SheetCell { .. } => self.send("GrabFocus", vec![self.object()?.grab_focus()]),
            Part::Itself if matches!(self.role(), Role::Radio | Role::MenuItem | Role::Header) => self.press(),
            Part::Itself if matches!(self.role(), Role::Tab | Role::Row) && self.frame.has(Quirks::PRESSED_TABS) => {
                self.press()
            }
            Part::Itself => self.select_in_parent(&self.key.object),
        }
    }

    fn offers_selection(&self, object: &Object) -> Fallible<bool> {
        Ok(self.frame.ask(object.interfaces())?.is_some_and(|offered| offered.contains(Interfaces::SELECTION)))
    }

    fn select_in_parent(&self, item: &Object) -> Fallible<Delivery> {
        let parent = self.frame.ask(item.parent())?.ok_or_else(gone)?;
        if self.frame.has(Quirks::PREFER_CLICKS) || !self.offers_selection(&parent)? {
            return self.press();
        }
        // Asked of the parent: GTK 4 miscounts an item's own index.
        let siblings = self.frame.ask(parent.children())?.unwrap_or_default();
        let index = siblings.iter().position(|sibling| sibling == item).ok_or_else(gone)? as i32;
        let clear = (self.role() != Role::Tab).then(|| parent.clear_selection());
        self.send("SelectChild", clear.into_iter().chain([parent.select_child(index)]).collect())
    }

    pub(super) fn select_row(&self, row: i32) -> Fallible<Delivery> {
        let table = &self.key.object;
        if self.frame.has(Quirks::PREFER_CLICKS) && self.reveal_row().is_ok() && self.can_be_hit()? {
            return self.click_on(1);
        }
        let clear = self.offers_selection(table)?.then(|| table.clear_selection());
        self.send("AddRowSelection", clear.into_iter().chain([table.select_row(row)]).collect())
    }

    fn select_option(&self, index: i32) -> Fallible<Delivery> {
        let combo = &self.key.object;
        if self.frame.has(Quirks::COMBO_BY_KEYS) {
            return self.step_to_option(index as usize);
        }
        let option = entries::of(self.frame, combo)?.into_iter().nth(index as usize).ok_or_else(gone)?.object;
        if self.offers_selection(combo)? {
            // Its place among the separators too.
            let place = self.frame.ask(option.index_in_parent())?.ok_or_else(gone)?;
            return self.send("SelectChild", vec![combo.select_child(place)]);
        }
        match self.find_action(&option, &["select", "click", "dodefault"])? {
            Some(action) => self.do_action(&option, action),
            None => unsupported("this combo box offers no way to choose while it is closed"),
        }
    }

    /// By the fewest keys, since the application hears of each option on the way. They pass over
    /// disabled ones.
    fn step_to_option(&self, wanted: usize) -> Fallible<Delivery> {
        let options = tree::options(self.frame, node::read_one(self.frame, &self.key.object)?)?;
        let stops =
            |from: usize, to: usize| options.iter().take(to).skip(from).filter(|o| !o.is(States::DISABLED)).count();
        let arrows = |from: Option<usize>| match from {
            Some(from) if from > wanted => vec![NamedKey::Up; stops(wanted, from)],
            from => vec![NamedKey::Down; stops(from.map_or(0, |from| from + 1), wanted + 1)],
        };
        let mut routes = vec![arrows(options.iter().position(|option| option.is(States::SELECTED)))];
        let combo = tree::element(self.frame, &Part::Itself.of(&self.key.object))?;
        if !combo.is(States::EDITABLE) {
            let is_enabled = |option: &Element| !option.is(States::DISABLED);
            routes.push([vec![NamedKey::Home], arrows(options.iter().position(is_enabled))].concat());
            routes.push([vec![NamedKey::End], arrows(options.iter().rposition(is_enabled))].concat());
        }
        let shortest = routes.into_iter().min_by_key(Vec::len).unwrap_or_default();
        let presses: Vec<_> = shortest.into_iter().map(|key| press_of(key.into())).collect();
        Subject::new(self.frame, &combo, self.request)?.type_keys(&presses)
    }
}
