//! Tells which standard control a window is, under whatever class name its toolkit gave it.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use quiethand_model::{Deadline, Result};
use windows::Win32::UI::Controls::{EM_GETLIMITTEXT, LVM_GETITEMSPACING, TCM_GETROWCOUNT, TVM_GETITEMHEIGHT};
use windows::Win32::UI::WindowsAndMessaging::{
    CB_GETITEMHEIGHT, DLGC_BUTTON, DLGC_HASSETSEL, DLGC_STATIC, DLGC_WANTARROWS, LB_GETITEMHEIGHT,
    OBJID_QUERYCLASSNAMEIDX, WM_GETDLGCODE, WM_GETOBJECT,
};

use super::{
    Family, button, combo_box, edit, header, label, list_box, list_view, range, status_bar, tabs, toolbar, tree_view,
};
use crate::handle::Hwnd;
use crate::quirks;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Button,
    ComboBox,
    DatePicker,
    Edit,
    Header,
    Label,
    Link,
    ListBox,
    ListView,
    ProgressBar,
    RichEdit,
    ScrollBar,
    StatusBar,
    Tabs,
    Toolbar,
    Trackbar,
    TreeView,
    UpDown,
    /// A container, or a control that draws itself.
    Other,
}

/// Each class, and its answer to `OBJID_QUERYCLASSNAMEIDX` less 65536 (Active Accessibility,
/// appendix F).
const CLASSES: &[(&str, Option<isize>, Kind)] = &[
    ("listbox", Some(0), Kind::ListBox),
    ("button", Some(2), Kind::Button),
    ("static", Some(3), Kind::Label),
    ("edit", Some(4), Kind::Edit),
    ("combobox", Some(5), Kind::ComboBox),
    ("scrollbar", Some(10), Kind::ScrollBar),
    ("msctls_statusbar32", Some(11), Kind::StatusBar),
    ("toolbarwindow32", Some(12), Kind::Toolbar),
    ("msctls_progress32", Some(13), Kind::ProgressBar),
    ("systabcontrol32", Some(15), Kind::Tabs),
    ("sysheader32", Some(17), Kind::Header),
    ("msctls_trackbar32", Some(18), Kind::Trackbar),
    ("syslistview32", Some(19), Kind::ListView),
    ("msctls_updown32", Some(22), Kind::UpDown),
    ("systreeview32", Some(25), Kind::TreeView),
    ("richedit", Some(28), Kind::RichEdit),
    ("syslink", None, Kind::Link),
    ("sysdatetimepick32", None, Kind::DatePicker),
];

impl Kind {
    /// A window's class never changes, and asking costs messages, so the answers are kept.
    pub fn of(hwnd: Hwnd, deadline: Deadline) -> Result<Self> {
        // A handle comes back only after 65,000 others in its place, long after this has been emptied.
        static KNOWN: LazyLock<Mutex<(HashMap<Hwnd, Kind>, Deadline)>> =
            LazyLock::new(|| Mutex::new((HashMap::new(), Deadline::after(Duration::ZERO))));
        let mut known = KNOWN.lock();
        if known.1.has_passed() {
            *known = (HashMap::new(), Deadline::after(Duration::from_secs(10)));
        }
        if let Some(&kind) = known.0.get(&hwnd) {
            return Ok(kind);
        }
        let kind = MutexGuard::unlocked(&mut known, || Self::ask(hwnd, deadline))?;
        known.0.insert(hwnd, kind);
        Ok(kind)
    }

    fn ask(hwnd: Hwnd, deadline: Deadline) -> Result<Self> {
        let class = hwnd.class();
        if let Some(kind) = Self::named(&class).or_else(|| Self::named(&hwnd.base_class())) {
            return Ok(kind);
        }
        // These toolkits superclass nothing, or else keep the standard name within their own.
        if quirks::toolkit(&class).name != quirks::WIN32 {
            return Ok(Self::Other);
        }
        let index = hwnd.send(WM_GETOBJECT, 0, OBJID_QUERYCLASSNAMEIDX.0 as isize, deadline)? - 65536;
        match CLASSES.iter().find(|(_, answer, _)| *answer == Some(index)) {
            Some(&(_, _, kind)) => Ok(kind),
            None => Self::by_behaviour(hwnd, &class, deadline),
        }
    }

