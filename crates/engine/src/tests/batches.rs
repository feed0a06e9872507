use quiethand_table::Status;

use super::desk::DIALOG;
use super::*;

fn with_save_dialog() -> Rig {
    let rig = Rig::new();
    rig.world().on("Save", |world| {
        world.open_dialog("Save As", vec![element(Role::Edit, "File name"), element(Role::Button, "Store")])
    });
    rig.world().on("Store", |world| world.close(DIALOG));
    rig
}

#[test]
fn a_batch_follows_a_dialog_in_and_out() {
    let reply = with_save_dialog().act(json!([
        { "do": "click", "target": "Save", "expect": "Save As" },
        { "do": "set", "target": "File name", "text": "list.txt" },
        { "do": "click", "target": "Store", "check": { "exists": false } },
        { "do": "check", "target": "Gift wrap" },
    ]));
    assert_eq!((outcomes(&reply), reply.status), (vec!["verified"; 4], Status::Done));
}

#[test]
fn a_dialog_stops_a_batch_whose_next_step_is_not_in_it() {
    for next in [json!({ "do": "check", "target": "Gift wrap" }), json!({ "do": "key", "keys": "enter" }), click("5,5")]
    {
        let rig = with_save_dialog();
        let reply = rig.act(json!([click("Save"), next, click("Store")]));
        assert_eq!((outcomes(&reply), reply.status), (vec!["changed", "not_run", "not_run"], Status::Failed));
        assert_eq!(rig.world().received, ["Click Save"]);
    }
}

#[test]
fn the_report_has_a_line_for_each_step_and_then_the_state() {
    let reply = with_save_dialog().act(json!([
        { "do": "set", "target": "edit:Name", "text": "Alice" },
        { "do": "uncheck", "target": "Gift wrap" },
        click("Save"),
        { "do": "set", "target": "File nam", "text": "x" },
        click("Store"),
    ]));
    let expected = r#"✓ 1 set edit "Name": value is "Alice"
= 2 uncheck "Gift wrap": already not checked
→ 3 click "Save": dialog "Save As" opened
✗ 4 refused: no "File nam" in dialog "Save As"; nearest is [9] edit "File name"
(step 5 not run)
window 200 "Save As" order.exe 640x480 dialog of 100
[9] edit "File name"
[10] button "Store""#;
    assert_eq!((reply.text.as_str(), reply.status), (expected, Status::Refused));
}

#[test]
fn a_button_behind_a_modal_dialog_is_refused_by_name_and_number() {
    let rig = with_save_dialog();
    rig.act(json!([click("Save")]));
    rig.expect_refusal(click("Gift wrap"), "behind the modal dialog \"Save As\"");
    rig.expect_refusal(click("[2]"), "behind the modal dialog \"Save As\"");
}

#[test]
fn a_step_waits_a_moment_for_the_control_that_the_last_one_enables() {
    let rig = Rig::new();
    rig.world().on("Name", |world| world.after(150, |world| world.named("Ship").states = States::empty()));
    rig.act(json!([{ "do": "set", "target": "Name", "text": "Al" }, click("Ship")]));
    assert_eq!(rig.world().received[1..], ["Click Ship"]);
}

#[test]
fn a_batch_is_validated_whole_before_any_input() {
    let rig = Rig::new();
    for bad in [
        json!({ "do": "key", "keys": "ctrl+nope" }),
        json!({ "do": "click" }),
        json!({ "do": "click", "target": "Save", "txet": "x" }),
        json!({ "do": "click", "target": "Save", "text": "x" }),
        json!({ "do": "set", "target": "Name", "text": 5 }),
        json!({ "do": "click", "target": "Save", "timeout": -1 }),
        json!({ "do": "click", "target": "Save", "check": {} }),
        json!({ "do": "wait" }),
    ] {
        let failure = rig.try_call("act", json!({ "window": "Order", "steps": [click("Save"), bad] })).unwrap_err();
        assert_eq!(failure.status, Status::Usage, "{bad}");
    }
    assert!(rig.try_call("act", json!({ "window": "Order", "steps": vec![click("Save"); 33] })).is_err());
    assert_eq!(rig.world().received, [""; 0]);
}

