//! A scratch PC, its agents, and a stand-in for Claude Code's inbox.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, thread};

use interprocess::local_socket::{GenericFilePath, ListenerOptions, prelude::*};
use parking_lot::Mutex;
use quiethand_home::Home;
use quiethand_relay::hooks::Event;
use quiethand_relay::{Attendance, Clock, Environment, Relay, Setup};
use quiethand_table::{Call, Cancel, Failure, Interface, Reply};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const PATIENCE: Duration = Duration::from_secs(60);
pub const TOKEN: &str = "scratch-inbox-token";

pub const fn minutes(count: u64) -> Duration {
    Duration::from_secs(60 * count)
}

#[track_caller]
pub fn until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "the awaited state never came");
        thread::sleep(Duration::from_millis(10));
    }
}

/// One field of each item of a list.
pub fn each(list: &Value, field: &str) -> Value {
    list.as_array().expect("a list").iter().map(|item| item[field].clone()).collect()
}

pub struct World {
    folder: TempDir,
    pub clock: Clock,
}

impl World {
    pub fn new() -> Self {
        let world = Self { folder: TempDir::new().unwrap(), clock: Clock::default() };
        fs::create_dir(world.path("project")).unwrap();
        world
    }

    pub fn with_settings(table: &str) -> Self {
        let world = Self::new();
        world.write("home/config.toml", format!("[relay]\n{table}"));
        world
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        relative.split('/').fold(dunce::canonicalize(self.folder.path()).unwrap(), |path, name| path.join(name))
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn home(&self) -> Home {
        Home::at(self.path("home"))
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("home/relay/room.db")).unwrap()
    }

    pub fn setup(&self, agent: &str, variables: &[(&str, &str)]) -> Setup {
        let variables = variables.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Setup {
            home: self.home(),
            environment: Environment { variables, folder: Some(self.path("project")) },
            agent: Some(agent.into()),
            program: self.path("no-quiethand"),
            find_client: |_, _| Err(Failure::failed("client_not_found", "no client is installed here")),
            read_only: false,
            is_delegated: false,
            clock: self.clock.clone(),
        }
    }

    /// An agent on the command line.
    pub fn agent(&self, name: &str) -> Peer {
        Peer::new(self.setup(name, &[]), Interface::CommandLine)
    }

    /// An agent's stdio server.
    pub fn server(&self, name: &str, variables: &[(&str, &str)]) -> Peer {
        let mut peer = Peer::new(self.setup(name, variables), Interface::Mcp);
        peer.attendance = Some(peer.relay.attend().unwrap());
        peer
    }

    /// A Claude Code session whose server has started.
    pub fn claude(&self, session: &str) -> (Peer, Inbox) {
        let inbox = Inbox::open();
        let variables = [
            ("CLAUDE_CODE_SESSION_ID", session),
            ("CLAUDE_CODE_MESSAGING_SOCKET", &inbox.address),
            ("CLAUDE_CODE_MESSAGING_TOKEN", TOKEN),
        ];
        let claude = self.server("claude", &variables);
        until(|| self.conversations("claude").contains(&json!(session)));
        (claude, inbox)
    }

    pub fn member(&self, name: &str) -> Value {
        let status = self.agent("").ok("status", json!({}));
        status["agents"].as_array().unwrap().iter().find(|agent| agent["name"] == name).cloned().unwrap_or_default()
    }

    /// The open ones, most recently active first.
    pub fn conversations(&self, name: &str) -> Vec<Value> {
        let member = self.member(name);
        member["conversations"].as_array().into_iter().flatten().map(|open| open["id"].clone()).collect()
    }

    /// Ends a server, as when its client exits.
    pub fn exit(&self, peer: Peer) {
        let name = peer.ok("status", json!({}))["you"].as_str().unwrap().to_owned();
        let open = self.conversations(&name).len();
        drop(peer);
        until(|| self.conversations(&name).len() < open);
    }

    /// Lets time pass, and has the agent's servers look at the room, with a message that calls for no wake.
    pub fn pass(&self, span: Duration, agent: &str) {
        self.clock.advance(span);
        let clock = self.agent("clock");
        let sent = clock.ok("send", json!({"to": agent, "text": "tick", "info": true}));
        clock.ok("cancel", json!({"id": sent["ids"][0]}));
    }
}

