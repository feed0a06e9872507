//! AT-SPI's numbers for roles and states, and its interfaces.

use quiethand_model::Role;

/// `AtspiRole`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NativeRole(pub u32);

impl NativeRole {
    pub const CHECK_MENU_ITEM: Self = Self(8);

    pub const ICON: Self = Self(26);
    pub const LABEL: Self = Self(29);
    pub const LAYERED_PANE: Self = Self(30);
    pub const MENU: Self = Self(33);
    pub const PARAGRAPH: Self = Self(73);
    pub const STATIC: Self = Self(116);
    pub const PASSWORD_TEXT: Self = Self(40);
    pub const RADIO_MENU_ITEM: Self = Self(45);
    pub const SCROLL_PANE: Self = Self(49);
    pub const SECTION: Self = Self(85);
    pub const TOGGLE_BUTTON: Self = Self(62);
    pub const TOOL_TIP: Self = Self(64);
    pub const WEB_DOCUMENT: Self = Self(95);

    /// Our role, as far as it follows from the native one alone.
    pub fn translate(self) -> Role {
        match self.0 {
            43 | 62 | 129 => Role::Button,
            6 | 18 => Role::Canvas,
            56 => Role::Cell,
            7 | 130 => Role::CheckBox,
            11 => Role::ComboBox,
            2 | 16 => Role::Dialog,
            60 | 82 | 93..=96 => Role::Document,
            40 | 61 | 77 | 79 => Role::Edit,
            87 | 99 | 101 | 102 | 110 => Role::Group,
            10 | 47 | 57 | 58 => Role::Header,
            83 => Role::Heading,
            3 | 26 | 27 | 80 | 100 => Role::Image,
            88 => Role::Link,
            31 | 98 => Role::List,
            13 | 32 => Role::ListItem,
            33 | 41 => Role::Menu,
            34 => Role::MenuBar,
            8 | 35 | 45 => Role::MenuItem,
            42 | 103 => Role::ProgressBar,
            44 => Role::Radio,
            90 => Role::Row,
            48 => Role::ScrollBar,
            50 | 59 => Role::Separator,
            15 | 51 => Role::Slider,
            52 => Role::Spinner,
            54 => Role::StatusBar,
            37 => Role::Tab,
            55 => Role::Table,
            38 => Role::TabList,
            1 | 29 | 73 | 81 | 116 => Role::Text,
            63 => Role::ToolBar,
            65 | 66 => Role::Tree,
            91 => Role::TreeItem,
            _ => Role::Pane,
        }
    }
}

bitflags::bitflags! {
    /// `AtspiStateType`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct State: u64 {
        const ACTIVE = 1 << 1;
        const CHECKED = 1 << 4;
        const DEFUNCT = 1 << 6;
        const EDITABLE = 1 << 7;
        const ENABLED = 1 << 8;
        const EXPANDABLE = 1 << 9;
        const EXPANDED = 1 << 10;
        const FOCUSED = 1 << 12;
        const HORIZONTAL = 1 << 14;
        const MODAL = 1 << 16;
        const MULTI_LINE = 1 << 17;
        const PRESSED = 1 << 20;
        const SELECTABLE = 1 << 22;
        const SELECTED = 1 << 23;
        const SENSITIVE = 1 << 24;
        const SHOWING = 1 << 25;
        const VERTICAL = 1 << 29;
        const VISIBLE = 1 << 30;
        const MANAGES_DESCENDANTS = 1 << 31;
        const INDETERMINATE = 1 << 32;
        const IS_DEFAULT = 1 << 39;
        const CHECKABLE = 1 << 41;
        const HAS_POPUP = 1 << 42;
        const READ_ONLY = 1 << 43;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Interfaces: u8 {
        const EDITABLE_TEXT = 1 << 1;
        const SELECTION = 1 << 2;
        const TEXT = 1 << 4;
        const VALUE = 1 << 5;
    }
}

impl State {
    pub fn from_words(words: &[u32]) -> Self {
        Self::from_bits_truncate(words.iter().take(2).rev().fold(0, |bits, &word| bits << 32 | u64::from(word)))
    }
}

impl Interfaces {
    pub fn from_names(names: &[&str]) -> Self {
        let flags = names.iter().map(|name| match name.trim_start_matches("org.a11y.atspi.") {
            "EditableText" => Self::EDITABLE_TEXT,
            "Selection" => Self::SELECTION,
            "Text" => Self::TEXT,
            "Value" => Self::VALUE,
            _ => Self::empty(),
        });
        flags.collect()
    }
}
