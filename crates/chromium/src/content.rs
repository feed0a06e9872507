//! Shares each call between the page and the platform.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use quiethand_model::{
    Action, Content, Deadline, Delivery, Element, ElementKey, ErrorKind, Held, Picture, Request, Result, Role, States,
    System, Tree, Waker, Window,
};
use serde_json::json;

use crate::actions::Gesture;
use crate::around::Around;
use crate::frame::{Frame, Located, is_in_page};
use crate::layout::{Geometry, Placement};
use crate::link::broken;
use crate::matching::{Pages, TOOLKIT};
use crate::session::Session;
use crate::{capture, keys, no_script, tree};

/// For telling a frozen page from one behind a dialog that opened before we connected.
const TIME_TO_EXPLAIN: Duration = Duration::from_millis(300);

pub struct WithPages {
    platform: Arc<dyn Content>,
    pages: Pages,
}

impl WithPages {
    pub fn new(platform: Arc<dyn Content>, system: Arc<dyn System>) -> Self {
        Self { platform, pages: Pages::new(system) }
    }

    fn page(&self, window: &Window, deadline: Deadline) -> Result<Session> {
        self.pages.of(window, deadline)?.ok_or_else(|| ErrorKind::Gone.because("the window no longer shows that page"))
    }

    fn locate(&self, window: &Window, key: &ElementKey, deadline: Deadline) -> Result<Located> {
        Frame::top(&self.page(window, deadline)?)?.locate(key)
    }

    fn around(&self, window: &Window, deadline: Deadline) -> Around {
        Around::read(&*self.platform, window, deadline)
    }

    fn placement(&self, window: &Window, top: &Frame) -> Result<Placement> {
        Ok(Geometry::of(top)?.place(window, &self.around(window, top.session.deadline).0.elements).0)
    }

    fn whole_tree(&self, window: &Window, page: &Session) -> Result<Tree> {
        // Two processes answer, so both are asked at once. Behind a dialog the page never does, and is not waited for.
        let asked = page.clone();
        let reading = std::thread::Builder::new().spawn(move || tree::read(&asked)).map_err(broken)?;
        let mut around = self.around(window, page.deadline);
        if around.has_dialog() {
            return Ok(Tree { gap: Some("the page is behind a dialog of the browser's".into()), ..around.0 });
        }
        // Another page in the window, such as a side panel, is the platform's to read.
        if around.count(Role::Document) > 1 {
            around = Around(self.platform.tree(window, page.deadline)?);
        }
        let (tree, geometry) = reading.join().map_err(|_| broken("the page's reader failed"))??;
        let whole = around.holding(window, tree, &geometry);
        page.note(|page| page.note_read(whole.clone()));
        Ok(whole)
    }

    fn without_page(&self, window: &Window, deadline: Deadline) -> Result<Tree> {
        let tree = self.platform.tree(window, deadline)?;
        if window.toolkit != TOOLKIT {
            return Ok(tree);
        }
        let tree = Around(tree).with_one_focus();
        let lost =
            self.pages.has_matched(window).then(|| "the page has crashed, or cannot be reached by DevTools".into());
        Ok(Tree { gap: tree.gap.or(lost), ..tree })
    }

    /// Keys that go to a page never reach its browser.
    fn is_browsers_shortcut(&self, Request { window, action, deadline, .. }: Request) -> bool {
        matches!(action, Action::Key(chord) if keys::is_browsers(*chord))
            && self.around(window, deadline).count(Role::TabList) > 0
    }

    /// `None` if it is for the platform.
    fn deliver_to_page(&self, request: Request) -> Result<Option<Delivery>> {
        let Request { window, element, point, deadline, .. } = request;
        let page = match element {
            Some(element) if is_in_page(&element.key) => Some(self.page(window, deadline)?),
            Some(_) => None,
            None => self.pages.of(window, deadline)?,
        };
        let Some(page) = page else { return Ok(None) };
        if let Some(dialog) = page.dialog() {
            return dialog.deliver(&page, request).map(Some);
        }
        if self.is_browsers_shortcut(request) {
            return Ok(Some(self.platform.deliver(Request { element: None, ..request })));
        }
        let top = Frame::top(&page)?;
        let has_points = point.is_some() || matches!(request.action, Action::Drag(_));
        let placement = has_points.then(|| self.placement(window, &top)).transpose()?;
        let is_outside = point.zip(placement).is_some_and(|(point, placement)| placement.spot(point).is_none());
        if element.is_none()
            && (is_outside || (*request.action == Action::DismissMenu && !self.has_menu(window, &page)))
        {
            return Ok(None);
        }
        let located = match element {
            Some(element) => top.clone().locate(&element.key)?,
            None => Located { node: top.root()?, frames: Vec::new() },
        };
        let gesture = Gesture { request, top, located, placement };
        if !gesture.may_press() {
            return gesture.deliver().map(Some);
        }
        // On X11, a press makes a browser that knows it is in the background ask for the person's focus.
        Ok(Some(self.platform.while_seeming_active(window, deadline, &|| gesture.deliver().into())))
    }

