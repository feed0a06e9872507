//! The form in one toolkit, and a running copy of it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::{EventLog, Platform, Process, Product, fixtures, wait_until};

/// Part of every form's title. Like all that an application shows, it must never reach the product's files.
pub const TITLE_MARKER: &str = "Okapi";

#[derive(Clone, Copy)]
pub struct Fixture {
    pub name: &'static str,
    pub platform: Platform,
    /// The word for it in a listing.
    pub toolkit: &'static str,
    /// The program, then the files that it runs.
    pub program: fn() -> Vec<PathBuf>,
    pub environment: &'static [(&'static str, &'static str)],
    /// How far the lab stands in for the real system. Shown in the docs' table.
    pub lab: &'static str,
    pub limits: &'static [Limit],
}

/// What a toolkit does not allow in the background.
pub struct Limit {
    pub kind: LimitKind,
    /// Separated by spaces. `launch` stands for the launch in any task.
    pub tasks: &'static str,
    pub reason: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LimitKind {
    /// The task must end in a refusal or in `~`. If it succeeds, the record is out of date and the task fails.
    /// On Linux the refusal must name `private` or `mode`, and the task must then succeed on a private display.
    NoRoute,
    /// The same, where no other way is known to work.
    NoRouteAtAll,
    /// The toolkit does not publish what the task looks for, so the task must end at something absent from a reply.
    Unpublished,
    /// The application may take the foreground. It must be given back, and the step must say so.
    TakesForeground,
    /// The application's own menu or list shows on top while it is used, and the step must say so. The person's
    /// keyboard stays theirs.
    ShowsPopup,
}

impl Fixture {
    pub fn named(name: &str) -> Result<&'static Self> {
        fixtures::ALL.iter().find(|fixture| fixture.name == name).with_context(|| format!("no fixture `{name}`"))
    }

    pub fn limit(&self, task: &str, kind: LimitKind) -> Option<&Limit> {
        self.limits.iter().find(|limit| limit.kind == kind && limit.tasks.split_whitespace().any(|name| name == task))
    }

    /// Starts it as the person would, and waits until it is shown.
    pub fn start(&self, args: &[&str]) -> Result<Form> {
        let form = Form::planned()?;
        let line = self.command_line(&form, args);
        let form = self.start_by(&line, form)?;
        // Without DevTools, a page is published a moment after it is shown.
        if self.name == "chromium" {
            let (product, look) = (Product::new(self.platform)?, ["look", "--window", &form.title, "--role", "button"]);
            wait_until("the page to be published", || Ok(product.run(&look)?.json()?["elements"][0].is_object()))?;
        }
        Ok(form)
    }

    /// The same, by a command line that the caller has changed.
    pub fn start_by(&self, line: &[String], mut form: Form) -> Result<Form> {
        let mut command = self.platform.command(&line[0], form.folder.path());
        let mut process = Process::spawn(command.args(&line[1..]).envs(self.environment.iter().copied()))?;
        wait_until("the form to show", || {
            ensure!(!process.has_ended()?, "the fixture `{}` ended at once", self.name);
            Ok(form.log.count("window", "ready")? > 0)
        })?;
        form.process = Some(process);
        Ok(form)
    }

    /// The program and arguments that start this form.
    pub fn command_line(&self, form: &Form, args: &[&str]) -> Vec<String> {
        let program = (self.program)().into_iter().map(|path| self.platform.path(&path));
        let log = self.platform.path(form.log.path());
        program.chain(["--log", &log, "--title", &form.title].iter().chain(args).map(ToString::to_string)).collect()
    }
}

pub struct Form {
    /// No other window's title contains it.
    pub title: String,
    pub log: EventLog,
    /// `None` if the product launched it.
    pub process: Option<Process>,
    folder: TempDir,
}

impl Form {
    /// A title and a log for a form that is yet to start.
    pub fn planned() -> Result<Self> {
        static NUMBER: AtomicU32 = AtomicU32::new(1000);
        let folder = tempfile::Builder::new().prefix("form-").tempdir()?;
        let title = format!("{TITLE_MARKER} form {}", NUMBER.fetch_add(1, Ordering::Relaxed));
        Ok(Self { title, log: EventLog::at(folder.path().join("events")), process: None, folder })
    }

    /// The status that the next such event will show, for a step's `expect`.
    pub fn next_status(&self, control: &str, event: &str) -> Result<String> {
        Ok(format!("{control} {event} {}", self.log.count(control, event)? + 1))
    }
}
