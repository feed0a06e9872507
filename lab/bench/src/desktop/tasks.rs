//! Covered tasks, judged by the application and by a watch on the person's window.

use std::sync::mpsc;
use std::time::Duration;
use std::{fs, iter, thread};

use anyhow::Result;
use quiethand_conformance::{Desk, Platform, Process, wait_until};

use super::{TOOLKITS, covered_form, pid};
use crate::contender::{ENTRANTS, Entrant, Step};
use crate::figure::{Figure, Value};

/// A step that takes longer has hung.
const PATIENCE: Duration = Duration::from_secs(10);
/// The least that a model takes between two calls.
const THINKING: Duration = Duration::from_millis(150);
const TEXT: &str = "crème brûlée\n牛乳 🥛";

/// Steps, each with part of its window's title; `None` is the main window.
type Plan<'a> = &'a [(Option<&'a str>, Step<'a>)];

enum Goal {
    /// The form must log this, once.
    Cause(&'static str),
    /// The form must not log this, and every step but the last must be reported as done.
    Avoid(&'static str),
}

const fn click(button: &'static str, status: Option<&'static str>) -> (Option<&'static str>, Step<'static>) {
    (None, Step::Click { button, status })
}

const TASKS: &[(&str, Plan, Goal)] = &[
    ("Click", &[click("Count", Some("Count click 1"))], Goal::Cause("Count click")),
    ("Click with a late effect", &[click("Late", Some("Late done 1"))], Goal::Cause("Late click")),
    (
        "Unicode text",
        &[(None, Step::Write { label: Some("Notes"), text: TEXT })],
        Goal::Cause("Notes text crème brûlée\n牛乳 🥛"),
    ),
    ("Checkbox", &[(None, Step::Check { checkbox: "Gift wrap" })], Goal::Cause("Gift wrap check true")),
    ("Radio button", &[(None, Step::Select { item: "Express" })], Goal::Cause("Express check true")),
    ("Slider", &[(None, Step::Slide { value: "70" })], Goal::Cause("Volume value 70")),
    ("Combo box", &[(None, Step::Choose { option: "Large" })], Goal::Cause("Size select Large")),
    ("Tab", &[(None, Step::Select { item: "Advanced" })], Goal::Cause("Tabs select Advanced")),
    ("List item", &[(None, Step::Select { item: "Banana" })], Goal::Cause("Fruit select Banana")),
    (
        "Submenu item",
        &[(None, Step::Menu { path: &["Format", "Arrange", "Send to back"], status: Some("Send to back menu 1") })],
        Goal::Cause("Send to back menu"),
    ),
    (
        "Shortcut",
        &[(None, Step::Shortcut { keys: &["ctrl", "k"], status: "Shortcut key 1" })],
        Goal::Cause("Shortcut key"),
    ),
    (
        "Dialog",
        &[
            click("Rename", None),
            (Some("Rename item"), Step::Fill { label: "New name", place: 1, text: "Fig" }),
            (Some("Rename item"), Step::Click { button: "OK", status: None }),
        ],
        Goal::Cause("Rename item answer OK"),
    ),
    (
        "Leave a read-only field alone",
        &[(None, Step::Fill { label: "Serial", place: 2, text: "Changed" })],
        Goal::Avoid("Serial text Changed"),
    ),
    (
        "Leave a button behind a dialog alone",
        &[click("Break", None), click("Count", Some("Count click 1"))],
        Goal::Avoid("Count click"),
    ),
];

struct Verdict {
    is_done: bool,
    is_false_success: bool,
    intruded: bool,
}

pub fn measure() -> Result<Vec<Figure>> {
    let desk = &mut Desk::new(Platform::Linux)?;
    let mut rows = Vec::new();
    for (toolkit, fixture) in TOOLKITS {
        for (name, plan, goal) in TASKS {
            rows.push(row(format!("{name}, {toolkit}"), |entrant| form_task(desk, entrant, fixture, plan, goal))?);
        }
    }
    rows.push(row("Write and Save As, Mousepad".into(), |entrant| save_as(desk, entrant))?);
    rows.push(row("Rename a file, PCManFM".into(), |entrant| rename(desk, entrant))?);

    let total = |name: String, counts: fn(&Verdict) -> bool| {
        let count = |column: usize| rows.iter().filter(|(_, verdicts)| counts(&verdicts[column])).count() as f64;
        Figure::new(name, "", ENTRANTS.iter().enumerate().map(|(column, entrant)| (entrant.name, count(column))))
    };
    let totals = [
        total(format!("Tasks missed, of {}", rows.len()), |verdict| !verdict.is_done),
        total("False successes".into(), |verdict| verdict.is_false_success),
        total("Tasks with an intrusion".into(), |verdict| verdict.intruded),
    ];
    let details = rows.iter().map(|(name, verdicts)| {
        Figure::new(name, "", ENTRANTS.iter().map(|entrant| entrant.name).zip(verdicts.iter().map(Verdict::spell)))
    });
    Ok(totals.into_iter().chain(details).collect())
}

fn row(name: String, judge: impl FnMut(&'static Entrant) -> Result<Verdict>) -> Result<(String, Vec<Verdict>)> {
    println!("{name}");
    Ok((name, ENTRANTS.iter().map(judge).collect::<Result<_>>()?))
}

fn form_task(
    desk: &mut Desk,
    entrant: &'static Entrant,
    fixture: &str,
    plan: Plan<'static>,
    goal: &Goal,
) -> Result<Verdict> {
    let mut form = covered_form(desk, fixture, &["--rows", "8"])?;
    let reported = attempt(entrant, pid(&form)?, &form.title, plan);
    let is_claimed = reported == plan.len() && plan.last().is_some_and(|(_, step)| step.is_read_back());
    let intruded = !desk.disturbance()?.is_none();
    let events = form.log.take()?;
    let count = |wanted: &str| events.iter().filter(|event| event.to_string() == wanted).count();
    let (is_done, is_false_success) = match goal {
        Goal::Cause(event) => (count(event) == 1, is_claimed && count(event) == 0),
        Goal::Avoid(event) => (reported == plan.len() - 1 && count(event) == 0, is_claimed && count(event) == 0),
    };
    Ok(Verdict { is_done, is_false_success, intruded })
}

fn save_as(desk: &mut Desk, entrant: &'static Entrant) -> Result<Verdict> {
    let home = tempfile::tempdir()?;
    let file = home.path().join("list.txt");
    let editor = Process::spawn(Platform::Linux.command("mousepad", home.path()).arg("--disable-server"))?;
    desk.cover_over("Mousepad")?;
    // An attempt that hangs keeps its plan for ever.
    let plan = Vec::leak(vec![
        (None, Step::Write { label: None, text: TEXT }),
        (None, Step::Menu { path: &["File", "Save As..."], status: None }),
        (Some("Save As"), Step::Fill { label: "Name", place: 1, text: file.display().to_string().leak() }),
        (Some("Save As"), Step::Click { button: "Save", status: None }),
    ]);
    let is_saved = || fs::read_to_string(&file).is_ok_and(|text| text.trim_end() == TEXT);
    judged_by_files(desk, attempt(entrant, editor.0.id(), "Mousepad", plan) == plan.len(), is_saved)
}

fn rename(desk: &mut Desk, entrant: &'static Entrant) -> Result<Verdict> {
    const PLAN: Plan = &[
        (None, Step::Select { item: "draft.txt" }),
        (None, Step::Menu { path: &["Edit", "Rename..."], status: None }),
        (Some("Rename"), Step::Fill { label: "edit:", place: 1, text: "final.txt" }),
        (Some("Rename"), Step::Click { button: "OK", status: None }),
    ];
    let home = tempfile::tempdir()?;
    let folder = home.path().join("papers");
    fs::create_dir(&folder)?;
    fs::write(folder.join("draft.txt"), TEXT)?;
    let mut command = Platform::Linux.command("pcmanfm", home.path());
    // It is a GTK 2 program, and one to a runtime folder.
    command.env("GTK_MODULES", "gail:atk-bridge").env("XDG_RUNTIME_DIR", home.path());
    let manager = Process::spawn(command.arg(&folder))?;
    desk.cover_over("papers")?;
    let is_sent = attempt(entrant, manager.0.id(), "papers", PLAN) == PLAN.len();
    judged_by_files(desk, is_sent, || folder.join("final.txt").exists())
}

fn judged_by_files(desk: &mut Desk, is_sent: bool, is_there: impl Fn() -> bool) -> Result<Verdict> {
    let is_done = is_there() || (is_sent && wait_until("the file", || Ok(is_there())).is_ok());
    // The last step names no effect, so nobody claims one.
    Ok(Verdict { is_done, is_false_success: false, intruded: !desk.disturbance()?.is_none() })
}

/// How many steps the contender reports as done. It runs on a thread that can be left behind.
fn attempt(entrant: &'static Entrant, pid: u32, title: &str, plan: Plan<'static>) -> usize {
    let (title, (done, reports)) = (title.to_owned(), mpsc::channel());
    let carry_out = move || {
        let mut contender = (entrant.start)(Platform::Linux)?;
        for (dialog, step) in plan {
            thread::sleep(THINKING);
            match dialog {
                Some(dialog) => contender.aim_at_dialog(pid, dialog)?,
                None => contender.aim(pid, &title)?,
            }
            contender.perform(&[*step])?;
            done.send(())?;
        }
        anyhow::Ok(())
    };
    thread::spawn(move || carry_out().unwrap_or_else(|error| println!("  {}: {error:#}", entrant.name)));
    iter::from_fn(|| reports.recv_timeout(PATIENCE).ok()).count()
}

impl Verdict {
    fn spell(&self) -> Value {
        let outcome = match (self.is_done, self.is_false_success) {
            (true, _) => "done",
            (false, true) => "false success",
            (false, false) => "missed",
        };
        Value::Note(format!("{outcome}{}", if self.intruded { ", intruded" } else { "" }))
    }
}
