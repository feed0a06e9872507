//! quiethand alone: each tool and each step kind, over MCP and on the command line.

use anyhow::{Context, Result, bail, ensure};
use quiethand_conformance::{Desk, Fixture, Form, Outcome, Product};
use serde_json::{Value, json};

use super::calls::Interface;
use super::covered_form;
use crate::figure::{Figure, interleave};

const ROUNDS: usize = 5;
const ROWS: &str = "1000";
const MANY_ROWS: &str = "10000";

enum Call {
    Tool(&'static str, Value),
    Step {
        /// Done beforehand, and not timed.
        prelude: Option<Value>,
        step: Value,
        outcome: Outcome,
        /// The start of what the form must then have logged.
        logged: Option<String>,
    },
}

/// Given the form, and a number that grows by one with each call on it.
type Script = fn(&Form, usize) -> Result<Call>;

const CALLS: &[(&str, Script)] = &[
    ("`windows`", |_, _| Ok(Call::Tool("windows", json!({})))),
    ("`look`, elements", |form, _| look(form, "elements")),
    ("`look`, changes", |form, _| look(form, "changes")),
    ("`look`, text", |form, _| look(form, "text")),
    ("`look`, menu", |form, _| look(form, "menu")),
    ("`look`, image", |form, _| look(form, "image")),
    ("`look`, both", |form, _| look(form, "both")),
    ("`look`, ocr", |form, _| look(form, "ocr")),
    ("`look`, a query over every row", |form, _| {
        Ok(Call::Tool("look", json!({ "window": form.title, "query": "Row 987" })))
    }),
    ("`window`, move", |form, n| {
        Ok(Call::Tool("window", json!({ "window": form.title, "action": "move", "x": 50 + n })))
    }),
    ("`clipboard`, write", |_, n| Ok(Call::Tool("clipboard", json!({ "text": format!("Text {n}") })))),
    ("`clipboard`, read", |_, _| Ok(Call::Tool("clipboard", json!({})))),
    ("`notifications`", |_, _| Ok(Call::Tool("notifications", json!({})))),
    ("`click`", |form, _| expecting(form, json!({ "do": "click", "target": "Count" }), "Count", "click")),
    ("`double_click`", |form, _| {
        expecting(form, json!({ "do": "double_click", "target": "Cherry" }), "Fruit", "double")
    }),
    ("`right_click`", |form, _| expecting(form, json!({ "do": "right_click", "target": "Canvas" }), "Canvas", "right")),
    ("`hover`, with no wait for an effect", |_, _| {
        Ok(ending(json!({ "do": "hover", "target": "Canvas", "timeout": 0 }), Outcome::Unknown))
    }),
    ("`focus`", |_, n| Ok(ending(json!({ "do": "focus", "target": (["Notes", "Name"][n % 2]) }), Outcome::Verified))),
    ("`set`", |_, n| Ok(causing(set_name(n), "Name text"))),
    ("`set`, a slider", |_, n| {
        Ok(causing(json!({ "do": "set", "target": "Volume", "text": (30 + n).to_string() }), "Volume value"))
    }),
    ("`clear`", |_, n| Ok(causing(json!({ "do": "clear", "target": "Name" }), "Name text").after(set_name(n)))),
    ("`type`", |_, n| Ok(causing(json!({ "do": "type", "target": "Notes", "text": format!("{n} ") }), "Notes text"))),
    ("`select_text`", |_, n| Ok(ending(select_in_name(), Outcome::Verified).after(set_name(n)))),
    ("`copy`", |_, _| Ok(ending(json!({ "do": "copy", "target": "Name" }), Outcome::Verified).after(select_in_name()))),
    ("`paste`", |_, _| Ok(causing(json!({ "do": "paste", "target": "Notes", "text": "more" }), "Notes text"))),
    ("`check`, `uncheck`", |_, n| {
        Ok(causing(json!({ "do": (["check", "uncheck"][n % 2]), "target": "Gift wrap" }), "Gift wrap check"))
    }),
    ("`toggle`", |_, _| Ok(causing(json!({ "do": "toggle", "target": "Gift wrap" }), "Gift wrap check"))),
    ("`select`, a combo box", |_, n| {
        Ok(causing(json!({ "do": "select", "target": "Size", "option": (["Large", "Medium"][n % 2]) }), "Size select"))
    }),
    ("`select`, a list item", |_, n| {
        Ok(causing(json!({ "do": "select", "target": (["Apple", "Banana"][n % 2]) }), "Fruit select"))
    }),
    ("`expand`, `collapse`", |_, n| {
        let kind = ["expand", "collapse"][n % 2];
        Ok(causing(json!({ "do": kind, "target": "Documents" }), &format!("Folders {kind}")))
    }),
    ("`menu`", |form, _| expecting(form, json!({ "do": "menu", "path": "File > Save" }), "Save", "menu")),
    ("`key`", |form, _| expecting(form, json!({ "do": "key", "keys": "ctrl+s" }), "Save", "menu")),
    ("`scroll`", |_, _| Ok(ending(json!({ "do": "scroll", "target": "Rows", "direction": "down" }), Outcome::Changed))),
    ("`drag`", |form, _| expecting(form, json!({ "do": "drag", "target": "Canvas", "to": "Count" }), "Canvas", "drag")),
    ("`wait`, for what is there", |_, _| Ok(ending(json!({ "do": "wait", "target": "Count" }), Outcome::Verified))),
    ("`logs`", |_, _| Ok(Call::Tool("logs", json!({})))),
];

fn look(form: &Form, show: &str) -> Result<Call> {
    Ok(Call::Tool("look", json!({ "window": form.title, "show": show })))
}

fn set_name(number: usize) -> Value {
    json!({ "do": "set", "target": "Name", "text": format!("Ada {number}") })
}

fn select_in_name() -> Value {
    json!({ "do": "select_text", "target": "Name", "text": "Ada" })
}

fn ending(step: Value, outcome: Outcome) -> Call {
    Call::Step { prelude: None, step, outcome, logged: None }
}

fn causing(step: Value, logged: &str) -> Call {
    Call::Step { prelude: None, step, outcome: Outcome::Verified, logged: Some(logged.to_owned()) }
}

fn expecting(form: &Form, mut step: Value, control: &str, event: &str) -> Result<Call> {
    step["expect"] = form.next_status(control, event)?.into();
    Ok(causing(step, &format!("{control} {event}")))
}

impl Call {
    fn after(mut self, first: Value) -> Self {
        if let Self::Step { prelude, .. } = &mut self {
            *prelude = Some(first);
        }
        self
    }
}

pub fn on_linux() -> Result<Vec<Figure>> {
    measure("gtk3")
}

pub fn on_windows() -> Result<Vec<Figure>> {
    measure("win32")
}

struct Column {
    name: &'static str,
    form: Form,
    interface: Interface,
    calls: usize,
}

fn measure(fixture: &str) -> Result<Vec<Figure>> {
    let platform = Fixture::named(fixture)?.platform;
    let (desk, product) = (&mut Desk::new(platform)?, &Product::new(platform)?);
    let mut column = |name, rows, interface| {
        anyhow::Ok(Column { name, form: covered_form(desk, fixture, &["--rows", rows])?, interface, calls: 0 })
    };
    let mut columns = [
        column("MCP", ROWS, Interface::mcp(product)?)?,
        column("MCP, 10× the rows", MANY_ROWS, Interface::mcp(product)?)?,
        column("Command line", ROWS, Interface::CommandLine)?,
        column("Command line, 10×", MANY_ROWS, Interface::CommandLine)?,
    ];
    let figures = CALLS.iter().map(|(name, script)| {
        columns.iter_mut().for_each(|column| column.calls = 0);
        let times = interleave(ROUNDS, &mut columns, |column| column.sample(*script, product));
        Figure::new(*name, "ms", columns.iter().map(|column| column.name).zip(times))
    });
    Ok(figures.collect())
}

impl Column {
    fn sample(&mut self, script: Script, product: &Product) -> Result<f64> {
        let call = script(&self.form, self.calls)?;
        self.calls += 1;
        let batch = |step| json!({ "window": self.form.title, "steps": [step] });
        match call {
            Call::Tool(tool, arguments) => self.interface.time(product, tool, arguments).context("not here"),
            Call::Step { prelude, step, outcome, logged } => {
                prelude.map(|step| self.interface.time(product, "act", batch(step))).transpose().context("not done")?;
                let before = self.form.log.all()?.len();
                let (reply, time) = self.interface.call(product, "act", batch(step))?;
                if reply.outcomes() == [Outcome::Refused] {
                    bail!(anyhow::anyhow!(reply.text).context("refused"));
                }
                let events = self.form.log.all()?;
                let is_logged = |logged: String| events[before..].iter().any(|it| it.to_string().starts_with(&logged));
                let is_right = reply.outcomes() == [outcome] && logged.is_none_or(is_logged);
                ensure!(is_right, anyhow::anyhow!(reply.text).context("not done"));
                Ok(time)
            }
        }
    }
}
