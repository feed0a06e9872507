//! Each package, installed outside the checkout by the tool that people would use.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod registry;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use quiethand_clients::{Claude, Codex, Model, Scratch, Step, need, node_program, printed};
use quiethand_conformance::{Platform, Server};
use quiethand_demo::check_program;
use serde_json::{Value, json};

use crate::registry::Registry;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Holds the stripped debug programs, and their packages in `dist`.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("packages");
    fs::remove_dir_all(&folder).ok();
    fs::create_dir_all(&folder).unwrap();
    let mut packer = packer(&folder.join("dist"));
    for (platform, strip) in [(Platform::Linux, "strip"), (Platform::Windows, "x86_64-w64-mingw32-strip")] {
        let program = platform.built("quiethand");
        let stripped = folder.join(program.file_name().unwrap());
        printed(Command::new(strip).arg(program).arg("-o").arg(&stripped));
        packer.arg(stripped);
    }
    printed(packer.args(["--repository", "example/quiethand"]));
    folder
});

fn packer(output: &Path) -> Command {
    let mut packer = Command::new(env!("CARGO_BIN_EXE_packer"));
    packer.env_clear().env("HOME", output).args(["--compression", "none", "--output"]).arg(output);
    packer
}

fn dist() -> PathBuf {
    BUILT.join("dist")
}

fn package(ending: &str) -> PathBuf {
    dist().join(format!("quiethand-{VERSION}-{ending}"))
}

fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn wheel_tool(scratch: &Scratch, name: &str) -> Command {
    let mut command = scratch.command(need("wheel-tools").join("bin").join(name));
    command
        .env("UV_OFFLINE", "1")
        .env("UV_FIND_LINKS", dist())
        .env("UV_PYTHON", need("wheel-tools").join("bin/python"));
    command
}

fn assert_is_the_windows_program(path: PathBuf) {
    assert!(fs::read(path).unwrap() == fs::read(BUILT.join("quiethand.exe")).unwrap());
}

