//! A Tk window and its widget's record, as Tk 8.6 lays them out on 64-bit Windows.

use std::ops::Range;

use quiethand_model::{Element, Rect, Role, States};
use windows::Win32::UI::WindowsAndMessaging::{GWLP_USERDATA, GetWindowLongPtrW};

use super::memory::{Memory, Place};
use super::text;
use crate::handle::Hwnd;

/// Offsets in `TkWindow`.
mod window {
    pub const DISPLAY: u64 = 8;
    pub const DRAWABLE: u64 = 40;
    pub const FIRST_CHILD: u64 = 48;
    pub const PARENT: u64 = 64;
    pub const NEXT: u64 = 72;
    pub const MAIN: u64 = 80;
    pub const CLASS: u64 = 104;
    pub const FLAGS: u64 = 244;
    pub const RECORD: u64 = 328;
}

/// Bits of a themed widget's or row's state.
pub mod state {
    pub const DISABLED: i32 = 2;
    pub const SELECTED: i32 = 0x10;
    pub const ALTERNATE: i32 = 0x40;
    pub const READ_ONLY: i32 = 0x100;
    pub const OPEN: i32 = 0x8000;
}

/// Bits of a classic button's flags.
const SELECTED: i32 = 2;
const TRISTATED: i32 = 0x10;

const MAPPED: i32 = 1;
const TOP_LEVEL: i32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Button,
    Entry,
    Frame,
    Listbox,
    Menubutton,
    Message,
    Scale,
    Text,
    Themed,
    ThemedEntry,
    Notebook,
    Treeview,
    /// Nothing is read of its record.
    Opaque,
}

const CLASSES: &[(&str, Role, Family)] = &[
    ("Button", Role::Button, Family::Button),
    ("Checkbutton", Role::CheckBox, Family::Button),
    ("Radiobutton", Role::Radio, Family::Button),
    ("Label", Role::Text, Family::Button),
    ("Menubutton", Role::Button, Family::Menubutton),
    ("Message", Role::Text, Family::Message),
    ("Entry", Role::Edit, Family::Entry),
    ("Spinbox", Role::Spinner, Family::Entry),
    ("Labelframe", Role::Group, Family::Frame),
    ("Listbox", Role::List, Family::Listbox),
    ("Scale", Role::Slider, Family::Scale),
    ("Text", Role::Document, Family::Text),
    ("Canvas", Role::Canvas, Family::Opaque),
    ("Scrollbar", Role::ScrollBar, Family::Opaque),
    ("TButton", Role::Button, Family::Themed),
    ("TCheckbutton", Role::CheckBox, Family::Themed),
    ("TRadiobutton", Role::Radio, Family::Themed),
    ("TMenubutton", Role::Button, Family::Themed),
    ("TLabel", Role::Text, Family::Themed),
    ("TLabelframe", Role::Group, Family::Themed),
    ("TProgressbar", Role::ProgressBar, Family::Themed),
    ("TScale", Role::Slider, Family::Themed),
    ("TScrollbar", Role::ScrollBar, Family::Opaque),
    ("TEntry", Role::Edit, Family::ThemedEntry),
    ("TCombobox", Role::ComboBox, Family::ThemedEntry),
    ("TSpinbox", Role::Spinner, Family::ThemedEntry),
    ("TNotebook", Role::TabList, Family::Notebook),
    ("Treeview", Role::Tree, Family::Treeview),
];

/// A record with the table in which Tk itself describes its options.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub record: Place<'a>,
    pub table: Place<'a>,
}

