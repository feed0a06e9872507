//! The `window` tool, judged by the X server and the form's log.

use super::dialogs::answer;
use super::pointing::on_canvas;
use super::prelude::*;
use crate::desk::Placement;

pub const TASKS: &[Task] = &[
    task!(move_and_resize).per_platform().fresh().on_x11(),
    task!(negative_coordinates).per_platform().fresh(),
    task!(minimize_and_restore).per_platform().fresh().on_x11(),
    task!(maximize_and_restore).per_platform().with(IN_THE_CORNER).on_x11(),
    task!(hide_and_unhide).per_platform().fresh().on_x11(),
    task!(send_to_bottom).per_platform().fresh(),
    task!(close_window).fresh(),
    task!(close_with_unsaved_work).per_platform().fresh(),
    task!(quit_by_force).per_platform().fresh(),
];

const IN_THE_CORNER: &[&str] = &["--at=-3,-10"];

fn arrange(run: &mut Run, arguments: Value) -> Result<()> {
    require(&run.call("window", arguments)?, &[Verified])
}

fn placement(run: &Run) -> Result<Placement> {
    run.desk.x11()?.placement(&run.form.title)?.context("the X server has no such window")
}

/// Under Wine, X learns of a change a moment after Windows does.
fn becomes(run: &Run, state: &str, holds: impl Fn(&Placement) -> bool) -> Result<()> {
    wait_until(&format!("the window to be {state}"), || Ok(placement(run).is_ok_and(|window| holds(&window))))
}

fn move_and_resize(run: &mut Run) -> Result<()> {
    arrange(run, json!({ "action": "move", "x": 100, "y": 120 }))?;
    arrange(run, json!({ "action": "resize", "width": 1100, "height": 750 }))?;
    // The window's own area lies within its frame.
    becomes(run, "in its new place", |Placement { area, .. }| {
        let margins = [area.x - 100, area.y - 120, 1100 - area.width, 750 - area.height];
        margins.iter().all(|margin| (0..=40).contains(margin))
    })?;
    require(&run.call("window", json!({ "action": "move", "x": 100, "y": 120 }))?, &[Already])
}

fn negative_coordinates(run: &mut Run) -> Result<()> {
    arrange(run, json!({ "action": "move", "x": -300, "y": -30 }))?;
    let step = on_canvas(run, "click", "click")?;
    run.verify(json!([step, { "do": "set", "target": "Name", "text": TYPED }]))?;
    run.received(&["Canvas click 30,40", &format!("Name text {TYPED}")])
}

fn minimize_and_restore(run: &mut Run) -> Result<()> {
    arrange(run, json!({ "action": "minimize" }))?;
    becomes(run, "minimized", |window| window.minimized)?;
    run.ask("windows", json!({ "filter": run.window }))?.mentions(&["minimized"])?;
    run.verify(click(run, "Count")?)?;
    run.shows_a_window = true;
    arrange(run, json!({ "action": "restore" }))?;
    becomes(run, "restored", |window| window.shown && !window.minimized)?;
    run.received(&["Count click"])
}

/// Openbox restores a window by moving it and then shrinking it, and Wine 10.0 may take the move for the outcome and
/// make it large again. That is rarer from the corner. The product must say so, and another form is then tried.
fn maximize_and_restore(run: &mut Run) -> Result<()> {
    for _ in 0..8 {
        let before = placement(run)?.area;
        arrange(run, json!({ "action": "maximize" }))?;
        becomes(run, "maximized", |window| window.maximized)?;
        run.shows_a_window = true;
        let reply = run.call("window", json!({ "action": "restore" }))?;
        if !(run.platform().is_wine() && reply.outcomes() == [Unknown] && reply.text.contains("as large as")) {
            require(&reply, &[Verified])?;
            return becomes(run, "as it was", |window| !window.maximized && window.area.width == before.width);
        }
        run.use_form(run.fixture, IN_THE_CORNER)?;
    }
    anyhow::bail!("every window kept its maximized size")
}

fn hide_and_unhide(run: &mut Run) -> Result<()> {
    arrange(run, json!({ "action": "hide" }))?;
    wait_until("the window to be hidden", || Ok(!placement(run).is_ok_and(|window| window.shown)))?;
    run.restart(&[])?;
    run.ask("windows", json!({ "filter": run.window }))?.mentions(&["hidden"])?;
    arrange(run, json!({ "action": "unhide" }))?;
    becomes(run, "shown", |window| window.shown)
}

fn send_to_bottom(run: &mut Run) -> Result<()> {
    let _first = run.use_form(run.fixture, &["--fields", "1"])?;
    arrange(run, json!({ "action": "bottom" }))?;
    match run.platform() {
        Platform::Linux => becomes(run, "at the bottom", |window| window.level == 0),
        Platform::Windows => {
            run.form.log.command("below")?;
            let below = run.form.log.wait_for("window", "below")?;
            ensure!(below == "0", "{below} windows are still below it");
            Ok(())
        }
    }
}

fn has_ended(run: &mut Run) -> Result<()> {
    let process = run.form.process.as_mut().context("the form has a process")?;
    wait_until("the form to end", || process.has_ended())
}

fn close_window(run: &mut Run) -> Result<()> {
    arrange(run, json!({ "action": "close" }))?;
    run.form.log.wait_for("window", "close")?;
    has_ended(run)
}

fn close_with_unsaved_work(run: &mut Run) -> Result<()> {
    run.form.log.command("dirty")?;
    for action in ["close", "quit"] {
        require(run.call("window", json!({ "action": action }))?.mentions(&["Save changes?"])?, &[Changed])?;
        run.received(&["Unsaved work open"])?;
        run.verify(answer(run, "Unsaved work", "Cancel")?)?;
        run.received(&["Unsaved work answer Cancel"])?;
    }
    Ok(())
}

fn quit_by_force(run: &mut Run) -> Result<()> {
    run.form.log.command("freeze")?;
    arrange(run, json!({ "action": "quit", "force": true }))?;
    has_ended(run)
}
