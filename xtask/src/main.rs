//! `cargo xtask`: the repository's chores.

mod bench;
mod cargo;
mod demo;
mod dist;
mod groups;
mod install;
mod lab;
mod lint;
mod needs;
mod paths;
mod process;
mod selection;
mod test;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Have quiethand write and save a shopping list in a covered editor
    Demo(demo::Options),
    /// Build the release programs for this system and for Windows
    Build,
    /// Put the programs into archives and packages, in target/dist
    Dist(dist::Options),
    /// Install what the tests need and run them, live ones included
    Test(test::Options),
    /// Run the slow tests: thousands of steps, an idle server, and very long text
    Stress {
        /// Passed on to the test program, such as part of a test's name
        #[arg(last = true)]
        filter: Vec<OsString>,
    },
    /// Measure quiethand beside its peers, and rewrite docs/benchmarks.md
    Bench(bench::Options),
    /// Run every formatter, linter and type checker, for this system and for Windows
    Lint,
    /// Install needs ahead of time
    Install {
        /// Names of needs; all of them if none is given
        needs: Vec<String>,
    },
    /// Run a cargo command for the Windows target; its programs and tests run in the lab
    Windows {
        /// For example `clippy`, `build` or `test`
        subcommand: String,
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// As cargo's runner: run a test program only if it is this package's
    #[command(hide = true)]
    Only {
        package: String,
        #[arg(required = true, last = true)]
        command: Vec<OsString>,
    },
    /// A private desktop for live tests
    #[command(subcommand)]
    Lab(LabTask),
}

#[derive(Subcommand)]
enum LabTask {
    /// Run a command on a private display, with a session bus and Wine
    Run(lab::Run),
    /// The first process inside the lab's namespaces
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    Session(lab::Run),
}

fn main() -> ExitCode {
    paths::xtask();
    perform(Task::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn perform(task: Task) -> Result<ExitCode> {
    match task {
        Task::Demo(options) => demo::run(&options).map(|()| ExitCode::SUCCESS),
        Task::Build => {
            cargo::build_programs(cargo::Profile::Release)?.iter().for_each(|path| println!("{}", path.display()));
            Ok(ExitCode::SUCCESS)
        }
        Task::Dist(options) => dist::run(&options).map(|()| ExitCode::SUCCESS),
        Task::Test(options) => test::run(&options),
        Task::Stress { filter } => Ok(test::run_alone(&groups::STRESS, &filter)),
        Task::Bench(options) => bench::run(&options).map(|()| ExitCode::SUCCESS),
        Task::Lint => lint::run().map(|()| ExitCode::SUCCESS),
        Task::Install { needs } => install::ensure(&needs::named(&needs)?).map(|()| ExitCode::SUCCESS),
        Task::Windows { subcommand, args } => {
            process::pass_through(cargo::Target::Windows.cargo(&subcommand)?.args(args))
        }
        Task::Only { package, command } => selection::run_if_from(&package, &command),
        Task::Lab(LabTask::Run(run)) => process::pass_through(&mut run.prepare()?),
        #[cfg(target_os = "linux")]
        Task::Lab(LabTask::Session(run)) => lab::session::serve(&run),
    }
}
