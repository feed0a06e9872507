//! What a container cuts off. WPF, WinForms and Qt give what is scrolled out of one its full place, where the mouse
//! would hit something else.

#![allow(non_upper_case_globals)]

use quiethand_model::{Element, Rect, Result, States};
use windows::Win32::UI::Accessibility::*;

use super::actions::Actor;
use super::client::Node;
use super::facts::{Facts, Patterns};
use super::meaning;
use super::tree::{Branch, Reader};
use crate::quirks;

/// The area outside of which nothing in it shows.
fn viewport(facts: &Facts) -> Option<Rect> {
    let clips = match facts.control_type {
        UIA_ListControlTypeId | UIA_TableControlTypeId | UIA_DataGridControlTypeId | UIA_TreeControlTypeId => true,
        _ if facts.framework == quirks::WPF => facts.has(Patterns::SCROLL),
        UIA_PaneControlTypeId | UIA_GroupControlTypeId => quirks::clips_to_parents(&facts.framework),
        _ => false,
    };
    facts.bounds.filter(|_| clips)
}

/// What it contains lies in a window of its own.
fn floats(facts: &Facts) -> bool {
    matches!(
        facts.control_type,
        UIA_ComboBoxControlTypeId
            | UIA_MenuControlTypeId
            | UIA_MenuItemControlTypeId
            | UIA_CalendarControlTypeId
            | UIA_WindowControlTypeId
    )
}

/// Marks its children that lie outside of it and, if `is_deep`, theirs. In a web page those may show there.
pub fn mark_outside(container: &mut Branch, is_deep: bool) {
    fn mark(branches: &mut [Branch], view: Rect, is_deep: bool) {
        for Branch { element, facts, children, .. } in branches {
            let is_outside = facts.bounds.is_some_and(|own| own.intersection(view).is_none());
            if is_outside && (facts.control_type == UIA_ComboBoxControlTypeId || !floats(facts)) {
                element.states |= States::OFFSCREEN;
            }
            if is_deep && !floats(facts) {
                mark(children, view, is_deep);
            }
        }
    }
    if let Some(view) = viewport(&container.facts) {
        mark(&mut container.children, view, is_deep);
    }
}

/// The containers that clip it, innermost first.
fn viewports_around(node: &Node) -> Vec<(Node, Rect)> {
    let (mut found, mut next) = (Vec::new(), node.parent().ok().flatten());
    while let Some((facts, node)) = next.map(|node| (node.facts(), node)).filter(|(facts, _)| !floats(facts)) {
        // Above a top-level window there is only the desktop.
        let is_top = facts.hwnd.is_some_and(|hwnd| hwnd.parent().is_none());
        next = if is_top { None } else { node.parent().ok().flatten() };
        found.extend(viewport(&facts).map(|view| (node, view)));
    }
    found
}

fn shown_part(node: &Node, bounds: Rect) -> Option<Rect> {
    viewports_around(node).into_iter().try_fold(bounds, |shown, (_, view)| shown.intersection(view))
}

impl Reader {
    /// Of one that was read alone. Only a row can be missing from the tree, where the others are marked.
    pub fn placed(&self, Branch { mut element, node, facts, .. }: Branch) -> Element {
        let may_be_clipped = self.toolkit.gives_clipped_places && meaning::is_item(element.role);
        if may_be_clipped && facts.bounds.is_some_and(|bounds| shown_part(&node, bounds).is_none()) {
            element.states |= States::OFFSCREEN;
        }
        element
    }
}

impl Actor<'_> {
    /// The part of the element that shows, on the screen.
    pub fn shown_part(&self) -> Option<Rect> {
        let Facts { bounds, hwnd, .. } = self.target.facts;
        let bounds = bounds.filter(|_| !self.is(States::OFFSCREEN))?;
        // Messages reach an element's own window wherever it is.
        if hwnd.is_some() || !self.toolkit.gives_clipped_places {
            return Some(bounds);
        }
        self.ask(move |node| Ok(shown_part(node, bounds))).ok()?
    }

    /// The innermost container that hides the middle of the element.
    pub fn hider(&self) -> Result<Option<Self>> {
        let Some(middle) = self.target.facts.bounds.map(Rect::center) else { return Ok(None) };
        self.related(move |node| {
            viewports_around(node).into_iter().find(|(_, view)| !view.contains(middle)).map(|(node, _)| node)
        })
    }
}
