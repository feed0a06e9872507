use quiethand_model::{Delivery, ErrorKind};

use super::desk::DIALOG;
use super::*;

fn save_expecting(text: &str) -> Value {
    json!({ "do": "click", "target": "Save", "expect": text })
}

#[test]
fn implied_end_states_are_read_back_and_not_sent_when_they_hold() {
    let rig = Rig::new();
    let steps = json!([
        { "do": "set", "target": "edit:Name", "text": "Alice" },
        { "do": "check", "target": "Gift wrap" },
        { "do": "select", "target": "Size", "option": "large" },
    ]);
    assert_eq!(outcomes(&rig.act(steps.clone())), ["verified"; 3]);
    assert_eq!(outcomes(&rig.act(steps)), ["already"; 3]);
    assert_eq!(rig.world().received, ["SetValue(\"Alice\") Name", "SetChecked(true) Gift wrap", "Select Large"]);
}

#[test]
fn a_button_that_does_nothing_is_unknown_and_pressed_once() {
    let rig = Rig::new();
    rig.expect(click("Save"), "unknown", "nothing changed");
    assert_eq!(rig.world().received, ["Click Save"]);
}

#[test]
fn a_clock_and_a_progress_bar_are_no_effect() {
    let rig = Rig::new();
    rig.world()
        .trees
        .get_mut(&MAIN)
        .unwrap()
        .extend([element(Role::Text, "Time 10:00:00"), element(Role::ProgressBar, "Sync")]);
    rig.world().after(300, |world| {
        world.named("Time 10:00:00").name = "Time 10:00:01".into();
        world.named("Sync").value = Some("40".into());
    });
    rig.expect(click("Save"), "unknown", "nothing changed");
}

#[test]
fn a_counter_is_noise_only_once_it_was_seen_to_move_on_its_own() {
    let rig = Rig::new();
    let count =
        |world: &mut World, from: u32| world.named(&format!("Frame {from}")).name = format!("Frame {}", from + 1);
    rig.world().say("Frame 1");
    rig.world().after(10, move |world| count(world, 1));
    rig.expect(click("Save"), "changed", "Frame 2");
    count(&mut rig.world(), 2);
    rig.world().after(10, move |world| count(world, 3));
    rig.expect(click("Save"), "unknown", "nothing changed");
}

#[test]
fn a_late_effect_is_verified_and_sent_once() {
    let rig = Rig::new();
    rig.world().on("Save", |world| world.after(800, |world| world.say("Saved")));
    rig.expect(save_expecting("saved"), "verified", "\"Saved\"");
    assert_eq!(rig.world().received, ["Click Save"]);
    assert!(rig.world().elapsed < Duration::from_millis(820));
}

#[test]
fn an_expectation_that_already_holds_is_refused() {
    let rig = Rig::new();
    rig.expect_refusal(save_expecting("Ready"), "prove nothing");
    for check in
        [json!({ "exists": true }), json!({ "enabled": true }), json!({ "target": "Ready", "contains": "Rea" })]
    {
        rig.expect_refusal(json!({ "do": "click", "target": "Save", "check": check }), "prove nothing");
    }
}

#[test]
fn old_text_behind_a_dialog_is_no_effect_of_closing_it() {
    let rig = Rig::new();
    rig.world().open_dialog("Note", vec![element(Role::Button, "Close")]);
    rig.expect_refusal(json!({ "do": "click", "target": "Close", "expect": "Ready" }), "prove nothing");
    rig.world().on("Close", |world| world.close(DIALOG));
    rig.expect(json!({ "do": "click", "target": "Close", "check": { "exists": false } }), "verified", "closed");
}

#[test]
fn a_value_that_the_application_rejects_has_failed() {
    let rig = Rig::new();
    rig.world().on("Name", |world| world.after(2, |world| world.named("Name").value = Some("ALICE".into())));
    rig.expect(json!({ "do": "set", "target": "Name", "text": "Alice" }), "failed", "\"ALICE\"");
    assert_eq!(rig.world().received.len(), 1);
}

#[test]
fn a_stated_value_replaces_the_implied_one() {
    let rig = Rig::new();
    rig.world().on("Name", |world| world.named("Name").value = Some("ALICE".into()));
    rig.expect(
        json!({ "do": "set", "target": "Name", "text": "Alice", "check": { "value": "ALICE" } }),
        "verified",
        "ALICE",
    );
}

