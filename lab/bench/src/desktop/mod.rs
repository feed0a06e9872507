//! The parts that drive covered windows.

mod calls;
pub mod scale;
pub mod speed;
pub mod steps;
pub mod tasks;
pub mod web;

use anyhow::Result;
use quiethand_conformance::{Desk, Fixture, Form};

/// Each toolkit's name in a table, and its fixture.
const TOOLKITS: [(&str, &str); 2] = [("GTK 3", "gtk3"), ("Qt", "qt")];

/// Starts a form and covers it.
fn covered_form(desk: &mut Desk, fixture: &str, args: &[&str]) -> Result<Form> {
    let form = Fixture::named(fixture)?.start(args)?;
    // A toolkit may still ask for the focus in its first turns of the event loop.
    for _ in 0..2 {
        form.log.command("sync")?;
        desk.cover_over(&form.title)?;
    }
    Ok(form)
}

/// As the form's own system counts.
fn pid(form: &Form) -> Result<u32> {
    Ok(form.log.wait_for("window", "ready")?.parse()?)
}
