//! The arguments of `install` and `uninstall`.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use quiethand_home::Home;
use quiethand_install::{Client, Report, Setup};
use quiethand_table::Failure;
use serde_json::json;

use crate::cli::Format;
use crate::families::{Family, Options};

#[derive(Args)]
pub struct Install {
    /// [default: all that are found]
    #[arg(value_name = "CLIENT", value_parser = client_parser(), value_delimiter = ',', ignore_case = true)]
    clients: Vec<Client>,
    /// Families of tools to add to those that a client has, at first desktop; relay brings its hooks
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    tools: Vec<Family>,
    /// Families of tools to take away
    #[arg(long, value_name = "TOOLS", value_delimiter = ',', ignore_case = true)]
    without: Vec<Family>,
    /// Also add the commit guard to the current repository
    #[arg(long)]
    git: bool,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
}

#[derive(Args)]
pub struct Uninstall {
    /// [default: every client, and every commit guard]
    #[arg(value_name = "CLIENT", value_parser = client_parser(), value_delimiter = ',', ignore_case = true)]
    clients: Vec<Client>,
    /// Remove the current repository's commit guard, and only the clients that are named
    #[arg(long)]
    git: bool,
    /// Also delete messages, reservations, routines, captures and the journal
    #[arg(long)]
    purge: bool,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
}

impl Install {
    pub fn run(self, home: &Home, options: &Options, format: Format) -> Result<(), Failure> {
        let names = |families: Vec<Family>| {
            Family::value_variants()
                .iter()
                .filter(|family| families.contains(family))
                .map(|family| family.name())
                .collect()
        };
        let install = quiethand_install::Install {
            clients: self.clients,
            tools: names(self.tools),
            without: names(self.without),
            read_only: options.read_only,
            allow_apps: options.allow_apps.as_ref().map(ToString::to_string),
            git: self.git,
            dry_run: self.dry_run,
        };
        print(&install.run(&Setup::of_process(home.clone())?)?, format)
    }
}

impl Uninstall {
    pub fn run(self, home: &Home, format: Format) -> Result<(), Failure> {
        let Self { clients, git, purge, dry_run } = self;
        let uninstall = quiethand_install::Uninstall { clients, git, purge, dry_run };
        print(&uninstall.run(&Setup::of_process(home.clone())?)?, format)
    }
}

fn print(report: &Report, format: Format) -> Result<(), Failure> {
    format.print(&json!(report), &report.to_string())
}

fn client_parser() -> impl TypedValueParser<Value = Client> {
    let spellings = Client::ALL.iter().map(|client| PossibleValue::new(client.name()).aliases(client.alias()));
    PossibleValuesParser::new(spellings).try_map(|name| name.parse::<Client>())
}
