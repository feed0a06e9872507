//! A browser around its page: its bars and tabs, its instances, and its DevTools port.

use std::fs;

use super::prelude::*;
use crate::{Fixture, Form};

const WITH_TABS: &[&str] = &["--page", "extras", "--tabs"];
const ADDRESS: &str = "Address and search bar";

pub const TASKS: &[Task] = &[
    task!(no_script_by_address_or_console).on("devtools").with(WITH_TABS),
    task!(no_script_by_address_or_console).on("chromium").with(WITH_TABS),
    task!(tabs_and_slow_navigation).on("devtools").with(WITH_TABS),
    task!(crashed_page_is_reloaded).on("devtools").with(WITH_TABS),
    task!(port_of_another_process_is_not_used).on("chromium"),
    task!(minimized_page_is_not_listed_as_current).on("chromium").fresh(),
    task!(minimized_page_is_used).on("devtools").fresh(),
    task!(restart_for_devtools).on("devtools"),
];

fn key(keys: &str) -> Value {
    json!({ "do": "key", "keys": keys })
}

fn set_address(text: &str) -> Value {
    json!({ "do": "set", "target": ADDRESS, "text": text })
}

fn no_script_by_address_or_console(run: &mut Run) -> Result<()> {
    for address in ["JavaScript:document.querySelector('button').click()", "data:text/html,a", "view-source:a"] {
        run.refuse(set_address(address), "script")?;
        run.refuse(json!({ "do": "paste", "target": ADDRESS, "text": address }), "script")?;
        require(run.call("launch", json!({ "app": address }))?.mentions(&["script"])?, &[Refused])?;
        let as_flag = json!({ "app": "chromium", "args": [format!("--app={address}")] });
        require(run.call("launch", as_flag)?.mentions(&["script"])?, &[Refused])?;
    }
    let by_real_input = json!({ "steps": [set_address("javascript:0")], "mode": "foreground" });
    require(run.call("act", by_real_input)?.mentions(&["script"])?, &[Refused])?;
    run.verify(set_address("javascript"))?;
    run.refuse(json!({ "do": "type", "target": ADDRESS, "text": ":0" }), "script")?;
    run.refuse(with(key("f12"), json!({ "target": ADDRESS })), "console")?;
    run.verify(with(key(":"), json!({ "target": ADDRESS, "check": { "value": "javascript:" } })))?;
    run.refuse(key("enter"), "script")?;
    run.verify(json!([
        set_address("about:version"),
        with(key("enter"), json!({ "expect": "Executable Path", "timeout": 20 }))
    ]))
    .map(drop)
}

fn tabs_and_slow_navigation(run: &mut Run) -> Result<()> {
    run.window = run.listing()?.window_id("")?;
    let opened = json!({ "target": "button:Twin", "exists": true });
    run.verify(json!({ "do": "click", "target": "Aside", "check": opened, "timeout": 20 }))?;
    // Both tabs have one title.
    run.listing()?.omits(&["Warn"])?;
    run.verify(with(key("ctrl+w"), json!({ "expect": "Warn" })))?;
    run.verify(click(run, "Shadowed")?)?;
    run.received(&["Shadowed click"])?;
    run.verify(json!({ "do": "click", "target": "Slowly", "expect": "Arrived", "timeout": 20 }))?;
    run.verify(json!({ "do": "click", "target": "button:Back", "expect": "Warn" })).map(drop)
}

fn crashed_page_is_reloaded(run: &mut Run) -> Result<()> {
    run.window = run.listing()?.window_id("")?;
    run.verify(json!([
        set_address("chrome://kill"),
        with(key("enter"), json!({ "expect": "Error code", "timeout": 20 }))
    ]))?;
    run.listing()?.mentions(&["crashed"])?.omits(&["Shadowed"])?;
    run.act_for(with(key("f5"), json!({ "timeout": 10 })), &[Changed])?;
    wait_until("the page to load again", || Ok(run.form.log.count("window", "ready")? == 2))?;
    run.verify(click(run, "Shadowed")?)?;
    run.form.log.wait_for("Shadowed", "click").map(drop)
}

/// The other browser's window has the same title, place and size.
fn port_of_another_process_is_not_used(run: &mut Run) -> Result<()> {
    run.window = run.listing()?.window_id("")?;
    let (with_port, mut other) = (Fixture::named("devtools")?, Form::planned()?);
    other.title.clone_from(&run.form.title);
    let mut other = with_port.start_by(&with_port.command_line(&other, &[]), other)?;
    wait_until("the other to come forward", || Ok(!run.desk.disturbance()?.lasting.is_empty()))?;
    run.desk.cover()?;
    run.verify(click(run, "Count")?)?;
    ensure!(other.log.take()?.is_empty(), "the other browser got the click");
    run.received(&["Count click"])
}

fn minimize(run: &mut Run) -> Result<()> {
    require(&run.call("window", json!({ "action": "minimize" }))?, &[Verified])?;
    run.form.log.command("relabel")
}

fn minimized_page_is_not_listed_as_current(run: &mut Run) -> Result<()> {
    minimize(run)?;
    run.call("look", json!({ "show": "elements" }))?.mentions(&["out of date", "restore"])?.omits(&["Alpha"]).map(drop)
}

fn minimized_page_is_used(run: &mut Run) -> Result<()> {
    minimize(run)?;
    run.verify(click(run, "Omega")?)?;
    run.look(json!({ "show": "image" }))?.picture()?.canvas()?;
    run.received(&["Omega click"])
}

/// The form's browser has another profile, and so is left alone.
fn restart_for_devtools(run: &mut Run) -> Result<()> {
    let page = run.product.home().join("shop.html");
    fs::write(&page, "<title>Shop</title><button onclick='this.after(`Trusted ${event.isTrusted}`)'>Try</button>")?;
    let profile = run.product.home().join("profile");
    let offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"];
    let mut args = [&offline[..], &["--no-sandbox", "--test-type", "--no-first-run", "--disable-gpu"]].concat();
    let own = [format!("--user-data-dir={}", profile.display()), page.display().to_string()];
    args.extend(own.iter().map(String::as_str));
    let launch = json!({ "app": "chromium", "args": args, "restart": true });
    run.launch(launch.clone())?.omits(&["DevTools"])?;
    // The next browser overwrites that mark a few seconds after its start.
    let has_ended_well = move || {
        Ok(fs::read_to_string(profile.join("Default/Preferences"))
            .is_ok_and(|it| it.contains(r#""exit_type":"Normal""#)))
    };
    let closing = std::thread::spawn(move || wait_until("the browser to be closed politely", has_ended_well));
    run.launch(with(launch, json!({ "devtools": true })))?.mentions(&["other local programs"])?;
    closing.join().expect("a wait does not panic")?;
    run.act(json!({ "do": "wait", "target": "button:Try", "timeout": 30 }))?;
    run.listing()?.mentions(&[r#"button "Reload""#, r#"button "Try""#])?;
    run.verify(json!({ "do": "click", "target": "Try", "expect": "Trusted true" }))?;
    run.received(&[])
}
