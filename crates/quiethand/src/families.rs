//! Where each family of tools is wired in.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use quiethand_home::{AppGlobs, Home};
use quiethand_model::Backend;
use quiethand_relay::Relay;
use quiethand_table::Tool;

use crate::relay;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Family {
    Desktop,
    Relay,
    Delegate,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Options of every command")]
pub struct Options {
    /// The caller's name among the agents [env: QUIETHAND_AGENT]
    #[arg(long, global = true, value_name = "NAME", env = "QUIETHAND_AGENT", hide_env = true)]
    pub agent: Option<String>,
    /// Refuse everything but looking
    #[arg(long, global = true)]
    pub read_only: bool,
    /// Use only these applications; `*` and `?` are wildcards
    #[arg(long, global = true, value_name = "GLOB,…")]
    pub allow_apps: Option<AppGlobs>,
    /// Record each desktop call in this folder, with its text and pictures
    #[arg(long, global = true, value_name = "DIR")]
    pub trace: Option<PathBuf>,
}

impl Family {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    pub fn tools(self, home: &Home, options: &Options) -> Vec<Tool> {
        match self {
            Self::Desktop => desktop_tools(home, options),
            Self::Relay => relay::open(home, options).tools(),
            Self::Delegate => {
                let limits =
                    quiethand_delegate::Limits { read_only: options.read_only, allow_apps: options.allow_apps.clone() };
                quiethand_delegate::tools(home.clone(), limits)
            }
        }
    }

    /// What an MCP client tells its model about the family.
    pub fn instructions(self, relay: &Relay) -> &'static str {
        match self {
            Self::Desktop => quiethand_engine::INSTRUCTIONS,

            Self::Relay => relay.instructions(),

            Self::Delegate => "ask_codex hands a self-contained task to the user's Codex, and returns its answer.",
        }
    }

    /// The subcommand under which the family's tools stand.
    pub fn group(self) -> Option<&'static str> {
        (self == Self::Relay).then_some("relay")
    }
}

#[cfg(windows)]
pub fn backend(_: &Home) -> Backend {
    quiethand_windows::backend()
}

#[cfg(target_os = "linux")]
pub fn backend(home: &Home) -> Backend {
    quiethand_linux::backend(home.clone())
}

fn desktop_tools(home: &Home, options: &Options) -> Vec<Tool> {
    // A delegated Codex has its own limited server, and is not to get around it from its shell.
    let is_delegated = quiethand_delegate::is_delegated();
    quiethand_engine::tools(quiethand_engine::Config {
        backend: quiethand_chromium::wrap(backend(home)),
        home: home.clone(),
        read_only: options.read_only,
        allow_apps: if is_delegated { Some(AppGlobs::default()) } else { options.allow_apps.clone() },
        trace: options.trace.clone(),
    })
}