    fn has_menu(&self, window: &Window, page: &Session) -> bool {
        let is_open = |element: &Element| {
            element.role == Role::Menu || (element.role == Role::ComboBox && element.is(States::EXPANDED))
        };
        self.whole_tree(window, page)
            .is_ok_and(|tree| tree.elements.iter().any(|it| is_in_page(&it.key) && is_open(it)))
    }
}

impl Content for WithPages {
    fn probe(&self, window: &Window, deadline: Deadline) -> Result<()> {
        let Some(page) = self.pages.of(window, deadline)? else { return self.platform.probe(window, deadline) };
        let is_behind_dialog =
            || page.dialog().is_some() || self.around(window, Deadline::after(TIME_TO_EXPLAIN)).has_dialog();
        match page.call("Runtime.evaluate", json!({ "expression": "0" })) {
            Err(error) if error.kind == ErrorKind::NotResponding && !page.has_crashed() && !is_behind_dialog() => {
                Err(error)
            }
            _ => Ok(()),
        }
    }

    fn tree(&self, window: &Window, deadline: Deadline) -> Result<Tree> {
        let Some(page) = self.pages.of(window, deadline)? else { return self.without_page(window, deadline) };
        let dialog = || page.dialog().map(|dialog| dialog.tree());
        dialog().map_or_else(|| self.whole_tree(window, &page).or_else(|error| dialog().ok_or(error)), Ok)
    }

    fn tree_to_list(&self, window: &Window, deadline: Deadline) -> Result<Tree> {
        if window.toolkit == TOOLKIT {
            self.tree(window, deadline)
        } else {
            self.platform.tree_to_list(window, deadline)
        }
    }

    fn element(&self, window: &Window, key: &ElementKey, deadline: Deadline) -> Result<Element> {
        if !is_in_page(key) {
            return self.platform.element(window, key, deadline);
        }
        let page = self.page(window, deadline)?;
        let of_dialog = page.dialog().and_then(|dialog| dialog.tree().elements.into_iter().find(|it| it.key == *key));
        of_dialog.map_or_else(|| tree::element(&Frame::top(&page)?.locate(key)?), Ok)
    }

    fn items(
        &self,
        window: &Window,
        container: &Element,
        text: &str,
        limit: usize,
        deadline: Deadline,
    ) -> Result<Vec<Element>> {
        if !is_in_page(&container.key) {
            return self.platform.items(window, container, text, limit, deadline);
        }
        tree::items(&self.locate(window, &container.key, deadline)?, text, limit)
    }

    fn menu(&self, window: &Window, parent: Option<&Element>, deadline: Deadline) -> Result<Vec<Element>> {
        if parent.map_or_else(|| self.pages.link(window).is_some(), |parent| is_in_page(&parent.key)) {
            let mut elements = self.tree(window, deadline)?.elements;
            elements.retain(|element| is_in_page(&element.key));
            let items = tree::menu(&elements, parent)?;
            // The platform would search the whole page once more.
            let has_own_bar = || self.around(window, deadline).count(Role::MenuBar) > 0;
            if parent.is_some() || !items.is_empty() || !has_own_bar() {
                return Ok(items);
            }
        }
        self.platform.menu(window, parent, deadline)
    }

    fn selection(&self, window: &Window, element: &Element, deadline: Deadline) -> Result<Range<usize>> {
        if !is_in_page(&element.key) {
            return self.platform.selection(window, element, deadline);
        }
        let [start, end]: [usize; 2] = self.locate(window, &element.key, deadline)?.node.ask("selection", &[])?;
        Ok(start..end)
    }

    fn vet(&self, request: Request) -> Result<()> {
        match request.element {
            _ if request.window.toolkit != TOOLKIT => Ok(()),
            Some(element) if is_in_page(&element.key) => no_script::vet_in_page(request),
            _ => no_script::vet(request, &self.around(request.window, request.deadline)),
        }
    }

    fn deliver(&self, request: Request) -> Delivery {
        self.deliver_to_page(request).map(|sent| sent.unwrap_or_else(|| self.platform.deliver(request))).into()
    }

    fn subscribe(&self, window: &Window, waker: Waker) -> Result<Held> {
        match self.pages.link(window) {
            // The browser's own bars and keys still go by the platform.
            Some(link) => Ok(Box::new((link.subscribe(waker.clone()), self.platform.subscribe(window, waker).ok()))),
            None => self.platform.subscribe(window, waker),
        }
    }

    fn capture(&self, window: &Window, deadline: Deadline) -> Result<Picture> {
        let Some(page) = self.pages.of(window, deadline)?.filter(|page| page.dialog().is_none()) else {
            return self.platform.capture(window, deadline);
        };
        page.emulate_focus(true)?;
        let asked = capture::ask_for(&page)?;
        let (native, around) = (self.platform.capture(window, deadline), self.around(window, deadline));
        if around.has_dialog() {
            return native;
        }
        let geometry = Geometry::of(&Frame::top(&page)?)?;
        match capture::receive(&page, &asked) {
            Ok(shot) => {
                Ok(capture::lay_over(native.ok(), &shot, geometry.place(window, &around.0.elements).0.area, window))
            }
            Err(_) if geometry.is_visible => native,
            Err(error) => Err(error),
        }
    }
}
