//! Cua Driver: batches through `run_steps` with `expect`, as its guide advises, and no cursor animation.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use quiethand_conformance::{Platform, Reply, need, wait_for};
use serde_json::{Value, json};

use super::{Client, Contender, Step, with};
use crate::programs;

const OFFLINE: [(&str, &str); 3] =
    [("CUA_DRIVER_RS_TELEMETRY_ENABLED", "false"), ("CUA_DRIVER_RS_UPDATE_CHECK", "false"), ("DO_NOT_TRACK", "1")];

struct Cua {
    client: Client,
    /// Its `pid` and `window_id`.
    window: Value,
}

pub fn start(platform: Platform) -> Result<Box<dyn Contender>> {
    let program = native_program(platform)?;
    let client = Client::start(platform, |product| {
        let mut command = platform.command(program, product.home());
        command.args(["mcp", "--no-overlay"]).envs(OFFLINE);
        command
    })?;
    Ok(Box::new(Cua { client, window: Value::Null }))
}

/// Without the Python launcher, which would count towards its start and its memory.
fn native_program(platform: Platform) -> Result<PathBuf> {
    if platform == Platform::Windows {
        return Ok(need("peers-windows").join("Lib/site-packages/cua_driver/bin/cua-driver.exe"));
    }
    let python = fs::read_dir(programs::peers()?.join("lib"))?.next().context("the peers are not installed")??;
    Ok(python.path().join("site-packages/cua_driver/bin/cua-driver"))
}

impl Cua {
    fn call(&mut self, tool: &str, arguments: Value) -> Result<Reply> {
        self.client.call(tool, with(arguments, self.window.clone()))
    }
}

impl Contender for Cua {
    fn client(&mut self) -> &mut Client {
        &mut self.client
    }

    fn aim(&mut self, pid: u32, title: &str) -> Result<()> {
        let id: u64 = wait_for(title, || {
            let windows = self.client.server.call("list_windows", json!({ "pid": pid }))?.text;
            let line = windows.lines().find(|line| line.contains(title));
            // `window_id=7` on Linux, and `[window_id: 7]` on Windows.
            let after = line.and_then(|line| Some(line.split_once("window_id")?.1));
            Ok(after.and_then(|after| after.split(['=', ':', ' ', ']']).find_map(|word| word.parse().ok())))
        })?;
        self.window = json!({ "pid": pid, "window_id": id });
        Ok(())
    }

    fn list(&mut self) -> Result<String> {
        let whole = json!({ "include_screenshot": false, "max_elements": 5000, "timeout_ms": 30_000 });
        Ok(self.call("get_window_state", whole)?.text)
    }

    fn capture(&mut self) -> Result<Reply> {
        self.call("get_window_state", json!({ "include_accessibility_tree": false }))
    }

    fn perform(&mut self, steps: &[Step]) -> Result<()> {
        let mut batch = Vec::new();
        for step in steps {
            // Menus are no step of a batch.
            if let Step::Menu { path, .. } = step {
                self.call("invoke_menu", json!({ "path": path }))?;
            }
            batch.extend(word(step));
        }
        if batch.is_empty() {
            return Ok(());
        }
        let report = self.call("run_steps", json!({ "steps": batch }))?.text;
        // It says "ok" whatever it reads back, and a model would compare the two.
        for step in steps {
            if let Step::Fill { text, .. } = step {
                ensure!(report.contains(&format!("read back '{text}'")), "{report}");
            }
        }
        Ok(())
    }
}

/// `set_value` reads its value back unasked.
fn word(step: &Step) -> Option<Value> {
    let shows = |status: Option<&str>| json!({ "expect": status.map(|text| [json!({ "text": text })]) });
    let select = |name| json!({ "click": { "name": name }, "expect": [{ "name": name, "selected": true }] });
    Some(match *step {
        Step::Click { button, status } => with(json!({ "click": { "role": "button", "name": button } }), shows(status)),
        // It lists a GTK field under its value, once it has one.
        Step::Fill { place, text, .. } => {
            json!({ "set_value": { "role": "textfield", "nth": place - 1, "value": text } })
        }
        Step::Write { label, text } => {
            json!({ "set_value": with(json!({ "role": "textfield", "nth": 0, "value": text }), json!({ "name": label })) })
        }
        Step::Check { checkbox } => select(checkbox),
        Step::Select { item } => select(item),
        Step::Slide { value } => json!({ "set_value": { "role": "slider", "value": value } }),
        Step::Choose { option } => json!({ "set_value": { "role": "combobox", "value": option } }),
        Step::Menu { status, .. } => shows(Some(status?)),
        Step::Shortcut { keys, status } => with(json!({ "hotkey": { "keys": keys } }), shows(Some(status))),
    })
}
