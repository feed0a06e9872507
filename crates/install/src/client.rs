//! Where each client keeps its settings, and what it wants there.

use std::fs;
use std::path::PathBuf;

use quiethand_relay::hooks::{Hook, hooks_of};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::arguments::Arguments;
use crate::document::{Document, lookup};
use crate::entry::Entry;
use crate::shell::Quoting;
use crate::transaction::Change;
use crate::{Result, Setup};

/// The server's name in every client.
const NAME: &str = "quiethand";
const SESSION_VARIABLES: [&str; 10] = [
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "DBUS_SESSION_BUS_ADDRESS",
    "AT_SPI_BUS_ADDRESS",
    "XDG_RUNTIME_DIR",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "XDG_DATA_HOME",
    "XDG_DATA_DIRS",
];
const SETTING_VARIABLES: [&str; 6] = [
    "CODEX_HOME",
    "QUIETHAND_HOME",
    "QUIETHAND_POLICY",
    "QUIETHAND_STOP",
    "QUIETHAND_INDICATOR",
    "QUIETHAND_CODEX_BIN",
];

/// What a server needs of its client's environment, on any system.
pub fn passed_variables() -> impl Iterator<Item = &'static str> {
    SESSION_VARIABLES.into_iter().chain(SETTING_VARIABLES)
}

/// Its name here is also its name among the relay's agents.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Client {
    #[strum(to_string = "claude", serialize = "claude-code")]
    Claude,
    ClaudeDesktop,
    Codex,
    Antigravity,
    #[strum(to_string = "gemini", serialize = "gemini-cli")]
    Gemini,
    Pi,
    Cursor,
    Vscode,
}

struct Facts {
    title: &'static str,
    program: &'static str,
    servers_file: &'static str,
    /// In its JSON files.
    reads_comments: bool,
}

