//! A window's tree: its menu, then its child windows in tab order, each with its parts.
//! Where a window has a UI Automation provider, what that publishes takes its place.

use std::collections::HashSet;

use quiethand_model::{Deadline, Element, ErrorKind, Result, Tree, Window, limits};

use crate::controls::{Control, Kind};
use crate::handle::Hwnd;
use crate::key::Key;
use crate::menu::Menu;
use crate::uia::{self, Pages, Part, Uia};
use crate::{error, focus, tk};

pub fn read(uia: &Uia, window: &Window, pages: Pages, deadline: Deadline) -> Result<Tree> {
    Hwnd::from(window).probe(deadline)?;

    let root = Control::root(window, deadline);
    let mut walk = Walk {
        uia,
        pages,
        seen: HashSet::new(),
        focus: focus_of(&root),
        published: HashSet::new(),
        tree: Tree::default(),
    };
    let menu = Menu::of(window, deadline).and_then(|menu| menu.map(|menu| menu.tree()).transpose());
    let menu = walk.tolerate(menu)?.flatten();
    walk.append(0, menu.unwrap_or_default());
    if let Some(look) = tk::Look::at(window) {
        walk.append(0, look.tree());
        walk.tolerate(look.soundness())?;
    } else {
        walk.graft(&root, 0)?;
        walk.children(&root, 0)?;
    }
    // A window that closed meanwhile would seem merely empty.
    if root.hwnd.exists() { Ok(walk.tree) } else { Err(error::gone()) }
}

/// A window that is not in front seldom has a focus. If an edit is all that could take it, as in
/// a text editor, that is where keys will go.
pub fn focus_of(root: &Control) -> Option<Hwnd> {
    focus::within(root.hwnd).or_else(|| {
        let is_passive = |child: &Control| matches!(child.kind, Kind::Label | Kind::StatusBar | Kind::Toolbar);
        let mut takers = root.children().flatten().filter(|child| !is_passive(child));
        let only = takers.next().filter(|first| first.kind.is_edit() && takers.next().is_none());
        only.map(|only| only.hwnd)
    })
}

/// An up-down takes the place of its edit, which is the one that follows the label.
fn join_spinners(mut controls: Vec<Control>) -> Result<Vec<Control>> {
    let mut joined = Vec::new();
    let spinners: Vec<_> = (0..controls.len()).filter(|&index| controls[index].kind == Kind::UpDown).collect();
    for spinner in spinners {
        let field = controls[spinner].field()?.map(|field| field.hwnd);
        if let Some(place) = controls.iter().position(|control| Some(control.hwnd) == field) {
            controls.swap(spinner, place);
            joined.extend(field);
        }
    }
    controls.retain(|control| !joined.contains(&control.hwnd));
    Ok(controls)
}

struct Walk<'a> {
    uia: &'a Uia,
    pages: Pages,
    focus: Option<Hwnd>,
    /// The windows that a provider has accounted for.
    published: HashSet<Hwnd>,
    /// Providers' elements, which a child window may publish a second time.
    seen: HashSet<String>,
    tree: Tree,
}

impl Walk<'_> {
    /// One control that cannot be read leaves a gap, not an error. One that has gone leaves none.
    fn tolerate<T>(&mut self, read: Result<T>) -> Result<Option<T>> {
        match read {
            Ok(value) => return Ok(Some(value)),
            Err(error) if error.kind == ErrorKind::NotResponding => return Err(error),
            Err(error) if error.kind == ErrorKind::Gone => {}
            Err(error) => self.tree.gap = Some(error.message),
        }
        Ok(None)
    }

    fn append(&mut self, depth: u16, elements: impl IntoIterator<Item = Element>) {
        self.tree
            .elements
            .extend(elements.into_iter().map(|element| Element { depth: depth + element.depth, ..element }));
    }

    fn children(&mut self, parent: &Control, depth: u16) -> Result<()> {
        let children = parent.children().filter_map(|child| self.tolerate(child).transpose()).collect::<Result<_>>()?;
        for child in join_spinners(children)? {
            if depth >= limits::DEPTH || self.tree.elements.len() >= limits::ELEMENTS {
                self.tree.gap = Some("the window has more elements than are read; use an image for the rest".into());
                break;
            }
            let read = self.control(&child, depth);
            self.tolerate(read)?;
        }
        Ok(())
    }

    fn control(&mut self, control: &Control, depth: u16) -> Result<()> {
        match (self.published.contains(&control.hwnd), control.kind) {
            (true, Kind::Other) => self.children(control, depth),
            (true, _) => Ok(()),
            (false, Kind::Other) if self.graft(control, depth)? => self.children(control, depth + 1),
            (false, _) => self.by_messages(control, control.element(self.focus)?, depth),
        }
    }

    /// Returns false if the window has no provider, or none that can be read.
    fn graft(&mut self, host: &Control, depth: u16) -> Result<bool> {
        let read = self.uia.subtree(host.window, host.hwnd, self.pages, host.deadline);
        let Some(subtree) = self.tolerate(read)?.flatten() else { return Ok(false) };
        self.tree.gap = self.tree.gap.take().or(subtree.gap);
        let first = self.tree.elements.len();
        for part in subtree.parts {
            match part {
                Part::Element(element) if self.seen.contains(uia::identity(&element.key)) => {}
                Part::Element(element) => self.append(depth, [element]),
                Part::Control(hwnd, published) => {
                    let read = host.another(hwnd).and_then(|control| {
                        let element = Element { key: Key::Named(hwnd).into(), ..control.element(self.focus)? };
                        self.by_messages(&control, uia::named(element, &published), depth + published.depth)
                    });
                    self.tolerate(read)?;
                }
            }
        }
        self.seen.extend(self.tree.elements[first..].iter().map(|element| uia::identity(&element.key).to_owned()));
        self.published.extend(subtree.windows);
        Ok(true)
    }

    fn by_messages(&mut self, control: &Control, element: Element, depth: u16) -> Result<()> {
        self.append(depth, [element]);
        if control.kind.may_hold_controls() {
            self.children(control, depth + 1)?;
        }
        let parts = control.kind.family().shown(control)?;
        if control.kind.has_rows()
            && !parts.is_empty()
            && parts.iter().all(|row| row.name.is_empty() && row.value.is_none())
        {
            self.tree.gap =
                Some("the application draws a list's rows itself; read them from an image or by OCR".into());
        }
        self.append(depth + 1, parts);
        Ok(())
    }
}
