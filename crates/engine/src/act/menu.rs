//! Finding a menu item: without opening anything where the toolkit allows, else level by level.

use quiethand_model::{Action, Chord, Element, ErrorKind, Role, States, Window};

use crate::act::goal::Subject;
use crate::act::plan::{Aim, Plan, unsuitable};
use crate::read::find::Found;
use crate::read::listing::element_name;
use crate::read::scene::{Scene, is_popup};
use crate::read::view::View;
use crate::refusal::{Reason, Result};
use crate::text::{comparable, quote, some_of};
use crate::turn::Turn;

const ITEMS_SHOWN: usize = 30;
const SHORTCUT_DEPTH: usize = 3;
const SHORTCUT_ITEMS: usize = 1_500;

/// What remains to be found once something has opened.
#[derive(Clone)]
pub enum Rest {
    ContextMenu(Vec<String>),
    Submenu { parent: Element, path: Vec<String> },
    Option { combo: Element, name: String },
}

/// The next thing to send, and what remains after it.
pub type Leg = (Aim, Option<Rest>);

impl Turn<'_> {
    pub fn menu_plan(&self, views: &[View], found: &Found, path: &[String], in_context: bool) -> Result<Plan> {
        if in_context {
            return Ok(Plan { rest: Some(Rest::ContextMenu(path.to_vec())), ..found.plan(Action::RightClick) });
        }
        let offers_first = |view: &&View| top_items(&view.elements).iter().any(|item| is_named(item, &path[0]));
        let (view, items) = match views.iter().filter(|view| is_popup(&view.window)).find(offers_first) {
            Some(open) => (open, top_items(&open.elements)),
            None => (found.view, self.content().menu(&found.view.window, None, self.deadline())?),
        };
        let (aim, rest) = self.walk(&view.window, items, path)?;
        let subject = aim.element.as_ref().filter(|_| rest.is_none()).map(|item| Subject::known(view, item));
        Ok(Plan { aim, rest, implied: None, subject })
    }

    fn walk(&self, window: &Window, items: Vec<Element>, path: &[String]) -> Result<Leg> {
        let (name, path) = path.split_first().expect("a validated path has a level");
        let item = pick(&items, name)?.clone();
        if item.is(States::DISABLED) {
            return Err(Reason::Disabled.because(format!("{} is disabled", element_name(&item))));
        }
        match (path.is_empty(), item.is(States::EXPANDABLE)) {
            (true, false) => return Ok((Aim::at(window, item, Action::Click), None)),
            (false, false) => return Err(unsuitable(&item, "has no submenu")),
            (_, true) => {}
        }
        match self.content().menu(window, Some(&item), self.deadline()) {
            Ok(below) if path.is_empty() => {
                Err(unsuitable(&item, &format!("is a menu; add one of its items: {}", names(&below))))
            }
            Ok(below) => self.walk(window, below, path),
            Err(error) if error.kind == ErrorKind::MustOpen && path.is_empty() => {
                Err(unsuitable(&item, "is a menu; add one of its items"))
            }
            Err(error) if error.kind == ErrorKind::MustOpen => {
                let rest = Rest::Submenu { parent: item.clone(), path: path.to_vec() };
                Ok((Aim::at(window, item, Action::SetExpanded(true)), Some(rest)))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// The next leg, or `None` while what was opened has yet to appear.
    pub fn next_leg(
        &self,
        window: &Window,
        rest: &Rest,
        before: &Scene,
        now: impl FnOnce() -> Option<Scene>,
    ) -> Option<Result<Leg>> {
        match rest {
            Rest::Submenu { parent, path } => {
                let items = self.content().menu(window, Some(parent), self.deadline()).ok()?;
                (!items.is_empty()).then(|| self.walk(window, items, path))
            }
            Rest::ContextMenu(path) => self.in_opened_menu(before, &now()?, path),
            Rest::Option { combo, name } => {
                let now = now()?;
                match self.option_in(now.view(window.id)?, combo, name) {
                    // Its list may be a menu.
                    Err(refusal) if refusal.reason == Reason::NoBackgroundRoute => {
                        self.in_opened_menu(before, &now, std::slice::from_ref(name))
                    }
                    option => Some(option.map(|option| (Aim::at(window, option, Action::Select), None))),
                }
            }
        }
    }

    fn in_opened_menu(&self, before: &Scene, now: &Scene, path: &[String]) -> Option<Result<Leg>> {
        now.reachable().iter().find_map(|view| {
            let items = top_items(opened_part(view, before)?);
            (!items.is_empty()).then(|| self.walk(&view.window, items, path))
        })
    }

    /// The one control or menu item that shows this shortcut.
    pub fn declarer(&self, view: &View, chord: Chord) -> Option<Element> {
        let only = |elements: &[Element]| {
            let mut declaring =
                elements.iter().filter(|element| element.shortcut == Some(chord) && !element.is(States::EXPANDABLE));
            declaring.next().filter(|first| declaring.all(|other| other.name == first.name)).cloned()
        };
        only(&view.elements).or_else(|| only(&self.items_with_shortcut(&view.window, chord)))
    }

    pub fn items_with_shortcut(&self, window: &Window, chord: Chord) -> Vec<Element> {
        let (mut items, _) = self.whole_menu(window, SHORTCUT_DEPTH, SHORTCUT_ITEMS).unwrap_or_default();
        items.retain(|item| item.shortcut == Some(chord));
        items
    }

    /// The menu bar's items with their depths, and whether that is all of them.
    pub fn whole_menu(&self, window: &Window, levels: usize, limit: usize) -> Result<(Vec<Element>, bool)> {
        let deadline = self.deadline();
        let level = |parent: Option<&Element>| {
            let depth = parent.map_or(0, |parent| parent.depth + 1);
            let items = self.content().menu(window, parent, deadline)?;
            Ok::<_, quiethand_model::Error>(items.into_iter().rev().map(move |item| Element { depth, ..item }))
        };
        let mut pending: Vec<_> = level(None)?.collect();
        let (mut items, mut complete) = (Vec::new(), true);
        while let Some(item) = pending.pop() {
            if item.is(States::EXPANDABLE) {
                let within_limits = usize::from(item.depth) + 1 < levels && items.len() < limit;
                match within_limits.then(|| level(Some(&item))) {
                    Some(Ok(below)) => pending.extend(below),
                    _ => complete = false,
                }
            }
            items.extend(Some(item).filter(|item| item.role != Role::Separator));
        }
        Ok((items, complete))
    }
}

/// The elements of a popup, or of a menu inside the window, that was not there before.
fn opened_part<'v>(view: &'v View, before: &Scene) -> Option<&'v [Element]> {
    let Some(old) = before.view(view.window.id) else {
        return is_popup(&view.window).then_some(&view.elements);
    };
    let menu = view.elements.iter().find(|element| element.role == Role::Menu && old.get(&element.key).is_none())?;
    Some(view.inside(menu))
}

fn top_items(elements: &[Element]) -> Vec<Element> {
    let items = || elements.iter().filter(|element| element.role == Role::MenuItem);
    let top = items().map(|item| item.depth).min();
    items().filter(|item| Some(item.depth) == top).cloned().collect()
}

fn is_named(item: &Element, name: &str) -> bool {
    comparable(&item.name) == comparable(name)
}

fn pick<'e>(items: &'e [Element], name: &str) -> Result<&'e Element> {
    match items.iter().filter(|item| is_named(item, name)).collect::<Vec<_>>().as_slice() {
        [item] => Ok(item),
        [] if items.is_empty() => {
            Err(Reason::NotFound.because("there is no menu here; `look` for a menu button, and click it"))
        }
        [] => Err(Reason::NotFound.because(format!("no menu item {}; that level has {}", quote(name), names(items)))),
        _ => Err(Reason::Ambiguous.because(format!(
            "several menu items are named {}; `look` with show=menu, and click one's number",
            quote(name)
        ))),
    }
}

fn names(items: &[Element]) -> String {
    some_of(items.iter().filter(|item| !item.name.is_empty()).map(|item| quote(&item.name)), ITEMS_SHOWN)
}
