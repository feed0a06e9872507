//! The clients' hooks, in each one's dialect.

use std::fs;
use std::time::Instant;

use quiethand_relay::hooks::{Event, hooks_of};
use quiethand_relay::{Client, Setup};
use quiethand_table::Interface;
use serde_json::{Value, json};

use crate::world::{PATIENCE, Peer, World, each, minutes, until};

const CLIENTS: [&str; 4] = ["claude", "codex", "antigravity", "gemini"];

/// What the client gives its hooks for an edit of `file`, in the call numbered `call`.
fn edit(world: &World, client: &str, file: &str, call: u32) -> Value {
    let (project, path, id) = (world.path("project"), world.path("project").join(file), format!("call{call}"));
    match client {
        "claude" => json!({
            "session_id": "s", "cwd": project, "tool_name": "Write", "tool_use_id": id,
            "tool_input": {"file_path": path, "content": "x"},
        }),
        "codex" => json!({
            "session_id": "t", "cwd": project, "tool_name": "apply_patch", "tool_use_id": id,
            "tool_input": {"command": format!("*** Begin Patch\n*** Update File: {file}\n@@\n+x\n*** End Patch\n")},
        }),
        "antigravity" => json!({
            "conversationId": "c", "workspacePaths": [project], "stepIdx": call,
            "toolCall": {"name": "write_to_file", "args": {"TargetFile": path}},
        }),
        _ => json!({"session_id": "g", "cwd": project, "tool_name": "replace", "tool_input": {"file_path": file}}),
    }
}

fn refusal(client: &str, answer: &Value) -> String {
    let (decision, reason) = match client {
        "claude" | "codex" => {
            ("/hookSpecificOutput/permissionDecision", "/hookSpecificOutput/permissionDecisionReason")
        }
        _ => ("/decision", "/reason"),
    };
    assert_eq!(answer.pointer(decision), Some(&json!("deny")), "{client}: {answer}");
    answer.pointer(reason).unwrap().as_str().unwrap().into()
}

fn leases(world: &World) -> Value {
    each(&world.agent("").ok("reservations", json!({}))["leases"], "holder")
}

#[test]
fn each_client_is_refused_anothers_file_and_told_nothing_otherwise() {
    for client in CLIENTS {
        let world = World::new();
        let (holder, editor) = (world.agent("pi"), world.agent(client));
        holder.ok("reserve", json!({"paths": "src/**", "reason": "refactoring"}));
        holder.ok("reserve", json!({"paths": "shared.rs", "exclusive": false}));
        editor.ok("reserve", json!({"paths": "own.rs"}));
        let why = refusal(client, &editor.hook(Event::PreTool, edit(&world, client, "x/../src/a.rs", 1)));
        assert!(why.contains("a.rs\" is reserved by pi") && why.contains("refactoring"), "{why}");
        assert_eq!(leases(&world), json!([]));
        for file in ["free.rs", "shared.rs", "own.rs"] {
            assert_eq!(editor.hook(Event::PreTool, edit(&world, client, file, 2)), Value::Null, "{client} {file}");
        }
        world.clock.advance(minutes(61));
        assert_eq!(editor.hook(Event::PreTool, edit(&world, client, "src/a.rs", 3)), Value::Null);
    }
}

#[test]
fn every_path_of_a_patch_counts() {
    let world = World::new();
    world.agent("claude").ok("reserve", json!({"paths": "src/held file.rs"}));
    let patch = |lines: &str| format!("*** Begin Patch\n*** Add File: free.rs\n+x\n{lines}\n*** End Patch");
    for (command, is_refused) in [
        (patch("*** Add File: src/held file.rs"), true),
        (patch("*** Delete File: src/held file.rs").replace('\n', "\r\n"), true),
        (patch("*** Update File: src/held file.rs\n*** Move to: other.rs"), true),
        (patch("*** Update File: other.rs\n*** Move to: ./src/held file.rs"), true),
        (format!("cd 'src' && apply_patch <<'EOF'\n{}\nEOF", patch("*** Update File: held file.rs")), true),
        (patch("+*** Update File: src/held file.rs"), false),
        ("cat 'src/held file.rs'".into(), false),
    ] {
        let input = json!({"cwd": world.path("project"), "tool_name": "Bash", "tool_input": {"command": command}});
        assert_eq!(!world.agent("codex").hook(Event::PreTool, input).is_null(), is_refused, "{command}");
    }
}

