//! One window's elements at one moment, with what the engine works out about them.

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::Range;

use quiethand_model::{Element, ElementKey, Point, Rect, Role, States, Tree, Window, outline};
use quiethand_policy::Policy;

use crate::text::comparable;

/// Pixels between a label and its field, at most.
const LABEL_REACH_SIDEWAYS: i32 = 250;
const LABEL_REACH_DOWN: i32 = 24;
const LONGEST_LABEL: usize = 80;

/// How much of a window a read is for.
#[derive(Clone, Copy)]
pub enum Detail {
    /// The window is taken as if it published nothing.
    Pixels,
    Listing,
    Whole,
}

#[derive(Clone, Debug)]
pub struct View {
    pub window: Window,
    pub elements: Vec<Element>,
    pub gap: Option<String>,
    /// OCR was tried on it and failed, so what it had painted is unknown.
    pub ocr_failed: Cell<bool>,
    parents: Vec<Option<usize>>,
    positions: HashMap<ElementKey, usize>,
}

impl View {
    pub fn new(window: Window, tree: Tree, policy: &Policy) -> Self {
        let mut view = Self::indexed(window, tree);
        view.name_fields();
        view.elements.iter_mut().for_each(|element| forget_secret(element, policy));
        view.sum_up_rows();
        view
    }

    /// For a window that was not read.
    pub fn empty(window: Window) -> Self {
        Self::indexed(window, Tree::default())
    }

    fn indexed(window: Window, Tree { elements, gap }: Tree) -> Self {
        let mut open: Vec<usize> = Vec::new();
        let mut parents = Vec::with_capacity(elements.len());
        for index in 0..elements.len() {
            while open.pop_if(|above| elements[*above].depth >= elements[index].depth).is_some() {}
            parents.push(open.last().copied());
            open.push(index);
        }
        let positions = elements.iter().enumerate().map(|(index, element)| (element.key.clone(), index)).collect();
        Self { window, elements, gap, ocr_failed: Cell::default(), parents, positions }
    }

    pub fn index_of(&self, key: &ElementKey) -> Option<usize> {
        self.positions.get(key).copied()
    }

    pub fn get(&self, key: &ElementKey) -> Option<&Element> {
        self.index_of(key).map(|index| &self.elements[index])
    }

