use quiethand_model::{Delivery, Element, ErrorKind, Rect, WindowId};

use super::*;

fn with_button(label: &str) -> Rig {
    let rig = Rig::new();
    rig.world().named("Save").name = label.into();
    rig
}

fn without_background_route() -> Rig {
    let rig = Rig::new();
    rig.world().delivery = Some(Delivery::NotSent(ErrorKind::Unsupported.because("no quiet route")));
    rig
}

fn in_mode(rig: &Rig, mode: &str, step: Value) -> Reply {
    rig.call("act", json!({ "window": "Order", "mode": mode, "steps": [step], "then": "none" }))
}

#[test]
fn a_password_field_is_refused_by_every_route_and_never_shown() {
    let rig = Rig::new();
    rig.world().named("Name").states = States::empty();
    rig.expect(json!({ "do": "key", "keys": "a" }), "refused", "password");
    rig.world().named("PIN").states.insert(States::FOCUSED);
    for step in [
        json!({ "do": "set", "target": "PIN", "text": "1" }),
        json!({ "do": "type", "target": "5,95", "text": "1" }),
        json!({ "do": "type", "text": "1" }),
        json!({ "do": "paste", "text": "1" }),
        json!({ "do": "key", "keys": "a" }),
        json!({ "do": "copy" }),
        json!({ "do": "select_text", "target": "PIN" }),
        json!({ "do": "wait", "check": { "target": "PIN", "contains": "h" } }),
    ] {
        rig.expect_refusal(step, "password");
    }
    rig.expect(json!({ "do": "wait", "text": "hunter2", "timeout": 0 }), "failed", "not shown");
    for look in
        [json!({}), json!({ "show": "text" }), json!({ "within": "PIN", "show": "text" }), json!({ "query": "hunter" })]
    {
        assert!(!rig.look(look).contains(SECRET));
    }
}

#[test]
fn a_field_labelled_as_a_password_is_one() {
    let rig = Rig::new();
    *rig.world().named("PIN") = Element { value: Some(SECRET.into()), ..element(Role::Edit, "New password:") };
    assert!(rig.look(json!({})).contains("edit \"New password:\" password\n"));
}

#[test]
fn a_blocked_window_shows_neither_title_nor_content() {
    let rig = Rig::new();
    rig.world().open(WindowId(300), "Bank vault", vec![element(Role::Button, "Reveal")]).process = "KeePass.exe".into();
    rig.world().open(WindowId(400), "Approve?", vec![element(Role::Button, "Yes")]).pid = 1_000;
    let listings = [rig.call("windows", json!({})), rig.call("look", json!({ "window": "screen" }))];
    for listing in listings.map(|reply| format!("{} {}", reply.text, reply.json)) {
        assert!(listing.contains("KeePass") && !listing.contains("vault") && !listing.contains("Approve"), "{listing}");
    }
    for (window, show) in [("300", "auto"), ("keepass", "image"), ("400", "ocr")] {
        assert!(
            rig.try_call("look", json!({ "window": window, "show": show }))
                .unwrap_err()
                .message
                .contains("policy blocks")
        );
    }
    assert_eq!(outcomes(&rig.call("act", json!({ "window": "400", "steps": [click("Yes")] }))), ["refused"]);
    assert_eq!(outcomes(&rig.call("launch", json!({ "app": "KeePass.exe", "args": ["x"] }))), ["refused"]);
    assert_eq!(rig.world().received, [""; 0]);
}

#[test]
fn a_named_policy_that_is_missing_refuses_everything() {
    let rig = Rig::new();
    std::fs::write(rig.home.path().join("config.toml"), "[desktop]\npolicy = 'mine.toml'").unwrap();
    for tool in ["windows", "look", "clipboard", "notifications"] {
        assert!(rig.try_call(tool, json!({})).unwrap_err().message.contains("mine.toml"), "{tool}");
    }
    rig.expect_refusal(click("Save"), "mine.toml");
}

