//! How toolkits differ: what identifies each, what we do about it, and why.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Quirks: u32 {
        /// It listens only to XInput2, whose events no client can send. Keys and clicks are refused.
        const DEAF_TO_SENT_EVENTS = 1;
        /// It knows no screen positions, so extents are asked relative to the window. Qt gets the
        /// size of those wrong, so they are not the default.
        const WINDOW_COORDINATES = 1 << 1;
        /// Only windows are ever `SHOWING`. A widget counts as hidden when it has no size.
        const NEVER_SHOWING = 1 << 2;
        /// An unnamed widget gives its class as its name, which is dropped.
        const CLASS_AS_NAME = 1 << 3;
        /// `Cache.GetItems` is complete and read live, so a large window is read with it.
        const WHOLE_CACHE = 1 << 4;
        /// Offsets and lengths count UTF-16 units. Elsewhere offsets count characters, and the
        /// length given to `InsertText` counts bytes.
        const UTF16_OFFSETS = 1 << 5;
        /// `GrabFocus` leaves the window where it is. Elsewhere it activates it, so we click instead.
        const QUIET_GRAB_FOCUS = 1 << 6;
        /// `Toggle` emits no `clicked`, `Press` waits 100 ms, and selecting a row leaves the current
        /// row behind. So what can be hit is clicked.
        const PREFER_CLICKS = 1 << 7;
        /// A combo box is named after its current option, and changes only by arrow keys while closed.
        const COMBO_BY_KEYS = 1 << 8;
        /// Scroll bars count pixels and are published beside what they scroll. Setting them is
        /// safer than the wheel, which would turn a spinner that lay under it.
        const PIXEL_SCROLL_BARS = 1 << 9;
        /// While covered it stops updating its tree, so it is made to see itself uncovered.
        const SLEEPS_WHEN_COVERED = 1 << 10;
        /// `GetText` takes -1 for nothing instead of everything, but accepts an end past the text.
        const EXPLICIT_TEXT_END = 1 << 11;
        /// The current tab is reported as focused and not as selected, and names its tab list.
        const CURRENT_TAB_FOCUSED = 1 << 12;
        /// A button's name is its label twice, the first time with its mnemonic mark.
        const DOUBLED_NAMES = 1 << 13;
        /// It takes these only from XInput2, so only what publishes a scroll bar can be scrolled.
        const DEAF_TO_WHEEL_AND_HOVER = 1 << 14;
        /// A tab list or a table accepts `SelectChild` and does nothing, so its tab or row is pressed.
        const PRESSED_TABS = 1 << 15;
        /// A sentence comes in the pieces that its page made it from, and a row is named by all its cells.
        const TEXT_IN_PIECES = 1 << 16;
        /// A selection's ends may be converted from UTF-16 units once too often. The caret's place is not.
        const SHORTENED_SELECTION = 1 << 17;
        /// Its windows are empty until a client asks for attributes, which it takes for a screen reader's doing.
        const PUBLISHES_WHEN_ASKED = 1 << 18;
        /// One control is several widgets: a menu item's label, a tree item's expander and a scroll bar's value are in
        /// children.
        const SPREAD_OVER_WIDGETS = 1 << 24;
        /// A menu or combo box has no items until it is open.
        const MENUS_ONLY_WHEN_OPEN = 1 << 25;
        /// A long list publishes a pool of row widgets in place of its rows.
        const RECYCLES_ROWS = 1 << 26;
    }
}

#[derive(Debug, PartialEq)]
pub struct Toolkit {
    pub name: &'static str,
    /// Parts of the names of files that its processes map.
    marks: &'static [&'static str],
    quirks: Quirks,
    /// How to make it publish a tree.
    pub remedy: &'static str,
}

impl Toolkit {
    pub fn has(&self, quirk: Quirks) -> bool {
        self.quirks.contains(quirk)
    }
}

