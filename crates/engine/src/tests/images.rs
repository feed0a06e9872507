use quiethand_model::{Element, Rect};

use super::*;

fn images(rig: &Rig, show: &str) -> usize {
    rig.call("look", json!({ "window": "Order", "show": show })).images.len()
}

/// A window that publishes nothing, and shows one label.
fn painted(label: &str) -> Rig {
    let rig = Rig::new();
    let text = Element { bounds: Some(Rect { x: 100, y: 100, width: 60, height: 20 }), ..element(Role::Text, label) };
    rig.world().trees.insert(MAIN, Vec::new());
    rig.world().hidden.insert("painted".into(), vec![text]);
    rig
}

#[test]
fn the_same_image_is_sent_again_only_on_request() {
    let rig = Rig::new();
    assert_eq!(["auto", "both", "both", "image"].map(|show| images(&rig, show)), [0, 1, 0, 1]);
    assert_eq!(images(&painted("Go"), "auto"), 1);
}

#[test]
fn a_position_is_refused_once_something_else_lies_there() {
    let rig = Rig::new();
    images(&rig, "both");
    rig.world().shade = 9;
    rig.expect_refusal(click("300,300"), "has changed");
    rig.step(click("50,135"));
    assert_eq!(rig.world().received, ["Click Save"]);
    rig.world().named("Save").name = "Discard".into();
    rig.expect_refusal(click("50,135"), "has changed");
    rig.expect_refusal(click("700,5"), "outside");
    rig.world().windows[0].bounds.width += 1;
    rig.expect_refusal(click("50,15"), "resized");
}

#[test]
fn a_position_in_a_reduced_image_maps_back() {
    let rig = Rig::new();
    rig.world().windows[0].bounds = Rect { x: 0, y: 0, width: 3_136, height: 300 };
    assert!(rig.look(json!({ "show": "image" })).ends_with("image 1568x150, scale 0.5"));
    rig.step(click("25,67"));
    assert_eq!(rig.world().received, ["Click Save"]);
}

#[test]
fn a_minimized_window_is_put_back_after_its_picture() {
    let rig = Rig::new();
    rig.world().windows[0].minimized = true;
    assert_eq!(images(&rig, "image"), 1);
    assert_eq!(rig.world().received, ["Restore", "Minimize"]);
    rig.world().stole_focus = true;
    assert!(rig.look(json!({ "show": "image" })).contains("foreground taken"));
}

#[test]
fn a_window_without_a_tree_is_driven_by_what_it_shows() {
    let rig = painted("Count");
    rig.world().on("", |world| world.shade += 60);
    rig.expect(click("count"), "changed", "pixels changed");
    rig.world().on("", |world| world.named("Count").name = "Total 1,792".into());
    rig.expect(json!({ "do": "click", "target": "Count", "expect": "1792" }), "verified", "OCR reads \"Total 1,792\"");
    assert!(rig.look(json!({ "show": "ocr", "query": "TOTAL1792" })).ends_with("\"Total 1,792\" @130,110"));
}

#[test]
fn an_image_alone_reads_no_tree_and_its_positions_are_still_guarded() {
    let rig = Rig::new();
    images(&rig, "image");
    assert_eq!(rig.world().trees_read, 0);
    rig.world().shade = 9;
    rig.expect_refusal(click("50,135"), "has changed");

    images(&rig, "image");
    rig.step(click("50,135"));
    rig.world().shade = 20;
    rig.step(click("50,135"));
    assert_eq!(rig.world().received, ["Click Save"; 2]);
    rig.world().named("Save").name = "Discard".into();
    rig.expect_refusal(click("50,135"), "has changed");
}

#[test]
fn a_button_in_a_row_that_has_changed_since_the_image_is_refused() {
    let rig = Rig::new();
    let at = |x, width| Some(Rect { x, y: 0, width, height: 32 });
    let row = Element { bounds: at(0, 400), ..element(Role::ListItem, "Ann") };
    rig.world()
        .trees
        .insert(MAIN, vec![row, Element { depth: 1, bounds: at(320, 80), ..element(Role::Button, "Open") }]);
    images(&rig, "image");
    rig.world().named("Ann").name = "Bob".into();
    rig.world().shade_on_the_left = 9;
    rig.expect_refusal(click("360,15"), "has changed");
}