impl Client {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The other spelling that is parsed.
    pub fn alias(self) -> Option<&'static str> {
        match self {
            Self::Claude => Some("claude-code"),
            Self::Gemini => Some("gemini-cli"),
            _ => None,
        }
    }

    fn facts(self) -> Facts {
        let facts =
            |title, program, servers_file, reads_comments| Facts { title, program, servers_file, reads_comments };
        match self {
            Self::Claude => facts("Claude Code", "claude", ".claude.json", false),
            Self::ClaudeDesktop => facts("Claude Desktop", "claude-desktop", "claude_desktop_config.json", false),
            Self::Codex => facts("Codex", "codex", "config.toml", false),
            Self::Antigravity => facts("Antigravity", "agy", "mcp_config.json", true),
            Self::Gemini => facts("Gemini CLI", "gemini", "settings.json", true),
            Self::Pi => facts("pi", "pi", "mcp.json", false),
            Self::Cursor => facts("Cursor", "cursor", "mcp.json", true),
            Self::Vscode => facts("VS Code", "code", "mcp.json", true),
        }
    }

    pub(crate) fn title(self) -> &'static str {
        self.facts().title
    }

    pub(crate) fn reads_comments(self) -> bool {
        self.facts().reads_comments
    }

    pub(crate) fn is_present(self, setup: &Setup) -> bool {
        let folder = self.folder(setup);
        let has_settings = match self {
            Self::Antigravity => {
                ["config", "antigravity", "antigravity-cli"].iter().any(|name| folder.with_file_name(name).is_dir())
            }
            // Antigravity makes that folder too.
            Self::Gemini => false,
            _ => folder.is_dir(),
        };
        has_settings || self.servers_file(setup).is_file() || setup.has_on_path(self.facts().program)
    }

    fn folder(self, setup: &Setup) -> PathBuf {
        let movable = |variable, usual| setup.folder_in(variable).unwrap_or_else(|| setup.under_user(usual));
        match self {
            Self::Claude => movable("CLAUDE_CONFIG_DIR", ".claude"),
            Self::ClaudeDesktop => packaged_claude(setup).unwrap_or_else(|| setup.application_data().join("Claude")),
            Self::Codex => movable("CODEX_HOME", ".codex"),
            Self::Antigravity => setup.under_user(".gemini/config"),
            Self::Gemini => movable("GEMINI_CLI_HOME", "").join(".gemini"),
            Self::Pi => movable("PI_CODING_AGENT_DIR", ".pi/agent"),
            Self::Cursor => setup.under_user(".cursor"),
            Self::Vscode => setup.application_data().join("Code").join("User"),
        }
    }

    pub(crate) fn servers_file(self, setup: &Setup) -> PathBuf {
        let is_in_home = self == Self::Claude && setup.variable("CLAUDE_CONFIG_DIR").is_none();
        if is_in_home { setup.user_folder.clone() } else { self.folder(setup) }.join(self.facts().servers_file)
    }

    /// The server under our name, whoever wrote it. Null if there is none.
    pub(crate) fn registered_server(self, setup: &Setup) -> Result<Value> {
        let root = Document::read(&self.servers_file(setup))?.value();
        Ok(lookup(&root, &self.server_keys()).cloned().unwrap_or_default())
    }

    pub(crate) fn hooks_file(self, setup: &Setup) -> PathBuf {
        let is_apart = matches!(self, Self::Codex | Self::Antigravity);
        self.folder(setup).join(if is_apart { "hooks.json" } else { "settings.json" })
    }

    pub(crate) fn server_keys(self) -> Vec<String> {
        let servers = match self {
            Self::Codex => "mcp_servers",
            Self::Vscode => "servers",
            _ => "mcpServers",
        };
        vec![servers.into(), NAME.into()]
    }

    pub(crate) fn server(self, setup: &Setup, program: &str, arguments: &Arguments) -> Entry {
        let mut fields = Map::new();
        if matches!(self, Self::Claude | Self::Cursor | Self::Vscode) {
            fields.insert("type".into(), json!("stdio"));
        }
        fields.extend([("command".to_owned(), json!(program)), ("args".to_owned(), json!(arguments.words()))]);
        fields.extend(self.own_field(setup).map(|(name, value)| (name.to_owned(), value)));
        Entry::Member { keys: self.server_keys(), fields }
    }

    /// What makes the client show the tools to its model, or pass on the variables that it would strip.
    fn own_field(self, setup: &Setup) -> Option<(&'static str, Value)> {
        let names = || SESSION_VARIABLES.into_iter().filter(|_| !cfg!(windows)).chain(SETTING_VARIABLES);
        // Only those that are set: a reference to any other would arrive empty, or as it is written.
        let environment = |spell: fn(&str, &str) -> String| {
            let set = names().filter_map(|name| Some((name.to_owned(), json!(spell(name, setup.variable(name)?)))));
            let set: Map<_, _> = set.collect();
            (!set.is_empty()).then(|| ("env", set.into()))
        };
        match self {
            Self::Claude => Some(("alwaysLoad", json!(true))),
            Self::Pi => Some(("exposure", json!("direct"))),
            Self::Codex => Some(("env_vars", names().collect())),
            Self::Gemini => environment(|name, _| format!("${{{name}}}")),
            Self::Cursor => environment(|name, _| format!("${{env:{name}}}")),
            Self::ClaudeDesktop => environment(|_, value| value.to_owned()),
            Self::Antigravity | Self::Vscode => None,
        }
    }

    pub(crate) fn hooks(self, program: &str, arguments: &Arguments) -> Vec<Entry> {
        let Ok(client) = self.name().parse::<quiethand_relay::Client>() else { return Vec::new() };
        let agent = arguments.value("--agent").and_then(|name| name.parse().ok()).unwrap_or_else(|| client.into());
        let with_handler = |hook: Hook| Some((hook, Quoting::of(self).handler(program, &hook.arguments(&agent))?));
        let hooks = hooks_of(client).into_iter().filter_map(with_handler);
        if self != Self::Antigravity {
            let entry = |(hook, handler): (Hook, Value)| Entry::Hook {
                event: hook.client_event.into(),
                matcher: hook.matcher.map(String::from),
                handler,
            };
            return hooks.map(entry).collect();
        }
        // Antigravity's stand under a name of our own, and only those for tools are grouped.
        let field = |(hook, handler): (Hook, Value)| match hook.matcher {
            Some(matcher) => (hook.client_event.to_owned(), json!([{"matcher": matcher, "hooks": [handler]}])),
            None => (hook.client_event.to_owned(), json!([handler])),
        };
        let fields: Map<_, _> = hooks.map(field).collect();
        if fields.is_empty() { Vec::new() } else { vec![Entry::Member { keys: vec![NAME.into()], fields }] }
    }

    /// What only the user may do, or can.
    pub(crate) fn left_to_do(self, arguments: &Arguments, program: &str) -> String {
        let server = match self {
            Self::ClaudeDesktop => {
                " Closing its window is not enough: quit it. If it loses the server, install again while it is quit."
            }
            Self::Gemini => " It starts servers only in folders that you trust.",
            _ => "",
        };
        let relay = match self {
            _ if !arguments.has_relay() => "",
            _ if self.hooks(program, arguments).is_empty() => {
                " It gets no hooks of ours, so only the git guard keeps it off reserved files."
            }
            Self::Codex => " Trust the hooks under /hooks: until then Codex skips them, and edits reserved files.",
            Self::Antigravity => " To wake it when idle, run `quiethand relay sidecar` as a sidecar.",
            _ => "",
        };
        format!("Restart {}, and approve the tools if it asks.{server}{relay}", self.title())
    }

    /// Codex trusts a hook by its position, and those after ours move up when ours go.
    pub(crate) fn lost_trust(self, changes: &[Change], setup: &Setup) -> Option<String> {
        let hooks = changes.iter().find(|change| self == Self::Codex && change.path == self.hooks_file(setup))?;
        let has_shrunk = hooks.after.as_ref()?.len() < hooks.before.as_ref()?.len();
        has_shrunk.then(|| "Look at /hooks in Codex: your own may have moved, and then need your trust again.".into())
    }
}

/// The MSIX package of Claude Desktop reads a private copy of the roaming folder.
fn packaged_claude(setup: &Setup) -> Option<PathBuf> {
    let packages = fs::read_dir(setup.folder_in("LOCALAPPDATA")?.join("Packages")).ok()?.flatten();
    let packages = packages.filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"));
    let folders = packages.map(|package| package.path().join("LocalCache").join("Roaming").join("Claude"));
    let has_no_settings = |folder: &PathBuf| !folder.join(Client::ClaudeDesktop.facts().servers_file).exists();
    folders.filter(|folder| folder.is_dir()).min_by_key(|folder| (has_no_settings(folder), folder.clone()))
}
