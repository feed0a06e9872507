//! Runs steps in order, and decides when to stop.

use std::fs::File;
use std::time::Duration;

use quiethand_model::{Action, Element, ErrorKind, NamedKey, Role};
use quiethand_table::Status;

use crate::act::attempt::{Attempt, Ending};
use crate::act::plan::{Aim, unsuitable};
use crate::act::report::{Outcome, Report, Verdict};
use crate::act::send::{Mode, Sender};
use crate::act::trail::Trail;
use crate::guard::confirm::{Clearance, Consent};
use crate::guard::target::refuse_hidden_password;
use crate::read::find::Found;
use crate::read::inventory::Inventory;
use crate::read::listing::element_name;
use crate::read::scene::{Scene, is_popup};
use crate::read::show::note_listed;
use crate::refusal::{Reason, Result};
use crate::step::{Kind, Step, Target, Verb};
use crate::text::quote;
use crate::turn::Turn;
use crate::watch::{Progress, Watch};

const TIME_TO_GET_READY: Duration = Duration::from_secs(1);
/// Any read is this old by the time that something is sent.
const JUST_READ: Duration = Duration::from_millis(10);

pub struct Batch<'a> {
    turn: &'a Turn<'a>,
    sender: Sender<'a>,
    watch: Watch<'a>,
    at_start: Inventory,
    pub trail: Trail,
    /// The last read, unless something may have changed since.
    pub scene: Option<Scene>,
    /// The lock of the last step, for as long as its read can serve the next.
    lock: Option<File>,
    pub reports: Vec<Report>,
    /// What each step was aimed at.
    pub aimed_at: Vec<Aimed>,
}

#[derive(Default)]
pub struct Aimed {
    pub element: Option<Element>,
    by_ocr: bool,
}

/// What one pass over a step led to.
enum Pass {
    Ended(Ending),
    /// The person has agreed, and the window may have changed while they thought.
    Again,
    /// It is two steps: any typing, then Enter.
    Split(Box<(Option<Step>, Step)>),
}

impl<'a> Batch<'a> {
    pub fn new(turn: &'a Turn<'a>, wanted: Option<&str>, mode: Mode) -> Result<Self> {
        let at_start = turn.inventory()?;
        let trail = Trail::new(&at_start, turn.trail(&at_start, wanted)?);
        let (sender, watch) = (Sender::new(turn, mode), Watch::new(turn));
        let (reports, aimed_at) = Default::default();
        Ok(Self { turn, sender, watch, at_start, trail, scene: None, lock: None, reports, aimed_at })
    }

    pub fn run(&mut self, steps: &[Step]) {
        for (step, number) in steps.iter().zip(1..) {
            self.turn.call.progress(&format!("step {number} of {}: {}", steps.len(), step.kind));
            let started = self.turn.now();
            self.aimed_at.push(Aimed::default());
            let mut verdict = self.step_when_ready(step).unwrap_or_else(Verdict::from);
            verdict.foreground_taken = self.watch.foreground_was_taken();
            let go_on = verdict.outcome.status() == Status::Done;
            if verdict.outcome == Outcome::Unknown
                && let Err(cause) = self.turn.may_go_on()
                && !verdict.evidence.contains(&cause.message)
            {
                verdict.evidence = format!("{}; the wait was cut short: {}", verdict.evidence, cause.message);
            }
            let ms = (self.turn.now() - started).as_millis() as u64;
            let report = Report { kind: step.kind.into(), object: self.object(step), verdict, ms };
            self.turn.record(&self.trail.window.process, &report);
            self.reports.push(report);
            if !go_on {
                break;
            }
        }
        (self.sender.foreground, self.lock) = (None, None);
    }

    /// Whether another read of the window would only make the caller wait.
    pub fn is_unreadable(&self) -> bool {
        let fault = self.scene.as_ref().and_then(|scene| Some(scene.fault.as_ref()?.reason));
        let reason = fault.or_else(|| self.reports.last()?.verdict.reason);
        matches!(reason, Some(Reason::NotResponding | Reason::Blocked | Reason::Cancelled))
    }

    /// An application may show or enable a control a moment after the step that leads to it.
    fn step_when_ready(&mut self, step: &Step) -> Result<Verdict> {
        let follows_input = self.reports.last().is_some_and(|report| !report.verdict.techniques.is_empty());
        let mut consent = Consent::default();
        self.scene.take_if(|_| self.watch.has_stirred());
        Watch::new(self.turn).until(if follows_input { TIME_TO_GET_READY } else { Duration::ZERO }, |_| {
            let verdict = self.step(step, &mut consent);
            let early = verdict.as_ref().is_err_and(|miss| matches!(miss.reason, Reason::NotFound | Reason::Disabled));
            (verdict, Progress::done_if(!early))
        })
    }

