//! Trees that no toolkit should publish. `tangle.py` has them all in one window.

use quiethand_conformance::{Fixture, python};
use quiethand_stress::*;

/// Runs the case on the tangle, in place of a form.
fn in_the_tangle(case: fn(&mut Run) -> Result<()>) -> Result<()> {
    let tangle = Fixture { program: || python("tangle.py"), ..*Fixture::named("gtk3")? };
    perform(Box::leak(Box::new(tangle)), &[], case)
}

fn press(button: &str) -> Value {
    json!({ "do": "click", "target": button, "expect": format!("{button} pressed") })
}

#[test]
fn a_button_in_a_cycle_is_listed_once_and_pressed_once() -> Result<()> {
    in_the_tangle(|run| {
        ensure!(run.listing()?.text.matches(r#"button "Knot""#).count() == 1, "it is not listed exactly once");
        run.verify(press("Knot"))?;
        run.received(&["Knot click"])
    })
}

#[test]
fn a_tree_of_a_thousand_levels_is_read_to_its_limit_and_proves_no_absence() -> Result<()> {
    in_the_tangle(|run| {
        run.listing()?.mentions(&["Level 150", "200 levels"])?.omits(&["Level 1000"])?;
        run.verify(press("Level 150"))?;
        run.received(&["Level 150 click"])?;
        run.refuse(press("Level 1000"), "200 levels")?;
        let gone = run.act(json!({ "do": "wait", "target": "Level 1000", "gone": true, "timeout": 0.1 }))?.outcomes();
        ensure!(!matches!(gone[..], [Verified | Already]), "what was not read is said to be gone");
        Ok(())
    })
}

#[test]
fn elements_that_vanish_while_they_are_read_hide_no_other_and_are_never_pressed() -> Result<()> {
    in_the_tangle(|run| {
        let listing = run.listing()?;
        let passing = listing.mentions(&["Steady"])?.number_of(r#"button "Passing"#)?;
        run.refuse(json!({ "do": "click", "target": passing }), &passing)?;
        run.verify(press("Steady"))?;
        run.received(&["Steady click"])
    })
}

#[test]
fn a_label_can_neither_drive_a_terminal_nor_reorder_or_flood_the_listing() -> Result<()> {
    in_the_tangle(|run| {
        let listing = run.listing()?;
        listing.mentions(&[r#""\u{1b}[2J\u{7}\u{9b}\u{202e}evil\u{2028}!""#, "\"שלום עולם\"", "long long "])?;
        listing.omits(&["\u{1b}", "\u{7}", "\u{9b}", "\u{202e}", "\u{2028}"])?;
        run.verify(press("שלום עולם"))?;
        run.received(&["שלום עולם click"])
    })
}

#[test]
fn a_press_that_lands_and_answers_with_an_error_is_judged_by_its_effect() -> Result<()> {
    in_the_tangle(|run| {
        run.verify(press("Faulty"))?;
        run.received(&["Faulty click"])
    })
}

#[test]
fn a_window_whose_root_has_no_rectangle_is_listed_and_pictured() -> Result<()> {
    in_the_tangle(|run| {
        run.ask("windows", json!({}))?.mentions(&[&run.window])?;
        let picture = run.look(json!({ "show": "both" }))?.mentions(&["Knot"])?.picture()?;
        ensure!((picture.width, picture.height) == (200, 200), "the picture is not of the whole window");
        Ok(())
    })
}
