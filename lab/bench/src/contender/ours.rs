//! quiethand, with its default settings.

use anyhow::{Result, ensure};
use quiethand_conformance::{Outcome, Platform, Reply};
use serde_json::{Value, json};

use super::{Client, Contender, Step, with};

struct Ours {
    client: Client,
    window: String,
}

pub fn start(platform: Platform) -> Result<Box<dyn Contender>> {
    let client = Client::start(platform, |product| {
        let mut command = product.command();
        command.arg("mcp");
        command
    })?;
    Ok(Box::new(Ours { client, window: String::new() }))
}

impl Contender for Ours {
    fn client(&mut self) -> &mut Client {
        &mut self.client
    }

    fn aim(&mut self, _pid: u32, title: &str) -> Result<()> {
        self.window = title.into();
        Ok(())
    }

    fn list(&mut self) -> Result<String> {
        Ok(self.client.call("look", json!({ "window": self.window, "show": "elements" }))?.text)
    }

    fn capture(&mut self) -> Result<Reply> {
        self.client.call("look", json!({ "window": self.window, "show": "image" }))
    }

    fn perform(&mut self, steps: &[Step]) -> Result<()> {
        let worded: Vec<_> = steps.iter().map(word).collect();
        // The peers are not asked for the window's new state either.
        let reply = self.client.call("act", json!({ "window": self.window, "steps": worded, "then": "none" }))?;
        let done = reply.outcomes().into_iter().filter(|it| matches!(it, Outcome::Verified | Outcome::Changed));
        ensure!(done.count() == steps.len(), "{}", reply.text);
        Ok(())
    }
}

fn word(step: &Step) -> Value {
    match *step {
        Step::Click { button, status } => with(json!({ "do": "click", "target": button }), json!({ "expect": status })),
        Step::Fill { label, text, .. } => json!({ "do": "set", "target": label, "text": text }),
        Step::Write { text, .. } => json!({ "do": "set", "target": "document:", "text": text }),
        Step::Check { checkbox } => json!({ "do": "check", "target": checkbox }),
        Step::Select { item } => json!({ "do": "select", "target": item }),
        Step::Slide { value } => json!({ "do": "set", "target": "slider:", "text": value }),
        Step::Choose { option } => json!({ "do": "select", "target": "combobox:", "option": option }),
        Step::Menu { path, status } => {
            with(json!({ "do": "menu", "path": path.join(" > ") }), json!({ "expect": status }))
        }
        Step::Shortcut { keys, status } => json!({ "do": "key", "keys": keys.join("+"), "expect": status }),
    }
}
