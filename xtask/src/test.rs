//! `cargo xtask test`: installs what each group needs, runs it, and sums up.

use std::ffi::OsString;
use std::process::{Command, ExitCode};
use std::time::Instant;

use anyhow::{Result, anyhow};
use clap::Args;

use crate::cargo::{HOST, Profile, Target};
use crate::install::{self, Need};
use crate::lab::Place;
use crate::process::CommandExt;
use crate::selection::Selection;
use crate::{groups, needs, paths};

#[derive(Args)]
pub struct Options {
    /// Names of groups; all of them if none is given
    groups: Vec<String>,
    /// Name the groups and run nothing
    #[arg(long)]
    list: bool,
    /// Passed on to the test programs, such as part of a test's name
    #[arg(last = true)]
    filter: Vec<OsString>,
}

pub struct Group {
    pub name: &'static str,
    /// Besides what its steps' places need.
    pub needs: &'static [&'static Need],
    /// Run in order, until one fails.
    pub steps: &'static [Step],
}

/// Arguments are separated by spaces, and a `-p PACKAGE` comes first.
pub enum Step {
    /// `cargo build -p PACKAGE`.
    Build(&'static str),
    /// `cargo build -p PACKAGE` for Windows.
    BuildForWindows(&'static str),
    /// `cargo test ARGS`, built outside the lab and run in the place.
    Test(Place, &'static str),
    /// `cargo test ARGS` for Windows. Each test program runs under Wine in a lab of its own.
    TestForWindows(&'static str),
    /// `cargo xtask ARGS`, judged by its exit status.
    Xtask(&'static str),
}

enum Outcome {
    Passed,
    Failed(anyhow::Error),
    NotRun(anyhow::Error),
    OtherSystem,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let is_whole_run = options.groups.is_empty() && !options.list;
    let (left_out, named): (Vec<_>, Vec<_>) = groups::SLOW.iter().partition(|_| is_whole_run);
    let offered: Vec<_> = groups::ALL.iter().chain(named).collect();
    let chosen = needs::choose(&offered, &options.groups, |group| group.name)?;
    if options.list {
        chosen.iter().for_each(|group| println!("{}", group.name));
        return Ok(ExitCode::SUCCESS);
    }
    // On Windows a shared build would replace the xtask that is running.
    let selection = if is_whole_run && !cfg!(windows) { Selection::Shared } else { Selection::inherited() };
    let results: Vec<_> = chosen.into_iter().map(|group| group.timed(selection, &options.filter)).collect();
    println!("\nTest groups:");
    for (line, _) in &results {
        println!("  {line}");
    }
    for group in &left_out {
        println!("  {0:<22}only on request, since it takes long: `cargo xtask test {0}`", group.name);
    }
    let count = |is: fn(&Outcome) -> bool| results.iter().filter(|(_, outcome)| is(outcome)).count();
    let passed = count(|outcome| matches!(outcome, Outcome::Passed));
    let failed = count(|outcome| matches!(outcome, Outcome::Failed(_)));
    let not_run = count(|outcome| matches!(outcome, Outcome::NotRun(_)));
    println!("Groups: {passed} passed, {failed} failed, {not_run} not run, {} only on request", left_out.len());
    let is_ci = std::env::var("CI").is_ok_and(|value| value.eq_ignore_ascii_case("true") || value == "1");
    Ok(if failed > 0 || (is_ci && not_run > 0) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// For a group that a run of the tests leaves out.
pub fn run_alone(group: &Group, filter: &[OsString]) -> ExitCode {
    let (line, outcome) = group.timed(Selection::inherited(), filter);
    println!("\n{line}");
    if matches!(outcome, Outcome::Passed) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

impl Group {
    fn timed(&self, selection: Selection, filter: &[OsString]) -> (String, Outcome) {
        println!("\n== {} ==", self.name);
        let start = Instant::now();
        let outcome = self.run(selection, filter);
        let verdict = match &outcome {
            Outcome::Passed => format!("ok ({} s)", start.elapsed().as_secs()),
            Outcome::Failed(error) => format!("FAILED: {error:#}"),
            Outcome::NotRun(error) => format!("NOT RUN: {error:#}"),
            Outcome::OtherSystem => "for Linux only".into(),
        };
        (format!("{:<22}{verdict}", self.name), outcome)
    }

    fn run(&self, selection: Selection, filter: &[OsString]) -> Outcome {
        if !cfg!(target_os = "linux") && self.steps.iter().any(Step::is_for_linux) {
            return Outcome::OtherSystem;
        }
        let needs: Vec<_> = self.steps.iter().flat_map(Step::needs).chain(self.needs).copied().collect();
        if let Err(error) = install::ensure(&needs) {
            return Outcome::NotRun(error);
        }
        self.steps
            .iter()
            .try_for_each(|step| step.run(selection, filter))
            .map_or_else(Outcome::Failed, |()| Outcome::Passed)
    }
}

impl Step {
    fn is_for_linux(&self) -> bool {
        matches!(self, Self::Test(Place::Linux, _))
    }

    fn needs(&self) -> &'static [&'static Need] {
        match self {
            Self::Build(_) | Self::Xtask(_) => &[],
            Self::BuildForWindows(_) => &[&needs::WINDOWS_BUILD],
            Self::Test(place, _) => place.needs(),
            Self::TestForWindows(_) => Place::Windows.needs(),
        }
    }

    fn run(&self, selection: Selection, filter: &[OsString]) -> Result<()> {
        match *self {
            Self::Build(packages) => HOST.build(Profile::Debug, selection, packages)?.run(),
            Self::BuildForWindows(packages) => Target::Windows.build(Profile::Debug, selection, packages)?.run(),
            Self::Test(place, args) => test(Target::Host(place.desktop()).test(selection, args)?, args, filter),
            Self::TestForWindows(args) => test(Target::Windows.test(selection, args)?, args, filter),
            Self::Xtask(args) => selection.hand_down(&mut Command::new(paths::xtask())).args(args.split(' ')).show(),
        }
    }
}

fn test(mut cargo: Command, args: &str, filter: &[OsString]) -> Result<()> {
    cargo.env(paths::CACHE_VARIABLE, paths::cache()).args((!args.contains(" -- ")).then_some("--"));
    cargo.args(filter).show().map_err(|_| anyhow!("cargo test {args}"))
}
