//! A built program, and what its own headers say about where it runs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use object::read::elf::ElfFile64;
use object::{Architecture, Endianness, Object, ObjectSection};

use crate::release::NAME;

/// Libraries that a compiler's runtime brings and a bare Windows lacks.
const RUNTIMES: [&str; 4] = ["vcruntime", "msvcp", "libgcc", "libwinpthread"];
/// The oldest that Rust supports.
const OLDEST_GLIBC: u32 = 17;

pub struct Program {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub system: System,
    pub processor: Processor,
}

#[derive(Clone, Copy)]
pub enum System {
    Windows,
    /// It needs glibc 2.`glibc` or later.
    Linux {
        glibc: u32,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Processor {
    X64,
    Arm64,
}

impl Program {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let bytes = fs::read(path)?;
            let file = object::File::parse(&*bytes).context("it is no program for Windows or Linux")?;
            let processor = match file.architecture() {
                Architecture::X86_64 => Processor::X64,
                Architecture::Aarch64 => Processor::Arm64,
                other => bail!("it is for {other:?}, not for x64 or arm64"),
            };
            let system = match &file {
                object::File::Elf64(elf) => System::Linux { glibc: glibc_of(elf)? },
                _ => check_windows(&file).map(|()| System::Windows)?,
            };
            Ok(Self { path: std::path::absolute(path)?, bytes, system, processor })
        };
        read().with_context(|| format!("cannot package {}", path.display()))
    }

    /// As in the packages' names: `windows-arm64`.
    pub fn platform(&self) -> String {
        format!("{}-{}", self.system.name(), self.processor.name())
    }

    pub fn file_name(&self) -> String {
        match self.system {
            System::Windows => format!("{NAME}.exe"),
            System::Linux { .. } => NAME.to_owned(),
        }
    }

    pub fn runs_here(&self) -> bool {
        self.system.name() == std::env::consts::OS
            && (self.processor == Processor::Arm64) == cfg!(target_arch = "aarch64")
    }
}

impl System {
    fn name(self) -> &'static str {
        match self {
            Self::Windows => "windows",
            Self::Linux { .. } => "linux",
        }
    }

    /// Node's `process.platform`, which bundles use too.
    pub fn node_name(self) -> &'static str {
        match self {
            Self::Windows => "win32",
            Self::Linux { .. } => "linux",
        }
    }
}

impl Processor {
    /// Also Node's `process.arch`.
    pub fn name(self) -> &'static str {
        match self {
            Self::X64 => "x64",
            Self::Arm64 => "arm64",
        }
    }
}

fn glibc_of(elf: &ElfFile64<Endianness>) -> Result<u32> {
    let mut newest = OLDEST_GLIBC;
    let Some((mut libraries, link)) = elf.elf_section_table().gnu_verneed(elf.endian(), elf.data())? else {
        return Ok(newest);
    };
    let names = elf.elf_section_table().strings(elf.endian(), elf.data(), link)?;
    while let Some((_, mut versions)) = libraries.next()? {
        while let Some(version) = versions.next()? {
            let name = String::from_utf8_lossy(version.name(elf.endian(), names)?);
            let minor = name.strip_prefix("GLIBC_2.").and_then(|rest| rest.split('.').next()?.parse().ok());
            newest = newest.max(minor.unwrap_or_default());
        }
    }
    Ok(newest)
}

fn check_windows(file: &object::File) -> Result<()> {
    for import in file.imports()? {
        let library = String::from_utf8_lossy(import?.library()).to_lowercase();
        let is_runtime = RUNTIMES.iter().any(|runtime| library.starts_with(runtime));
        ensure!(!is_runtime, "it needs {library}; build it in the checkout, which links the runtime statically");
    }
    let resources = file.section_by_name(".rsrc").map(|section| section.data()).transpose()?.unwrap_or_default();
    ensure!(String::from_utf8_lossy(resources).to_lowercase().contains("permonitorv2"), "it has no DPI manifest");
    Ok(())
}
