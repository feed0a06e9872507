//! A covered page through DevTools, beside Playwright MCP. A sample counts only if its result is right.

use anyhow::{Context, Result, ensure};
use quiethand_bench::tokens;
use quiethand_conformance::{Desk, Form, Platform};
use serde_json::json;

use super::covered_form;
use super::speed::time_capture;
use crate::contender::{Contender, Step, ours, playwright};
use crate::figure::{Figure, OURS, Value, interleave, timed};

const QUICK_ROUNDS: usize = 15;
const SLOW_ROUNDS: usize = 5;
const CONTROLS: usize = 5_000;
const NAMES: [&str; 2] = [OURS, "Playwright MCP"];

/// Each has a browser of its own, so that what one switches on there does not slow the other.
struct Runner {
    contender: Box<dyn Contender>,
    form: Form,
    token_counts: Vec<f64>,
}

pub fn measure() -> Result<Vec<Figure>> {
    let desk = &mut Desk::new(Platform::Linux)?;
    let mut figures = Vec::new();
    {
        let runners = &mut warm_runners(desk, &["--rows", "8"])?;
        figures.extend(time_and_tokens("Listing of the form", QUICK_ROUNDS, runners, Runner::list_form));
        figures.extend(time_and_tokens("Click with its effect read back", QUICK_ROUNDS, runners, Runner::click));
        let times = interleave(QUICK_ROUNDS, runners, |runner| time_capture(runner.contender.as_mut()));
        figures.push(figure("Covered screenshot, encoded", "ms", times));
    }
    {
        let runners = &mut warm_runners(desk, &["--fields", "10"])?;
        figures.extend(time_and_tokens("A 10-field form to its verified end", SLOW_ROUNDS, runners, Runner::fill_in));
    }
    let runners = &mut warm_runners(desk, &["--controls", &CONTROLS.to_string()])?;
    figures.extend(time_and_tokens("One look at 5,000 controls", SLOW_ROUNDS, runners, Runner::look));
    figures.extend(time_and_tokens("All 5,000 controls listed", SLOW_ROUNDS, runners, Runner::list_all));
    Ok(figures)
}

fn warm_runners(desk: &mut Desk, args: &[&str]) -> Result<[Runner; 2]> {
    let mut runner = |start: fn(&Form) -> Result<Box<dyn Contender>>| -> Result<Runner> {
        let form = covered_form(desk, "devtools", args)?;
        let mut contender = start(&form)?;
        contender.aim(super::pid(&form)?, &form.title)?;
        contender.list()?;
        Ok(Runner { contender, form, token_counts: Vec::new() })
    };
    Ok([runner(|_| ours::start(Platform::Linux))?, runner(playwright::start)?])
}

fn figure(name: impl Into<String>, unit: &'static str, values: Vec<Value>) -> Figure {
    Figure::new(name, unit, NAMES.into_iter().zip(values))
}

/// The job gives its milliseconds. Its tokens are those of its calls and their replies.
fn time_and_tokens(
    name: &str,
    rounds: usize,
    runners: &mut [Runner],
    job: fn(&mut Runner) -> Result<f64>,
) -> [Figure; 2] {
    let times = interleave(rounds, runners, |runner| {
        runner.contender.client().transcript.clear();
        let time = job(runner).context("failed")?;
        runner.token_counts.push(tokens::count(&runner.contender.client().transcript) as f64);
        Ok(time)
    });
    let counts = runners.iter_mut().map(|runner| Value::median(std::mem::take(&mut runner.token_counts))).collect();
    [figure(name, "ms", times), figure(format!("{name}: tokens"), "", counts)]
}

impl Runner {
    fn list_form(&mut self) -> Result<f64> {
        let (listing, time) = timed(|| self.contender.list())?;
        let names = ["Serial", "Banana", "Grace", "Redeem", "Clean up"];
        ensure!(names.iter().all(|name| listing.contains(name)), "the listing is incomplete");
        Ok(time)
    }

    fn click(&mut self) -> Result<f64> {
        let status = self.form.next_status("Count", "click")?;
        let ((), time) = timed(|| self.contender.perform(&[Step::Click { button: "Count", status: Some(&status) }]))?;
        let events = self.form.log.take()?;
        ensure!(matches!(&events[..], [only] if only.is("Count", "click")), "the form did not get one click");
        Ok(time)
    }

    /// A listing, ten fields and a click. Each round's texts are new.
    fn fill_in(&mut self) -> Result<f64> {
        let (round, status) = (self.form.log.count("Submit", "click")?, self.form.next_status("Submit", "click")?);
        let fields: Vec<_> =
            (1..=10).map(|place| (place, format!("Field {place}"), format!("Answer {round}{place}"))).collect();
        let fills = fields.iter().map(|(place, label, text)| Step::Fill { label, place: *place, text });
        let steps: Vec<_> = fills.chain([Step::Click { button: "Submit", status: Some(&status) }]).collect();
        let ((), time) = timed(|| self.contender.list().and_then(|_| self.contender.perform(&steps)))?;
        let wanted =
            fields.iter().map(|(_, label, text)| format!("{label} text {text}")).chain(["Submit click".into()]);
        ensure!(self.form.log.take()?.iter().map(ToString::to_string).eq(wanted), "the form is not filled in");
        Ok(time)
    }

    fn look(&mut self) -> Result<f64> {
        let (listing, time) = timed(|| self.contender.list())?;
        ensure!(listing.contains("\"B1\""), "the listing is empty");
        Ok(time)
    }

    /// quiethand's listing comes in pages, and each says where the next begins.
    fn list_all(&mut self) -> Result<f64> {
        let next_page =
            |page: &str| page.rsplit_once("from=")?.1.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok();
        let (listing, time) = timed(|| {
            let mut pages = vec![self.contender.list()?];
            while let Some::<usize>(from) = pages.last().and_then(|page| next_page(page)) {
                let look = json!({ "window": self.form.title, "show": "elements", "from": from });
                pages.push(self.contender.client().call("look", look)?.text);
            }
            Ok(pages.concat())
        })?;
        let count = |start: &str| listing.matches(start).count();
        ensure!(count("button \"B") + count("checkbox \"C") == CONTROLS, "the listing is incomplete");
        Ok(time)
    }
}
