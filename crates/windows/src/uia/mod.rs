//! Whatever is no standard control, read and driven through UI Automation.
//!
//! Nothing here loads UI Automation until a window turns out to have a provider.

mod actions;
mod captured;
mod checking;
mod client;
mod clipping;
mod combo;
mod error;
mod events;
mod facts;
mod grid;
mod input;
mod items;
mod meaning;
mod menus;
mod registry;
mod revealing;
mod rousing;
mod scrolling;
mod text;
mod tidying;
mod tree;
mod typing;
mod value;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use quiethand_model::{Action, Deadline, Delivery, Element, ElementKey, Request, Result, Role, Waker, Window, limits};
use windows::Win32::UI::Accessibility::UiaRootObjectId;
use windows::Win32::UI::WindowsAndMessaging::{OBJID_CLIENT, WM_GETOBJECT};

use self::actions::Actor;
use self::client::{Node, Reach};
use self::registry::Registry;
pub use self::registry::identity;
use self::tree::{Branch, Reader};
use crate::error::gone;
use crate::handle::{Hwnd, Monitor};
use crate::quirks::{self, Mouse};
use crate::{inventory, worker};

/// A long search stops this much before its deadline, so that it can say how far it got.
const MARGIN: Duration = Duration::from_millis(150);

/// A window that is still starting says that it has no provider, so that answer is not kept for longer.
const DOUBT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Uia {
    registry: Arc<Registry>,
    /// Whether a window of no known toolkit has a provider, and when it said so. A yes leaves a
    /// reference behind in its application, so it is asked for once.
    answers: Mutex<HashMap<(Hwnd, u32), (bool, Instant)>>,
}

/// Whether a read goes into web pages.
#[derive(Clone, Copy, PartialEq)]
pub enum Pages {
    Read,
    Skipped,
}

pub enum Part {
    Element(Element),
    /// A standard control, with what its provider says of it.
    Control(Hwnd, Element),
}

/// What one window's provider publishes, with depths from 0.
#[derive(Default)]
pub struct Subtree {
    pub parts: Vec<Part>,
    /// The child windows that it accounts for.
    pub windows: Vec<Hwnd>,
    pub gap: Option<String>,
}

impl Subtree {
    fn add(&mut self, branch: Branch, depth: u16) {
        let Branch { element, facts, control, children, .. } = branch;
        self.windows.extend(facts.hwnd);
        if meaning::is_leaf(element.role) {
            self.windows.extend(facts.hwnd.into_iter().flat_map(Hwnd::descendants));
        }
        let element = Element { depth, ..element };
        self.parts.push(match facts.hwnd.filter(|_| control.is_some()) {
            Some(hwnd) => Part::Control(hwnd, element),
            None => Part::Element(element),
        });
        children.into_iter().for_each(|child| self.add(child, depth + 1));
    }
}

/// A standard control's own element, with the name and id that only its provider knows.
pub fn named(element: Element, published: &Element) -> Element {
    let name = if element.name.is_empty() { published.name.clone() } else { element.name };
    Element { name, automation_id: published.automation_id.clone(), ..element }
}

impl Uia {
    fn hosts(&self, hwnd: Hwnd, deadline: Deadline) -> Result<bool> {
        let (class, id) = (hwnd.class(), (hwnd, hwnd.thread()));
        let toolkit = quirks::toolkit(&class);
        if toolkit.publishes || toolkit.name != quirks::WIN32 || class.starts_with('#') {
            return Ok(toolkit.publishes);
        }
        if let Some(&(known, asked)) = self.answers.lock().get(&id)
            && (known || asked.elapsed() < DOUBT)
        {
            return Ok(known);
        }
        // UI Automation also carries what a window offers through Active Accessibility.
        let offers = |object: i32| hwnd.send(WM_GETOBJECT, 0, object as isize, deadline).map(|answer| answer != 0);
        let answer = offers(UiaRootObjectId)? || offers(OBJID_CLIENT.0)?;
        let mut answers = self.answers.lock();
        if answers.len() >= limits::ELEMENTS {
            answers.retain(|(hwnd, _), _| hwnd.exists());
        }
        answers.insert(id, (answer, Instant::now()));
        Ok(answer)
    }

