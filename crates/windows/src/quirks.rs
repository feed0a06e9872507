//! What particular toolkits, shell windows and programs need.

use quiethand_model::WindowKind;

pub const WIN32: &str = "Win32";
pub const WINFORMS: &str = "WinForms";
pub const WPF: &str = "WPF";
pub const UWP: &str = "UWP";
/// The framework id of both UWP and WinUI.
pub const XAML: &str = "XAML";
pub const QT: &str = "Qt";
pub const TK: &str = "Tk";
pub const CHROMIUM: &str = "Chromium";
pub const GECKO: &str = "Gecko";

pub const TK_FRAME_CLASS: &str = "TkTopLevel";
pub const MENU_CLASS: &str = "#32768";

pub const DIALOG_CLASS: &str = "#32770";
pub const STORE_FRAME_CLASS: &str = "ApplicationFrameWindow";
pub const STORE_CORE_CLASS: &str = "Windows.UI.Core.CoreWindow";

/// What a toolkit makes of mouse messages while the real cursor is elsewhere.
#[derive(Clone, Copy, PartialEq)]
pub enum Mouse {
    Posted,
    /// It heeds them while its window has the capture.
    Captured,
    Ignored,
}

pub struct Toolkit {
    pub name: &'static str,
    /// How the names of its window classes start.
    classes: &'static [&'static str],
    /// Its windows have UI Automation providers. Any other is asked.
    pub publishes: bool,
    /// Its long lists publish only the rows in view, so one request can bring a whole window.
    pub publishes_only_shown: bool,
    pub mouse: Mouse,
    pub takes_keys: bool,
    /// Its patterns pass by the application's handlers or block in them, where messages do not.
    pub prefers_messages: bool,
    /// A bound field hands its text to the application only when it loses the focus, so it must have had it.
    pub commits_on_leaving: bool,
    /// It asks for the foreground as it handles a pattern.
    pub activates: bool,
    /// A pattern has only been queued when its call returns.
    pub answers_early: bool,
    /// It does not say that an element is scrolled out of its container.
    pub gives_clipped_places: bool,
}

const PLAIN: Toolkit = Toolkit {
    name: WIN32,
    classes: &[],
    publishes: false,
    publishes_only_shown: false,
    mouse: Mouse::Posted,
    takes_keys: true,
    prefers_messages: false,
    commits_on_leaving: false,
    activates: false,
    answers_early: false,
    gives_clipped_places: false,
};
const MODERN: Toolkit = Toolkit { publishes: true, publishes_only_shown: true, ..PLAIN };
const OF_XAML: Toolkit = Toolkit { mouse: Mouse::Ignored, takes_keys: false, activates: true, ..MODERN };

const TOOLKITS: &[Toolkit] = &[
    // An Invoke that opens a dialog stalls every later call to the application.
    Toolkit {
        name: WINFORMS,
        classes: &["WindowsForms10."],
        commits_on_leaving: true,
        publishes: true,
        prefers_messages: true,
        gives_clipped_places: true,
        ..PLAIN
    },
    Toolkit {
        name: WPF,
        classes: &["HwndWrapper["],
        mouse: Mouse::Captured,
        commits_on_leaving: true,
        gives_clipped_places: true,
        ..MODERN
    },
    Toolkit {
        name: UWP,
        classes: &[STORE_FRAME_CLASS, STORE_CORE_CLASS, "Windows.UI.Composition.", "Xaml_"],
        ..OF_XAML
    },
    Toolkit { name: "WinUI", classes: &["WinUIDesktopWin32WindowClass", "Microsoft.UI.Content."], ..OF_XAML },
    // Select leaves the current row where it was, and Invoke leaves a menu open.
    Toolkit {
        name: QT,
        classes: &["Qt5", "Qt6"],
        publishes: true,
        prefers_messages: true,
        gives_clipped_places: true,
        ..PLAIN
    },
    Toolkit { name: TK, classes: &[TK_FRAME_CLASS, "TkChild"], ..PLAIN },
    Toolkit { name: CHROMIUM, classes: &["Chrome_"], activates: true, answers_early: true, ..MODERN },
    Toolkit { name: GECKO, classes: &["MozillaWindowClass"], answers_early: true, ..MODERN },
    Toolkit { name: "Java", classes: &["SunAwt"], ..PLAIN },
    // Explorer's views, also in file dialogs, and Excel's sheet.
    Toolkit { name: WIN32, classes: &["DirectUIHWND", "EXCEL7"], ..MODERN },
];