/// `runner` starts quiethand from a cache, which lies at `cache` in the home.
fn check_runner(scratch: &Scratch, runner: impl Fn() -> Command, cache: &str) {
    check_program(runner()).unwrap();
    assert_eq!(runner().arg("no-such-command").output().unwrap().status.code(), Some(2));

    printed(runner().args(["install", "claude"]));
    fs::remove_dir_all(scratch.home().join(cache)).unwrap();
    let settings = read_json(scratch.home().join(".claude.json"));
    let registered = settings["mcpServers"]["quiethand"]["command"].as_str().unwrap();
    let serve = || Server::start(scratch.command(registered).arg("mcp")).unwrap();
    let mut running = serve();

    // Another build, as far as `install` can tell.
    let next = scratch.root().join("next");
    printed(scratch.command("sh").args(["-c", r#"cp "$0" "$1" && echo next >> "$1""#, registered]).arg(&next));
    printed(scratch.command(&next).arg("install"));
    assert!(fs::read(registered).unwrap().ends_with(b"next\n"));
    for server in [&mut running, &mut serve()] {
        assert!(server.call("windows", json!({})).unwrap().text.contains("1920"));
    }
}

#[test]
fn npx_does_the_errand_and_installs_a_program_that_outlasts_its_cache() {
    let (scratch, registry) = (Scratch::new().with_desktop(), Registry::of(&dist()));
    let npm = |program| {
        let mut command = node_program(&scratch, program);
        command.env("npm_config_registry", registry.url()).env("npm_config_update_notifier", "false");
        command.env("npm_config_audit", "false").env("npm_config_yes", "true");
        command
    };
    let npx = || {
        let mut command = npm("npx");
        command.arg("quiethand");
        command
    };
    check_runner(&scratch, npx, ".npm");

    printed(npm("npm").args(["install", "--prefix", ".", "--os", "win32", "--cpu", "x64", "quiethand"]));
    let modules = scratch.project().join("node_modules");
    assert_is_the_windows_program(modules.join("quiethand-windows-x64/quiethand.exe"));
    assert_eq!(
        read_json(modules.join("quiethand/package.json"))["mcpName"],
        read_json(dist().join("server.json"))["name"]
    );
    let without_its_platform = npx().output().unwrap();
    assert!(String::from_utf8_lossy(&without_its_platform.stderr).contains("quiethand-linux-x64 is missing"));
}

#[test]
fn uvx_does_the_errand_and_installs_a_program_that_outlasts_its_cache() {
    let scratch = Scratch::new().with_desktop();
    let uvx = || {
        let mut command = wheel_tool(&scratch, "uvx");
        command.args(["--no-index", "quiethand"]);
        command
    };
    check_runner(&scratch, uvx, ".cache/uv");

    let for_windows = ["pip", "install", "--no-index", "--python-platform", "windows", "--target", ".", "quiethand"];
    printed(wheel_tool(&scratch, "uv").args(for_windows));
    assert_is_the_windows_program(scratch.project().join("bin/quiethand.exe"));
    printed(wheel_tool(&scratch, "twine").args(["check", "--strict"]).arg(dist().join("*.whl")));
    printed(wheel_tool(&scratch, "pip").args(["install", "--no-index", "--target=pip", "quiethand", "-f"]).arg(dist()));
    printed(scratch.command(scratch.project().join("pip/bin/quiethand")).arg("--version"));
}

#[test]
fn the_bundles_are_valid_and_start_their_server() {
    let scratch = Scratch::new();
    for platform in ["linux-x64", "windows-x64"] {
        printed(node_program(&scratch, "mcpb").arg("unpack").arg(package(&format!("{platform}.mcpb"))).arg(platform));
        printed(node_program(&scratch, "mcpb").args(["validate", &format!("{platform}/manifest.json")]));
    }
    let folder = scratch.project().join("linux-x64");
    let config = &read_json(folder.join("manifest.json"))["server"]["mcp_config"];
    let program = config["command"].as_str().unwrap().replace("${__dirname}", folder.to_str().unwrap());
    let mut server = Server::start(scratch.command(program).arg(config["args"][0].as_str().unwrap())).unwrap();
    assert_eq!(server.request("tools/list", json!({})).unwrap()["tools"][0]["name"], "windows");
}

#[test]
fn every_file_has_its_checksum_and_the_registry_has_the_bundles() {
    let checked = printed(Command::new("sha256sum").args(["--check", "--strict", "SHA256SUMS"]).current_dir(dist()));
    assert_eq!(checked.lines().count(), fs::read_dir(dist()).unwrap().count() - 1);
    let (server, checksums) =
        (read_json(dist().join("server.json")), fs::read_to_string(dist().join("SHA256SUMS")).unwrap());
    let bundles = server["packages"].as_array().unwrap().iter().filter(|package| package["registryType"] == "mcpb");
    let is_listed = |bundle: &&Value| {
        let (_, file) = bundle["identifier"].as_str().unwrap().rsplit_once('/').unwrap();
        checksums.contains(&format!("{}  {file}\n", bundle["fileSha256"].as_str().unwrap()))
    };
    assert_eq!(bundles.filter(is_listed).count(), 2);
}

#[test]
fn a_windows_program_without_the_dpi_manifest_is_refused() {
    let scratch = Scratch::new();
    fs::write(scratch.project().join("bare.c"), "int main(void) { return 0; }").unwrap();
    printed(scratch.command("x86_64-w64-mingw32-gcc").args(["bare.c", "-o", "bare.exe"]));
    let output = packer(scratch.root()).arg(scratch.project().join("bare.exe")).output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("no DPI manifest"));
}

/// Unpacks the archive for Linux.
fn plugin(scratch: &Scratch) -> PathBuf {
    printed(scratch.command("tar").arg("-xzf").arg(package("linux-x64.tar.gz")).arg("-C").arg(scratch.root()));
    scratch.root().join(format!("quiethand-{VERSION}-linux-x64"))
}

fn assert_has_the_skill_and_saw_the_display(model: &Model) {
    let request = model.last_request();
    assert!(request.contains("quiethand:quiethand"), "the skill was not offered");
    assert!(request.last_tool_result().contains("1920"), "{}", request.last_tool_result());
}

#[test]
fn the_archive_is_a_plugin_for_claude_code() {
    let (scratch, model) = (Scratch::new().with_desktop(), Model::start());
    let (folder, claude) = (plugin(&scratch), Claude::new(&scratch, &model).allow("mcp__plugin_quiethand_quiethand"));
    let guide = printed(scratch.command(folder.join("quiethand")).arg("guide"));
    assert_eq!(fs::read_to_string(folder.join("skills/quiethand/SKILL.md")).unwrap(), guide);
    printed(scratch.command("bash").arg(folder.join("completions/quiethand.bash")));

    for manifest in [".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"] {
        printed(claude.command().args(["plugin", "validate", "--strict"]).arg(folder.join(manifest)));
    }
    printed(claude.command().args(["plugin", "marketplace", "add"]).arg(&folder));
    printed(claude.command().args(["plugin", "install", "quiethand@quiethand"]));
    model.script([Step::mcp("plugin_quiethand_quiethand", "windows", json!({}))]);
    claude.print("go");
    assert_has_the_skill_and_saw_the_display(&model);
}

#[test]
fn the_archive_is_a_plugin_for_codex() {
    let (scratch, model) = (Scratch::new().with_desktop(), Model::start());
    // With plugins on, Codex would fetch its own catalogue.
    let scratch = scratch.env("HTTPS_PROXY", model.url()).env("https_proxy", model.url());
    let codex = Codex::new(&scratch, &model).set(&["features", "plugins"], json!(true));
    let folder = plugin(&scratch);
    // Unlike a person, the script would not wait for the server to start.
    let path = folder.join(".codex-plugin/plugin.json");
    let mut manifest = read_json(&path);
    manifest["mcpServers"]["quiethand"]["required"] = json!(true);
    fs::write(path, manifest.to_string()).unwrap();
    printed(codex.command().args(["plugin", "marketplace", "add"]).arg(folder));
    printed(codex.command().args(["plugin", "add", "quiethand@quiethand"]));
    model.script([Step::mcp("quiethand", "windows", json!({}))]);
    codex.exec("go");
    assert_has_the_skill_and_saw_the_display(&model);
}
