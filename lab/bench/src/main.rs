//! Measures quiethand beside its peers. `cargo xtask bench` builds and installs what a part needs, then runs it here.

mod chart;
mod contender;
mod delegate;
mod desktop;
mod figure;
mod page;
mod programs;
mod relay;

use std::env;

use anyhow::{Context, Result};

use crate::figure::Figure;

type Part = fn() -> Result<Vec<Figure>>;

const PARTS: &[(&str, Part)] = &[
    // One a line, so that additions merge.
    ("desktop", desktop::speed::on_linux),
    ("desktop-windows", desktop::speed::on_windows),
    ("tasks", desktop::tasks::measure),
    ("linux", desktop::steps::on_linux),
    ("windows", desktop::steps::on_windows),
    ("scale-linux", desktop::scale::on_linux),
    ("scale-windows", desktop::scale::on_windows),
    ("web", desktop::web::measure),
    ("relay", relay::measure),
    ("delegate", delegate::measure),
];

fn main() -> Result<()> {
    let name = env::args().nth(1).context("name a part")?;
    let (_, measure) = PARTS.iter().find(|(part, _)| *part == name).with_context(|| format!("no part `{name}`"))?;
    let figures = measure()?;
    println!("{}", page::table(&figures));
    // Figures from a debug build are for trying a part out.
    if cfg!(debug_assertions) { Ok(()) } else { page::publish(&name, &figures) }
}
