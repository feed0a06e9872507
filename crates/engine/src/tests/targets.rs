use quiethand_model::{Element, Items, Rect};

use super::*;

#[test]
fn unusable_elements_are_refused() {
    let rig = Rig::new();
    rig.expect_refusal(click("Ship"), "disabled");
    rig.expect_refusal(json!({ "do": "set", "target": "Total", "text": "0" }), "read-only");
    rig.expect_refusal(json!({ "do": "type", "target": "Save", "text": "0" }), "takes no text");
    rig.expect_refusal(json!({ "do": "select", "target": "Size", "option": "Huge" }), "offers \"Small\", \"Large\"");
}

#[test]
fn a_control_wins_over_text_and_twins_are_refused_with_their_numbers() {
    let rig = Rig::new();
    rig.world().say("Save");
    rig.step(click("&SAVE…"));
    assert_eq!(rig.world().received, ["Click Save"]);
    rig.world().named("Ship").name = "Save".into();
    rig.expect_refusal(click("Save"), "[5] button \"Save\", [10] button \"Save\"");
}

#[test]
fn a_number_survives_the_process_and_not_a_relabelling() {
    let mut rig = Rig::new();
    rig.client.interface = Interface::CommandLine;
    assert!(rig.look(json!({})).contains("[5] button \"Save\""));
    rig.restart(|_| {});
    rig.world().trees.get_mut(&MAIN).unwrap().insert(0, element(Role::Button, "Undo"));
    rig.step(click("[5]"));
    assert_eq!(rig.world().received, ["Click Save"]);
    rig.world().named("Save").name = "Discard".into();
    rig.expect_refusal(click("[5]"), "is now button \"Discard\"");
    rig.look(json!({}));
    rig.expect_refusal(click("[5]"), "is gone");
    assert!(!["Save", "Order", "Gift"].iter().any(|text| rig.stored().contains(text)));
}

#[test]
fn a_button_in_a_reused_row_is_another_button() {
    let rig = Rig::new();
    let row = [element(Role::ListItem, "Row 1"), Element { depth: 1, ..element(Role::Button, "Open") }];
    rig.world().trees.get_mut(&MAIN).unwrap().extend(row);
    assert!(rig.look(json!({})).contains(" [10] button \"Open\""));
    rig.world().named("Row 1").name = "Row 31".into();
    rig.expect_refusal(click("[10]"), "has changed");
}

#[test]
fn a_row_out_of_view_is_reached_by_name_and_by_query() {
    let rig = Rig::new();
    let list = Element { items: Some(Items { first: 0, shown: 30, total: 50_000 }), ..element(Role::List, "Rows") };
    let rows = [90, 900, 9_000].map(|row| with(States::OFFSCREEN, element(Role::ListItem, &format!("Row {row}"))));
    rig.world().hidden.insert(list.key.0.clone(), rows.into());
    rig.world().trees.get_mut(&MAIN).unwrap().push(list);
    assert!(rig.look(json!({})).contains("list \"Rows\" rows 1-30 of 50,000"));
    assert!(rig.look(json!({ "query": "row 9000" })).ends_with("[10] listitem \"Row 9000\" offscreen"));
    rig.expect(json!({ "do": "select", "target": "Row 900" }), "verified", "selected");
    rig.expect(json!({ "do": "scroll", "target": "[10]" }), "verified", "in view");
    assert_eq!(rig.world().received, ["Select Row 900", "ScrollIntoView Row 9000"]);
}

#[test]
fn an_unnamed_field_takes_the_name_of_the_label_beside_it_only() {
    let rig = Rig::new();
    let at = |x, y, element| Element { bounds: Some(Rect { x, y, width: 80, height: 20 }), ..element };
    let unnamed = |key| Element { name: String::new(), ..element(Role::Edit, key) };
    let form = vec![
        at(0, 0, element(Role::Text, "City:")),
        at(90, 0, unnamed("first")),
        at(0, 40, element(Role::Text, "Welcome")),
        at(90, 300, unnamed("second")),
    ];
    rig.world().trees.insert(MAIN, form);
    assert!(rig.look(json!({})).ends_with("\n[1] edit \"City\"\n[2] text \"Welcome\"\n[3] edit @130,310"));
}

#[test]
fn unrelated_windows_are_not_guessed_between() {
    let rig = Rig::new();
    rig.world().open(quiethand_model::WindowId(300), "Order 2", Vec::new());
    let failure = rig.try_call("look", json!({ "window": "order.EXE" })).unwrap_err();
    assert!(failure.message.contains("window 100") && failure.message.contains("window 300"), "{failure}");
    assert!(rig.try_call("look", json!({})).unwrap_err().message.contains("no window has been used"));
    rig.call("look", json!({ "window": "100" }));
    assert!(rig.call("look", json!({})).text.starts_with("window 100"));
}

#[test]
fn an_editable_combo_box_is_an_edit_where_no_real_one_matches() {
    let rig = Rig::new();
    let set = |target| json!({ "do": "set", "target": target, "text": "Huge" });
    rig.expect_refusal(set("edit:Size"), "no edit");
    rig.world().named("Size").states.insert(States::EDITABLE);
    rig.expect(set("edit:Size"), "verified", "Huge");
    assert!(rig.look(json!({ "role": "edit" })).contains("combobox"));
    rig.world().trees.get_mut(&MAIN).unwrap().retain(|it| ["Name", "Size"].contains(&&*it.name));
    rig.step(set("edit:"));
    assert_eq!(rig.world().received.last().unwrap(), "SetValue(\"Huge\") Name");
}

#[test]
fn numbers_that_an_application_makes_up_overflow_nothing() {
    let rig = Rig::new();
    rig.world().named("Ready").bounds = Some(Rect { x: i32::MIN, y: i32::MAX - 1, width: 9, height: 9 });
    let list = Element { items: Some(Items { first: u64::MAX, shown: 2, total: 1 }), ..element(Role::List, "Rows") };
    rig.world().trees.get_mut(&MAIN).unwrap().push(list);
    assert!(rig.look(json!({})).contains("list \"Rows\" rows"));
    rig.expect_refusal(json!({ "do": "drag", "target": "Save", "to": "Ready" }), "not in view");
}

#[test]
fn a_label_that_is_also_a_role_never_leads_to_the_wrong_element() {
    let rig = Rig::new();
    rig.world().trees.insert(MAIN, vec![element(Role::Edit, "Link"), element(Role::Link, "Help")]);
    rig.expect(json!({ "do": "set", "target": "Link:", "text": "x" }), "verified", "value is");
    rig.expect_refusal(click("Link:"), "matches 2 elements");
    rig.step(click("link:"));
    assert_eq!(rig.world().received[1..], ["Click Help"]);
}
