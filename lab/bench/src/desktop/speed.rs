//! Time, tokens and memory beside the peers. A sample counts only if its result is right.

use std::fs;

use anyhow::{Context, Result, ensure};
use quiethand_bench::tokens;
use quiethand_conformance::{Desk, Form, Platform};

use super::{TOOLKITS, covered_form, pid};
use crate::contender::{Contender, ENTRANTS, Entrant, Step};
use crate::figure::{Figure, Value, interleave, timed};

const QUICK_ROUNDS: usize = 15;
const SLOW_ROUNDS: usize = 5;
const SMALL_FORM: [&str; 2] = ["--fields", "10"];
const CALLS_BEFORE_MEMORY: usize = 300;
const CANVAS_COLOUR: [u8; 3] = [0xFF, 0, 0xFF];

/// The peers read Win32, WinForms and Tk through parts of UI Automation that the lab lacks.
const WINDOWS_TOOLKITS: [(&str, &str); 2] = [("WPF", "wpf"), ("Qt", "qt-windows")];

pub fn on_linux() -> Result<Vec<Figure>> {
    let desk = &mut Desk::new(Platform::Linux)?;
    let mut figures = reading_and_acting(desk, Platform::Linux, &TOOLKITS)?;
    figures.push(capture(&covered_form(desk, "gtk3", &["--rows", "8"])?)?);
    figures.push(memory(&covered_form(desk, "gtk3", &SMALL_FORM)?));
    Ok(figures)
}

pub fn on_windows() -> Result<Vec<Figure>> {
    reading_and_acting(&mut Desk::new(Platform::Windows)?, Platform::Windows, &WINDOWS_TOOLKITS)
}

fn reading_and_acting(desk: &mut Desk, platform: Platform, toolkits: &[(&str, &str)]) -> Result<Vec<Figure>> {
    let mut figures = Vec::from(start(platform));
    for (toolkit, fixture) in toolkits {
        figures.extend(large_listing(platform, &covered_form(desk, fixture, &["--controls", "500"])?, toolkit));
        figures.extend(small_form(platform, &covered_form(desk, fixture, &SMALL_FORM)?, toolkit)?);
        figures.extend(whole_form(platform, desk, fixture, toolkit));
    }
    Ok(figures)
}

fn figure(name: impl Into<String>, unit: &'static str, values: Vec<Value>) -> Figure {
    Figure::new(name, unit, ENTRANTS.iter().map(|entrant| entrant.name).zip(values))
}

fn aimed_at(platform: Platform, form: &Form, entrant: &Entrant) -> Result<Box<dyn Contender>> {
    let mut contender = (entrant.start)(platform)?;
    contender.aim(pid(form)?, &form.title)?;
    Ok(contender)
}

fn all_aimed_at(platform: Platform, form: &Form) -> Result<Vec<Box<dyn Contender>>> {
    ENTRANTS.iter().map(|entrant| aimed_at(platform, form, entrant)).collect()
}

/// A job that gives its milliseconds and its tokens.
fn time_and_tokens(name: &str, rounds: usize, mut job: impl FnMut(&Entrant) -> Result<(f64, usize)>) -> [Figure; 2] {
    let mut entrants = ENTRANTS.map(|entrant| (entrant, Vec::new()));
    let times = interleave(rounds, &mut entrants, |(entrant, counts)| {
        let (time, count) = job(entrant).context("failed")?;
        counts.push(count as f64);
        Ok(time)
    });
    let counts = entrants.map(|(_, counts)| Value::median(counts)).into();
    [figure(name, "ms", times), figure(format!("{name}: tokens"), "", counts)]
}

fn start(platform: Platform) -> [Figure; 2] {
    time_and_tokens("Start to tool list", QUICK_ROUNDS, |entrant| {
        let ((_running, tools), time) = timed(|| {
            let mut contender = (entrant.start)(platform)?;
            let tools = contender.client().tools()?;
            Ok((contender, tools))
        })?;
        Ok((time, tokens::of_schemas(&tools)))
    })
}

fn large_listing(platform: Platform, form: &Form, toolkit: &str) -> [Figure; 2] {
    time_and_tokens(&format!("First look at 500 controls, {toolkit}"), SLOW_ROUNDS, |entrant| {
        let mut contender = aimed_at(platform, form, entrant)?;
        let (listing, time) = timed(|| contender.list())?;
        let is_listed = |number: usize| listing.contains(&format!("\"{}{number}\"", ["C", "B"][number % 2]));
        ensure!((1..=500).all(is_listed), "the listing is incomplete");
        Ok((time, tokens::count(&listing)))
    })
}

