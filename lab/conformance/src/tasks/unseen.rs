//! Menus and lists that stay out of the person's sight on Windows, and get their pixels back afterwards.

use super::prelude::*;
use crate::desk::Intrusion;

pub const TASKS: &[Task] = &[
    task!(menu_between_commands).on_each(Platform::Windows).fresh(),
    task!(new_menu_can_open_unseen).on("win32 wpf"),
    task!(open_list).only(Platform::Windows),
    task!(menu_opened_before).on("winforms qt-windows").fresh(),
    task!(killed_after_a_menu).on("winforms").fresh(),
];

/// Each command's process ends while the menu is open.
fn menu_between_commands(run: &mut Run) -> Result<()> {
    let window = run.window.clone();
    run.shell(&["right-click", "--window", &window, "--target", "Apple", "--expect", "Peel"], 0)?;
    ensure!(run.shell(&["look", "--window", &window], 0)?.stdout.contains("Slice"), "the open menu is not listed");
    run.look(json!({ "show": "image" }))?;
    run.shell(&["click", "--window", &window, "--target", "Peel", "--expect", "Peel menu 1"], 0)?;
    run.received_besides(&["select"], &["Peel menu"])?;

    // Opened by real input, it is in its place again, and whole.
    let step = json!({ "do": "right_click", "target": "Banana", "expect": "Slice" });
    run.desk.cover()?;
    let reply = run.server.call("act", json!({ "window": window, "steps": [step], "mode": "foreground" }))?;
    require(&reply, &[Verified])?;
    ensure!(run.desk.disturbance()?.seen.contains(&Intrusion::Menu), "the menu stayed out of sight");
    run.form.process = None;
    run.desk.cover()
}

/// The other tasks allow a lost race. It is rarely lost, and never this often in a row.
fn new_menu_can_open_unseen(run: &mut Run) -> Result<()> {
    for _ in 0..20 {
        run.verify(json!({ "do": "menu", "target": "Banana", "path": "Peel", "expect": run.status("Peel", "menu")? }))?;
        if !std::mem::take(&mut run.foreground_taken) {
            return Ok(());
        }
    }
    anyhow::bail!("every menu showed")
}

fn open_list(run: &mut Run) -> Result<()> {
    run.verify(json!({ "do": "expand", "target": "Size" }))?;
    run.verify(json!({ "do": "select", "target": "Size", "option": "Large" }))?;
    run.listing()?.omits(&["expanded"])?;
    run.received(&["Size select Large"])
}

fn save(run: &Run) -> Result<Value> {
    Ok(json!({ "do": "menu", "path": "File > Save", "expect": run.status("Save", "menu")? }))
}

/// The toolkit has kept the menu's window, so the second time there is no race to lose.
fn menu_opened_before(run: &mut Run) -> Result<()> {
    run.verify(save(run)?)?;
    run.foreground_taken = false;
    run.restart(&[])?;
    run.verify(save(run)?)?;
    run.received(&["Save menu", "Save menu"])
}

fn killed_after_a_menu(run: &mut Run) -> Result<()> {
    let steps = json!([save(run)?, { "do": "wait", "text": "never", "timeout": 60 }]);
    run.server.begin("act", json!({ "window": run.window, "steps": steps }));
    run.form.log.wait_for("Save", "menu")?;
    wait_until("the closed menu to be still shrunk", || run.desk.has_changed_windows())?;
    run.restart(&[])?;
    run.desk.cover()
}
