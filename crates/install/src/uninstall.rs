//! Taking out what was added, and our state.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use quiethand_home::{Error, State};
use quiethand_table::Failure;
use strum::VariantArray;

use crate::receipt::Receipt;
use crate::report::Action;
use crate::transaction::{self, Change};
use crate::{Client, Report, Result, Setup, git_guard};

#[derive(Default)]
pub struct Uninstall {
    /// None, without `git`, means everything.
    pub clients: Vec<Client>,
    pub git: bool,
    pub purge: bool,
    pub dry_run: bool,
}

impl Uninstall {
    pub fn run(&self, setup: &Setup) -> Result<Report> {
        if self.purge && !self.is_whole() {
            return Err(Failure::usage("--purge deletes what all clients share; give it no client and no --git"));
        }
        transaction::retrying(|| self.attempt(setup))
    }

    fn is_whole(&self) -> bool {
        self.clients.is_empty() && !self.git
    }

    fn attempt(&self, setup: &Setup) -> Result<Report> {
        let (mut receipt, mut changes, mut next) = (Receipt::read(setup)?, Vec::new(), Vec::new());
        for &client in Client::ALL {
            let registration = receipt.clients.entry(client).or_default();
            registration.recover(client, setup)?;
            if self.is_whole() || self.clients.contains(&client) {
                let removals = registration.remove()?;
                next.extend(client.lost_trust(&removals, setup));
                changes.extend(removals);
            }
        }
        receipt.clients.retain(|_, registration| !registration.files.is_empty());
        let guards = if self.is_whole() { receipt.guards.clone() } else { BTreeSet::new() };
        let current = self.git.then(|| git_guard::hooks_folder(setup)).transpose()?;
        let guards: Vec<_> = guards.into_iter().chain(current).collect();
        receipt.guards.retain(|hooks| !guards.contains(hooks));
        if receipt.is_empty() {
            changes.push(Change::program(&setup.stable_program(), None)?);
        }
        changes.push(receipt.change(setup)?);
        changes.retain(Change::is_needed);

        let state = self.purged(setup);
        let mut report = Report { next, ..Report::of(&changes, self.dry_run) };
        guards.iter().for_each(|hooks| report.note(Action::Unguard, hooks));
        state.iter().for_each(|folder| report.note(Action::Delete, folder));
        if self.dry_run {
            return Ok(report);
        }
        transaction::commit(&changes, || guards.iter().try_for_each(|hooks| git_guard::remove(hooks)))?;
        state.iter().try_for_each(|folder| fs::remove_dir_all(folder).map_err(Error::io("delete", folder)))?;
        let own = setup.own_folder();
        receipt.folders.insert(own.clone());
        receipt.folders.extend(self.purge.then(|| setup.home.state_root().into()));
        transaction::tidy(&own, &receipt.folders);
        if receipt.is_empty() && own.exists() {
            report.next.push(format!("Close the clients that still run quiethand, then delete {}.", own.display()));
        }
        Ok(report)
    }

    /// By name, since `QUIETHAND_HOME` may also hold the user's own files. A stop stays: servers may still run.
    fn purged(&self, setup: &Setup) -> Vec<PathBuf> {
        let folders = State::VARIANTS.iter().map(|&state| setup.home.state_path(state));
        folders.filter(|folder| self.purge && folder.exists()).collect()
    }
}