    /// Also reads `WindowsForms10.EDIT.app.0.1`, `ATL:SysListView32` and `RichEdit20W`.
    fn named(class: &str) -> Option<Self> {
        let class = class.to_ascii_lowercase();
        let core = class.strip_prefix("windowsforms10.").and_then(|rest| rest.split('.').next());
        let core = core.unwrap_or(&class).trim_start_matches("atl:").trim_start_matches("wtl_");
        let core = if core.starts_with("richedit") { "richedit" } else { core };
        CLASSES.iter().find(|(name, ..)| *name == core).map(|&(_, _, kind)| kind)
    }

    /// For a superclass that does not say what it derives from.
    fn by_behaviour(hwnd: Hwnd, class: &str, deadline: Deadline) -> Result<Self> {
        let answers = |message| Result::Ok(hwnd.send(message, 0, 0, deadline)? as i32 > 0);
        // The common controls' message numbers may mean anything to another window, so it takes a hint too.
        let class = class.to_ascii_lowercase();
        let has_header = || hwnd.children().take(4).any(|child| Self::named(&child.class()) == Some(Self::Header));
        let code = hwnd.send(WM_GETDLGCODE, 0, 0, deadline)? as u32;
        Ok(match code {
            // Some editors ask for an edit's keys without speaking its messages.
            _ if code & DLGC_HASSETSEL != 0 && hwnd.send(EM_GETLIMITTEXT, 0, 0, deadline)? != 0 => Self::Edit,
            _ if code & DLGC_BUTTON != 0 => Self::Button,
            DLGC_STATIC => Self::Label,
            _ if code & DLGC_WANTARROWS == 0 || class.contains("comboboxex") => Self::Other,
            _ if answers(CB_GETITEMHEIGHT)? => Self::ComboBox,
            _ if answers(LB_GETITEMHEIGHT)? => Self::ListBox,
            _ if (class.contains("list") || has_header()) && answers(LVM_GETITEMSPACING)? => Self::ListView,
            _ if class.contains("tree") && answers(TVM_GETITEMHEIGHT)? => Self::TreeView,
            _ if (class.contains("tab") || class.contains("page")) && answers(TCM_GETROWCOUNT)? => Self::Tabs,
            _ => Self::Other,
        })
    }

    pub fn is_edit(self) -> bool {
        matches!(self, Self::Edit | Self::RichEdit)
    }

    /// A combo box's edit and list are part of it.
    pub fn may_hold_controls(self) -> bool {
        !matches!(self, Self::ComboBox | Self::Trackbar | Self::UpDown | Self::ProgressBar | Self::ScrollBar)
    }

    pub fn has_rows(self) -> bool {
        matches!(self, Self::ListBox | Self::ListView | Self::TreeView)
    }

    pub fn family(self) -> &'static dyn Family {
        match self {
            Self::Button => &button::Button,
            Self::ComboBox => &combo_box::ComboBox,
            Self::Edit | Self::RichEdit => &edit::Edit,
            Self::DatePicker => &range::DatePicker,
            Self::Header => &header::Header,
            Self::Label => &label::Label,
            Self::Link => &label::Link,
            Self::ListBox => &list_box::ListBox,
            Self::ListView => &list_view::ListView,
            Self::ProgressBar => &range::ProgressBar,
            Self::ScrollBar => &range::ScrollBar,
            Self::StatusBar => &status_bar::StatusBar,
            Self::Tabs => &tabs::Tabs,
            Self::Toolbar => &toolbar::Toolbar,
            Self::Trackbar => &range::Trackbar,
            Self::TreeView => &tree_view::TreeView,
            Self::UpDown => &range::UpDown,
            Self::Other => &label::Other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn superclass_names_give_their_control_and_lookalikes_do_not() {
        for (class, kind) in [
            ("WindowsForms10.EDIT.app.0.141b42a_r7_ad1", Some(Kind::Edit)),
            ("WindowsForms10.RICHEDIT50W.app.0.1", Some(Kind::RichEdit)),
            ("RichEditD2DPT", Some(Kind::RichEdit)),
            ("ATL:SysListView32", Some(Kind::ListView)),
            ("WindowsForms10.Window.8.app.0.1", None),
            ("ComboBoxEx32", None),
            ("EditorFrame", None),
        ] {
            assert_eq!(Kind::named(class), kind, "{class}");
        }
    }
}
