//! `cargo install --git`, of the checkout's last commit.

#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

use quiethand_clients::Scratch;

#[test]
fn cargo_installs_a_program_that_does_the_errand() {
    let scratch = Scratch::new().with_desktop();
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["install", "--locked", "--debug", "--git", &format!("file://{}", checkout.display()), "quiethand"]);
    cargo.arg("--root").arg(scratch.home()).arg("--target-dir").arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("git"));
    assert!(cargo.current_dir(scratch.project()).status().unwrap().success());
    quiethand_demo::check_program(scratch.command(scratch.home().join("bin/quiethand"))).unwrap();
}