    fn reader(&self, window: &Window, host: Hwnd, deadline: Deadline) -> Reader {
        Reader {
            host,
            toolkit: quirks::toolkit(&host.class()),
            frame: window.bounds,
            scale: Monitor::of(host).display().scale,
            deadline,
            registry: self.registry.clone(),
            budget: limits::ELEMENTS,
            pages: Pages::Read,
            controls: Vec::new(),
            has_left_out: false,
        }
    }

    /// Reads the element of this key on a worker.
    fn with<T: Send + 'static>(
        &self,
        window: &Window,
        key: &ElementKey,
        deadline: Deadline,
        read: impl FnOnce(&mut Reader, &Node) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        Hwnd::from(window).probe(deadline)?;
        // Handles are reused, and a pop-up belongs to its owner's thread.
        let belongs = |host: &Hwnd| host.root() == window.into() || host.pid() == window.pid;
        let (mut reader, key) =
            (self.reader(window, registry::host(key).filter(belongs).ok_or_else(gone)?, deadline), key.clone());
        worker::within(deadline, move || reader.find(&key).and_then(|node| read(&mut reader, &node)))
    }

    /// The window whose provider speaks for a top-level window as a whole.
    fn main_host(&self, window: &Window, deadline: Deadline) -> Result<Option<Hwnd>> {
        let host = inventory::store_core(window.into()).unwrap_or(window.into());
        Ok(self.hosts(host, deadline)?.then_some(host))
    }

    /// `None` if the window has no provider. A top-level window is not itself among the parts.
    pub fn subtree(&self, window: &Window, hwnd: Hwnd, pages: Pages, deadline: Deadline) -> Result<Option<Subtree>> {
        let is_root = hwnd == window.into();
        let host =
            if is_root { self.main_host(window, deadline)? } else { self.hosts(hwnd, deadline)?.then_some(hwnd) };
        let Some(host) = host else { return Ok(None) };
        let (mut reader, pid) = (self.reader(window, host, deadline), window.pid);
        let wants_pages = is_root && reader.toolkit.name == quirks::CHROMIUM && pages == Pages::Read;
        // What is left of a page that was put away is out of date.
        let has_no_pages = wants_pages && !rousing::rouse_pages(host, deadline);
        if reader.toolkit.name == quirks::CHROMIUM && (has_no_pages || pages == Pages::Skipped) {
            reader.pages = Pages::Skipped;
        }
        worker::within(deadline, move || {
            if is_root && reader.toolkit.name == quirks::UWP {
                rousing::resume(pid);
            }
            let whole = reader.whole()?;
            let has_page = whole.all().any(|branch| branch.element.role == Role::Document);
            let gap = match reader.toolkit.name {
                _ if reader.budget == 0 => {
                    Some("the window has more elements than are read; use an image for the rest")
                }
                _ if reader.has_left_out && host.root().is_minimized() => {
                    Some("a minimized window does not tell all that it holds; restore it")
                }
                _ if has_no_pages => Some(
                    "Chromium does not update a page that is wholly covered; `launch` it again with restart and devtools",
                ),
                _ if wants_pages && !has_page => Some("Chromium is still publishing its page; look again"),
                quirks::UWP if is_root && whole.children.is_empty() => Some("the application is waking up; look again"),
                _ => None,
            };
            let mut subtree = Subtree { gap: gap.map(Into::into), windows: vec![host], ..Subtree::default() };
            let top = if is_root { whole.children } else { vec![whole] };
            top.into_iter().for_each(|branch| subtree.add(branch, 0));
            Ok(Some(subtree))
        })
    }

    /// What a standard control's provider says of it.
    pub fn describe(&self, window: &Window, hwnd: Hwnd, deadline: Deadline) -> Result<Element> {
        let reader = self.reader(window, hwnd, deadline);
        worker::within(deadline, move || {
            reader
                .leaf(Node::of(hwnd, Reach::Element)?, limits::TREE_TEXT)
                .map(|branch| branch.element)
                .ok_or_else(gone)
        })
    }

    pub fn element(&self, window: &Window, key: &ElementKey, deadline: Deadline) -> Result<Element> {
        let element =
            self.with(window, key, deadline, |reader, node| reader.item(node).map(|branch| reader.placed(branch)))?;
        Some(element).filter(|element| element.key == *key).ok_or_else(gone)
    }

    pub fn items(
        &self,
        window: &Window,
        key: &ElementKey,
        text: &str,
        limit: usize,
        deadline: Deadline,
    ) -> Result<Vec<Element>> {
        let text = text.to_owned();
        self.with(window, key, deadline, move |reader, node| reader.items(node, &text, limit))
    }

    /// A plain frame may keep its menu in an island, as Notepad does.
    fn menu_hosts(&self, window: &Window, deadline: Deadline) -> Result<impl Iterator<Item = Hwnd> + use<>> {
        let root = Hwnd::from(window);
        let is_island = |hwnd: &Hwnd| hwnd.is_visible() && quirks::toolkit(&hwnd.class()).mouse == Mouse::Ignored;
        let islands = std::iter::once_with(move || root.descendants().into_iter().filter(is_island)).flatten();
        Ok(self.main_host(window, deadline)?.into_iter().chain(islands))
    }

    pub fn menu(&self, window: &Window, parent: Option<&Element>, deadline: Deadline) -> Result<Vec<Element>> {
        if let Some(parent) = parent {
            return self.with(window, &parent.key, deadline, Reader::submenu);
        }
        Hwnd::from(window).probe(deadline)?;
        for host in self.menu_hosts(window, deadline)? {
            let mut reader = self.reader(window, host, deadline);
            let items = worker::within(deadline, move || reader.menu_bar())?;
            if !items.is_empty() {
                return Ok(items);
            }
        }
        Ok(Vec::new())
    }

    pub fn selection(&self, window: &Window, key: &ElementKey, deadline: Deadline) -> Result<Range<usize>> {
        self.with(window, key, deadline, |_, node| text::Text::of(node)?.selection())
    }

    pub fn follow(&self, window: &Window, waker: &Waker) {
        if quirks::toolkit(&window.class).publishes {
            events::follow(window.into(), waker.clone());
        }
    }

    fn dismiss(&self, request: Request) -> Result<Option<Delivery>> {
        let Request { window, deadline, .. } = request;
        let root = Hwnd::from(window);
        let takes_keys = |hwnd: &Hwnd| quirks::toolkit(&hwnd.class()).takes_keys;
        if menus::popups(root).iter().chain([&root]).all(takes_keys) {
            return Ok(menus::dismiss(root, deadline));
        }
        for host in self.menu_hosts(window, deadline)? {
            let mut reader = self.reader(window, host, deadline);
            if let Some(opener) = worker::within(deadline, move || reader.opener())? {
                return Actor::on(self, request, &opener)?.deliver().map(Some);
            }
        }
        Ok(None)
    }

    /// `None` leaves the request to the routes of standard controls.
    pub fn deliver(&self, request: Request) -> Result<Option<Delivery>> {
        let Request { window, action, element, deadline, .. } = request;
        let root = Hwnd::from(window);
        let key = element.map(|element| &element.key).filter(|key| registry::host(key).is_some());
        let publishes = |hwnd: Hwnd| quirks::toolkit(&hwnd.class()).publishes;
        let closes_its_menu = || *action == Action::DismissMenu && menus::popups(root).into_iter().any(publishes);
        if key.is_none() && (element.is_some() || !(publishes(root) || closes_its_menu())) {
            return Ok(None);
        }
        // A call that waits in a frozen application would land when it thaws.
        root.probe(deadline)?;
        match key {
            _ if *action == Action::DismissMenu => self.dismiss(request),
            Some(key) => {
                let actor = Actor::on(self, request, key)?;
                // Some providers give several elements one id. A label that ticks keeps its place.
                let Element { name, bounds, .. } = &actor.target.element;
                if element.is_some_and(|meant| {
                    meant.name != *name
                        && meant.bounds.zip(*bounds).is_some_and(|(one, other)| one.intersection(other).is_none())
                }) {
                    return Err(gone());
                }
                actor.deliver().map(Some)
            }
            None => input::without_element(self, request),
        }
    }
}
