//! Adding the server, its hooks and the git guard.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use quiethand_home::Error;
use quiethand_table::Failure;
use serde_json::Value;

use crate::arguments::Arguments;
use crate::receipt::Receipt;
use crate::registration::Registration;
use crate::report::Action;
use crate::transaction::{self, Change};
use crate::{Client, LEFT_ALONE, Report, Result, Setup, git_guard};

/// Programs that do nothing but start quiethand. Any other may be a sandbox.
const RUNNERS: [&str; 3] = ["quiethand", "npx", "uvx"];

/// A client keeps the arguments that it has, except for those given here.
#[derive(Default)]
pub struct Install {
    /// None means all that are found.
    pub clients: Vec<Client>,
    /// Families of tools to add.
    pub tools: Vec<String>,
    /// Families of tools to take away.
    pub without: Vec<String>,
    pub read_only: bool,
    pub allow_apps: Option<String>,
    /// Also guards the repository that we were started in.
    pub git: bool,
    pub dry_run: bool,
}

impl Install {
    pub fn run(&self, setup: &Setup) -> Result<Report> {
        transaction::retrying(|| self.attempt(setup))
    }

    fn attempt(&self, setup: &Setup) -> Result<Report> {
        let (mut receipt, program) = (Receipt::read(setup)?, setup.stable_program());
        let build = fs::read(&setup.program).map_err(Error::io("read", &setup.program))?;
        let copy = Change::program(&program, Some(build))?;
        let hooks = self.git.then(|| git_guard::own_hooks_folder(setup)).transpose()?;
        let new_guard = hooks.as_ref().filter(|hooks| receipt.guards.insert(hooks.to_path_buf()));
        let (edits, next) = self.register_all(&mut receipt, setup)?;

        let paths = edits.iter().map(|change| &change.path).chain([&program]);
        let missing = paths.flat_map(|path| path.ancestors().skip(1).take_while(|folder| !folder.exists()));
        let created: BTreeSet<_> = missing.map(Path::to_path_buf).collect();
        receipt.folders.extend(created.iter().cloned());

        // The record comes before the settings, so that even a killed run can be undone.
        let changes: Vec<_> =
            [copy, receipt.change(setup)?].into_iter().chain(edits).filter(Change::is_needed).collect();
        let mut report = Report { next, ..Report::of(&changes, self.dry_run) };
        if let Some(hooks) = new_guard {
            report.note(Action::Guard, hooks);
        }
        if !self.dry_run {
            let guard = |hooks: &PathBuf| {
                git_guard::add(hooks, &program).inspect_err(|_| drop(new_guard.map(|hooks| git_guard::remove(hooks))))
            };
            let committed = transaction::commit(&changes, || hooks.iter().try_for_each(guard));
            transaction::tidy(&setup.own_folder(), &created);
            committed?;
        }
        Ok(report)
    }

    /// Gives the changes, and what is left for the user to do.
    fn register_all(&self, receipt: &mut Receipt, setup: &Setup) -> Result<(Vec<Change>, Vec<String>)> {
        let (mut edits, mut next) = (Vec::new(), Vec::new());
        for client in self.chosen(setup)? {
            let mut registration = receipt.clients.get(&client).cloned().unwrap_or_default();
            match self.register(client, &mut registration, setup, &mut next) {
                Ok(changes) => {
                    edits.extend(changes);
                    receipt.clients.insert(client, registration);
                }
                Err(failure) if failure.code == LEFT_ALONE && self.clients.is_empty() => {
                    next.push(format!("{} was left as it is: {}.", client.title(), failure.message));
                }
                Err(failure) => return Err(failure),
            }
        }
        if !edits.is_empty() && setup.variable("QUIETHAND_HOME").is_some() {
            next.push("Start every client with this QUIETHAND_HOME, or they share no messages and no stop.".into());
        }
        Ok((edits, next))
    }

    fn chosen(&self, setup: &Setup) -> Result<BTreeSet<Client>> {
        let is_chosen = |client: &Client| match self.clients.as_slice() {
            [] => client.is_present(setup),
            named => named.contains(client),
        };
        let chosen: BTreeSet<_> = Client::ALL.iter().copied().filter(is_chosen).collect();
        if chosen.is_empty() && !self.git {
            let names: Vec<_> = Client::ALL.iter().map(|client| client.name()).collect();
            let message = format!("no agent client was found; name one of {}", names.join(", "));
            return Err(Failure::failed("client_not_found", message));
        }
        Ok(chosen)
    }

    fn register(
        &self,
        client: Client,
        registration: &mut Registration,
        setup: &Setup,
        next: &mut Vec<String>,
    ) -> Result<Vec<Change>> {
        let server = client.registered_server(setup)?;
        check_command(&server, setup)?;
        let arguments = self.adjust(Arguments::of(&server), client)?;
        let changes = registration.add(client, &arguments, setup)?;
        if !changes.is_empty() {
            next.push(client.left_to_do(&arguments, setup.stable_command()?.as_str()));
        }
        next.extend(client.lost_trust(&changes, setup));
        Ok(changes)
    }

    fn adjust(&self, mut arguments: Arguments, client: Client) -> Result<Arguments> {
        let present = arguments.families();
        let added = self.tools.iter().filter(|family| !present.contains(family));
        let families: Vec<_> = present.iter().chain(added).filter(|it| !self.without.contains(it)).cloned().collect();
        if families.is_empty() {
            return Err(Failure::usage(format!("{} would have no tools; use `quiethand uninstall`", client.title())));
        }
        if families != present {
            arguments.set("--tools", &families.join(","));
        }
        if arguments.has_relay() && arguments.value("--agent").is_none() {
            arguments.set("--agent", client.name());
        }
        if self.read_only {
            arguments.switch_on("--read-only");
        }
        if let Some(apps) = &self.allow_apps {
            arguments.set("--allow-apps", apps);
        }
        Ok(arguments)
    }
}

fn check_command(server: &Value, setup: &Setup) -> Result<()> {
    let Some(command) = server["command"].as_str() else { return Ok(()) };
    let name = Path::new(command).file_stem().unwrap_or_default();
    if RUNNERS.iter().any(|runner| name.eq_ignore_ascii_case(runner)) {
        return Ok(());
    }
    let advice = format!("have that run {}, or remove the server", setup.stable_program().display());
    Err(Failure::refused(LEFT_ALONE, format!("its `quiethand` server runs {command:?}; {advice}")))
}
