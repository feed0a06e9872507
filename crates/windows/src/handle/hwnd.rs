//! What Windows knows about a window without asking its application, so none of it can hang.

use std::iter::successors;

use quiethand_model::{Point, Rect, Window, WindowId, limits};
use windows::Win32::Foundation::{HANDLE, HWND, LPARAM, POINT, RECT};
use windows::Win32::Graphics::Dwm::{
    DWMWA_CLOAKED, DWMWA_EXTENDED_FRAME_BOUNDS, DWMWINDOWATTRIBUTE, DwmGetWindowAttribute,
};
use windows::Win32::Graphics::Gdi::MapWindowPoints;
use windows::Win32::System::Console::GetConsoleWindow;
use windows::Win32::System::SystemServices::SS_NOTIFY;
use windows::Win32::UI::Input::KeyboardAndMouse::EnableWindow;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{BOOL, PCWSTR};

use crate::quirks;

/// Any value is safe to use: Windows checks it on every call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hwnd(pub u32);

impl From<&Window> for Hwnd {
    fn from(window: &Window) -> Self {
        Self(window.id.0 as u32)
    }
}

pub fn rect_from(rect: RECT) -> Rect {
    let (width, height) = (rect.right.saturating_sub(rect.left), rect.bottom.saturating_sub(rect.top));
    Rect { x: rect.left, y: rect.top, width, height }
}

fn text_from(read: impl FnOnce(&mut [u16]) -> usize) -> String {
    let mut units = [0; 512];
    let length = read(&mut units);
    String::from_utf16_lossy(&units[..length.min(units.len())])
}

impl Hwnd {
    /// `None` for the null handle. Only the low 32 bits of a window handle are significant.
    pub fn new(raw: HWND) -> Option<Self> {
        Self::from_bits(raw.0 as isize)
    }

    pub fn from_bits(bits: isize) -> Option<Self> {
        Some(Self(bits as u32)).filter(|hwnd| hwnd.0 != 0)
    }

    pub fn bits(self) -> isize {
        self.0 as i32 as isize
    }

    pub fn raw(self) -> HWND {
        HWND(self.bits() as _)
    }

    pub fn id(self) -> WindowId {
        WindowId(self.0.into())
    }

    pub fn foreground() -> Option<Self> {
        // SAFETY: takes no arguments.
        Self::new(unsafe { GetForegroundWindow() }).filter(|front| !front.is_desktop())
    }

    pub fn console() -> Option<Self> {
        // SAFETY: takes no arguments.
        Self::new(unsafe { GetConsoleWindow() })
    }

    /// The parent of all top-level windows.
    fn is_desktop(self) -> bool {
        // SAFETY: takes no arguments.
        Self::new(unsafe { GetDesktopWindow() }) == Some(self)
    }

    /// Front to back.
    pub fn top_level() -> Vec<Self> {
        // SAFETY: the callback gets the pointer that it expects.
        Self::collected(|callback, found| drop(unsafe { EnumWindows(callback, found) }))
    }

    /// Its top-level windows. Thread 0 has none.
    pub fn of_thread(thread: u32) -> Vec<Self> {
        Self::collected(|callback, found| {
            // SAFETY: the callback gets the pointer that it expects.
            _ = (thread != 0).then(|| unsafe { EnumThreadWindows(thread, callback, found) })
        })
    }

    fn collected(enumerate: impl FnOnce(WNDENUMPROC, LPARAM)) -> Vec<Self> {
        unsafe extern "system" fn collect(raw: HWND, found: LPARAM) -> BOOL {
            // SAFETY: `found` is the vector below, which outlives the enumeration.
            unsafe { &mut *(found.0 as *mut Vec<Hwnd>) }.extend(Hwnd::new(raw));
            true.into()
        }
        let mut found = Vec::new();
        enumerate(Some(collect), LPARAM(&raw mut found as isize));
        found
    }

