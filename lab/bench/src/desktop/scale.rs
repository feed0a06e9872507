//! quiethand alone, on large windows and on real applications.

use anyhow::{Context, Result};
use quiethand_conformance::{Desk, Platform, Product};
use serde_json::{Value, json};

use super::calls::Interface;
use super::covered_form;
use crate::figure::{Figure, interleave};

const ROUNDS: usize = 5;

/// A step that changes something, given a number that grows by one with each call.
type Step = fn(usize) -> Value;

/// Each with the name to launch it by.
const LINUX_APPS: &[(&str, &str, Step)] = &[
    ("Mousepad", "mousepad", write),
    ("Galculator", "galculator", |_| json!({ "do": "click", "target": "button:7" })),
    ("PCManFM", "pcmanfm", |n| json!({ "do": "set", "target": "edit:", "text": format!("/place{n}") })),
];

const WINDOWS_APPS: &[(&str, &str, Step)] = &[
    ("Notepad", "notepad", write),
    (
        "Registry Editor",
        "regedit",
        |n| json!({ "do": "select", "target": (["treeitem:HKEY_USERS", "treeitem:HKEY_CURRENT_USER"][n % 2]) }),
    ),
];

fn write(number: usize) -> Value {
    json!({ "do": "set", "target": "document:", "text": format!("Line {number}") })
}

pub fn on_linux() -> Result<Vec<Figure>> {
    measure(Platform::Linux, &[("GTK 3", "gtk3"), ("Qt", "qt")], LINUX_APPS)
}

pub fn on_windows() -> Result<Vec<Figure>> {
    measure(Platform::Windows, &[("Win32", "win32")], WINDOWS_APPS)
}

fn measure(platform: Platform, toolkits: &[(&str, &str)], apps: &[(&str, &str, Step)]) -> Result<Vec<Figure>> {
    let (desk, product) = (&mut Desk::new(platform)?, &Product::new(platform)?);
    let (mut figures, mut server) = (Vec::new(), Interface::mcp(product)?);
    for (toolkit, fixture) in toolkits {
        for controls in ["200", "2000"] {
            let form = covered_form(desk, fixture, &["--controls", controls])?;
            let toggle = |_| json!({ "do": "toggle", "target": "C2" });
            figures.push(row(format!("{controls} controls, {toolkit}"), product, &mut server, &form.title, toggle));
        }
    }
    for (name, program, step) in apps {
        let (reply, launch) = server.call(product, "launch", json!({ "app": program }))?;
        let window = reply.window_id("")?;
        desk.cover()?;
        let mut figure = row((*name).to_owned(), product, &mut server, &window, *step);
        figure.values.push(("`launch`", launch.into()));
        figures.push(figure);
    }
    Ok(figures)
}

fn row(name: String, product: &Product, server: &mut Interface, window: &str, step: Step) -> Figure {
    let look = |show| json!({ "window": window, "show": show });
    let mut columns = ["`look`", "Image", "A step", "`look`, command line", "A step, command line"];
    let mut steps = (0..).map(|number| json!({ "window": window, "steps": [step(number)] }));
    let times = interleave(ROUNDS, &mut columns, |column| {
        let interface = if column.ends_with("command line") { &mut Interface::CommandLine } else { &mut *server };
        let (tool, arguments) = match *column {
            "Image" => ("look", look("image")),
            column if column.starts_with("A step") => ("act", steps.next().context("a step")?),
            _ => ("look", look("elements")),
        };
        interface.time(product, tool, arguments).context("not done")
    });
    Figure::new(name, "ms", columns.into_iter().zip(times))
}
