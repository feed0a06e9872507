//! No false ✓, and nothing sent twice.

use std::time::Duration;

use super::prelude::*;

pub const TASKS: &[Task] = &[
    task!(unstated_effect),
    task!(button_that_does_nothing),
    task!(late_effect),
    task!(stalling_button),
    task!(wait_for_text).per_platform(),
    task!(expectation_that_already_holds).per_platform(),
    task!(invalid_batch_sends_nothing).per_platform(),
    task!(cancelled_batch).per_platform(),
    task!(nothing_beside_a_clock),
    task!(relabelled_button),
    task!(frozen_application),
];

fn unstated_effect(run: &mut Run) -> Result<()> {
    let status = run.status("Count", "click")?;
    run.act_for(json!({ "do": "click", "target": "Count", "timeout": 5 }), &[Changed])?.mentions(&[&status])?;
    run.received(&["Count click"])
}

fn button_that_does_nothing(run: &mut Run) -> Result<()> {
    run.act_for(json!([{ "do": "click", "target": "Nothing", "timeout": 0.5 }, click(run, "Count")?]), &[Unknown])?;
    run.received(&["Nothing click"])
}

fn nothing_beside_a_clock(run: &mut Run) -> Result<()> {
    let earlier = run.form.log.count("Nothing", "click")?;
    run.form.log.command("clock")?;
    run.listing()?;
    let unstated = run.act(json!({ "do": "click", "target": "Nothing" }))?.outcomes();
    ensure!(matches!(unstated[..], [Unknown | Changed]), "a click that did nothing is {unstated:?}");
    // A tick can end the step while GTK 4 still animates the press, and it takes no second one meanwhile.
    crate::wait_until("the first click", || Ok(run.form.log.count("Nothing", "click")? > earlier))?;
    run.act_for(json!({ "do": "click", "target": "Nothing", "expect": "Saved", "timeout": 0.5 }), &[Unknown])?;
    run.received(&["Nothing click", "Nothing click"])
}

fn late_effect(run: &mut Run) -> Result<()> {
    let reply = run.verify(json!({ "do": "click", "target": "Late", "expect": run.status("Late", "done")? }))?;
    ensure!(reply.took >= Duration::from_millis(750), "✓ came before the effect");
    run.received(&["Late click", "Late done"])
}

/// The call that presses it times out or fails, though the press has landed.
fn stalling_button(run: &mut Run) -> Result<()> {
    run.verify(json!({ "do": "click", "target": "Stall", "expect": run.status("Stall", "done")?, "timeout": 10 }))?;
    run.received(&["Stall click", "Stall done"])
}

fn wait_for_text(run: &mut Run) -> Result<()> {
    let (clicked, done) = (run.status("Late", "click")?, run.status("Late", "done")?);
    run.verify(click(run, "Late")?)?;
    let waits =
        run.act(json!([{ "do": "wait", "text": done }, { "do": "wait", "text": clicked, "gone": true }]))?.outcomes();
    ensure!(matches!(waits[..], [Verified | Already, Verified | Already]), "the waits are {waits:?}");
    run.received(&["Late click", "Late done"])?;
    let never = run.act(json!({ "do": "wait", "text": "Never shown", "timeout": 0.2 }))?.outcomes();
    ensure!(matches!(never[..], [Unknown | Failed]), "a wait in vain is {never:?}");
    Ok(())
}

fn expectation_that_already_holds(run: &mut Run) -> Result<()> {
    run.refuse(json!({ "do": "click", "target": "Nothing", "expect": "General page" }), "prove nothing")?;
    run.refuse(
        json!({ "do": "click", "target": "Nothing", "check": { "target": "Count", "exists": true } }),
        "prove nothing",
    )
    .map(drop)
}

fn invalid_batch_sends_nothing(run: &mut Run) -> Result<()> {
    let first = click(run, "Count")?;
    for second in
        [json!({ "do": "key", "keys": "ctrl+nosuchkey" }), json!({ "do": "set", "target": "Name", "txt": "a" })]
    {
        run.ask_in_vain("act", json!({ "steps": [first, second] }))?;
    }
    run.ask_in_vain("act", json!({ "steps": [first], "mod": "background" }))?;
    run.ask_in_vain("act", json!({ "steps": vec![first; 33] })).map(drop)
}

fn cancelled_batch(run: &mut Run) -> Result<()> {
    let (clicks, done) = (run.form.log.count("Late", "click")?, run.status("Late", "done")?);
    let steps = json!([{ "do": "click", "target": "Late", "expect": done }, click(run, "Count")?]);
    let pending = run.server.begin("act", json!({ "window": run.window, "steps": steps }));
    wait_until("the first click", || Ok(run.form.log.count("Late", "click")? > clicks))?;
    run.server.cancel(pending);
    run.act(json!({ "do": "wait", "text": done }))?;
    run.verify(click(run, "Alpha")?)?;
    run.received(&["Late click", "Late done", "Alpha click"])
}

fn relabelled_button(run: &mut Run) -> Result<()> {
    let number = run.listing()?.number_of(r#"button "Alpha""#)?;
    run.form.log.command("relabel")?;
    run.form.log.take()?;
    // Chromium publishes a change a moment after its page has made it.
    run.ask("act", json!({ "steps": [{ "do": "wait", "text": "Omega" }], "then": "none" }))?;
    run.refuse(json!({ "do": "click", "target": number }), &number)?;
    run.refuse(json!({ "do": "click", "target": "Alpha" }), "Alpha").map(drop)
}

fn frozen_application(run: &mut Run) -> Result<()> {
    let mut other = run.second_form(&["--fields", "1"])?;
    run.listing()?;
    run.form.log.command("freeze")?;
    let reply = run.act(with(click(run, "Count")?, json!({ "timeout": 0.5 })))?;
    if reply.outcomes() == [Unknown] {
        run.form.log.command("thaw")?;
        run.received(&["Count click"])?;
        return require(&reply, &[Verified]);
    }
    ensure!(reply.is_error && reply.outcomes().iter().all(|it| *it == Refused), "the click was not refused");
    reply.mentions(&["respond"])?;
    ensure!(reply.took < Duration::from_secs(2), "the answer took {:?}", reply.took);

    run.ask("windows", json!({}))?.mentions(&[&run.form.title, &other.title])?;
    let step = json!({ "do": "click", "target": "Submit", "expect": "Submit click 1" });
    require(&run.call("act", json!({ "window": other.title, "steps": [step] }))?, &[Verified])?;
    ensure!(other.log.take()?.len() == 1, "the other form did not get its one click");

    run.form.log.command("thaw")?;
    run.received(&[])?;
    run.verify(click(run, "Alpha")?)?;
    run.received(&["Alpha click"])
}
