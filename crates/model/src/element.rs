//! What a window contains.

use serde::{Deserialize, Serialize};

use crate::{Chord, Rect, Role};

/// Where a backend stops reading.
pub mod limits {
    /// Characters of a name, and of a value in a tree.
    pub const TREE_TEXT: usize = 2_000;
    /// Characters of a value that is read alone.
    pub const WHOLE_TEXT: usize = 16_000_000;
    pub const ELEMENTS: usize = 20_000;
    pub const DEPTH: u16 = 200;
}

/// Finds an element of a window again, also from another process. It is stored on disk, so it
/// holds handles, ids and indexes, and never text from the application.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ElementKey(pub String);

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct States: u32 {
        const DISABLED = 1;
        /// It has its window's keyboard focus, whether or not that window is in front.
        const FOCUSED = 1 << 1;
        const CHECKABLE = 1 << 2;
        const CHECKED = 1 << 3;
        const MIXED = 1 << 4;
        const SELECTED = 1 << 5;
        /// It can be expanded or collapsed, or it is a menu item with a submenu.
        const EXPANDABLE = 1 << 6;
        const EXPANDED = 1 << 7;
        const READ_ONLY = 1 << 8;
        /// Its value is never read.
        const PASSWORD = 1 << 9;
        /// Scrolled out of view. What is hidden outright is not in the tree.
        const OFFSCREEN = 1 << 10;
        /// The value is only the start of the real one.
        const TRUNCATED = 1 << 11;
        /// The button that Enter presses.
        const DEFAULT = 1 << 12;
        /// A combo box, cell or row that takes typed text.
        const EDITABLE = 1 << 13;
        /// It may be checked or selected without saying so.
        const UNTOLD = 1 << 14;
        /// A field of several lines in which Enter presses the default button all the same.
        const PASSES_ENTER = 1 << 15;
    }
}

/// The part of a long container that the tree shows. [`crate::Content::items`] reaches the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Items {
    /// Counted from 0.
    pub first: u64,
    pub shown: u64,
    pub total: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    pub key: ElementKey,
    /// 0 for the window's own children.
    pub depth: u16,
    pub role: Role,
    /// As the person sees it, without mnemonic marks or a shortcut hint. A field gives its label
    /// if the toolkit links the two; otherwise the engine looks for one. A row gives its first
    /// cell, and a spreadsheet cell its address.
    pub name: String,
    /// Text with `\n` line ends, a number, or a combo box's current option. A row with no cells
    /// below it gives its other cells, joined by ` | `.
    pub value: Option<String>,
    pub automation_id: String,
    pub states: States,
    /// Relative to the corner of [`crate::Window::bounds`].
    pub bounds: Option<Rect>,
    pub shortcut: Option<Chord>,
    /// The lower-case letter that presses it together with Alt.
    pub access_key: Option<char>,
    /// Set on a container, or a closed combo box, whose items are not all in the tree.
    pub items: Option<Items>,
    /// How far its content is scrolled, in any unit.
    pub scroll: Option<(i64, i64)>,
}

impl Element {
    pub fn is(&self, states: States) -> bool {
        self.states.contains(states)
    }

    /// Sets the value from an application's text: line ends become `\n`, and what exceeds `limit`
    /// characters is cut and flagged.
    pub fn set_value(&mut self, text: &str, limit: usize) {
        let cut = text.char_indices().nth(limit).map(|(offset, _)| offset);
        self.states.set(States::TRUNCATED, cut.is_some());
        self.value = Some(text[..cut.unwrap_or(text.len())].replace("\r\n", "\n").replace('\r', "\n"));
    }
}

/// A window's elements, each before those it contains. The menu bar's top level is in it; closed
/// menus and the title bar are not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree {
    pub elements: Vec<Element>,
    /// Why elements may be missing, and what to do about it. Such a tree proves no absence.
    pub gap: Option<String>,
}
