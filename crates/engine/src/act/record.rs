//! Writes reports into the reply and the journal.

use quiethand_home::Entry;
use quiethand_model::Window;
use quiethand_table::Status;

use crate::act::report::{Outcome, Report, Verdict};
use crate::read::listing::window_name;
use crate::read::page::Page;
use crate::refusal::Result;
use crate::turn::Turn;

/// The report of a tool that does one thing. `run` names the window that it acts on, once it knows it.
pub fn single_report(
    turn: &Turn,
    kind: &'static str,
    run: impl FnOnce(&mut Option<Window>) -> Result<Verdict>,
) -> (Page, Status) {
    let (started, mut window) = (turn.now(), None);
    let verdict = run(&mut window).unwrap_or_else(Verdict::from);
    let object = window.as_ref().map(window_name).unwrap_or_default();
    let report = Report { kind, object, verdict, ms: (turn.now() - started).as_millis() as u64 };
    turn.record(window.as_ref().map_or("", |window| &window.process), &report);
    let mut page = Page::default();
    let status = page.report(std::slice::from_ref(&report), 1);
    (page, status)
}

impl Page {
    /// Writes a line for each step that ran, of `planned` in all.
    pub fn report(&mut self, reports: &[Report], planned: usize) -> Status {
        for (index, report) in reports.iter().enumerate() {
            // Each line leaves room for a short one from every step after it.
            let room = self.room().saturating_sub((reports.len() - index) * 400).max(300);
            self.line(&report.line(index + 1, room));
            self.push("steps", report.json());
        }
        for _ in reports.len()..planned {
            self.push("steps", serde_json::json!({ "outcome": <&str>::from(Outcome::NotRun) }));
        }
        match planned - reports.len() {
            0 => {}
            1 => self.line(&format!("(step {planned} not run)")),
            _ => self.line(&format!("(steps {}-{planned} not run)", reports.len() + 1)),
        }
        reports.last().map_or(Status::Done, |report| report.verdict.outcome.status())
    }
}

impl Turn<'_> {
    /// Notes an action or refusal in the journal. The step stands whether or not that works.
    pub fn record(&self, executable: &str, report: &Report) {
        let verdict = &report.verdict;
        let _ = self.engine.config.home.journal().append(&Entry {
            executable: executable.to_owned(),
            techniques: verdict.techniques.iter().map(|technique| (*technique).to_owned()).collect(),
            error: verdict.reason.map(|reason| <&str>::from(reason).to_owned()),
            ms: report.ms,
            foreground: verdict.foreground_taken,
            ..Entry::now(report.kind, verdict.outcome.into())
        });
    }
}
