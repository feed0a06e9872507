//! Where a batch's steps go: it follows dialogs as they open and close.

use quiethand_model::{ElementKey, Window, WindowId};

use crate::read::find::ANY;
use crate::read::inventory::Inventory;
use crate::read::listing::{element_name, window_name};
use crate::read::scene::{Scene, is_popup};
use crate::read::view::View;
use crate::refusal::{Reason, Refusal, Result};
use crate::step::Target;
use crate::turn::Turn;

pub struct Trail {
    /// The window that steps go to, after the windows that it was reached from.
    pub ids: Vec<WindowId>,
    /// That window, as last seen.
    pub window: Window,
    /// A dialog that has opened, and that no step has been aimed at yet.
    pub unanswered: Option<String>,
    /// The modal part of the window, once the window has been read.
    inner_dialog: Option<Option<ElementKey>>,
}

impl Trail {
    pub fn new(inventory: &Inventory, mut ids: Vec<WindowId>) -> Self {
        let window = inventory.end_of(&ids).expect("a trail leads to an open window").clone();
        ids.extend(Some(window.id).filter(|id| !ids.contains(id)));
        Self { ids, window, unanswered: None, inner_dialog: None }
    }

    /// Moves on to the scene's active window.
    pub fn follow(&mut self, scene: &Scene) {
        self.ids.retain(|id| scene.inventory.get(*id).is_some());
        let Some(active) = scene.active.and_then(|id| scene.inventory.get(id)) else { return };
        if !self.ids.contains(&active.id) {
            self.ids.push(active.id);
            self.unanswered = Some(window_name(active));
        } else if active.id != self.window.id {
            self.unanswered = None;
        }
        self.window = active.clone();
        if let Ok(view) = scene.active_view() {
            let inner = view.inner_dialog();
            let before = self.inner_dialog.replace(inner.map(|dialog| dialog.key.clone()));
            if let Some(opened) = inner.filter(|inner| before.is_some_and(|before| before.as_ref() != Some(&inner.key)))
            {
                self.unanswered = Some(element_name(opened));
            }
        }
    }

    /// A number names its window too, so it may lead to another window of the application.
    pub fn follow_number(&mut self, turn: &Turn, inventory: &Inventory, target: Option<&Target>) -> Result<()> {
        let (Some(Target::Number(number)), None) = (target, &self.unanswered) else { return Ok(()) };
        let home = turn.memory(|memory| memory.referent(*number))?.and_then(|referent| inventory.get(referent.window));
        if let Some(home) = home.filter(|home| home.pid == self.window.pid && !is_popup(home)) {
            // A modal dialog stays in the way, and `explain` says so.
            if home.id != self.window.id && inventory.reachable(home).id == home.id {
                *self = Self::new(inventory, inventory.trail_to(home));
            }
        }
        Ok(())
    }

    /// Says so if a target that was not found is behind the dialog.
    pub fn explain(&self, turn: &Turn, scene: &Scene, target: Option<&Target>, refusal: Refusal) -> Refusal {
        let (Some(target), Reason::NotFound | Reason::Stale, Ok(view)) = (target, refusal.reason, scene.active_view())
        else {
            return refusal;
        };
        let behind = self.ids.iter().filter(|id| **id != view.window.id).filter_map(|id| scene.inventory.get(*id));
        let has_target =
            |view: View| !turn.find(&[view], target, ANY).is_err_and(|miss| miss.reason == Reason::NotFound);
        let (dialog, is_behind) = match (view.inner_dialog(), target) {
            (Some(inner), Target::Described(wanted)) => {
                (element_name(inner), view.elements.iter().any(wanted.matcher()))
            }
            (Some(inner), _) => (element_name(inner), false),
            _ if refusal.reason == Reason::Stale => return refusal,
            _ => (window_name(&view.window), behind.filter_map(|window| turn.view(window).ok()).any(has_target)),
        };
        match (is_behind, view.window.modal || view.inner_dialog().is_some()) {
            // A browser publishes nothing of what lies behind a page's dialog.
            (false, _) if view.inner_dialog().is_some() => {
                refusal.reason.because(format!("{}; it may be behind the modal {dialog}", refusal.message))
            }
            (false, _) => refusal,
            (true, true) => behind_modal(&target.to_string(), &dialog),
            (true, false) => {
                Reason::BehindDialog.because(format!("{target} is not in {dialog} but behind it; give that `window`"))
            }
        }
    }
}

pub fn behind_modal(what: &str, dialog: &str) -> Refusal {
    Reason::BehindDialog.because(format!("{what} is behind the modal {dialog}; answer or close that first"))
}
