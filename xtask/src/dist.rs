//! `cargo xtask dist`: builds the programs unless it is given some, and has `packaging` pack them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use clap::Args;

use crate::cargo::{self, HOST, Profile};
use crate::paths;
use crate::process::CommandExt;

#[derive(Args)]
pub struct Options {
    /// Built programs, one for each platform [default: builds one for this system and one for Windows]
    programs: Vec<PathBuf>,
    /// The project's place on GitHub, for links and for server.json
    #[arg(long, value_name = "OWNER/NAME", env = "GITHUB_REPOSITORY")]
    repository: Option<String>,
    /// Try the packages out with debug builds, uncompressed
    #[arg(long)]
    debug: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let profile = if options.debug { Profile::Debug } else { Profile::Release };
    let programs = match options.programs.as_slice() {
        [] => cargo::build_programs(profile)?,
        given => given.to_vec(),
    };
    HOST.build_each(profile, &["quiethand-packaging"])?;
    let output = paths::target().join("dist");
    if output.exists() {
        fs::remove_dir_all(&output)?;
    }
    let mut packer = Command::new(HOST.output(profile).join("packer"));
    packer.arg("--output").arg(output).args(options.debug.then_some("--compression=none"));
    packer.args(options.repository.iter().map(|repository| format!("--repository={repository}")));
    packer.arg("--").args(programs).show()
}