impl<'a> Options<'a> {
    fn spec(self, name: &str) -> Option<Place<'a>> {
        let specs = |table: Place<'a>| (0..table.count(24).min(200)).map(move |index| table.pointer(32 + 48 * index));
        self.table.chain(16).take(8).flat_map(specs).find(|spec| spec.pointer(8).string() == name)
    }

    fn field(self, name: &str, offset_in_spec: u64) -> Option<Place<'a>> {
        Some(self.record.plus(self.spec(name)?.int(offset_in_spec).try_into().ok()?))
    }

    /// The `Tcl_Obj` that holds an option.
    pub fn object(self, name: &str) -> Option<Place<'a>> {
        self.field(name, 40)?.pointer(0).present()
    }

    /// Where the option's C value lies.
    pub fn internal(self, name: &str) -> Option<Place<'a>> {
        self.field(name, 44)
    }

    /// The oldest widgets keep a string option only as a C string.
    pub fn text(self, name: &str) -> String {
        const STRING: i32 = 3;
        let plain = || self.internal(name).filter(|_| self.spec(name).is_some_and(|spec| spec.int(0) == STRING));
        self.object(name).map(Place::text).or_else(|| Some(plain()?.pointer(0).string())).unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
pub struct Widget<'a> {
    pub window: Place<'a>,
    pub role: Role,
    pub family: Family,
}

impl<'a> Widget<'a> {
    /// `None` unless the memory is laid out as expected, which other versions of Tk do not.
    pub fn top(memory: &'a Memory, frame: Hwnd) -> Option<Self> {
        // SAFETY: takes no pointers.
        let top = Self::at(memory.at(unsafe { GetWindowLongPtrW(frame.raw(), GWLP_USERDATA) } as u64));
        // A frame's record starts with its window and that window's display. In Tk 9 the window manager's record lies
        // at this offset, which has only the first.
        let is_whole = [0, 8].map(|offset| top.record().pointer(offset).address)
            == [top.window.address, top.window.pointer(0).address];
        Some(top).filter(|top| is_whole && top.hwnd().parent() == Some(frame))
    }

    fn at(window: Place<'a>) -> Self {
        let class = window.pointer(window::CLASS).string();
        let known = CLASSES.iter().find(|(name, ..)| *name == class);
        let (role, family) = known.map_or((Role::Pane, Family::Opaque), |&(_, role, family)| (role, family));
        // An application may give any class name to a frame. A real record points back to its window.
        let owner = window.pointer(window::RECORD).pointer(if family == Family::Text { 40 } else { 0 });
        let is_frame = window.int(window::FLAGS) & 0x8_0000 != 0 && family != Family::Frame;
        if family == Family::Opaque || (owner.address == window.address && !is_frame) {
            Self { window, role, family }
        } else {
            Self { window, role: Role::Pane, family: Family::Opaque }
        }
    }

