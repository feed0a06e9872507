use quiethand_model::{States, WindowKind};

use super::*;

pub const BOLD: u16 = 40;
const PASTE: u16 = 41;
const DEEP: u16 = 42;

/// Bold, a separator, Paste, and More > Deep.
fn popup() -> HMENU {
    // SAFETY: the strings are constants.
    unsafe {
        let (menu, more) = (CreatePopupMenu().unwrap(), CreatePopupMenu().unwrap());
        AppendMenuW(more, MF_STRING, 99, w!("Shallow")).unwrap();
        AppendMenuW(more, MF_STRING, DEEP.into(), w!("Deep")).unwrap();
        AppendMenuW(menu, MF_STRING, BOLD.into(), w!("&Bold\tCtrl+B")).unwrap();
        AppendMenuW(menu, MF_SEPARATOR, 0, None).unwrap();
        AppendMenuW(menu, MF_STRING, PASTE.into(), w!("Paste")).unwrap();
        AppendMenuW(menu, MF_POPUP, more.0 as usize, w!("More")).unwrap();
        menu
    }
}

pub fn add_bar(hwnd: HWND, style: MENUINFO_STYLE) {
    let info =
        MENUINFO { cbSize: size_of::<MENUINFO>() as u32, fMask: MIM_STYLE, dwStyle: style, ..Default::default() };
    // SAFETY: the arguments outlive the calls.
    unsafe {
        let bar = CreateMenu().unwrap();
        AppendMenuW(bar, MF_POPUP, popup().0 as usize, w!("&Edit")).unwrap();
        SetMenuInfo(bar, &info).unwrap();
        SetMenu(hwnd, Some(bar)).unwrap();
    }
}

/// Like most applications, it disables an item only at the last moment.
pub fn about_to_open(menu: HMENU) {
    // SAFETY: takes no pointers.
    let _ = unsafe { EnableMenuItem(menu, PASTE.into(), MF_GRAYED) };
}

pub fn track_popup(hwnd: HWND) -> i32 {
    // SAFETY: takes no pointers.
    unsafe { TrackPopupMenu(popup(), TPM_RETURNCMD, 20, 60, None, hwnd, None) }.0
}

impl Application {
    fn menu(&self, window: &Window, parent: Option<&Element>) -> Vec<Element> {
        self.backend.content.menu(window, parent, Deadline::after(PATIENCE)).unwrap()
    }

    fn open_popup(&self) -> Window {
        self.deliver_in(&self.window, None, Action::RightClick);
        let is_ours = |window: &Window| window.kind == WindowKind::Popup && window.owner == Some(self.window.id);
        eventually(|| self.backend.system.windows().unwrap().into_iter().find(is_ours))
    }
}

#[test]
fn a_bar_is_read_as_it_would_open_and_tells_positions_if_it_asks_to() {
    let app = Application::with(|parent| add_bar(parent, MNS_NOTIFYBYPOS));
    let items = app.menu(&app.window, app.menu(&app.window, None).first());
    let seen: Vec<_> = items.iter().map(|item| (item.name.as_str(), item.is(States::DISABLED))).collect();
    assert_eq!(seen, [("Bold", false), ("Paste", true), ("More", false)]);
    assert!(matches!(app.deliver(&items[1], Action::Click), Delivery::NotSent(_)));
    app.deliver(&app.menu(&app.window, Some(&items[2]))[1], Action::Click);
    app.is_told(Told::MenuPosition(1));
}

#[test]
fn a_menu_that_was_read_is_closed_again_and_a_disabled_one_runs_nothing() {
    let app = Application::with(|parent| {
        add_bar(parent, MENUINFO_STYLE(0));
        // SAFETY: takes no pointers.
        let _ = unsafe { EnableMenuItem(GetMenu(parent), 0, MF_BYPOSITION | MF_GRAYED) };
    });
    let items = app.menu(&app.window, app.menu(&app.window, None).first());
    app.is_told(Told::MenuClosed);
    assert!(matches!(app.deliver(&items[0], Action::Click), Delivery::NotSent(_)));
}

#[test]
fn a_popup_returns_a_nested_choice_or_nothing_when_dismissed() {
    let app = Application::with(|_| {});
    let popup = app.open_popup();
    let more = app.menu(&popup, None).pop();
    app.deliver_in(&popup, app.menu(&popup, more.as_ref()).last(), Action::Click);
    app.is_told(Told::Choice(DEEP.into()));

    app.open_popup();
    app.deliver_in(&app.window, None, Action::DismissMenu);
    app.is_told(Told::Choice(0));
}

#[test]
fn only_a_menu_is_taken_for_one_and_no_bare_dialog_or_toast() {
    let app = Application::with(|_| {});
    assert!(Hwnd::from(&app.open_popup()).is_menu());
    app.deliver_in(&app.window, None, Action::DismissMenu);
    app.is_told(Told::Choice(0));
    for class in [w!("#32770"), w!("Toast")] {
        let style = WS_EX_TOPMOST | WS_EX_TOOLWINDOW | WS_EX_NOACTIVATE;
        let window = crate::handle::OwnWindow::popup(class, Default::default(), style).unwrap();
        assert!(!Hwnd::new(window.raw()).unwrap().is_menu());
    }
}
