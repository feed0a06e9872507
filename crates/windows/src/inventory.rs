//! The top-level windows. Nothing here waits for an application.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use parking_lot::Mutex;
use quiethand_model::{Window, WindowKind};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{PCWSTR, w};

use crate::handle::{Hwnd, Process};
use crate::{quirks, tk};

/// On a window that we hid, so that any later run can list it and bring it back.
pub const HIDDEN_MARK: PCWSTR = w!("quiethand.hidden");

#[derive(Clone)]
struct Program {
    name: String,
    path: Option<PathBuf>,
    elevated: bool,
}

impl Program {
    fn of(pid: u32) -> Self {
        static OUR_LEVEL: LazyLock<Option<u32>> = LazyLock::new(|| Process::inspect(std::process::id())?.integrity());
        let process = Process::inspect(pid);
        let path = process.as_ref().and_then(Process::path);
        let name = path.as_deref().and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
        Self {
            name: name.or_else(|| Process::name_of(pid)).unwrap_or_default(),
            path,
            // A token that we may not even read belongs to somebody with more rights.
            elevated: process.and_then(|process| process.integrity()).is_none_or(|level| Some(level) > *OUR_LEVEL),
        }
    }
}

#[derive(Default)]
pub struct Inventory {
    /// By window as well as by process, because an id is reused only after its windows have gone.
    programs: Mutex<HashMap<(Hwnd, u32), Program>>,
}

impl Inventory {
    pub fn windows(&self) -> Vec<Window> {
        let front = Hwnd::foreground();
        let mut all = Hwnd::top_level();
        // Start and its like lie in a band of their own, which the enumeration may leave out.
        if let Some(front) = front.filter(|front| !all.contains(front)) {
            all.insert(0, front);
        }
        all.retain(|hwnd| hwnd.is_visible() || hwnd.property(HIDDEN_MARK).is_some());

        let mut programs = self.programs.lock();
        programs.retain(|(hwnd, _), _| all.contains(hwnd));
        let mut program = |hwnd, pid| programs.entry((hwnd, pid)).or_insert_with(|| Program::of(pid)).clone();
        let mut windows: Vec<_> = all.iter().filter_map(|&hwnd| describe(hwnd, &mut program)).collect();
        for window in &mut windows {
            window.front = front == Some(Hwnd::from(&*window));
        }
        link_owners(windows)
    }
}

fn describe(hwnd: Hwnd, program: &mut impl FnMut(Hwnd, u32) -> Program) -> Option<Window> {
    let (class, bounds) = (hwnd.class(), hwnd.frame());
    if quirks::is_decoration(&class) || bounds.width <= 1 || bounds.height <= 1 {
        return None;
    }
    let title = hwnd.title();
    let is_frame = class == quirks::STORE_FRAME_CLASS;
    let pid = if is_frame { store_core(hwnd).or(Some(hwnd).filter(|frame| !frame.is_cloaked()))? } else { hwnd }.pid();
    let Program { name: process, path, elevated } = program(hwnd, pid);
    let hidden = hwnd.is_cloaked() || !hwnd.is_visible();
    let kind = match quirks::shell_kind(&class, || process.clone()) {
        Some(WindowKind::Desktop) if hwnd.related(GW_CHILD).is_none() => return None,
        // Closed panels stay around, cloaked.
        Some(kind) => Some(kind).filter(|_| !hidden)?,
        None if hidden && (title.is_empty() || class == quirks::STORE_CORE_CLASS) => return None,
        None => kind_by_style(hwnd, &class, &title)?,
    };
    Some(Window {
        id: hwnd.id(),
        toolkit: toolkit_of(hwnd, &class),
        minimized: hwnd.is_minimized(),
        maximized: hwnd.is_maximized(),
        not_responding: hwnd.is_hung(),
        title,
        process,
        pid,
        path,
        class,
        bounds,
        kind,
        hidden,
        elevated,
        ..Window::default()
    })
}

pub fn is_elevated(hwnd: Hwnd) -> bool {
    Program::of(hwnd.pid()).elevated
}

/// The process whose window it shows, which for a Store frame is not its own.
pub fn application_pid(hwnd: Hwnd) -> u32 {
    store_core(hwnd).unwrap_or(hwnd).pid()
}

pub fn shell_kind(hwnd: Hwnd) -> Option<WindowKind> {
    quirks::shell_kind(&hwnd.class(), || Program::of(hwnd.pid()).name)
}

