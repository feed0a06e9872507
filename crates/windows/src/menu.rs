//! Menu bars and open pop-up menus.
//!
//! A bar's command is posted without opening anything. A pop-up may return its choice instead of
//! sending a command, so its item is reached with the arrow keys.

use quiethand_model::{Action, Deadline, Delivery, Element, Error, ErrorKind, NamedKey, Result, Role, States, Window};
use windows::Win32::UI::WindowsAndMessaging::*;

use crate::handle::{HANDLER_PATIENCE, Hmenu, Hwnd, MenuItem, post_all};
use crate::key::Key;
use crate::{caption, error, keys, quirks, tk};

/// More levels than any menu has.
const MOST_LEVELS: usize = 16;

pub struct Menu<'a> {
    window: &'a Window,
    root: Hmenu,
    deadline: Deadline,
}

/// A menu as it would open. Applications undo what they added to it when they hear that it closed,
/// which they do when this is dropped.
struct Level {
    menu: Hmenu,
    /// An item on the way to it is disabled.
    out_of_reach: bool,
    owner: Hwnd,
    announced: Vec<Hmenu>,
}

impl Drop for Level {
    fn drop(&mut self) {
        for menu in self.announced.iter().rev() {
            self.owner.send(WM_UNINITMENUPOPUP, menu.bits() as usize, 0, Deadline::after(HANDLER_PATIENCE)).ok();
        }
    }
}

fn is_disabled(item: &MenuItem) -> bool {
    item.state.0 & MFS_DISABLED.0 != 0
}

impl<'a> Menu<'a> {
    /// The window's bar, or the menu that it is.
    pub fn of(window: &'a Window, deadline: Deadline) -> Result<Option<Self>> {
        let hwnd = Hwnd::from(window);
        let root = match window.class.as_str() {
            quirks::MENU_CLASS => Hmenu::from_bits(hwnd.send(MN_GETHMENU, 0, 0, deadline)?),
            _ => Hmenu::bar_of(hwnd),
        };
        Ok(root.map(|root| Self { window, root, deadline }))
    }

    fn hwnd(&self) -> Hwnd {
        self.window.into()
    }

    fn is_popup(&self) -> bool {
        self.window.class == quirks::MENU_CLASS
    }

    fn owner(&self) -> Hwnd {
        Hwnd::new(self.hwnd().thread_state().hwndMenuOwner).filter(|_| self.is_popup()).unwrap_or(self.hwnd())
    }

    /// The menu at the end of `path`. Applications fill a menu and set its states when they are
    /// told that it is about to open.
    fn level(&self, path: &[u32]) -> Result<Level> {
        let (owner, deadline) = (self.owner(), self.deadline);
        if !path.is_empty() && !self.is_popup() {
            owner.send(WM_INITMENU, self.root.bits() as usize, 0, deadline)?;
        }
        let mut level = Level { menu: self.root, out_of_reach: false, owner, announced: Vec::new() };
        for &position in path {
            let item = level.menu.item(position)?;
            level.menu = item.submenu.ok_or_else(error::gone)?;
            level.out_of_reach |= is_disabled(&item);
            if !item.state.contains(MFS_HILITE) {
                owner.send(WM_INITMENUPOPUP, level.menu.bits() as usize, position as isize, deadline)?;
                level.announced.push(level.menu);
            }
        }
        Ok(level)
    }

    /// The menu itself, then its top level.
    pub fn tree(&self) -> Result<Vec<Element>> {
        let items = self.items(&[])?.into_iter().map(|item| Element { depth: 1, ..item });
        Ok([self.element(&[])?].into_iter().chain(items).collect())
    }

    pub fn items(&self, path: &[u32]) -> Result<Vec<Element>> {
        let level = self.level(path)?;
        let menu = level.menu;
        let mut items = Vec::new();
        for position in 0..menu.count()? {
            let item = menu.item(position)?;
            if !item.kind.contains(MFT_SEPARATOR) {
                items.push(self.describe(&[path, &[position]].concat(), &item));
            }
        }
        Ok(items)
    }

    pub fn element(&self, path: &[u32]) -> Result<Element> {
        let Some((&position, above)) = path.split_last() else {
            let role = if self.is_popup() { Role::Menu } else { Role::MenuBar };
            return Ok(Element { key: Key::Menu(Vec::new()).into(), role, ..Element::default() });
        };
        Ok(self.describe(path, &self.level(above)?.menu.item(position)?))
    }

