//! Runs every task on every fixture that it applies to, as `FIXTURE::TASK`.

use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, anyhow, bail, ensure};
use libtest_mimic::{Arguments, Trial};
use parking_lot::Mutex;
use quiethand_home::Home;

use crate::fixture::LimitKind;
use crate::reply::Absent;
use crate::results::{self, Cell, Verdict};
use crate::run::{Declined, Run};
use crate::tasks::{self, Start, Task};
use crate::{Desk, Fixture, Form, Outcome, Platform};

/// What outlasts a task.
struct Stage {
    desk: Option<Desk>,
    /// A form that its last task left as it was at first, with its fixture's name.
    spare: Option<(&'static str, Form)>,
    cells: Vec<Cell>,
}

static STAGE: Mutex<Stage> = Mutex::new(Stage { desk: None, spare: None, cells: Vec::new() });

/// The `main` of a test program, for fixtures of one platform. It takes the arguments of any Rust test.
pub fn run_suite(fixtures: &[&str]) -> ExitCode {
    // There is one desktop, and one person to disturb.
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    let fixtures = fixtures.iter().map(|name| Fixture::named(name).expect("a fixture of the table"));
    let pairs = fixtures.flat_map(|fixture| tasks::of(fixture).map(move |task| (fixture, task)));
    let attempts = pairs.flat_map(|(fixture, task)| {
        let also_private =
            fixture.platform == Platform::Linux && fixture.limit(task.name, LimitKind::NoRoute).is_some();
        [false].into_iter().chain(also_private.then_some(true)).map(move |private| Attempt { fixture, task, private })
    });
    let trials = attempts.map(|attempt| {
        let name = format!("{}::{}", attempt.fixture.name, attempt.name());
        Trial::test(name, move || STAGE.lock().perform(attempt).map_err(|error| format!("{error:#}").into()))
    });
    let conclusion = libtest_mimic::run(&arguments, trials.collect());
    let mut stage = STAGE.lock();
    (stage.spare, stage.desk) = (None, None);
    results::save(&stage.cells).expect("the results to be saved");
    conclusion.exit_code()
}

impl Stage {
    fn perform(&mut self, attempt: Attempt) -> Result<()> {
        let start = Instant::now();
        let mut cell = Cell::failed(attempt.fixture.name, &attempt.name());
        let result = self.fill(attempt, &mut cell);
        self.cells.push(Cell { ms: start.elapsed().as_millis() as u64, ..cell });
        result
    }

    fn fill(&mut self, attempt: Attempt, cell: &mut Cell) -> Result<()> {
        let Attempt { fixture, task, private } = attempt;
        let start = if private { Start::Nothing } else { task.start };
        // The task that saw the cover end has failed. Those after it get a new one.
        self.desk.take_if(Desk::has_lost_its_cover);
        let desk = match &mut self.desk {
            Some(desk) => desk,
            none => none.insert(Desk::new(fixture.platform)?),
        };
        let spare = self.spare.take().filter(|(name, _)| *name == fixture.name && start == Start::Any);
        let form = match (spare, start) {
            (Some((_, form)), _) => form,
            (None, Start::Nothing) => Form::planned()?,
            (None, _) => fixture.start(start.args())?,
        };
        if start == Start::Nothing { desk.cover() } else { desk.cover_over(&form.title) }?;
        let mut run = Run::new(fixture, desk, form)?;
        let verdict = attempt.judge(&mut run).map_err(|error| anyhow!("{error:#}\n\n{}", run.transcript));
        let journal = Home::at(run.product.own_folder()).journal().latest(1000);
        run.quit_launched()?;
        cell.techniques = journal?.into_iter().flat_map(|entry| entry.techniques).collect();
        cell.verdict = verdict?;
        if start == Start::Any && is_as_at_first(&run.form)? {
            run.form.log.take()?;
            self.spare = Some((fixture.name, run.form));
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Attempt {
    fixture: &'static Fixture,
    task: &'static Task,
    /// On a private display, as the task's refusal advises.
    private: bool,
}

impl Attempt {
    fn name(self) -> String {
        if self.private { results::in_private(self.task.name) } else { self.task.name.to_owned() }
    }

    fn is_limited(self, kind: LimitKind) -> bool {
        !self.private && self.fixture.limit(self.task.name, kind).is_some()
    }

    fn judge(self, run: &mut Run) -> Result<Verdict> {
        if self.private {
            run.launch_form(self.task.start.args(), true)?;
        }
        let has_other_way = self.is_limited(LimitKind::NoRoute);
        let is_unpublished = self.is_limited(LimitKind::Unpublished);
        let verdict =
            match ((self.task.run)(run), is_unpublished || has_other_way || self.is_limited(LimitKind::NoRouteAtAll)) {
                (Err(error), _) if is_unpublished && error.is::<Absent>() => Verdict::Unpublished,
                (Ok(()), false) => Verdict::Done,
                (Ok(()), true) => bail!("this task now succeeds; take it out of the fixture's limits"),
                (Err(error), false) => return Err(error),
                (Err(error), true) => match error.downcast()? {
                    Declined(Outcome::Refused, line) => {
                        let names_a_way = line.contains("private") || line.contains("mode");
                        ensure!(
                            names_a_way || !has_other_way || run.platform() != Platform::Linux,
                            "the refusal names no other way"
                        );
                        Verdict::Refused
                    }
                    Declined(..) => Verdict::Unknown,
                },
            };
        run.conclude()?;
        let is_popup = run.foreground_taken && !run.focus_taken && self.is_limited(LimitKind::ShowsPopup);
        let taken = run.foreground_taken && !is_popup;
        ensure!(!taken || self.is_limited(LimitKind::TakesForeground), "INTRUSION, undone and reported");
        Ok(match verdict {
            Verdict::Done if taken || run.launch_took_foreground => Verdict::ForegroundTaken,
            Verdict::Done if is_popup => Verdict::PopupShown,
            verdict => verdict,
        })
    }
}

/// Starting a form costs more than most tasks, so one whose log shows no lasting change serves the next task too.
fn is_as_at_first(form: &Form) -> Result<bool> {
    let events = form.log.all()?;
    let count = |kind: &str| events.iter().filter(|it| it.event == kind).count();
    let passes = |it: &crate::Event| match it.event.as_str() {
        "command" => it.value == "sync",
        "menu" => it.control != "Word wrap",
        "ready" | "click" | "done" | "key" | "enter" | "open" | "answer" => true,
        _ => it.control == "Canvas",
    };
    Ok(events.iter().all(passes) && count("open") == count("answer"))
}
