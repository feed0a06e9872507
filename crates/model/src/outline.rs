//! Finding one's way in a [`Tree`](crate::Tree)'s elements, where each comes before those it contains.

use std::ops::Range;

use crate::{Element, Role, States};

pub fn descendants(elements: &[Element], index: usize) -> Range<usize> {
    let depth = elements[index].depth;
    let count = elements[index + 1..].iter().take_while(|below| below.depth > depth).count();
    index + 1..index + 1 + count
}

/// The modal part of the window, if one is open.
pub fn inner_dialog(elements: &[Element]) -> Option<usize> {
    elements.iter().rposition(|element| element.role == Role::Dialog)
}

/// Where several claim the focus, a password field is believed first, and then the innermost.
pub fn focused(elements: &[Element]) -> Option<&Element> {
    let focused = || elements.iter().filter(|element| element.is(States::FOCUSED));
    focused().find(|element| element.is(States::PASSWORD)).or_else(|| focused().next_back())
}
