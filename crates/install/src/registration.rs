//! All that one client has of ours, across its files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::arguments::Arguments;
use crate::document::Document;
use crate::entry::Entry;
use crate::settings_file::SettingsFile;
use crate::transaction::Change;
use crate::{Client, Result, Setup};

type Wanted = BTreeMap<PathBuf, Vec<Entry>>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Registration {
    pub files: Vec<SettingsFile>,
}

impl Registration {
    pub fn add(&mut self, client: Client, arguments: &Arguments, setup: &Setup) -> Result<Vec<Change>> {
        self.recover(client, setup)?;
        let mut wanted = entries(client, arguments, arguments.has_relay(), setup)?;
        // Files in another folder of this client are another profile's, and stay as they are.
        let hooks_file = client.hooks_file(setup);
        if self.files.iter().any(|file| file.path == hooks_file) {
            wanted.entry(hooks_file).or_default();
        }
        self.reconcile(wanted)
    }

    pub fn remove(&mut self) -> Result<Vec<Change>> {
        self.reconcile(self.files.iter().map(|file| (file.path.clone(), Vec::new())).collect())
    }

    /// Whatever runs our copy is ours, even if its record was lost. A file that cannot be read tells us nothing.
    pub fn recover(&mut self, client: Client, setup: &Setup) -> Result<()> {
        let arguments = Arguments::of(&client.registered_server(setup).unwrap_or_default());
        for (path, entries) in entries(client, &arguments, true, setup)? {
            let root = Document::read(&path).map(|document| document.value()).unwrap_or_default();
            entries.into_iter().filter(|entry| entry.is_in(&root)).for_each(|entry| self.file(&path).adopt(entry));
        }
        Ok(())
    }

    /// Gives the changes that are needed, and keeps the files that will hold something of ours.
    fn reconcile(&mut self, wanted: Wanted) -> Result<Vec<Change>> {
        let changes = wanted.into_iter().map(|(path, entries)| self.file(&path).reconcile(entries));
        let mut changes = changes.collect::<Result<Vec<_>>>()?;
        self.files.retain(|file| !file.added.is_empty());
        changes.retain(Change::is_needed);
        Ok(changes)
    }

    fn file(&mut self, path: &Path) -> &mut SettingsFile {
        match self.files.iter().position(|file| file.path == path) {
            Some(index) => &mut self.files[index],
            None => self.files.push_mut(SettingsFile::untouched(path)),
        }
    }
}

fn entries(client: Client, arguments: &Arguments, with_hooks: bool, setup: &Setup) -> Result<Wanted> {
    let program = setup.stable_command()?;
    let mut wanted = Wanted::from([(client.servers_file(setup), vec![client.server(setup, &program, arguments)])]);
    for hook in client.hooks(&program, arguments).into_iter().filter(|_| with_hooks) {
        wanted.entry(client.hooks_file(setup)).or_default().push(hook);
    }
    Ok(wanted)
}
