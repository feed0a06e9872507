//! Delivers each action to a page, by one route.

use std::path::Path;
use std::time::Duration;

use quiethand_model::{
    Action, Button, Chord, Delivery, ErrorKind, Insertion, Key, Modifiers, NamedKey, Point, Request, Result, Role,
    Technique,
};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::frame::{Frame, Located, Node};
use crate::layout::{Placement, Spot};
use crate::session::{Command, outcome};
use crate::targets::Attached;
use crate::{keys, pointer};

/// A page that has begun to navigate answers only once that is done.
const TIME_TO_REPORT: Duration = Duration::from_millis(100);

/// How an element's value or choice is changed.
#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    File,
    /// A person would use a picker of the browser's.
    Assigned,
    Operated,
}

/// What typed text takes the place of.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Part {
    All,
    End,
    /// The selection.
    Same,
}

pub struct Gesture<'a> {
    pub request: Request<'a>,
    pub top: Frame,
    /// The request's element, or else the page's root.
    pub located: Located,
    /// Known if the request has a point in it.
    pub placement: Option<Placement>,
}

impl Gesture<'_> {
    pub fn may_press(&self) -> bool {
        !matches!(self.request.action, Action::SetValue(_) | Action::Insert(..) | Action::SelectText(_))
    }

    pub fn deliver(&self) -> Result<Delivery> {
        if !self.request.tried.is_empty() {
            return Err(ErrorKind::Unsupported.because("a page has one route for each step"));
        }
        self.top.session.emulate_focus(true)?;
        let role = self.request.element.map(|element| element.role);
        match self.request.action {
            Action::Click | Action::Select if role == Some(Role::ListItem) && self.kind()? == Kind::Assigned => {
                self.assign("")
            }
            // A click on a tree item selects or opens it.
            Action::SetExpanded(open) if role == Some(Role::TreeItem) => {
                self.key(if *open { NamedKey::Right } else { NamedKey::Left }.into())
            }
            Action::Click | Action::Select | Action::SetChecked(_) | Action::SetExpanded(_) => {
                self.click(Button::Left, 1)
            }
            Action::DoubleClick => self.click(Button::Left, 2),
            Action::RightClick => self.click(Button::Right, 1),
            Action::Hover => Ok(self.input("DevTools mouse", [pointer::hover(self.spot(false)?)])),
            Action::Scroll(direction, notches) => {
                Ok(self.input("DevTools wheel", pointer::wheel(self.spot(false)?, *direction, *notches)))
            }
            Action::Drag(to) => {
                let (from, to) = (self.spot(false)?, self.spot_at(*to)?);
                self.watched(false, || pointer::drag(&self.top, &self.node().frame, from, to).into())
            }
            Action::Key(chord) => self.key(*chord),
            Action::DismissMenu => self.key(NamedKey::Escape.into()),
            Action::Insert(text, Insertion::AtEnd) => self.replace(Part::End, text),
            Action::Insert(text, Insertion::AtSelection) => self.replace(Part::Same, text),
            Action::SetValue(value) => {
                match self.kind()? {
                    Kind::File => self.choose_files(value),
                    Kind::Assigned => self.assign(value),
                    Kind::Operated if role == Some(Role::Slider) => Err(ErrorKind::Denied
                        .because("the page draws this slider itself; use `key` with arrows, or `drag`")),
                    Kind::Operated => self.replace(Part::All, value),
                }
            }
            Action::Focus => self.by_script("DOM focus", "focusOn", &[]),
            Action::SelectText(range) => {
                self.by_script("DOM selection", "selectText", &[json!([range.start, range.end])])
            }
            Action::ScrollIntoView => self.by_script("DOM scroll", "reveal", &[]),
        }
    }

    fn node(&self) -> &Node {
        &self.located.node
    }

    fn kind(&self) -> Result<Kind> {
        self.node().ask("kindOf", &[])
    }

    fn input(&self, technique: Technique, commands: impl IntoIterator<Item = Command>) -> Delivery {
        self.top.session.deliver(technique, commands)
    }

    fn by_script(&self, technique: Technique, request: &str, arguments: &[Value]) -> Result<Delivery> {
        match self.node().ask::<IgnoredAny>(request, arguments) {
            Err(refusal) if refusal.kind == ErrorKind::Denied => Err(refusal),
            answered => Ok(outcome(technique, answered.map(drop))),
        }
    }

    fn assign(&self, value: &str) -> Result<Delivery> {
        self.by_script("DOM value", "assign", &[value.into()])
    }

    fn spot_at(&self, point: Point) -> Result<Spot> {
        let spot = self.placement.and_then(|placement| placement.spot(point));
        spot.ok_or_else(|| ErrorKind::Unsupported.because("that point is outside the page"))
    }

    /// Where the pointer reaches the element, in the top frame. One under an overlay is refused.
    fn spot(&self, presses: bool) -> Result<Spot> {
        let Located { node, frames } = &self.located;
        let Some(point) = self.request.point else { return self.free_spot(presses) };
        // The guards have judged the element that seems to lie there, so no other may get the press.
        let spot = self.spot_at(point)?;
        if presses {
            let inside = frames.iter().try_fold(spot, |spot, frame| frame.ask("enterFrame", &[json!(spot)]))?;
            node.ask::<()>("confirmAim", &[json!(inside), true.into()])?;
        }
        Ok(spot)
    }

    fn free_spot(&self, presses: bool) -> Result<Spot> {
        let Located { node, frames } = &self.located;
        let find = || {
            let inside = node.ask("aim", &[presses.into()])?;
            frames.iter().rev().try_fold(inside, |spot: Spot, frame| frame.ask("leaveFrame", &[json!(spot)]))
        };
        match find() {
            // It may be in view of its frame, and that part of the frame out of view of the page.
            Err(refusal) if refusal.kind == ErrorKind::Denied && !frames.is_empty() => {
                node.ask::<()>("reveal", &[])?;
                self.top.ask::<()>("painted", json!([]))?;
                find()
            }
            found => found,
        }
    }

    fn click(&self, button: Button, count: u8) -> Result<Delivery> {
        // Hovering may show another control at that very spot.
        let (method, hover) = pointer::hover(self.spot(true)?);
        self.top.session.call(method, hover)?;
        let spot = self.spot(true)?;
        self.watched(true, || self.input("DevTools mouse", pointer::clicks(spot, button, count)))
    }

    fn key(&self, chord: Chord) -> Result<Delivery> {
        if self.request.element.is_some() {
            self.node().ask::<()>("prepareKey", &[keys::opens_picker(chord).into()])?;
        }
        self.watched(false, || self.input("DevTools key", keys::stroke(chord)))
    }

    /// Meanwhile the browser's own menu and file chooser are held back, and a press that misses is cancelled.
    fn watched(&self, presses: bool, send: impl FnOnce() -> Delivery) -> Result<Delivery> {
        const INTERCEPT: &str = "Page.setInterceptFileChooserDialog";
        let mut node = self.node().clone();
        node.ask::<()>("beginGesture", &[presses.into()])?;
        node.frame.session.call(INTERCEPT, json!({ "enabled": true }))?;
        self.top.session.note(Attached::note_input);
        let delivery = send();
        node.frame.session = node.frame.session.within(TIME_TO_REPORT);
        let Frame { session, .. } = &node.frame;
        let _ = session.send((INTERCEPT, json!({ "enabled": false })));
        // The element may be gone by now, so the frame is asked.
        if let Err(miss) = node.frame.try_ask::<()>("endGesture", &json!([]))
            && miss.kind == ErrorKind::Denied
        {
            return Err(miss);
        }
        if let Some(input) = session.known(|target| target.chooser.take()) {
            // Without it the step ends with no effect seen, which is so.
            let _ = self.node().frame.hand_in("adoptChooser", input);
        }
        Ok(delivery)
    }

    /// Types over a part of the text, as an input method does.
    fn replace(&self, part: Part, text: &str) -> Result<Delivery> {
        let is_selected: bool = self.node().ask("selectText", &[json!(part)])?;
        let selecting = match part {
            Part::All if !is_selected => Some(Key::Char('a')),
            Part::End if !is_selected => Some(Key::Named(NamedKey::End)),
            _ => None,
        };
        let selecting = selecting.into_iter().flat_map(|key| keys::stroke(Chord { modifiers: Modifiers::CTRL, key }));
        Ok(match text {
            "" if part == Part::All => {
                self.input("DevTools key", selecting.chain(keys::stroke(NamedKey::Backspace.into())))
            }
            _ => self.input("DevTools text", selecting.chain(keys::text(text))),
        })
    }

    /// One path a line.
    fn choose_files(&self, paths: &str) -> Result<Delivery> {
        let (node, paths) = (self.node(), Vec::from_iter(paths.lines()));
        if let Some(path) = paths.iter().find(|path| !(Path::new(path).is_absolute() && Path::new(path).is_file())) {
            return Err(ErrorKind::NotFound.because(format!("{path:?} is no file; give its full path")));
        }
        node.ask::<()>("refuseOverlay", &[])?;
        let chosen = node.call("DOM.setFileInputFiles", json!({ "files": paths }));
        Ok(outcome("DevTools files", chosen.and_then(|_| node.ask("notePaths", &[json!(paths)]))))
    }
}
