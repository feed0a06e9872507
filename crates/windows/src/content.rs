//! Sends each call about a window's content to the part that knows its element.

use std::ops::Range;

use quiethand_model::{
    Action, Content, Deadline, Delivery, Element, ElementKey, Held, Hits, Picture, Request, Result, Role, States, Tree,
    Waker, Window, WindowKind, limits,
};

use crate::controls::{Control, edit};
use crate::handle::Hwnd;
use crate::key::Key;
use crate::menu::Menu;
use crate::uia::{self, Pages, Uia};
use crate::{actions, capture, error, events, keys, sent, shield, tk, tree};

#[derive(Default)]
pub struct Contents {
    uia: Uia,
}

fn menu(window: &Window, deadline: Deadline) -> Result<Menu<'_>> {
    Menu::of(window, deadline)?.ok_or_else(error::gone)
}

/// The Tk widgets that a key belongs to, if it is one of theirs.
fn in_tk<'a>(window: &'a Window, key: &ElementKey, deadline: Deadline) -> Result<Option<(tk::Look<'a>, tk::Key)>> {
    let Some(key) = tk::Key::parse(key) else { return Ok(None) };
    Hwnd::from(window).probe(deadline)?;
    Ok(Some((tk::Look::at(window).ok_or_else(error::gone)?, key)))
}

fn opens_a_menu(Request { action, element, .. }: Request) -> bool {
    // A standard combo box's list is there from the start.
    let has_menu = |element: &Element| {
        let is_published = Key::parse(&element.key).is_none();
        element.is(States::EXPANDABLE)
            && (element.role == Role::MenuItem
                || (matches!(element.role, Role::ComboBox | Role::Button) && is_published))
    };
    let is_opener = element.is_some_and(has_menu);
    *action == Action::RightClick || (is_opener && matches!(action, Action::Click | Action::SetExpanded(true)))
}

impl Content for Contents {
    fn probe(&self, window: &Window, deadline: Deadline) -> Result<()> {
        Hwnd::from(window).probe(deadline)
    }

    fn tree(&self, window: &Window, deadline: Deadline) -> Result<Tree> {
        tree::read(&self.uia, window, Pages::Read, deadline)
    }

    fn tree_around_pages(&self, window: &Window, deadline: Deadline) -> Result<Tree> {
        tree::read(&self.uia, window, Pages::Skipped, deadline)
    }

    fn element(&self, window: &Window, key: &ElementKey, deadline: Deadline) -> Result<Element> {
        let whole = |hwnd| Control::new(hwnd, window, deadline).map(|control| control.reading(limits::WHOLE_TEXT));
        let control = |hwnd| whole(hwnd)?.element(tree::focus_of(&Control::root(window, deadline)));
        match Key::parse(key) {
            Some(Key::Control(hwnd)) => control(hwnd),
            Some(Key::Named(hwnd)) => {
                let element = Element { key: key.clone(), ..control(hwnd)? };
                Ok(uia::named(element, &self.uia.describe(window, hwnd, deadline)?))
            }
            Some(Key::Part(hwnd, id)) => whole(hwnd)?.part(id),
            Some(Key::Menu(path)) => menu(window, deadline)?.element(&path),
            None => match in_tk(window, key, deadline)? {
                Some((look, key)) => look.element(key),
                None => self.uia.element(window, key, deadline),
            },
        }
    }

    fn items(
        &self,
        window: &Window,
        container: &Element,
        text: &str,
        limit: usize,
        deadline: Deadline,
    ) -> Result<Vec<Element>> {
        match Key::parse(&container.key) {
            Some(Key::Control(hwnd) | Key::Named(hwnd) | Key::Part(hwnd, _)) => {
                let control = Control::new(hwnd, window, deadline)?;
                control.kind.family().search(&control, text, limit)
            }
            Some(Key::Menu(path)) => {
                Ok(Hits::among(menu(window, deadline)?.items(&path)?, text, limit, |item| vec![item.name.clone()]))
            }
            None => match in_tk(window, &container.key, deadline)? {
                Some((look, key)) => look.items(key, text, limit),
                None => self.uia.items(window, &container.key, text, limit, deadline),
            },
        }
    }

    fn menu(&self, window: &Window, parent: Option<&Element>, deadline: Deadline) -> Result<Vec<Element>> {
        match (Menu::of(window, deadline)?, parent.map(|parent| Key::parse(&parent.key))) {
            (Some(menu), None) => menu.items(&[]),
            (Some(menu), Some(Some(Key::Menu(path)))) => menu.items(&path),
            _ => self.uia.menu(window, parent, deadline),
        }
    }

    fn selection(&self, window: &Window, element: &Element, deadline: Deadline) -> Result<Range<usize>> {
        match Key::parse(&element.key).and_then(|key| key.hwnd()) {
            Some(hwnd) => edit::selection(&Control::new(hwnd, window, deadline)?),
            None => match in_tk(window, &element.key, deadline)? {
                Some((look, key)) => look.selection(key),
                None => self.uia.selection(window, &element.key, deadline),
            },
        }
    }

    fn deliver(&self, request: Request) -> Delivery {
        let by_messages = || actions::deliver(request, request.element.and_then(|element| Key::parse(&element.key)));
        if request.window.kind == WindowKind::ShellPanel {
            return Delivery::NotSent(error::unsupported("Start and the shell's other panels"));
        }
        keys::let_go(request.window.pid);
        if opens_a_menu(request) {
            shield::expect_menu(request.window);
        }
        sent::accounted(|| {
            let by_toolkit = tk::deliver(request).transpose().or_else(|| self.uia.deliver(request).transpose());
            by_toolkit.unwrap_or_else(by_messages)
        })
    }

    fn subscribe(&self, window: &Window, waker: Waker) -> Result<Held> {
        self.uia.follow(window, &waker);
        // The engine listens for as long as it awaits an effect, and no key stays held beyond that.
        Ok(Box::new((keys::LetGo(window.pid), events::of_process(window.pid, waker).ok())))
    }

    fn capture(&self, window: &Window, deadline: Deadline) -> Result<Picture> {
        shield::give_pixels_back(window.into());
        capture::window(window, deadline)
    }
}
