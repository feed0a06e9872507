//! From UI Automation's facts to the model's roles, names and states.

#![allow(non_upper_case_globals)]

use quiethand_model::{Element, Role, States, limits};
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::WindowsAndMessaging::{STATE_SYSTEM_CHECKED, STATE_SYSTEM_DEFAULT, STATE_SYSTEM_SELECTED};

use super::facts::{Facts, Patterns};

/// `STATE_SYSTEM_MIXED`.
const LEGACY_MIXED: u32 = 0x20;
/// No property says that an edit has several lines. One this high, at a scale of 1, has.
const DOCUMENT_HEIGHT: f64 = 60.0;

/// `None` for the parts of a frame, a scroll bar or a slider.
pub fn role(facts: &Facts, scale: f64) -> Option<Role> {
    let is_cell = facts.has(Patterns::GRID_ITEM);
    let is_high = facts.bounds.is_some_and(|bounds| f64::from(bounds.height) >= DOCUMENT_HEIGHT * scale);
    Some(match facts.control_type {
        UIA_TitleBarControlTypeId | UIA_ThumbControlTypeId | UIA_ScrollBarControlTypeId | UIA_ToolTipControlTypeId => {
            return None;
        }
        UIA_DataItemControlTypeId | UIA_CustomControlTypeId | UIA_EditControlTypeId | UIA_TextControlTypeId
            if is_cell =>
        {
            Role::Cell
        }
        // It has a list only while it is edited, and takes an option as its value.
        UIA_ComboBoxControlTypeId if is_cell && facts.has(Patterns::VALUE) && !facts.has(Patterns::ITEM_CONTAINER) => {
            Role::Cell
        }
        UIA_DataItemControlTypeId => Role::Row,
        UIA_CustomControlTypeId if facts.legacy_role == ROLE_SYSTEM_ROW => Role::Row,
        UIA_ButtonControlTypeId | UIA_SplitButtonControlTypeId => Role::Button,
        UIA_CheckBoxControlTypeId => Role::CheckBox,
        UIA_ComboBoxControlTypeId => Role::ComboBox,
        UIA_DataGridControlTypeId | UIA_TableControlTypeId | UIA_CalendarControlTypeId => Role::Table,
        UIA_DocumentControlTypeId => Role::Document,
        UIA_EditControlTypeId if is_high && !facts.password => Role::Document,
        UIA_EditControlTypeId => Role::Edit,
        UIA_GroupControlTypeId => Role::Group,
        UIA_HeaderControlTypeId | UIA_HeaderItemControlTypeId => Role::Header,
        UIA_HyperlinkControlTypeId => Role::Link,
        UIA_ImageControlTypeId => Role::Image,
        UIA_ListControlTypeId => Role::List,
        UIA_ListItemControlTypeId => Role::ListItem,
        UIA_MenuControlTypeId => Role::Menu,
        UIA_MenuBarControlTypeId => Role::MenuBar,
        UIA_MenuItemControlTypeId => Role::MenuItem,
        UIA_ProgressBarControlTypeId => Role::ProgressBar,
        UIA_RadioButtonControlTypeId => Role::Radio,
        UIA_SeparatorControlTypeId => Role::Separator,
        UIA_SliderControlTypeId => Role::Slider,
        UIA_SpinnerControlTypeId => Role::Spinner,
        UIA_StatusBarControlTypeId => Role::StatusBar,
        UIA_TabControlTypeId => Role::TabList,
        UIA_TabItemControlTypeId => Role::Tab,
        UIA_TextControlTypeId => Role::Text,
        UIA_ToolBarControlTypeId | UIA_AppBarControlTypeId => Role::ToolBar,
        UIA_TreeControlTypeId => Role::Tree,
        UIA_TreeItemControlTypeId => Role::TreeItem,
        UIA_WindowControlTypeId if facts.modal => Role::Dialog,
        _ => Role::Pane,
    })
}

pub fn is_item(role: Role) -> bool {
    matches!(role, Role::ListItem | Role::Row | Role::Cell | Role::TreeItem)
}

/// Whatever lies below these is their own machinery, a closed menu, or an open list, whose walk
/// can reach the whole desktop.
pub fn is_leaf(role: Role) -> bool {
    use Role::*;
    matches!(role, ComboBox | Edit | MenuItem | ProgressBar | Separator | Slider | Spinner)
}

/// Hidden outright, and not merely scrolled away.
pub fn is_hidden(facts: &Facts) -> bool {
    facts.offscreen && facts.bounds.is_none() && !facts.has(Patterns::SCROLL_ITEM)
}

