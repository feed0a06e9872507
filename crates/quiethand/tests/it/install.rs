//! `install`, `uninstall`, `doctor` and `guide` on the command line.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

fn run(home: &Path, line: &str) -> (Option<i32>, String) {
    let output = crate::quiethand(home).args(line.split(' ')).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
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

    let template = crate::quiethand(home);
    let variables = template.get_envs().filter_map(|(name, value)| Some((name, value?)));
    let mut copy = Command::new(server["command"].as_str().unwrap());
    assert!(copy.env_clear().envs(variables).arg("uninstall").output().unwrap().status.success());
    assert!(!home.join(".claude.json").exists() && !home.join(".claude").exists());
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
