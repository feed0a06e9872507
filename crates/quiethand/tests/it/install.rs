//! `install`, `uninstall`, `doctor` and `guide` on the command line.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use quiethand_home::Home;
use quiethand_install::{Client, Install, Setup};
use quiethand_relay::Environment;
use serde_json::{Value, json};

fn run(home: &Path, line: &str) -> (Option<i32>, String) {
    let output = crate::quiethand(home).args(line.split(' ')).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn copy_in(home: &Path, program: &Path) -> Command {
    let (template, mut copy) = (crate::quiethand(home), Command::new(program));
    copy.env_clear().envs(template.get_envs().filter_map(|(name, value)| Some((name, value?))));
    copy
}

fn status_of(home: &Path, name: &str) -> Value {
    let report: Value = serde_json::from_str(&run(home, "doctor --format json").1).unwrap();
    assert!(report["capabilities"]["desktop"].as_array().unwrap().contains(&json!("act")));
    report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap()["status"].clone()
}

#[test]
fn the_registered_copy_runs_keeps_its_limits_and_can_uninstall() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let (status, text) = run(home, "install Claude-Code --tools relay,desktop --read-only");
    assert!(status == Some(0) && text.contains("Restart Claude Code"), "{text}");
    let settings: Value = serde_json::from_slice(&fs::read(home.join(".claude.json")).unwrap()).unwrap();
    let server = &settings["mcpServers"]["quiethand"];
    assert_eq!(server["args"], json!(["mcp", "--tools", "desktop,relay", "--agent", "claude", "--read-only"]));
    assert_eq!(run(home, "install claude"), (Some(0), "Nothing to change.\n".into()));

    let mut copy = copy_in(home, server["command"].as_str().unwrap().as_ref());
    assert!(copy.arg("uninstall").output().unwrap().status.success());
    assert!(!home.join(".claude.json").exists() && !home.join(".claude").exists());
}

/// Windows lets nobody write over a running program, or delete it.
#[test]
fn the_copy_is_upgraded_and_uninstalled_while_a_server_runs() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    run(home, "install pi");
    let next = home.join("next");
    fs::write(&next, "next build").unwrap();
    let environment = Environment { variables: BTreeMap::new(), folder: None };
    let setup = Setup { home: Home::at(home), environment, user_folder: home.into(), program: next };
    let mut server = copy_in(home, &setup.stable_program());
    let mut server = server.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut ping = || {
        writeln!(input, r#"{{"jsonrpc": "2.0", "id": 1, "method": "ping"}}"#).unwrap();
        assert!(output.next().unwrap().unwrap().contains(r#""id":1"#));
    };
    ping();
    Install { clients: vec![Client::Pi], ..Install::default() }.run(&setup).unwrap();
    assert_eq!(fs::read_to_string(setup.stable_program()).unwrap(), "next build");
    assert_eq!(run(home, "uninstall").0, Some(0));
    ping();
    drop(input);
    server.wait().unwrap();
}

#[test]
fn the_doctor_sees_a_stop_and_broken_settings() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    assert_eq!([status_of(home, "stop"), status_of(home, "policy")], ["ok", "ok"]);
    run(home, "stop");
    fs::write(home.join("config.toml"), "[desktop]\npolicy = 'missing.toml'").unwrap();
    assert_eq!([status_of(home, "stop"), status_of(home, "policy")], ["warning", "problem"]);
    let (status, text) = run(home, "doctor");
    assert!(status == Some(1) && text.starts_with("quiethand ") && text.contains("missing.toml"), "{text}");
}

#[test]
fn the_guide_is_a_skill_whose_example_is_a_valid_batch() {
    let home = tempfile::tempdir().unwrap();
    let (_, guide) = run(home.path(), "guide");
    assert!(guide.starts_with("---"));
    let example = guide.split("```json").nth(1).unwrap().split("```").next().unwrap();
    let example: Value = serde_json::from_str(example).unwrap();
    fs::write(home.path().join("steps.json"), example["steps"].to_string()).unwrap();
    // A batch is validated before its window is looked for.
    let (status, text) = run(home.path(), "act --window no-such-window --steps @steps.json");
    assert_eq!(status, Some(4), "{text}");
}
