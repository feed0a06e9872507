use quiethand_model::{Delivery, ErrorKind, WindowId};

use super::*;

fn arrange(rig: &Rig, mut arguments: Value) -> Reply {
    arguments["window"] = json!("100");
    rig.call("window", arguments)
}

#[test]
fn an_arrangement_is_read_back() {
    let rig = Rig::new();
    for (arguments, outcome) in [
        (json!({ "action": "minimize" }), "verified"),
        (json!({ "action": "minimize" }), "already"),
        (json!({ "action": "move", "x": -900 }), "verified"),
        (json!({ "action": "resize", "width": 10 }), "failed"),
        (json!({ "action": "close" }), "unknown"),
    ] {
        assert_eq!(outcomes(&arrange(&rig, arguments)), [outcome]);
    }
}

#[test]
fn a_save_prompt_is_reported_and_never_answered() {
    let rig = Rig::new();
    rig.world().on("Close", |world| world.open_dialog("Save changes?", vec![element(Role::Button, "No")]));
    let reply = arrange(&rig, json!({ "action": "close" }));
    assert!(outcomes(&reply) == ["changed"] && reply.text.contains("button \"No\""), "{}", reply.text);
    assert_eq!(outcomes(&arrange(&rig, json!({ "action": "close" }))), ["refused"]);
    assert_eq!(rig.world().received, ["Close"]);
}

#[test]
fn a_running_application_is_not_started_again() {
    let rig = Rig::new();
    assert_eq!(outcomes(&rig.call("launch", json!({ "app": "Order" }))), ["already"]);
    assert_eq!(rig.world().received, [""; 0]);
}

#[test]
fn a_launch_is_bound_to_its_own_window_and_not_to_one_that_opens_meanwhile() {
    let rig = Rig::new();
    let open = |id, pid| {
        move |world: &mut World| {
            let window = world.open(WindowId(id), "New", vec![element(Role::Button, "Go")]);
            (window.pid, window.process) = (pid, format!("{pid}.exe"));
        }
    };
    rig.world().after(100, open(300, 99));
    rig.world().after(900, open(400, desk::PID + 1));
    let reply = rig.call("launch", json!({ "app": "stub" }));
    assert_eq!((outcomes(&reply), &reply.json["window"]["id"]), (vec!["verified"], &json!(400)));
    let again = rig.call("launch", json!({ "app": "stub" }));
    assert_eq!((outcomes(&again), &again.json["window"]["id"]), (vec!["changed"], &json!(400)));
    rig.world().close(WindowId(400));
    assert_eq!(outcomes(&rig.call("launch", json!({ "app": "silent" }))), ["unknown"]);
}

#[test]
fn a_restart_that_closed_the_application_is_no_refusal() {
    let rig = Rig::new();
    rig.world().on("Close", |world| world.close(MAIN));
    rig.world().delivery = Some(Delivery::NotSent(ErrorKind::System.because("no memory")));
    let reply = rig.call("launch", json!({ "app": "Order", "restart": true }));
    assert!(outcomes(&reply) == ["failed"] && reply.text.contains("closed, but not started"), "{}", reply.text);
}

#[test]
fn a_frozen_application_is_not_asked_to_restart() {
    let rig = Rig::new();
    rig.world().frozen = true;
    assert_eq!(outcomes(&rig.call("launch", json!({ "app": "Order", "restart": true }))), ["refused"]);
    assert_eq!(rig.world().received, [""; 0]);
}

#[test]
fn a_window_that_keeps_its_maximized_size_is_not_restored() {
    let rig = Rig::new();
    rig.world().windows[0].maximized = true;
    rig.world().on("Restore", |world| world.windows[0].maximized = false);
    assert_eq!(outcomes(&arrange(&rig, json!({ "action": "restore" }))), ["failed"]);
}

#[test]
fn a_title_alone_does_not_verify_a_launch_and_its_window_is_left_alone() {
    let rig = Rig::new();
    rig.world().after(100, |world| {
        let window = world.open(WindowId(300), "Re: budget", vec![element(Role::Button, "Reply")]);
        (window.pid, window.process) = (99, "mail.exe".into());
    });
    assert_eq!(outcomes(&rig.call("launch", json!({ "app": "sheets", "args": ["budget.ods"] }))), ["changed"]);
    assert_eq!(rig.world().received, ["start"]);
}

#[test]
fn a_launch_tells_of_the_foreground_that_a_doubtful_window_took() {
    for front in [false, true] {
        let rig = Rig::new();
        rig.world().after(100, move |world| {
            let window = world.open(WindowId(300), "budget", vec![element(Role::Button, "Sum")]);
            (window.pid, window.process, window.front) = (99, "other.exe".into(), front);
        });
        let reply = rig.call("launch", json!({ "app": "sheets", "args": ["budget.ods"] }));
        assert_eq!(reply.text.contains("foreground taken"), front, "{}", reply.text);
    }
}

#[test]
fn a_running_program_that_is_handed_a_url_does_not_keep_the_foreground() {
    let rig = Rig::new();
    rig.world().after(100, |world| (world.windows[0].front, world.stole_focus) = (true, true));
    let reply = rig.call("launch", json!({ "app": "order:17" }));
    assert!(reply.text.contains("foreground taken"), "{}", reply.text);
}

#[test]
fn an_application_that_closes_to_the_tray_has_not_quit() {
    let rig = Rig::new();
    rig.world().in_tray = true;
    rig.world().on("Close", |world| world.close(MAIN));
    let reply = arrange(&rig, json!({ "action": "quit" }));
    assert!(outcomes(&reply) == ["unknown"] && reply.text.contains("is running"), "{}", reply.text);
}

#[test]
fn the_window_last_used_is_not_one_that_has_inherited_its_id() {
    let rig = Rig::new();
    rig.look(json!({}));
    rig.world().windows[0].pid += 1;
    let reply = rig.call("act", json!({ "steps": [click("Save")] }));
    assert!(outcomes(&reply) == ["refused"] && reply.text.contains("has closed"), "{}", reply.text);
}
