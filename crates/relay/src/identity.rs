//! Who is calling. It comes from how the caller was started, and never from an argument of a tool.

use std::fmt;
use std::str::FromStr;

use quiethand_home::HEADLESS_VARIABLE;
use quiethand_table::{Call, Failure};
use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

use crate::environment::Environment;
use crate::error::{Error, Result, error};

const MAX_NAME_LENGTH: usize = 40;

// A short lower-case name, safe in a file name, a command and a sentence.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Agent(String);

impl Agent {
    /// A command line that names no agent: a person, or a script.
    pub(crate) fn shell() -> Self {
        Self("shell".into())
    }

    pub(crate) fn parse(name: &str) -> Result<Self> {
        let name = name.trim().to_lowercase();
        let is_word = name.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter));
        let ends_well = name.starts_with(char::is_alphanumeric) && !name.ends_with('.');
        if is_word && ends_well && name.chars().count() <= MAX_NAME_LENGTH {
            return Ok(Self(name));
        }
        let name: String = name.chars().take(2 * MAX_NAME_LENGTH).collect();
        Err(error!(
            Usage,
            "usage",
            "{name:?} is no agent's name; use up to {MAX_NAME_LENGTH} letters, digits, '-', '_' or '.'",
            "{name:?} n'est pas un nom d'agent ; utilisez au plus {MAX_NAME_LENGTH} lettres, chiffres, '-', '_' ou '.'",
        ))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn client(&self) -> Option<Client> {
        self.0.parse().ok()
    }
}

impl FromStr for Agent {
    type Err = Failure;

    fn from_str(name: &str) -> std::result::Result<Self, Failure> {
        Self::parse(name).map_err(Error::into)
    }
}

impl TryFrom<String> for Agent {
    type Error = Failure;

    fn try_from(name: String) -> std::result::Result<Self, Failure> {
        name.parse()
    }
}

impl From<Client> for Agent {
    fn from(client: Client) -> Self {
        Self(<&str>::from(client).into())
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl ToSql for Agent {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(assign)
    }
}

impl FromSql for Agent {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        String::column_result(value).map(Self)
    }
}

/// The clients whose names are known before they have made a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Client {
    Claude,
    Codex,
    Antigravity,
    Gemini,
    Pi,
}

impl Client {
    fn of_mcp_name(name: &str) -> Option<Self> {
        match name {
            "claude-code" => Some(Self::Claude),
            "codex-mcp-client" => Some(Self::Codex),
            "antigravity-client" => Some(Self::Antigravity),
            "gemini-cli-mcp-client" => Some(Self::Gemini),
            _ => None,
        }
    }

    /// The variable in which the client names the conversation to the commands that it runs.
    fn conversation_variable(self) -> Option<&'static str> {
        match self {
            Self::Claude => Some("CLAUDE_CODE_SESSION_ID"),
            Self::Codex => Some("CODEX_THREAD_ID"),
            Self::Antigravity => Some("ANTIGRAVITY_CONVERSATION_ID"),
            Self::Gemini => Some("GEMINI_SESSION_ID"),
            Self::Pi => None,
        }
    }

    fn conversation_in(self, environment: &Environment) -> Option<&str> {
        environment.get(self.conversation_variable()?)
    }
}

/// An agent, or one of its conversations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Party {
    pub agent: Agent,
    /// Empty where the client names none. The party is then the whole agent.
    pub conversation: String,
}

impl Party {
    pub fn whole(agent: Agent) -> Self {
        Self { agent, conversation: String::new() }
    }

    /// An id that could be taken for an option or break a line is no id.
    pub fn new(agent: Agent, conversation: Option<&str>) -> Self {
        let is_plain = |id: &&str| id.len() <= 200 && !id.starts_with('-') && !id.contains(char::is_control);
        Self { agent, conversation: conversation.filter(is_plain).unwrap_or_default().into() }
    }

    pub fn is_whole(&self) -> bool {
        self.conversation.is_empty()
    }

    /// False for two agents, and for two conversations of one.
    pub fn is(&self, other: &Self) -> bool {
        self.agent == other.agent && (self.is_whole() || other.is_whole() || self.conversation == other.conversation)
    }

    pub fn named_conversation(&self) -> Option<String> {
        Some(self.conversation.clone()).filter(|id| !id.is_empty())
    }
}

pub struct Caller {
    pub party: Party,
    pub client: Option<Client>,
}

impl Caller {
    /// The caller of an MCP server. `call` is absent until the client has made one.
    pub fn of_server(agent: Option<Agent>, call: Option<&dyn Call>, environment: &Environment) -> Result<Self> {
        let announced = call.and_then(|call| Client::of_mcp_name(call.client()?));
        let agent = agent.or(announced.map(Agent::from)).ok_or_else(|| {
            error!(
                Usage,
                "unnamed_agent",
                "this server does not know which agent it serves; start it with --agent NAME",
                "ce serveur ignore quel agent il sert ; lancez-le avec --agent NOM",
            )
        })?;
        let client = agent.client().or(announced);
        let meta = |field| call?.meta(field)?.as_str();
        // The other clients share a server among conversations, so a variable could only be an outer client's.
        let of_claude = client.filter(|&client| client == Client::Claude);
        let conversation = (environment.get(HEADLESS_VARIABLE))
            .or_else(|| meta("threadId"))
            .or_else(|| meta("antigravity.google/conversation_id"))
            .or_else(|| of_claude?.conversation_in(environment));
        Ok(Self { party: Party::new(agent, conversation), client })
    }

    /// The caller of a command: the named agent, or else the client in whose shell it runs.
    pub fn of_command(agent: Option<Agent>, environment: &Environment) -> Result<Self> {
        let agent = match (agent, &Self::enclosing(environment)[..]) {
            (Some(agent), _) => agent,
            (None, []) => Agent::shell(),
            (None, [only]) => only.agent.clone(),
            (None, _) => {
                return Err(error!(
                    Usage,
                    "unnamed_agent",
                    "this command runs inside several agents; say which one is calling with --agent NAME",
                    "cette commande tourne dans plusieurs agents ; indiquez lequel appelle avec --agent NOM",
                ));
            }
        };
        let client = agent.client();
        let conversation = client.and_then(|client| client.conversation_in(environment));
        Ok(Self { party: Party::new(agent, conversation), client })
    }

    /// The conversations in whose shell we run: several when one client was started from another.
    pub fn enclosing(environment: &Environment) -> Vec<Party> {
        let party = |client: Client| Some(Party::new(client.into(), Some(client.conversation_in(environment)?)));
        Client::iter().filter_map(party).collect()
    }
}
