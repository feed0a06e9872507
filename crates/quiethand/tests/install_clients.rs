//! The real clients, with nothing of ours in their settings but what `install` wrote.

#![cfg(unix)]

use std::fs;
use std::process::Command;

use quiethand_clients::{Claude, Codex, Gemini, JsonProcess, Model, Pi, Scratch, Step, inspect, printed};
use serde_json::{Value, json};

/// A PC with one client, whose files have these paths in the home. The first holds the servers.
struct Pc {
    scratch: Scratch,
    model: Model,
    client: &'static str,
    files: &'static [&'static str],
}

impl Pc {
    fn new(client: &'static str, files: &'static [&'static str]) -> Self {
        // The path of our copy needs quoting, and the client must pass this variable on for the mail to arrive.
        let scratch = Scratch::new().with_desktop();
        let state = scratch.home().join("it's here");
        Self { scratch: scratch.env("QUIETHAND_HOME", state), model: Model::start(), client, files }
    }

    fn quiethand(&self, line: &str) -> Value {
        let mut command = self.scratch.command(env!("CARGO_BIN_EXE_quiethand"));
        JsonProcess::spawn(command.args(line.split(' ')).args(["--format", "json"])).finish().1.remove(0)
    }

    fn status_of(&self, name: &str) -> Value {
        let report = self.quiethand("doctor");
        report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap()["status"].clone()
    }

    fn contents(&self) -> Vec<Option<String>> {
        self.files.iter().map(|file| fs::read_to_string(self.scratch.home().join(file)).ok()).collect()
    }

    /// `add_server` has the client itself write a server of that name into its settings.
    fn round_trip(&self, add_server: impl Fn(&str), run_turn: impl FnOnce()) {
        let install = || self.quiethand(&format!("install {} --tools desktop,relay", self.client));
        add_server("earlier");
        let before = self.contents();
        install();
        assert_ne!(self.contents(), before);
        self.quiethand("uninstall");
        assert_eq!(self.contents(), before);

        install();
        assert_eq!(self.status_of(self.client), "ok");
        let call = |tool, arguments| Step::mcp("quiethand", tool, arguments);
        self.model.script([call("windows", json!({})), call("send", json!({"to": "antigravity", "text": "hello"}))]);
        run_turn();
        let results = self.model.last_request().tool_results();
        assert!(results[0].contains("1920"), "the server saw no display: {results:?}");
        assert_eq!(
            self.quiethand("relay inbox --agent antigravity")["messages"][0]["from"],
            self.client,
            "{results:?}"
        );

        add_server("later");
        self.quiethand("uninstall");
        let left: String = self.contents().into_iter().flatten().collect();
        assert!(left.contains("earlier") && left.contains("later") && !left.contains("install/quiethand"), "{left}");
    }

    /// Ends the turn with an edit of a file that another agent holds.
    fn expect_a_refused_edit(&self, run_turn: impl FnOnce()) {
        self.quiethand("relay reserve held.txt --agent antigravity");
        let held = self.scratch.project().join("held.txt");
        self.model.script([Step::write(&held, "x\n")]);
        run_turn();
        let result = self.model.last_request().last_tool_result();
        assert!(result.contains("reserved") && !held.exists(), "{result}");
    }
}

fn mcp_add(mut client: Command, line: &str) {
    printed(client.args(["mcp", "add"]).args(line.split(' ')));
}

#[test]
fn claude_code() {
    let pc = Pc::new("claude", &[".claude.json", ".claude/settings.json"]);
    let claude = Claude::new(&pc.scratch, &pc.model).allow("mcp__quiethand");
    pc.round_trip(
        |name| mcp_add(claude.command(), &format!("--scope user {name} -- false")),
        || pc.expect_a_refused_edit(|| drop(claude.print("go"))),
    );
}

#[test]
fn codex() {
    let pc = Pc::new("codex", &[".codex/config.toml", ".codex/hooks.json"]);
    let codex = Codex::new(&pc.scratch, &pc.model);
    let run_turn = || {
        assert_eq!(pc.status_of("codex_hooks"), "warning");
        // What is left to the user. `required` makes the first turn wait for the server.
        let codex = codex.trust_hooks().set(&["mcp_servers", "quiethand", "required"], json!(true));
        assert_eq!(pc.status_of("codex_hooks"), "ok");
        pc.expect_a_refused_edit(|| drop(codex.exec("go")));
    };
    pc.round_trip(|name| mcp_add(codex.command(), &format!("{name} -- false")), run_turn);
}

#[test]
fn gemini_cli() {
    let pc = Pc::new("gemini", &[".gemini/settings.json"]);
    let gemini = Gemini::new(&pc.scratch, &pc.model);
    pc.round_trip(
        |name| mcp_add(gemini.command(), &format!("--scope user {name} false")),
        || pc.expect_a_refused_edit(|| drop(gemini.print("go"))),
    );
}

#[test]
fn pi() {
    let pc = Pc::new("pi", &[".pi/agent/mcp.json"]);
    let pi = Pi::new(&pc.scratch, &pc.model);
    pc.round_trip(|name| mcp_add(pi.command(), &format!("{name} -- false")), || drop(pi.print("go")));
}

#[test]
fn mcp_inspector_lists_every_tool() {
    let pc = Pc::new("claude-desktop", &[".config/Claude/claude_desktop_config.json"]);
    pc.quiethand("install claude-desktop --tools desktop,relay,delegate");
    let listed = inspect(&pc.scratch, &pc.scratch.home().join(pc.files[0]), "quiethand");
    for tool in ["windows", "look", "act", "send", "reserve", "ask_codex"] {
        assert!(listed.iter().any(|name| name == tool), "{listed:?}");
    }
}
