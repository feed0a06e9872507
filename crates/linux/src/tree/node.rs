//! The first facts about an object: its role, state, name and place.

use std::collections::HashMap;

use quiethand_model::{Element, Role, States, limits};

use super::Part;
use crate::atspi::{Cached, Interfaces, NativeRole, State};
use crate::dbus::{Batch, Object, Peer};
use crate::error::{Fallible, gone};
use crate::quirks::Quirks;
use crate::target::Frame;

pub struct Node {
    pub object: Object,
    pub native: NativeRole,
    pub state: State,
    /// `None` and false unless the toolkit's cache has told them.
    pub interfaces: Option<Interfaces>,
    pub is_childless: bool,
    /// Whether its name began, and ended, with a space.
    pub spacing: (bool, bool),
    /// As far as it is known; `details` adds the rest.
    pub element: Element,
}

pub fn read_one(frame: &Frame, object: &Object) -> Fallible<Node> {
    read(frame, vec![object.clone()])?.pop().flatten().ok_or_else(gone)
}

pub fn read(frame: &Frame, objects: Vec<Object>) -> Fallible<Vec<Option<Node>>> {
    read_with(frame, objects, &mut HashMap::new())
}

/// `None` for an object that has gone. What `cache` holds is not asked again.
pub fn read_with(
    frame: &Frame,
    objects: Vec<Object>,
    cache: &mut HashMap<Object, Cached>,
) -> Fallible<Vec<Option<Node>>> {
    let mut batch = Batch::default();
    let ask = |object: Object| {
        let cached = cache.remove(&object);
        let role = batch.add_if(cached.is_none(), || object.role());
        let state = batch.add_if(cached.is_none(), || object.state());
        let name = batch.add_if(cached.is_none(), || object.name());
        let extents = batch.add(object.extents(frame.coordinates));
        (object, cached, role, state, name, extents)
    };
    let asked: Vec<_> = objects.into_iter().map(ask).collect();
    let replies = frame.run(batch)?;
    let nodes = asked.into_iter().map(|(object, cached, role, state, name, extents)| {
        let answered = || {
            let (role, state, name) = (replies.get(&role)?, replies.get(&state)?, replies.get(&name)?);
            Some(Cached { role, state, name, interfaces: None, is_childless: false })
        };
        let facts = cached.or_else(answered).filter(|facts| !facts.state.contains(State::DEFUNCT))?;
        let mut node = Node::new(object, facts, |quirk| frame.has(quirk));
        node.element.bounds = replies.get(&extents).map(|extents| frame.to_window(extents));
        Some(node)
    });
    Ok(nodes.collect())
}

impl Node {
    fn new(object: Object, facts: Cached, has: impl Fn(Quirks) -> bool) -> Self {
        let Cached { role: native, state, name, interfaces, is_childless } = facts;
        let class = Some(name.as_str()).filter(|name| has(Quirks::CLASS_AS_NAME) && is_class(native, name));
        let role = class.and_then(role_of_class).unwrap_or(role_of(native, state, class.is_none() && !name.is_empty()));
        let mut states = states_of(native, role, state);
        let is_stand_in = class.is_some() || (has(Quirks::CLASS_AS_NAME) && matches!(role, Role::Tab | Role::TabList));
        let mut is_real_name = !is_stand_in;
        if has(Quirks::CURRENT_TAB_FOCUSED) {
            is_real_name &= role != Role::TabList;
            if role == Role::Tab && states.contains(States::FOCUSED) {
                states = (states | States::SELECTED) - States::FOCUSED;
            }
        }
        let doubled = undouble(&name).filter(|_| has(Quirks::DOUBLED_NAMES) && role != Role::Text);
        let (name, access_key) = doubled.unwrap_or((if is_real_name { &name } else { "" }, None));
        let spacing = (name.starts_with(char::is_whitespace), name.ends_with(char::is_whitespace));
        let name = tidy(name);
        let element = Element { key: Part::Itself.of(&object), role, name, states, access_key, ..Element::default() };
        Self { object, native, state, interfaces, is_childless, spacing, element }
    }

    pub fn role(&self) -> Role {
        self.element.role
    }

    pub fn has(&self, state: State) -> bool {
        self.state.contains(state)
    }

    /// Its rows exist only while they are asked for, and there may be billions.
    pub fn is_virtual(&self) -> bool {
        self.has(State::MANAGES_DESCENDANTS) && matches!(self.role(), Role::Table | Role::Tree | Role::List)
    }

    pub fn has_size(&self) -> bool {
        self.element.bounds.is_some_and(|bounds| !bounds.is_empty())
    }
}

