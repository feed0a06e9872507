//! When an agent is woken, by which route, and how often.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, thread};

use quiethand_relay::hooks::Event;
use serde_json::{Value, json};

use crate::world::{Inbox, Peer, TOKEN, World, minutes, until};

#[test]
fn a_wake_cites_id_and_sender_is_uncertain_and_reads_nothing() {
    let world = World::new();
    let ((claude, inbox), codex) = (world.claude("s"), world.agent("codex"));
    let sent = codex.ok("send", json!({"to": "claude", "text": "marker", "topic": "marker"}));
    assert_eq!(sent["deliveries"][0]["delivery"], "waking");
    let wake = inbox.wake();
    assert!(wake.contains("message 1 from codex") && !wake.contains("marker"), "{wake}");
    assert_eq!([&codex.track(1)["state"], &codex.track(1)["wake"]["outcome"]], ["rung", "uncertain"]);
    assert_eq!(claude.unread(), json!([1]));
    for file in ["relay/room.db", "relay/room.db-wal"] {
        assert!(!String::from_utf8_lossy(&fs::read(world.path(&format!("home/{file}"))).unwrap()).contains(TOKEN));
    }
}

#[test]
fn information_and_progress_wake_nobody() {
    let world = World::new();
    let ((claude, inbox), codex) = (world.claude("s"), world.agent("codex"));
    codex.ok("send", json!({"to": "claude", "text": "fyi", "info": true}));
    codex.ok("progress", json!({"id": claude.send("codex", "q"), "text": "working"}));
    inbox.assert_quiet();
    assert_eq!(claude.hook(Event::Stop, json!({"session_id": "s"})), Value::Null);
    assert_eq!(claude.unread(), json!([1]));
}

#[test]
fn a_server_never_wakes_the_client_that_started_its_own() {
    let (world, outer_claude) = (World::new(), Inbox::open());
    let gemini = world
        .server("gemini", &[("CLAUDE_CODE_MESSAGING_SOCKET", &outer_claude.address), ("CLAUDE_CODE_SESSION_ID", "s")]);
    gemini.unread();
    assert_eq!(
        world.agent("codex").ok("send", json!({"to": "gemini", "text": "q"}))["deliveries"][0]["delivery"],
        "open"
    );
    outer_claude.assert_quiet();
}

#[test]
fn a_busy_agent_is_not_reminded_again_and_again() {
    let world = World::new();
    let ((claude, inbox), codex) = (world.claude("s"), world.agent("codex"));
    let id = codex.send("claude", "q");
    inbox.wake();
    (0..30).for_each(|_| world.pass(minutes(1), "claude"));
    inbox.assert_quiet();
    claude.ok("read", json!({"id": id}));
    world.pass(minutes(30), "claude");
    inbox.assert_quiet();
    assert_eq!(world.member("claude")["last_wakes"].as_array().unwrap().len(), 1);
}

#[test]
fn mail_gathers_behind_wakes_that_are_not_heeded() {
    let world = World::new();
    let ((claude, inbox), codex) = (world.claude("s"), world.agent("codex"));
    for _ in 0..3 {
        world.clock.advance(minutes(1));
        codex.send("claude", "q");
        inbox.wake();
    }
    (0..20).for_each(|_| _ = codex.send("claude", "more"));
    inbox.assert_quiet();
    claude.ok("read", json!({"id": 1}));
    assert!(inbox.wake().contains("message 22 from codex, message 23 from codex"));
    inbox.assert_quiet();
}

#[test]
fn a_failed_wake_is_reported_and_tried_three_times() {
    let world = World::new();
    let gone = Inbox::open().address.clone() + "-gone";
    let claude = world.server("claude", &[("CLAUDE_CODE_MESSAGING_SOCKET", &gone), ("CLAUDE_CODE_SESSION_ID", "s")]);
    claude.unread();
    let codex = world.agent("codex");
    let id = codex.send("claude", "q");
    let failures =
        || world.database().query_row("SELECT count(*) FROM wakes WHERE outcome = 'failed'", [], |row| row.get(0));
    until(|| {
        world.pass(minutes(1), "claude");
        failures() == Ok(3)
    });
    (0..5).for_each(|_| world.pass(minutes(11), "claude"));
    assert_eq!([&codex.track(id)["state"], &codex.track(id)["wake"]["outcome"]], ["posted", "failed"]);
    assert_eq!(claude.hook(Event::Stop, json!({"session_id": "s"}))["decision"], "block");
    assert_eq!(failures(), Ok(3));
}

