//! `cargo xtask lint`: each language's formatter, linter and type checker.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::process::CommandExt;
use crate::{cargo, install, needs, paths};

pub fn run() -> Result<()> {
    install::ensure(&[&needs::LINTERS, &needs::ACTIONLINT, &needs::MACHETE, &needs::WEB])?;
    let mut checks = vec![with(cargo::plain("fmt"), "--all --check")];
    // `--all-targets` leaves out the live tests, which are marked `test = false`.
    for targets in ["--all-targets", "--test *"] {
        let args = format!("--workspace --all-features --keep-going {targets} -- -D warnings");
        checks.extend([with(cargo::plain("clippy"), &args), with(cargo::Target::Windows.cargo("clippy")?, &args)]);
    }
    for (linter, args) in [("ruff", "format --check"), ("ruff", "check"), ("mypy", "")] {
        checks.push(with(Command::new(needs::LINTERS.pip_program(linter)), args));
    }
    checks.push(with(
        Command::new("shellcheck"),
        ".ci/run lab/windows-apps.sh lab/delegation/tests/codex/unannotated_server.sh",
    ));
    checks.push(with(Command::new(needs::ACTIONLINT.folder().join("bin/actionlint")), ""));
    checks.push(with(
        Command::new(needs::MACHETE.folder().join("bin/cargo-machete")),
        "--with-metadata crates lab packaging xtask",
    ));
    let modules = needs::WEB.folder().join("node_modules");
    for project in [".", "packaging/npm"] {
        let mut tsc = Command::new(modules.join(".bin/tsc"));
        tsc.args(["--project", project, "--typeRoots"]).arg(modules.join("@types"));
        checks.push(with(tsc, ""));
    }
    checks.push(with(Command::new(modules.join(".bin/biome")), "ci --error-on-warnings"));
    let failures: Vec<_> = checks.iter_mut().filter_map(|check| check.run().err()).map(|e| e.to_string()).collect();
    ensure!(failures.is_empty(), "\n{}", failures.join("\n"));
    Ok(())
}

fn with(mut command: Command, args: &str) -> Command {
    command.current_dir(paths::checkout()).args(args.split_whitespace());
    command
}
