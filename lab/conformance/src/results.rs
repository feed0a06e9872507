//! What each task came to, kept as one JSON file for each fixture.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::platform::target;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Done,
    /// Done, but the application took the foreground, which was given back and reported.
    ForegroundTaken,
    /// Done, but the application's menu showed on top meanwhile, which was reported.
    PopupShown,
    /// The toolkit has no background route, and nothing was claimed.
    Refused,
    Unknown,
    /// The toolkit does not publish all that the task looks for.
    Unpublished,
    Failed,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Cell {
    pub fixture: String,
    pub task: String,
    pub verdict: Verdict,
    /// From the product's journal.
    pub techniques: BTreeSet<String>,
    pub ms: u64,
}

impl Cell {
    pub fn failed(fixture: &str, task: &str) -> Self {
        Self {
            fixture: fixture.into(),
            task: task.into(),
            verdict: Verdict::Failed,
            techniques: BTreeSet::new(),
            ms: 0,
        }
    }
}

/// The name of a task's second run, on a private display.
pub fn in_private(task: &str) -> String {
    format!("{task}_in_private")
}

fn folder() -> PathBuf {
    target().join("conformance")
}

/// The latest result of each task, by its name.
pub fn load(fixture: &str) -> BTreeMap<String, Cell> {
    let file = fs::read(folder().join(fixture).with_extension("json")).unwrap_or_default();
    serde_json::from_slice(&file).unwrap_or_default()
}

pub fn save(cells: &[Cell]) -> Result<()> {
    fs::create_dir_all(folder())?;
    for cells in cells.chunk_by(|one, other| one.fixture == other.fixture) {
        let mut all = load(&cells[0].fixture);
        all.extend(cells.iter().map(|cell| (cell.task.clone(), cell.clone())));
        fs::write(folder().join(&cells[0].fixture).with_extension("json"), serde_json::to_string_pretty(&all)?)?;
    }
    Ok(())
}
