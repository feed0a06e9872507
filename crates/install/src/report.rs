//! What a run changed, or would change.

use std::fmt;

use serde::Serialize;

use crate::transaction::{Change, Kind};

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub dry_run: bool,
    pub changes: Vec<Line>,
    /// What is left for the user to do.
    pub next: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Line {
    pub action: Action,
    pub path: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Create,
    Change,
    Delete,
    Guard,
    Unguard,
}

impl Report {
    pub(crate) fn of(changes: &[Change], dry_run: bool) -> Self {
        let line = |change: &Change| Line {
            action: match (&change.before, &change.after) {
                (None, _) => Action::Create,
                (_, None) => Action::Delete,
                _ => Action::Change,
            },
            path: change.path.display().to_string(),
            edits: if dry_run { change.edits.clone() } else { Vec::new() },
        };
        let shown = changes.iter().filter(|change| change.kind != Kind::Record);
        Self { dry_run, changes: shown.map(line).collect(), next: Vec::new() }
    }

    pub(crate) fn note(&mut self, action: Action, path: &std::path::Path) {
        self.changes.push(Line { action, path: path.display().to_string(), edits: Vec::new() });
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Line { action, path, edits } in &self.changes {
            writeln!(out, "{action:<7} {path}")?;
            edits.iter().try_for_each(|line| writeln!(out, "    {line}"))?;
        }
        if self.changes.is_empty() {
            writeln!(out, "Nothing to change.")?;
        } else if self.dry_run {
            writeln!(out, "\nThis was a dry run: nothing was changed.")?;
        }
        if !self.next.is_empty() {
            writeln!(out, "\nLeft for you to do:")?;
        }
        self.next.iter().try_for_each(|step| writeln!(out, "- {step}"))
    }
}
