//! Pictures, positions in them, and text read from pixels.

use std::fs;

use super::pointing::{canvas, click_by_position, on_canvas};
use super::prelude::*;
use crate::reply::Picture;
use crate::{Fixture, fixtures};

pub const TASKS: &[Task] = &[
    task!(image_only_when_useful).per_platform(),
    task!(region_and_marks).per_platform(),
    task!(screen_overview).per_platform(),
    task!(screenshot_files).per_platform(),
    task!(position_after_a_change).per_platform(),
    task!(large_window_is_scaled).per_platform().fresh(),
    task!(minimized_window_is_captured).per_platform().fresh().on_x11(),
    task!(high_density_display).only(Platform::Linux).without_form(),
    task!(scaled_to_175_percent).on("qt-windows").without_form(),
    task!(text_from_pixels).only(Platform::Linux),
    task!(tk_form_by_its_labels).only(Platform::Linux).without_form(),
];

fn image_only_when_useful(run: &mut Run) -> Result<()> {
    ensure!(run.look(json!({}))?.images.is_empty(), "a full tree came with an image");
    run.look(json!({ "show": "both" }))?.picture()?;
    // A blinking caret may change the pixels between two looks, but not between all.
    wait_until("a look without the same image again", || Ok(run.look(json!({ "show": "both" }))?.images.is_empty()))?;
    run.look(json!({ "show": "image" }))?.picture().map(drop)
}

fn region_and_marks(run: &mut Run) -> Result<()> {
    let whole = run.look(json!({ "show": "image" }))?.picture()?;
    let area = whole.canvas()?;
    let part = run.look(json!({ "show": "image", "region": [area.x - 20, area.y - 20, 100, 60] }))?.picture()?;
    let corner = part.canvas()?;
    ensure!((part.width, part.height) == (200, 120), "the region is {}x{}", part.width, part.height);
    ensure!(
        (38..=46).contains(&corner.x) && (38..=46).contains(&corner.y),
        "the region shows the canvas at {corner:?}"
    );
    let step = json!({ "do": "click", "target": area.at(5, 7), "expect": run.status("Canvas", "click")? });
    let marked = run.look(json!({ "show": "image", "marks": "all" }))?.picture()?;
    ensure!(marked.differs_from(&whole), "no marks are drawn");
    run.verify(step)?;
    run.received(&["Canvas click 5,7"])
}

fn is_within_limits(picture: &Picture) -> bool {
    picture.width.max(picture.height) <= 1568 && picture.width * picture.height <= 1_150_000
}

fn screen_overview(run: &mut Run) -> Result<()> {
    let overview = run.look(json!({ "window": "screen" }))?;
    overview.mentions(&[&run.form.title])?;
    ensure!(is_within_limits(&overview.picture()?) && overview.images[0].len() < 500_000, "the image is too large");
    Ok(())
}

fn screenshot_files(run: &mut Run) -> Result<()> {
    let window = run.window.clone();
    for (name, start) in [("a.png", &b"\x89PNG"[..]), ("a.jpg", b"\xFF\xD8"), ("a.webp", b"RIFF")] {
        run.shell(&["screenshot", "--window", &window, "--output", name], 0)?.json()?;
        ensure!(fs::read(run.product.home().join(name))?.starts_with(start), "{name} is in another format");
    }
    Picture::decode(&fs::read(run.product.home().join("a.webp"))?)?.canvas().map(drop)
}

