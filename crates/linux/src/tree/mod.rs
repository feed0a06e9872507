//! Reading what a window contains.

mod details;
mod drawn;
pub mod entries;
mod key;

pub mod node;
mod outline;
mod sheet;
pub mod table;
pub mod walk;

use quiethand_model::{Element, ElementKey, ErrorKind, Hits, Role, States, Tree, limits};

pub use self::details::text_call;
pub use self::key::{Key, Part};

use self::node::Node;
use self::table::Shape;
use self::walk::Walk;
use crate::atspi::State;
use crate::dbus::{Object, Peer};
use crate::error::{Fallible, fail, gone};
use crate::quirks::Quirks;
use crate::target::{Frame, Target};
use crate::wait;

const PUBLISHING_MS: u64 = 1500;

pub fn read(target: &Target) -> Fallible<Tree> {
    let Some(frame) = target.frame_if_any()? else {
        let gap =
            target.desktop.accessibility(target.deadline).map_or_else(|fault| fault.0.message, |_| target.no_tree());
        return Ok(Tree { elements: Vec::new(), gap: Some(gap) });
    };
    target.keep_awake()?;
    let mut tree = inside(&frame)?;
    if frame.has(Quirks::PUBLISHES_WHEN_ASKED) && has_filled_page(target, &tree) != Some(true) {
        frame.ask(frame.object.attributes())?;
        if tree.elements.is_empty() {
            wait::until(wait::within_ms(PUBLISHING_MS).min(target.deadline), || {
                tree = inside(&frame)?;
                Ok(has_filled_page(target, &tree) == Some(true))
            })?;
        }
        if has_filled_page(target, &tree) == Some(false) {
            tree.gap = Some("the page has published nothing yet; look again".into());
        }
    }
    if tree.elements.is_empty() {
        tree.gap = Some(target.no_tree());
    }
    Ok(tree)
}

fn inside(frame: &Frame) -> Fallible<Tree> {
    let mut root = node::read_one(frame, &frame.object)?;
    root.element.role = Role::Pane;
    let mut tree = below(frame, root, limits::TREE_TEXT)?;
    tree.elements.remove(0);
    tree.elements.iter_mut().for_each(|element| element.depth -= 1);
    Ok(tree)
}

/// `None` if the window has no page. Of documents, only a page has no value.
fn has_filled_page(target: &Target, Tree { elements, .. }: &Tree) -> Option<bool> {
    let pages = elements.iter().zip(1..).filter(|(it, _)| it.role == Role::Document && it.value.is_none());
    pages.map(|(page, next)| !target.reads_pages || elements.get(next).is_some_and(|it| it.depth > page.depth)).max()
}

/// The root comes first, with its value read up to `limit`.
fn below(frame: &Frame, root: Node, limit: usize) -> Fallible<Tree> {
    let mut walk = Walk::from(frame, root)?;
    details::complete(frame, &mut walk.nodes, limit)?;
    Ok(Tree { gap: walk.gap.take(), elements: outline::elements(frame, walk)? })
}

/// Read exactly as in the tree, since its name and value may come from what it contains.
fn alone(frame: &Frame, mut node: Node) -> Fallible<Element> {
    let is_item = matches!(node.role(), Role::MenuItem | Role::ListItem | Role::Tab);
    if !is_item && !node.state.intersects(State::VISIBLE | State::SHOWING) {
        return Err(gone());
    }
    let is_scrolled_away =
        node.role() == Role::ListItem && !node.has(State::SHOWING) && !frame.has(Quirks::NEVER_SHOWING);
    if is_scrolled_away || (!node.has_size() && node.role() != Role::MenuItem) {
        node.element.states |= States::OFFSCREEN;
    }
    Ok(below(frame, node, limits::WHOLE_TEXT)?.elements.swap_remove(0))
}

pub fn element(frame: &Frame, key: &ElementKey) -> Fallible<Element> {
    let Key { object, part } = Key::parse(key)?;
    let node = node::read_one(frame, &object)?;
    match part {
        Part::Itself => alone(frame, node),
        Part::Row(row) => table::row(frame, &node, row),
        Part::SheetCell { row, column } => sheet::cell(frame, &node, (row, column)),
        Part::Option(index) => options(frame, node)?.into_iter().nth(index as usize).ok_or_else(gone),
    }
}

pub fn options(frame: &Frame, combo: Node) -> Fallible<Vec<Element>> {
    let object = combo.object.clone();
    let current = alone(frame, combo)?.value;
    let options = entries::of(frame, &object)?.into_iter().zip(0..).map(|(entry, index)| {
        let mut states = entry.element.states & States::DISABLED;
        states.set(States::SELECTED, current.as_ref() == Some(&entry.element.name));
        Element {
            key: Part::Option(index).of(&object),
            role: Role::ListItem,
            name: entry.element.name,
            states,
            ..Element::default()
        }
    });
    let options: Vec<_> = options.collect();
    if options.is_empty() {
        fail(ErrorKind::MustOpen, "this combo box has its options only while it is open")
    } else {
        Ok(options)
    }
}

pub fn items(frame: &Frame, container: &Element, text: &str, limit: usize) -> Fallible<Vec<Element>> {
    let node = node::read_one(frame, &Key::parse(&container.key)?.object)?;
    if node.is_virtual() {
        return match Shape::of(frame, &node.object)? {
            shape if shape.is_sheet() => sheet::search(frame, &node, shape, text, limit),
            shape => table::search(frame, &node, shape, Hits::new(text, limit)),
        };
    }
    let all =
        if node.role() == Role::ComboBox { options(frame, node)? } else { described_entries(frame, &node.object)? };
    Ok(Hits::among(all, text, limit, |item| [&item.name].into_iter().chain(&item.value).cloned().collect()))
}

fn described_entries(frame: &Frame, container: &Object) -> Fallible<Vec<Element>> {
    let mut entries = entries::of(frame, container)?;
    // Qt calls no item of a closed menu visible; GTK calls all visible but those it would not draw.
    if entries.iter().any(|entry| entry.has(State::VISIBLE) && entry.role() == Role::MenuItem) {
        entries.retain(|entry| entry.has(State::VISIBLE));
    }
    details::complete(frame, &mut entries, limits::TREE_TEXT)?;
    let name = |entry: Node| match entry.element.name.is_empty() {
        true => alone(frame, entry),
        false => Ok(Element {
            bounds: entry.element.bounds.filter(|_| entry.has(State::SHOWING) || frame.has(Quirks::NEVER_SHOWING)),
            ..entry.element
        }),
    };
    entries.into_iter().map(name).collect()
}

pub fn menu(frame: &Frame, parent: Option<&Element>) -> Fallible<Vec<Element>> {
    let container = match parent {
        Some(parent) => Key::parse(&parent.key)?.object,
        None => {
            let is_bar = |node: &Node| node.role() == Role::MenuBar;
            let walk = Walk::down_to(frame, node::read_one(frame, &frame.object)?, is_bar)?;
            let bar = walk.nodes.into_iter().find(is_bar);
            let Some(bar) = bar else { return Ok(Vec::new()) };
            bar.object
        }
    };
    let mut items = described_entries(frame, &container)?;
    items.retain(|item| !item.name.is_empty());
    if parent.is_none() && frame.has(Quirks::MENUS_ONLY_WHEN_OPEN) {
        items.iter_mut().for_each(|item| item.states |= States::EXPANDABLE);
    }
    if items.is_empty() && parent.is_some() {
        return fail(ErrorKind::MustOpen, "this menu has its items only while it is open");
    }
    Ok(items)
}
