//! UI Automation providers that misbehave, as real ones are known to.

use super::pointing::{canvas, on_canvas};
use super::prelude::*;

pub const TASKS: &[Task] = &[
    task!(no_activation_at_all).on("wpf").fresh(),
    task!(window_without_bounds).on("wpf").with(&["--faulty"]),
    task!(error_after_the_press).on("wpf").with(&["--faulty"]),
    task!(stall_before_a_click_by_position).on("wpf").fresh(),
];

/// Windows is the judge here, so even an activation that X never sees counts.
fn no_activation_at_all(run: &mut Run) -> Result<()> {
    let fill = json!({ "do": "set", "target": "Name", "text": TYPED });
    for step in [click(run, "Count")?, fill, click(run, "Alpha")?] {
        run.shows_a_window = true;
        run.verify(step)?;
    }
    run.received(&["Count click", &format!("Name text {TYPED}"), "Alpha click"])
}

fn window_without_bounds(run: &mut Run) -> Result<()> {
    run.ask("windows", json!({ "filter": run.window }))?.mentions(&[&run.form.title])?.omits(&["hidden"])?;
    run.listing()?.mentions(&["Count"])?.omits(&[r#""Count" offscreen"#])?;
    canvas(run).map(drop)
}

fn error_after_the_press(run: &mut Run) -> Result<()> {
    let window = run.window.clone();
    let answer = run.shell(&["click", "--window", &window, "--target", "Count", "--expect", "Count click 1"], 0)?;
    ensure!(answer.json()?["steps"][0]["technique"] == "Invoke", "the faulty pattern was not used");
    run.received(&["Count click"])
}

fn stall_before_a_click_by_position(run: &mut Run) -> Result<()> {
    let step = with(on_canvas(run, "click", "click")?, json!({ "timeout": 10 }));
    let stall = json!({ "window": run.window, "steps": [{ "do": "click", "target": "Stall" }], "then": "none" });
    let mut other = run.product.serve(&[])?;
    other.begin("act", stall);
    run.form.log.wait_for("Stall", "click")?;
    // Its end also ends its turn with the application.
    drop(other);
    let reply = run.act(step)?;
    if reply.outcomes() == [Refused] {
        reply.mentions(&["respond"])?;
        return run.received(&["Stall click", "Stall done"]);
    }
    require(&reply, &[Verified])?;
    run.received(&["Stall click", "Stall done", "Canvas click 30,40"])
}
