//! The tasks. Each is a function, and its name is the task's.

use anyhow::Result;

use crate::run::Run;
use crate::{Fixture, Platform};

/// Makes a [`Task`] for every fixture, on any form that is as it was at first.
macro_rules! task {
    ($function:ident) => {
        $crate::tasks::Task {
            name: stringify!($function),
            run: $function,
            scope: $crate::tasks::Scope::Toolkits,
            start: $crate::tasks::Start::Any,
            needs_x11: false,
        }
    };
}

mod applications;
mod arranging;
mod browsers;
mod choosing;
mod clicking;
mod command_line;
mod confirming;
mod dialogs;
mod images;
mod keys;
mod launching;
mod ledger;
mod linux;
mod looking;
mod pages;
mod pointing;
mod policy;
mod providers;
mod real_input;
mod routines;
mod stopping;
mod typing;
mod unseen;
mod verdicts;
mod watch;

const ALL: &[&[Task]] = &[
    watch::TASKS,
    looking::TASKS,
    clicking::TASKS,
    verdicts::TASKS,
    dialogs::TASKS,
    pointing::TASKS,
    keys::TASKS,
    typing::TASKS,
    choosing::TASKS,
    confirming::TASKS,
    policy::TASKS,
    stopping::TASKS,
    real_input::TASKS,
    images::TASKS,
    routines::TASKS,
    command_line::TASKS,
    arranging::TASKS,
    launching::TASKS,
    providers::TASKS,
    ledger::TASKS,
    unseen::TASKS,
    linux::TASKS,
    pages::TASKS,
    browsers::TASKS,
    applications::TASKS,
];

pub struct Task {
    pub name: &'static str,
    pub run: fn(&mut Run) -> Result<()>,
    pub scope: Scope,
    pub start: Start,
    needs_x11: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Toolkits,
    /// The toolkit makes no difference, so it runs on one fixture of each platform.
    Platforms,
    Only(Platform),
    /// Every toolkit of one platform.
    Each(Platform),
    /// Their names, separated by spaces.
    Fixtures(&'static str),
}

/// The form that a task begins with.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Any,
    /// One that is started for it, with these arguments, and serves no other task.
    Own(&'static [&'static str]),
    Nothing,
}

impl Start {
    pub fn args(self) -> &'static [&'static str] {
        if let Self::Own(args) = self { args } else { &[] }
    }
}

impl Task {
    const fn per_platform(self) -> Self {
        Self { scope: Scope::Platforms, ..self }
    }

    const fn only(self, platform: Platform) -> Self {
        Self { scope: Scope::Only(platform), ..self }
    }

    const fn on_each(self, platform: Platform) -> Self {
        Self { scope: Scope::Each(platform), ..self }
    }

    const fn on(self, fixtures: &'static str) -> Self {
        Self { scope: Scope::Fixtures(fixtures), ..self }
    }

    const fn with(self, args: &'static [&'static str]) -> Self {
        Self { start: Start::Own(args), ..self }
    }

    /// For a task that relies on the first focus, or changes something that the log does not show.
    const fn fresh(self) -> Self {
        self.with(&[])
    }

    const fn without_form(self) -> Self {
        Self { start: Start::Nothing, ..self }
    }

    /// The X server judges it or plays the person, so it runs on Linux and under Wine, and not on real Windows.
    const fn on_x11(self) -> Self {
        Self { needs_x11: true, ..self }
    }
}

pub fn of(fixture: &'static Fixture) -> impl Iterator<Item = &'static Task> {
    let stands_for_platform = ["win32", "gtk3"].contains(&fixture.name);
    let applies = move |task: &&Task| match task.scope {
        Scope::Toolkits => true,
        Scope::Fixtures(names) => names.split(' ').any(|name| name == fixture.name),
        Scope::Each(platform) => platform == fixture.platform,
        Scope::Platforms => stands_for_platform,
        Scope::Only(platform) => stands_for_platform && platform == fixture.platform,
    };
    ALL.iter().copied().flatten().filter(applies).filter(|task| cfg!(unix) || !task.needs_x11)
}

#[test]
fn every_limit_names_tasks_that_exist() {
    let is_task = |name: &&str| *name == "launch" || ALL.iter().copied().flatten().any(|task| task.name == *name);
    let limits = crate::fixtures::ALL.iter().flat_map(|fixture| fixture.limits);
    assert_eq!(limits.flat_map(|limit| limit.tasks.split_whitespace()).find(|name| !is_task(name)), None);
}

/// What every task's file needs.
mod prelude {
    pub use anyhow::{Context, Result, ensure};
    pub use serde_json::{Value, json};

    pub use super::Task;
    pub use crate::Outcome::*;
    pub use crate::run::{Run, TYPED, require};
    pub use crate::{Platform, wait_until};

    /// A click that is verified by the status that it leaves.
    pub fn click(run: &Run, button: &str) -> Result<Value> {
        Ok(json!({ "do": "click", "target": button, "expect": run.status(button, "click")? }))
    }

    /// The same object with more fields.
    pub fn with(mut object: Value, more: Value) -> Value {
        if let (Value::Object(fields), Value::Object(more)) = (&mut object, more) {
            fields.extend(more);
        }
        object
    }
}