pub struct Peer {
    pub relay: Relay,
    interface: Interface,
    attendance: Option<Attendance>,
    meta: Value,
    pub client: Option<&'static str>,
    pub cancel: Cancel,
    pub progress: Mutex<Vec<String>>,
}

impl Peer {
    pub fn new(setup: Setup, interface: Interface) -> Self {
        Self::of(Relay::new(setup), interface, json!({}))
    }

    fn of(relay: Relay, interface: Interface, meta: Value) -> Self {
        Self {
            relay,
            interface,
            attendance: None,
            meta,
            client: None,
            cancel: Cancel::default(),
            progress: Mutex::default(),
        }
    }

    /// One of the conversations that share this server, named in each call's `_meta`.
    pub fn conversation(&self, field: &str, id: &str) -> Self {
        Self::of(self.relay.clone(), Interface::Mcp, json!({field: id}))
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Result<Reply, Failure> {
        self.relay.tools().iter().find(|known| known.name == tool).expect("a tool").run(arguments, self)
    }

    #[track_caller]
    pub fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).unwrap().json
    }

    #[track_caller]
    pub fn refused(&self, tool: &str, arguments: Value) -> Failure {
        self.call(tool, arguments).unwrap_err()
    }

    #[track_caller]
    pub fn send(&self, to: &str, text: &str) -> i64 {
        self.ok("send", json!({"to": to, "text": text}))["ids"][0].as_i64().unwrap()
    }

    #[track_caller]
    pub fn reply(&self, id: i64, text: &str) -> i64 {
        self.ok("reply", json!({"id": id, "text": text}))["id"].as_i64().unwrap()
    }

    pub fn track(&self, id: i64) -> Value {
        self.ok("track", json!({"id": id}))
    }

    /// The ids in its inbox.
    pub fn unread(&self) -> Value {
        each(&self.ok("inbox", json!({}))["messages"], "id")
    }

    /// What the hook prints: null for nothing.
    #[track_caller]
    pub fn hook(&self, event: Event, input: Value) -> Value {
        let answer = self.relay.hook(event, input.to_string().as_bytes());
        assert_eq!(answer.stderr, "");
        if answer.stdout.is_empty() { Value::Null } else { serde_json::from_str(&answer.stdout).unwrap() }
    }
}

impl Call for Peer {
    fn interface(&self) -> Interface {
        self.interface
    }

    fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    fn meta(&self, field: &str) -> Option<&Value> {
        self.meta.get(field)
    }

    fn client(&self) -> Option<&str> {
        self.client
    }

    fn progress(&self, activity: &str) {
        self.progress.lock().push(activity.into());
    }
}

/// A socket, or on Windows a pipe, that takes wakes as Claude Code's does.
pub struct Inbox {
    pub address: String,
    connections: Receiver<Vec<Value>>,
    _folder: TempDir,
}

impl Inbox {
    pub fn open() -> Self {
        let folder = TempDir::new().unwrap();
        let address = match cfg!(windows) {
            true => format!(r"\\.\pipe\inbox{}", folder.path().file_name().unwrap().display()),
            false => folder.path().join("inbox").display().to_string(),
        };
        let name = address.as_str().to_fs_name::<GenericFilePath>().unwrap();
        let listener = ListenerOptions::new().name(name).create_sync().unwrap();
        let (connected, connections) = mpsc::channel();
        thread::spawn(move || {
            listener.incoming().flatten().try_for_each(|stream| {
                let lines = BufReader::new(stream).lines().map_while(Result::ok);
                connected.send(lines.map(|line| serde_json::from_str(&line).unwrap()).collect())
            })
        });
        Self { address, connections, _folder: folder }
    }

    /// The text of the next wake.
    #[track_caller]
    pub fn wake(&self) -> String {
        let lines = self.connections.recv_timeout(PATIENCE).expect("a wake");
        assert_eq!(lines[0], json!({"type": "auth", "token": TOKEN}));
        assert_eq!((&lines[1]["type"], &lines[1]["message"]["role"]), (&json!("user"), &json!("user")));
        lines[1]["message"]["content"].as_str().unwrap().into()
    }

    /// Gives a wake that should not come the time to.
    #[track_caller]
    pub fn assert_quiet(&self) {
        assert_eq!(self.connections.recv_timeout(Duration::from_millis(700)).ok(), None);
    }
}
