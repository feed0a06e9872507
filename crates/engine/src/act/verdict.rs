//! Watches for a step's effect, and judges it from what was read.

use std::ops::Range;
use std::time::Duration;

use quiethand_model::{Action, Element, Role, States, Window, WindowId};

use crate::act::goal::{Condition, Evidence, Reading};
use crate::act::plan::Aim;
use crate::act::report::{Outcome, Verdict};
use crate::act::send::Sent;
use crate::read::changes::Notice;
use crate::read::listing::element_name;
use crate::read::scene::{Scene, is_popup, newcomers};
use crate::read::sight::Pixels;
use crate::refusal::Result;
use crate::text::some_of;
use crate::turn::Turn;
use crate::watch::{Progress, QUIET, QUIET_AFTER_WINDOWS, Watch};

const CHANGES_NAMED: usize = 3;
/// A window appears before its application has published what is in it.
const TIME_TO_PUBLISH: Duration = Duration::from_secs(1);

/// The state just before sending.
pub struct Baseline {
    pub scene: Scene,
    pub window: Window,
    pub trail: Vec<WindowId>,
    pub notice: Notice,
    pub traces: Traces,
}

/// Where an effect may show that the tree does not.
#[derive(Default)]
pub struct Traces {
    /// A target outside the tree, such as a closed menu's item.
    unlisted: Option<Element>,
    selection: Option<(Element, Range<usize>)>,
    pixels: Option<Pixels>,
}

/// One read after sending.
pub struct Observation {
    pub scene: Scene,
    pub readings: Vec<Reading>,
    window_changes: Vec<String>,
    changes: Vec<String>,
}

impl Traces {
    pub fn note(turn: &Turn, scene: &Scene, aim: &Aim) -> Self {
        let Some(view) = scene.view(aim.window.id) else { return Self::default() };
        let unlisted = aim.element.clone().filter(|element| view.get(&element.key).is_none());
        let moves_caret = unlisted.is_some() || matches!(aim.action, Action::Key(_) | Action::DoubleClick);
        let field = aim.element.iter().chain(view.focused()).find(|field| moves_caret && field.role.holds_text());
        let selection = field.filter(|field| !field.is(States::PASSWORD)).and_then(|field| {
            Some((field.clone(), turn.content().selection(&aim.window, field, turn.deadline()).ok()?))
        });
        let opaque = aim.element.as_ref().map_or(aim.point.is_some(), |element| element.role == Role::Canvas);
        let pixels = (opaque || view.is_thin()).then(|| Pixels::of(turn, &aim.window)).flatten();
        Self { unlisted, selection, pixels }
    }

    fn change(&self, turn: &Turn, window: &Window, notice: &Notice) -> Option<String> {
        let unlisted = || {
            let old = self.unlisted.as_ref()?;
            notice.change(old, &turn.element(window, &old.key).ok()?)
        };
        let selection = || {
            let (field, old) = self.selection.as_ref()?;
            let new = turn.content().selection(window, field, turn.deadline()).ok().filter(|new| new != old)?;
            Some(match new.len() {
                0 => format!("the caret in {} is at character {}", element_name(field), new.start),
                length => format!("{length} characters of {} are selected", element_name(field)),
            })
        };
        unlisted().or_else(selection).or_else(|| self.pixels.as_ref()?.change(turn, window))
    }
}

impl Baseline {
    /// Reads the scene again, following any window that has opened.
    pub fn rescan(&self, turn: &Turn, wide: bool) -> Result<Scene> {
        let inventory = turn.inventory()?;
        let opened = newcomers(&inventory, &self.scene.inventory, self.window.pid).filter(|window| !is_popup(window));
        let opened: Vec<_> = opened.map(|window| window.id).collect();
        let trail: Vec<_> = self.trail.iter().chain(opened.first()).copied().collect();
        let read_before = self.scene.views.iter().map(|view| view.window.id).filter(|_| wide);
        let others: Vec<_> = opened.into_iter().chain(read_before).collect();
        Ok(Scene::read(turn, inventory, &trail, &others))
    }

