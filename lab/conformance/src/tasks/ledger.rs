//! The stock controls of the Windows toolkits that the order form lacks.

use super::prelude::*;

const TOOLKITS: &str = "winforms wpf qt-windows tk";
const LEDGER: &[&str] = &["--ledger"];

pub const TASKS: &[Task] = &[
    task!(ledger_boxes).on(TOOLKITS).with(LEDGER),
    task!(ledger_fields).on(TOOLKITS).with(LEDGER),
    task!(ledger_menus).on(TOOLKITS).with(LEDGER),
    task!(ledger_rows).on(TOOLKITS).with(LEDGER),
    task!(ledger_cells).on("winforms wpf qt-windows").with(&["--ledger", "--rows", "30"]),
    task!(ledger_out_of_view).on("winforms wpf qt-windows").with(LEDGER),
];

/// The step must end in ✓, and the ledger must receive these events for it.
fn take(run: &mut Run, step: Value, events: &[&str]) -> Result<()> {
    run.verify(step)?;
    run.received(events)
}

fn set(run: &mut Run, field: &str, text: &str, event: &str) -> Result<()> {
    take(run, json!({ "do": "set", "target": field, "text": text }), &[&format!("{field} {event} {text}")])
}

fn choose(run: &mut Run, combo: &str, option: &str, event: &str) -> Result<()> {
    take(run, json!({ "do": "select", "target": combo, "option": option }), &[event])
}

fn press(run: &mut Run, button: &str) -> Result<()> {
    take(run, click(run, button)?, &[&format!("{button} click")])
}

fn ledger_boxes(run: &mut Run) -> Result<()> {
    for name in ["Freeze", "Urgent", "Checked twice"] {
        run.act_for(json!({ "do": "uncheck", "target": name }), &[Already])?;
        take(run, json!({ "do": "check", "target": name }), &[&format!("{name} check true")])?;
        // The focus goes elsewhere, where a key for the box must not land.
        set(run, "Remark", name, "text")?;
        press(run, if run.fixture.toolkit == "Qt" { "Inner" } else { "Total" })?;
        take(run, json!({ "do": "uncheck", "target": name }), &[&format!("{name} check false")])?;
    }
    match run.fixture.toolkit {
        "Tk" => {
            run.listing()?.mentions(&["Amounts are net.", r#""Locked" disabled"#])?;
            take(run, json!({ "do": "select", "target": "Express" }), &["Express check true"])
        }
        "Qt" => {
            run.look(json!({ "show": "changes" }))?.mentions(&["no changes"])?;
            press(run, "Total")?;
            take(run, json!({ "do": "uncheck", "target": "Extras" }), &["Extras check false"])
        }
        "WPF" => {
            take(run, json!({ "do": "expand", "target": "Extras" }), &[])?;
            press(run, "Inner")
        }
        _ => Ok(()),
    }
}

fn ledger_fields(run: &mut Run) -> Result<()> {
    set(run, "Currency", "Krone", "text")?;
    choose(run, "Currency", "Yen", "Currency text Yen")?;
    set(run, "Remark", TYPED, "text")?;
    take(run, json!({ "do": "type", "target": "Remark", "text": "s" }), &[&format!("Remark text {TYPED}s")])?;
    match run.fixture.toolkit {
        "Tk" => return set(run, "Quantity", "7", "value"),
        "Qt" => set(run, "Due", "2024-05-06", "value")?,
        "WPF" => choose(run, "Town", "Helsinki", "Town select Linus")?,
        _ => set(run, "Code", "123-456", "text")?,
    }
    press(run, "Terms")
}

fn ledger_menus(run: &mut Run) -> Result<()> {
    let item = json!({ "do": "click", "target": "As table", "expect": run.status("As table", "menu")? });
    run.act_for(json!([{ "do": "click", "target": "Export" }, item]), &[Changed, Verified])?;
    run.received(&["As table menu"])?;
    if run.fixture.toolkit == "Tk" {
        choose(run, "Size", "Large", "Size select Large")?;
        choose(run, "Town", "Helsinki", "Town select Helsinki")?;
    }
    Ok(())
}

fn ledger_rows(run: &mut Run) -> Result<()> {
    run.listing()?.mentions(&[r#"row "Booking 5" = "Memo 5"#, " of "])?;
    // After the scrolling, Qt has row 17 under its header.
    for (row, notches) in [(700, 0), (1000, 0), (20, 1), (17, 0), (2, 0)] {
        run.verify(json!({ "do": "select", "target": format!("Booking {row}") }))?;
        let last = run.events()?.pop().map(|event| event.to_string());
        ensure!(last == Some(format!("Bookings select Booking {row}")), "the ledger last received {last:?}");
        if notches > 0 {
            run.act(json!({ "do": "scroll", "target": "Bookings", "direction": "down", "amount": notches }))?;
        }
    }
    Ok(())
}

/// The grid is short enough to be read whole, and still has rows out of view.
fn ledger_cells(run: &mut Run) -> Result<()> {
    run.verify(json!({ "do": "set", "target": "Memo 5", "text": TYPED }))?;
    run.received_besides(&["select"], &[&format!("Booking 5 edit {TYPED}")])?;
    let listing = run.listing()?;
    let after_row = listing.elements().skip_while(|(_, line)| !line.contains(r#""Booking 2""#)).nth(1);
    let (paid, _) = after_row.filter(|(_, line)| line.contains("checkbox")).context("the row has no box")?;
    // WinForms hands the value over when the cell is left.
    run.verify(json!([{ "do": "check", "target": paid }, { "do": "select", "target": "Booking 6" }]))?;
    run.received_besides(&["select"], &["Booking 2 edit true"])?;
    match run.fixture.toolkit {
        "WinForms" => take(run, json!({ "do": "set", "target": "Franc", "text": "Yen" }), &["Booking 1 edit Yen"])?,
        "WPF" => _ = listing.mentions(&[r#"row "Grace" = "New York""#])?,
        _ => {}
    }
    take(run, json!({ "do": "scroll", "target": "Booking 28" }), &[])
}

/// A click at the place that these give would hit whatever shows there.
fn ledger_out_of_view(run: &mut Run) -> Result<()> {
    run.listing()?.mentions(&[r#""Far" offscreen"#])?;
    take(run, json!({ "do": "check", "target": "Far box" }), &["Far box check true"])?;
    if run.fixture.toolkit == "WinForms" {
        take(run, json!({ "do": "scroll", "target": "Far" }), &[])?;
        return press(run, "Far");
    }
    // The application takes this field's text only when it is left.
    run.verify(json!([{ "do": "set", "target": "Payee", "text": "Bank" }, click(run, "Far")?]))?;
    run.received(&["Payee text Bank", "Far click"])
}
