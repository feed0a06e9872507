//! Bringing one of a client's files to hold exactly the entries that are wanted.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::document::Document;
use crate::entry::{Added, Entry};
use crate::patch::Patch;
use crate::transaction::{self, Change};

/// What we have done to one file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SettingsFile {
    pub path: PathBuf,
    pub added: Vec<Added>,
    is_created: bool,
    /// Back to the file without us. There is none if others wrote to it between two of our changes.
    undo: Option<Patch>,
}

impl SettingsFile {
    pub fn untouched(path: &Path) -> Self {
        Self { path: path.into(), added: Vec::new(), is_created: false, undo: None }
    }

    /// Takes an entry that is in the file for ours.
    pub fn adopt(&mut self, entry: Entry) {
        if !self.added.iter().any(|added| entry.succeeds(&added.entry)) {
            self.added.push(Added::found(entry));
        }
    }

    /// Touches no file: the change is for the caller to make.
    pub fn reconcile(&mut self, wanted: Vec<Entry>) -> Result<Change> {
        let before = transaction::read(&self.path)?;
        let present = before.as_deref().unwrap_or_default();
        if before.is_none() {
            *self = Self { is_created: true, ..Self::untouched(&self.path) };
        } else if self.is_created && self.path.is_symlink() {
            // The user has moved it among their own files.
            (self.is_created, self.undo) = (false, None);
        }
        let original = match self.added.as_slice() {
            [] => Some(present.to_vec()),
            _ => self.undo.as_ref().and_then(|undo| undo.apply(present)),
        };
        let mut document = Document::parse(&self.path, present)?;
        self.edit(&mut document, wanted)?;
        let after = match original {
            Some(original) if self.added.is_empty() => original,
            _ if document.edits.is_empty() => present.to_vec(),
            original => {
                let after = document.bytes();
                self.undo = original.map(|original| Patch::between(&after, &original));
                after
            }
        };
        let is_blank = after.iter().all(|byte| byte.is_ascii_whitespace() || b"{}".contains(byte));
        let after = (!(self.is_created && is_blank)).then_some(after);
        Change::settings(&self.path, before, after, document.edits)
    }

    fn edit(&mut self, document: &mut Document, wanted: Vec<Entry>) -> Result<()> {
        let is_stale = |added: &&Added| !wanted.iter().any(|entry| entry.succeeds(&added.entry));
        self.added.iter().rev().filter(is_stale).try_for_each(|added| added.remove_from(document))?;
        let add = |entry: Entry| {
            let earlier = self.added.iter().find(|added| entry.succeeds(&added.entry));
            entry.add_to(document, earlier)
        };
        self.added = wanted.into_iter().map(add).collect::<Result<_>>()?;
        Ok(())
    }
}