    fn step(&mut self, step: &Step, consent: &mut Consent) -> Result<Verdict> {
        let last = self.scene.take().zip(self.lock.take());
        self.turn.still_wanted()?;
        let (verdict, scene) = match self.pass(step, consent, last).inspect_err(|_| self.lock = None)? {
            Pass::Ended(ending) => ending,
            Pass::Again => return self.step(step, consent),
            Pass::Split(steps) => return self.type_then_enter(steps.0.as_ref(), &steps.1, consent),
        };
        if let Some(scene) = &scene {
            let locked = self.trail.window.pid;
            self.trail.follow(scene);
            self.lock.take_if(|_| self.trail.window.pid != locked);
            // The step has happened, so a session that cannot be stored must not make it a refusal.
            let _ = scene.active_view().and_then(|view| self.turn.memory(|memory| memory.note_texts(view)));
        }
        if !scene.iter().flat_map(Scene::reachable).any(|view| is_popup(&view.window)) {
            self.sender.foreground = None;
        }
        self.scene = scene;
        Ok(verdict)
    }

    /// `last` is the read that ended the step before, with the lock that has been held since.
    fn pass(&mut self, step: &Step, consent: &mut Consent, last: Option<(Scene, File)>) -> Result<Pass> {
        let turn = self.turn;
        // In the person's own window, a step first waits for them to be idle.
        let last = last.filter(|_| !step.only_reads() && !self.trail.window.front);
        self.trail.follow_number(turn, &self.at_start, step.target.as_ref())?;
        if step.kind == Kind::Wait {
            return turn.wait(&mut self.watch, step, &self.trail.ids, &self.at_start).map(Pass::Ended);
        }
        let scene = self.read_before(step, last)?;
        let Some(found) = self.aim(&scene, step)? else {
            let dialog = self.trail.unanswered.as_deref().unwrap_or_default();
            let verdict = Outcome::NotRun.because(format!("{dialog} opened, and this step names nothing in it"));
            return Ok(Pass::Ended((verdict, Some(scene))));
        };
        if step.kind == Kind::Copy {
            return Ok(Pass::Ended((turn.copy(&scene, step, &found)?, Some(scene))));
        }
        if let Some((typing, enter)) = split_at_enter(step, &found)? {
            // Enter passes its guards first, so that its refusal leaves nothing typed.
            let attempt = Attempt::prepare(turn, &self.sender, &scene, &enter, &found)?;
            attempt.already(&scene)?;
            let clearance = turn.confirm(&scene, &enter, &found, attempt.plan(), consent)?;
            return Ok(if clearance == Clearance::Given {
                Pass::Split(Box::new((typing, enter)))
            } else {
                Pass::Again
            });
        }
        let attempt = Attempt::prepare(turn, &self.sender, &scene, step, &found)?;
        turn.note_selection(&attempt.plan().aim)?;
        if let Some(verdict) = attempt.already(&scene)? {
            return Ok(Pass::Ended((verdict, Some(scene))));
        }
        match turn.confirm(&scene, step, &found, attempt.plan(), consent)? {
            Clearance::Given => attempt.run(&mut self.sender, &mut self.watch, scene, &self.trail.ids).map(Pass::Ended),
            Clearance::GivenMeanwhile => Ok(Pass::Again),
        }
    }

    fn read_before(&mut self, step: &Step, last: Option<(Scene, File)>) -> Result<Scene> {
        let (turn, ids) = (self.turn, &self.trail.ids);
        // What the windows behind a dialog already show must not pass for an effect once it closes.
        let owners = if step.states_an_end() { ids.as_slice() } else { &[] };
        if !step.only_reads() {
            turn.await_leave(&self.trail.window)?;
        }
        let current = last.filter(|(scene, _)| turn.now() - scene.time <= JUST_READ && !self.watch.has_stirred());
        let (mut scene, lock) = match current.and_then(|(scene, lock)| Some((scene.narrowed(ids, owners)?, lock))) {
            Some((scene, lock)) => (scene, Some(lock)),
            None => {
                let lock = (!step.only_reads()).then(|| turn.lock(&self.trail.window)).transpose()?;
                (Scene::read(turn, turn.inventory()?, ids, owners), lock)
            }
        };
        self.lock = lock;
        let view = scene.active_view()?;
        // Some toolkits tell where their focus is only while they believe that they have it.
        let goes_to_focus = step.uses_keyboard_focus() && step.target.is_none() && self.trail.unanswered.is_none();
        if goes_to_focus && view.focused().is_none() && !view.is_thin() {
            let nudge = Aim { window: view.window.clone(), element: None, point: None, action: Action::Focus };
            self.watch.attend(&nudge.window);
            let may_nudge = turn.may_act().and_then(|()| self.watch.raise_shield()).is_ok();
            match may_nudge.then(|| turn.deliver(&nudge, &[])) {
                Some(Ok(_)) => scene = Scene::read(turn, turn.inventory()?, ids, owners),
                // The backend knows why the focus stays unknown, and what to do about it.
                Some(Err(cause)) if cause.kind == ErrorKind::Unsupported => refuse_hidden_password(view)
                    .map_err(|refusal| refusal.reason.because(format!("{} ({cause})", refusal.message)))?,
                _ => {}
            }
        }
        self.trail.follow(&scene);
        Ok(scene)
    }