/// WPF and XAML name a bound item after its object. Gives the text that it shows instead, if that name is a type's, or
/// if it is an option with only that text.
pub fn drawn_name(item: &Facts, parts: &[&Facts], is_option: impl FnOnce() -> bool) -> Option<String> {
    let is_word = |word: &str| {
        word.starts_with(char::is_uppercase) && word.chars().all(|it| it.is_alphanumeric() || "_+`".contains(it))
    };
    let is_type = item.name.contains('.') && item.name.split('.').all(is_word);
    let text = parts.iter().find(|part| part.control_type == UIA_TextControlTypeId && !part.name.is_empty())?;
    let is_shown = parts.iter().any(|part| part.name == item.name);
    (!is_shown && (is_type || (parts.len() == 1 && is_option()))).then(|| text.name.clone())
}

pub fn may_be_bound(facts: &Facts) -> bool {
    facts.control_type == UIA_ListItemControlTypeId && facts.is_wpf_or_xaml()
}

/// The column and row of a spreadsheet address such as `B7`, counted from 1.
pub fn address(text: &str) -> Option<(u32, u32)> {
    let (letters, digits) = text.split_at(text.find(|character: char| !character.is_ascii_alphabetic())?);
    let digit = |letter: u8| u32::from(letter.to_ascii_uppercase() - b'A' + 1);
    let column =
        (1..=3).contains(&letters.len()).then(|| letters.bytes().fold(0, |sum, letter| sum * 26 + digit(letter)));
    Some((column?, digits.parse().ok().filter(|&row| row > 0)?))
}

/// Without its key, bounds and whatever needs a further request.
pub fn element(facts: &Facts, role: Role, text_limit: usize) -> Element {
    let (name, hint) = match role {
        Role::MenuItem => facts.name.split_once('\t').unwrap_or((&facts.name, "")),
        // Toolkits name these after the current tab, or whatever label came before.
        Role::MenuBar | Role::TabList => ("", ""),
        // A cell's name is a description, such as "City Row 2, Not sorted".
        Role::Cell if address(&facts.name).is_none() => {
            (facts.text.as_deref().filter(|text| !text.is_empty()).unwrap_or(&facts.name), "")
        }
        _ => (facts.name.as_str(), ""),
    };
    // Some toolkits give a menu item's shortcut as its access key.
    let (accelerator, access_key) = (facts.accelerator.to_lowercase(), facts.access_key.to_lowercase());
    let shortcuts =
        [accelerator.as_str(), &hint.to_lowercase(), if access_key.contains("ctrl+") { &access_key } else { "" }];
    let mut element = Element {
        role,
        name: name.chars().filter(|&character| character != '\r').take(limits::TREE_TEXT).collect(),
        automation_id: facts.automation_id.chars().take(limits::TREE_TEXT).collect(),
        states: states(facts, role),
        shortcut: shortcuts.iter().find_map(|text| text.parse().ok()),
        access_key: access_key.trim_start_matches("alt+").parse().ok(),
        scroll: facts.scroll.filter(|&(across, down)| across >= 0.0 || down >= 0.0).map(|(across, down)| {
            // Fine enough to show one row of millions.
            let units = |percent: f64| (percent.max(0.0) * 1e6) as i64;
            (units(across), units(down))
        }),
        ..Element::default()
    };
    if let Some(value) = value(facts, &element) {
        element.set_value(&value, text_limit);
    }
    element
}

fn value(facts: &Facts, element: &Element) -> Option<String> {
    let text = || facts.text.clone();
    match element.role {
        Role::Slider | Role::Spinner | Role::ProgressBar => facts.number.map(|number| number.to_string()).or_else(text),
        Role::Edit | Role::Document | Role::ComboBox => text(),
        // Qt keeps a cell's text in its name, and gives every cell an empty value.
        Role::Cell if !facts.read_only => text().filter(|text| !text.is_empty() || address(&facts.name).is_some()),
        Role::CheckBox => None,
        _ => text().filter(|text| !text.is_empty() && *text != element.name),
    }
}

