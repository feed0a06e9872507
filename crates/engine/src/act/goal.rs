//! End states, and how each is read back from the application.

use std::ops::Range;

use quiethand_model::{Element, Role, States, Window, WindowId};

use crate::read::changes::is_menu_part;
use crate::read::find::ANY;
use crate::read::listing::{element_name, window_name};
use crate::read::scene::{Scene, is_popup};
use crate::read::view::{View, is_item};
use crate::refusal::{Reason, Result};
use crate::step::{Description, Step, Target};
use crate::text::{comparable, quote, shows};
use crate::turn::Turn;

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Value(String),
    Contains(String),
    State(States, bool),
    Enabled(bool),
    Exists(bool),
    /// A combo box shows the option of this name.
    Option(String),
    Selection(Range<usize>),
    InView,
}

#[derive(Clone, Debug)]
pub struct Subject {
    /// Looked for anew on every read.
    description: Option<Description>,
    /// What it was before the step. It is followed when its name changes.
    known: Option<(WindowId, Box<Element>)>,
    /// It is the step's own target, which the step's line names already.
    tacit: bool,
}

#[derive(Clone, Debug)]
pub enum Condition {
    Text { text: String, gone: bool },
    Element(Subject, Test),
}

/// What a read says about a condition.
#[derive(Clone, Debug)]
pub enum Reading {
    Holds(String),
    Differs(String),
    /// The read proves nothing either way.
    Unclear(String),
}

/// The views that may serve as evidence.
pub struct Evidence<'a> {
    pub scene: &'a Scene,
    pub views: Vec<&'a View>,
    pub ignores_menus: bool,
    /// The read before the step, if what was there already must not count.
    before: Option<&'a Scene>,
}

enum Presence<'a> {
    There(&'a Window, Element),
    Gone,
    Unsure(String),
}

impl Subject {
    pub fn known(view: &View, element: &Element) -> Self {
        Self { description: None, known: Some((view.window.id, element.clone().into())), tacit: true }
    }

    /// A target that need not exist yet, unless it is a number or a position.
    pub fn of(turn: &Turn, scene: &Scene, target: &Target) -> Result<Self> {
        let known = match target {
            Target::Described(wanted) => {
                let known =
                    turn.search(&scene.views, wanted, ANY)?.map(|(view, element)| (view.window.id, element.into()));
                return Ok(Self { description: Some(wanted.clone()), known, tacit: false });
            }
            Target::Number(number) => turn.follow_number(&scene.views, *number)?,
            Target::Position(_) => {
                let found = turn.find(scene.reachable(), target, ANY)?;
                let nothing =
                    || Reason::NotFound.because(format!("nothing to check is published at {target}; use `expect`"));
                (found.view, found.element.ok_or_else(nothing)?)
            }
        };
        Ok(Self { tacit: false, ..Self::known(known.0, &known.1) })
    }

    pub fn is(&self, element: &Element) -> bool {
        self.known.as_ref().is_some_and(|(_, known)| known.key == element.key)
    }

    fn name(&self) -> String {
        let known = || self.known.as_ref().map(|(_, element)| element_name(element));
        self.description.as_ref().map(Description::to_string).or_else(known).unwrap_or_default()
    }

