//! The clients that run on Node: Gemini CLI, pi and MCP Inspector.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::{Model, Scratch, need, printed};

/// Node's own programs, and those of the packages that were installed for it.
pub fn node_program(scratch: &Scratch, name: &str) -> Command {
    let folder = need("node-clients");
    let path = format!("{0}/bin:{0}/node_modules/.bin:/usr/bin:/bin", folder.display());
    let mut command = scratch.command(name);
    command.env("PATH", path);
    command
}

/// Gemini CLI, in a folder that it trusts, and with every tool approved.
pub struct Gemini<'a> {
    scratch: &'a Scratch,
    model_url: String,
}

impl<'a> Gemini<'a> {
    pub fn new(scratch: &'a Scratch, model: &Model) -> Self {
        let settings = json!({
            "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
            "privacy": {"usageStatisticsEnabled": false},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "tools": {"useRipgrep": false},
        });
        scratch.write_home(".gemini/settings.json", &format!("{settings:#}"));
        Self { scratch, model_url: model.url() }
    }

    pub fn command(&self) -> Command {
        let mut command = node_program(self.scratch, "gemini");
        command.env("GOOGLE_GEMINI_BASE_URL", &self.model_url).env("GEMINI_API_KEY", "scripted");
        command.env("GEMINI_CLI_TRUST_WORKSPACE", "true").env("GEMINI_CLI_NO_RELAUNCH", "true");
        command
    }

    /// Runs one turn. With a named model, it asks no other which to use.
    #[track_caller]
    pub fn print(&self, prompt: &str) -> String {
        printed(self.command().args(["--model", "gemini-2.5-pro", "--approval-mode", "yolo", "--prompt", prompt]))
    }
}

pub struct Pi<'a> {
    scratch: &'a Scratch,
}

impl<'a> Pi<'a> {
    pub fn new(scratch: &'a Scratch, model: &Model) -> Self {
        let provider = json!({"baseUrl": model.url(), "api": "anthropic-messages", "apiKey": "scripted", "models": [{"id": "one"}]});
        scratch.write_home(".pi/agent/models.json", &json!({"providers": {"scripted": provider}}).to_string());
        Self { scratch }
    }

    pub fn command(&self) -> Command {
        let mut command = node_program(self.scratch, "pi");
        command.env("PI_OFFLINE", "1").env("PI_TELEMETRY", "0");
        command
    }

    /// Runs one turn.
    #[track_caller]
    pub fn print(&self, prompt: &str) -> String {
        printed(self.command().args(["--model", "scripted/one", "--print", prompt]))
    }
}

/// The names of the tools that MCP Inspector finds in a server of a client's settings.
#[track_caller]
pub fn inspect(scratch: &Scratch, settings: &Path, server: &str) -> Vec<String> {
    let mut inspector = node_program(scratch, "mcp-inspector");
    inspector.args(["--cli", "--config"]).arg(settings).args(["--server", server, "--method", "tools/list"]);
    let listing: Value = serde_json::from_str(&printed(&mut inspector)).expect("a listing in JSON");
    let tools = listing["tools"].as_array().expect("a list of tools");
    tools.iter().map(|tool| tool["name"].as_str().expect("a name").to_owned()).collect()
}
