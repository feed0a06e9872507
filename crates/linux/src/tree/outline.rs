//! Turns the toolkit's tree into the one that a person sees.

use quiethand_model::{Element, Role, States};

use super::node::{Node, tidy};
use super::walk::Walk;
use super::{sheet, table};
use crate::atspi::{NativeRole, State};
use crate::error::Fallible;
use crate::quirks::Quirks;
use crate::target::Frame;

/// The root and all below it, each before those it contains. The root's depth is 0.
pub fn elements(frame: &Frame, mut walk: Walk) -> Fallible<Vec<Element>> {
    let mut dropped = vec![false; walk.nodes.len()];
    // Children first, so that each parent sees what they have become.
    for index in (0..walk.nodes.len()).rev() {
        if frame.has(Quirks::TEXT_IN_PIECES) {
            join_pieces(&mut walk, index, &mut dropped);
        }
        match walk.nodes[index].role() {
            Role::ScrollBar => {
                note_scroll(&mut walk, index);
                dropped[index] = index != 0;
            }
            Role::ComboBox => fold_combo(&mut walk, index, &mut dropped),
            Role::TabList => lift_pages(&mut walk, index),
            Role::Pane | Role::Text | Role::StatusBar => settle_text(&mut walk, index),
            // The engine names it by its first cell.
            Role::Row if frame.has(Quirks::TEXT_IN_PIECES) && has_cells(&walk, index) => {
                walk.nodes[index].element.name.clear()
            }
            Role::List | Role::Table | Role::Tree | Role::Document => {}
            role if role.is_control() || role == Role::Heading => absorb_label(&mut walk, index, &mut dropped),
            _ => {}
        }
    }
    let mut elements = Vec::new();
    let mut pending = vec![(0, 0)];
    while let Some((index, depth)) = pending.pop() {
        let node = &mut walk.nodes[index];
        let rows = match node.is_virtual().then(|| table::Shape::of(frame, &node.object)).transpose()? {
            Some(shape) if shape.is_sheet() => sheet::cells_in_view(frame, node, shape)?,
            Some(shape) => table::rows_in_view(frame, node, shape)?,
            None => Vec::new(),
        };
        if !dropped[index] {
            let bounds = node.element.bounds.filter(|bounds| !bounds.is_empty());
            elements.push(Element { depth, bounds, ..std::mem::take(&mut node.element) });
        }
        let below = depth + u16::from(!dropped[index]);
        elements.extend(rows.into_iter().map(|row| Element { depth: below + row.depth, ..row }));
        pending.extend(walk.places[index].children.iter().rev().map(|&child| (child, below)));
    }
    Ok(elements)
}

fn has_cells(walk: &Walk, row: usize) -> bool {
    walk.places[row].children.iter().any(|&child| walk.nodes[child].role() == Role::Cell)
}

/// Texts that follow each other become one.
fn join_pieces(walk: &mut Walk, parent: usize, dropped: &mut [bool]) {
    let is_piece = |index: &usize| walk.nodes[*index].native == NativeRole::STATIC;
    let runs = walk.places[parent].children.chunk_by(|one, next| is_piece(one) && is_piece(next));
    for run in runs.filter(|run| run.len() > 1).map(<[usize]>::to_vec).collect::<Vec<_>>() {
        let spaced = |&piece: &usize| {
            let Node { spacing: (before, after), element, .. } = &walk.nodes[piece];
            format!("{}{}{}", " ".repeat(usize::from(*before)), element.name, " ".repeat(usize::from(*after)))
        };
        let whole = run.iter().map(spaced).collect::<String>().replace("  ", " ");
        walk.nodes[run[0]].element.name = tidy(&whole);
        run[1..].iter().for_each(|&piece| dropped[piece] = true);
    }
}