    fn locate<'a>(&self, turn: &Turn, evidence: &Evidence<'a>, test: &Test) -> Presence<'a> {
        let asks_existence = matches!(test, Test::Exists(_));
        // A row is known by its name, since its element passes to another row when it goes.
        let row = self.known.as_ref().filter(|(_, known)| asks_existence && is_item(known.role));
        let row = row.map(|(_, row)| Description::RoleAndName(row.role, row.name.clone()));
        if let Some(wanted) = self.description.as_ref().or(row.as_ref()) {
            for view in &evidence.views {
                match turn.search(std::slice::from_ref(*view), wanted, ANY) {
                    Ok(Some((view, element))) if *test == Test::Exists(true) && evidence.may_be_old(view, &element) => {
                        return Presence::Unsure(format!("{} may have been there before", self.name()));
                    }
                    Ok(Some((view, element))) => return Presence::There(&view.window, element),
                    Ok(None) => {}
                    Err(refusal) => return Presence::Unsure(refusal.message),
                }
            }
            if asks_existence || self.known.is_none() {
                // A search for a target stops at a window's inner dialog, and what is behind that is still there.
                let matches = wanted.matcher();
                let mut covered = evidence.views.iter().filter(|view| view.inner_dialog().is_some());
                let behind_dialog =
                    covered.find_map(|view| Some((&view.window, view.elements.iter().find(|it| matches(it))?.clone())));
                return behind_dialog
                    .map_or_else(|| self.absence(evidence), |(window, now)| Presence::There(window, now));
            }
        }
        self.follow(turn, evidence, test)
    }

    fn follow<'a>(&self, turn: &Turn, evidence: &Evidence<'a>, test: &Test) -> Presence<'a> {
        let Some((id, known)) = &self.known else { return self.absence(evidence) };
        let Some(window) = evidence.scene.inventory.get(*id) else { return Presence::Gone };
        let now = match evidence.scene.view(*id).map(|view| view.get(&known.key)) {
            Some(Some(now)) => Ok(now.clone()),
            Some(None) if matches!(test, Test::Exists(_)) => return self.absence(evidence),
            None if evidence.scene.fault.is_some() => return self.absence(evidence),
            _ => turn.element(window, &known.key),
        };
        match now {
            Ok(now) => {
                let reused = is_item(now.role)
                    && now.name != known.name
                    && !matches!(test, Test::Value(_) if now.role == Role::Cell);
                if now.role != known.role || reused {
                    return Presence::Unsure(format!("{} has become {}", self.name(), element_name(&now)));
                }
                Presence::There(window, now)
            }
            Err(refusal) if refusal.reason == Reason::Stale => Presence::Gone,
            Err(refusal) => Presence::Unsure(refusal.message),
        }
    }

    fn absence<'a>(&self, evidence: &Evidence) -> Presence<'a> {
        let home = self.known.as_ref().map(|(id, _)| *id);
        if home.is_some_and(|id| evidence.scene.inventory.get(id).is_none()) {
            return Presence::Gone;
        }
        let unread =
            home.filter(|id| evidence.scene.view(*id).is_none()).map(|id| format!("window {id} could not be read"));
        evidence.doubt().or(unread).map_or(Presence::Gone, Presence::Unsure)
    }
}

impl<'a> Evidence<'a> {
    pub fn whole(scene: &'a Scene, ignores_menus: bool) -> Self {
        Self {
            scene,
            views: scene.views.iter().filter(|view| !(ignores_menus && is_popup(&view.window))).collect(),
            ignores_menus,
            before: None,
        }
    }

    /// Without the windows that were open and unread before the step: what they show may be old.
    pub fn since(before: &'a Scene, scene: &'a Scene, ignores_menus: bool) -> Self {
        let mut evidence = Self { before: Some(before), ..Self::whole(scene, ignores_menus) };
        evidence
            .views
            .retain(|view| before.view(view.window.id).is_some() || before.inventory.get(view.window.id).is_none());
        evidence
    }

    /// Why not finding something does not show that it is gone.
    fn doubt(&self) -> Option<String> {
        let incomplete = self.views.iter().find(|view| !view.proves_absence() || self.blind_read_of(view).is_some());
        let incomplete = incomplete.map(|view| format!("{} publishes too little to tell", window_name(&view.window)));
        self.scene.fault.as_ref().map(|fault| fault.message.clone()).or(incomplete)
    }

    /// The window as it was read before the step, if neither its tree nor OCR told what it showed.
    fn blind_read_of(&self, view: &View) -> Option<&View> {
        self.before?.view(view.window.id).filter(|before| before.ocr_failed.get())
    }

    /// Whether the element is new only to us: the read before the step had a gap that this one has not.
    fn may_be_old(&self, view: &View, element: &Element) -> bool {
        let before = self.before.and_then(|before| before.view(view.window.id));
        let partial = before.filter(|before| before.gap.is_some() && before.gap != view.gap && !before.is_thin());
        partial.is_some_and(|before| before.get(&element.key).is_none())
    }

