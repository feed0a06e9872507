//! What all the packages share.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::archive::File;
use crate::program::Program;
use crate::registry::Repository;

pub const NAME: &str = "quiethand";
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
pub const LICENSE: &str = env!("CARGO_PKG_LICENSE");
pub const LICENSE_TEXT: &str = include_str!("../../LICENSE");
pub const AUTHOR: &str = "The quiethand authors";
/// The MCP registry allows 100 characters.
pub const DESCRIPTION: &str = "Lets AI agents use desktop applications in the background, and work with each other";

/// Each shell, and the name under which it looks for a script.
const COMPLETIONS: [(&str, &str); 4] =
    [("bash", "quiethand.bash"), ("fish", "quiethand.fish"), ("powershell", "quiethand.ps1"), ("zsh", "_quiethand")];

pub struct Release {
    pub programs: Vec<Program>,
    pub repository: Option<Repository>,
    /// What `quiethand guide` prints.
    pub guide: String,
    pub completions: Vec<File<'static>>,
}

impl Release {
    pub fn new(programs: Vec<Program>, repository: Option<Repository>) -> Result<Self> {
        let platforms: BTreeSet<_> = programs.iter().map(Program::platform).collect();
        ensure!(platforms.len() == programs.len(), "two of the programs are for the same platform");
        let native = programs.iter().find(|program| program.runs_here());
        let native = native.context("one of the programs must run here, to print the guide and the completions")?;
        let version = printed(native, &["--version"])?;
        ensure!(version.trim() == format!("{NAME} {VERSION}"), "this is {VERSION}, and the program is {version}");
        let script =
            |(shell, file)| Ok(File::text(file, printed(native, &["completions", shell])?).under("completions"));
        let completions = COMPLETIONS.into_iter().map(script).collect::<Result<_>>()?;
        Ok(Self { guide: printed(native, &["guide"])?, completions, programs, repository })
    }

    /// The fields that npm, bundles and plugins spell alike, and then `own`.
    pub fn manifest(&self, own: Value) -> Value {
        let mut manifest = json!({
            "name": NAME, "version": VERSION, "description": DESCRIPTION, "author": {"name": AUTHOR}, "license": LICENSE,
        });
        if let Some(repository) = &self.repository {
            manifest["homepage"] = json!(repository.url());
        }
        for (name, value) in own.as_object().into_iter().flatten() {
            manifest[name] = value.clone();
        }
        manifest
    }

    pub fn readme(&self) -> String {
        let mut readme = include_str!("../about.md").to_owned();
        if let Some(repository) = &self.repository {
            // The MCP registry looks for this comment, as proof that a PyPI package is ours.
            let (url, name) = (repository.url(), repository.server_name());
            readme += &format!("\nThe manual is at <{url}>.\n\n<!-- mcp-name: {name} -->\n");
        }
        readme
    }

    pub fn documents(&self) -> [File<'static>; 2] {
        [File::text("README.md", self.readme()), File::text("LICENSE", LICENSE_TEXT)]
    }

    pub fn files_with<'a>(&self, program: &'a Program) -> impl Iterator<Item = File<'a>> + use<'a> {
        [File::executable(&program.file_name(), &program.bytes)].into_iter().chain(self.documents())
    }
}

fn printed(program: &Program, arguments: &[&str]) -> Result<String> {
    let output = Command::new(&program.path).args(arguments).output();
    let output = output.with_context(|| format!("cannot start {}", program.path.display()))?;
    ensure!(output.status.success(), "`{NAME} {}` failed: {output:?}", arguments.join(" "));
    Ok(String::from_utf8(output.stdout)?)
}
