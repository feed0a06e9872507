//! The state folder is read-only or full. Root ignores permissions, so each is a mount in a namespace of its own.

use std::ffi::OsStr;
use std::process::Command;
use std::{env, fs};

use quiethand_conformance::{Fixture, Server};
use quiethand_stress::*;

cases! {
    read_only_state_folder: gtk3;
}

/// The same command, with this mount.
fn with_mount(command: &Command, mount: &[&OsStr]) -> Command {
    let mut confined = Command::new("bwrap");
    confined.args(["--die-with-parent", "--dev-bind", "/", "/"]).args(mount);
    confined.arg(command.get_program()).args(command.get_args());
    confined.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    confined
}

fn read_only_state_folder(run: &mut Run) -> Result<()> {
    let folder = run.product.own_folder();
    fs::create_dir_all(&folder)?;
    let mut server = with_mount(&run.product.command(), &["--ro-bind".as_ref(), folder.as_ref(), folder.as_ref()]);
    run.server = Server::start(server.args(["mcp", "--tools", "desktop,delegate"]))?;
    run.look(json!({ "show": "both" }))?.mentions(&["Count"])?.picture()?;
    // Without the lock, another agent's effect could pass for ours.
    run.refuse(click(run, "Count")?, "read-only")?.mentions(&["QUIETHAND_HOME"]).map(drop)
}

/// Names the small file system to the test, which runs itself again inside the namespace.
const SMALL_FOLDER: &str = "QUIETHAND_LAB_SMALL_FOLDER";

#[test]
fn full_state_folder() -> Result<()> {
    if env::var_os(SMALL_FOLDER).is_some() {
        return perform(Fixture::named("gtk3")?, &[], on_a_small_disk);
    }
    let folder = tempfile::tempdir()?;
    let mut again = Command::new(env::current_exe()?);
    again.args(["--exact", "state::full_state_folder"]).envs(env::vars_os()).env(SMALL_FOLDER, folder.path());
    let mount = ["--size".as_ref(), "4000000".as_ref(), "--tmpfs".as_ref(), folder.path().as_os_str()];
    let output = with_mount(&again, &mount).output()?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(said.contains("1 passed"), "{said}");
    Ok(())
}

fn on_a_small_disk(run: &mut Run) -> Result<()> {
    let folder = env::var(SMALL_FOLDER)?;
    let (filler, window) = (format!("{folder}/filler"), run.window.clone());
    run.product.environment.push(("QUIETHAND_HOME", folder));
    run.restart(&[])?;
    let send = |run: &mut Run, text: &str, status| run.shell(&["relay", "send", "--to", "codex", text], status);
    send(run, "before", 0)?;
    ensure!(fs::write(&filler, vec![0; 5_000_000]).is_err(), "the folder is not full");

    // The journal is lost, and the step is not.
    run.verify(click(run, "Count")?)?;
    run.received(&["Count click"])?;
    // A command keeps its numbers in a file, and says so before it sends anything.
    let refusal = run.shell(&["click", "--window", &window, "--target", "Alpha"], 4)?;
    ensure!(refusal.stdout.contains("No space"), "the cause is not named");
    run.received(&[])?;
    ensure!(send(run, "during", 1)?.stderr.contains("full"), "the cause is not named");
    run.shell(&["stop"], 0)?;
    run.refuse(click(run, "Count")?, "stop")?;
    run.shell(&["resume"], 0)?;

    fs::remove_file(filler)?;
    run.shell(&["click", "--window", &window, "--target", "Alpha", "--expect", "Alpha click 1"], 0)?;
    run.received(&["Alpha click"])?;
    send(run, "after", 0)?;
    let inbox = run.shell(&["relay", "inbox", "--agent", "codex"], 0)?;
    let kept = ["before", "during", "after"].map(|text| inbox.stdout.contains(&format!("\"{text}\"")));
    ensure!(kept == [true, false, true], "the inbox differs from what the sends said");
    Ok(())
}