/// A scroll bar's position goes to what it scrolls.
fn note_scroll(walk: &mut Walk, bar: usize) {
    let position = walk.nodes[bar].element.value.as_ref().and_then(|number| number.parse::<f64>().ok());
    let scrolls =
        |&index: &usize| walk.nodes[index].native == NativeRole::SCROLL_PANE || walk.nodes[index].role().holds_text();
    let (Some(position), Some(pane)) = (position, walk.ancestors(bar).take(3).find(scrolls)) else { return };
    let is_vertical = walk.nodes[bar].has(State::VERTICAL);
    for index in walk.places[pane].children.clone().into_iter().chain([pane]) {
        let (x, y) = walk.nodes[index].element.scroll.get_or_insert_default();
        *if is_vertical { y } else { x } = position as i64;
    }
}

/// A closed combo box is one control, whatever it is built from.
fn fold_combo(walk: &mut Walk, combo: usize, dropped: &mut [bool]) {
    let parts = walk.descendants(combo);
    let first = |role| parts.iter().map(|&part| &walk.nodes[part].element).find(|part| part.role == role).cloned();
    let (entry, label) = (first(Role::Edit), first(Role::Text));
    let open: Vec<_> =
        parts.iter().filter(|&&part| matches!(walk.nodes[part].role(), Role::List | Role::Menu)).collect();
    let options: Vec<_> = open.iter().flat_map(|&&list| walk.descendants(list).into_iter().chain([list])).collect();
    for &part in parts.iter().filter(|part| !options.contains(part)) {
        dropped[part] = true;
    }
    let element = &mut walk.nodes[combo].element;
    element.states.set(States::EXPANDED, !open.is_empty());
    element.states |= States::EXPANDABLE;
    match entry {
        Some(entry) => {
            element.states |=
                States::EDITABLE | (entry.states & (States::FOCUSED | States::PASSWORD | States::TRUNCATED));
            element.value = entry.value;
        }
        None => element.value = element.value.take().or(label.map(|label| label.name)),
    }
}

/// GTK 3 puts each page inside its tab, and keeps tabs that it does not draw.
fn lift_pages(walk: &mut Walk, list: usize) {
    let mut pages = Vec::new();
    for tab in walk.places[list].children.clone() {
        let node = &mut walk.nodes[tab];
        if node.role() == Role::Tab && !node.has_size() && node.element.name.is_empty() {
            node.element.role = Role::Pane;
        } else if node.role() == Role::Tab {
            pages.append(&mut walk.places[tab].children);
        }
    }
    walk.places[list].children.append(&mut pages);
}

/// A paragraph's own text is listed only where no child repeats it.
fn settle_text(walk: &mut Walk, index: usize) {
    let native = walk.nodes[index].native;
    let holds_field = native == NativeRole::LABEL && !walk.places[index].children.is_empty();
    let is_block = holds_field || [NativeRole::PARAGRAPH, NativeRole::SECTION].contains(&native);
    if !is_block && walk.nodes[index].role() != Role::StatusBar {
        return;
    }
    let has_text_child = walk.places[index].children.iter().any(|&child| walk.nodes[child].role() == Role::Text);
    let element = &mut walk.nodes[index].element;
    if has_text_child {
        element.name.clear();
    }
    if is_block {
        element.role = if element.name.is_empty() { Role::Pane } else { Role::Text };
    }
}

/// An unnamed control takes the name of the first text drawn inside it, which is then not listed
/// again.
fn absorb_label(walk: &mut Walk, control: usize, dropped: &mut [bool]) {
    let bounds = walk.nodes[control].element.bounds;
    let is_tab = walk.nodes[control].role() == Role::Tab;
    for part in walk.descendants(control) {
        let label = &walk.nodes[part].element;
        let is_inside = label.bounds.zip(bounds).is_some_and(|(label, bounds)| bounds.contains(label.center()));
        if label.role == Role::Text && !label.name.is_empty() && (is_inside || !is_tab) {
            let label = label.name.clone();
            let name = &mut walk.nodes[control].element.name;
            if name.is_empty() {
                name.clone_from(&label);
            }
            dropped[part] |= *name == label;
            return;
        }
    }
}
