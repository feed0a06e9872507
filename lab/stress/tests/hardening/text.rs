//! Text that is hard to carry.

use quiethand_stress::*;

cases! {
    two_thousand_mixed_characters: gtk3 qt win32;
    control_characters_are_refused["--fields", "1"]: gtk3;
    lone_surrogate_in_a_field: win32;
}

fn two_thousand_mixed_characters(run: &mut Run) -> Result<()> {
    let text = mixed_text(2_000);
    run.verify(json!({ "do": "type", "target": "Notes", "text": text, "timeout": 30 }))?;
    run.received(&[&format!("Notes text {text}")])
}

fn control_characters_are_refused(run: &mut Run) -> Result<()> {
    for text in ["a\0b", "\u{1b}[2J", "a\u{8}", "\u{85}"] {
        let steps = json!([{ "do": "set", "target": "Field 1", "text": text }]);
        run.ask_in_vain("act", json!({ "steps": steps }))?.mentions(&["control character"])?;
    }
    Ok(())
}

/// Windows keeps any 16-bit units. The listing cannot show this one, and typing must not replace it.
fn lone_surrogate_in_a_field(run: &mut Run) -> Result<()> {
    run.verify(json!({ "do": "set", "target": "Name", "text": "marked" }))?;
    meddle(run, &["retext", "marked", r"a\ud83db"])?;
    ensure!(run.listing()?.line_of(r#"edit "Name""#)?.contains("\"a\u{fffd}b\""), "the value is not shown");
    run.verify(json!({ "do": "type", "target": "Name", "text": "c" }))?;
    meddle(run, &["retext", r"a\ud83dbc", "found"]).map(drop)
}
