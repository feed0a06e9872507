//! Finds what a window shows, one level at a time with each level's calls in flight together.

use std::collections::{HashMap, HashSet};

use quiethand_model::{Items, Rect, Role, States, limits};

use super::drawn;
use super::node::{self, Node};
use crate::atspi::{Cached, NativeRole, State};
use crate::dbus::{Object, Peer};
use crate::error::Fallible;
use crate::quirks::Quirks;
use crate::target::Frame;

/// A list with more items than this gives only those in view.
pub const SHORT_LIST: usize = 40;

/// GTK 4 makes about this many row widgets, however many rows there are.
const RECYCLED_ROWS: usize = 200;

/// Nodes by index, parents first. The root is 0.
pub struct Walk {
    pub nodes: Vec<Node>,
    pub places: Vec<Place>,
    pub gap: Option<String>,
}

#[derive(Default)]
pub struct Place {
    pub parent: usize,
    pub children: Vec<usize>,
    /// What its scrolling ancestors leave in view, if it has any.
    viewport: Option<Rect>,
}

enum Presence {
    Shown,
    ScrolledAway,
    Hidden,
}

impl Walk {
    pub fn from(frame: &Frame, root: Node) -> Fallible<Self> {
        Self::down_to(frame, root, |_| false)
    }

    /// Stops after the first level that has a wanted node.
    pub fn down_to(frame: &Frame, root: Node, is_wanted: fn(&Node) -> bool) -> Fallible<Self> {
        let mut seen = HashSet::from([root.object.clone()]);
        let mut walk = Self { nodes: vec![root], places: vec![Place::default()], gap: None };
        let mut cache: Option<HashMap<Object, Cached>> = None;
        let mut level = 0..1;
        frame.application.cache_price.lock().walks += 1;
        for depth in 0.. {
            let parents: Vec<_> = level.filter(|&index| is_worth_entering(frame, &walk.nodes[index])).collect();
            let mut families = walk.children_of(frame, &parents)?;
            // Applications publish cycles, and the same object in two places.
            families.retain(|(_, child)| seen.insert(child.clone()));
            let room = if depth < limits::DEPTH { (limits::ELEMENTS + 1).saturating_sub(walk.nodes.len()) } else { 0 };
            if families.len() > room {
                families.truncate(room);
                let (elements, depth) = (limits::ELEMENTS, limits::DEPTH);
                walk.gap =
                    Some(format!("reading stopped at {elements} elements or {depth} levels; work from the image"));
            }
            if families.is_empty() {
                break;
            }
            let price = &frame.application.cache_price;
            if cache.is_none() && frame.has(Quirks::WHOLE_CACHE) && price.lock().is_worth_it(seen.len()) {
                let whole = cache.insert(frame.ask(frame.object.whole_cache())?.unwrap_or_default());
                price.lock().objects = Some(whole.len());
            }
            let (parents, objects): (Vec<_>, Vec<_>) = families.into_iter().unzip();
            let nodes = node::read_with(frame, objects, cache.as_mut().unwrap_or(&mut HashMap::new()))?;
            let start = walk.nodes.len();
            for (parent, node) in parents.into_iter().zip(nodes) {
                node.into_iter().for_each(|node| walk.adopt(frame, parent, node));
            }
            level = start..walk.nodes.len();
            if walk.nodes[start..].iter().any(is_wanted) {
                return Ok(walk);
            }
        }
        if frame.has(Quirks::NEVER_SHOWING) {
            drawn::drop_hidden_pages(frame, &mut walk)?;
        }
        Ok(walk)
    }