#[test]
fn reading_is_never_refused_and_a_notebook_or_a_huge_write_is() {
    let world = World::new();
    world.agent("codex").ok("reserve", json!({"paths": "held"}));
    let run = |tool, arguments| {
        world.agent("claude").hook(Event::PreTool, json!({"tool_name": tool, "tool_input": arguments}))
    };
    assert_eq!(run("Read", json!({"file_path": "held"})), Value::Null);
    refusal("claude", &run("NotebookEdit", json!({"notebook_path": "held"})));
    refusal("claude", &run("Write", json!({"content": "x".repeat(6 << 20), "file_path": "held"})));
}

#[test]
fn a_lease_refuses_nothing_and_gives_each_client_a_note() {
    for client in CLIENTS {
        let world = World::new();
        world.agent("pi").hook(Event::PreTool, edit(&world, "claude", "a.rs", 1));
        let (editor, input) = (world.agent(client), edit(&world, client, "a.rs", 1));
        let (before, after) = (editor.hook(Event::PreTool, input.clone()), editor.hook(Event::PostTool, input));
        let note = match client {
            "antigravity" => {
                let next_request = json!({"conversationId": "c", "invocationNum": 1});
                editor.hook(Event::SessionStart, next_request)["injectSteps"][0]["ephemeralMessage"].clone()
            }
            "gemini" => after["hookSpecificOutput"]["additionalContext"].clone(),
            _ => before["hookSpecificOutput"]["additionalContext"].clone(),
        };
        assert!(note.as_str().unwrap().contains("pi (pi:s) is also editing"), "{client}: {note}");
        assert!(!before.to_string().to_lowercase().contains("decision"), "{before}");
        assert_eq!(world.agent("robot").ok("reserve", json!({"paths": "a.rs"}))["conflicts"], json!([]));
    }
}

#[test]
fn a_lease_ends_with_its_last_call_the_turn_or_after_ten_minutes() {
    for client in CLIENTS {
        let world = World::new();
        let run = |event, call| world.agent(client).hook(event, edit(&world, client, "a.rs", call));
        assert_eq!([run(Event::PreTool, 1), run(Event::PreTool, 2)], [Value::Null, Value::Null]);
        run(Event::PostTool, 2);
        assert_eq!(leases(&world), json!([client]));
        run(Event::PostTool, 1);
        assert_eq!(leases(&world), json!([]));
        for end in [Event::Stop, Event::SessionEnd] {
            run(Event::PreTool, 3);
            run(end, 0);
            assert_eq!(leases(&world), json!([]));
        }
        run(Event::PreTool, 4);
        world.clock.advance(minutes(9));
        assert_eq!(leases(&world), json!([client]));
        world.clock.advance(minutes(1));
        assert_eq!(leases(&world), json!([]));
    }
}

#[test]
fn each_clients_turn_is_kept_going_once_for_mail() {
    for (client, decision) in CLIENTS.into_iter().zip(["block", "block", "continue", "deny"]) {
        let world = World::new();
        let id = world.agent("pi").send(client, "marker");
        let stop = || world.agent(client).hook(Event::Stop, edit(&world, client, "", 0));
        let kept = stop();
        assert_eq!(kept["decision"], decision);
        assert!(kept.to_string().contains("message 1 from pi") && !kept.to_string().contains("marker"), "{kept}");
        assert_eq!(stop().get("decision"), None);
        assert_eq!(world.agent(client).unread(), json!([id]));
    }
}

#[test]
fn cursor_is_not_taken_for_claude_when_it_runs_claudes_hooks() {
    let world = World::new();
    world.agent("cursor").ok("reserve", json!({"paths": "held"}));
    world.agent("cursor").send("claude", "for Claude");
    let mut input = edit(&world, "claude", "held", 1);
    input["cursor_version"] = "2.4".into();
    for event in [Event::SessionStart, Event::PreTool, Event::Stop] {
        assert_eq!(world.agent("claude").hook(event, input.clone()), Value::Null);
    }
}

