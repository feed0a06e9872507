//! The application freezes, dies or closes its window in mid-step.

use quiethand_conformance::Product;
use quiethand_stress::*;

cases! {
    freezes_in_mid_step: gtk3 win32;
    stalls_before_a_click_by_position: gtk3 win32;
    dies_in_mid_step: gtk3 win32;
    closes_in_mid_step: gtk3 win32;
    dies_in_mid_batch["--fields", "1"]: gtk3 qt win32;
}

fn freezes_in_mid_step(run: &mut Run) -> Result<()> {
    let pending = begin_waiting_in_vain(run, 2)?;
    run.form.log.command("freeze")?;
    require(&finish(run, pending)?, &[Unknown])?;
    run.form.log.command("thaw")?;
    run.verify(click(run, "Alpha")?)?;
    run.received(&["Nothing click", "Alpha click"])
}

/// A stall must not be taken for "nothing there", and nothing may land once it is over.
fn stalls_before_a_click_by_position(run: &mut Run) -> Result<()> {
    let position = run.look(json!({ "show": "both" }))?.position_of(r#"button "Count""#)?;
    let step = json!({ "do": "click", "target": position, "expect": "Count click 1" });
    run.form.log.command("freeze")?;
    require(run.act(step.clone())?.mentions(&["respond"])?, &[Refused])?;
    run.form.log.command("thaw")?;
    run.verify(step)?;
    run.received(&["Count click"])
}

fn kill_form(run: &mut Run) {
    run.form.process = None;
}

fn dies_in_mid_step(run: &mut Run) -> Result<()> {
    let pending = begin_waiting_in_vain(run, 1)?;
    kill_form(run);
    require(&finish(run, pending)?, &[Unknown])?;
    serves_another_form(run)
}

fn closes_in_mid_step(run: &mut Run) -> Result<()> {
    let pending = begin_waiting_in_vain(run, 1)?;
    // With a state folder of its own, it does not wait for the step to end.
    let stranger = Product::new(run.platform())?;
    stranger.run(&["window", "close", "--window", &run.window])?;
    run.form.log.wait_for("window", "close")?;
    require(&finish(run, pending)?, &[Unknown])?;
    ensure!(run.form.log.count("Count", "click")? == 0, "the batch went on");
    serves_another_form(run)
}

fn serves_another_form(run: &mut Run) -> Result<()> {
    let gone = run.window.clone();
    wait_until("the window to leave the list", || Ok(!run.ask("windows", json!({}))?.text.contains(&gone)))?;
    require(&run.act(click(run, "Count")?)?, &[Refused])?;
    run.form = run.second_form(&["--fields", "1"])?;
    run.window = run.form.title.clone();
    run.verify(click(run, "Submit")?)?;
    run.received(&["Submit click"])
}

/// Wherever in a step the end comes, the report agrees with what the form received.
fn dies_in_mid_batch(run: &mut Run) -> Result<()> {
    let set = |number| json!({ "do": "set", "target": "Field 1", "text": format!("v{number}"), "timeout": 2 });
    let steps: Vec<_> = (0..32).map(set).collect();
    let pending = run.server.begin("act", json!({ "window": run.window, "steps": steps }));
    wait_until("a few steps", || Ok(run.form.log.count("Field 1", "text")? > 4))?;
    kill_form(run);
    let reply = finish(run, pending)?;
    let events = run.form.log.all()?;
    for (number, (outcome, line)) in reply.steps().enumerate() {
        let received = events.iter().filter(|event| event.value == format!("v{number}")).count();
        let allowed = match outcome {
            Verified => 1..=1,
            Unknown => 0..=1,
            Refused => 0..=0,
            Already | Changed | Failed => anyhow::bail!("{line}"),
        };
        ensure!(allowed.contains(&received), "the form received it {received} times: {line}");
    }
    Ok(())
}