    pub fn record(self) -> Place<'a> {
        self.window.pointer(window::RECORD)
    }

    pub fn options(self) -> Options<'a> {
        let table = match self.family {
            Family::Button => 40,
            Family::Message => 8,
            _ => 32,
        };
        Options { record: self.record(), table: self.record().pointer(table) }
    }

    pub fn hwnd(self) -> Hwnd {
        Hwnd(self.window.pointer(window::DRAWABLE).int(8) as u32)
    }

    pub fn parent(self) -> Self {
        Self::at(self.window.pointer(window::PARENT))
    }

    /// Those that are shown inside it.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let is_shown = |child: &Place| child.int(window::FLAGS) & (MAPPED | TOP_LEVEL) == MAPPED;
        self.window.pointer(window::FIRST_CHILD).chain(window::NEXT).filter(is_shown).map(Self::at)
    }

    /// Of a top-level window: the widget that gets its keys.
    pub fn focus(self) -> Option<u64> {
        let mut records = self.window.pointer(window::MAIN).pointer(144).chain(16);
        Some(records.find(|record| record.pointer(0).address == self.window.address)?.pointer(8).address)
    }

    /// Of a top-level window: whether it keeps input from the others. The display's record names
    /// the holder twice in a row, at an offset that varies between releases.
    pub fn holds_grab(self) -> bool {
        let is_it = |slot: u64| self.window.pointer(window::DISPLAY).pointer(8 * slot).address == self.window.address;
        (0..260).any(|slot| is_it(slot) && is_it(slot + 1))
    }

    pub fn opens_a_menu(self) -> bool {
        self.role == Role::Button && self.options().spec("-menu").is_some()
    }

    /// It shows the choice that was made in its menu.
    fn is_option_menu(self) -> bool {
        self.opens_a_menu() && !self.options().text("-textvariable").is_empty()
    }

    /// A classic button's flags follow its options -takefocus, -command, -compound, -repeatdelay and -repeatinterval.
    fn has_flag(self, flag: i32) -> bool {
        self.family == Family::Button && self.options().field("-takefocus", 40).is_some_and(|at| at.int(28) & flag != 0)
    }

    fn themed_state(self) -> i32 {
        self.record().int(80)
    }

    fn states(self) -> States {
        let (options, mut states) = (self.options(), States::empty());
        let classic = || options.internal("-state").map(|state| state.int(0));
        let (disabled, read_only, selected) = match self.family {
            Family::Button | Family::Menubutton | Family::Scale => {
                (classic() == Some(1), false, self.has_flag(SELECTED))
            }
            Family::Entry | Family::Listbox => (classic() == Some(0), classic() == Some(2), false),
            Family::Text => (false, self.record().int(72) == 0, false),
            Family::Frame | Family::Message | Family::Opaque => (false, false, false),
            _ => [state::DISABLED, state::READ_ONLY, state::SELECTED].map(|bit| self.themed_state() & bit != 0).into(),
        };
        let is_box = matches!(self.role, Role::CheckBox | Role::Radio);
        let is_alternate = self.family == Family::Themed && self.themed_state() & state::ALTERNATE != 0;
        let is_mixed = self.role == Role::CheckBox && (is_alternate || self.has_flag(TRISTATED));
        states.set(States::EXPANDABLE, self.opens_a_menu());
        states.set(States::DISABLED, disabled);
        states.set(States::READ_ONLY, read_only && self.role != Role::ComboBox);
        states.set(States::EDITABLE, !read_only && self.role == Role::ComboBox);
        states.set(States::CHECKABLE, is_box);
        states.set(States::CHECKED, is_box && selected);
        states.set(States::MIXED, is_mixed);
        states.set(States::PASSWORD, self.is_password());
        states
    }

    fn is_password(self) -> bool {
        let is_entry = matches!(self.family, Family::Entry | Family::ThemedEntry) && self.role != Role::Spinner;
        // An entry whose option cannot be found is not read.
        is_entry && self.options().internal("-show").is_none_or(|mask| !mask.pointer(0).string().is_empty())
    }

    /// Its text and selection, or only its caret.
    pub fn contents(self) -> Option<(String, Range<usize>)> {
        match self.family {
            _ if self.is_password() => None,
            Family::Entry => Some(text::of_entry(self.record().pointer(48), self.record().plus(56))),
            Family::ThemedEntry => Some(text::of_entry(self.record().pointer(88), self.record().plus(104))),
            Family::Text => Some(text::of_text(self.record())),
            _ => None,
        }
    }

    /// Of a scale or a progress bar.
    pub fn number(self, option: &str) -> Option<f64> {
        match (self.family, option) {
            (Family::Scale, "-value") => Some(self.record().real(56)),
            (Family::Scale, _) => Some(self.options().internal(option)?.real(0)),
            (Family::Themed, _) => self.options().text(option).parse().ok(),
            _ => None,
        }
    }

    /// Without its key.
    pub fn element(self, frame: Rect, text_limit: usize) -> Element {
        let is_labelled = matches!(
            self.family,
            Family::Button | Family::Frame | Family::Menubutton | Family::Message | Family::Themed
        );
        let name = if is_labelled { self.options().text("-text") } else { String::new() };
        let underlined = match self.family {
            Family::Button => self.options().internal("-underline").and_then(|at| usize::try_from(at.int(0)).ok()),
            Family::Themed => self.options().text("-underline").parse().ok(),
            _ => None,
        };
        let mut element = Element {
            role: self.role,
            access_key: underlined.and_then(|index| name.to_lowercase().chars().nth(index)),
            name: name.chars().take(quiethand_model::limits::TREE_TEXT).collect(),
            states: self.states(),
            bounds: Some(self.hwnd().rect().moved_by(-frame.x, -frame.y)),
            ..Element::default()
        };
        if let Some(value) =
            self.contents().map(|(text, _)| text).or_else(|| self.number("-value").map(|it| it.to_string()))
        {
            element.set_value(&value, text_limit);
        }
        if self.is_option_menu() {
            (element.role, element.name) = (Role::ComboBox, String::new());
            element.set_value(&name, text_limit);
        }
        element
    }
}
