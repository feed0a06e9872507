//! What can go wrong only with X11 and AT-SPI.

use std::fs;

use super::prelude::*;

pub const TASKS: &[Task] = &[
    task!(key_in_a_dialog_of_an_ended_call).only(Platform::Linux),
    task!(new_dialog_takes_input_after_the_call).only(Platform::Linux),
    task!(window_that_inherits_an_id).only(Platform::Linux).without_form(),
    task!(web_form_without_devtools).only(Platform::Linux).without_form(),
    task!(private_display_ends_and_returns).only(Platform::Linux).without_form(),
];

/// GTK 3 deadlocks here unless the connection that opened the dialog is kept open.
fn key_in_a_dialog_of_an_ended_call(run: &mut Run) -> Result<()> {
    let (title, answered) = (run.form.title.clone(), run.status("Rename item", "answer")?);
    run.shell(&["click", "--window", &title, "--target", "Rename", "--expect", "New name"], 0)?;
    run.shell(&["key", "--window", &title, "--target", "New name", "--keys", "escape", "--expect", &answered], 0)?;
    run.received(&["Rename click", "Rename item open", "Rename item answer Cancel"])
}

/// During a call it is marked as taking none, which must end with the call and with a killed server.
fn new_dialog_takes_input_after_the_call(run: &mut Run) -> Result<()> {
    let takes_input =
        |run: &Run| anyhow::Ok(run.desk.x11()?.placement("Rename item")?.map(|dialog| dialog.takes_input));
    let open = json!({ "do": "click", "target": "Rename", "expect": "New name" });
    run.verify(open.clone())?;
    anyhow::ensure!(takes_input(run)? == Some(true), "the dialog is left without input");
    run.verify(json!({ "do": "click", "target": "Cancel", "check": { "exists": false } }))?;

    let mut server = run.product.serve(&[])?;
    server.begin("act", json!({ "window": run.form.title, "steps": [open, { "do": "wait", "text": "Never" }] }));
    wait_until("the dialog to be marked", || Ok(takes_input(run)? == Some(false)))?;
    drop(server);
    wait_until("the dialog to take input", || Ok(takes_input(run)? == Some(true)))
}

/// X gives the ids of a program that has ended to the next one.
fn window_that_inherits_an_id(run: &mut Run) -> Result<()> {
    for _ in 0..3 {
        let form = run.second_form(&[])?;
        run.call("look", json!({ "window": form.title }))?.mentions(&[r#"button "Count""#])?;
        let title = form.title.clone();
        drop(form);
        wait_until("the form to go", || Ok(run.desk.x11()?.placement(&title)?.is_none()))?;
    }
    Ok(())
}

/// The page shows its result in its title, which the X server has from the browser itself.
const PAGE: &str = r#"<meta charset=utf-8><title>Web form</title>
<label>Person <input id=person></label> <label><input type=checkbox id=gift>Gift</label>
<label>Size <select id=size><option>Small<option>Large</select></label>
<button onclick="document.title = [person.value, gift.checked, size.value].join('/')">Finish</button>"#;

fn web_form_without_devtools(run: &mut Run) -> Result<()> {
    let page = run.product.home().join("form.html");
    fs::write(&page, PAGE)?;
    let offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"];
    let plain = ["--no-sandbox", "--no-first-run", "--disable-gpu", "--window-size=800,600", &page.to_string_lossy()];
    run.launch(json!({ "app": "chromium", "args": ([offline.as_slice(), &plain].concat()) }))?;
    run.act(json!({ "do": "wait", "target": "button:Finish", "timeout": 30 }))?;
    run.verify(json!([
        { "do": "set", "target": "edit:Person", "text": "Zoë 牛奶" },
        { "do": "check", "target": "Gift" },
        { "do": "select", "target": "combobox:Size", "option": "Large" },
        { "do": "click", "target": "Finish", "expect": "/true/Large" },
    ]))?;
    // Chromium passes a page's title on to its window a moment later.
    wait_until("the page to get the form", || Ok(run.desk.x11()?.placement("Zoë 牛奶/true/Large")?.is_some()))
}

/// One server sees a display and its buses go, and others come in their place.
fn private_display_ends_and_returns(run: &mut Run) -> Result<()> {
    let record = run.product.own_folder().join("private-display/display.json");
    run.launch_form(&[], true)?;
    run.verify(click(run, "Count")?)?;
    let first: Value = serde_json::from_slice(&fs::read(record)?)?;
    let socket =
        format!("/tmp/.X11-unix/X{}", first["display"].as_str().context("no display")?.trim_start_matches(':'));
    run.quit_launched()?;
    run.ask("windows", json!({}))?;
    wait_until("the private display to end", || Ok(!fs::exists(&socket)?))?;

    run.form = crate::Form::planned()?;
    run.launch_form(&[], true)?;
    run.verify(click(run, "Count")?)?;
    run.received(&["Count click"])
}