fn states(facts: &Facts, role: Role) -> States {
    let legacy = |state| facts.legacy_state & state != 0;
    let selected = facts.selected.unwrap_or_else(|| legacy(STATE_SYSTEM_SELECTED));
    let checked = facts.toggle.map_or_else(|| legacy(STATE_SYSTEM_CHECKED), |state| state == ToggleState_On);
    let expansion = facts.expansion.filter(|&state| state != ExpandCollapseState_LeafNode);
    let takes_input = role.holds_text() || matches!(role, Role::Slider | Role::Spinner | Role::Cell);
    let is_untold = match role {
        // There a menu item may show a tick that it does not publish.
        Role::MenuItem => facts.toggle.is_none() && facts.is_wpf_or_xaml(),
        _ if facts.has(Patterns::TOGGLE) => facts.toggle.is_none(),
        _ => facts.has(Patterns::SELECT) && facts.selected.is_none(),
    };
    let is_choice = matches!(role, Role::Radio | Role::MenuItem);
    [
        (States::DISABLED, !facts.enabled),
        // Qt calls its current tab focused, wherever the focus is.
        (States::FOCUSED, facts.focused && role != Role::Tab),
        (States::CHECKABLE, facts.toggle.is_some() || matches!(role, Role::CheckBox | Role::Radio)),
        (States::CHECKED, checked || (role == Role::Radio && selected)),
        (States::MIXED, facts.toggle.map_or_else(|| legacy(LEGACY_MIXED), |state| state == ToggleState_Indeterminate)),
        (States::SELECTED, selected && !is_choice),
        (States::EXPANDABLE, expansion.is_some()),
        (States::EXPANDED, expansion.is_some_and(|state| state != ExpandCollapseState_Collapsed)),
        (States::READ_ONLY, facts.read_only && takes_input && role != Role::Cell),
        (States::UNTOLD, is_untold),
        (States::PASSWORD, facts.password),
        (States::OFFSCREEN, facts.offscreen),
        (States::DEFAULT, role == Role::Button && legacy(STATE_SYSTEM_DEFAULT)),
        (
            States::EDITABLE,
            matches!(role, Role::ComboBox | Role::Cell) && facts.has(Patterns::VALUE) && !facts.read_only,
        ),
    ]
    .into_iter()
    .filter_map(|(state, holds)| holds.then_some(state))
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::quirks;

    fn described(facts: Facts) -> Element {
        element(&facts, role(&facts, 1.0).unwrap(), limits::TREE_TEXT)
    }

    #[test]
    fn a_cell_is_named_by_its_text_unless_it_has_an_address() {
        let cell = |name: &str| {
            described(Facts {
                control_type: UIA_DataItemControlTypeId,
                patterns: Patterns::GRID_ITEM | Patterns::VALUE,
                name: name.into(),
                text: Some("Paris".into()),
                ..Facts::default()
            })
        };
        assert_eq!(cell("City Row 2, Not sorted.").name, "Paris");
        assert_eq!((cell("B7").name.as_str(), cell("B7").value.as_deref()), ("B7", Some("Paris")));
    }

    #[test]
    fn a_shortcut_is_found_wherever_the_toolkit_puts_it() {
        let item = |name: &str, accelerator: &str, access_key: &str| {
            let (name, accelerator, access_key) = (name.into(), accelerator.into(), access_key.into());
            described(Facts {
                control_type: UIA_MenuItemControlTypeId,
                name,
                accelerator,
                access_key,
                ..Facts::default()
            })
        };
        for item in [item("Save\tCtrl+S", "", ""), item("Save", "Ctrl+S", "S"), item("Save", "", "Ctrl+S")] {
            assert_eq!((item.name.as_str(), item.shortcut), ("Save", "ctrl+s".parse().ok()));
        }
        assert_eq!((item("File", "", "Alt+F").shortcut, item("File", "", "Alt+F").access_key), (None, Some('f')));
    }

    #[test]
    fn a_state_that_is_not_published_is_not_off() {
        let wpf = |control_type, patterns| {
            described(Facts { control_type, patterns, framework: quirks::WPF.into(), ..Facts::default() })
        };
        assert!(wpf(UIA_MenuItemControlTypeId, Patterns::INVOKE).is(States::UNTOLD));
        assert!(wpf(UIA_CheckBoxControlTypeId, Patterns::TOGGLE).is(States::UNTOLD));
        assert!(wpf(UIA_ListItemControlTypeId, Patterns::SELECT).is(States::UNTOLD));
        assert!(!wpf(UIA_ButtonControlTypeId, Patterns::INVOKE).is(States::UNTOLD));
    }

    #[test]
    fn a_bound_item_goes_by_its_text_unless_it_has_a_name_of_its_own() {
        let named = |control_type, name: &str| Facts {
            control_type,
            name: name.into(),
            framework: quirks::WPF.into(),
            ..Facts::default()
        };
        let drawn = |name, texts: &[&str], is_option| {
            let texts: Vec<_> = texts.iter().map(|text| named(UIA_TextControlTypeId, text)).collect();
            drawn_name(&named(UIA_ListItemControlTypeId, name), &texts.iter().collect::<Vec<_>>(), || is_option)
        };
        assert_eq!(drawn("17", &["Oslo"], true).as_deref(), Some("Oslo"));
        assert_eq!(drawn("Shop.Town", &["Oslo", "Norway"], false).as_deref(), Some("Oslo"));
        assert_eq!(drawn("Inbox", &["3"], false), None);
        assert_eq!(drawn("Report.pdf", &["Report", "2 KB"], false), None);
        assert_eq!(drawn("Notes.TXT", &["2 KB", "Notes.TXT"], false), None);
    }

    #[test]
    fn addresses_parse_and_other_names_do_not() {
        assert_eq!((address("B7"), address("aa10")), (Some((2, 7)), Some((27, 10))));
        for name in ["", "7", "B", "B0", "Row 7", "Item12", "É1"] {
            assert_eq!(address(name), None, "{name}");
        }
    }
}