fn small_form(platform: Platform, form: &Form, toolkit: &str) -> Result<[Figure; 2]> {
    let mut contenders = all_aimed_at(platform, form)?;
    let listings = interleave(QUICK_ROUNDS, &mut contenders, |contender| list(contender.as_mut()).context("failed"));
    let clicks =
        interleave(QUICK_ROUNDS, &mut contenders, |contender| click(contender.as_mut(), form).context("failed"));
    Ok([
        figure(format!("Listing of a small form, {toolkit}"), "ms", listings),
        figure(format!("Click with its effect read back, {toolkit}"), "ms", clicks),
    ])
}

fn list(contender: &mut dyn Contender) -> Result<f64> {
    let (listing, time) = timed(|| contender.list())?;
    ensure!(listing.contains("Field 10") && listing.contains("Submit"), "the listing is incomplete");
    Ok(time)
}

fn click(contender: &mut dyn Contender, form: &Form) -> Result<f64> {
    let (before, status) = (form.log.count("Submit", "click")?, form.next_status("Submit", "click")?);
    let ((), time) = timed(|| contender.perform(&[Step::Click { button: "Submit", status: Some(&status) }]))?;
    ensure!(form.log.count("Submit", "click")? == before + 1, "the form did not get one click");
    Ok(time)
}

/// A look, ten fields and a click, on a fresh form each time.
fn whole_form(platform: Platform, desk: &mut Desk, fixture: &str, toolkit: &str) -> [Figure; 2] {
    let fields: Vec<_> = (1..=10).map(|place| (place, format!("Field {place}"), format!("Answer {place}"))).collect();
    let fills = fields.iter().map(|(place, label, text)| Step::Fill { label, place: *place, text });
    let steps: Vec<_> = fills.chain([Step::Click { button: "Submit", status: Some("Submit click 1") }]).collect();
    time_and_tokens(&format!("A 10-field form to its verified end, {toolkit}"), SLOW_ROUNDS, |entrant| {
        let form = covered_form(desk, fixture, &SMALL_FORM)?;
        let mut contender = aimed_at(platform, &form, entrant)?;
        let ((), time) = timed(|| contender.list().and_then(|_| contender.perform(&steps)))?;
        let events = form.log.all()?;
        let is_filled = |(_, label, text): &(_, String, String)| {
            events.iter().rfind(|event| event.is(label, "text")).is_some_and(|event| event.value == *text)
        };
        ensure!(fields.iter().all(is_filled) && form.log.count("Submit", "click")? == 1, "the form is not filled in");
        Ok((time, tokens::count(&contender.client().transcript)))
    })
}

fn capture(form: &Form) -> Result<Figure> {
    let times = interleave(QUICK_ROUNDS, &mut all_aimed_at(Platform::Linux, form)?, |contender| {
        time_capture(contender.as_mut())
    });
    Ok(figure("Covered capture, encoded", "ms", times))
}

pub fn time_capture(contender: &mut dyn Contender) -> Result<f64> {
    let reply = contender.capture().context("failed")?;
    let picture = image::load_from_memory(reply.images.first().context("no image")?)?.into_rgb8();
    ensure!(picture.pixels().any(|pixel| pixel.0 == CANVAS_COLOUR), "wrong pixels");
    Ok(reply.took.as_secs_f64() * 1000.0)
}

fn memory(form: &Form) -> Figure {
    let sizes = interleave(1, &mut { ENTRANTS }, |entrant| {
        let mut contender = aimed_at(Platform::Linux, form, entrant)?;
        for call in 0..CALLS_BEFORE_MEMORY {
            if call % 10 == 0 { click(contender.as_mut(), form) } else { list(contender.as_mut()) }
                .context("failed")?;
        }
        resident_megabytes(contender.client().server.pid())
    });
    figure(format!("Memory after {CALLS_BEFORE_MEMORY} calls"), "MB", sizes)
}

fn resident_megabytes(pid: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    Ok(kilobytes.context("no VmRSS")?.trim().parse::<f64>()? / 1024.0)
}