/// Without the marks that stand for embedded objects, and within the limit.
pub fn tidy(name: &str) -> String {
    let kept: String = name.chars().filter(|&character| character != '\u{fffc}').take(limits::TREE_TEXT).collect();
    kept.trim().into()
}

fn is_class(native: NativeRole, name: &str) -> bool {
    let is_camel_case =
        name.chars().all(char::is_alphanumeric) && name.chars().filter(char::is_ascii_uppercase).count() > 1;
    let is_stock = ["Gtk", "Adw"].iter().any(|prefix| name.starts_with(prefix));
    is_camel_case && native.translate() != Role::Text && (is_stock || native.translate() == Role::Pane)
}

/// For widgets that publish no role.
fn role_of_class(class: &str) -> Option<Role> {
    match class {
        "GtkColumnViewTitle" => Some(Role::Header),
        "GtkColumnView" => Some(Role::Table),
        "GtkDrawingArea" | "GtkGLArea" | "GtkTreeView" | "GtkIconView" => Some(Role::Canvas),
        _ => None,
    }
}

/// `_Pay Pay` is "Pay", with the access key P.
fn undouble(name: &str) -> Option<(&str, Option<char>)> {
    let halves = name.match_indices(' ').take(20).map(|(space, _)| (&name[..space], &name[space + 1..]));
    let (marked, plain) =
        halves.into_iter().find(|(marked, plain)| marked.replacen('_', "", 1) == *plain || marked == plain)?;
    let access_key = marked.split_once('_').filter(|_| marked != plain).and_then(|(_, rest)| rest.chars().next());
    Some((plain, access_key.and_then(|letter| letter.to_lowercase().next())))
}

fn role_of(native: NativeRole, state: State, is_named: bool) -> Role {
    match native.translate() {
        Role::Edit if state.contains(State::MULTI_LINE) && native != NativeRole::PASSWORD_TEXT => Role::Document,
        // GTK gives an item with a submenu the submenu's role.
        Role::Menu if native == NativeRole::MENU && is_named => Role::MenuItem,
        // Only what keeps input from the rest of the window is a dialog in it.
        Role::Dialog if !state.contains(State::MODAL) => Role::Group,
        Role::Image if native == NativeRole::ICON && state.contains(State::SELECTABLE) => Role::ListItem,
        role => role,
    }
}

fn states_of(native: NativeRole, role: Role, state: State) -> States {
    let has = |wanted| state.intersects(wanted);
    let toggles = [NativeRole::TOGGLE_BUTTON, NativeRole::CHECK_MENU_ITEM, NativeRole::RADIO_MENU_ITEM];
    let is_checked = has(State::CHECKED) || (has(State::PRESSED) && native == NativeRole::TOGGLE_BUTTON);
    let is_checkable =
        matches!(role, Role::CheckBox | Role::Radio) || toggles.contains(&native) || has(State::CHECKABLE);
    let is_field = role.holds_text() && native != NativeRole::WEB_DOCUMENT;
    let flags = [
        // Chromium calls a read-only field neither sensitive nor enabled.
        (States::DISABLED, !(has(State::SENSITIVE | State::ENABLED) || (is_field && has(State::READ_ONLY)))),
        (States::FOCUSED, has(State::FOCUSED)),
        (States::CHECKABLE, is_checkable || is_checked),
        (States::CHECKED, is_checked),
        (States::MIXED, is_checkable && has(State::INDETERMINATE)),
        (States::SELECTED, has(State::SELECTED)),
        (
            States::EXPANDABLE,
            has(State::EXPANDABLE) || (role == Role::MenuItem && (native == NativeRole::MENU || has(State::HAS_POPUP))),
        ),
        (States::EXPANDED, has(State::EXPANDED)),
        (States::READ_ONLY, is_field && (has(State::READ_ONLY) || !has(State::EDITABLE))),
        (States::PASSWORD, native == NativeRole::PASSWORD_TEXT),
        (States::DEFAULT, has(State::IS_DEFAULT)),
        (States::EDITABLE, has(State::EDITABLE) && matches!(role, Role::Cell | Role::ComboBox)),
    ];
    flags.into_iter().filter_map(|(flag, holds)| holds.then_some(flag)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doubled_name_is_halved_and_others_are_left() {
        assert_eq!(undouble("Clean up Clean up"), Some(("Clean up", None)));
        assert_eq!(undouble("Save _As Save As"), Some(("Save As", Some('a'))));
        assert_eq!(undouble("Save As"), None);
    }
}