    /// Waits for the goal to hold or, if there is none, for any change.
    pub fn observe(
        &self,
        turn: &Turn,
        watch: &mut Watch,
        goal: &[Condition],
        timeout: Duration,
    ) -> Result<Observation> {
        let mut blank_since = None;
        watch.await_reaction();
        watch.until(timeout, |_| {
            let seen = self.rescan(turn, !goal.is_empty()).map(|scene| self.compare(turn, scene, goal));
            let progress = match &seen {
                Ok(seen) if seen.is_success() && seen.window_changes.is_empty() => Progress::Holds(QUIET),
                Ok(seen) if seen.is_success() => {
                    let blank = self.has_blank_newcomer(&seen.scene);
                    let early = blank && turn.now() < *blank_since.get_or_insert(turn.now()) + TIME_TO_PUBLISH;
                    if early { Progress::Pending } else { Progress::Holds(QUIET_AFTER_WINDOWS) }
                }
                _ => Progress::Pending,
            };
            (seen, progress)
        })
    }

    fn has_blank_newcomer(&self, scene: &Scene) -> bool {
        let expects_a_tree = self.scene.active_view().is_ok_and(|view| !view.is_thin());
        let mut opened = newcomers(&scene.inventory, &self.scene.inventory, self.window.pid);
        expects_a_tree && opened.any(|window| scene.view(window.id).is_none_or(|view| view.elements.is_empty()))
    }

    fn compare(&self, turn: &Turn, scene: Scene, goal: &[Condition]) -> Observation {
        let evidence = Evidence::since(&self.scene, &scene, self.notice.ignores_menus);
        let readings = goal.iter().map(|condition| condition.read(turn, &evidence)).collect();
        let window_changes = self.notice.window_changes(&self.scene.inventory, &scene.inventory, self.window.pid);
        let pairs = evidence.views.iter().filter_map(|now| Some((self.scene.view(now.window.id)?, now)));
        let mut changes: Vec<_> = pairs.flat_map(|(before, now)| self.notice.element_changes(before, now)).collect();
        if goal.is_empty() && window_changes.is_empty() && changes.is_empty() {
            changes.extend(
                scene.view(self.window.id).and_then(|view| self.traces.change(turn, &view.window, &self.notice)),
            );
        }
        Observation { scene, readings, window_changes, changes }
    }
}

impl Observation {
    pub fn is_success(&self) -> bool {
        if self.readings.is_empty() { !self.is_unchanged() } else { self.readings.iter().all(Reading::holds) }
    }

    pub fn is_unchanged(&self) -> bool {
        self.window_changes.is_empty() && self.changes.is_empty()
    }

    /// `names_end_state` is for a step such as `set`, whose first condition says what it does.
    pub fn judge(&self, sent: &Sent, names_end_state: bool, waited: Duration) -> Verdict {
        let facts = |holding| {
            self.readings.iter().filter(move |reading| reading.holds() == holding).map(|it| it.fact().to_owned())
        };
        let windows = || self.window_changes.iter().cloned();
        let named = some_of(windows().chain(self.changes.iter().cloned()), CHANGES_NAMED);
        if self.is_success() {
            return match self.readings.as_slice() {
                [] => Outcome::Changed.because(named),
                _ => Outcome::Verified.because(facts(true).chain(windows()).collect::<Vec<_>>().join("; ")),
            };
        }
        let missing = facts(false).collect::<Vec<_>>().join("; ");
        let cannot_land_later = sent.handled || !self.is_unchanged();
        if names_end_state
            && cannot_land_later
            && sent.doubt.is_none()
            && matches!(self.readings.first(), Some(Reading::Differs(_)))
        {
            return Outcome::Failed.because([missing].into_iter().chain(windows()).collect::<Vec<_>>().join("; "));
        }
        let how = sent.doubt.as_ref().map_or("sent".to_owned(), |doubt| format!("may have been sent ({doubt})"));
        let seen = match (&self.scene.fault, missing.as_str()) {
            (Some(fault), _) => fault.message.clone(),
            (None, "") => "nothing changed".to_owned(),
            (None, _) if named.is_empty() => missing,
            (None, _) => format!("{missing} (meanwhile {named})"),
        };
        Outcome::Unknown
            .because(format!("{how}, but after {:.1} s: {seen}; look before repeating it", waited.as_secs_f64()))
    }
}
