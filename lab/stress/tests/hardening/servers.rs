//! Our own process loses its client, is killed, or has a rival.

use quiethand_stress::*;

cases! {
    client_disconnects_in_mid_batch: gtk3 win32;
    killed_holding_the_lock_and_the_shield: gtk3 win32;
    killed_in_mid_drag: gtk3;
    killed_with_borrowed_keys: gtk3;
    two_servers_on_one_window: gtk3 win32;
}

fn client_disconnects_in_mid_batch(run: &mut Run) -> Result<()> {
    begin_waiting_in_vain(run, 30)?;
    let next = run.product.serve(&[])?;
    let status = std::mem::replace(&mut run.server, next).disconnect();
    ensure!(status.success(), "the server ended with {status}");
    leaves_nothing_behind(run)
}

fn killed_holding_the_lock_and_the_shield(run: &mut Run) -> Result<()> {
    begin_waiting_in_vain(run, 30)?;
    if !run.platform().is_wine() {
        wait_until("the shield's pin", || run.desk.x11()?.is_cover_pinned())?;
    }
    kill(run.server.pid())?;
    run.restart(&[])?;
    leaves_nothing_behind(run)
}

/// The lock is free, the person's window is in its own layer, and the rest of the batch was not sent.
fn leaves_nothing_behind(run: &mut Run) -> Result<()> {
    wait_until("the pin to go", || Ok(!run.desk.x11()?.is_cover_pinned()?))?;
    run.verify(click(run, "Alpha")?)?;
    run.received(&["Nothing click", "Alpha click"])
}

fn killed_in_mid_drag(run: &mut Run) -> Result<()> {
    let canvas = run.look(json!({ "show": "image" }))?.picture()?.canvas()?;
    let drag = json!({ "do": "drag", "target": canvas.at(30, 40), "to": canvas.at(150, 80), "timeout": 5 });
    run.server.begin("act", json!({ "window": run.window, "mode": "foreground", "steps": vec![drag; 32] }));
    kill_while(run.server.pid(), "a button to be down", || run.desk.x11()?.is_anything_held_down())?;
    gives_the_desk_back(run)?;
    // The lock on the foreground is free too.
    run.uses_real_input = true;
    require(&run.call("act", json!({ "mode": "foreground", "steps": [click(run, "Alpha")?] }))?, &[Verified])
}

fn killed_with_borrowed_keys(run: &mut Run) -> Result<()> {
    let in_use = run.desk.x11()?.keys_in_use()?;
    let step = json!({ "do": "type", "target": "Notes", "text": mixed_text(2_000) });
    run.server.begin("act", json!({ "window": run.window, "mode": "foreground", "steps": [step] }));
    kill_while(run.server.pid(), "keys to be borrowed", || Ok(run.desk.x11()?.keys_in_use()? > in_use))?;
    wait_until("the keys to be given back", || Ok(run.desk.x11()?.keys_in_use()? == in_use))?;
    gives_the_desk_back(run)
}

fn gives_the_desk_back(run: &mut Run) -> Result<()> {
    wait_until("every key and button to be up", || Ok(!run.desk.x11()?.is_anything_held_down()?))?;
    wait_until("the cursor and the front window to be back", || Ok(run.desk.disturbance()?.lasting.is_empty()))?;
    run.desk.cover()?;
    run.restart(&[])
}

fn two_servers_on_one_window(run: &mut Run) -> Result<()> {
    let mut rival = run.product.serve(&[])?;
    let mut race = |run: &mut Run, ours: Value, theirs: Value| -> Result<_> {
        let pending = rival.begin("act", json!({ "window": run.window, "steps": theirs }));
        Ok((run.act(ours)?, rival.finish(pending)?))
    };

    // One clicks in vain while the other changes the window all the time.
    let counts: Vec<_> =
        (1..=8).map(|n| json!({ "do": "click", "target": "Count", "expect": format!("Count click {n}") })).collect();
    let (idle, busy) = race(run, json!({ "do": "click", "target": "Nothing" }), counts.into())?;
    require(&idle, &[Unknown])?;
    require(&busy, &[Verified; 8])?;
    ensure!(run.events()?.len() == 9, "a click is missing or doubled");

    // Both want the same, and only one of them brings it about.
    for (kind, state) in [("check", "true"), ("uncheck", "false")] {
        let steps = json!([{ "do": kind, "target": "Gift wrap" }]);
        let (ours, theirs) = race(run, steps.clone(), steps)?;
        let outcomes = [ours.outcomes(), theirs.outcomes()].concat();
        ensure!(matches!(outcomes[..], [Verified, Already] | [Already, Verified]), "the outcomes are {outcomes:?}");
        run.received(&[&format!("Gift wrap check {state}")])?;
    }
    Ok(())
}