#[test]
fn what_may_still_land_is_unknown_and_never_repeated() {
    let rig = Rig::new();
    rig.world().deaf = true;
    rig.expect(json!({ "do": "type", "target": "Name", "text": "Al" }), "unknown", "look before repeating");
    rig.world().delivery = Some(Delivery::Sent("posted"));
    rig.expect(json!({ "do": "check", "target": "Gift wrap" }), "unknown", "not checked");
    assert_eq!(rig.world().received.len(), 2);
}

#[test]
fn an_error_after_sending_leaves_the_verdict_to_the_read() {
    let rig = Rig::new();
    rig.world().delivery = Some(Delivery::MaybeSent("invoke", ErrorKind::Gone.because("0x80040201")));
    rig.expect(click("Save"), "unknown", "may have been sent (0x80040201)");
    rig.world().on("Save", |world| world.say("Saved"));
    rig.expect(save_expecting("Saved"), "verified", "Saved");
    assert_eq!(rig.world().received.len(), 2);
}

#[test]
fn the_start_of_a_long_value_proves_no_equality() {
    let rig = Rig::new();
    rig.world().named("Name").value = Some("x".repeat(5_000));
    let check = json!({ "target": "Name", "value": "x".repeat(2_000) });
    rig.expect(json!({ "do": "click", "target": "Save", "check": check }), "unknown", "value is");
    rig.expect(json!({ "do": "type", "target": "Name", "text": "y" }), "verified", "value is");
}

#[test]
fn an_empty_tree_does_not_prove_that_something_is_gone() {
    let rig = Rig::new();
    rig.world().on("Save", |world| world.trees.get_mut(&MAIN).unwrap().clear());
    rig.expect(
        json!({ "do": "click", "target": "Save", "check": { "target": "Ready", "exists": false } }),
        "unknown",
        "too little",
    );
}

#[test]
fn a_button_is_never_already_unchecked() {
    let rig = Rig::new();
    rig.expect(
        json!({ "do": "click", "target": "Save", "check": { "checked": false } }),
        "unknown",
        "cannot be checked",
    );
}

#[test]
fn a_frozen_application_is_refused_within_two_seconds() {
    let rig = Rig::new();
    rig.world().frozen = true;
    rig.expect_refusal(click("Save"), "not responding");
    assert!(rig.world().elapsed < Duration::from_secs(2));
}

#[test]
fn freezing_or_vanishing_in_mid_step_is_never_verified() {
    let rig = Rig::new();
    rig.world().on("Name", |world| world.close(MAIN));
    rig.world().on("Save", |world| world.frozen = true);
    rig.expect(save_expecting("Saved"), "unknown", "not responding");
    rig.world().frozen = false;
    rig.expect(json!({ "do": "set", "target": "Name", "text": "Al" }), "unknown", "closed");
}

#[test]
fn typing_appends_unless_we_selected_something() {
    let rig = Rig::new();
    rig.world().named("Name").value = Some("one two one".into());
    rig.world().selection = 0..3;
    rig.expect(json!({ "do": "type", "text": "!" }), "verified", "\"one two one!\"");
    rig.expect_refusal(json!({ "do": "select_text", "text": "one" }), "occurs 2 times");
    rig.expect(json!({ "do": "select_text", "text": "one", "occurrence": 2 }), "verified", "8 to 11");
    rig.expect(json!({ "do": "copy" }), "verified", "\"one\"");
    rig.expect(json!({ "do": "type", "text": "three" }), "verified", "\"one two three!\"");
}

#[test]
fn a_line_break_in_a_one_line_field_is_enter() {
    let rig = Rig::new();
    rig.step(json!({ "do": "type", "target": "Name", "text": "Al\r\n" }));
    assert_eq!(rig.world().received.len(), 2);
    assert!(rig.world().received[1].contains("Enter"));
    rig.expect_refusal(json!({ "do": "set", "target": "Name", "text": "a\nb" }), "one line");
}

#[test]
fn a_shortcut_goes_by_the_menu_item_that_shows_it() {
    let rig = Rig::new();
    let mut store = element(Role::MenuItem, "Store...");
    store.shortcut = "Ctrl+S".parse().ok();
    rig.world().fill_file_menu(vec![store]);
    rig.step(json!({ "do": "key", "keys": "ctrl+s" }));
    rig.step(json!({ "do": "menu", "path": "file > store" }));
    assert_eq!(rig.world().received, ["Click Store..."; 2]);
    rig.expect_refusal(json!({ "do": "menu", "path": "File > Stor" }), "that level has \"Store...\"");
    rig.expect_refusal(json!({ "do": "menu", "path": "File" }), "is a menu");
}