#[test]
fn a_delegated_task_gets_no_mail_and_is_still_refused_files() {
    let world = World::new();
    let codex = world.server("codex", &[]);
    until(|| world.member("codex")["open"] == true);
    world.agent("claude").send("codex", "for the user's Codex");
    world.agent("claude").ok("reserve", json!({"paths": "held"}));
    let delegated = Peer::new(Setup { is_delegated: true, ..world.setup("codex", &[]) }, Interface::CommandLine);
    let input = edit(&world, "codex", "held", 1);
    assert_eq!(
        [Event::SessionStart, Event::Stop].map(|event| delegated.hook(event, input.clone())),
        [Value::Null, Value::Null]
    );
    refusal("codex", &delegated.hook(Event::PreTool, input));
    assert_eq!((world.conversations("codex"), codex.unread()), (vec![Value::Null], json!([1])));
}

#[test]
fn a_broken_room_or_input_blocks_nothing() {
    let damaged = World::new();
    damaged.write("home/relay/room.db", "this is no database, and long enough to be taken for one");
    let no_folder = World::new();
    no_folder.write("home/relay", "a file");
    let sound = World::new();
    let input = edit(&sound, "claude", "a.rs", 1).to_string();
    for (world, agent, input) in [
        (&damaged, "claude", &*input),
        (&no_folder, "claude", &input),
        (&sound, "no name", &input),
        (&sound, "claude", "{"),
    ] {
        for event in [Event::PreTool, Event::PostTool, Event::Stop, Event::SessionStart, Event::SessionEnd] {
            let answer = world.agent(agent).relay.hook(event, input.as_bytes());
            assert!(
                answer.stdout.is_empty() && !answer.refuses_commit && answer.stderr.contains("hook skipped"),
                "{answer:?}"
            );
        }
    }
}

#[test]
fn a_held_room_or_bad_settings_still_refuse_and_never_hang() {
    let world = World::new();
    world.agent("codex").ok("reserve", json!({"paths": "held"}));
    world.write("home/config.toml", "[relay\n");
    let stuck_writer = world.database();
    stuck_writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let (claude, start) = (world.agent("claude"), Instant::now());
    refusal("claude", &claude.hook(Event::PreTool, edit(&world, "claude", "held", 1)));
    assert_eq!(claude.relay.hook(Event::PreTool, edit(&world, "claude", "free", 1).to_string().as_bytes()).stdout, "");
    assert!(start.elapsed() < PATIENCE / 2);
}

#[test]
fn status_shows_the_quotas_that_codex_last_wrote() {
    let world = World::new();
    let event = |used: f64| {
        let window = json!({"used_percent": used, "window_minutes": 300, "resets_at": 1_800_000_000});
        let limits = json!({"primary": window, "plan_type": "x"});
        json!({"type": "event_msg", "payload": {"type": "token_count", "rate_limits": limits}}).to_string() + "\n"
    };
    let transcript = world.path("rollout.jsonl");
    fs::write(&transcript, event(10.0) + &event(42.5) + "{\"payload\":{\"rate_limits\":null}}\n").unwrap();
    world.agent("codex").hook(Event::Stop, json!({"session_id": "t", "transcript_path": transcript}));
    let quotas = world.member("codex")["quotas"].clone();
    assert_eq!(quotas["primary"], json!({"used_percent": 42.5, "window_minutes": 300, "resets_at": 1_800_000_000}));
}

#[test]
fn the_catalog_gives_an_installer_each_hook() {
    let gemini = hooks_of(Client::Gemini);
    assert_eq!((gemini[0].client_event, gemini[0].matcher), ("BeforeTool", Some("write_file|replace")));
    assert_eq!(gemini[0].arguments(&Client::Gemini.into()), ["hook", "pre-tool", "--agent", "gemini"]);
    for client in [Client::Claude, Client::Codex, Client::Antigravity, Client::Gemini] {
        let events: Vec<_> = hooks_of(client).iter().map(|hook| hook.event).collect();
        assert!(
            [Event::PreTool, Event::PostTool, Event::Stop, Event::SessionStart]
                .iter()
                .all(|event| events.contains(event))
        );
    }
}
