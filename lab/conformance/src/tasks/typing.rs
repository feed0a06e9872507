//! Text in fields and documents.

use super::prelude::*;

pub const TASKS: &[Task] = &[
    task!(read_only_field),
    task!(set_and_clear),
    task!(type_appends),
    task!(type_long_unicode),
    task!(focus_then_type).fresh(),
    task!(replace_selected_text),
    task!(copy_and_paste),
    task!(rich_edit).only(Platform::Windows),
    task!(ten_fields).with(&["--fields", "10"]),
];

/// Accents, a combining mark, CJK, right-to-left text, and emoji beyond 16 bits.
pub const UNICODE: &str = "crème brûlée, e\u{301}, 牛奶, שלום, 🥚👍🏽";

fn read_only_field(run: &mut Run) -> Result<()> {
    for kind in ["set", "type", "paste"] {
        run.refuse(json!({ "do": kind, "target": "Serial", "text": TYPED }), "only")?;
    }
    Ok(())
}

fn set_and_clear(run: &mut Run) -> Result<()> {
    for text in [TYPED, UNICODE] {
        run.verify(json!({ "do": "set", "target": "Name", "text": text }))?;
        run.received(&[&format!("Name text {text}")])?;
    }
    run.act_for(json!({ "do": "set", "target": "edit:Name", "text": UNICODE }), &[Already])?;
    run.received(&[])?;
    run.verify(json!({ "do": "clear", "target": "Name" }))?;
    run.received(&["Name text"])
}

fn type_appends(run: &mut Run) -> Result<()> {
    let step = json!({ "do": "type", "target": "Name", "text": TYPED });
    run.verify(json!([step, step]))?;
    run.received(&[&format!("Name text {TYPED}{TYPED}")])
}

fn type_long_unicode(run: &mut Run) -> Result<()> {
    // Tk takes a key for each character and draws after each, which with these scripts is slow under Wine.
    let lines = if run.fixture.toolkit == "Tk" { 10 } else { 40 };
    let text = format!("{TYPED}\t{UNICODE} <&>\"\\ {{a}} ^%+~\n").repeat(lines) + "end";
    run.verify(json!({ "do": "type", "target": "Notes", "text": text, "timeout": 20 }))?;
    run.received(&[&format!("Notes text {text}")])
}

fn focus_then_type(run: &mut Run) -> Result<()> {
    run.verify(json!([{ "do": "focus", "target": "Notes" }, { "do": "type", "text": TYPED }]))?;
    run.received(&[&format!("Notes text {TYPED}")])
}

/// The emoji and the line break come first because toolkits count each of them differently.
fn replace_selected_text(run: &mut Run) -> Result<()> {
    run.verify(json!([
        { "do": "set", "target": "Notes", "text": "🥚 milk\nmilk and milk" },
        { "do": "select_text", "target": "Notes", "text": "milk", "occurrence": 2 },
        { "do": "type", "target": "Notes", "text": TYPED },
    ]))?;
    run.received(&[&format!("Notes text 🥚 milk\n{TYPED} and milk")])
}

/// The watch fails any task that changes the clipboard.
fn copy_and_paste(run: &mut Run) -> Result<()> {
    run.verify(json!({ "do": "paste", "target": "Name", "text": format!("one {TYPED} two") }))?;
    run.received(&[&format!("Name text one {TYPED} two")])?;
    run.verify(json!({ "do": "select_text", "target": "Name", "text": TYPED }))?;
    let copied = run.ask("act", json!({ "steps": [{ "do": "copy", "target": "Name" }], "then": "none" }))?;
    copied.mentions(&[TYPED])?.omits(&[" two"])?;
    run.received(&[])
}

fn rich_edit(run: &mut Run) -> Result<()> {
    run.verify(json!([
        { "do": "set", "target": "Letter", "text": format!("{UNICODE}\nDear Sir") },
        { "do": "select_text", "target": "Letter", "text": "Sir" },
        { "do": "type", "target": "Letter", "text": TYPED },
    ]))?;
    run.received(&[&format!("Letter text {UNICODE}\nDear {TYPED}")])
}

fn ten_fields(run: &mut Run) -> Result<()> {
    let sets = (1..=10).map(|n| json!({ "do": "set", "target": format!("Field {n}"), "text": format!("{TYPED} {n}") }));
    run.verify(sets.chain([click(run, "Submit")?]).collect())?;
    let events: Vec<_> =
        (1..=10).map(|n| format!("Field {n} text {TYPED} {n}")).chain(["Submit click".into()]).collect();
    run.received(&events.iter().map(String::as_str).collect::<Vec<_>>())
}