#[test]
fn mail_at_the_end_of_a_turn_is_not_missed() {
    let world = World::new();
    let ((claude, inbox), codex) = (world.claude("s"), world.agent("codex"));
    let stop = || claude.hook(Event::Stop, json!({"session_id": "s", "stop_hook_active": true}));
    assert_eq!(stop(), Value::Null);
    codex.send("claude", "just after the hook");
    codex.send("claude", "and another");
    while !inbox.wake().contains("message 1 from codex, message 2 from codex") {}
    assert!(stop()["reason"].as_str().unwrap().contains("message 1 from codex, message 2 from codex"));
    assert_eq!(stop(), Value::Null, "a turn is kept going once for the same mail");
}

/// Each agent answers whenever its Stop hook tells it of mail. Gives how many messages that makes.
fn ping_pong(world: &World, pace: u64) -> usize {
    let mut players = [("claude", world.agent("claude")), ("codex", world.agent("codex"))];
    for count in 1..200 {
        let id = players[0].1.send(players[1].0, "ping");
        players.swap(0, 1);
        world.clock.advance(minutes(pace));
        if players[0].1.hook(Event::Stop, json!({})).is_null() {
            assert_eq!(players[1].1.track(id)["wake"]["outcome"], "capped");
            assert_eq!(players[0].1.unread(), json!([id]));
            players[0].1.ok("read", json!({"id": id}));
            return count;
        }
        players[0].1.ok("read", json!({"id": id}));
    }
    panic!("they ring each other for ever");
}

#[test]
fn two_agents_cannot_ring_each_other_for_ever_however_slowly() {
    assert_eq!(ping_pong(&World::new(), 0), 21);
    let world = World::new();
    assert_eq!(ping_pong(&world, 10), 21);
    world.clock.advance(minutes(60));
    assert_eq!(ping_pong(&world, 10), 21, "the user can start them again");
    assert_eq!(ping_pong(&World::with_settings("wakes_per_hour = 3"), 0), 7);
}

#[test]
fn a_wake_is_held_while_the_router_is_down() {
    let (router, is_up) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicBool::new(false)));
    let start = match std::env::var("ComSpec") {
        Ok(shell) if cfg!(windows) => format!("'{shell}', '/c', 'echo x>>started'"),
        _ => "'/bin/sh', '-c', 'echo x >>started'".to_owned(),
    };
    let url = format!("http://{}/health", router.local_addr().unwrap());
    let world =
        World::with_settings(&format!("[relay.agents.claude]\nhealth_url = '{url}'\nstart_command = [{start}]"));
    let healthy = is_up.clone();
    thread::spawn(move || {
        for mut stream in router.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let status = if healthy.load(Ordering::SeqCst) { 200 } else { 503 };
            write!(stream, "HTTP/1.1 {status} X\r\ncontent-length: 0\r\n\r\n").ok();
        }
    });
    let ((_claude, inbox), codex) = (world.claude("s"), world.agent("codex"));
    let id = codex.send("claude", "q");
    until(|| codex.track(id)["wake"]["outcome"] == "held" && world.path("project/started").exists());
    world.pass(minutes(1), "claude");
    inbox.assert_quiet();
    assert_eq!(codex.track(id)["state"], "posted");
    is_up.store(true, Ordering::SeqCst);
    inbox.wake();
    assert_eq!(fs::read_to_string(world.path("project/started")).unwrap().lines().count(), 1);
}

/// A program that notes its arguments, a call a line, and exits with 0.
struct Recorder<'a>(&'a World);