    fn describe(&self, path: &[u32], item: &MenuItem) -> Element {
        let mut element = Element { key: Key::Menu(path.to_vec()).into(), role: Role::MenuItem, ..Element::default() };
        let drawn = item.kind.contains(MFT_OWNERDRAW).then(|| tk::menu_text(self.owner(), item.data)).flatten();
        caption::apply_with_shortcut(&mut element, drawn.as_ref().unwrap_or(&item.text));
        if let [position] = *path {
            let corner = self.window.bounds;
            element.bounds = self.root.item_rect(self.hwnd(), position).map(|rect| rect.moved_by(-corner.x, -corner.y));
        }
        element.states.set(States::DISABLED, is_disabled(item));
        element.states.set(States::CHECKED | States::CHECKABLE, item.state.contains(MFS_CHECKED));
        element.states.set(States::EXPANDABLE, item.submenu.is_some());
        element
    }

    pub fn deliver(&self, path: &[u32], action: &Action) -> Result<Delivery> {
        let (&position, above) =
            path.split_last().ok_or_else(|| error::unsupported("a menu as a whole; name an item"))?;
        let level = self.level(above)?;
        let (menu, item) = (level.menu, level.menu.item(position)?);
        if level.out_of_reach || is_disabled(&item) {
            return Err(ErrorKind::Denied.because("the menu item is disabled"));
        }
        // A menu closes before its command arrives.
        drop(level);
        match (action, item.submenu) {
            (Action::Click | Action::Select | Action::SetExpanded(true), Some(_)) if self.is_popup() => {
                self.choose(path)
            }
            (Action::Click | Action::Select | Action::SetChecked(_), None) if self.is_popup() => self.choose(path),
            (Action::Click | Action::Select | Action::SetChecked(_), None) if self.root.notifies_by_position() => {
                post_all("WM_MENUCOMMAND", [self.owner().message(WM_MENUCOMMAND, position as usize, menu.bits())])
            }
            (Action::Click | Action::Select | Action::SetChecked(_), None) => {
                post_all("WM_COMMAND", [self.owner().message(WM_COMMAND, (item.command & 0xFFFF) as usize, 0)])
            }
            (_, Some(_)) => Err(error::unsupported("opening a menu; run its item with a menu step and the whole path")),
            (_, None) => Err(error::unsupported("that action on a menu item")),
        }
    }

    /// One key is on its way at a time, so Enter meets the item that was seen to be highlighted.
    fn choose(&self, path: &[u32]) -> Result<Delivery> {
        let enter = || post_all("menu keys", keys::strokes(self.hwnd(), NamedKey::Enter).into_iter().take(1));
        let (mut menu, mut current) = (self.root, highlighted(self.root)?);
        for (level, &wanted) in path.iter().enumerate() {
            if level > 0 {
                // It opens the submenu, and highlights the first item there.
                enter()?;
                menu = menu.item(path[level - 1])?.submenu.ok_or_else(error::gone)?;
                current = Some(self.await_move(menu, None)?);
            }
            for _ in 0..menu.count()? {
                if current == Some(wanted) {
                    break;
                }
                let arrow = if current > Some(wanted) { NamedKey::Up } else { NamedKey::Down };
                post_all("menu keys", keys::strokes(self.hwnd(), arrow))?;
                current = Some(self.await_move(menu, current)?);
            }
            if highlighted(menu)? != Some(wanted) {
                return Err(ignores_keys());
            }
        }
        enter()
    }

    /// In the middle of a move, no item is highlighted.
    fn await_move(&self, menu: Hmenu, from: Option<u32>) -> Result<u32> {
        loop {
            match highlighted(menu)? {
                Some(now) if Some(now) != from => return Ok(now),
                _ if self.deadline.has_passed() || !self.hwnd().exists() => return Err(ignores_keys()),
                _ => self.hwnd().let_run(1),
            };
        }
    }
}

fn highlighted(menu: Hmenu) -> Result<Option<u32>> {
    Ok((0..menu.count()?).find(|&position| menu.item(position).is_ok_and(|item| item.state.contains(MFS_HILITE))))
}

fn ignores_keys() -> Error {
    error::unsupported("this menu's item: the menu does not follow the arrow keys")
}

pub fn is_open(hwnd: Hwnd) -> bool {
    hwnd.thread_state().flags.contains(GUI_INMENUMODE)
}

/// Escape goes only to a menu's own window, so it can never close a dialog instead.
pub fn dismiss(hwnd: Hwnd) -> Result<Delivery> {
    let (thread, owner) = (hwnd.thread(), Hwnd::new(hwnd.thread_state().hwndMenuOwner));
    let is_menu = |open: &Hwnd| open.thread() == thread && open.is_visible() && open.class() == quirks::MENU_CLASS;
    for open in Hwnd::top_level().into_iter().filter(is_menu).take(MOST_LEVELS) {
        post_all("menu keys", keys::strokes(open, NamedKey::Escape).into_iter().take(1))?;
    }
    // The last Escape leaves a bar's title selected.
    post_all("menu keys", owner.filter(|&owner| is_open(owner)).map(|owner| owner.message(WM_CANCELMODE, 0, 0)))
}