#[test]
fn nothing_is_sent_after_a_cancellation() {
    let rig = Rig::new();
    let cancel = rig.client.cancel.clone();
    rig.world().on("Name", move |_| cancel.cancel());
    let reply = rig.act(json!([{ "do": "set", "target": "Name", "text": "Al" }, click("Save")]));
    assert_eq!(outcomes(&reply), ["verified", "refused"]);
    assert_eq!(rig.world().received.len(), 1);
}

#[test]
fn a_call_over_mcp_ends_within_fifty_seconds() {
    let rig = Rig::new();
    rig.world().after(100_000, |world| world.say("Done"));
    let reply = rig.act(json!([{ "do": "wait", "text": "Done", "timeout": 300 }, click("Save")]));
    assert_eq!(outcomes(&reply)[1], "not_run");
    assert!(rig.world().elapsed < Duration::from_secs(50));
}

#[test]
fn a_context_menu_is_opened_used_and_closed_again_on_a_miss() {
    let rig = Rig::new();
    rig.world().on("Save", |world| world.open_menu(vec![element(Role::MenuItem, "Rename")]));
    ["Rename", ""].iter().for_each(|name| rig.world().on(name, |world| world.close(DIALOG)));
    rig.expect(json!({ "do": "menu", "target": "Save", "path": "Rename", "expect": "Rename" }), "unknown", "not shown");
    rig.expect(json!({ "do": "menu", "target": "Save", "path": "Move" }), "refused", "that level has \"Rename\"");
    assert_eq!(rig.world().received, ["RightClick Save", "Click Rename", "RightClick Save", "DismissMenu "]);
}

#[test]
fn a_focus_that_was_taken_is_reported() {
    let rig = with_save_dialog();
    rig.world().stole_focus = true;
    let reply = rig.act(json!([click("Save")]));
    assert!(reply.text.lines().next().unwrap().ends_with("(foreground taken)"));
    assert_eq!(reply.json["steps"][0]["foreground_taken"], true);
}

#[test]
fn a_miss_that_leaves_its_menu_open_is_no_refusal() {
    let rig = Rig::new();
    rig.world().on("Save", |world| world.open_menu(vec![element(Role::MenuItem, "Rename")]));
    rig.expect(json!({ "do": "menu", "target": "Save", "path": "Move" }), "failed", "still open");
}

#[test]
fn a_read_that_hangs_at_the_end_of_a_call_is_cut_short() {
    let rig = Rig::new();
    let config = Config {
        backend: rig.desk.backend(),
        home: Home::at(rig.home.path()),
        read_only: false,
        allow_apps: None,
        trace: None,
    };
    let engine = Engine::new(config, Surroundings { clock: Arc::new(rig.desk.clone()), ..Surroundings::of_process() });
    let turn = crate::turn::Turn::new(&engine, &rig.client);
    rig.world().elapsed = Duration::from_secs(41);
    assert!(turn.deadline_after(Duration::from_secs(20)).remaining() < Duration::from_secs(9));
}

#[test]
fn copied_text_that_does_not_fit_says_how_to_get_it() {
    let rig = Rig::new();
    rig.world().named("Name").value = Some("x".repeat(30_000));
    rig.world().selection = 0..30_000;
    let reply = rig.act(json!([{ "do": "copy" }]));
    assert!(reply.text.len() < 16_000 && reply.text.contains("show=text"));
}

#[test]
fn the_read_that_ends_a_step_begins_the_next() {
    let rig = Rig::new();
    let reply = rig.act(json!(["A", "B", "C"].map(|text| json!({ "do": "set", "target": "Name", "text": text }))));
    assert_eq!((outcomes(&reply), rig.world().trees_read), (vec!["verified"; 3], 4));
}

#[test]
fn a_window_that_stirs_between_two_steps_is_read_again() {
    for delay in 0..=6 {
        let rig = Rig::new();
        rig.world().on("Name", move |world| world.after(delay, |world| world.named("Save").name = "Discard".into()));
        let reply = rig.act(json!([{ "do": "set", "target": "Name", "text": "Al" }, click("Save")]));
        assert_eq!(outcomes(&reply), ["verified", "refused"], "after {delay} ms");
    }
}
