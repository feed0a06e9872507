//! Finds a container's rows and options by their text, in view or not.

use quiethand_model::{Element, Error, ErrorKind, Hits, Result, Role, States, limits};
use windows::Win32::UI::Accessibility::*;

use super::client::{Container, Grid, Node, Reach};
use super::combo::Options;
use super::facts::{Facts, Patterns};
use super::tree::{Branch, Reader};
use super::{grid, meaning, registry};
use crate::{error, quirks};

const ITEM_TYPES: [UIA_CONTROLTYPE_ID; 5] = [
    UIA_ListItemControlTypeId,
    UIA_DataItemControlTypeId,
    UIA_TreeItemControlTypeId,
    UIA_MenuItemControlTypeId,
    UIA_CustomControlTypeId,
];

impl Reader {
    pub fn items(&mut self, container: &Node, text: &str, limit: usize) -> Result<Vec<Element>> {
        let container = container.refreshed(Reach::Element)?;
        let facts = container.facts();
        let is_combo = facts.control_type == UIA_ComboBoxControlTypeId;
        let found = if is_combo && facts.expansion == Some(ExpandCollapseState_Collapsed) {
            Options::of(&container, &facts)?.and_then(|options| options.matching(text, limit)).ok_or_else(closed)?
        } else if let Some(cell) = at_address(&container, &facts, text)? {
            vec![cell]
        } else if [quirks::QT, quirks::WINFORMS].contains(&self.toolkit.name)
            && let Some(cells) = grid::Cells::of(&container, &facts, self.deadline)?
        {
            cells.rows_with(&facts, text, limit)?
        } else if let Some(items) = Container::of(&container)? {
            let hits = self.scan(&items, text, limit)?;
            if !hits.is_empty() {
                return self.read_hits(&items, &hits);
            }
            // That goes by the names of bound objects, which need not be the texts that they show.
            if is_combo && facts.framework == quirks::WPF { search(&container, text, limit)? } else { Vec::new() }
        } else if is_combo {
            search(&self.list_of(&container)?, text, limit)?
        } else {
            search(&container, text, limit)?
        };
        if is_combo && found.is_empty() && text.is_empty() {
            return Err(closed());
        }
        let read = found.iter().map(|node| self.item(node).map(|branch| self.placed(branch)));
        read.filter(|item| !item.as_ref().is_err_and(|error| error.kind == ErrorKind::Gone)).collect()
    }

    /// The open list of a combo box.
    fn list_of(&self, combo: &Node) -> Result<Node> {
        let is_list = |child: &Node| child.facts().control_type == UIA_ListControlTypeId;
        let own = combo.refreshed(Reach::Children)?.children()?.into_iter().find(is_list);
        let popup = || super::menus::popups(self.host).first().and_then(|&popup| Node::of(popup, Reach::Element).ok());
        own.or_else(popup).ok_or_else(closed)
    }

    /// Any element, also a placeholder for a virtualized item.
    pub fn item(&mut self, node: &Node) -> Result<Branch> {
        match self.one(node) {
            Err(error) if error.kind == ErrorKind::Gone && is_placeholder(node) => self.placeholder(node),
            read => read,
        }
    }

    fn placeholder(&self, node: &Node) -> Result<Branch> {
        let selected = node.live(UIA_SelectionItemIsSelectedPropertyId).is_ok_and(|selected| selected.flag());
        let facts = Facts {
            runtime_id: node.live(UIA_RuntimeIdPropertyId)?.ints().to_vec(),
            control_type: node
                .live(UIA_ControlTypePropertyId)
                .map_or(UIA_ListItemControlTypeId, |kind| UIA_CONTROLTYPE_ID(kind.int())),
            patterns: Patterns::SELECT,
            name: node.live(UIA_NamePropertyId)?.text(),
            enabled: true,
            selected: Some(selected),
            ..Facts::default()
        };
        let role = meaning::role(&facts, self.scale).unwrap_or(Role::ListItem);
        let mut element = meaning::element(&facts, role, limits::TREE_TEXT);
        element.key = registry::key(self.host, &facts.runtime_id);
        element.states |= States::OFFSCREEN;
        self.registry.note(&element.key, node);
        Ok(Branch { element, node: node.clone(), facts, control: None, children: Vec::new() })
    }

