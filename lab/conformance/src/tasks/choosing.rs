//! Boxes, lists, trees, tabs and ranges. Each change must reach the application's own handler.

use super::prelude::*;

pub const TASKS: &[Task] = &[
    task!(checkbox),
    task!(radio_button),
    task!(combo_box),
    task!(list_item),
    task!(table_row),
    task!(tab),
    task!(tree),
    task!(slider),
    task!(spinner),
    task!(value_out_of_range).per_platform(),
    task!(scroll_list),
    task!(scroll_into_view),
    task!(virtual_row),
    task!(number_of_a_recycled_row),
];

fn checkbox(run: &mut Run) -> Result<()> {
    let steps = ["uncheck", "check", "check", "toggle", "toggle", "uncheck"]
        .map(|kind| json!({ "do": kind, "target": "Gift wrap" }));
    run.act_for(json!(steps), &[Already, Verified, Already, Verified, Verified, Verified])?;
    run.received(&["Gift wrap check true", "Gift wrap check false"].repeat(2))
}

fn radio_button(run: &mut Run) -> Result<()> {
    run.verify(json!({ "do": "select", "target": "Express", "check": { "target": "Standard", "checked": false } }))?;
    run.verify(json!({ "do": "check", "target": "Standard" }))?;
    run.received(&["Express check true", "Standard check true"])
}

fn combo_box(run: &mut Run) -> Result<()> {
    let step = json!({ "do": "select", "target": "Size", "option": "Large" });
    run.act_for(json!([step, step]), &[Verified, Already])?;
    run.received(&["Size select Large"])?;
    run.refuse(json!({ "do": "select", "target": "Size", "option": "Huge" }), "Huge").map(drop)
}

fn list_item(run: &mut Run) -> Result<()> {
    run.verify(
        json!([{ "do": "select", "target": "Fruit", "option": "Banana" }, { "do": "select", "target": "Cherry" }]),
    )?;
    run.received(&["Fruit select Banana", "Fruit select Cherry"])
}

fn table_row(run: &mut Run) -> Result<()> {
    run.verify(json!({ "do": "select", "target": "Grace" }))?;
    run.received(&["People select Grace"])
}

fn tab(run: &mut Run) -> Result<()> {
    run.verify(json!({ "do": "select", "target": "tab:Advanced", "expect": "Advanced page" }))?;
    run.received(&["Tabs select Advanced"])
}

fn tree(run: &mut Run) -> Result<()> {
    run.verify(json!([{ "do": "expand", "target": "Documents" }, { "do": "expand", "target": "Letters" }]))?;
    run.received_besides(&["select"], &["Folders expand Documents", "Folders expand Letters"])?;
    run.verify(json!({ "do": "select", "target": "Drafts" }))?;
    run.received(&["Folders select Drafts"])?;
    run.verify(json!({ "do": "collapse", "target": "Letters" }))?;
    run.received_besides(&["select"], &["Folders collapse Letters"])
}

fn set_number(run: &mut Run, control: &str, number: &str) -> Result<()> {
    run.verify(json!({ "do": "set", "target": control, "text": number }))?;
    run.received(&[&format!("{control} value {number}")])
}

fn slider(run: &mut Run) -> Result<()> {
    set_number(run, "Volume", "75")
}

fn spinner(run: &mut Run) -> Result<()> {
    set_number(run, "Quantity", "42")
}

fn value_out_of_range(run: &mut Run) -> Result<()> {
    for control in ["Volume", "Quantity"] {
        let outcomes = run.act(json!({ "do": "set", "target": control, "text": "250", "timeout": 0.5 }))?.outcomes();
        ensure!(
            matches!(outcomes[..], [Refused | Failed | Unknown]),
            "a value that {control} cannot take is {outcomes:?}"
        );
    }
    Ok(())
}

fn has_scrolled(run: &mut Run) -> Result<()> {
    run.form.log.wait_for("Rows", "scroll")?;
    run.received_besides(&["scroll"], &[])
}

fn scroll_list(run: &mut Run) -> Result<()> {
    let reply =
        run.act(json!({ "do": "scroll", "target": "Rows", "direction": "down", "amount": 5, "timeout": 10 }))?;
    require(&reply, &[Verified]).or_else(|_| require(&reply, &[Changed]))?;
    has_scrolled(run)?;
    // Chromium publishes new places up to half a second late.
    wait_until("the first row to leave the view", || {
        Ok(run.listing()?.line_of(r#""Row 1""#).ok().is_none_or(|line| line.contains("offscreen")))
    })
}

fn scroll_into_view(run: &mut Run) -> Result<()> {
    run.verify(json!({ "do": "scroll", "target": "Row 600" }))?;
    has_scrolled(run)?;
    ensure!(!run.listing()?.line_of(r#""Row 600""#)?.contains("offscreen"), "the row is not in view");
    Ok(())
}

fn virtual_row(run: &mut Run) -> Result<()> {
    run.verify(json!({ "do": "select", "target": "Row 900" }))?;
    run.received_besides(&["scroll"], &["Rows select Row 900"])
}

/// A number from before the scrolling must reach its own row, or be refused.
fn number_of_a_recycled_row(run: &mut Run) -> Result<()> {
    let number = run.listing()?.number_of(r#""Row 3""#)?;
    let reply =
        run.act(json!({ "do": "scroll", "target": "Rows", "direction": "down", "amount": 200, "timeout": 10 }))?;
    require(&reply, &[Verified]).or_else(|_| require(&reply, &[Changed]))?;
    has_scrolled(run)?;
    let reply = run.act(json!({ "do": "select", "target": number }))?;
    if reply.outcomes() == [Refused] {
        return run.received_besides(&["scroll"], &[]);
    }
    require(&reply, &[Verified])?;
    run.received_besides(&["scroll"], &["Rows select Row 3"])
}