    /// In tab order.
    pub fn children(self) -> impl Iterator<Item = Self> {
        // A window that is restacked during the walk can make the chain circular, and one that is destroyed ends it.
        let chain = || {
            Vec::from_iter(
                successors(self.related(GW_CHILD), |child| child.related(GW_HWNDNEXT)).take(limits::ELEMENTS),
            )
        };
        let children = chain();
        if children.last().is_some_and(|last| !last.exists()) { chain() } else { children }.into_iter()
    }

    pub fn related(self, relation: GET_WINDOW_CMD) -> Option<Self> {
        // SAFETY: takes no pointers.
        unsafe { GetWindow(self.raw(), relation) }.ok().and_then(Self::new)
    }

    pub fn descendants(self) -> Vec<Self> {
        self.children().flat_map(|child| [child].into_iter().chain(child.descendants())).collect()
    }

    /// Of a top-level window: the nearest that shows above it, apart from those of its own thread.
    pub fn next_above(self) -> Option<Self> {
        let above = successors(self.related(GW_HWNDPREV), |hwnd| hwnd.related(GW_HWNDPREV));
        above.take(limits::ELEMENTS).find(|other| other.is_visible() && other.thread() != self.thread())
    }

    pub fn owner(self) -> Option<Self> {
        self.related(GW_OWNER)
    }

    /// `None` for a top-level window.
    pub fn parent(self) -> Option<Self> {
        self.ancestor(GA_PARENT).filter(|parent| !parent.is_desktop())
    }

    /// The top-level window that it is, or is in.
    pub fn root(self) -> Self {
        self.ancestor(GA_ROOT).unwrap_or(self)
    }

    fn ancestor(self, which: GET_ANCESTOR_FLAGS) -> Option<Self> {
        // SAFETY: takes no pointers.
        Self::new(unsafe { GetAncestor(self.raw(), which) })
    }