    /// The step's target. `None` if a dialog has opened and the step is not about it.
    fn aim<'s>(&mut self, scene: &'s Scene, step: &Step) -> Result<Option<Found<'s>>> {
        let (turn, target, interrupted) = (self.turn, step.target.as_ref(), self.trail.unanswered.is_some());
        if interrupted && matches!(target, None | Some(Target::Position(_))) {
            return Ok(None);
        }
        let view = scene.active_view()?;
        turn.complete_sighting(view)?;
        let found = turn.resolve(scene.reachable(), step).map_err(|miss| self.trail.explain(turn, scene, target, miss));
        let found = match found {
            Err(refusal) if interrupted && refusal.reason == Reason::BehindDialog => return Ok(None),
            found => found?,
        };
        turn.trace_step(self.reports.len() + 1, &found);
        // The first `changes` needs something to compare with.
        turn.memory(|memory| memory.window(&view.window).listed.is_none().then(|| note_listed(memory, view)))?;
        self.trail.unanswered = None;
        let aimed = Aimed { element: found.element.clone(), by_ocr: found.painted.is_some() };
        *self.aimed_at.last_mut().expect("each step has its entry") = aimed;
        Ok(Some(found))
    }

    fn type_then_enter(&mut self, typing: Option<&Step>, enter: &Step, consent: &mut Consent) -> Result<Verdict> {
        let Some(typing) = typing else { return self.step(enter, consent) };
        let typed = self.step(typing, consent)?;
        if typed.outcome.status() != Status::Done || self.trail.unanswered.is_some() {
            let evidence = format!("{}; Enter was not pressed", typed.evidence);
            return Ok(Verdict { evidence, outcome: Outcome::Unknown, ..typed });
        }
        let mut entered = self.step(enter, consent).unwrap_or_else(Verdict::from);
        if entered.outcome == Outcome::Already || entered.reason == Some(Reason::ProvesNothing) {
            // The typing alone brought about the stated end, which so says nothing about Enter.
            entered = self.step(&enter.without_end(), consent).unwrap_or_else(Verdict::from);
        }
        // Text has gone in, so this is no longer a step that is safe to try again.
        let unsent = matches!(entered.outcome, Outcome::Refused | Outcome::NotRun);
        Ok(Verdict {
            outcome: if unsent { Outcome::Failed } else { entered.outcome },
            evidence: format!("{}; then Enter: {}", typed.evidence, entered.evidence),
            techniques: [typed.techniques, entered.techniques].concat(),
            ..entered
        })
    }

    /// What the step's line calls its object.
    fn object(&self, step: &Step) -> String {
        let Aimed { element, by_ocr } = self.aimed_at.last().expect("each step has its entry");
        match (&step.verb, &step.target, element) {
            (Verb::Key(chord), ..) => chord.to_string(),
            (Verb::Menu(path), ..) => quote(&path.join(" > ")),
            (_, Some(target), _) if *by_ocr => format!("{target} (found by OCR)"),
            (_, None | Some(Target::Number(_)), Some(element)) => element_name(element),
            (_, target, _) => target.as_ref().map(Target::to_string).unwrap_or_default(),
        }
    }
}

/// In a one-line field, a line break at the end of typed text is the Enter key. Gives the typing,
/// if any is left, and the key.
fn split_at_enter(step: &Step, found: &Found) -> Result<Option<(Option<Step>, Step)>> {
    let one_line =
        found.element.as_ref().filter(|field| matches!(field.role, Role::Edit | Role::ComboBox | Role::Spinner));
    let (Verb::Type(text) | Verb::Set(text) | Verb::Paste(Some(text)), Some(field)) = (&step.verb, one_line) else {
        return Ok(None);
    };
    let line = text.strip_suffix('\n').filter(|_| step.kind == Kind::Type);
    if line.unwrap_or(text).contains('\n') {
        return Err(unsuitable(field, "holds one line; leave out the line breaks, and send Enter with `key`"));
    }
    Ok(line.map(|line| {
        let typing = Step { verb: Verb::Type(line.to_owned()), ..step.without_end() };
        let enter = Step { kind: Kind::Key, verb: Verb::Key(NamedKey::Enter.into()), ..step.clone() };
        ((!line.is_empty()).then_some(typing), enter)
    }))
}
