//! What an element's children tell about it, and which of them say nothing.

use quiethand_model::{Element, Items, Role, States};
use windows::Win32::UI::Accessibility::{UIA_PositionInSetPropertyId, UIA_SizeOfSetPropertyId};

use super::meaning;
use super::tree::Branch;
use crate::quirks;

/// Drops what only repeats its parent.
pub fn tidy(branch: &mut Branch) {
    let Branch { element, children, facts, .. } = branch;
    // Where no header selects a whole row, its first cell stands for it.
    if element.role == Role::Row && facts.selected.is_none() && facts.column.is_none() {
        let first = children.first().filter(|first| first.element.role == Role::Cell);
        element.states |= first.map_or(States::empty(), |first| first.element.states & States::SELECTED);
    }
    children.retain(|child| {
        let Element { role, name, .. } = &child.element;
        let is_label = *role == Role::Text || (*role, element.role) == (Role::Header, Role::Row);
        let is_echo = is_label && name.replacen('_', "", 1) == element.name.replacen('_', "", 1);
        let is_blank = name.is_empty() && matches!(role, Role::Header | Role::Text);
        // The button by which a tree item or a group is expanded.
        let is_expander = *role == Role::Button
            && ((name.is_empty() && element.role == Role::TreeItem)
                || (*name == element.name && element.role == Role::Group && facts.expansion.is_some()));
        let is_viewport = *role == Role::Group && name.is_empty() && element.role == Role::Document;
        !child.children.is_empty() || !(is_echo || is_blank || is_expander || is_viewport)
    });
    // WinForms and Qt call a view's current cell focused, wherever the focus is.
    let lacks_focus = match facts.hwnd {
        Some(hwnd) => element.role == Role::Table && crate::focus::within(hwnd.root()) != Some(hwnd),
        None => {
            facts.framework == quirks::QT
                && !facts.focused
                && matches!(element.role, Role::List | Role::Table | Role::Tree)
        }
    };
    if lacks_focus {
        for row in children.iter_mut() {
            row.element.states -= States::FOCUSED;
            row.children.iter_mut().for_each(|cell| cell.element.states -= States::FOCUSED);
        }
    }
    if element.role == Role::Row && facts.column.is_none() {
        match children.iter().find(|child| child.element.role == Role::Cell) {
            Some(first) => element.name.clone_from(&first.element.name),
            None if children.iter().any(|child| child.element.role == Role::Header) => element.name.clear(),
            None => {}
        }
    }
}

/// Which part of a virtualized container is in the tree, as its first item tells.
pub fn virtual_items(container: &Branch) -> Option<Items> {
    container.facts.scroll.filter(|&(_, down)| down >= 0.0)?;
    // WPF keeps the row that has the focus, however far away.
    let is_shown = |child: &&Branch| meaning::is_item(child.element.role) && !child.element.is(States::OFFSCREEN);
    let items: Vec<_> = container.children.iter().filter(is_shown).collect();
    let number = |id| u64::try_from(items.first()?.node.live(id).ok()?.int()).ok().filter(|&number| number > 0);
    let total = container.facts.grid.map(|(rows, _)| rows.into()).or_else(|| number(UIA_SizeOfSetPropertyId))?;
    let shown = items.len() as u64;
    (shown < total).then(|| Items { first: number(UIA_PositionInSetPropertyId).map_or(0, |at| at - 1), shown, total })
}
