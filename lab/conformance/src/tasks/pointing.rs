//! The mouse, aimed by position in the window's image.

use super::prelude::*;
use crate::reply::Area;

pub const TASKS: &[Task] = &[
    task!(click_by_position),
    task!(canvas_click),
    task!(canvas_double_click),
    task!(canvas_right_click),
    task!(canvas_wheel),
    task!(canvas_drag),
    task!(canvas_hover).fresh(),
];

pub fn canvas(run: &mut Run) -> Result<Area> {
    run.look(json!({ "show": "image" }))?.picture()?.canvas()
}

pub fn click_by_position(run: &mut Run) -> Result<()> {
    let position = run.look(json!({ "show": "both" }))?.position_of(r#"button "Reset zoom""#)?;
    run.verify(with(click(run, "Reset zoom")?, json!({ "target": position })))?;
    run.received(&["Reset zoom click"])
}

/// A step at 30,40 of the canvas, verified by the event that it should cause.
pub fn on_canvas(run: &mut Run, kind: &str, event: &str) -> Result<Value> {
    Ok(json!({ "do": kind, "target": canvas(run)?.at(30, 40), "expect": run.status("Canvas", event)?, "timeout": 2 }))
}

pub fn drag(run: &mut Run) -> Result<Value> {
    Ok(with(on_canvas(run, "drag", "drag")?, json!({ "to": canvas(run)?.at(150, 80) })))
}

fn canvas_click(run: &mut Run) -> Result<()> {
    let step = on_canvas(run, "click", "click")?;
    run.verify(step)?;
    run.received(&["Canvas click 30,40"])
}

fn canvas_double_click(run: &mut Run) -> Result<()> {
    let step = on_canvas(run, "double_click", "double")?;
    run.verify(step)?;
    run.received_besides(&["hover", "click"], &["Canvas double 30,40"])
}

fn canvas_right_click(run: &mut Run) -> Result<()> {
    let step = on_canvas(run, "right_click", "right")?;
    run.verify(step)?;
    run.received(&["Canvas right 30,40"])
}

fn canvas_wheel(run: &mut Run) -> Result<()> {
    let step = on_canvas(run, "scroll", "wheel")?;
    run.verify(with(step, json!({ "direction": "down", "amount": 1 })))?;
    run.received(&["Canvas wheel down"])
}

fn canvas_drag(run: &mut Run) -> Result<()> {
    let step = drag(run)?;
    run.verify(step)?;
    run.received(&["Canvas drag 30,40 150,80"])
}

/// Hovering changes nothing that can be read back, so `~` is the honest outcome even when it arrives.
fn canvas_hover(run: &mut Run) -> Result<()> {
    let target = canvas(run)?.at(30, 40);
    run.form.log.take()?;
    let reply = run.act(json!({ "do": "hover", "target": target, "timeout": 0.3 }))?;
    ensure!(reply.outcomes() != [Verified], "a hover with no end state is ✓");
    if run.events()?.iter().any(|it| it.is("Canvas", "hover")) {
        return Ok(());
    }
    require(&reply, &[Verified])
}