impl<'a> Recorder<'a> {
    /// `setting` names it as PROGRAM.
    fn install(world: &'a World, agent: &str, setting: &str) -> Self {
        let program = match cfg!(windows) {
            true => world.write("record.cmd", "@echo %*>>calls\r\n"),
            false => world.write("record", "#!/bin/sh\necho \"$@\" >>calls\n"),
        };
        #[cfg(unix)]
        fs::set_permissions(&program, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        let setting = setting.replace("PROGRAM", &json!(program).to_string());
        world.write("home/config.toml", format!("[relay.agents.{agent}]\n{setting}"));
        Self(world)
    }

    #[track_caller]
    fn call(&self, number: usize) -> String {
        let calls = || fs::read_to_string(self.0.path("project/calls")).unwrap_or_default().replace('"', "");
        until(|| calls().matches('\n').count() >= number);
        calls().lines().nth(number - 1).unwrap().trim().into()
    }
}

fn accepted(sender: &Peer, id: i64) {
    until(|| sender.track(id)["wake"]["outcome"] == "accepted");
}

#[test]
fn mail_that_codex_queued_and_lost_is_offered_when_it_resumes() {
    let world = World::new();
    let (codex_program, claude) = (Recorder::install(&world, "codex", "program = PROGRAM"), world.agent("claude"));
    let start = || {
        let server = world.server("codex", &[]);
        until(|| world.member("codex")["open"] == true);
        let context = server.hook(Event::SessionStart, json!({"session_id": "thread"}));
        (server, context["hookSpecificOutput"]["additionalContext"].clone())
    };
    let (first_run, _) = start();
    let id = claude.send("codex", "q");
    assert!(codex_program.call(1).starts_with("queue --thread thread --message [quiethand relay]"));
    accepted(&claude, id);
    drop(first_run);
    until(|| world.member("codex")["open"] == false);
    assert_eq!((&claude.track(id)["state"], &world.member("codex")["unread"]), (&json!("rung"), &json!(1)));

    let (_resumed, context) = start();
    assert!(context.as_str().unwrap().contains("message 1 from claude"));
    assert!(codex_program.call(2).contains("message 1 from claude"));
}

#[test]
fn antigravity_is_woken_through_agentapi_by_its_server_or_its_sidecar() {
    let world = World::new();
    let (agy, claude) = (Recorder::install(&world, "antigravity", "program = PROGRAM"), world.agent("claude"));
    let server = world.server("antigravity", &[]);
    let conversation = server.conversation("antigravity.google/conversation_id", "c1");
    conversation.unread();
    let id = claude.send("antigravity", "q");
    assert!(agy.call(1).starts_with("agentapi send-message c1 [quiethand relay]"));
    accepted(&claude, id);
    conversation.ok("read", json!({"id": id}));

    // The sidecar works in another folder, so its call is noted there.
    let mut setup = world.setup("", &[]);
    setup.environment.folder = world.write("sidecar/calls", "").parent().map(Into::into);
    let sidecar = Peer::new(setup, quiethand_table::Interface::CommandLine);
    thread::scope(|scope| {
        scope.spawn(|| sidecar.relay.run_sidecar(&sidecar.cancel).unwrap());
        until(|| {
            fs::read_dir(world.path("home/relay/bells"))
                .unwrap()
                .flatten()
                .any(|bell| bell.path().to_string_lossy().contains("+sidecar"))
        });
        accepted(&claude, claude.send("antigravity", "q"));
        sidecar.cancel.cancel();
    });
    assert!(fs::read_to_string(world.path("sidecar/calls")).unwrap().contains("message 2 from claude"));
}

#[test]
fn any_other_agent_is_woken_by_its_command() {
    let world = World::new();
    let command = Recorder::install(&world, "robot", "wake_command = [PROGRAM, 'id-{id}', '{from}', '{to}']");
    let robot = world.server("robot", &[]);
    robot.unread();
    let claude = world.agent("claude");
    accepted(&claude, claude.send("robot", "marker"));
    assert_eq!(command.call(1), "id-1 claude robot");
}
