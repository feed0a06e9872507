//! The real Codex.

use std::{fs, path::PathBuf, process::Command};

use serde_json::{Value, json};

use crate::{JsonProcess, McpServer, Model, Scratch, codex_binary};

/// Codex, configured in `~/.codex` of a scratch home. Every setter writes that file at once.
#[derive(Clone, Copy)]
pub struct Codex<'a> {
    scratch: &'a Scratch,
}

impl<'a> Codex<'a> {
    pub fn new(scratch: &'a Scratch, model: &Model) -> Self {
        scratch.write_home(".codex/config.toml", "");
        let provider = json!({
            "name": "scripted", "base_url": format!("{}/v1", model.url()), "wire_api": "responses",
            "request_max_retries": 0, "stream_max_retries": 0,
        });
        let features = json!({"plugins": false, "apps": false, "daemon_auto_start": false, "daemon_updates": false});
        // This model has `apply_patch`, and calls tools directly.
        Self { scratch }
            .set(&["model"], json!("gpt-5.5"))
            .set(&["model_provider"], json!("scripted"))
            .set(&["model_providers", "scripted"], provider)
            .set(&["check_for_update_on_startup"], json!(false))
            .set(&["analytics", "enabled"], json!(false))
            .set(&["feedback", "enabled"], json!(false))
            .set(&["features"], features)
    }

    /// Chooses a model that reaches tools only from JavaScript; see [`crate::Step::code`].
    pub fn code_mode(self) -> Self {
        self.set(&["model"], json!("gpt-6.2-sol"))
    }

    /// Registers a server that the first turn waits for.
    pub fn mcp(self, server: McpServer) -> Self {
        let server = server.field("required", json!(true)).field("startup_timeout_sec", json!(60));
        self.set(&["mcp_servers", &server.name], server.entry)
    }

    /// Sets one value of `config.toml`.
    pub fn set(self, keys: &[&str], value: Value) -> Self {
        let text = fs::read_to_string(self.config_file()).expect("Codex's configuration");
        let mut config: Value = toml::from_str(&text).expect("valid TOML");
        *keys.iter().fold(&mut config, |table, key| &mut table[*key]) = value;
        fs::write(self.config_file(), toml::to_string(&config).expect("valid TOML")).expect("a writable home");
        self
    }

    /// Trusts every hook in `~/.codex/hooks.json`; Codex skips the untrusted.
    pub fn trust_hooks(self) -> Self {
        let listing = self.app_server().request("hooks/list", json!({"cwds": [self.scratch.project()]}));
        let hooks = listing["data"][0]["hooks"].as_array().expect("a list of hooks");
        hooks.iter().fold(self, |codex, hook| {
            let key = hook["key"].as_str().expect("a hook's key");
            codex.set(&["hooks", "state", key, "trusted_hash"], hook["currentHash"].clone())
        })
    }

    pub fn config_file(&self) -> PathBuf {
        self.scratch.home().join(".codex/config.toml")
    }

    pub fn command(&self) -> Command {
        self.scratch.command(codex_binary())
    }

    /// Runs one turn that may edit the project, and gives its events.
    #[track_caller]
    pub fn exec(&self, prompt: &str) -> Vec<Value> {
        let arguments = ["exec", "--skip-git-repo-check", "--json", "--sandbox", "workspace-write", prompt];
        JsonProcess::spawn(self.command().args(arguments)).succeed()
    }

    /// Starts `codex app-server`, whose threads stay idle between turns.
    pub fn app_server(&self) -> AppServer {
        let process = JsonProcess::spawn(self.command().arg("app-server"));
        let mut server = AppServer { process, project: self.scratch.project(), requests: 0 };
        let client = json!({"name": "lab", "version": "1"});
        server.request("initialize", json!({"clientInfo": client, "capabilities": {"experimentalApi": true}}));
        server.process.send(&json!({"method": "initialized"}));
        server
    }
}

pub struct AppServer {
    pub process: JsonProcess,
    project: PathBuf,
    requests: u64,
}

impl AppServer {
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        let id = self.requests;
        self.process.send(&json!({"id": id, "method": method, "params": params}));
        let mut response = self.process.wait_for(|line| line["id"] == id && line.get("method").is_none());
        assert!(response.get("error").is_none(), "{method} failed: {response}");
        response["result"].take()
    }

    /// Starts a thread that may edit the project and never asks, and gives its id.
    pub fn start_thread(&mut self) -> String {
        let params = json!({"cwd": self.project, "approvalPolicy": "never", "sandbox": "workspace-write"});
        self.request("thread/start", params)["thread"]["id"].as_str().expect("a thread id").to_owned()
    }

    /// Gives the turn's id without waiting for its end.
    pub fn start_turn(&mut self, thread: &str, prompt: &str) -> String {
        let params = json!({"threadId": thread, "input": [{"type": "text", "text": prompt}]});
        self.request("turn/start", params)["turn"]["id"].as_str().expect("a turn id").to_owned()
    }

    /// Waits for the end of the next turn, whoever started it.
    #[track_caller]
    pub fn turn_end(&mut self) -> Value {
        self.process.wait_for(|line| line["method"] == "turn/completed")["params"]["turn"].take()
    }
}