fn position_after_a_change(run: &mut Run) -> Result<()> {
    let position = run.look(json!({ "show": "both" }))?.position_of(r#"button "Alpha""#)?;
    run.form.log.command("relabel")?;
    run.form.log.take()?;
    run.refuse(json!({ "do": "click", "target": position }), "since the last image")?;
    let step = on_canvas(run, "click", "click")?;
    require(&run.call("window", json!({ "action": "resize", "width": 1200, "height": 800 }))?, &[Verified])?;
    run.refuse(step, "resized").map(drop)
}

fn large_window_is_scaled(run: &mut Run) -> Result<()> {
    let full_size = canvas(run)?;
    require(&run.call("window", json!({ "action": "resize", "width": 1800, "height": 950 }))?, &[Verified])?;
    let picture = run.look(json!({ "show": "image" }))?.picture()?;
    ensure!(is_within_limits(&picture), "the image is {}x{}", picture.width, picture.height);
    let area = picture.canvas()?;
    run.verify(
        json!({ "do": "click", "target": area.at(area.width / 2, area.height / 2), "expect": "Canvas click 1" }),
    )?;
    let point = run.form.log.wait_for("Canvas", "click")?;
    let (x, y) = point.split_once(',').context("a point")?;
    let miss = (x.parse::<i32>()? - full_size.width / 2).abs().max((y.parse::<i32>()? - full_size.height / 2).abs());
    ensure!(miss <= 3, "a click on the canvas's centre landed at {point}");
    Ok(())
}

fn minimized_window_is_captured(run: &mut Run) -> Result<()> {
    require(&run.call("window", json!({ "action": "minimize" }))?, &[Verified])?;
    run.shows_a_window = true;
    canvas(run)?;
    let x11 = run.desk.x11()?;
    wait_until("it to be minimized again", || Ok(x11.placement(&run.window)?.is_some_and(|window| window.minimized)))
}

fn high_density_display(run: &mut Run) -> Result<()> {
    let environment = &[("GDK_SCALE", "2"), ("QT_SCALE_FACTOR", "1.75"), ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1")];
    for toolkit in ["gtk3", "qt"] {
        run.use_form(&Fixture { environment, ..*Fixture::named(toolkit)? }, &[])?;
        let look = run.look(json!({ "show": "both" }))?;
        let (area, listed) = (look.picture()?.canvas()?, look.position_of(r#""Canvas""#)?);
        let (x, y) = listed.split_once(',').context("a point")?;
        let inside = (0..area.width).contains(&(x.parse::<i32>()? - area.x))
            && (0..area.height).contains(&(y.parse::<i32>()? - area.y));
        ensure!(inside, "{toolkit} lists the canvas at {listed}, and the image shows it at {area:?}");
        run.verify(with(click(run, "Reset zoom")?, json!({ "target": look.position_of(r#"button "Reset zoom""#)? })))?;
        run.received(&["Reset zoom click"])?;
    }
    Ok(())
}

/// Wine's display has one scale, so Qt does the scaling: it draws and publishes in physical pixels.
fn scaled_to_175_percent(run: &mut Run) -> Result<()> {
    run.use_form(&Fixture { environment: &[("QT_SCALE_FACTOR", "1.75")], ..*run.fixture }, &["--at=0,0"])?;
    click_by_position(run)
}

fn text_from_pixels(run: &mut Run) -> Result<()> {
    run.look(json!({ "show": "ocr" }))?.mentions(&["Gift wrap", "Helsinki", "Delete permanently"])?;
    run.look(json!({ "show": "ocr", "query": "NEWYORK" }))?.mentions(&["York"])?.omits(&["Gift wrap"])?;
    let window = run.window.clone();
    run.shell(&["screenshot", "--window", &window, "--output", "form.png"], 0)?;
    ensure!(run.shell(&["ocr", "--file", "form.png"], 0)?.stdout.contains("Helsinki"), "the file's text was not read");
    Ok(())
}

/// Tk publishes nothing, so every target and every verdict rests on the pixels.
fn tk_form_by_its_labels(run: &mut Run) -> Result<()> {
    run.use_form(&Fixture { program: || fixtures::python("tk_form.py"), ..*run.fixture }, &["--fields", "2"])?;
    run.look(json!({}))?.picture()?;
    let reply = run.verify(json!([
        { "do": "type", "target": "Field 1", "text": TYPED, "expect": TYPED },
        { "do": "type", "target": "Field 2", "text": "London", "expect": "London" },
        { "do": "click", "target": "Submit", "expect": "Submit click" },
    ]))?;
    reply.mentions(&["OCR"])?;
    run.received(&[&format!("Field 1 text {TYPED}"), "Field 2 text London", "Submit click"])
}
