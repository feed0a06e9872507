//! Where each client keeps its settings, and what it wants there.

use std::fs;
use std::path::PathBuf;

use quiethand_relay::hooks::{Hook, hooks_of};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::Setup;
use crate::entry::Entry;
use crate::shell::Quoting;

/// The server's name in every client.
const NAME: &str = "quiethand";
const SESSION_VARIABLES: [&str; 8] = [
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "DBUS_SESSION_BUS_ADDRESS",
    "AT_SPI_BUS_ADDRESS",
    "XDG_RUNTIME_DIR",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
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

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Codex => "Codex",
            Self::Antigravity => "Antigravity",
            Self::Gemini => "Gemini CLI",
            Self::Pi => "pi",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
        }
    }

    pub(crate) fn is_present(self, setup: &Setup) -> bool {
        let folder = self.folder(setup);
        let (program, has_settings) = match self {
            Self::Claude => ("claude", folder.is_dir()),
            Self::ClaudeDesktop => ("claude-desktop", folder.is_dir()),
            Self::Codex => ("codex", folder.is_dir()),
            Self::Antigravity => {
                let folders = ["config", "antigravity", "antigravity-cli"];
                ("agy", folders.iter().any(|name| folder.with_file_name(name).is_dir()))
            }
            // Antigravity makes that folder too.
            Self::Gemini => ("gemini", false),
            Self::Pi => ("pi", folder.is_dir()),
            Self::Cursor => ("cursor", folder.is_dir()),
            Self::Vscode => ("code", folder.is_dir()),
        };
        has_settings || self.servers_file(setup).is_file() || setup.has_on_path(program)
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
        self.folder(setup).join(match self {
            Self::Claude if setup.variable("CLAUDE_CONFIG_DIR").is_none() => return setup.under_user(".claude.json"),
            Self::Claude => ".claude.json",
            Self::ClaudeDesktop => "claude_desktop_config.json",
            Self::Codex => "config.toml",
            Self::Antigravity => "mcp_config.json",
            Self::Gemini => "settings.json",
            Self::Pi | Self::Cursor | Self::Vscode => "mcp.json",
        })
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

    pub(crate) fn server(self, setup: &Setup, program: &str, arguments: &[String]) -> Entry {
        let mut fields = Map::new();
        if matches!(self, Self::Claude | Self::Cursor | Self::Vscode) {
            fields.insert("type".into(), json!("stdio"));
        }
        fields.extend([("command".to_owned(), json!(program)), ("args".to_owned(), json!(arguments))]);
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

    pub(crate) fn hooks(self, program: &str) -> Vec<Entry> {
        let Ok(client) = self.name().parse::<quiethand_relay::Client>() else { return Vec::new() };
        let with_handler =
            |hook: Hook| Some((hook, Quoting::of(self).handler(program, &hook.arguments(&client.into()))?));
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
    pub(crate) fn left_to_do(self, has_relay: bool, program: &str) -> String {
        let more = match self {
            _ if !has_relay => "",
            _ if self.hooks(program).is_empty() => {
                " It gets no hooks of ours, so only the git guard keeps it off reserved files."
            }
            Self::Codex => " Trust the hooks under /hooks: until then Codex skips them, and edits reserved files.",
            Self::Antigravity => " To wake it when idle, run `quiethand relay sidecar` as a sidecar.",
            _ => "",
        };
        format!("Restart {}, and approve the tools if it asks.{more}", self.title())
    }
}

/// The MSIX package of Claude Desktop reads a private copy of the roaming folder.
fn packaged_claude(setup: &Setup) -> Option<PathBuf> {
    let packages = fs::read_dir(setup.folder_in("LOCALAPPDATA")?.join("Packages")).ok()?.flatten();
    let packages = packages.filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"));
    let folders = packages.map(|package| package.path().join("LocalCache").join("Roaming").join("Claude"));
    folders.filter(|folder| folder.is_dir()).min()
}
