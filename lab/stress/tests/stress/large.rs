//! Much text.

use quiethand_stress::*;

cases! {
    ten_megabyte_value: gtk3 qt;
    two_thousand_mixed_characters_by_real_keys: gtk3 win32;
}

fn ten_megabyte_value(run: &mut Run) -> Result<()> {
    let text = format!("{:.<997} é\n", "A line").repeat(10_000) + "The end";
    let set = |text: &str| json!({ "do": "set", "target": "Notes", "text": text, "timeout": 30 });
    run.verify(set(&text))?;
    ensure!(run.events()?.pop().is_some_and(|event| event.value == text), "the form has another text");
    // The form lays its text out for a while, and may not answer meanwhile.
    wait_until("the form to answer", || Ok(!run.call("look", json!({ "show": "elements" }))?.is_error))?;
    run.look(json!({ "show": "text", "within": "Notes" }))?.mentions(&["A line", "from"])?;
    run.act_for(set(&text), &[Already])?;
    // Only the last character differs.
    let nearly = json!({ "target": "Notes", "value": text.replace("The end", "The enD") });
    let outcomes = run.act(json!({ "do": "wait", "check": nearly, "timeout": 0 }))?.outcomes();
    ensure!(matches!(outcomes[..], [Unknown | Failed]), "another text is {outcomes:?}");
    run.verify(json!({ "do": "type", "target": "Notes", "text": "!", "timeout": 30 }))?;
    ensure!(run.events()?.pop().is_some_and(|event| event.value == text + "!"), "the form has another text");
    Ok(())
}

fn two_thousand_mixed_characters_by_real_keys(run: &mut Run) -> Result<()> {
    // A real Tab would leave the field.
    let text = mixed_text(2_000).replace('\t', "→");
    run.uses_real_input = true;
    // In parts, so that each fits a call's time on a busy machine.
    for part in text.chars().collect::<Vec<_>>().chunks(500) {
        let step = json!({ "do": "type", "target": "Notes", "text": String::from_iter(part), "timeout": 30 });
        let reply = run.server.call("act", json!({ "window": run.window, "mode": "foreground", "steps": [step] }))?;
        // The window manager reloads the keyboard map for every borrowed key, and may be seconds behind.
        wait_until("the front window to be back", || Ok(run.desk.disturbance()?.lasting.is_empty()))?;
        require(&reply, &[Verified])?;
    }
    run.received(&[&format!("Notes text {text}")])
}