/// The first match wins: those that load GTK only for its theme come before it.
const TOOLKITS: &[Toolkit] = &[
    Toolkit {
        name: "Chromium",
        marks: &["/resources.pak", "_100_percent.pak"],
        quirks: Quirks::SLEEPS_WHEN_COVERED
            .union(Quirks::PRESSED_TABS)
            .union(Quirks::TEXT_IN_PIECES)
            .union(Quirks::SHORTENED_SELECTION)
            .union(Quirks::PUBLISHES_WHEN_ASKED),
        remedy: "restart it with `launch`, or with ACCESSIBILITY_ENABLED=1",
    },
    Toolkit {
        name: "Firefox",
        marks: &["/libxul.so"],
        quirks: Quirks::empty(),
        remedy: "restart it with `launch`, or with GNOME_ACCESSIBILITY=1",
    },
    Toolkit {
        name: "LibreOffice",
        marks: &["/libmergedlo.so", "/libvcllo.so"],
        quirks: Quirks::empty(),
        remedy: "install its GTK 3 plug-in (libreoffice-gtk3) and restart it with `launch`",
    },
    Toolkit {
        name: "Qt",
        marks: &["/libQt6Gui.so", "/libQt5Gui.so"],
        quirks: Quirks::UTF16_OFFSETS
            .union(Quirks::QUIET_GRAB_FOCUS)
            .union(Quirks::PREFER_CLICKS)
            .union(Quirks::COMBO_BY_KEYS)
            .union(Quirks::DEAF_TO_WHEEL_AND_HOVER)
            .union(Quirks::CURRENT_TAB_FOCUSED),
        remedy: "restart it with `launch`, or with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1",
    },
    Toolkit {
        name: "Java",
        marks: &["/libawt_xawt.so"],
        quirks: Quirks::empty(),
        remedy: "install libatk-wrapper-java, name it in accessibility.properties and restart the application",
    },
    Toolkit {
        name: "GTK4",
        marks: &["/libgtk-4.so"],
        quirks: Quirks::DEAF_TO_SENT_EVENTS
            .union(Quirks::WINDOW_COORDINATES)
            .union(Quirks::NEVER_SHOWING)
            .union(Quirks::SPREAD_OVER_WIDGETS)
            .union(Quirks::MENUS_ONLY_WHEN_OPEN)
            .union(Quirks::RECYCLES_ROWS)
            .union(Quirks::CLASS_AS_NAME)
            .union(Quirks::DOUBLED_NAMES)
            .union(Quirks::PIXEL_SCROLL_BARS)
            .union(Quirks::EXPLICIT_TEXT_END),
        remedy: "restart it with `launch`, or without GTK_A11Y=none",
    },
    Toolkit {
        name: "GTK3",
        marks: &["/libgtk-3.so"],
        quirks: Quirks::WHOLE_CACHE.union(Quirks::PIXEL_SCROLL_BARS),
        remedy: "restart it with `launch`, or without NO_AT_BRIDGE=1",
    },
    Toolkit {
        name: "GTK2",
        marks: &["/libgtk-x11-2.0.so"],
        quirks: Quirks::PIXEL_SCROLL_BARS,
        remedy: "install libgail-common and libatk-adaptor, then restart it with `launch`",
    },
    Toolkit { name: "Tk", marks: &["/libtk8", "/libtcl9tk"], quirks: Quirks::empty(), remedy: UNKNOWN.remedy },
];

pub const UNKNOWN: Toolkit =
    Toolkit { name: "", marks: &[], quirks: Quirks::empty(), remedy: "work from its image or from OCR" };

/// From the text of `/proc/PID/maps`.
pub fn toolkit_of(maps: &str) -> &'static Toolkit {
    TOOLKITS.iter().find(|toolkit| toolkit.marks.iter().any(|mark| maps.contains(mark))).unwrap_or(&UNKNOWN)
}

pub fn named(name: &str) -> &'static Toolkit {
    TOOLKITS.iter().find(|toolkit| toolkit.name == name).unwrap_or(&UNKNOWN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_theme_library_does_not_decide_the_toolkit() {
        assert_eq!(toolkit_of("/usr/lib/libgtk-3.so.0\n/usr/lib/libQt6Gui.so.6").name, "Qt");
        assert_eq!(toolkit_of("/usr/lib/libgtk-3.so.0").name, "GTK3");
        assert_eq!(toolkit_of("/usr/lib/libX11.so.6").name, "");
    }
}
