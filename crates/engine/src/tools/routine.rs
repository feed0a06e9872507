//! Routines: batches that worked, stored without what was typed, and replayed with parameters.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use quiethand_home::{State, read_text, write_private};
use quiethand_model::{Element, Window};
use quiethand_table::Reply;
use serde::{Deserialize, Serialize};

use crate::act::batch::Batch;
use crate::act::report::Outcome;
use crate::read::listing::element_name;
use crate::read::page::Page;
use crate::read::view::View;
use crate::refusal::{Reason, Refusal, Result};
use crate::step::{Target, WrittenStep};
use crate::text::{file_name_for, quote};
use crate::tools::params::{Params, hide_typed_text, parameters};
use crate::turn::Turn;

const FORMAT_VERSION: u32 = 1;
const LONGEST_NAME: usize = 60;

#[derive(Serialize, Deserialize)]
struct Routine {
    version: u32,
    name: String,
    /// The executable's size, and its modification time in Unix seconds.
    executable: Option<(u64, u64)>,
    /// The controls that the steps use and that are there before the first.
    controls: Vec<Control>,
    steps: Vec<WrittenStep>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Control {
    role: String,
    name: String,
}

/// A routine in the making.
pub struct Memo {
    name: String,
    start: View,
}

/// A routine's steps, unless its program or controls have changed.
pub fn recall(turn: &Turn, window: Option<&str>, name: &str) -> Result<Vec<WrittenStep>> {
    let view = turn.view(&chosen(turn, window)?)?;
    let routine = load(&path(turn, &view.window, name)?)?.ok_or_else(|| unknown(name))?;
    let stale = |what: String| {
        Reason::Stale
            .because(format!("routine {} was not run: {what}; do the steps anew, and remember them", quote(name)))
    };
    if routine.executable != executable(&view.window) {
        return Err(stale(format!("the program {} has changed since it was saved", quote(&view.window.process))));
    }
    let present: Vec<_> = view.elements.iter().map(Control::of).collect();
    match routine.controls.iter().find(|control| !present.contains(control)) {
        Some(Control { role, name }) => Err(stale(format!("{role} {} is no longer in the window", quote(name)))),
        None => Ok(routine.steps),
    }
}

impl Memo {
    pub fn begin(turn: &Turn, name: &str, window: &Window) -> Result<Self> {
        Ok(Self { name: name.trim().to_owned(), start: turn.view(window)? })
    }

    /// Saves the routine, and gives the line that says so.
    pub fn finish(self, turn: &Turn, written: &[WrittenStep], params: &Params, batch: &Batch) -> Result<String> {
        let proven = batch
            .reports
            .iter()
            .filter(|report| matches!(report.verdict.outcome, Outcome::Verified | Outcome::Already));
        if proven.count() < written.len() {
            return Err(Reason::Unsuitable.because("every step must end ✓ or =; give clicks an `expect` or `check`"));
        }
        let mut steps = written.to_vec();
        for (step, aimed) in steps.iter_mut().zip(&batch.aimed_at) {
            (step.confirm, step.accord) = (None, None);
            self.describe_targets(turn, step, aimed.element.as_ref())?;
        }
        hide_typed_text(&mut steps, params.clone(), &self.start);
        let by_parameter = |step: &WrittenStep| step.target.as_deref().is_none_or(|target| target.contains("{{"));
        let used = steps.iter().zip(&batch.aimed_at).filter(|(step, _)| !by_parameter(step));
        let there_at_start = |used: &&Element| self.start.get(&used.key).is_some_and(|was| was.name == used.name);
        let used = used.filter_map(|(_, aimed)| aimed.element.as_ref()).filter(there_at_start);
        let window = &self.start.window;
        let routine = Routine {
            version: FORMAT_VERSION,
            executable: executable(window),
            controls: used.map(Control::of).collect(),
            steps,
            name: self.name,
        };
        write_private(
            &path(turn, window, &routine.name)?,
            &serde_json::to_vec_pretty(&routine).map_err(std::io::Error::from)?,
        )?;
        Ok(format!("remembered as {}", routine.signature()))
    }