#[test]
fn waiting_reads_until_the_state_holds_or_time_is_up() {
    let rig = Rig::new();
    rig.world().after(3_000, |world| world.named("Ready").name = "Done".into());
    rig.expect(json!({ "do": "wait", "text": "Ready", "gone": true }), "verified", "not shown");
    rig.expect(json!({ "do": "wait", "target": "button:Print", "timeout": 2 }), "failed", "after 2.0 s");
    assert_eq!(rig.world().received, [""; 0]);
}

#[test]
fn typing_and_toggling_are_not_done_because_some_other_state_holds() {
    let rig = Rig::new();
    let check = json!({ "target": "Name", "focused": true });
    rig.expect(json!({ "do": "type", "text": "Al", "check": check }), "verified", "\"Al\"");
    rig.expect(json!({ "do": "toggle", "target": "Gift wrap", "check": check }), "verified", "checked");
    rig.expect(json!({ "do": "toggle", "target": "Gift wrap", "check": { "checked": true } }), "already", "checked");
    assert_eq!(rig.world().received.len(), 2);
}

#[test]
fn an_end_that_the_typing_brings_about_neither_skips_nor_proves_its_enter() {
    for (field, end) in [("check", json!({ "value": "Al" })), ("expect", json!("Al"))] {
        let rig = Rig::new();
        rig.expect(
            json!({ "do": "type", "target": "Name", "text": "Al\n", field: end }),
            "unknown",
            "then Enter: sent",
        );
        assert_eq!(rig.world().received.len(), 2);
    }
    Rig::new().expect_refusal(json!({ "do": "type", "text": "Al\n", "expect": "Ready" }), "prove nothing");
}

#[test]
fn a_second_technique_is_for_a_value_and_never_for_a_command() {
    let rig = Rig::new();
    rig.world().trees.get_mut(&MAIN).unwrap().push(element(Role::MenuItem, "Reload"));
    rig.world().deaf = true;
    rig.world().spare_techniques = 1;
    rig.step(json!({ "do": "select", "target": "Reload" }));
    assert_eq!(rig.world().received, ["Select Reload"]);
    rig.step(json!({ "do": "set", "target": "Name", "text": "Al" }));
    assert_eq!(rig.world().received.len(), 3);
}

#[test]
fn what_lies_behind_an_inner_dialog_is_not_gone() {
    let rig = Rig::new();
    rig.world().trees.get_mut(&MAIN).unwrap().push(element(Role::Dialog, "Cookies"));
    rig.expect(json!({ "do": "wait", "target": "Save", "gone": true, "timeout": 0 }), "failed", "is there");
}

#[test]
fn a_tree_that_is_published_late_is_no_effect() {
    let rig = Rig::new();
    rig.world().trees.insert(MAIN, Vec::new());
    rig.world().ocr_fault = Some(ErrorKind::Unavailable);
    rig.world().gap = Some("still loading".into());
    rig.world().on("", |world| {
        world.gap = None;
        world.say("Saved");
    });
    rig.expect(json!({ "do": "click", "target": "300,300", "expect": "Saved" }), "unknown", "was not seen");
}

#[test]
fn painted_text_that_could_not_be_read_before_is_no_effect() {
    let rig = Rig::new();
    rig.world().trees.insert(MAIN, Vec::new());
    rig.world().hidden.insert("painted".into(), vec![element(Role::Text, "Saved")]);
    let step = json!({ "do": "click", "target": "300,300", "expect": "Saved", "timeout": 0.1 });
    rig.world().ocr_fault = Some(ErrorKind::NotResponding);
    rig.expect_refusal(step.clone(), "OCR failed");
    rig.world().ocr_fault = Some(ErrorKind::System);
    rig.world().on("", |world| world.ocr_fault = None);
    rig.expect(step, "unknown", "was not seen");
}

#[test]
fn what_a_partial_read_missed_is_no_effect() {
    let exists = json!({ "do": "click", "target": "Save", "check": { "target": "Saved", "exists": true } });
    for step in [json!({ "do": "click", "target": "Save", "expect": "Saved" }), exists] {
        let rig = Rig::new();
        rig.world().gap = Some("a part was not listed".into());
        rig.world().on("Save", |world| {
            world.gap = None;
            world.say("Saved");
        });
        assert_eq!(rig.step(step).0, "unknown");
    }
}
