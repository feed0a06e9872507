//! One process's way into the room.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use quiethand_home::{Entry, HEADLESS_VARIABLE, Home, State};
use quiethand_table::{Call, Failure, Interface};

use crate::environment::Environment;
use crate::error::Result;
use crate::identity::{Agent, Caller, Client, Party};
use crate::room::Room;
use crate::settings::Settings;
use crate::time::Clock;
use crate::wake::Desk;
use crate::words::Lang;

pub(crate) const TOKEN_FILE: &str = "token";
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Setup {
    pub home: Home,
    pub environment: Environment,
    /// Absent if it is to be told from the client.
    pub agent: Option<String>,
    /// The `quiethand` executable, for errands that outlast a call and for git's hooks.
    pub program: PathBuf,
    /// Finds the executable of Codex or Claude Code.
    pub find_client: fn(&Home, Client) -> std::result::Result<PathBuf, Failure>,
    /// We run inside a task that one agent has delegated to another, and that has no relay tools.
    pub is_delegated: bool,
    /// Offers only the tools that look, and `read`.
    pub read_only: bool,
    pub clock: Clock,
}

/// Opens nothing until it is used.
#[derive(Clone)]
pub struct Relay(Arc<Shared>);

struct Shared {
    setup: Setup,
    room: OnceLock<Room>,
    desk: Mutex<Option<Desk>>,
}

impl Relay {
    pub fn new(setup: Setup) -> Self {
        Self(Arc::new(Shared { setup, room: OnceLock::new(), desk: Mutex::default() }))
    }

    /// The bearer token of the HTTP endpoint, made on first use, and the private file that holds it.
    pub fn http_token(&self) -> std::result::Result<(String, PathBuf), Failure> {
        let folder = self.folder()?;
        let _lock = quiethand_home::lock_file(&folder.join("token.lock"))?;
        let path = folder.join(TOKEN_FILE);
        let kept = match quiethand_home::read_text(&path) {
            Err(error) if error.is_not_found() => String::new(),
            read => read?.trim().to_owned(),
        };
        if !kept.is_empty() {
            return Ok((kept, path));
        }
        let token = crate::random_name() + &crate::random_name();
        quiethand_home::write_private(&path, token.as_bytes())?;
        Ok((token, path))
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.0.setup
    }

    pub(crate) fn agent(&self) -> Result<Option<Agent>> {
        self.setup().agent.as_deref().filter(|name| !name.trim().is_empty()).map(Agent::parse).transpose()
    }

    pub(crate) fn environment(&self) -> &Environment {
        &self.0.setup.environment
    }

    pub(crate) fn desk(&self) -> &Mutex<Option<Desk>> {
        &self.0.desk
    }

    pub(crate) fn is_headless(&self) -> bool {
        self.environment().get(HEADLESS_VARIABLE).is_some()
    }

    fn folder(&self) -> Result<PathBuf> {
        Ok(self.setup().home.state_dir(State::Relay)?)
    }

    pub(crate) fn open_room(&self, patience: Duration) -> Result<Room> {
        Room::open(self.folder()?, patience, self.setup().clock.clone())
    }

    pub(crate) fn room(&self) -> Result<&Room> {
        if let Some(room) = self.0.room.get() {
            return Ok(room);
        }
        let room = self.open_room(PATIENCE)?;
        Ok(self.0.room.get_or_init(|| room))
    }

    /// Read for each call, so that a change needs no restart.
    pub(crate) fn settings(&self) -> Result<Settings> {
        Ok(self.setup().home.settings("relay")?)
    }

    /// For where a fault in the settings must not stop us. The next tool call reports it.
    pub(crate) fn lang(&self) -> Lang {
        self.settings().unwrap_or_default().lang
    }

    /// Finds out who is calling, and notes that they are there.
    pub(crate) fn admit(&self, call: &dyn Call) -> Result<Party> {
        let agent = self.agent()?;
        let caller = match call.interface() {
            Interface::Mcp => Caller::of_server(agent, Some(call), self.environment())?,
            Interface::CommandLine => Caller::of_command(agent, self.environment())?,
        };
        if let Some(party) = self.seat(&caller, Some(call))? {
            return Ok(party);
        }
        let room = self.room()?;
        if !room.read(|db| db.was_just_seen(&caller.party.agent))? {
            room.write(|db| db.see(&caller.party))?;
        }
        Ok(caller.party)
    }

    /// What was done stays done if the journal cannot be written.
    pub(crate) fn journal(&self, entry: Entry) {
        self.setup().home.journal().append(&Entry { executable: "relay".into(), ..entry }).ok();
    }
}
