//! The subcommands that are not tools.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use clap::{Subcommand, ValueEnum};
use quiethand_home::Home;
use quiethand_mcp::Server;
use quiethand_policy::Policy;
use quiethand_relay::hooks::Event;
use quiethand_table::{Failure, Status};
use serde_json::json;

use crate::cli::{self, Format, Grammar};
use crate::families::{Family, Options};
use crate::{doctor, install, relay};

const SKILL: &str = include_str!("../skill/SKILL.md");

/// A variant named after a family's group adds its subcommands to that group's tools.
#[derive(Subcommand)]
pub enum Builtin {
    /// Serve MCP on standard input and output
    Mcp {
        /// The families of tools to serve
        #[arg(long, value_delimiter = ',', default_value = "desktop", ignore_case = true)]
        tools: Vec<Family>,
    },
    /// Register the server with the agent clients on this PC
    Install(install::Install),
    /// Remove what `install` added
    Uninstall(install::Uninstall),
    /// Check the desktop, the settings and the clients, and say how to mend what is wrong
    Doctor,
    /// Print the skill that teaches an agent the tools
    Guide,
    /// Message other agents and reserve files
    Relay {
        #[command(subcommand)]
        command: relay::Command,
    },
    /// Answer an agent client's hook, or git's, for the relay
    Hook {
        /// What is happening; a client describes it in JSON on standard input
        #[arg(value_parser = relay::event_parser())]
        event: Event,
    },
    /// Write a trace as one self-contained HTML page
    Trace {
        /// The folder that was given to --trace
        dir: PathBuf,
        /// Where to write the page [default: trace.html in that folder]
        #[arg(long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Print the built-in policy, as a start for your own
    Policy {
        /// Write it to this new file instead; Windows PowerShell's `>` would garble its accents
        #[arg(long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Print a script that completes commands in a shell
    Completions {
        /// The shell that will run the script
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Print docs/reference.md
    #[command(hide = true)]
    Reference,
}

impl Builtin {
    pub fn run(self, home: &Home, options: &Options, format: Format) -> Result<Status, Failure> {
        match self {
            Self::Mcp { tools } => serve(&tools, home, options)?,
            Self::Install(command) => command.run(home, options, format)?,
            Self::Uninstall(command) => command.run(home, format)?,
            Self::Doctor => return doctor::run(home, options, format),
            Self::Guide => cli::print(SKILL.trim_end())?,
            Self::Relay { command } => command.run(home, options)?,
            Self::Hook { event } => return Ok(relay::hook(event, home, options)),
            Self::Trace { dir, output } => {
                let (path, calls) = quiethand_trace::write_page(&dir, output.as_deref())?;
                cli::print(&json!({"path": path.display().to_string(), "calls": calls}).to_string())?;
            }
            Self::Policy { output: None } => cli::print(Policy::BUILT_IN.trim_end())?,
            Self::Policy { output: Some(path) } => File::create_new(&path)
                .and_then(|mut file| file.write_all(Policy::BUILT_IN.as_bytes()))
                .map_err(quiethand_home::Error::io("create", &path))?,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Grammar::of(home).whole(), "quiethand", &mut script);
                cli::print(String::from_utf8_lossy(&script).trim_end())?;
            }
            Self::Reference => cli::print(&cli::reference(Grammar::of(home).whole()))?,
        }
        Ok(Status::Done)
    }
}

fn serve(chosen: &[Family], home: &Home, options: &Options) -> Result<(), Failure> {
    let families = || Family::value_variants().iter().filter(|family| chosen.contains(family));
    let relay = relay::open(home, options);
    let _attendance = chosen.contains(&Family::Relay).then(|| relay.attend()).transpose()?;
    // The relay's tools share the relay that wakes the client.
    let tools_of = |&family| if family == Family::Relay { relay.tools() } else { Family::tools(family, home, options) };
    let tools = families().flat_map(tools_of).collect();
    let instructions: Vec<_> = families().map(|family| family.instructions(&relay)).collect();
    Server::new(tools, instructions.join("\n\n")).serve_stdio(&cli::interruption())
}
