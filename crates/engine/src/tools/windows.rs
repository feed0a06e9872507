//! The `windows` tool: what is on the desktop.

use quiethand_model::{Display, Point, Window};
use quiethand_table::Reply;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::read::inventory::is_ordinary;
use crate::read::listing::window_line;
use crate::read::page::Page;
use crate::read::scene::is_popup;
use crate::refusal::Result;
use crate::text::contains_any_case;
use crate::turn::Turn;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Windows {
    /// Part of a title or process name
    filter: Option<String>,
}

pub fn windows(turn: &Turn, Windows { filter }: Windows) -> Result<Reply> {
    let wanted = |window: &&Window| {
        let named = |filter: &String| {
            [&window.title, &window.process].iter().any(|text| contains_any_case(text, filter.trim()))
        };
        !is_popup(window) && turn.allows_app(&window.process) && filter.as_ref().is_none_or(named)
    };
    let inventory = turn.inventory()?;
    let (ordinary, shell): (Vec<_>, Vec<_>) = inventory.0.iter().filter(wanted).partition(|window| is_ordinary(window));
    let mut page = Page::default();
    page.set("windows", ordinary.iter().chain(&shell).collect::<Vec<_>>());
    match ordinary.iter().chain(&shell).skip_while(|window| page.try_line(&window_line(window))).count() {
        0 if ordinary.is_empty() && shell.is_empty() => page.line("no windows"),
        0 => {}
        left_out => page.note(&format!("{left_out} more windows; narrow with `filter`")),
    }
    // A session with only a private display has neither.
    let displays = turn.system().displays().unwrap_or_default();
    let cursor = turn.system().cursor().ok();
    for (Display { bounds, scale, primary }, number) in displays.iter().zip(1..) {
        let (size, percent) = (format!("{}x{}", bounds.width, bounds.height), scale * 100.0);
        page.line(&format!(
            "display {number} {size} at {},{} scale {percent:.0}%{}",
            bounds.x,
            bounds.y,
            if *primary { " primary" } else { "" }
        ));
    }
    if let Some(Point { x, y }) = cursor {
        page.line(&format!("cursor {x},{y}"));
    }
    page.set("displays", displays);
    page.set("cursor", cursor);
    for note in turn.system().limitation().into_iter().chain(turn.stop_warning()) {
        page.note(&note);
    }
    Ok(page.into_reply())
}