    fn children_of(&mut self, frame: &Frame, parents: &[usize]) -> Fallible<Vec<(usize, Object)>> {
        let lists = frame.ask_all(parents.iter().map(|&parent| self.nodes[parent].object.children()))?;
        // One that has just gone fails too, and then nothing is missing.
        let failed = parents.iter().zip(&lists).filter(|(_, children)| children.is_none());
        let counts = frame.ask_all(failed.map(|(&parent, _)| self.nodes[parent].object.child_count()))?;
        if counts.into_iter().any(|count| count > Some(0)) {
            self.gap = Some("the application failed to list a part of this window; look again, or at the image".into());
        }
        let mut families = Vec::new();
        for (&parent, children) in parents.iter().zip(lists) {
            let mut children = children.unwrap_or_default();
            let list = &mut self.nodes[parent];
            let is_list = list.role() == Role::List || list.native == NativeRole::LAYERED_PANE;
            let may_recycle = frame.has(Quirks::RECYCLES_ROWS) && list.native.translate() == Role::List;
            if may_recycle || (is_list && children.len() > SHORT_LIST) {
                let is_recycled = may_recycle && children.len() >= RECYCLED_ROWS;
                // An open context menu is a child of its list, after the rows.
                let last_role =
                    children.last().filter(|_| may_recycle).map(|last| frame.ask(last.role())).transpose()?.flatten();
                let menu = children.pop_if(|_| last_role == Some(NativeRole::MENU));
                children = keep_in_view(frame, list, children)?;
                children.extend(menu);
                if is_recycled {
                    list.element.items = None;
                    self.gap = Some("a long GTK 4 list gives only its rows in view; scroll to reach the others".into());
                }
            }
            families.extend(children.into_iter().map(|child| (parent, child)));
        }
        Ok(families)
    }

    fn adopt(&mut self, frame: &Frame, parent: usize, mut node: Node) {
        let above = &self.nodes[parent];
        let scrolls = above.native == NativeRole::SCROLL_PANE || above.native == NativeRole::WEB_DOCUMENT;
        let viewport = above.element.bounds.filter(|_| scrolls).or(self.places[parent].viewport);
        match presence(frame, above, &node, viewport) {
            Presence::Hidden => return,
            Presence::ScrolledAway => node.element.states |= States::OFFSCREEN,
            Presence::Shown => {}
        }

        // Qt gives a text area's focus to its viewport as well.
        if above.has(State::FOCUSED) && node.role() == Role::Pane {
            node.element.states -= States::FOCUSED;
        }
        if node.role() == Role::ListItem && above.native == NativeRole::LAYERED_PANE {
            self.nodes[parent].element.role = Role::List;
        }
        if frame.has(Quirks::SPREAD_OVER_WIDGETS) {
            self.merge_parts(parent, &mut node);
        }
        let index = self.nodes.len();
        self.places[parent].children.push(index);
        self.places.push(Place { parent, children: Vec::new(), viewport });
        self.nodes.push(node);
    }

    /// GTK 4 spreads one control over several widgets.
    fn merge_parts(&mut self, parent: usize, node: &mut Node) {
        let above = &mut self.nodes[parent];
        match (above.role(), node.role()) {
            (Role::ScrollBar, _) => (node.element.role, node.state) = (Role::ScrollBar, node.state | above.state),
            (Role::MenuBar, Role::MenuItem) => node.element.states |= States::EXPANDABLE,
            (Role::Tree | Role::Table, Role::List) => {
                (above.element.role, node.element.role) = (Role::Table, Role::Pane)
            }
            (Role::Row, Role::Header) => above.element.role = Role::Pane,
            (Role::ListItem, Role::Pane) if node.has(State::EXPANDABLE) => {
                above.element.role = Role::TreeItem;
                above.element.states |= node.element.states & (States::EXPANDABLE | States::EXPANDED);
                node.element.states -= States::EXPANDABLE | States::EXPANDED;
                node.element.name.clear();
            }
            _ => {}
        }
    }

    /// Each before those it contains.
    pub fn descendants(&self, index: usize) -> Vec<usize> {
        let mut found = Vec::new();
        let mut pending: Vec<_> = self.places[index].children.iter().rev().copied().collect();
        while let Some(next) = pending.pop() {
            found.push(next);
            pending.extend(self.places[next].children.iter().rev());
        }
        found
    }

