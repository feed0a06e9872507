//! One step that sends something, from its baseline to its verdict.

use std::time::Duration;

use quiethand_model::{Action, Element, Role, States, Technique, WindowId};

use crate::act::goal::{Condition, Evidence, Reading, Test};
use crate::act::plan::{Aim, Plan};
use crate::act::report::{Outcome, Verdict};
use crate::act::send::{Sender, Sent};
use crate::act::verdict::{Baseline, Traces};
use crate::read::changes::Notice;
use crate::read::find::Found;
use crate::read::scene::Scene;
use crate::read::view::is_item;
use crate::refusal::{Reason, Result};
use crate::step::{Kind, Step};
use crate::turn::Turn;
use crate::watch::{Progress, Watch};

const UNSTATED_TIME: Duration = Duration::from_secs(1);
pub const STATED_TIME: Duration = Duration::from_secs(5);
const TIME_TO_OPEN: Duration = Duration::from_secs(3);

pub struct Attempt<'a> {
    turn: &'a Turn<'a>,
    step: &'a Step,
    plan: Plan,
    /// What the step implies, if anything, then what it states.
    goal: Vec<Condition>,
    names_end_state: bool,
    techniques: Vec<Technique>,
}

/// A verdict, with the last read if that is still current.
pub type Ending = (Verdict, Option<Scene>);

