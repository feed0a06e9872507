//! Builds the C# forms, with the SDK's compiler alone: it needs no project file and no network.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::Platform;
use crate::platform::{checkout, need, target};

/// Later packs replace the facades of the same name in earlier ones.
const PACKS: [&str; 2] = ["Microsoft.NETCore.App.Ref", "Microsoft.WindowsDesktop.App.Ref"];

pub fn root() -> PathBuf {
    need("dotnet").join("dotnet")
}

/// The program of the form that `NAME.cs` defines.
pub fn form(name: &str) -> Vec<PathBuf> {
    vec![build(name).unwrap_or_else(|error| panic!("cannot build {name}: {error:#}"))]
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing =
        fs::read_dir(folder).with_context(|| format!("no {}; run `cargo xtask install dotnet`", folder.display()))?;
    Ok(listing.flatten().map(|entry| entry.path()).collect())
}

/// The one version that is installed.
fn version(folder: &Path) -> Result<PathBuf> {
    entries(folder)?.into_iter().find(|entry| entry.is_dir()).context("an empty folder in the SDK")
}

fn build(name: &str) -> Result<PathBuf> {
    let (folder, assembly) =
        (checkout().join("lab/fixtures/dotnet"), target().join("dotnet").join(name).with_extension("dll"));
    let sources = ["OrderForm", name, &format!("{name}.Ledger")].map(|file| folder.join(format!("{file}.cs")));
    let program = assembly.with_extension("exe");
    let changed = |file: &PathBuf| fs::metadata(file).and_then(|file| file.modified()).ok();
    if entries(&folder)?.iter().map(changed).max().flatten() < changed(&program) {
        return Ok(program);
    }
    let path = |path: &Path| Platform::Windows.path(path);
    let mut references = std::collections::BTreeMap::new();
    for pack in PACKS {
        let files = entries(&version(&version(&root().join("packs").join(pack))?.join("ref"))?)?;
        let libraries = files.into_iter().filter(|file| file.extension().is_some_and(|it| it == "dll"));
        references.extend(libraries.map(|file| (file.file_name().map(ToOwned::to_owned), file)));
    }
    let mut options =
        format!("-nologo -nullable:enable -warn:9999 -warnaserror -target:winexe -out:\"{}\"\n", path(&assembly));
    references.values().try_for_each(|file| writeln!(options, "-r:\"{}\"", path(file)))?;
    sources.iter().try_for_each(|file| writeln!(options, "\"{}\"", path(file)))?;

    fs::create_dir_all(target().join("dotnet"))?;
    fs::copy(folder.join("runtimeconfig.json"), assembly.with_extension("runtimeconfig.json"))?;
    fs::write(assembly.with_extension("rsp"), options)?;
    let mut compiler = Platform::Windows.command(root().join("dotnet.exe"), &target().join("dotnet"));
    compiler.envs(ENVIRONMENT.iter().copied()).arg(path(&version(&root().join("sdk"))?.join("Roslyn/bincore/csc.dll")));
    let output = compiler.arg(format!("@{}", path(&assembly.with_extension("rsp")))).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    fs::write(&program, launcher(name)?)?;
    Ok(program)
}

/// Fills in the SDK's launcher as its build would: the name of the assembly, and no console.
fn launcher(name: &str) -> Result<Vec<u8>> {
    const ASSEMBLY: &[u8] = b"c3ab8ff13720e8ad9047dd39466b3c8974e592c2fa383d4a3960714caef0c4f2";
    let pack = version(&root().join("packs/Microsoft.NETCore.App.Host.win-x64"))?;
    let mut bytes = fs::read(pack.join("runtimes/win-x64/native/apphost.exe"))?;
    let start = bytes.windows(ASSEMBLY.len()).position(|bytes| bytes == ASSEMBLY).context("an unknown launcher")?;
    let text = format!("{name}.dll\0");
    bytes[start..][..text.len()].copy_from_slice(text.as_bytes());
    let subsystem = usize::from(u16::from_le_bytes([bytes[0x3C], bytes[0x3D]])) + 0x5C;
    bytes[subsystem] = 2;
    Ok(bytes)
}

/// Wine has neither ICU nor the double mapping of code pages.
pub const ENVIRONMENT: &[(&str, &str)] =
    &[("DOTNET_SYSTEM_GLOBALIZATION_USENLS", "1"), ("DOTNET_EnableWriteXorExecute", "0")];