    fn sighting_of(&self, turn: &Turn, text: &str) -> Option<String> {
        self.views.iter().find_map(|view| {
            if shows(&view.window.title, text) {
                return Some(format!("{} is shown", window_name(&view.window)));
            }
            // What the read before the step missed may have been there all along.
            let blind = self.blind_read_of(view);
            if blind.is_some_and(|before| before.gap.is_some()) {
                return None;
            }
            let counts =
                |element: &&Element| !((self.ignores_menus && is_menu_part(element)) || self.may_be_old(view, element));
            let mut elements = view.elements.iter().filter(counts);
            let published = elements.find_map(|element| {
                if shows(&element.name, text) {
                    return Some(format!("{} is shown", element_name(element)));
                }
                let value = whole_value(turn, &view.window, element).ok()??;
                shows(&value, text).then(|| format!("{} shows {}", element_name(element), quote(&value)))
            });
            published.or_else(|| blind.is_none().then(|| turn.recognized_sighting(view, text))?)
        })
    }
}

impl Condition {
    /// What the step's `expect` and `check` state. A check with no target is about `acted_on`.
    pub fn stated_by(turn: &Turn, scene: &Scene, step: &Step, acted_on: Option<Subject>) -> Result<Vec<Self>> {
        let mut conditions: Vec<_> =
            step.expect.iter().map(|text| Self::Text { text: text.clone(), gone: false }).collect();
        let Some(check) = &step.check else { return Ok(conditions) };
        let subject = match (&check.target, acted_on) {
            (Some(target), _) => Subject::of(turn, scene, target)?,
            (None, Some(subject)) => subject,
            (None, None) => {
                return Err(Reason::Unsuitable.because("this step has no element of its own; give `check` a `target`"));
            }
        };
        let reads_value = check.tests.iter().any(|test| matches!(test, Test::Value(_) | Test::Contains(_)));
        if reads_value && subject.known.as_ref().is_some_and(|(_, known)| known.is(States::PASSWORD)) {
            return Err(Reason::Password.because("a password field is never read; check something else"));
        }
        conditions.extend(check.tests.iter().map(|test| Self::Element(subject.clone(), test.clone())));
        Ok(conditions)
    }

    /// Whether its holding beforehand means that the work is done. For the others it proves nothing.
    pub fn is_equality(&self) -> bool {
        !matches!(self, Self::Text { .. } | Self::Element(_, Test::Contains(_) | Test::Enabled(_) | Test::Exists(_)))
    }

    pub fn read(&self, turn: &Turn, evidence: &Evidence) -> Reading {
        match self {
            Self::Text { text, gone } => match (evidence.sighting_of(turn, text), evidence.doubt()) {
                (Some(sighting), _) => Reading::of(!gone, sighting),
                (None, Some(doubt)) => Reading::Unclear(format!("{} was not seen: {doubt}", quote(text))),
                (None, None) => Reading::of(*gone, format!("{} is not shown", quote(text))),
            },
            Self::Element(subject, test) => match subject.locate(turn, evidence, test) {
                Presence::There(window, element) => test
                    .read(turn, evidence.scene, window, &element, subject.tacit)
                    .unwrap_or_else(|refusal| Reading::Unclear(refusal.message)),
                Presence::Gone if matches!(test, Test::Exists(_)) => {
                    Reading::of(*test == Test::Exists(false), format!("{} is not there", subject.name()))
                }
                Presence::Gone => Reading::Unclear(format!("{} is not there", subject.name())),
                Presence::Unsure(doubt) => Reading::Unclear(doubt),
            },
        }
    }
}

