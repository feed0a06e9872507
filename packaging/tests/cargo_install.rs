//! `cargo install`, run outside the checkout.

#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

use quiethand_clients::Scratch;

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Each source has its own build folder, or cargo would take one's crates for the other's.
fn check(name: &str, source: &[&str]) {
    let (scratch, mut cargo) = (Scratch::new().with_desktop(), Command::new(env!("CARGO")));
    cargo.args(["install", "--locked", "--debug"]).args(source).arg("--root").arg(scratch.home());
    cargo.arg("--target-dir").arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
    assert!(cargo.current_dir(scratch.project()).status().unwrap().success());
    quiethand_demo::check_program(scratch.command(scratch.home().join("bin/quiethand"))).unwrap();
}

#[test]
fn the_last_commit_does_the_errand() {
    let checkout = Path::new(CHECKOUT).canonicalize().unwrap();
    check("from-git", &["--git", &format!("file://{}", checkout.display()), "quiethand"]);
}

#[test]
fn the_working_tree_does_the_errand() {
    check("from-path", &["--path", &format!("{CHECKOUT}/crates/quiethand")]);
}
