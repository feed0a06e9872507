//! What takes more calls to learn, asked only of the nodes that can have it: values, labels, ids
//! and key bindings.

use std::collections::HashMap;

use quiethand_model::{Items, Role, States, limits};

use super::node::{Node, tidy};
use crate::atspi::{Interfaces, NativeRole};
use crate::dbus::{Batch, Call, Object, Peer, Replies, Ticket};
use crate::error::Fallible;
use crate::keys::parse_binding;
use crate::quirks::Quirks;
use crate::target::Frame;

/// A field that shows only these is a password field, whatever its role.
const MASKS: [char; 3] = ['●', '•', '∗'];

/// Reads enough of a text of `length` to tell whether it has more than `limit` characters.
pub fn text_call(frame: &Frame, object: &Object, length: i32, limit: usize) -> Call<String> {
    // A character may count as two.
    let past_limit = i32::try_from(2 * limit + 2).unwrap_or(i32::MAX);
    object.text(if length > past_limit || frame.has(Quirks::EXPLICIT_TEXT_END) { past_limit } else { -1 })
}

/// Three rounds, since each needs the answers of the one before. The first node's value is read up
/// to `first_limit`.
pub fn complete(frame: &Frame, nodes: &mut [Node], first_limit: usize) -> Fallible<()> {
    let has_ids = has_ids(frame)?;
    let mut batch = Batch::default();
    let offers: Vec<_> = nodes.iter().map(|node| Offers::ask(frame, &mut batch, node, has_ids)).collect();
    let replies = frame.run(batch)?;

    let labels = nodes.iter().filter(|node| node.native == NativeRole::LABEL);
    let labels = labels.map(|label| (label.object.clone(), label.element.name.clone())).collect();
    let mut batch = Batch::default();
    let sizes: Vec<_> =
        nodes.iter_mut().zip(offers).map(|(node, offers)| offers.apply(&replies, &labels, &mut batch, node)).collect();
    let replies = frame.run(batch)?;

    let mut batch = Batch::default();
    let limit = |index| if index == 0 { first_limit } else { limits::TREE_TEXT };
    let texts = nodes.iter_mut().zip(sizes).enumerate();
    let texts: Vec<_> =
        texts.map(|(index, (node, sizes))| sizes.apply(frame, &replies, &mut batch, node, limit(index))).collect();
    let replies = frame.run(batch)?;

    for (node, texts) in nodes.iter_mut().zip(texts) {
        texts.apply(frame, &replies, node);
    }
    Ok(())
}

fn has_ids(frame: &Frame) -> Fallible<bool> {
    if let Some(&known) = frame.application.has_ids.get() {
        return Ok(known);
    }
    // The name is asked last, to tell a toolkit without ids from a window that has gone.
    let answers = frame.ask_all([frame.object.accessible_id(), frame.object.name()])?;
    let has_ids = answers[0].is_some();
    Ok(if answers[1].is_some() { *frame.application.has_ids.get_or_init(|| has_ids) } else { has_ids })
}

fn has_number(role: Role) -> bool {
    matches!(role, Role::Slider | Role::Spinner | Role::ProgressBar | Role::ScrollBar)
}

fn is_field(role: Role) -> bool {
    role.holds_text()
        || matches!(role, Role::Spinner | Role::Slider | Role::ComboBox | Role::List | Role::Table | Role::Tree)
}

fn may_have_text(node: &Node) -> bool {
    match node.role() {
        _ if node.element.is(States::PASSWORD) || node.native == NativeRole::WEB_DOCUMENT => false,
        Role::Edit | Role::Document | Role::Spinner | Role::Text => true,
        Role::ListItem | Role::Cell | Role::Heading | Role::StatusBar | Role::Link => node.element.name.is_empty(),
        _ => node.native == NativeRole::SECTION,
    }
}

struct Offers {
    interfaces: Ticket<Interfaces>,
    id: Ticket<String>,
    binding: Ticket<String>,
    label: Ticket<Object>,
    child_count: Ticket<i32>,
    popup: Ticket<Object>,
}

impl Offers {
    fn ask(frame: &Frame, batch: &mut Batch, node: &Node, has_ids: bool) -> Self {
        let (object, role) = (&node.object, node.role());
        let is_combo = role == Role::ComboBox;
        let is_pressed = matches!(role, Role::Button | Role::CheckBox | Role::Radio | Role::MenuItem);
        let only_lists = frame.target.only_lists;
        let wants_id = role.is_control() && role != Role::Pane && (!only_lists || node.element.name.is_empty());
        let may_offer = may_have_text(node) || has_number(role) || is_combo;
        Self {
            interfaces: batch.add_if(may_offer && node.interfaces.is_none(), || object.interfaces()),
            id: batch.add_if(has_ids && wants_id, || object.accessible_id()),
            binding: batch.add_if(is_pressed && (!only_lists || role == Role::MenuItem), || object.key_binding()),
            label: batch.add_if(is_combo || (is_field(role) && node.element.name.is_empty()), || object.label()),
            child_count: batch.add_if(role == Role::MenuItem && !node.is_childless, || object.child_count()),
            popup: batch.add_if(is_combo && !frame.has(Quirks::MENUS_ONLY_WHEN_OPEN), || object.child(0)),
        }
    }