    /// A provider may drop a placeholder, or give it to another item, as it looks for the next. That one is found again.
    fn read_hits(&mut self, items: &Container, hits: &[(Node, String)]) -> Result<Vec<Element>> {
        let mut elements = Vec::new();
        for (at, (node, name)) in hits.iter().enumerate() {
            let branch = match self.item(node) {
                Ok(branch) if branch.facts.name.to_lowercase() == name.to_lowercase() => Some(branch),
                Err(error) if error.kind != ErrorKind::Gone => return Err(error),
                _ => {
                    let namesakes = hits[..at].iter().filter(|(_, other)| other == name).count();
                    items.nth_named(name, namesakes)?.map(|node| self.item(&node)).transpose()?
                }
            };
            elements.extend(branch.map(|branch| self.placed(branch)));
        }
        Ok(elements)
    }

    /// Each with its name. The container's own search knows only whole names. Looking at every item costs two calls each.
    fn scan(&self, items: &Container, text: &str, limit: usize) -> Result<Vec<(Node, String)>> {
        // Not every container searches by name.
        let cannot_search = |error: Error| if error.kind == ErrorKind::Denied { Ok(None) } else { Err(error) };
        let capitalized: String =
            text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect();
        for spelling in [text, &capitalized].into_iter().filter(|spelling| !spelling.is_empty()) {
            let mut whole = Vec::new();
            while whole.len() < limit
                && let Some(item) = items.next(whole.last(), Some(spelling)).or_else(cannot_search)?
            {
                whole.push(item);
            }
            if !whole.is_empty() {
                return Ok(whole.into_iter().map(|item| (item, spelling.to_owned())).collect());
            }
        }
        let (mut hits, mut seen) = (Hits::new(text, limit), Vec::new());
        while !hits.suffice()
            && let Some(item) = items.next(seen.last().map(|(item, _)| item), None)?
        {
            if self.deadline.remaining() < super::MARGIN {
                let message = format!("time ran out at row {}; give a row's whole name, or scroll to it", seen.len());
                return Err(error::not_responding().kind.because(message));
            }
            let name = item.live(UIA_NamePropertyId).map(|name| name.text());
            hits.consider(name.iter().map(|name| (seen.len() as u64, name)), true);
            seen.push((item, name.unwrap_or_default()));
        }
        Ok(hits.best().into_iter().map(|index| seen[index as usize].clone()).collect())
    }
}

pub fn is_placeholder(node: &Node) -> bool {
    matches!(node.pattern::<IUIAutomationVirtualizedItemPattern>(), Ok(Some(_)))
}

fn closed() -> Error {
    ErrorKind::MustOpen.because("the list has no options until it is open")
}

fn at_address(container: &Node, facts: &Facts, text: &str) -> Result<Option<Node>> {
    let Some((column, row)) = meaning::address(text).filter(|_| grid::gives_cells(facts)) else { return Ok(None) };
    let Some(grid) = Grid::of(container)? else { return Ok(None) };
    // Some spreadsheets count their headers as a row and a column.
    let cells = [0, 1].into_iter().filter_map(|headers| grid.cell(row - 1 + headers, column - 1 + headers).ok());
    Ok(cells.into_iter().find(|cell| cell.facts().name.eq_ignore_ascii_case(text)))
}

/// Of a container that publishes every item, in one request.
fn search(container: &Node, text: &str, limit: usize) -> Result<Vec<Node>> {
    let (mut hits, mut items) = (Hits::new(text, limit), Vec::new());
    let mut pending = container.refreshed(Reach::Outline)?.children()?;
    pending.reverse();
    while let Some(node) = pending.pop() {
        let children = node.children()?;
        let kind = UIA_CONTROLTYPE_ID(node.cached(UIA_ControlTypePropertyId).int());
        if ITEM_TYPES.contains(&kind) {
            let index = items.len() as u64;
            let is_row = kind != UIA_TreeItemControlTypeId && !children.is_empty();
            let texts: Vec<_> =
                if is_row { children.iter().map(shown_text).collect() } else { vec![shown_text(&node)] };
            for (column, text) in texts.into_iter().enumerate() {
                hits.consider([(index, text)], column == 0);
            }
            items.push(node);
            if is_row {
                continue;
            }
        }
        pending.extend(children.into_iter().rev());
    }
    Ok(hits.best().into_iter().map(|index| items[index as usize].clone()).collect())
}

fn shown_text(node: &Node) -> String {
    let value = (!node.cached(UIA_IsPasswordPropertyId).flag()).then(|| node.cached(UIA_ValueValuePropertyId).text());
    value.filter(|value| !value.is_empty()).unwrap_or_else(|| node.cached(UIA_NamePropertyId).text())
}
