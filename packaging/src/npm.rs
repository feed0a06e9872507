//! A package for each platform, and the launcher that depends on them all. npm installs only the one that fits.

use serde_json::{Map, Value, json};

use crate::archive::{Archive, File, Format};
use crate::program::{Program, System};
use crate::release::{NAME, Release, VERSION};

const LAUNCHER: &str = "launch.js";

pub fn launcher(release: &Release) -> Archive<'static> {
    let platforms: Map<_, _> = release.programs.iter().map(|program| (name_of(program), json!(VERSION))).collect();
    let mut fields = json!({"bin": {NAME: LAUNCHER}, "engines": {"node": ">=18"}, "optionalDependencies": platforms});
    if let Some(repository) = &release.repository {
        fields["mcpName"] = json!(repository.server_name());
    }
    let script = File::executable(LAUNCHER, include_bytes!("../npm/launch.js"));
    package(release, NAME, fields, release.documents().into_iter().chain([script]))
}

pub fn platform<'a>(release: &Release, program: &'a Program) -> Archive<'a> {
    // Yarn would otherwise leave the program inside a zip.
    let mut fields =
        json!({"os": [program.system.node_name()], "cpu": [program.processor.name()], "preferUnplugged": true});
    if let System::Linux { .. } = program.system {
        fields["libc"] = json!(["glibc"]);
    }
    package(release, &name_of(program), fields, release.files_with(program))
}

fn name_of(program: &Program) -> String {
    format!("{NAME}-{}", program.platform())
}

fn package<'a>(release: &Release, name: &str, mut fields: Value, files: impl Iterator<Item = File<'a>>) -> Archive<'a> {
    fields["name"] = json!(name);
    if let Some(repository) = &release.repository {
        fields["repository"] = json!({"type": "git", "url": format!("git+{}.git", repository.url())});
    }
    let files = [File::json("package.json", &release.manifest(fields))].into_iter().chain(files);
    let files = files.map(|file| file.under("package")).collect();
    Archive { name: format!("{name}-{VERSION}.tgz"), format: Format::Tar, files }
}
