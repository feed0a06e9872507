//! What the platform publishes around a page, and the one tree that the two make.

use quiethand_model::{Content, Deadline, Element, ElementKey, ErrorKind, Role, States, Tree, Window};

use crate::layout::Geometry;
use crate::tree::subtree;

/// The bars and bubbles of the browser. A page can be used without them.
pub struct Around(pub Tree);

/// A tab is named as in "Shop - Memory usage - 57.7 MB", which would seem a change after any step.
fn without_memory_usage(mut element: Element) -> Element {
    let is_size = |part: &str| part.starts_with(char::is_numeric) && part.ends_with(['B', 'o']);
    if element.role == Role::Tab
        && let [size, _, title] = element.name.rsplitn(3, " - ").collect::<Vec<_>>()[..]
        && is_size(size)
    {
        element.name.truncate(title.len());
    }
    element
}

impl Around {
    pub fn read(platform: &dyn Content, window: &Window, deadline: Deadline) -> Self {
        Self(match platform.tree_around_pages(window, deadline) {
            // Its gap is about the page, or about a window that publishes nothing at all.
            Ok(Tree { elements, .. }) => {
                Tree { elements: elements.into_iter().map(without_memory_usage).collect(), gap: None }
            }
            Err(error) if error.kind == ErrorKind::Unsupported => Tree::default(),
            Err(error) => Tree { elements: Vec::new(), gap: Some(format!("around the page: {error}")) },
        })
    }

    /// The browser's own elements, and the documents without their content.
    pub fn outside_pages(&self) -> impl Iterator<Item = &Element> {
        let elements = &self.0.elements;
        let next = |&index: &usize| match elements.get(index)?.role {
            Role::Document => Some(subtree(elements, index).end),
            _ => Some(index + 1),
        };
        std::iter::successors(Some(0), next).filter_map(|index| elements.get(index))
    }

    pub fn count(&self, role: Role) -> usize {
        self.outside_pages().filter(|element| element.role == role).count()
    }

    pub fn has_dialog(&self) -> bool {
        self.count(Role::Dialog) > 0
    }

    /// The browser's own field that has the keys, such as the address bar.
    fn focused_field(&self) -> Option<ElementKey> {
        self.outside_pages().find(|it| it.is(States::FOCUSED) && it.role == Role::Edit).map(|field| field.key.clone())
    }

    /// Pages keep a focused element while the address bar has the keys, and the guards must see only one.
    pub fn with_one_focus(mut self) -> Tree {
        if let Some(field) = self.focused_field() {
            self.0.elements.iter_mut().filter(|it| it.key != field).for_each(|it| it.states -= States::FOCUSED);
        }
        self.0
    }

    /// Puts the page in place of the platform's copy of it.
    pub fn holding(self, window: &Window, Tree { mut elements, gap }: Tree, geometry: &Geometry) -> Tree {
        let bars_have_focus = self.focused_field().is_some();
        let Tree { elements: mut around, gap: own_gap } = self.with_one_focus();
        let (placement, index) = geometry.place(window, &around);
        let depth = index.map_or(0, |index| around[index].depth);
        for element in &mut elements {
            element.depth += depth;
            element.bounds = element.bounds.map(|bounds| bounds.moved_by(placement.area.x, placement.area.y));
        }
        let unfocused = if bars_have_focus { &mut elements } else { &mut around };
        unfocused.iter_mut().for_each(|element| element.states -= States::FOCUSED);
        around.splice(index.map_or(around.len()..around.len(), |index| subtree(&around, index)), elements);
        Tree { elements: around, gap: gap.or(own_gap) }
    }
}
