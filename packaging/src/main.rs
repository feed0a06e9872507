//! What `cargo xtask dist` runs: puts built programs into every kind of package, and publishes nothing.

mod archive;
mod bundle;
mod npm;
mod plugin;
mod program;
mod registry;
mod release;
mod wheel;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;

use crate::archive::{Archive, Compression, File, Format};
use crate::program::{Program, System};
use crate::registry::Repository;
use crate::release::{NAME, Release, VERSION};

#[derive(Parser)]
struct Options {
    /// One for each platform. One of them must run here.
    #[arg(required = true)]
    programs: Vec<PathBuf>,
    #[arg(long)]
    output: PathBuf,
    #[arg(long)]
    repository: Option<Repository>,
    #[arg(long, value_enum, default_value = "best")]
    compression: Compression,
}

fn main() -> Result<()> {
    let Options { programs, output, repository, compression } = Options::parse();
    let programs = programs.iter().map(|path| Program::read(path)).collect::<Result<Vec<_>>>()?;
    let release = Release::new(programs, repository)?;
    fs::create_dir_all(&output).with_context(|| format!("cannot create {}", output.display()))?;
    let mut checksums = Vec::new();
    let mut save = |name: &str, bytes: &[u8]| {
        let (path, checksum) = (output.join(name), archive::sha256_hex(bytes));
        fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
        println!("{}", path.display());
        checksums.push(format!("{checksum}  {name}\n"));
        anyhow::Ok(checksum)
    };
    let mut pack = |archive: &Archive| save(&archive.name, &archive.bytes(compression)?);

    let mut bundles = Vec::new();
    pack(&npm::launcher(&release))?;
    for program in &release.programs {
        pack(&download(&release, program))?;
        pack(&npm::platform(&release, program))?;
        pack(&wheel::of(&release, program))?;
        let bundle = bundle::of(&release, program);
        bundles.push((pack(&bundle)?, bundle.name));
    }
    match &release.repository {
        Some(repository) => drop(save("server.json", &File::json("", &registry::server(repository, &bundles)).bytes)?),
        None => eprintln!("No server.json: its name needs --repository OWNER/NAME"),
    }
    Ok(fs::write(output.join("SHA256SUMS"), checksums.concat())?)
}

/// The archive that people download. Unpacked, it is also the plugin.
fn download<'a>(release: &'a Release, program: &'a Program) -> Archive<'a> {
    let (extension, format) = match program.system {
        System::Windows => ("zip", Format::Zip),
        System::Linux { .. } => ("tar.gz", Format::Tar),
    };
    let folder = format!("{NAME}-{VERSION}-{}", program.platform());
    let files = release.files_with(program).chain(release.completions.clone()).chain(plugin::files(release, program));
    Archive { name: format!("{folder}.{extension}"), format, files: files.map(|file| file.under(&folder)).collect() }
}
