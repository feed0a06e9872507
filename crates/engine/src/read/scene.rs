//! The windows that a step can affect, read together.

use std::time::Instant;

use quiethand_model::{Window, WindowId, WindowKind};

use crate::read::inventory::Inventory;
use crate::read::view::{Detail, View};
use crate::refusal::{Reason, Refusal, Result};
use crate::turn::Turn;

pub struct Scene {
    pub inventory: Inventory,
    /// The window that input goes to, if any is left.
    pub active: Option<WindowId>,
    /// The active window's popups, the active window, then any others.
    pub views: Vec<View>,
    /// Why the active window could not be read.
    pub fault: Option<Refusal>,
    /// When the read ended.
    pub time: Instant,
}

impl Scene {
    /// Reads the end of the trail with its popups, and whichever of `others` can be read.
    pub fn read(turn: &Turn, inventory: Inventory, trail: &[WindowId], others: &[WindowId]) -> Self {
        Self::read_in(Detail::Whole, turn, inventory, trail, others)
    }

    pub fn read_in(detail: Detail, turn: &Turn, inventory: Inventory, trail: &[WindowId], others: &[WindowId]) -> Self {
        let active = inventory.end_of(trail);
        let (mut views, mut fault) = (Vec::new(), None);
        match active.map(|window| turn.view_in(detail, window)) {
            Some(Ok(view)) => {
                views.extend(inventory.popups(&view.window).filter_map(|popup| turn.view_in(detail, popup).ok()));
                views.push(view);
                for window in others.iter().filter_map(|id| inventory.get(*id)) {
                    if !views.iter().any(|view| view.window.id == window.id) {
                        views.extend(turn.view_in(detail, window).ok());
                    }
                }
            }
            Some(Err(refusal)) => fault = Some(refusal),
            None => {}
        }
        Self { active: active.map(|window| window.id), inventory, views, fault, time: turn.now() }
    }

    /// Without reading again: as [`Self::read`] would give it for these windows, if it holds all of them.
    pub fn narrowed(mut self, trail: &[WindowId], others: &[WindowId]) -> Option<Self> {
        let mut beyond = self.views.split_off(self.reachable().len());
        beyond.retain(|view| others.contains(&view.window.id));
        self.views.extend(beyond);
        let is_same_window = self.active_view().ok()?.window.id == self.inventory.end_of(trail)?.id;
        (is_same_window && others.iter().all(|id| self.view(*id).is_some())).then_some(self)
    }

    pub fn view(&self, id: WindowId) -> Option<&View> {
        self.views.iter().find(|view| view.window.id == id)
    }

    pub fn active_view(&self) -> Result<&View> {
        self.active.and_then(|id| self.view(id)).ok_or_else(|| {
            self.fault
                .clone()
                .unwrap_or_else(|| Reason::Stale.because("the window has closed; `windows` lists the open ones"))
        })
    }

    /// The views that a target may be in: the popups, then the active window.
    pub fn reachable(&self) -> &[View] {
        let active = self.views.iter().position(|view| Some(view.window.id) == self.active);
        active.map_or(&[], |active| &self.views[..=active])
    }
}

/// The application's windows that are in `now` and not in `before`.
pub fn newcomers<'a>(now: &'a Inventory, before: &'a Inventory, pid: u32) -> impl Iterator<Item = &'a Window> {
    now.family(pid).filter(|window| before.get(window.id).is_none())
}

pub fn is_popup(window: &Window) -> bool {
    window.kind == WindowKind::Popup
}
