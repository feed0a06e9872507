//! What each client gives a hook, and how it wants to be answered.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Event, catalog, patch};
use crate::environment::Environment;
use crate::error::{Result, error, io};
use crate::files::RealPath;
use crate::identity::{Agent, Client};

/// The input holds the whole of a file that is being written.
const MAX_INPUT_BYTES: u64 = 256 << 20;

/// The fields that we use, of all the clients together.
#[derive(Deserialize)]
pub struct Input {
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    hook_event_name: Option<String>,
    pub transcript_path: Option<PathBuf>,
    tool_name: Option<String>,
    tool_input: Option<Arguments>,
    #[serde(alias = "stepIdx")]
    tool_use_id: Option<Value>,
    /// Cursor's, which can run the hooks in Claude Code's settings.
    cursor_version: Option<Value>,
    /// Codex's.
    turn_id: Option<Value>,
    /// Antigravity's, as are those below.
    #[serde(rename = "conversationId")]
    conversation_id: Option<String>,
    #[serde(rename = "workspacePaths")]
    workspaces: Option<Vec<PathBuf>>,
    #[serde(rename = "toolCall")]
    tool_call: Option<ToolCall>,
    #[serde(rename = "invocationNum")]
    invocation: Option<u64>,
}

#[derive(Deserialize)]
struct ToolCall {
    name: Option<String>,
    args: Option<Arguments>,
}

#[derive(Deserialize)]
struct Arguments {
    #[serde(alias = "notebook_path", alias = "TargetFile")]
    file_path: Option<PathBuf>,
    command: Option<String>,
    workdir: Option<PathBuf>,
}

impl Input {
    pub fn read(source: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        source.take(MAX_INPUT_BYTES).read_to_end(&mut bytes).map_err(io("read", Path::new("standard input")))?;
        serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).map_err(|cause| {
            error!(
                Failed,
                "hook_input",
                "standard input is not a client's JSON: {cause}",
                "l'entrée standard n'est pas le JSON d'un client : {cause}",
            )
        })
    }

    pub fn conversation(&self) -> Option<&str> {
        self.conversation_id.as_deref().or(self.session_id.as_deref())
    }

    /// Whether the hook is run by a client that it was not installed for, and so under another agent's name.
    pub fn is_from_a_borrower(&self) -> bool {
        self.cursor_version.is_some()
    }

    pub fn call(&self) -> Option<String> {
        self.tool_use_id.as_ref().map(Value::to_string)
    }

    /// Antigravity has no event for a session's start, and calls us before each request to its model instead.
    pub fn is_mid_turn(&self) -> bool {
        self.invocation.is_some_and(|invocation| invocation > 0)
    }

    pub fn edited_files(&self, environment: &Environment) -> Vec<RealPath> {
        let (tool, arguments) = match &self.tool_call {
            Some(ToolCall { name, args }) => (name, args),
            None => (&self.tool_name, &self.tool_input),
        };
        let Some(Arguments { file_path, command, workdir }) = arguments else { return Vec::new() };
        let named = file_path.clone().filter(|_| tool.as_deref().is_some_and(catalog::edits_named_file));
        let paths = named.into_iter().chain(command.as_deref().into_iter().flat_map(patch::paths));
        let workspace = self.workspaces.iter().flatten().next();
        let folder: PathBuf =
            self.cwd.as_ref().or(workspace).or(environment.folder.as_ref()).into_iter().chain(workdir).collect();
        paths.map(|path| RealPath::resolve(&folder.join(path))).collect()
    }
}

pub enum Verdict {
    Pass,
    RefuseEdit(String),
    /// Tells the model something, and decides nothing.
    Note(String),
    KeepGoing(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// Codex speaks it too.
    Claude,
    Antigravity,
    Gemini,
}

impl Dialect {
    pub fn of(agent: Option<&Agent>, input: &Input) -> Self {
        let event = input.hook_event_name.as_deref();
        match agent.and_then(Agent::client) {
            Some(Client::Antigravity) => Self::Antigravity,
            Some(Client::Gemini) => Self::Gemini,
            None if input.conversation_id.is_some() => Self::Antigravity,
            None if matches!(event, Some("BeforeTool" | "AfterTool" | "AfterAgent")) => Self::Gemini,
            _ => Self::Claude,
        }
    }

    /// The client, as far as its input gives it away.
    pub fn client(self, input: &Input) -> Option<Client> {
        match self {
            Self::Antigravity => Some(Client::Antigravity),
            Self::Gemini => Some(Client::Gemini),
            Self::Claude => input.turn_id.as_ref().map(|_| Client::Codex),
        }
    }

    pub fn takes_note(self, event: Event) -> bool {
        matches!((self, event), (Self::Claude, _) | (Self::Gemini, Event::PostTool) | (_, Event::SessionStart))
    }

    /// Before an edit, passing is silence: "allow" would grant a permission, and Antigravity takes `{}` for a refusal.
    pub fn word(self, event: Event, verdict: Verdict) -> Option<Value> {
        let decide = |decision, reason| json!({"decision": decision, "reason": reason});
        let name = match event {
            Event::PreTool => "PreToolUse",
            Event::PostTool if self == Self::Gemini => "AfterTool",
            Event::PostTool => "PostToolUse",
            _ => "SessionStart",
        };
        Some(match (self, verdict) {
            (Self::Antigravity, Verdict::Pass) if event != Event::PreTool => json!({}),
            (_, Verdict::Pass) => return None,
            (Self::Claude, Verdict::RefuseEdit(reason)) => json!({"hookSpecificOutput": {
                "hookEventName": name, "permissionDecision": "deny", "permissionDecisionReason": reason,
            }}),
            (_, Verdict::RefuseEdit(reason)) | (Self::Gemini, Verdict::KeepGoing(reason)) => decide("deny", reason),
            (Self::Claude, Verdict::KeepGoing(reason)) => decide("block", reason),
            (Self::Antigravity, Verdict::KeepGoing(reason)) => decide("continue", reason),
            (Self::Antigravity, Verdict::Note(note)) => json!({"injectSteps": [{"ephemeralMessage": note}]}),
            (_, Verdict::Note(note)) => {
                json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": note}})
            }
        })
    }
}
