//! The relay's place in the program: its tools, and the subcommands that are not tools.

use std::io;
use std::path::PathBuf;

use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use quiethand_home::Home;
use quiethand_mcp::{Endpoint, Server};
use quiethand_relay::hooks::Event;
use quiethand_relay::{Agent, Client, Clock, Environment, Errand, Relay, Setup};
use quiethand_table::{Failure, Status};
use serde_json::json;

use crate::cli;
use crate::families::Options;

#[derive(Subcommand)]
pub enum Command {
    /// Serve the relay's tools over HTTP on 127.0.0.1, at /mcp?agent=NAME
    Serve {
        /// 0 takes any free port
        #[arg(long, default_value_t = 7433)]
        port: u16,
    },
    /// Show the agents' conversation as it happens
    Watch {
        /// How many earlier messages to show first
        #[arg(long, default_value_t = 20)]
        history: u32,
    },
    /// Wake Antigravity's conversations; for its sidecar to run
    Sidecar,
    /// Reach a recipient that has no server; started by `send`
    #[command(hide = true)]
    Errand { errand: Errand },
}

impl Command {
    pub fn run(self, home: &Home, options: &Options) -> Result<(), Failure> {
        match self {
            Self::Serve { port } => serve(port, setup(home, options)),
            Self::Watch { history } => open(home, options).watch(history, &mut io::stdout(), &cli::interruption()),
            Self::Sidecar => open(home, options).run_sidecar(&cli::interruption()),
            Self::Errand { errand } => open(home, options).run_errand(&errand),
        }
    }
}

pub fn open(home: &Home, options: &Options) -> Relay {
    Relay::new(setup(home, options))
}

pub fn event_parser() -> impl TypedValueParser<Value = Event> {
    PossibleValuesParser::new(Event::NAMES).try_map(|name| name.parse())
}

/// Never ends as a usage error: a client takes that status for a refusal.
pub fn hook(event: Event, home: &Home, options: &Options) -> Status {
    let answer = open(home, options).hook(event, io::stdin());
    if !answer.stdout.is_empty() {
        cli::print(&answer.stdout).ok();
    }
    if !answer.stderr.is_empty() {
        eprintln!("{}", answer.stderr);
    }
    if answer.refuses_commit { Status::Refused } else { Status::Done }
}

fn setup(home: &Home, options: &Options) -> Setup {
    Setup {
        home: home.clone(),
        environment: Environment::of_process(),
        agent: options.agent.clone(),
        program: std::env::current_exe().unwrap_or_else(|_| "quiethand".into()),
        find_client,
        is_delegated: quiethand_delegate::is_delegated(),
        read_only: options.read_only,
        clock: Clock::default(),
    }
}

fn find_client(home: &Home, client: Client) -> Result<PathBuf, Failure> {
    if client == Client::Codex {
        return quiethand_delegate::find_codex(home);
    }
    let name = client.into();
    quiethand_delegate::find_on_path(name).ok_or_else(|| {
        Failure::failed("client_not_found", format!("{name} is not on PATH; set `program` under [relay.agents.{name}]"))
    })
}

fn serve(port: u16, setup: Setup) -> Result<(), Failure> {
    // The callers share neither our client nor our folder.
    let environment = Environment { folder: None, ..setup.environment.without_client() };
    let setup = Setup { environment, ..setup };
    let (token, token_file) = Relay::new(setup.clone()).http_token()?;
    let (endpoint, shutdown) = (Endpoint::bind(port)?, cli::interruption());
    cli::print(&json!({"url": endpoint.url(), "token_file": token_file.to_string_lossy()}).to_string())?;
    let server_of = move |agent: &str| {
        let relay = Relay::new(Setup { agent: Some(agent.parse::<Agent>()?.to_string()), ..setup.clone() });
        Ok(Server::new(relay.tools(), relay.instructions().into()))
    };
    endpoint.serve(token, server_of, &shutdown)
}
