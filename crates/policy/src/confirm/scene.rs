//! What a window's tree says about a gesture's surroundings.

use quiethand_model::{Element, Role, States, Window, WindowKind, outline};

/// A window with more texts than this is a page or an application, and is about what its title says.
const PROMPT_TEXTS: usize = 12;
const PROMPT_BUTTONS: usize = 3;
/// Controls between a message field and its Send button: emoji, attachments and the like.
const NEARBY: usize = 12;

pub(super) struct Scene<'a> {
    pub window: &'a Window,
    pub elements: &'a [Element],
}

/// It does something when pressed, rather than taking a value or opening a menu.
pub(super) fn is_command(element: &Element) -> bool {
    match element.role {
        Role::Button | Role::Link => true,
        Role::MenuItem => !element.is(States::EXPANDABLE),
        _ => false,
    }
}

pub(super) fn takes_text(element: &Element) -> bool {
    let is_field = element.role.holds_text() || element.role == Role::Spinner || element.is(States::EDITABLE);
    is_field && !element.is(States::READ_ONLY)
}

impl<'a> Scene<'a> {
    /// In an open menu, keys go to the highlighted item.
    pub fn focus(&self) -> Option<&'a Element> {
        let is_highlighted = |item: &&Element| item.role == Role::MenuItem && item.is(States::SELECTED);
        let focused = || outline::focused(self.elements);
        self.elements.iter().filter(|_| self.window.kind == WindowKind::Popup).rfind(is_highlighted).or_else(focused)
    }

    pub fn is_dialog(&self) -> bool {
        self.window.kind == WindowKind::Dialog || self.window.modal || self.inner_dialog().is_some()
    }

    /// A box that only asks which way to go on.
    pub fn is_prompt(&self) -> bool {
        let buttons = self.inner_dialog().unwrap_or(self.elements).iter().filter(|it| it.role == Role::Button);
        self.is_dialog() && (1..=PROMPT_BUTTONS).contains(&buttons.take(PROMPT_BUTTONS + 1).count())
    }

    /// The words by which a press on `element` is known: its own and, for an icon or a caption, its button's.
    pub fn labels_of(&self, element: &Element) -> Vec<String> {
        let is_part = |element: &Element| !element.role.is_control() || element.role == Role::Canvas;
        let around = || self.ancestors(element).find(|outer| outer.role.is_control() && outer.role != Role::Document);
        let control = if is_part(element) { around() } else { Some(element) };
        match control {
            Some(control) if is_command(control) => {
                let parts = std::iter::once(control).chain(self.descendants(control));
                let names: Vec<_> = parts.map(|part| part.name.clone()).filter(|name| !name.is_empty()).collect();
                if names.is_empty() { vec![identifier_words(&control.automation_id)] } else { names }
            }
            // The text of a row or a check box names data or a choice.
            Some(control) if control.role != Role::Canvas && !is_part(element) => Vec::new(),
            Some(control)
                if matches!(
                    control.role,
                    Role::ListItem | Role::TreeItem | Role::CheckBox | Role::Radio | Role::Tab
                ) =>
            {
                Vec::new()
            }
            // Pages and canvases draw buttons that the tree shows as text or images.
            _ => vec![element.name.clone()],
        }
    }

    /// What a key might press. Recognised text has no roles, so without controls any of it may be a button.
    pub fn commands(&self) -> impl Iterator<Item = &'a Element> {
        let has_controls = self.elements.iter().any(|element| element.role.is_control());
        let is_button = move |element: &&Element| element.role == Role::Button || !has_controls;
        self.inner_dialog().unwrap_or(self.elements).iter().filter(is_button)
    }

    /// The buttons that follow a field, before the next field.
    pub fn commands_after(&self, field: &Element) -> impl Iterator<Item = &'a Element> {
        let after =
            self.index_of(field).map_or(&[][..], |index| &self.elements[index + 1 + self.descendants(field).len()..]);
        let controls = after.iter().filter(|element| element.role.is_control());
        controls.take_while(|element| !takes_text(element)).take(NEARBY).filter(|element| is_command(element))
    }

    /// What the window says to the person, apart from its controls' labels.
    pub fn texts(&self) -> impl Iterator<Item = &'a str> {
        let mut texts = Vec::new();
        let mut control_depth = None;
        for element in self.inner_dialog().unwrap_or(self.elements) {
            control_depth = control_depth.filter(|&depth| element.depth > depth);
            let is_message = element.role.holds_text() && element.is(States::READ_ONLY) && self.window.modal;
            if control_depth.is_none()
                && (is_message || matches!(element.role, Role::Text | Role::Heading | Role::Dialog))
            {
                texts.push(element.value.as_deref().filter(|value| !value.is_empty()).unwrap_or(&element.name));
            } else if element.role.is_control() && element.role != Role::Document {
                control_depth = control_depth.or(Some(element.depth));
            }
        }
        if texts.len() > PROMPT_TEXTS && !self.is_dialog() {
            texts.retain(|text| text.trim_end().ends_with(['?', '？']));
        }
        texts.into_iter()
    }

    /// A page's own modal box, with its content.
    fn inner_dialog(&self) -> Option<&'a [Element]> {
        let start = outline::inner_dialog(self.elements)?;
        Some(&self.elements[start..outline::descendants(self.elements, start).end])
    }

    fn index_of(&self, element: &Element) -> Option<usize> {
        // A key asks about every button of the tree, and must not search it for each.
        self.elements
            .element_offset(element)
            .or_else(|| self.elements.iter().position(|other| other.key == element.key))
    }

    fn descendants(&self, element: &Element) -> &'a [Element] {
        self.index_of(element).map_or(&[], |index| &self.elements[outline::descendants(self.elements, index)])
    }

    /// From the nearest outwards.
    fn ancestors(&self, element: &Element) -> impl Iterator<Item = &'a Element> {
        let elements = self.elements;
        let parent =
            move |&index: &usize| elements[..index].iter().rposition(|outer| outer.depth < elements[index].depth);
        std::iter::successors(self.index_of(element), parent).skip(1).map(move |index| &elements[index])
    }
}

/// `btnSendNow` gives "Send Now".
fn identifier_words(identifier: &str) -> String {
    let mut spaced = String::new();
    for sign in identifier.chars() {
        if sign.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if sign.is_alphanumeric() { sign } else { ' ' });
    }
    let is_kind = |word: &&str| ["btn", "button", "cmd", "action"].contains(&word.to_lowercase().as_str());
    spaced.split_whitespace().filter(|word| !is_kind(word)).collect::<Vec<_>>().join(" ")
}
