//! What the browser's events have told of each target that we are attached to.

use std::collections::HashMap;
use std::time::Duration;

use quiethand_model::{Deadline, Error, ErrorKind, Tree};
use serde::Deserialize;
use serde_json::Value;

use crate::dialog::Dialog;

/// How long after a read, or after our input, a dialog still finds the page as it was read.
const FRESH_TIME: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub enum Event {
    #[serde(rename = "Page.javascriptDialogOpening")]
    DialogOpened(Dialog),
    #[serde(rename = "Page.javascriptDialogClosed")]
    DialogClosed {},
    #[serde(rename = "Page.fileChooserOpened")]
    ChooserOpened { backend_node_id: u64 },
    #[serde(rename = "Input.dragIntercepted")]
    DragStarted { data: Value },
    #[serde(rename = "Page.frameStartedLoading")]
    StartedLoading { frame_id: String },
    #[serde(rename = "Page.frameStoppedLoading")]
    StoppedLoading { frame_id: String },
    #[serde(rename = "Page.frameNavigated")]
    Navigated {},
    #[serde(rename = "Inspector.targetCrashed")]
    Crashed {},
    #[serde(rename = "Inspector.targetReloadedAfterCrash")]
    Recovered {},
    #[serde(rename = "Target.detachedFromTarget")]
    Detached { session_id: String },
}

#[derive(Default)]
pub struct Attached {
    /// Also the id of its top frame.
    id: String,
    pub dialog: Option<Dialog>,
    /// The input whose file chooser was held back.
    pub chooser: Option<u64>,
    pub drag: Option<Value>,
    pub has_crashed: bool,
    is_loading: bool,
    /// The last read, which is what stays painted behind a dialog that opens by the deadline.
    painted: Option<(Tree, Deadline)>,
}

/// By session.
#[derive(Default)]
pub struct Targets(HashMap<String, Attached>);

impl Targets {
    pub fn add(&mut self, target: &str, session: &str) {
        self.0.insert(session.to_owned(), Attached { id: target.to_owned(), ..Attached::default() });
    }

    pub fn session_of(&self, target: &str) -> Option<String> {
        self.0.iter().filter(|(_, attached)| attached.id == target).map(|(session, _)| session).min().cloned()
    }

    pub fn get(&mut self, session: &str) -> Option<&mut Attached> {
        self.0.get_mut(session)
    }

    pub fn has_dialog(&self) -> bool {
        self.0.values().any(|attached| attached.dialog.is_some())
    }

    /// `serial` differs for each dialog.
    pub fn note(&mut self, session: &str, event: Event, serial: u64) {
        match (event, self.get(session)) {
            (Event::Detached { session_id }, _) => drop(self.0.remove(&session_id)),
            (Event::DialogOpened(dialog), Some(it)) => {
                let behind = it.painted.take().filter(|(_, until)| !until.has_passed()).map(|(tree, _)| tree);
                it.dialog = Some(Dialog { serial, behind, ..dialog });
            }
            (Event::DialogClosed {}, Some(it)) => {
                it.dialog.take().and_then(|closed| closed.behind).into_iter().for_each(|tree| it.note_read(tree))
            }
            (Event::ChooserOpened { backend_node_id }, Some(it)) => it.chooser = Some(backend_node_id),
            (Event::DragStarted { data }, Some(it)) => it.drag = Some(data),
            (Event::StartedLoading { frame_id }, Some(it)) if frame_id == it.id => it.is_loading = true,
            (Event::StoppedLoading { frame_id }, Some(it)) if frame_id == it.id => it.is_loading = false,
            (Event::Crashed {}, Some(it)) => it.has_crashed = true,
            (Event::Recovered {}, Some(it)) => it.has_crashed = false,
            _ => {}
        }
    }
}

impl Attached {
    pub fn note_read(&mut self, tree: Tree) {
        self.painted = Some((tree, Deadline::after(FRESH_TIME)));
    }

    /// Each step reads the page just before it aims.
    pub fn note_input(&mut self) {
        self.painted.take().into_iter().for_each(|(tree, _)| self.note_read(tree));
    }

    /// Why a call to it gets no answer, if that is known.
    pub fn silence(&self, deadline: Deadline) -> Option<Error> {
        let why = if self.has_crashed {
            "the page has crashed; look again"
        } else if self.dialog.is_some() {
            "the page waits for an answer to its dialog"
        } else if self.is_loading && deadline.has_passed() {
            "the page is not responding while the next one loads; `wait` for something in that one"
        } else {
            return None;
        };
        Some(ErrorKind::NotResponding.because(why))
    }
}
