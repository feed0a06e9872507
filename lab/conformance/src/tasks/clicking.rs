//! Buttons and menus.

use super::prelude::*;

pub const TASKS: &[Task] = &[
    task!(click_button),
    task!(click_by_number),
    task!(menu_item),
    task!(submenu_item),
    task!(context_menu),
    task!(disabled_button),
    task!(disabled_menu_item),
    task!(near_miss).per_platform(),
    task!(toolbar_and_status_bar).only(Platform::Windows),
    task!(check_menu_item),
    task!(double_click_item),
    task!(right_click_item).fresh(),
];

fn click_button(run: &mut Run) -> Result<()> {
    run.verify(click(run, "Count")?)?;
    run.received(&["Count click"])
}

fn click_by_number(run: &mut Run) -> Result<()> {
    let number = run.listing()?.number_of(r#"button "Count""#)?;
    for _ in 0..2 {
        run.verify(with(click(run, "Count")?, json!({ "target": number })))?;
    }
    run.received(&["Count click", "Count click"])
}

fn choose(run: &mut Run, path: &str, item: &str) -> Result<()> {
    run.verify(json!({ "do": "menu", "path": path, "expect": run.status(item, "menu")? }))?;
    run.received(&[&format!("{item} menu")])
}

fn menu_item(run: &mut Run) -> Result<()> {
    choose(run, "File > Save", "Save")
}

fn submenu_item(run: &mut Run) -> Result<()> {
    choose(run, "format > arrange > send to back", "Send to back")
}

fn check_menu_item(run: &mut Run) -> Result<()> {
    choose(run, "Format > Word wrap", "Word wrap")?;
    let menu = run.look(json!({ "show": "menu" }))?;
    if let Ok(line) = menu.line_of("Word wrap") {
        ensure!(line.contains("checked"), "the item is not listed as checked");
    }
    Ok(())
}

fn context_menu(run: &mut Run) -> Result<()> {
    run.verify(json!({ "do": "menu", "target": "Banana", "path": "Slice", "expect": run.status("Slice", "menu")? }))?;
    run.received_besides(&["select"], &["Slice menu"])
}

fn disabled_button(run: &mut Run) -> Result<()> {
    run.refuse(json!({ "do": "click", "target": "Locked" }), "disabled").map(drop)
}

fn disabled_menu_item(run: &mut Run) -> Result<()> {
    run.refuse(
        json!({ "do": "menu", "path": "File > Print" }),
        if run.platform() == Platform::Windows { "disabled" } else { "refused" },
    )
    .map(drop)
}

fn near_miss(run: &mut Run) -> Result<()> {
    run.refuse(json!({ "do": "click", "target": "Coun" }), r#""Count""#)?;
    run.refuse(json!({ "do": "click", "target": "button:" }), "[").map(drop)
}

fn toolbar_and_status_bar(run: &mut Run) -> Result<()> {
    run.listing()?.mentions(&["toolbar", "Connected", "Line 7"])?;
    run.verify(click(run, "Bold")?)?;
    run.received(&["Bold click"])
}

fn double_click_item(run: &mut Run) -> Result<()> {
    run.verify(json!({ "do": "double_click", "target": "Cherry", "expect": run.status("Fruit", "double")? }))?;
    run.received_besides(&["select"], &["Fruit double Cherry"])
}

/// The menu that it opens must not outlast the call, since it would hold the person's keyboard.
fn right_click_item(run: &mut Run) -> Result<()> {
    run.verify(json!([
        { "do": "right_click", "target": "Apple", "expect": "Peel" },
        { "do": "click", "target": "Peel", "expect": run.status("Peel", "menu")? },
    ]))?;
    run.received_besides(&["select"], &["Peel menu"])
}