impl Test {
    fn read(&self, turn: &Turn, scene: &Scene, window: &Window, element: &Element, tacit: bool) -> Result<Reading> {
        let name = element_name(element);
        let unreadable = |what: &str| Reason::Unsuitable.because(format!("{name} {what}"));
        let text = || {
            let shows_its_name =
                !(element.role.holds_text() || element.role == Role::ComboBox || element.is(States::PASSWORD));
            let value = whole_value(turn, window, element)?.or_else(|| shows_its_name.then(|| element.name.clone()));
            value.ok_or_else(|| unreadable("publishes no value"))
        };
        let (its, it_is) = if tacit { Default::default() } else { (format!("{name} "), format!("{name} is ")) };
        let valued = |holds, value: &str| Reading::of(holds, format!("{its}value is {}", quote(value)));
        let worded =
            |holds, is: bool, word: &str| Reading::of(holds, format!("{it_is}{}{word}", if is { "" } else { "not " }));
        Ok(match self {
            Self::Value(wanted) => text().map(|value| valued(is_same_value(element.role, &value, wanted), &value))?,
            Self::Contains(wanted) => text().map(|value| valued(value.contains(wanted), &value))?,
            Self::Option(wanted) => text().map(|value| valued(comparable(&value) == comparable(wanted), &value))?,
            Self::Exists(wanted) => worded(*wanted, true, "there"),
            Self::Enabled(wanted) => {
                worded(element.is(States::DISABLED) != *wanted, !element.is(States::DISABLED), "enabled")
            }
            Self::InView => worded(!element.is(States::OFFSCREEN), !element.is(States::OFFSCREEN), "in view"),
            Self::State(States::CHECKED, _) if element.is(States::MIXED) => worded(false, true, "mixed"),
            Self::State(state, wanted) => {
                let word = state.iter_names().map(|(name, _)| name.to_lowercase()).collect::<String>();
                let is = state_of(scene.view(window.id), element, *state)
                    .ok_or_else(|| unreadable(&format!("cannot be {word}")))?;
                worded(is == *wanted, is, &word)
            }
            Self::Selection(wanted) => {
                let selection = turn.content().selection(window, element, turn.deadline())?;
                Reading::of(
                    selection == *wanted,
                    format!("{it_is}selected from character {} to {}", selection.start, selection.end),
                )
            }
        })
    }
}

impl Reading {
    fn of(holds: bool, fact: String) -> Self {
        if holds { Self::Holds(fact) } else { Self::Differs(fact) }
    }

    pub fn holds(&self) -> bool {
        matches!(self, Self::Holds(_))
    }

    pub fn fact(&self) -> &str {
        let (Self::Holds(fact) | Self::Differs(fact) | Self::Unclear(fact)) = self;
        fact
    }
}

/// `None` if the element cannot have that state or does not tell it, since "not checked" would then hold for ever.
pub fn state_of(view: Option<&View>, element: &Element, state: States) -> Option<bool> {
    let checkable =
        element.is(States::CHECKABLE) || matches!(element.role, Role::CheckBox | Role::Radio | Role::MenuItem);
    let expandable = element.is(States::EXPANDABLE) || element.role == Role::ComboBox;
    let inside = view.map_or(&[][..], |view| view.inside(element));
    let is_told = element.states.intersects(States::CHECKED | States::SELECTED) || !element.is(States::UNTOLD);
    match state {
        States::CHECKED | States::SELECTED if !is_told => None,
        States::SELECTED if element.role == Role::Radio => Some(element.is(States::CHECKED)),
        _ if element.is(state) => Some(true),
        States::FOCUSED => Some(inside.iter().any(|part| part.is(States::FOCUSED))),
        States::CHECKED => checkable.then_some(false),
        States::EXPANDED => expandable.then_some(false),
        _ => Some(false),
    }
}

/// Never the start of a value in place of the whole.
pub fn whole_value(turn: &Turn, window: &Window, element: &Element) -> Result<Option<String>> {
    if !element.is(States::TRUNCATED) {
        return Ok(element.value.clone());
    }
    let whole = turn.element(window, &element.key)?;
    if whole.is(States::TRUNCATED) {
        return Err(Reason::Unsuitable.because(format!("{} is too long to read whole", element_name(element))));
    }
    Ok(whole.value)
}

fn is_same_value(role: Role, value: &str, wanted: &str) -> bool {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let numeric = matches!(role, Role::Slider | Role::Spinner | Role::ProgressBar | Role::ScrollBar);
    value == wanted || (numeric && number(value).is_some_and(|value| Some(value) == number(wanted)))
}
