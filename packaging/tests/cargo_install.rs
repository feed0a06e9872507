//! `cargo install`, run outside the checkout.

#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

use quiethand_clients::Scratch;

#[test]
fn cargo_installs_a_program_that_does_the_errand() {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().display().to_string();
    let (url, folder) = (format!("file://{checkout}"), format!("{checkout}/crates/quiethand"));
    let build_folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cargo-install");
    // The first takes the last commit.
    for source in [&["--git", &url, "quiethand"][..], &["--path", &folder]] {
        let (scratch, mut cargo) = (Scratch::new().with_desktop(), Command::new(env!("CARGO")));
        cargo.args(["install", "--locked", "--debug"]).args(source).arg("--root").arg(scratch.home());
        assert!(
            cargo.arg("--target-dir").arg(&build_folder).current_dir(scratch.project()).status().unwrap().success()
        );
        quiethand_demo::check_program(scratch.command(scratch.home().join("bin/quiethand"))).unwrap();
    }
}
