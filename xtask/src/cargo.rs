//! Cargo, for this system and for Windows.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::lab::Desktop;
use crate::process::CommandExt;
use crate::selection::{CROSS_PACKAGES, HOST_PACKAGES, Selection};
use crate::{install, needs, paths};

pub const WINDOWS_TARGET: &str = "x86_64-pc-windows-gnu";

/// What `cargo run` told xtask about its own package. Build scripts that watch these would run again on seeing them.
const OWN_PACKAGE_VARIABLES: [&str; 2] = ["CARGO_PKG_", "CARGO_MANIFEST_"];

pub fn plain(subcommand: &str) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(paths::checkout()).arg(subcommand);
    for (name, _) in env::vars_os() {
        if OWN_PACKAGE_VARIABLES.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// What to build for. Cargo runs outside the lab, and starts a lab for each program that needs one.
#[derive(Clone, Copy)]
pub enum Target {
    Host(Option<Desktop>),
    /// On Windows that is the host. Elsewhere it is a cross build, whose programs run under Wine.
    Windows,
}

pub const HOST: Target = Target::Host(None);

impl Target {
    pub fn cargo(self, subcommand: &str) -> Result<Command> {
        self.cargo_running(subcommand, None)
    }

    /// `packages` are `-p NAME` pairs.
    pub fn build(self, profile: Profile, selection: Selection, packages: &str) -> Result<Command> {
        let mut cargo = self.cargo("build")?;
        cargo.args(matches!(profile, Profile::Release).then_some("--release"));
        cargo.args(selection.for_build(self.everything(), packages).split_whitespace());
        Ok(cargo)
    }

    /// One package at a time, so that none gets the features that another's dependencies ask for.
    pub fn build_each(self, profile: Profile, packages: &[&str]) -> Result<()> {
        let build = |package| self.build(profile, Selection::inherited(), &format!("-p {package}"))?.run();
        packages.iter().try_for_each(build)
    }

    pub fn test(self, selection: Selection, args: &str) -> Result<Command> {
        let (args, only) = selection.for_test(self.everything(), args);
        let mut cargo = self.cargo_running("test", only)?;
        selection.hand_down(&mut cargo).arg("--no-fail-fast").args(args.split_whitespace());
        Ok(cargo)
    }

    pub fn output(self, profile: Profile) -> PathBuf {
        let folder = match profile {
            Profile::Debug => "debug",
            Profile::Release => "release",
        };
        if self.is_cross() { paths::target().join(WINDOWS_TARGET) } else { paths::target() }.join(folder)
    }

    fn is_cross(self) -> bool {
        matches!(self, Self::Windows) && !cfg!(windows)
    }

    fn everything(self) -> &'static str {
        if self.is_cross() { CROSS_PACKAGES } else { HOST_PACKAGES }
    }

    fn cargo_running(self, subcommand: &str, only: Option<&str>) -> Result<Command> {
        let mut cargo = plain(subcommand);
        if self.is_cross() {
            install::ensure(&[&needs::WINDOWS_BUILD])?;
            cargo.args(["--target", WINDOWS_TARGET]);
        }
        let xtask = &*paths::xtask().to_string_lossy();
        let mut runner = only.map(|package| vec![xtask, "only", package, "--"]).unwrap_or_default();
        match self {
            Self::Host(Some(desktop)) => {
                runner.extend([vec![xtask, "lab", "run"], desktop.flags(), vec!["--"]].concat())
            }
            Self::Windows if self.is_cross() => runner.extend([xtask, "lab", "run", "--", "wine"]),
            _ => {}
        }
        if !runner.is_empty() {
            cargo.args(["--config", &format!("target.'cfg(all())'.runner={runner:?}")]);
        }
        Ok(cargo)
    }
}

#[derive(Clone, Copy)]
pub enum Profile {
    Debug,
    Release,
}

/// The product for this system and for Windows.
pub fn build_programs(profile: Profile) -> Result<Vec<PathBuf>> {
    let host = (!cfg!(windows)).then_some((HOST, "quiethand"));
    let build = |(target, file): (Target, &str)| {
        target.build_each(profile, &["quiethand"]).map(|()| target.output(profile).join(file))
    };
    host.into_iter().chain([(Target::Windows, "quiethand.exe")]).map(build).collect()
}
