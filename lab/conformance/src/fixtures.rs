//! The table of fixtures, with what each toolkit does not allow in the background.

use std::path::PathBuf;

use crate::fixture::LimitKind::*;
use crate::fixture::{Fixture, Limit};
use crate::platform::{checkout, need};
use crate::{Platform, dotnet};

pub const ALL: &[Fixture] = &[WIN32, WINFORMS, WPF, QT_ON_WINDOWS, TK, GTK3, GTK4, QT, DEVTOOLS, CHROMIUM];

pub const WIN32: Fixture = Fixture {
    name: "win32",
    platform: Platform::Windows,
    toolkit: "Win32",
    program: || vec![Platform::Windows.built("form-win32")],
    environment: &[],
    lab: "Wine; menus through the shim",
    limits: &[
        Limit { tasks: "context_menu right_click_item menu_between_commands", ..OPEN_MENUS },
        Limit {
            kind: TakesForeground,
            tasks: "launch minimized_window_is_captured minimize_and_restore maximize_and_restore hide_and_unhide",
            reason: "Wine ignores the show state that a program is started with, and the X window manager activates each \
                main window that appears.",
        },
    ],
};

const OPEN_MENUS: Limit = Limit {
    kind: ShowsPopup,
    tasks: "menu_item submenu_item check_menu_item disabled_menu_item menu_opens_a_dialog \
        context_menu right_click_item menu_between_commands ledger_menus",
    reason: "A new menu is put out of sight between its creation and its showing, which is a race.",
};

const NEW_WINDOWS: Limit = Limit {
    kind: TakesForeground,
    tasks: "launch_program error_box button_behind_a_dialog menu_opens_a_dialog dialog_in_one_batch \
        escape_closes_a_dialog pay_by_default_button ok_in_a_risky_dialog",
    reason: "Wine has no foreground lock, so a window that the application opens can come to the front.",
};

const WINFORMS: Fixture = Fixture {
    name: "winforms",
    platform: Platform::Windows,
    toolkit: "WinForms",
    program: || dotnet::form("WinFormsForm"),
    environment: dotnet::ENVIRONMENT,
    lab: "Wine; UI Automation through the shim",
    limits: &[
        OPEN_MENUS,
        NEW_WINDOWS,
        Limit {
            kind: NoRoute,
            tasks: "double_click_item",
            reason: "WinForms raises Click and DoubleClick only if no other window covers the point.",
        },
    ],
};

const WPF: Fixture = Fixture {
    name: "wpf",
    toolkit: "WPF",
    program: || dotnet::form("WpfForm"),
    limits: &[Limit { tasks: "combo_box ledger_fields", ..OPEN_MENUS }, OPEN_MENUS, NEW_WINDOWS],
    ..WINFORMS
};

const QT_ON_WINDOWS: Fixture = Fixture {
    name: "qt-windows",
    toolkit: "Qt",
    program: || windows_python("qt_form.py"),
    environment: &[],
    limits: &[
        Limit { tasks: "combo_box ledger_fields ledger_out_of_view", ..OPEN_MENUS },
        OPEN_MENUS,
        NEW_WINDOWS,
        Limit {
            kind: NoRoute,
            tasks: "query_reaches_hidden_rows fifty_thousand_rows scroll_into_view virtual_row",
            reason: "A Qt list publishes only the rows in view, and not how many it has. Scroll to reach the others.",
        },
    ],
    ..WINFORMS
};

const TK: Fixture = Fixture {
    name: "tk",
    toolkit: "Tk",
    program: || windows_python("tk_form.py"),
    limits: &[
        Limit { tasks: "context_menu right_click_item menu_between_commands ledger_menus", ..OPEN_MENUS },
        NEW_WINDOWS,
        Limit { kind: NoRoute, tasks: "combo_box", reason: "Tk forces a combo box's list to the front." },
        Limit {
            kind: NoRoute,
            tasks: "canvas_wheel",
            reason: "Tk gives the wheel to the window that covers the point.",
        },
    ],
    ..WIN32
};

const NEEDS_THE_POINTER: Limit = Limit {
    kind: NoRoute,
    tasks: "canvas_right_click canvas_drag right_click_item context_menu",
    reason: "On X11, a context menu takes the person's keyboard and a drag their pointer.",
};

const DIALOGS_ASK_FOR_THE_FOCUS: Limit =
    Limit { reason: "The toolkit asks for the focus for each new window, and openbox gives it.", ..NEW_WINDOWS };

const LAUNCH_RACES_THE_MANAGER: Limit = Limit {
    kind: TakesForeground,
    tasks: "launch",
    reason: "Openbox sometimes focuses a new window although it was asked not to.",
};

const GTK3: Fixture = Fixture {
    name: "gtk3",
    platform: Platform::Linux,
    toolkit: "GTK3",
    program: || python("gtk3_form.py"),
    environment: &[],
    lab: "Linux",
    limits: &[
        NEEDS_THE_POINTER,
        LAUNCH_RACES_THE_MANAGER,
        Limit {
            kind: TakesForeground,
            tasks: "file_manager web_form_without_devtools",
            reason: "It asks for the focus as it starts, and openbox gives it. The steps themselves take nothing.",
        },
    ],
};