    /// Itself, its parent, and so on up to the top-level window.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |hwnd| hwnd.parent()).take(limits::DEPTH.into())
    }

    fn test(self, predicate: unsafe fn(HWND) -> BOOL) -> bool {
        // SAFETY: each predicate takes only the handle.
        unsafe { predicate(self.raw()) }.as_bool()
    }

    pub fn exists(self) -> bool {
        self.thread() != 0
    }

    /// It and all its parents are shown, though perhaps covered.
    pub fn is_visible(self) -> bool {
        self.test(IsWindowVisible)
    }

    pub fn is_minimized(self) -> bool {
        self.test(IsIconic)
    }

    pub fn is_maximized(self) -> bool {
        self.test(IsZoomed)
    }

    pub fn is_hung(self) -> bool {
        self.test(IsHungAppWindow)
    }

    /// Of a top-level window: whether it is a menu or a drop-down list, by its looks.
    pub fn floats(self) -> bool {
        !self.has_style(WS_CAPTION.0) && self.has_extended_style(WS_EX_TOPMOST) && self.title().is_empty()
            || quirks::is_popup(&self.class())
    }

    /// Whether it is a menu or list of a known kind, shown or not. Those are placed anew each time that they open.
    pub fn is_menu(self) -> bool {
        if !self.has_style(WS_POPUP.0) {
            return false;
        }
        let class = self.class();
        match quirks::toolkit(&class).name {
            quirks::WINFORMS => self.has_class_style(CS_SAVEBITS) && !quirks::is_decoration(&class),
            quirks::WPF => self.has_extended_style(WS_EX_NOACTIVATE) && self.floats(),
            _ => class == quirks::MENU_CLASS || quirks::is_popup(&class),
        }
    }

    pub fn is_enabled(self) -> bool {
        !self.has_style(WS_DISABLED.0)
    }

    pub fn is_cloaked(self) -> bool {
        self.compositor_attribute::<u32>(DWMWA_CLOAKED).is_some_and(|reasons| reasons != 0)
    }

    fn long(self, index: WINDOW_LONG_PTR_INDEX) -> u32 {
        // SAFETY: takes no pointers.
        unsafe { GetWindowLongW(self.raw(), index) as u32 }
    }

    pub fn style(self) -> u32 {
        self.long(GWL_STYLE)
    }

    pub fn has_style(self, bits: u32) -> bool {
        self.style() & bits == bits
    }

    pub fn has_extended_style(self, style: WINDOW_EX_STYLE) -> bool {
        WINDOW_EX_STYLE(self.long(GWL_EXSTYLE)).contains(style)
    }

    pub fn has_class_style(self, style: WNDCLASS_STYLES) -> bool {
        // SAFETY: takes no pointers.
        WNDCLASS_STYLES(unsafe { GetClassLongW(self.raw(), GCL_STYLE) }).contains(style)
    }

    /// The position of its vertical scroll bar.
    pub fn scroll_position(self) -> i32 {
        // SAFETY: takes no pointers.
        unsafe { GetScrollPos(self.raw(), SB_VERT) }
    }

    pub fn control_id(self) -> u32 {
        self.long(GWL_ID)
    }

    pub fn class(self) -> String {
        // SAFETY: the call is given the buffer's length.
        text_from(|units| unsafe { GetClassNameW(self.raw(), units) } as usize)
    }

    /// The system class that a superclassed control was derived from, or else its own.
    pub fn base_class(self) -> String {
        // SAFETY: the call is given the buffer's length.
        text_from(|units| unsafe { RealGetWindowClassW(self.raw(), units) } as usize)
    }

    pub fn title(self) -> String {
        // SAFETY: the call is given the buffer's length.
        text_from(|units| unsafe { InternalGetWindowText(self.raw(), units) } as usize)
    }

    /// A named number that every process can see, and that ends with the window.
    pub fn property(self, name: PCWSTR) -> Option<usize> {
        // SAFETY: names are string constants.
        Some(unsafe { GetPropW(self.raw(), name) }.0 as usize).filter(|&value| value != 0)
    }

    pub fn set_property(self, name: PCWSTR, value: Option<usize>) -> windows::core::Result<()> {
        // SAFETY: names are string constants, and the stored value is never used as a handle.
        unsafe {
            match value {
                Some(value) => SetPropW(self.raw(), name, Some(HANDLE(value as _))),
                None => RemovePropW(self.raw(), name).map(drop),
            }
        }
    }

    /// Waits for the window's application, with no deadline.
    pub fn set_enabled(self, enabled: bool) {
        // SAFETY: takes no pointers. The result is the state before.
        let _ = unsafe { EnableWindow(self.raw(), enabled) };
    }

    /// Queues a change of place or stacking, which activates nothing.
    pub fn reposition(self, after: Option<HWND>, place: Option<Rect>) -> windows::core::Result<()> {
        let mut flags = SWP_NOACTIVATE | SWP_NOOWNERZORDER | SWP_ASYNCWINDOWPOS;
        if after.is_none() {
            flags |= SWP_NOZORDER;
        }
        if place.is_none() {
            flags |= SWP_NOMOVE | SWP_NOSIZE;
        }
        let Rect { x, y, width, height } = place.unwrap_or_default();
        // SAFETY: takes no pointers.
        unsafe { SetWindowPos(self.raw(), after, x, y, width, height, flags) }
    }

    /// Waits for the window's application, with no deadline.
    pub fn move_now(self, to: Point) {
        let flags = SWP_NOACTIVATE | SWP_NOZORDER | SWP_NOSIZE;
        // SAFETY: takes no pointers.
        let _ = unsafe { SetWindowPos(self.raw(), None, to.x, to.y, 0, 0, flags) };
    }

    /// Queues showing it in its old place among the windows, which no show command does.
    pub fn reveal(self) -> windows::core::Result<()> {
        let flags = SWP_SHOWWINDOW | SWP_NOACTIVATE | SWP_NOZORDER | SWP_NOMOVE | SWP_NOSIZE | SWP_ASYNCWINDOWPOS;
        // SAFETY: takes no pointers.
        unsafe { SetWindowPos(self.raw(), None, 0, 0, 0, 0, flags) }
    }

    /// Queues a change of its show state.
    pub fn show(self, command: SHOW_WINDOW_CMD) -> windows::core::Result<()> {
        // SAFETY: takes no pointers.
        unsafe { ShowWindowAsync(self.raw(), command) }.ok()
    }

    /// The top-level window that a click at a point of the screen would reach.
    pub fn at(point: Point) -> Option<Self> {
        // SAFETY: takes no pointers.
        Self::new(unsafe { WindowFromPoint(POINT { x: point.x, y: point.y }) }).map(Self::root)
    }

    /// 0 once it is gone.
    pub fn thread(self) -> u32 {
        // SAFETY: takes no pointers.
        unsafe { GetWindowThreadProcessId(self.raw(), None) }
    }

    pub fn pid(self) -> u32 {
        let mut pid = 0;
        // SAFETY: `pid` outlives the call.
        unsafe { GetWindowThreadProcessId(self.raw(), Some(&mut pid)) };
        pid
    }

    /// The focus, capture and menu state of its thread.
    pub fn thread_state(self) -> GUITHREADINFO {
        let mut state = GUITHREADINFO { cbSize: size_of::<GUITHREADINFO>() as u32, ..Default::default() };
        // Thread 0 would mean the foreground thread.
        if let thread @ 1.. = self.thread() {
            // SAFETY: `state` gives its size. A failure leaves it empty, which is the right answer.
            let _ = unsafe { GetGUIThreadInfo(thread, &mut state) };
        }
        state
    }

    /// On the screen, with any invisible resize border.
    pub fn rect(self) -> Rect {
        let mut rect = RECT::default();
        // SAFETY: `rect` outlives the call. A failure leaves it empty.
        let _ = unsafe { GetWindowRect(self.raw(), &mut rect) };
        rect_from(rect)
    }

    /// What is seen of a top-level window, on the screen.
    pub fn frame(self) -> Rect {
        let frame = self.compositor_attribute(DWMWA_EXTENDED_FRAME_BOUNDS).map(rect_from);
        frame.filter(|frame| !frame.is_empty()).unwrap_or_else(|| self.rect())
    }

    /// The client area, on the screen.
    pub fn client(self) -> Rect {
        let mut rect = RECT::default();
        // SAFETY: `rect` outlives the call. A failure leaves it empty.
        let _ = unsafe { GetClientRect(self.raw(), &mut rect) };
        // Mapping two points at once keeps left and right in order in a mirrored window.
        let mut corners = [POINT::default(), POINT { x: rect.right, y: rect.bottom }];
        // SAFETY: the call is given the array's length.
        unsafe { MapWindowPoints(Some(self.raw()), None, &mut corners) };
        rect_from(RECT { left: corners[0].x, top: corners[0].y, right: corners[1].x, bottom: corners[1].y })
    }

    /// The innermost visible window at a point of the screen, whatever other top-level windows cover it.
    pub fn descendant_at(self, point: Point) -> Self {
        let inner = |parent: &Self| {
            let under: Vec<_> =
                parent.children().filter(|child| child.rect().contains(point) && child.is_visible()).collect();
            let area = |child: &&Self| i64::from(child.rect().width) * i64::from(child.rect().height);
            under.iter().find(|child| !child.may_frame_siblings()).or_else(|| under.iter().min_by_key(area)).copied()
        };
        successors(Some(self), inner).last().unwrap_or(self)
    }

    /// A group box, a tab control or a static frame lies over or under what it surrounds.
    fn may_frame_siblings(self) -> bool {
        let class = self.class().to_ascii_lowercase();
        let is_group = class.contains("button") && self.style() as i32 & BS_TYPEMASK == BS_GROUPBOX;
        let is_frame = class.contains("static") && !self.has_style(SS_NOTIFY.0);
        is_group || is_frame || ["tabcontrol", "groupbox"].iter().any(|part| class.contains(part))
    }

    fn compositor_attribute<T: Default>(self, attribute: DWMWINDOWATTRIBUTE) -> Option<T> {
        let mut value = T::default();
        // SAFETY: the call is given the size of `value`, which is a number or a RECT.
        unsafe { DwmGetWindowAttribute(self.raw(), attribute, (&raw mut value).cast(), size_of::<T>() as u32) }.ok()?;
        Some(value)
    }
}