impl<'a> Attempt<'a> {
    /// Plans the step and passes it through every guard.
    pub fn prepare(turn: &'a Turn<'a>, sender: &Sender, scene: &Scene, step: &'a Step, found: &Found) -> Result<Self> {
        turn.guard_target(found, step)?;
        let mut plan = turn.plan(scene.reachable(), step, found)?;
        turn.guard_aim(found.view, &plan.aim, sender.mode)?;
        let stated = Condition::stated_by(turn, scene, step, plan.subject.clone())?;
        // A field may reformat what it is given, and a toggle has no end of its own. The agent's word
        // on that end then replaces ours.
        let restated = |condition: &Condition| match (condition, &plan.aim.element) {
            (Condition::Element(subject, Test::Value(_) | Test::Contains(_)), Some(element)) => subject.is(element),
            (Condition::Element(subject, Test::State(States::CHECKED, _)), Some(element)) => {
                step.kind == Kind::Toggle && subject.is(element)
            }
            _ => false,
        };
        let implied = plan.implied.take().filter(|implied| !(restated(implied) && stated.iter().any(restated)));
        let names_end_state = implied.is_some() && !matches!(step.kind, Kind::Type | Kind::Paste);
        Ok(Self {
            turn,
            step,
            plan,
            goal: implied.into_iter().chain(stated).collect(),
            names_end_state,
            techniques: Vec::new(),
        })
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The verdict if the end state holds before anything is sent.
    pub fn already(&self, scene: &Scene) -> Result<Option<Verdict>> {
        let evidence = Evidence::whole(scene, self.ignores_menus());
        let readings: Vec<_> = self.goal.iter().map(|condition| condition.read(self.turn, &evidence)).collect();
        let mut holding = self.goal.iter().zip(&readings).filter(|(_, reading)| reading.holds());
        if let Some((_, reading)) = holding.find(|(condition, _)| !condition.is_equality()) {
            return Err(Reason::ProvesNothing.because(format!(
                "it holds before the step ({}), so it would prove nothing; expect text that is not there yet, or check a value or state",
                reading.fact()
            )));
        }
        match readings.iter().find(|reading| !reading.holds()) {
            None if !readings.is_empty() => {
                let facts: Vec<_> = readings.iter().map(Reading::fact).collect();
                Ok(Some(Outcome::Already.because(format!("already {}", facts.join("; ").replacen("value is ", "", 1)))))
            }
            Some(missing) if self.names_end_state && readings[0].holds() => Err(Reason::ProvesNothing.because(
                format!("already {}, so there is nothing to send, but {}", readings[0].fact(), missing.fact()),
            )),
            _ => Ok(None),
        }
    }

    /// An error means that nothing was sent.
    pub fn run(mut self, sender: &mut Sender, watch: &mut Watch, scene: Scene, trail: &[WindowId]) -> Result<Ending> {
        let baseline = self.baseline(scene, trail)?;
        watch.attend(&baseline.window);
        watch.raise_shield()?;
        let (verdict, scene) = match self.deliver(sender, watch, &baseline) {
            Ok(Some(sent)) => self.judge(sender, watch, &baseline, sent),
            Err(refusal) if self.techniques.is_empty() => return Err(refusal),
            unfinished => {
                let verdict = match (unfinished, self.dismiss(watch, &baseline)) {
                    (Ok(_), _) => Outcome::Unknown.because("asked for the menu, but none opened; nothing was chosen"),
                    // The window is as it was, so the step is as safe to try again as one that sent nothing.
                    (Err(refusal), true) => {
                        refusal.reason.because(format!("{}; the menu was closed again", refusal.message)).into()
                    }
                    (Err(refusal), false) => {
                        Outcome::Failed.because(format!("{}; the menu that was opened is still open", refusal.message))
                    }
                };
                (verdict, None)
            }
        };
        Ok((Verdict { techniques: self.techniques, ..verdict }, scene))
    }

    /// Whether doing it twice has the effect of doing it once. Selecting a menu's item runs its command.
    fn is_repeatable(&self) -> bool {
        let in_combo_box = matches!(self.goal.first(), Some(Condition::Element(_, Test::Option(_))));
        let is_choice = |element: &Element| is_item(element.role) || matches!(element.role, Role::Tab | Role::Radio);
        self.names_end_state
            && match self.plan.aim.action {
                Action::SetValue(_) => true,
                Action::Select => in_combo_box || self.plan.aim.element.as_ref().is_some_and(is_choice),
                _ => false,
            }
    }

    fn ignores_menus(&self) -> bool {
        self.step.kind == Kind::Menu || self.plan.rest.is_some()
    }

    fn baseline(&self, scene: Scene, trail: &[WindowId]) -> Result<Baseline> {
        let (view, aim) = (scene.active_view()?, &self.plan.aim);
        let notice = Notice {
            restless: self.turn.memory(|memory| memory.note_texts(view))?,
            target: aim.element.as_ref().map(|element| element.key.clone()),
            focus: self.step.kind == Kind::Key,
            movement: matches!(self.step.kind, Kind::Scroll | Kind::Drag | Kind::Key),
            ignores_menus: self.ignores_menus(),
        };
        let traces = if self.goal.is_empty() { Traces::note(self.turn, &scene, aim) } else { Traces::default() };
        Ok(Baseline { window: view.window.clone(), trail: trail.to_vec(), notice, traces, scene })
    }

    /// Sends the plan, opening menus on its way. `None` if one did not open.
    fn deliver(&mut self, sender: &mut Sender, watch: &mut Watch, baseline: &Baseline) -> Result<Option<Sent>> {
        let turn = self.turn;
        loop {
            let sent = self.send(sender, watch, &[])?;
            let Some(awaited) = self.plan.rest.take() else { return Ok(Some(sent)) };
            let leg = watch.until(TIME_TO_OPEN, |_| {
                let rescan = || baseline.rescan(turn, false).ok();
                let leg = turn.next_leg(&self.plan.aim.window, &awaited, &baseline.scene, rescan);
                let progress = Progress::done_if(leg.is_some());
                (leg, progress)
            });
            let Some(leg) = leg else { return Ok(None) };
            (self.plan.aim, self.plan.rest) = leg?;
            turn.guard_aim(baseline.scene.active_view()?, &self.plan.aim, sender.mode)?;
        }
    }

    fn judge(&mut self, sender: &mut Sender, watch: &mut Watch, baseline: &Baseline, mut sent: Sent) -> Ending {
        let (turn, started) = (self.turn, self.turn.now());
        let timeout = self.step.timeout.unwrap_or(if self.goal.is_empty() { UNSTATED_TIME } else { STATED_TIME });
        let mut may_try_another = self.is_repeatable();
        loop {
            // Only once the first can no longer land.
            may_try_another &= sent.handled;
            let left = timeout.saturating_sub(turn.now() - started);
            let patience = if may_try_another { left.min(UNSTATED_TIME) } else { left };
            let seen = match baseline.observe(turn, watch, &self.goal, patience) {
                Ok(seen) => seen,
                Err(fault) => return (Outcome::Unknown.because(format!("sent, but then {}", fault.message)), None),
            };
            if seen.is_success() || patience == left {
                return (seen.judge(&sent, self.names_end_state, turn.now() - started), Some(seen.scene));
            }
            let had_no_effect = seen.is_unchanged() && matches!(seen.readings[0], Reading::Differs(_));
            match had_no_effect.then(|| self.send(sender, watch, &self.techniques.clone())) {
                Some(Ok(again)) => sent = again,
                _ => may_try_another = false,
            }
        }
    }

    fn send(&mut self, sender: &mut Sender, watch: &mut Watch, tried: &[Technique]) -> Result<Sent> {
        let sent = sender.send(watch, &self.plan.aim, tried)?;
        self.techniques.push(sent.technique);
        Ok(sent)
    }

    /// Closes what the step opened on its way, since an open menu can hold the person's keyboard.
    /// Gives whether nothing is left open.
    fn dismiss(&self, watch: &mut Watch, baseline: &Baseline) -> bool {
        let aim = Aim { window: baseline.window.clone(), element: None, point: None, action: Action::DismissMenu };
        let patience = if self.turn.deliver(&aim, &[]).is_ok() { TIME_TO_OPEN } else { Duration::ZERO };
        watch.until(patience, |_| {
            let closed = self.turn.inventory().is_ok_and(|inventory| inventory.popups(&aim.window).next().is_none());
            (closed, Progress::done_if(closed))
        })
    }
}