pub fn toolkit(class: &str) -> &'static Toolkit {
    TOOLKITS.iter().find(|toolkit| toolkit.classes.iter().any(|start| class.starts_with(start))).unwrap_or(&PLAIN)
}

/// By framework id: whether no element shows outside of its parent.
pub fn clips_to_parents(framework: &str) -> bool {
    [QT, "WinForm"].contains(&framework)
}

/// Menus and drop-down lists that their styles do not give away.
pub fn is_popup(class: &str) -> bool {
    ["QWindowPopup", "Xaml_WindowedPopupClass", "PopupWindowSiteBridge"].iter().any(|part| class.contains(part))
}

/// Top-level windows that are no part of any task.
pub fn is_decoration(class: &str) -> bool {
    // A combo box's open list is read as part of the box. A ghost stands in for a frozen window.
    ["SysShadow", "Ghost", "ComboLBox", "Auto-Suggest Dropdown", "QuiethandIndicator"].contains(&class)
        || class.to_ascii_lowercase().contains("tooltip")
}

/// The Store application that a program in the Windows folder may only stand in for.
pub fn store_id_behind(program: &str) -> Option<&'static str> {
    program.eq_ignore_ascii_case("calc.exe").then_some("Microsoft.WindowsCalculator_8wekyb3d8bbwe!App")
}

/// Explorer exits with 1 once it has handed over to the shell.
pub fn reports_failure_on_success(program: &str) -> bool {
    program.eq_ignore_ascii_case("explorer.exe")
}

/// By class and, where applications use that class too, by program.
const SHELL: &[(&str, Option<&str>, WindowKind)] = &[
    ("Shell_TrayWnd", None, WindowKind::Taskbar),
    ("Shell_SecondaryTrayWnd", None, WindowKind::Taskbar),
    ("Progman", None, WindowKind::Desktop),
    // It takes over the icons while a wallpaper slideshow runs.
    ("WorkerW", Some("explorer.exe"), WindowKind::Desktop),
    (STORE_CORE_CLASS, Some("StartMenuExperienceHost.exe"), WindowKind::ShellPanel),
    (STORE_CORE_CLASS, Some("ShellExperienceHost.exe"), WindowKind::ShellPanel),
    (STORE_CORE_CLASS, Some("SearchHost.exe"), WindowKind::ShellPanel),
    (STORE_CORE_CLASS, Some("SearchApp.exe"), WindowKind::ShellPanel),
    ("ControlCenterWindow", None, WindowKind::ShellPanel),
    ("NotifyIconOverflowWindow", None, WindowKind::ShellPanel),
    ("TopLevelWindowForOverflowXamlIsland", None, WindowKind::ShellPanel),
    // Alt+Tab and Task View, on Windows 10 and 11.
    ("MultitaskingViewFrame", None, WindowKind::ShellPanel),
    ("XamlExplorerHostIslandWindow", None, WindowKind::ShellPanel),
];

pub fn shell_kind(class: &str, process: impl Fn() -> String) -> Option<WindowKind> {
    let matches = |(name, program, _): &&(&str, Option<&str>, _)| {
        *name == class && program.is_none_or(|program| program.eq_ignore_ascii_case(&process()))
    };
    SHELL.iter().find(matches).map(|&(_, _, kind)| kind)
}
