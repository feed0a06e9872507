//! Installs needs: says what is missing first, and skips what is there.

mod apt;
mod toolchain;
mod wine_root;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::paths;
use crate::process::CommandExt;

const PIP_PROGRAMS: &str = if cfg!(windows) { "Scripts" } else { "bin" };

pub struct Need {
    /// Also its folder in the cache.
    pub name: &'static str,
    /// Installed in this order.
    pub sources: &'static [Source],
}

#[derive(Debug)]
pub enum Source {
    /// Debian packages. On Windows there is nothing to install.
    Apt(&'static [&'static str]),
    /// A conda-forge environment in the need's folder, for a platform such as `win-64`.
    Conda { platform: &'static str, packages: &'static [&'static str] },
    /// Packages in the folder's `node_modules`, for the Node that a conda source put there, or else the system's.
    Npm(&'static [&'static str]),
    /// A virtual environment in the folder.
    Pip(&'static [&'static str]),
    /// Wheels for the Python that a `win-64` conda source put in the folder.
    WindowsPip { python: &'static str, packages: &'static [&'static str] },
    /// Rust's standard library for Windows.
    WindowsTarget,
    /// A small Debian system in the folder, for its Wine.
    WineRoot,
}

pub fn ensure(needs: &[&Need]) -> Result<()> {
    if needs.iter().all(|need| need.is_met()) {
        return Ok(());
    }
    let _turn = lock("install")?;
    for need in needs {
        need.install().with_context(|| format!("cannot install `{}`", need.name))?;
    }
    Ok(())
}

/// Keeps other checkouts from doing the same job in the cache until the file is dropped.
pub fn lock(job: &str) -> Result<File> {
    let cache = paths::cache();
    fs::create_dir_all(&cache).with_context(|| format!("cannot create {}", cache.display()))?;
    let file = File::create(cache.join(job).with_extension("lock"))?;
    if file.try_lock().is_err() {
        eprintln!("Waiting for another `cargo xtask` ({job})");
        file.lock()?;
    }
    Ok(file)
}

impl Need {
    pub fn folder(&self) -> PathBuf {
        paths::cache().join(self.name)
    }

    /// A program that a `Pip` source installed.
    pub fn pip_program(&self, name: &str) -> PathBuf {
        self.folder().join(PIP_PROGRAMS).join(name)
    }

    fn is_met(&self) -> bool {
        self.sources.iter().all(|source| source.is_installed(&self.folder()))
    }

    fn install(&self) -> Result<()> {
        let folder = self.folder();
        self.sources
            .iter()
            .filter(|source| !source.is_installed(&folder))
            .try_for_each(|source| source.install(&folder))
    }
}

impl Source {
    fn is_installed(&self, folder: &Path) -> bool {
        match self {
            Self::Apt(packages) => apt::missing(packages).is_empty(),
            Self::WindowsTarget => toolchain::has_windows_target(),
            Self::WineRoot => wine_root::is_complete(folder),
            _ => fs::read_to_string(receipts(folder)).is_ok_and(|text| text.contains(&self.receipt())),
        }
    }

    fn install(&self, folder: &Path) -> Result<()> {
        match *self {
            Self::Apt(packages) => apt::install(packages),
            Self::WindowsTarget => toolchain::add_windows_target(),
            Self::WineRoot => wine_root::create(folder),
            Self::Conda { platform, packages } => {
                self.fetch(conda_create(folder)?.args(["--platform", platform]), packages, folder)
            }
            Self::Npm(packages) => self.fetch(&mut npm_install(folder)?, packages, folder),
            Self::Pip(packages) => self.fetch(&mut pip_install(folder)?, packages, folder),
            Self::WindowsPip { python, packages } => {
                let mut pip = pip_install(&paths::cache().join("pip"))?;
                pip.args(["--platform=win_amd64", "--only-binary=:all:", "--upgrade", "--python-version", python]);
                self.fetch(pip.arg("--target").arg(folder.join("Lib/site-packages")), packages, folder)
            }
        }
    }

    /// Has a package manager fill the folder, and notes there what it now holds.
    fn fetch(&self, manager: &mut Command, packages: &[&str], folder: &Path) -> Result<()> {
        eprintln!("Installing {} into {}", packages.join(", "), folder.display());
        manager.args(packages).run()?;
        let earlier = fs::read_to_string(receipts(folder)).unwrap_or_default();
        let kind = self.receipt().split(['(', ' ']).next().unwrap_or_default().to_owned();
        let others: String = earlier.split_inclusive('\n').filter(|line| !line.starts_with(&kind)).collect();
        Ok(fs::write(receipts(folder), others + &self.receipt())?)
    }

    fn receipt(&self) -> String {
        format!("{self:?}\n")
    }
}

fn receipts(folder: &Path) -> PathBuf {
    folder.join("installed.txt")
}

fn tool(name: &str, remedy: &str) -> Result<Command> {
    paths::find_program(name).map(Command::new).with_context(|| format!("`{name}` is not on PATH; {remedy}"))
}

fn conda_create(folder: &Path) -> Result<Command> {
    let mut micromamba = tool("micromamba", "see https://mamba.readthedocs.io to install it")?;
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    micromamba.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"]);
    micromamba.arg(folder);
    Ok(micromamba)
}

fn npm_install(folder: &Path) -> Result<Command> {
    let own = folder.join("bin");
    let mut npm = if own.join("npm").exists() {
        let mut npm = Command::new(own.join("npm"));
        npm.env("PATH", paths::path_with(own)?);
        npm
    } else {
        if paths::find_program("npm").is_none() {
            apt::install(&["nodejs", "npm"])?;
        }
        tool("npm", "install Node.js")?
    };
    npm.args(["install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"]).arg(folder);
    Ok(npm)
}

fn pip_install(environment: &Path) -> Result<Command> {
    let mut create = Command::new(if cfg!(windows) { "python" } else { "python3" });
    if create.args(["-m", "venv"]).arg(environment).read().is_err() {
        apt::install(&["python3-venv"])?;
        create.run()?;
    }
    let mut pip = Command::new(environment.join(PIP_PROGRAMS).join("pip"));
    pip.args(["install", "--disable-pip-version-check"]);
    Ok(pip)
}