#[test]
fn read_only_and_allowed_applications_hold_for_every_tool() {
    let calls = [
        ("act", json!({ "window": "100", "steps": [click("Save")] })),
        ("window", json!({ "window": "100", "action": "close" })),
        ("launch", json!({ "app": "calc" })),
        ("launch", json!({ "app": "notepad", "args": ["x"] })),
        ("clipboard", json!({ "text": "x" })),
    ];
    let mut rig = Rig::new();
    let limits: [fn(&mut Config); 2] =
        [|config| config.read_only = true, |config| config.allow_apps = "NOTE*".parse().ok()];
    for limit in limits {
        rig.restart(limit);
        for (tool, arguments) in &calls {
            assert_eq!(outcomes(&rig.call(tool, arguments.clone())), ["refused"], "{tool}");
        }
    }
    assert!(rig.try_call("look", json!({ "window": "100" })).is_err());
    assert!(!rig.call("windows", json!({})).text.contains("order"));
    assert_eq!(rig.world().received, [""; 0]);
}

#[test]
fn a_store_application_is_allowed_by_its_id() {
    let mut rig = Rig::new();
    rig.restart(|config| config.allow_apps = "*calculator*".parse().ok());
    assert!(rig.call("launch", json!({ "app": "Maker.Paint_1!App" })).text.contains("Maker.Paint_1!App\" is outside"));
    assert_eq!(rig.world().received, [""; 0]);
    rig.call("launch", json!({ "app": "Maker.Calculator_1!App" }));
    assert_eq!(rig.world().received, ["start"]);
}

#[test]
fn a_destructive_click_needs_confirm_by_name_number_and_position() {
    let rig = with_button("Delete permanently");
    rig.look(json!({}));
    for target in ["Delete permanently", "[5]", "50,135"] {
        rig.expect_refusal(click(target), "confirm: true");
    }
    rig.step(json!({ "do": "click", "target": "[5]", "confirm": true }));
    assert_eq!(rig.world().received.len(), 1);
}

#[test]
fn an_accord_is_good_once_and_for_one_control() {
    let rig = with_button("Pay now");
    rig.world().trees.get_mut(&MAIN).unwrap().push(element(Role::Button, "Publish"));
    let (_, refusal) = rig.step(json!({ "do": "click", "target": "Pay now", "confirm": true }));
    let token = refusal.rsplit('"').nth(1).unwrap();
    let agreed = |target| json!({ "do": "click", "target": target, "confirm": true, "accord": token });
    rig.expect_refusal(agreed("Publish"), "accord");
    rig.step(agreed("Pay now"));
    rig.expect_refusal(agreed("Pay now"), "accord");
    assert_eq!(rig.world().received, ["Click Pay now"]);
}

#[test]
fn the_person_is_asked_directly_where_the_client_can() {
    let mut rig = with_button("Pay now");
    rig.client.answer = Answer::Declined;
    rig.expect_refusal(json!({ "do": "click", "target": "Pay now", "confirm": true }), "did not agree");
    rig.client.answer = Answer::Accepted;
    rig.step(click("Pay now"));
    assert_eq!(rig.world().received, ["Click Pay now"]);
}

#[test]
fn enter_and_a_typed_line_break_count_as_the_default_button() {
    let rig = with_button("Pay now");
    rig.world().named("Pay now").states.insert(States::DEFAULT);
    rig.expect_refusal(json!({ "do": "key", "keys": "enter" }), "Pay now");
    rig.expect_refusal(json!({ "do": "type", "target": "Name", "text": "Al\n" }), "Pay now");
}

#[test]
fn a_painted_label_is_guarded_like_a_published_one() {
    let rig = Rig::new();
    let label =
        Element { bounds: Some(Rect { x: 100, y: 100, width: 60, height: 12 }), ..element(Role::Text, "Pay now") };
    rig.world().trees.insert(MAIN, Vec::new());
    rig.world().hidden.insert("painted".into(), vec![label]);
    rig.expect_refusal(click("Pay now"), "accord");
    rig.expect_refusal(click("90,95"), "accord");
}

#[test]
fn the_stop_blocks_actions_in_mid_batch_and_leaves_looking() {
    let rig = Rig::new();
    let stop_file = rig.home.path().join(".nexus/stop");
    std::fs::create_dir_all(stop_file.parent().unwrap()).unwrap();
    rig.world().on("Name", move |_| std::fs::write(&stop_file, "").unwrap());
    let reply = rig.act(json!([{ "do": "set", "target": "Name", "text": "Al" }, click("Save")]));
    assert_eq!(outcomes(&reply), ["verified", "refused"]);
    assert!(rig.look(json!({})).contains("\"Al\""));
}

