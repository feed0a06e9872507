//! A page's elements, through all its frames.

use std::ops::Range;
use std::time::Duration;

use quiethand_model::{Element, ElementKey, ErrorKind, Items, Rect, Result, Role, States, Tree, limits};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::frame::{Frame, Located};
use crate::layout::{Area, Geometry, Placement};
use crate::session::Session;

/// A frozen advertisement must not hide the page around it.
const TIME_FOR_A_FRAME: Duration = Duration::from_secs(2);
const DEEPEST_FRAME: usize = 8;

/// `Entry` of `script/entry.js`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    id: String,
    depth: u16,
    role: String,
    name: String,
    states: Vec<String>,
    bounds: Area,
    value: Option<String>,
    html_id: String,
    shortcut: String,
    access_key: String,
    items: Option<[u64; 3]>,
    scroll: Option<(i64, i64)>,
    is_frame: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listing {
    entries: Vec<Entry>,
    gap: Option<String>,
    geometry: Geometry,
    may_hide_roots: bool,
}

impl Listing {
    fn of(frame: &Frame) -> Result<Self> {
        let read = || frame.ask::<Self>("tree", json!([limits_for(limits::TREE_TEXT)]));
        let mut listing = read()?;
        // Each round opens one more level.
        while listing.may_hide_roots && frame.open_closed_roots()? {
            listing = read()?;
        }
        frame.watch()?;
        Ok(listing)
    }
}

impl Entry {
    /// Without bounds, which depend on where the frame lies.
    fn element(&self, frame: &Frame, limit: usize) -> Element {
        let mut element = Element {
            key: ElementKey(format!("{}/{}", frame.key, self.id)),
            depth: self.depth,
            role: self.role.parse().unwrap_or_default(),
            name: self.name.clone(),
            automation_id: self.html_id.clone(),
            states: self.states.iter().filter_map(|state| States::from_name(state)).collect(),
            shortcut: Some(&self.shortcut).filter(|keys| !keys.is_empty()).and_then(|keys| keys.parse().ok()),
            access_key: self.access_key.to_lowercase().chars().next(),
            items: self.items.map(|[first, shown, total]| Items { first, shown, total }),
            scroll: self.scroll,
            ..Element::default()
        };
        if let Some(value) = &self.value {
            element.set_value(value, limit);
        }
        element
    }
}

fn limits_for(text: usize) -> Value {
    json!({ "text": text, "elements": limits::ELEMENTS, "depth": limits::DEPTH })
}

/// Bounds count from the page's corner.
pub fn read(page: &Session) -> Result<(Tree, Geometry)> {
    let top = Frame::top(page)?;
    let mut listing = Listing::of(&top)?;
    // A hidden page puts off what it draws.
    if !listing.geometry.is_visible {
        page.emulate_focus(true)?;
        top.ask::<()>("painted", json!([]))?;
        listing = Listing::of(&top)?;
    }
    let (mut tree, geometry) = (Tree::default(), listing.geometry);
    append(&mut tree, &top, listing, geometry.own_placement(), None);
    Ok((tree, geometry))
}

/// `holder` is the element that shows the frame.
fn append(tree: &mut Tree, frame: &Frame, listing: Listing, placement: Placement, holder: Option<&Element>) {
    let Listing { entries, gap, .. } = listing;
    tree.gap = tree.gap.take().or(gap);
    for entry in entries {
        let area = placement.rect(entry.bounds);
        let mut element = Element { bounds: Some(area), ..entry.element(frame, limits::TREE_TEXT) };
        if let Some(holder) = holder {
            element.depth += holder.depth + 1;
            element.states |= holder.states & States::OFFSCREEN;
            // Every document has a focused element, whether or not it has the focus itself.
            element.states -= States::FOCUSED - holder.states;
            if element.role == Role::Dialog && !fills_the_page(placement.area, tree) {
                element.role = Role::Group;
            }
        }
        let shown = (entry.is_frame && !area.is_empty()).then(|| element.clone());
        tree.elements.push(element);
        let Some(shown) = shown else { continue };
        let has_room = frame.key.matches('/').count() < DEEPEST_FRAME && tree.elements.len() < limits::ELEMENTS;
        let mut read_inner = || -> Result<()> {
            let mut node = frame.node(&entry.id);
            node.frame.session = frame.session.within(TIME_FOR_A_FRAME);
            let inner = node.content()?;
            let listing = Listing::of(&inner)?;
            let placement = listing.geometry.filling(area);
            append(tree, &inner, listing, placement, Some(&shown));
            Ok(())
        };
        if !has_room || read_inner().is_err() {
            tree.gap = Some("a frame of the page could not be read; look again, or work from the image".into());
        }
    }
}

/// A dialog in any smaller frame leaves the rest of the page free.
fn fills_the_page(frame: Rect, tree: &Tree) -> bool {
    let size = |area: Rect| i64::from(area.width) * i64::from(area.height);
    let page = tree.elements.first().and_then(|root| root.bounds);
    page.is_some_and(|page| page.intersection(frame).is_some_and(|shown| 2 * size(shown) > size(page)))
}

pub fn element(Located { node, .. }: &Located) -> Result<Element> {
    let entry: Entry = node.ask("entryOf", &[limits_for(limits::WHOLE_TEXT)])?;
    Ok(entry.element(&node.frame, limits::WHOLE_TEXT))
}

pub fn items(Located { node, .. }: &Located, text: &str, limit: usize) -> Result<Vec<Element>> {
    let entries: Option<Vec<Entry>> = node.ask("items", &[text.into(), limit.into(), limits_for(limits::TREE_TEXT)])?;
    let entries = entries.ok_or_else(must_open)?;
    Ok(entries.iter().map(|entry| entry.element(&node.frame, limits::TREE_TEXT)).collect())
}

fn must_open() -> quiethand_model::Error {
    ErrorKind::MustOpen.because("a page makes those only while they are open")
}

/// The element at this index, and all that it contains.
pub fn subtree(elements: &[Element], index: usize) -> Range<usize> {
    let inside = elements[index + 1..].iter().take_while(|below| below.depth > elements[index].depth);
    index..index + 1 + inside.count()
}

/// The items of the first menu bar, or of the menu that `parent` has opened: the first one after it.
pub fn menu(elements: &[Element], parent: Option<&Element>) -> Result<Vec<Element>> {
    let holder = match parent {
        None => elements.iter().position(|element| element.role == Role::MenuBar),
        Some(parent) => {
            let is_open = |element: &Element| element.role == Role::Menu || element.is(States::EXPANDED);
            let start = elements.iter().position(|element| element.key == parent.key && is_open(element));
            let opened = start.and_then(|start| (start..elements.len()).find(|&at| elements[at].role == Role::Menu));
            Some(opened.ok_or_else(must_open)?)
        }
    };
    let inside = holder.map_or(&[][..], |holder| &elements[subtree(elements, holder)]);
    let items = || inside.iter().filter(|element| element.role == Role::MenuItem);
    let top = items().map(|item| item.depth).min();
    Ok(items().filter(|item| Some(item.depth) == top).cloned().collect())
}