    /// Innermost first.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[index], |&above| self.parents[above])
    }

    /// The row that a control is part of.
    pub fn row_of(&self, element: &Element) -> Option<&Element> {
        self.around(element).find(|above| is_item(above.role) && !is_item(element.role))
    }

    /// The elements that contain this one, innermost first. None for an element outside the tree.
    pub fn around(&self, element: &Element) -> impl Iterator<Item = &Element> {
        let index = self.index_of(&element.key);
        index.into_iter().flat_map(|index| self.ancestors(index)).map(|above| &self.elements[above])
    }

    pub fn descendants(&self, index: usize) -> Range<usize> {
        outline::descendants(&self.elements, index)
    }

    pub fn inside(&self, element: &Element) -> &[Element] {
        self.index_of(&element.key).map_or(&[], |index| &self.elements[self.descendants(index)])
    }

    pub fn inner_dialog(&self) -> Option<&Element> {
        outline::inner_dialog(&self.elements).map(|index| &self.elements[index])
    }

    pub fn focused(&self) -> Option<&Element> {
        outline::focused(&self.elements)
    }

    /// The smallest element at a point of the window.
    pub fn at(&self, point: Point) -> Option<&Element> {
        let shown = self.elements.iter().rev().filter(|element| !element.is(States::OFFSCREEN));
        let there = shown.filter_map(|element| Some((element, element.bounds.filter(|area| area.contains(point))?)));
        there.min_by_key(|(_, area)| i64::from(area.width) * i64::from(area.height)).map(|(element, _)| element)
    }

    /// The element itself if it is a control, else the button, link or item that it is part of.
    pub fn control_of<'a>(&'a self, element: &'a Element) -> &'a Element {
        let pressable = |above: &&Element| {
            is_item(above.role)
                || matches!(
                    above.role,
                    Role::Button | Role::Link | Role::MenuItem | Role::CheckBox | Role::Radio | Role::Tab
                )
        };
        if element.role.is_control() { element } else { self.around(element).find(pressable).unwrap_or(element) }
    }

    /// Whether the tree says too little to act on, so that only pixels can tell what is there.
    pub fn is_thin(&self) -> bool {
        !self.elements.iter().any(|element| match element.role {
            Role::Menu | Role::MenuBar | Role::MenuItem => self.window.kind == quiethand_model::WindowKind::Popup,
            Role::Pane | Role::Canvas | Role::ScrollBar => false,
            role => role.holds_text() || !element.name.is_empty() || element.value.is_some(),
        })
    }

    /// Whether what is not in this view is not in the window.
    pub fn proves_absence(&self) -> bool {
        self.gap.is_none() && !self.is_thin()
    }

    /// Whether the element is text that only repeats the name of its parent or of the next field.
    pub fn is_echo(&self, index: usize) -> bool {
        let element = &self.elements[index];
        let parent = self.parents[index].map(|parent| &self.elements[parent]);
        let next = self.elements.get(index + 1).filter(|next| takes_label(next.role));
        let repeats = |other: &Element| comparable(&other.name) == comparable(&element.name);
        element.role == Role::Text && element.value.is_none() && parent.into_iter().chain(next).any(repeats)
    }

    /// Gives each row the text of its cells, so that it is one line.
    fn sum_up_rows(&mut self) {
        for index in 0..self.elements.len() {
            if self.elements[index].role != Role::Row {
                continue;
            }
            let cells = self.elements[self.descendants(index)].iter().filter(|cell| cell.role == Role::Cell);
            let texts: Vec<_> = cells.map(|cell| cell.value.as_ref().unwrap_or(&cell.name).clone()).collect();
            let Some(first) = texts.first() else { continue };
            let row = &mut self.elements[index];
            if row.name.is_empty() {
                row.name.clone_from(first);
            }
            row.value = Some(texts[usize::from(row.name == *first)..].join(" | ")).filter(|rest| !rest.is_empty());
        }
    }

    /// Gives each unnamed field the name of the text that labels it.
    fn name_fields(&mut self) {
        let unnamed = |element: &Element| takes_label(element.role) && element.name.is_empty();
        if !self.elements.iter().any(unnamed) {
            return;
        }
        let is_label =
            |element: &Element| element.role == Role::Text && (1..=LONGEST_LABEL).contains(&element.name.len());
        let mut last_label = None;
        for index in 0..self.elements.len() {
            let element = &self.elements[index];
            if unnamed(element) {
                // Some toolkits list a grid backwards, so that a label follows its field.
                let following = Some(index + 1).filter(|&next| self.elements.get(next).is_some_and(is_label));
                let scored = [last_label.take(), following].into_iter().flatten().filter_map(|label: usize| {
                    Some((label_distance(&self.elements[label], element, label < index)?, label))
                });
                if let Some((_, label)) = scored.min() {
                    self.elements[index].name = self.elements[label].name.trim_end_matches([':', '：', ' ']).to_owned();
                }
            } else if is_label(element) {
                last_label = Some(index);
            } else if element.role.is_control() {
                last_label = None;
            }
        }
    }
}

/// Some toolkits do not mark a field that hides its text, so its label counts too.
pub fn forget_secret(element: &mut Element, policy: &Policy) {
    if element.is(States::PASSWORD) || (element.role == Role::Edit && policy.names_a_password(&element.name)) {
        element.states = element.states.union(States::PASSWORD).difference(States::TRUNCATED);
        element.value = None;
    }
}

/// A row of any kind, whose element a toolkit may reuse for another row.
pub fn is_item(role: Role) -> bool {
    matches!(role, Role::ListItem | Role::TreeItem | Role::Row | Role::Cell)
}

pub fn takes_label(role: Role) -> bool {
    use Role::*;
    matches!(role, Edit | Document | ComboBox | List | Tree | Table | Slider | Spinner)
}

/// How far a text is from a field that it could label. One to the left is nearer than any above.
fn label_distance(label: &Element, field: &Element, precedes: bool) -> Option<i32> {
    let (Some(text), Some(area)) = (label.bounds, field.bounds) else {
        return precedes.then_some(0);
    };
    let left = Rect { x: area.x.saturating_sub(LABEL_REACH_SIDEWAYS), width: LABEL_REACH_SIDEWAYS, ..area };
    let above = Rect { y: area.y.saturating_sub(LABEL_REACH_DOWN), height: LABEL_REACH_DOWN, ..area };
    if text.intersection(left).is_some() && (area.y..area.bottom()).contains(&text.center().y) {
        Some(area.x.saturating_sub(text.right()))
    } else {
        text.intersection(above).map(|_| LABEL_REACH_SIDEWAYS.saturating_add(area.y.saturating_sub(text.bottom())))
    }
}
