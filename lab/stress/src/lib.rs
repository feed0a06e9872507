//! What the quick cases (`tests/hardening`) and the slow ones (`tests/stress`) share.
//!
//! A case is a conformance task: it has a covered form, a server and the watch, and the form's log is its judge.

#![cfg(target_os = "linux")]

mod process;

use std::process::Stdio;

use anyhow::anyhow;
pub use anyhow::{Context, Result, ensure};
pub use process::{Footprint, kill, kill_while, wakeups};
pub use quiethand_conformance::Outcome::*;
use quiethand_conformance::{Desk, Fixture, Pending, windows_python};
pub use quiethand_conformance::{Reply, Run, require, wait_until};
pub use serde_json::{Value, json};

/// Makes the test `CASE::FIXTURE` for each fixture that is named. The form gets the arguments in brackets.
#[macro_export]
macro_rules! cases {
    ($($case:ident $([$($argument:literal),+])?: $($fixture:ident)+;)+) => {$(
        mod $case {
            const ARGUMENTS: &[&str] = &[$($($argument),+)?];
            $(
                #[test]
                fn $fixture() -> $crate::Result<()> {
                    $crate::perform(quiethand_conformance::Fixture::named(stringify!($fixture))?, ARGUMENTS, super::$case)
                }
            )+
        }
    )+};
}

pub fn perform(fixture: &'static Fixture, arguments: &[&str], case: fn(&mut Run) -> Result<()>) -> Result<()> {
    let mut desk = Desk::new(fixture.platform)?;
    let form = fixture.start(arguments)?;
    desk.cover_over(&form.title)?;
    let mut run = Run::new(fixture, &mut desk, form)?;
    case(&mut run).and_then(|()| run.conclude()).map_err(|error| anyhow!("{error:#}\n\n{}", run.transcript))
}

/// A click that the status verifies.
pub fn click(run: &Run, button: &str) -> Result<Value> {
    Ok(json!({ "do": "click", "target": button, "expect": run.status(button, "click")? }))
}

/// Leaves the server in mid-step: its click has landed, and it waits for what never comes, with a click on `Count` to
/// follow.
pub fn begin_waiting_in_vain(run: &mut Run, seconds: u32) -> Result<Pending> {
    let first = json!({ "do": "click", "target": "Nothing", "expect": "Never shown", "timeout": seconds });
    let pending = run.server.begin("act", json!({ "window": run.window, "steps": [first, click(run, "Count")?] }));
    run.form.log.wait_for("Nothing", "click")?;
    Ok(pending)
}

pub fn finish(run: &mut Run, pending: Pending) -> Result<Reply> {
    let reply = run.server.finish(pending)?;
    run.witness(&reply.text)?;
    Ok(reply)
}

/// Characters from many scripts, most of them on no keyboard, with tabs, line breaks and signs that tools treat apart.
pub fn mixed_text(characters: usize) -> String {
    let ranges =
        [' '..='~', 'À'..='ſ', 'α'..='ω', 'а'..='я', 'א'..='ת', 'ء'..='غ', '一'..='龥', '가'..='힣', '😀'..='🙏'];
    let sequences = [" ", "\t", "e\u{301}", "👩\u{200d}💻", "\u{202b}שלום\u{202c}", "{%^+~}"];
    // A line for each script: Wine's edit control crashes as it lays out a line that has many.
    let line = |index: usize| {
        let letter = |place: usize| ranges[index % ranges.len()].clone().cycle().nth((index * 8 + place) * 7 % 997);
        (0..8).filter_map(letter).chain(sequences[index % sequences.len()].chars()).chain(['\n']).collect::<Vec<_>>()
    };
    (0..).flat_map(line).take(characters - 1).chain(['.']).collect()
}

/// Runs `meddle.py` under Wine, and gives what it prints.
pub fn meddle(run: &Run, arguments: &[&str]) -> Result<String> {
    let (platform, line) = (run.platform(), windows_python("meddle.py"));
    let mut command = platform.command(line[0].with_file_name("python.exe"), run.product.home());
    let output = command.arg(platform.path(&line[1])).args(arguments).stdin(Stdio::piped()).output()?;
    ensure!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