    /// The nearest first, the root last.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| (index != 0).then(|| self.places[index].parent)).skip(1)
    }
}

fn is_worth_entering(frame: &Frame, node: &Node) -> bool {
    let is_unnamed = node.element.name.is_empty();
    match node.role() {
        _ if node.is_virtual() || node.is_childless => false,
        Role::Document if node.native == NativeRole::WEB_DOCUMENT => frame.target.reads_pages,
        Role::Button | Role::CheckBox | Role::Radio | Role::Header => is_unnamed || node.has(State::EXPANDED),
        // What is below a closed one is reached through `menu`.
        Role::MenuItem => {
            node.state.intersects(State::SELECTED | State::FOCUSED | State::EXPANDED)
                || frame.has(Quirks::SPREAD_OVER_WIDGETS)
        }
        // On the web, a label may hold its field.
        Role::Text => node.native == NativeRole::PARAGRAPH || (node.native == NativeRole::LABEL && is_unnamed),
        Role::ScrollBar => frame.has(Quirks::SPREAD_OVER_WIDGETS),
        Role::Edit | Role::Spinner | Role::Slider | Role::Separator | Role::Image | Role::ProgressBar => false,
        _ => true,
    }
}

fn presence(frame: &Frame, parent: &Node, node: &Node, viewport: Option<Rect>) -> Presence {
    let window = frame.target.window.bounds.at_origin();
    let bounds = node.element.bounds.filter(|bounds| !bounds.is_empty());
    let is_clipped = bounds.is_some_and(|bounds| bounds.intersection(viewport.unwrap_or(window)).is_none());
    let in_place = if is_clipped { Presence::ScrolledAway } else { Presence::Shown };
    if node.native == NativeRole::TOOL_TIP || (node.role() == Role::MenuBar && bounds.is_none()) {
        return Presence::Hidden;
    }
    if frame.has(Quirks::NEVER_SHOWING) {
        let is_hidden = !node.has(State::VISIBLE) || (node.element.bounds.is_some() && bounds.is_none());
        return if is_hidden { Presence::Hidden } else { in_place };
    }
    // A notebook without visible tabs still shows a page.
    if node.has(State::SHOWING) || node.role() == Role::Tab {
        return in_place;
    }
    // GTK reports what is scrolled away exactly as it reports a page that is not the current one.
    let is_folded = matches!(parent.role(), Role::Tab | Role::ComboBox | Role::MenuItem)
        || (parent.has(State::EXPANDABLE) && !parent.has(State::EXPANDED));
    if viewport.is_some() && node.has(State::VISIBLE) && !is_folded && node.role() != Role::ScrollBar {
        Presence::ScrolledAway
    } else {
        Presence::Hidden
    }
}

/// One call an item, where reading it whole would take a dozen.
fn keep_in_view(frame: &Frame, list: &mut Node, children: Vec<Object>) -> Fallible<Vec<Object>> {
    let window = frame.target.window.bounds.at_origin();
    let view = list.element.bounds.and_then(|bounds| bounds.intersection(window)).unwrap_or(window);
    let extents =
        frame.ask_all(children.iter().take(limits::ELEMENTS).map(|child| child.extents(frame.coordinates)))?;
    let seen = |extents: Option<Rect>| Some(frame.to_window(extents?).intersection(view)?.center());
    let mut shown: Vec<_> =
        children.iter().zip(extents).filter_map(|(child, extents)| Some((child.clone(), seen(extents)?))).collect();
    if frame.has(Quirks::NEVER_SHOWING) {
        drawn::keep_drawn(frame, &list.object, &mut shown)?;
    }
    let first = children.iter().position(|child| shown.first().is_some_and(|(first, _)| first == child)).unwrap_or(0);
    let items = Items { first: first as u64, shown: shown.len() as u64, total: children.len() as u64 };
    list.element.items = Some(items).filter(|items| items.shown < items.total);
    Ok(shown.into_iter().map(|(child, _)| child).collect())
}
