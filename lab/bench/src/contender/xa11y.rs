//! xa11y: an `action`, then `find` for its effect, as its instructions advise.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use quiethand_conformance::{Platform, Reply, need};
use serde_json::{Value, json};

use super::{Client, Contender, Step, with};
use crate::programs;

/// How long an effect is looked for. It is Cua Driver's default.
const EFFECT_WAIT: Duration = Duration::from_secs(2);
/// Toolkits differ in which of these they take for choosing something.
const CHOOSE: &[&str] = &["select", "press", "toggle"];

struct Xa11y {
    client: Client,
    pid: u32,
    /// What every selector starts with.
    scope: String,
}

pub fn start(platform: Platform) -> Result<Box<dyn Contender>> {
    let (program, launcher): (_, &[_]) = match platform {
        Platform::Linux => (programs::peers()?.join("bin/xa11y"), &[]),
        // A wheel that is unpacked for another system gets no launcher.
        Platform::Windows => (need("python").join("python.exe"), &["-c", "from xa11y._cli import main; main()"]),
    };
    let client = Client::start(platform, |product| {
        let mut command = platform.command(program, product.home());
        command.args(launcher).arg("mcp").env("XA11Y_DEFAULT_TIMEOUT", EFFECT_WAIT.as_secs().to_string());
        command
    })?;
    Ok(Box::new(Xa11y { client, pid: 0, scope: String::new() }))
}

impl Xa11y {
    fn on(&self, selector: &str) -> Value {
        json!({ "pid": self.pid, "selector": format!("{}{selector}", self.scope) })
    }

    /// Takes the first verb that the element supports.
    fn act(&mut self, verbs: &[&str], selector: &str, value: Option<&str>) -> Result<()> {
        for verb in verbs {
            match self.client.call("action", with(self.on(selector), json!({ "action": verb, "value": value }))) {
                Err(error) if error.to_string().contains("not supported") => {}
                outcome => return outcome.map(drop),
            }
        }
        bail!("{selector} supports none of {verbs:?}")
    }

    fn find(&mut self, selector: &str) -> Result<Value> {
        let start = Instant::now();
        loop {
            match self.client.call("find", self.on(selector)) {
                Err(_) if start.elapsed() < EFFECT_WAIT => {}
                found => return Ok(serde_json::from_str::<Value>(&found?.text)?["matches"][0].take()),
            }
        }
    }

    fn shows(&mut self, status: Option<&str>) -> Result<()> {
        status.map_or(Ok(()), |status| self.find(&named("static_text", status)).map(drop))
    }

    /// Reads the element back, and requires one of these fields to have its value.
    fn confirm(&mut self, selector: &str, wanted: &[(&str, Value)]) -> Result<()> {
        let element = self.find(selector)?;
        let holds = wanted.iter().find(|(pointer, value)| element.pointer(pointer) == Some(value));
        holds.map(drop).with_context(|| format!("it reads {element}"))
    }

    fn set(&mut self, selector: &str, text: &str) -> Result<()> {
        self.act(&["set-value"], selector, Some(text))?;
        self.confirm(selector, &[("/value", text.into())])
    }

    fn step(&mut self, step: Step) -> Result<()> {
        match step {
            Step::Click { button, status } => {
                self.act(&["press"], &named("button", button), None).and_then(|()| self.shows(status))
            }
            Step::Fill { place, text, .. } => self.set(&format!("text_field:nth({place})"), text),
            Step::Write { text, .. } => self.set("text_area", text),
            Step::Check { checkbox: name } | Step::Select { item: name } => {
                let selector = named("*", name);
                self.act(CHOOSE, &selector, None)?;
                self.confirm(&selector, &[("/states/checked", "on".into()), ("/states/selected", true.into())])
            }
            Step::Slide { value } => {
                self.act(&["set-numeric-value"], "slider", Some(value))?;
                self.confirm("slider", &[("/numeric_value", value.parse::<f64>()?.into())])
            }
            Step::Choose { option } => {
                self.act(CHOOSE, &format!("combo_box {}", named("*", option)), None)?;
                self.confirm("combo_box", &[("/name", option.into())])
            }
            Step::Menu { path, status } => {
                // Mousepad pads the names of its menu items.
                let item = format!("menu_item[name*=\"{}\"]", path.last().context("an empty menu path")?);
                self.act(&["press"], &item, None).and_then(|()| self.shows(status))
            }
            Step::Shortcut { .. } => bail!("its keys go only to the focused window"),
        }
    }
}

fn named(role: &str, name: &str) -> String {
    format!("{role}[name=\"{name}\"]")
}

impl Contender for Xa11y {
    fn client(&mut self) -> &mut Client {
        &mut self.client
    }

    fn aim(&mut self, pid: u32, _title: &str) -> Result<()> {
        (self.pid, self.scope) = (pid, String::new());
        Ok(())
    }

    fn aim_at_dialog(&mut self, pid: u32, title: &str) -> Result<()> {
        (self.pid, self.scope) = (pid, named("*", title) + " ");
        Ok(())
    }

    fn list(&mut self) -> Result<String> {
        Ok(self.client.call("tree", json!({ "pid": self.pid }))?.text)
    }

    fn capture(&mut self) -> Result<Reply> {
        let bounds = self.find("window")?["bounds"].take();
        self.client.call("screenshot", bounds)
    }

    fn perform(&mut self, steps: &[Step]) -> Result<()> {
        steps.iter().try_for_each(|step| self.step(*step))
    }
}
