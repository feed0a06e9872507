//! Menus that a toolkit draws itself. Their items exist only while they are open.

use quiethand_model::{Deadline, Delivery, Element, ElementKey, ErrorKind, NamedKey, Result, Role, States};
use windows::Win32::UI::Accessibility::UIA_WindowControlTypeId;
use windows::Win32::UI::WindowsAndMessaging::WM_CANCELMODE;

use super::client::{Node, Reach};
use super::tree::{Branch, Reader};
use crate::handle::{Hwnd, post_all};
use crate::{keys, quirks};

/// More levels than any menu has.
const MOST_LEVELS: usize = 16;
const CLOSING_TIME: std::time::Duration = std::time::Duration::from_secs(1);

/// The open menus and drop-down lists of the window's thread, innermost first.
pub fn popups(of: Hwnd) -> Vec<Hwnd> {
    let thread = of.thread();
    let is_popup = |hwnd: &Hwnd| {
        hwnd.thread() == thread && hwnd.is_visible() && hwnd.floats() && !quirks::is_decoration(&hwnd.class())
    };
    Hwnd::top_level().into_iter().filter(is_popup).collect()
}

/// The items nearest to the top.
fn top_items(branches: &[Branch]) -> Vec<Element> {
    let items = |branch: &Branch| match branch.element.role {
        Role::MenuItem => vec![branch.element.clone()],
        _ => top_items(&branch.children),
    };
    branches.iter().flat_map(items).collect()
}

impl Reader {
    pub fn menu_bar(&mut self) -> Result<Vec<Element>> {
        let whole = self.whole()?;
        let bar = |role| whole.all().find(|branch| branch.element.role == role && !branch.children.is_empty());
        // WPF calls its bar a menu.
        Ok(bar(Role::MenuBar).or_else(|| bar(Role::Menu)).map(|bar| top_items(&bar.children)).unwrap_or_default())
    }

    /// What closes an open menu where no key does: the outermost item that is expanded, or else a pop-up.
    pub fn opener(&mut self) -> Result<Option<ElementKey>> {
        let whole = self.whole()?;
        let expanded = |role| whole.all().find(|it| it.element.role == role && it.element.is(States::EXPANDED));
        let holds_menu = |popup: &&Branch| {
            popup.facts.control_type == UIA_WindowControlTypeId
                && popup.children.iter().any(|it| it.element.role == Role::Menu)
        };
        let popup = || whole.all().skip(1).find(holds_menu);
        Ok(expanded(Role::MenuItem)
            .or_else(popup)
            .or_else(|| expanded(Role::ComboBox))
            .map(|opener| opener.element.key.clone()))
    }

    pub fn submenu(&mut self, parent: &Node) -> Result<Vec<Element>> {
        let item = self.one(parent)?;
        let mut items = top_items(&self.below(parent)?);
        if items.is_empty() && item.element.is(States::EXPANDED) {
            items = self.flyout(&item)?;
        }
        if items.is_empty() {
            return Err(ErrorKind::MustOpen.because("the menu has no items until it is open"));
        }
        Ok(items)
    }

    /// An open submenu that is published apart from its item, as XAML does.
    fn flyout(&mut self, item: &Branch) -> Result<Vec<Element>> {
        let trees = match popups(self.host).first() {
            Some(&popup) => self.below(&Node::of(popup, Reach::Element)?)?,
            None => self.whole()?.children,
        };
        let is_other_menu = |menu: &&Branch| {
            menu.element.role == Role::Menu && menu.all().all(|inner| inner.element.key != item.element.key)
        };
        let menus: Vec<_> = trees.iter().flat_map(Branch::all).filter(is_other_menu).collect();
        Ok(if let [menu] = menus[..] { top_items(&menu.children) } else { Vec::new() })
    }
}

/// Escape goes only to a menu's own window, so it can never close a dialog instead.
pub fn dismiss(root: Hwnd, deadline: Deadline) -> Option<Delivery> {
    let patience = deadline.min(Deadline::after(CLOSING_TIME));
    let mut delivery = None;
    // A window that only looks like a menu stays, and is asked once.
    for popup in popups(root).into_iter().take(MOST_LEVELS).filter(|popup| popup.is_visible()) {
        let holder = Hwnd::new(root.thread_state().hwndCapture).unwrap_or(popup);
        let messages = match quirks::toolkit(&popup.class()).name {
            // Its menus close when they lose the mouse, and take no keys themselves.
            quirks::WPF => vec![holder.message(WM_CANCELMODE, 0, 0)],
            _ => keys::strokes(popup, NamedKey::Escape).into(),
        };
        delivery = post_all("menu keys", messages).ok().or(delivery);
        while popup.is_visible() && !patience.has_passed() {
            root.let_run(1);
        }
    }
    delivery
}