/// A Store frame belongs to a host process. The application's own window is its child or, while it
/// is minimized or suspended, a cloaked top-level window with the same title. Of two such, neither
/// is known to be this frame's.
pub fn store_core(frame: Hwnd) -> Option<Hwnd> {
    let is_core = |hwnd: &Hwnd| hwnd.class() == quirks::STORE_CORE_CLASS;
    let apart = || {
        let mut cores = Hwnd::top_level().into_iter().filter(is_core).filter(|core| core.title() == frame.title());
        cores.next().filter(|_| cores.next().is_none())
    };
    (frame.class() == quirks::STORE_FRAME_CLASS).then(|| frame.children().find(is_core).or_else(apart))?
}

/// Chromium may sit inside a plain window, as CEF does.
fn toolkit_of(hwnd: Hwnd, class: &str) -> &'static str {
    let name = |class: &str| quirks::toolkit(class).name;
    let is_browser = |child: Hwnd| name(&child.class()) == quirks::CHROMIUM && child.pid() == hwnd.pid();
    // It fills the window, so it is among the first children, or is their first.
    let first = std::iter::successors(hwnd.related(GW_CHILD), |child| child.related(GW_HWNDNEXT)).take(2);
    let mut nearest = first.flat_map(|child| [Some(child), child.related(GW_CHILD)]).flatten();
    match name(class) {
        quirks::WIN32 if nearest.any(is_browser) => quirks::CHROMIUM,
        name => name,
    }
}

/// `None` for overlays, shadows and the like.
fn kind_by_style(hwnd: Hwnd, class: &str, title: &str) -> Option<WindowKind> {
    let has_caption = hwnd.has_style(WS_CAPTION.0);
    let is_tool = !has_caption && hwnd.has_extended_style(WS_EX_TOOLWINDOW);
    let is_owned = hwnd.owner().is_some_and(Hwnd::is_visible);
    match class {
        quirks::MENU_CLASS => Some(WindowKind::Popup),
        quirks::DIALOG_CLASS => Some(WindowKind::Dialog),
        _ if hwnd.has_extended_style(WS_EX_TRANSPARENT | WS_EX_LAYERED) => None,
        _ if !has_caption && hwnd.has_extended_style(WS_EX_TOPMOST) && (is_tool || is_owned) => Some(WindowKind::Popup),
        _ if hwnd.floats() => Some(WindowKind::Popup),
        _ if is_tool && title.is_empty() => None,
        _ if is_owned => Some(WindowKind::Dialog),
        _ => Some(WindowKind::Normal),
    }
}

fn link_owners(windows: Vec<Window>) -> Vec<Window> {
    let mut linked: Vec<Window> = Vec::with_capacity(windows.len());
    for (index, window) in windows.iter().enumerate() {
        let owner = owner_of(window, &windows[index + 1..], &windows);
        let mut window = Window { owner: owner.map(|owner| owner.id), ..window.clone() };
        if window.kind != WindowKind::Popup {
            // Of a disabled owner's windows, the palettes lie behind the dialog that disabled it.
            let is_first = !linked.iter().any(|above| above.modal && above.owner == window.owner);
            window.modal =
                is_first && owner.is_some_and(|owner| !Hwnd::from(owner).is_enabled() || tk::is_modal(&window));
        }
        window.kind = match window.kind {
            WindowKind::Normal if window.modal => WindowKind::Dialog,
            // Something like a desktop widget, or the menu of a tray icon.
            WindowKind::Popup if owner.is_none() && window.title.is_empty() && window.class != quirks::MENU_CLASS => {
                continue;
            }
            WindowKind::Popup if owner.is_none() => WindowKind::Normal,
            kind => kind,
        };
        linked.push(window);
    }
    linked
}

/// Menus and task-modal dialogs have no owner of their own, and some toolkits give a hidden one.
fn owner_of<'a>(window: &Window, behind: &'a [Window], all: &'a [Window]) -> Option<&'a Window> {
    let hwnd = Hwnd::from(window);
    let listed = |wanted: Hwnd| all.iter().find(|other| other.id == wanted.root().id() && other.id != window.id);
    let mut kin =
        behind.iter().filter(|other| other.kind != WindowKind::Popup && Hwnd::from(*other).thread() == hwnd.thread());
    match window.kind {
        WindowKind::Popup => {
            let menu_owner = Hwnd::new(hwnd.thread_state().hwndMenuOwner);
            menu_owner.and_then(listed).or_else(|| hwnd.owner().and_then(listed)).or_else(|| kin.next())
        }
        WindowKind::Normal | WindowKind::Dialog => hwnd.owner().and_then(listed).or_else(|| {
            let is_blocked = |other: &&Window| {
                !Hwnd::from(*other).is_enabled()
                    && !all.iter().any(|dialog| Hwnd::from(dialog).owner() == Some(Hwnd::from(*other)))
            };
            kin.find(is_blocked).filter(|_| hwnd.is_enabled())
        }),
        _ => None,
    }
}