#[test]
fn a_wait_that_the_stop_cuts_short_says_so() {
    let rig = Rig::new();
    let stop_file = rig.home.path().join(".nexus/stop");
    std::fs::create_dir_all(stop_file.parent().unwrap()).unwrap();
    rig.world().on("Save", move |_| std::fs::write(&stop_file, "").unwrap());
    rig.expect(click("Save"), "unknown", "stop");
}

#[test]
fn the_stop_command_holds_until_resume() {
    let mut rig = Rig::new();
    rig.call("stop", json!({}));
    rig.restart(|_| {});
    rig.expect_refusal(click("Save"), "quiethand stop");
    rig.call("resume", json!({}));
    rig.expect(json!({ "do": "check", "target": "Gift wrap" }), "verified", "checked");
}

#[test]
fn copying_by_shortcut_is_refused_in_the_background() {
    Rig::new().expect_refusal(json!({ "do": "key", "keys": "ctrl+c" }), "clipboard");
}

#[test]
fn real_input_needs_its_mode_and_is_put_back() {
    let rig = without_background_route();
    rig.expect_refusal(click("Save"), "mode \"auto\"");
    assert_eq!(rig.world().real_input, [""; 0]);
    let reply = in_mode(&rig, "auto", click("Save"));
    assert_eq!(reply.json["steps"][0]["foreground_taken"], true);
    assert_eq!(
        rig.world().real_input,
        ["activate", "[Move(Point { x: -250, y: 185 }), Press(Left), Release(Left)]", "put back"]
    );
}

#[test]
fn real_input_is_deferred_while_the_person_is_busy() {
    let rig = without_background_route();
    for second in 0..20 {
        rig.world().after(second * 1_000, |world| world.last_person_input = Some(world.elapsed));
    }
    rig.world().last_person_input = Some(Duration::ZERO);
    assert!(in_mode(&rig, "foreground", click("Save")).text.contains("refused: deferred"));
    assert!(rig.world().real_input.is_empty() && rig.world().elapsed <= Duration::from_secs(8));
}

#[test]
fn background_input_waits_for_a_person_who_types_in_that_window() {
    let rig = Rig::new();
    rig.world().windows[0].front = true;
    rig.world().last_person_input = Some(Duration::ZERO);
    rig.world().on("Gift wrap", |world| assert!(world.elapsed >= Duration::from_millis(1_618)));
    rig.expect(json!({ "do": "check", "target": "Gift wrap" }), "verified", "checked");
}

#[test]
fn real_typing_stops_when_the_person_takes_over_and_says_how_far_it_got() {
    let rig = without_background_route();
    rig.world().on("real input", |world| {
        if world.real_input.iter().filter(|burst| burst.contains("Text")).count() == 2 {
            world.last_person_input = Some(world.elapsed);
        }
    });
    let reply = in_mode(&rig, "foreground", json!({ "do": "type", "target": "Name", "text": "x".repeat(200) }));
    assert!(reply.text.starts_with('~') && reply.text.contains("96 of 200 characters"), "{}", reply.text);
    assert_eq!(rig.world().real_input.last().unwrap(), "put back");
}

#[test]
fn real_typing_never_tabs_into_a_password_field() {
    let rig = without_background_route();
    rig.world().on("real input", |world| {
        if world.real_input.last().unwrap().contains("\\t") {
            world.named("PIN").states.insert(States::FOCUSED);
        }
    });
    in_mode(&rig, "auto", json!({ "do": "type", "target": "Name", "text": "Al\t1234" }));
    assert!(!rig.world().real_input.concat().contains("1234"));
}

#[test]
fn the_journal_holds_no_text_and_codes_are_masked() {
    let rig = Rig::new();
    rig.act(json!([{ "do": "set", "target": "Name", "text": "Zelda" }, click("Ship")]));
    let logs = rig.call("logs", json!({ "errors_only": true })).text;
    assert!(logs.contains("click order.exe refused") && !logs.contains("verified"), "{logs}");
    assert!(!["Zelda", "Name", "Ship", "Order"].iter().any(|text| rig.stored().contains(text)));
    assert!(!rig.call("notifications", json!({})).text.contains("482913"));
}
