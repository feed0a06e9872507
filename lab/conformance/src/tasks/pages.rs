//! What only a web page has, through DevTools.

use std::fs;

use super::prelude::*;

const EXTRAS: &[&str] = &["--page", "extras"];
const AWKWARD: &[&str] = &["--page", "awkward"];

pub const TASKS: &[Task] = &[
    task!(cross_origin_frame).on("devtools"),
    task!(number_serves_another_process).on("devtools"),
    task!(alert_and_confirm).on("devtools").with(EXTRAS),
    task!(shadow_overlay_and_scrolling).on("devtools").with(EXTRAS),
    task!(editor_and_file_input).on("devtools").with(EXTRAS),
    task!(drag_and_drop_then_navigate).on("devtools").with(EXTRAS),
    task!(five_thousand_controls).on("devtools").with(&["--controls", "5000"]),
    task!(new_window).on("devtools").with(EXTRAS),
    task!(only_what_is_seen_is_listed).on("devtools").with(AWKWARD),
    task!(hand_made_controls).on("devtools").with(AWKWARD),
];

fn cross_origin_frame(run: &mut Run) -> Result<()> {
    run.verify(json!([{ "do": "type", "target": "Voucher", "text": TYPED }, click(run, "Redeem")?]))?;
    run.form.log.wait_for("Redeem", "click")?;
    run.received(&[&format!("Voucher text {TYPED}"), "Redeem click"])
}

fn number_serves_another_process(run: &mut Run) -> Result<()> {
    let (window, status) = (run.window.clone(), run.status("Count", "click")?);
    let found = run.shell(&["look", "--window", &window, "--query", "Count", "--role", "button"], 0)?.json()?;
    let number = format!("[{}]", found["elements"][0]["number"]);
    run.shell(&["click", "--window", &window, "--target", &number, "--expect", &status], 0)?;
    run.received(&["Count click"])
}

fn alert_and_confirm(run: &mut Run) -> Result<()> {
    run.verify(json!([
        { "do": "click", "target": "Warn", "expect": "The tank is low." },
        { "do": "click", "target": "OK", "expect": "Warning answer 1" },
        { "do": "click", "target": "Ask", "expect": "3 files" },
    ]))?;
    require(run.act(json!({ "do": "click", "target": "OK" }))?.mentions(&["confirm"])?, &[Refused])?;
    run.verify(json!({ "do": "click", "target": "Cancel", "expect": "Query answer 1" }))?;
    run.received(&["Warn click", "Warning answer", "Ask click", "Query answer false"])?;
    run.verify(json!([
        { "do": "click", "target": "Inquire", "expect": "Who?" },
        { "do": "set", "target": "Answer", "text": TYPED },
        { "do": "click", "target": "OK", "expect": "Inquiry answer 1" },
    ]))?;
    run.received(&["Inquire click", &format!("Inquiry answer {TYPED}")])
}

fn shadow_overlay_and_scrolling(run: &mut Run) -> Result<()> {
    run.refuse(json!({ "do": "click", "target": "Beneath" }), "covered")?;
    let position = run.look(json!({ "show": "both" }))?.position_of(r#"button "Beneath""#)?;
    run.refuse(json!({ "do": "click", "target": position }), "covered")?;
    run.verify(json!([click(run, "Shadowed")?, click(run, "Far")?]))?;
    run.received(&["Shadowed click", "Far click"])
}

fn editor_and_file_input(run: &mut Run) -> Result<()> {
    let file = run.product.home().join("my notes.txt");
    fs::write(&file, "")?;
    run.verify(json!([
        { "do": "set", "target": "Editor", "text": "🥚 Dear\nSir or" },
        { "do": "select_text", "target": "Editor", "text": "Sir" },
        { "do": "type", "target": "Editor", "text": TYPED },
        { "do": "type", "target": "Editor", "text": " Madam" },
        { "do": "set", "target": "Attachment", "text": file },
    ]))?;
    run.received(&[&format!("Editor text 🥚 Dear\n{TYPED} or Madam"), "Attachment text my notes.txt"])?;
    run.refuse(json!({ "do": "set", "target": "Attachment", "text": "nothing.txt" }), "full path").map(drop)
}

fn drag_and_drop_then_navigate(run: &mut Run) -> Result<()> {
    run.verify(json!({ "do": "drag", "target": "Parcel", "to": "Shelf", "expect": "Shelf drag 1" }))?;
    run.received(&["Shelf drag Parcel"])?;
    let number = run.listing()?.number_of(r#"button "Warn""#)?;
    run.verify(json!({ "do": "click", "target": "Onward", "expect": "Twin" }))?;
    require(&run.act(json!({ "do": "click", "target": number }))?, &[Refused])
}

fn five_thousand_controls(run: &mut Run) -> Result<()> {
    run.look(json!({ "query": "B4999" }))?.line_of(r#"button "B4999""#)?;
    run.verify(json!({ "do": "check", "target": "C5000", "timeout": 20 }))?;
    run.received(&["C5000 check true"])
}

fn new_window(run: &mut Run) -> Result<()> {
    run.window = run.listing()?.window_id("")?;
    run.verify(json!({ "do": "click", "target": "Pop out", "expect": "Twin", "timeout": 20 }))?;
    run.received(&["Pop out click"])
}

fn only_what_is_seen_is_listed(run: &mut Run) -> Result<()> {
    let listing = run.listing()?;
    listing.omits(&["Unseen"])?.mentions(&[r#"edit "Matches""#, r#"edit "Nodes""#])?;
    ensure!(listing.line_of("Sealed secret")?.contains("password"), "a closed root's password is not marked");
    run.verify(click(run, "Reveal")?)?;
    ensure!(run.listing()?.line_of(r#""Secret""#)?.contains("password"), "a revealed password is not marked");
    run.verify(click(run, "Busy")?)?;
    run.received(&["Reveal click", "Busy click"])?;
    for (field, text) in [("Matches", TYPED), ("Day", "2021-03-01")] {
        run.refuse(json!({ "do": "set", "target": field, "text": text }), "covered")?;
    }
    Ok(())
}

fn hand_made_controls(run: &mut Run) -> Result<()> {
    run.verify(json!([
        click(run, "Mail")?,
        click(run, "Sealed")?,
        click(run, "Slotted")?,
        click(run, "Star")?,
        click(run, "Redeem")?,
        { "do": "check", "target": "Styled" },
    ]))?;
    run.form.log.wait_for("Redeem", "click")?;
    run.received(&["Mail click", "Sealed click", "Slotted click", "Star click", "Redeem click", "Styled check true"])?;
    run.refuse(json!({ "do": "set", "target": "Day", "text": "1/3/2021" }), "2025-12-31")?;
    let file = run.product.home().join("my notes.txt");
    fs::write(&file, "")?;
    run.verify(json!([
        { "do": "type", "target": "Search", "text": TYPED, "expect": "Search key 1" },
        { "do": "type", "target": "Code", "text": TYPED, "expect": "Code key 1" },
        { "do": "click", "target": "Upload", "expect": "File to open" },
        { "do": "set", "target": "File to open", "text": file },
        { "do": "click", "target": "Preferences", "expect": "Settings" },
        { "do": "select", "target": "Colour", "option": "Blue" },
    ]))?;
    let typed = format!("Code key {TYPED}");
    run.received(&[
        "Search key",
        &typed,
        "Upload click",
        "Upload text my notes.txt",
        "Preferences click",
        "Colour select Blue",
    ])
}