    /// Replaces numbers and positions, which mean nothing to a later session, by roles and names.
    fn describe_targets(&self, turn: &Turn, step: &mut WrittenStep, aimed_at: Option<&Element>) -> Result<()> {
        let checked = step.check.as_mut().and_then(|check| check.target.as_mut());
        for (text, known) in [(step.target.as_mut(), aimed_at), (step.to.as_mut(), None), (checked, None)] {
            let Some(text) = text else { continue };
            let element = match text.parse() {
                Ok(Target::Number(number)) => {
                    let referent = turn.memory(|memory| memory.referent(number))?;
                    known.or_else(|| self.start.get(&referent?.key))
                }
                Ok(Target::Position(_)) => known,
                _ => continue,
            };
            let element =
                element.ok_or_else(|| Reason::Unsuitable.because(format!("give {} as a name instead", quote(text))))?;
            let twins = self.start.elements.iter().filter(|other| Control::of(other) == Control::of(element)).count();
            *text = match (twins, element.automation_id.as_str()) {
                (..2, _) => format!("{}:{}", element.role, element.name),
                (_, "") => {
                    return Err(
                        Reason::Ambiguous.because(format!("the window has several of {}", element_name(element)))
                    );
                }
                (_, id) => format!("#{id}"),
            };
        }
        Ok(())
    }
}

impl Routine {
    fn signature(&self) -> String {
        match parameters(&self.steps).as_slice() {
            [] => quote(&self.name),
            names => format!("{} with params {}", quote(&self.name), names.join(", ")),
        }
    }
}

impl Control {
    fn of(element: &Element) -> Self {
        Self { role: element.role.to_string(), name: element.name.clone() }
    }
}

pub fn validate_name(name: &str) -> Result<()> {
    if (1..=LONGEST_NAME).contains(&name.trim().len()) {
        return Ok(());
    }
    Err(Reason::Usage.because(format!("a routine's name has 1 to {LONGEST_NAME} bytes")))
}

pub fn forget(turn: &Turn, window: Option<&str>, name: &str) -> Result<Reply> {
    turn.may_act()?;
    let path = path(turn, &chosen(turn, window)?, name)?;
    if !path.try_exists()? {
        return Err(unknown(name));
    }
    std::fs::remove_file(path)?;
    let mut page = Page::default();
    page.list("steps");
    page.note(&format!("forgot routine {}", quote(name)));
    Ok(page.into_reply())
}

/// The application's routines, each with its parameters.
pub fn signatures(turn: &Turn, window: &Window) -> Vec<String> {
    let files = std::fs::read_dir(folder(turn, window)).into_iter().flatten().flatten();
    let mut signatures: Vec<_> = files.filter_map(|file| Some(load(&file.path()).ok()??.signature())).collect();
    signatures.sort();
    signatures
}

fn chosen(turn: &Turn, wanted: Option<&str>) -> Result<Window> {
    let inventory = turn.inventory()?;
    let window = inventory.end_of(&turn.trail(&inventory, wanted)?).expect("a trail leads to an open window");
    turn.admit(window)?;
    Ok(window.clone())
}

fn unknown(name: &str) -> Refusal {
    Reason::NotFound.because(format!("this application has no routine {}; `look` lists those it has", quote(name)))
}

fn folder(turn: &Turn, window: &Window) -> PathBuf {
    turn.engine.config.home.state_path(State::Routines).join(file_name_for(&window.process.to_lowercase()))
}

fn path(turn: &Turn, window: &Window, name: &str) -> Result<PathBuf> {
    validate_name(name)?;
    let folder = folder(turn, window);
    quiethand_home::create_private_dir(&folder)?;
    Ok(folder.join(format!("{}.json", file_name_for(&name.trim().to_lowercase()))))
}

fn load(path: &Path) -> Result<Option<Routine>> {
    let text = match read_text(path) {
        Err(error) if error.is_not_found() => return Ok(None),
        text => text?,
    };
    let unreadable =
        |cause: String| Reason::System.because(format!("cannot read the routine in {}: {cause}", path.display()));
    match serde_json::from_str::<Routine>(&text).map_err(|error| unreadable(error.to_string()))? {
        routine if routine.version == FORMAT_VERSION => Ok(Some(routine)),
        routine => Err(unreadable(format!("its format {} needs a newer quiethand", routine.version))),
    }
}

fn executable(window: &Window) -> Option<(u64, u64)> {
    let metadata = window.path.as_ref()?.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs()))
}