    /// `labels` are the names that this reading has already.
    fn apply(self, replies: &Replies, labels: &HashMap<Object, String>, batch: &mut Batch, node: &mut Node) -> Sizes {
        let offered = node.interfaces.or(replies.get(&self.interfaces)).unwrap_or_default();
        let offers = |interface| offered.contains(interface);
        let (has_text, is_label) = (may_have_text(node) && offers(Interfaces::TEXT), node.native == NativeRole::LABEL);
        let (object, element) = (&node.object, &mut node.element);
        let label = replies.get(&self.label);
        let known_label = label.as_ref().and_then(|label| labels.get(label)).cloned();
        element.automation_id = tidy(&replies.get(&self.id).unwrap_or_default());
        let (access_key, shortcut) = parse_binding(&replies.get(&self.binding).unwrap_or_default());
        (element.access_key, element.shortcut) = (access_key.or(element.access_key), shortcut);
        let popup = replies.get(&self.popup);
        // In a browser it is the list that knows the choice.
        let chooser = if offers(Interfaces::SELECTION) { Some(object) } else { popup.as_ref() };
        Sizes {
            has_children: replies.get(&self.child_count) > Some(0),
            is_short_text: has_text && is_label,
            length: batch.add_if(has_text && !is_label, || object.text_length()),
            number: batch.add_if(has_number(element.role) && offers(Interfaces::VALUE), || object.number()),
            chosen: batch.add_some(chooser.filter(|_| element.role == Role::ComboBox).map(Object::selected_child)),
            label: batch.add_some(label.filter(|_| known_label.is_none()).map(|label| label.name())),
            known_label,
            option_count: batch.add_some(popup.map(|popup| popup.child_count())),
        }
    }
}

struct Sizes {
    has_children: bool,
    /// A label's text is as a rule its name, which came whole, so its length is not asked.
    is_short_text: bool,
    length: Ticket<i32>,
    number: Ticket<f64>,
    chosen: Ticket<Object>,
    label: Ticket<String>,
    known_label: Option<String>,
    option_count: Ticket<i32>,
}

impl Sizes {
    fn apply(self, frame: &Frame, replies: &Replies, batch: &mut Batch, node: &mut Node, limit: usize) -> Texts {
        let element = &mut node.element;
        // GTK 4 puts an item's label in a child.
        if self.has_children && !frame.has(Quirks::SPREAD_OVER_WIDGETS) {
            element.states |= States::EXPANDABLE;
        }
        element.value = replies.get(&self.number).map(format_number);
        element.items = element.items.or(replies.get(&self.option_count).map(|count| Items {
            first: 0,
            shown: 0,
            total: count.max(0) as u64,
        }));
        let length = replies.get(&self.length).or(self.is_short_text.then_some(0));
        Texts {
            limit,
            label: self.known_label.or(replies.get(&self.label)),
            text: batch.add_some(length.map(|length| text_call(frame, &node.object, length, limit))),
            chosen: batch.add_some(replies.get(&self.chosen).map(|option| option.name())),
        }
    }
}

struct Texts {
    limit: usize,
    label: Option<String>,
    text: Ticket<String>,
    chosen: Ticket<String>,
}

impl Texts {
    fn apply(self, frame: &Frame, replies: &Replies, node: &mut Node) {
        let element = &mut node.element;
        if element.role == Role::ComboBox {
            let from_name = frame.has(Quirks::COMBO_BY_KEYS).then(|| element.name.clone());
            element.value = from_name.or(replies.get(&self.chosen).map(|option| tidy(&option)));
            if element.value.as_ref() == Some(&element.name) {
                element.name.clear();
            }
        }
        if let Some(label) = self.label.filter(|_| element.name.is_empty()) {
            element.name = tidy(&label);
        }
        let Some(text) = replies.get(&self.text) else { return };
        if element.role == Role::Edit && !text.is_empty() && text.chars().all(|shown| MASKS.contains(&shown)) {
            element.states |= States::PASSWORD;
        } else if element.role.holds_text() || element.role == Role::Spinner {
            element.set_value(&text, self.limit);
        } else if element.name.is_empty() {
            element.name = tidy(&text);
        } else if tidy(&text) != element.name && !text.is_empty() {
            element.set_value(&text, self.limit);
        }
    }
}

/// Without the noise of binary fractions.
fn format_number(number: f64) -> String {
    ((number * 1e6).round() / 1e6 + 0.0).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_people_write_them() {
        assert_eq!([20.0, 0.1 + 0.2, -0.0, -2.5].map(format_number), ["20", "0.3", "0", "-2.5"]);
    }
}