const GTK4: Fixture = Fixture {
    name: "gtk4",
    toolkit: "GTK4",
    program: || python("gtk4_form.py"),
    // Emulated OpenGL takes seconds to start.
    environment: &[("GSK_RENDERER", "cairo"), ("GDK_DEBUG", "gl-disable")],
    limits: &[
        NEEDS_THE_POINTER,
        LAUNCH_RACES_THE_MANAGER,
        Limit {
            kind: NoRoute,
            tasks: "five_hundred_controls checkbox double_click_item menu_item \
                check_menu_item menu_opens_a_dialog canvas_click canvas_double_click canvas_wheel canvas_hover \
                escape_closes_a_dialog editing_keys",
            reason: "GTK 4.8 takes no sent keys or clicks, and offers no action on check boxes, combo boxes and menus.",
        },
        Limit {
            kind: NoRouteAtAll,
            tasks: "combo_box submenu_item",
            reason: "GTK 4.8 publishes no combo box's options, and does not mark an item that has a submenu.",
        },
        Limit {
            kind: NoRoute,
            tasks: "menu_shortcut shift_shortcut unlisted_shortcut enter_key",
            reason: "A background window takes no keys and tells no focus.",
        },
        Limit {
            kind: NoRouteAtAll,
            tasks: "scroll_into_view virtual_row",
            reason: "GTK 4 publishes only the rows of a long list that are near those in view.",
        },
        Limit { kind: NoRouteAtAll, tasks: "focus_then_type", reason: "GTK 4.8 has no call that moves the focus." },
        Limit {
            kind: Unpublished,
            tasks: "listing radio_button query_reaches_hidden_rows fifty_thousand_rows",
            reason: "GTK 4.8 publishes a radio button as a check box, and neither a combo box's option nor a list's length.",
        },
        DIALOGS_ASK_FOR_THE_FOCUS,
    ],
    ..GTK3
};

const QT: Fixture = Fixture {
    name: "qt",
    toolkit: "Qt",
    program: || python("qt_form.py"),
    // Up to 6.4, Qt publishes nothing unless it starts with this.
    environment: &[("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1")],
    limits: &[
        Limit { tasks: "canvas_right_click canvas_drag right_click_item", ..NEEDS_THE_POINTER },
        LAUNCH_RACES_THE_MANAGER,
        Limit { kind: NoRouteAtAll, tasks: "context_menu", reason: "Qt leaves an open context menu out of its tree." },
        Limit {
            kind: NoRoute,
            tasks: "canvas_wheel canvas_hover scroll_list number_of_a_recycled_row",
            reason: "Qt takes only the real wheel and pointer, and publishes no scroll bar for a list.",
        },
        Limit { kind: NoRouteAtAll, tasks: "scroll_into_view", reason: "Qt 6.4 has no call that scrolls to a row." },
        DIALOGS_ASK_FOR_THE_FOCUS,
    ],
    ..GTK3
};

const BROWSER_ASKS_FOR_THE_FOCUS: Limit = Limit {
    kind: TakesForeground,
    tasks: "launch",
    reason: "It asks for the focus as it starts, and openbox gives it. The steps themselves take nothing.",
};

const DEVTOOLS: Fixture = Fixture {
    name: "devtools",
    toolkit: "Chromium",
    program: || [python("web_form.py"), vec![need("web")]].concat(),
    environment: &[("FORM_FLAGS", "--remote-debugging-port=0")],
    lab: "Linux; Chromium with `--app`",
    limits: &[
        BROWSER_ASKS_FOR_THE_FOCUS,
        Limit {
            kind: TakesForeground,
            tasks: "new_window tabs_and_slow_navigation",
            reason: "It asks for the focus when a page opens a tab or window, and openbox gives it.",
        },
    ],
    ..GTK3
};

const CHROMIUM: Fixture = Fixture {
    name: "chromium",
    environment: &[],
    limits: &[
        BROWSER_ASKS_FOR_THE_FOCUS,
        Limit {
            kind: NoRouteAtAll,
            tasks: "menu_item submenu_item check_menu_item menu_opens_a_dialog context_menu right_click_item \
                canvas_right_click",
            reason: "A page's menu cannot be told from the browser's, which would take the keyboard. Use DevTools.",
        },
        Limit {
            kind: NoRouteAtAll,
            tasks: "canvas_drag type_long_unicode tree",
            reason: "Sent events give no drag or tab character, and no keys for a tree item. Use DevTools.",
        },
        Limit {
            kind: Unpublished,
            tasks: "fifty_thousand_rows",
            reason: "A virtual list is published without its length.",
        },
        Limit {
            kind: NoRouteAtAll,
            tasks: "frozen_application",
            reason: "The browser answers for a frozen page, so a click is sent, ends `~`, and lands once the page runs.",
        },
    ],
    ..DEVTOOLS
};

/// The system's Python, which has the system's toolkits.
pub fn python(script: &str) -> Vec<PathBuf> {
    vec!["/usr/bin/python3".into(), checkout().join("lab/fixtures/python").join(script)]
}

pub fn windows_python(script: &str) -> Vec<PathBuf> {
    vec![need("python").join("pythonw.exe"), checkout().join("lab/fixtures/python").join(script)]
}
