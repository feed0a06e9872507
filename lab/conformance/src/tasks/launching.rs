//! Starting applications behind the person's window, or on a private display.

use std::fs;

use super::pointing::{drag, on_canvas};
use super::prelude::*;
use crate::Form;

pub const TASKS: &[Task] = &[
    task!(launch_program).without_form(),
    task!(launch_what_is_running).only(Platform::Windows).without_form(),
    task!(launcher_hands_over).per_platform().without_form(),
    task!(launch_document).per_platform().without_form(),
    task!(launch_in_vain).per_platform().without_form(),
    task!(launch_without_a_window).per_platform(),
    task!(private_display).only(Platform::Linux).without_form(),
    task!(private_display_without_a_desktop).only(Platform::Linux).without_form(),
];

fn is_usable(run: &mut Run) -> Result<()> {
    run.form.log.wait_for("window", "ready")?;
    run.verify(click(run, "Count")?)?;
    run.received(&["Count click"])
}

fn launch_program(run: &mut Run) -> Result<()> {
    run.launch_form(&[], false)?.mentions(&[&run.form.title])?;
    is_usable(run)
}

fn launch_what_is_running(run: &mut Run) -> Result<()> {
    let window = run.launch(json!({ "app": "notepad" }))?.window_id("")?;
    let again = run.call("launch", json!({ "app": "notepad" }))?;
    require(again.mentions(&[&window])?, &[Already])
}

fn launcher_hands_over(run: &mut Run) -> Result<()> {
    let arguments = match run.platform() {
        Platform::Windows => run.fixture.command_line(&run.form, &["--hand-over"]),
        Platform::Linux => {
            [["sh", "-c", r#""$@" &"#, "sh"].map(String::from).to_vec(), run.fixture.command_line(&run.form, &[])]
                .concat()
        }
    };
    run.launch(json!({ "app": arguments[0], "args": arguments[1..] }))?.mentions(&[&run.form.title])?;
    is_usable(run)
}

fn launch_document(run: &mut Run) -> Result<()> {
    let file = run.product.home().join("my notes.txt");
    fs::write(&file, TYPED)?;
    if run.platform() == Platform::Linux {
        let settings = run.product.home().join(".config");
        fs::create_dir_all(&settings)?;
        fs::write(settings.join("mimeapps.list"), "[Default Applications]\ntext/plain=org.xfce.mousepad.desktop\n")?;
    }
    run.launch(json!({ "app": run.platform().path(&file) }))?;
    let shown = run.act(json!({ "do": "wait", "text": TYPED }))?.outcomes();
    ensure!(matches!(shown[..], [Verified | Already]), "the document is not shown");
    Ok(())
}

fn launch_in_vain(run: &mut Run) -> Result<()> {
    require(run.call("launch", json!({ "app": "no-such-program" }))?.mentions(&["no-such-program"])?, &[Refused])?;
    let line = run.fixture.command_line(&run.form, &["--no-such-option"]);
    require(&run.call("launch", json!({ "app": line[0], "args": line[1..] }))?, &[Failed])
}

/// The launch must end by its deadline, and hold up no other call meanwhile.
fn launch_without_a_window(run: &mut Run) -> Result<()> {
    let (windowless, lock) = (Form::planned()?, run.platform().path(&run.product.home().join("lock")));
    let line = match run.platform() {
        Platform::Linux => vec!["sleep".into(), "25".into()],
        Platform::Windows => run.fixture.command_line(&windowless, &["--neighbour", &lock]),
    };
    let pending = run.server.begin("launch", json!({ "app": line[0], "args": line[1..] }));
    run.ask("windows", json!({}))?.mentions(&[&run.form.title])?;
    let reply = run.server.finish(pending)?;
    if run.platform() == Platform::Windows {
        windowless.log.command("quit")?;
    }
    run.witness(&reply.text)?;
    require(&reply, &[Unknown])
}

fn private_display(run: &mut Run) -> Result<()> {
    run.launch_form(&[], true)?;
    ensure!(run.desk.x11()?.placement(&run.form.title)?.is_none(), "the form opened on the person's display");
    let steps = json!([
        drag(run)?,
        on_canvas(run, "right_click", "right")?,
        { "do": "menu", "target": "Banana", "path": "Slice", "expect": run.status("Slice", "menu")? },
    ]);
    run.verify(steps)?;
    ensure!(run.form.log.count("Canvas", "hover")? > 0, "the pointer never entered the canvas");
    run.received_besides(&["hover", "select"], &["Canvas drag 30,40 150,80", "Canvas right 30,40", "Slice menu"])?;

    // The display outlasts the server, and a later call finds it.
    run.restart(&[])?;
    let title = run.form.title.clone();
    run.shell(&["click", "--window", &title, "--target", "Count", "--expect", "Count click 1"], 0)?;
    run.received(&["Count click"])
}

fn private_display_without_a_desktop(run: &mut Run) -> Result<()> {
    run.product.has_desktop = false;
    run.restart(&[])?;
    run.call("windows", json!({}))?.mentions(&["private"])?;
    run.launch_form(&[], true)?;
    is_usable(run)
}
