use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use super::{Pc, until};

#[test]
fn a_waiting_process_gets_a_message_and_its_sender_the_reply() {
    let pc = Pc::new();
    let mut waiting = pc.start("relay inbox --wait --agent codex");
    until(|| fs::read_dir(pc.path("relay/bells")).is_ok_and(|mut bells| bells.next().is_some()));
    assert_eq!(pc.run("relay send --agent claude --to codex,gemini question")["ids"], json!([1, 2]));
    let listed: Value = serde_json::from_str(&waiting.line().unwrap()).unwrap();
    assert_eq!(listed["messages"][0]["from"], "claude");

    pc.run("relay reply 1 --text answer --outcome failed --agent codex");
    let waited = pc.run("relay wait-reply 1 2 --timeout 60 --agent claude");
    assert_eq!([&waited["replies"][0]["text"], &waited["replies"][0]["outcome"]], ["answer", "failed"]);
    assert_eq!(waited["pending"], json!([2]));
    assert_eq!(pc.run("relay inbox --wait 0.01 --agent claude")["total"], 0);
    assert_eq!(pc.command("relay cancel 1 --agent claude").output().unwrap().status.code(), Some(4));
}

#[test]
fn a_hook_refuses_with_its_output_and_always_exits_with_zero() {
    let pc = Pc::new();
    pc.run("relay reserve held.rs --agent codex");
    let edit = json!({"tool_name": "Edit", "tool_input": {"file_path": "held.rs"}});
    for (agent, input, is_refused) in [
        ("claude", format!("\u{feff}{edit}\r\n"), true),
        ("claude", "".into(), false),
        ("a/b", edit.to_string(), false),
    ] {
        let mut hook = pc.start(&format!("hook pre-tool --agent {agent}"));
        hook.child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        assert_eq!(hook.line().map(|answer| answer.contains("reserved by codex")), is_refused.then_some(true));
        assert!(hook.child.wait().unwrap().success());
    }
}

#[test]
fn an_agent_with_no_server_is_woken_by_its_command_after_the_sender_has_gone() {
    let pc = Pc::new();
    // The command is an agent that waits for a second message, which is sent only once the first sender has ended.
    let program = std::path::absolute(env!("CARGO_BIN_EXE_quiethand")).unwrap();
    let robot = json!([program, "relay", "wait-reply", "1", "--agent", "{to}"]);
    pc.write("config.toml", &format!("[relay.agents.robot]\nwake_command = {robot}"));
    pc.run("relay send --to claude question --agent robot");
    assert_eq!(pc.run("relay send --to robot wake --agent claude")["deliveries"][0]["delivery"], "waking");
    pc.run("relay read 2 --agent claude");
    until(|| pc.run("relay track 2 --agent claude")["state"] == "rung");
    pc.run("relay read 2 --agent robot");
    pc.run("relay reply 1 --text answer --agent claude");
    until(|| pc.run("relay track 3 --agent claude")["state"] == "read");
    until(|| pc.run("relay track 2 --agent claude")["wake"]["outcome"] == "accepted");
    until(|| fs::read_dir(pc.path("relay/bells")).unwrap().next().is_none());
}

#[test]
fn watch_shows_the_conversation_and_lets_no_peer_drive_the_terminal() {
    let pc = Pc::new();
    pc.run("relay send --to codex --topic plan first --agent claude");
    let mut watch = pc.start("relay watch");
    let mut expect = |end: &str| {
        let line = watch.line().unwrap();
        assert!(line.ends_with(end), "{line}");
    };
    expect("Z #1 claude -> codex [plan] question");
    expect("  | first");
    pc.run("relay progress 1 --text busy --agent codex");
    expect("  #1 in_progress: busy");
    pc.run("relay reply 1 --text \u{1b}[2Jone\n#9 --agent codex");
    expect("Z #2 codex -> claude [plan] reply to #1, done");
    expect(r"  | \u{1b}[2Jone");
    expect("  | #9");
}
