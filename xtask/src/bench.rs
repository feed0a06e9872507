//! `cargo xtask bench`: the table of parts, and what each needs. `lab/bench` does the measuring.

use anyhow::{Result, ensure};
use clap::Args;

use crate::cargo::{HOST, Profile, Target};
use crate::install::{self, Need};
use crate::lab::Place;
use crate::needs;
use crate::process::CommandExt;

#[derive(Args)]
pub struct Options {
    /// Names of parts; all of them if none is given
    parts: Vec<String>,
    /// Try the parts out on debug builds, and leave the docs alone
    #[arg(long)]
    debug: bool,
}

struct Part {
    name: &'static str,
    needs: &'static [&'static Need],
    place: Place,
    /// Packages to build for Windows.
    for_windows: &'static [&'static str],
}

const WITH_COVER: &[&str] = &["quiethand", "quiethand-fixture-win32"];

const PARTS: &[Part] = &[
    Part { name: "desktop", needs: &[&needs::PEERS, &needs::TOOLKITS], place: Place::Linux, for_windows: &[] },
    Part {
        name: "desktop-windows",
        needs: &[&needs::WINDOWS_PEERS, &needs::WINDOWS_PYTHON, &needs::DOTNET],
        place: Place::Windows,
        for_windows: WITH_COVER,
    },
    Part {
        name: "tasks",
        needs: &[&needs::PEERS, &needs::TOOLKITS, &needs::LINUX_APPS],
        place: Place::Linux,
        for_windows: &[],
    },
    Part { name: "linux", needs: &[&needs::TOOLKITS, &needs::OCR], place: Place::Linux, for_windows: &[] },
    Part { name: "windows", needs: &[], place: Place::Windows, for_windows: WITH_COVER },
    Part { name: "scale-linux", needs: &[&needs::LINUX_APPS], place: Place::Linux, for_windows: &[] },
    Part { name: "scale-windows", needs: &[], place: Place::Windows, for_windows: WITH_COVER },
    Part {
        name: "web",
        needs: &[&needs::CHROMIUM, &needs::WEB, &needs::PLAYWRIGHT],
        place: Place::Linux,
        for_windows: &[],
    },
    Part { name: "relay", needs: &[&needs::PEERS], place: Place::Here, for_windows: &[] },
    Part { name: "delegate", needs: &[&needs::CLIENTS], place: Place::Here, for_windows: &[] },
];

pub fn run(options: &Options) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the bench runs on Linux");
    let parts = needs::choose(PARTS, &options.parts, |part| part.name)?;
    let profile = if options.debug { Profile::Debug } else { Profile::Release };
    for part in &parts {
        install::ensure(&[part.place.needs(), part.needs].concat())?;
        Target::Windows.build_each(profile, part.for_windows)?;
    }
    HOST.build_each(profile, &["quiethand", "quiethand-bench"])?;
    for part in parts {
        println!("== {} ==", part.name);
        part.place.command(&HOST.output(profile).join("quiethand-bench")).arg(part.name).show()?;
    }
    Ok(())
}
