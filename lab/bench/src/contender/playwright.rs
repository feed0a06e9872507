//! Playwright MCP on a running browser, with its waits and extra output switched off.

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use quiethand_conformance::{Form, Platform, Reply};
use serde_json::json;

use super::{Client, Contender, Step};

const LEANEST: [&str; 6] = ["--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none"];

struct Playwright {
    client: Client,
    snapshot: String,
}

pub fn start(form: &Form) -> Result<Box<dyn Contender>> {
    let opened = fs::read_to_string(form.log.path().with_file_name("profile").join("DevToolsActivePort"))?;
    let endpoint = format!("http://127.0.0.1:{}", opened.lines().next().context("the browser has no port")?);
    let script = quiethand_clients::need("playwright").join("node_modules/@playwright/mcp/cli.js");
    let client = Client::start(Platform::Linux, |product| {
        let mut command = Platform::Linux.command("node", product.home());
        command.arg(script).args(LEANEST).args(["--cdp-endpoint", &endpoint]);
        command
    })?;
    Ok(Box::new(Playwright { client, snapshot: String::new() }))
}

impl Playwright {
    /// From the last snapshot, as a model would take it.
    fn reference(&self, role: &str, name: &str) -> Result<String> {
        let line = self.snapshot.lines().find(|line| line.contains(&format!("{role} \"{name}\"")));
        let reference = line.and_then(|line| line.split_once("[ref=")?.1.split_once(']'));
        Ok(reference.with_context(|| format!("no {name} in the snapshot"))?.0.to_owned())
    }
}

impl Contender for Playwright {
    fn client(&mut self) -> &mut Client {
        &mut self.client
    }

    fn aim(&mut self, _pid: u32, _title: &str) -> Result<()> {
        Ok(())
    }

    fn list(&mut self) -> Result<String> {
        self.snapshot = self.client.call("browser_snapshot", json!({}))?.text;
        Ok(self.snapshot.clone())
    }

    fn capture(&mut self) -> Result<Reply> {
        self.client.call("browser_take_screenshot", json!({ "scale": "css" }))
    }

    /// Fields, then one click. A snapshot reads the fields back, together with the status.
    fn perform(&mut self, steps: &[Step]) -> Result<()> {
        let [fills @ .., Step::Click { button, status: Some(status) }] = steps else { bail!("not offered") };
        let (mut fields, mut wanted) = (Vec::new(), vec![*status]);
        for fill in fills {
            let Step::Fill { label, text, .. } = fill else { bail!("not offered") };
            let target = self.reference("textbox", label)?;
            fields.push(json!({ "name": label, "type": "textbox", "target": target, "value": text }));
            wanted.push(text);
        }
        if !fields.is_empty() {
            self.client.call("browser_fill_form", json!({ "fields": fields }))?;
        }
        self.client.call("browser_click", json!({ "target": self.reference("button", button)? }))?;
        if fields.is_empty() {
            return self.client.call("browser_wait_for", json!({ "text": status })).map(drop);
        }
        let snapshot = self.list()?;
        ensure!(wanted.iter().all(|text| snapshot.contains(text)), "the effect was not read back");
        Ok(())
    }
}
