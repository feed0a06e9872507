//! Calls to one target: a page, or a frame of it that has a process of its own.

use std::sync::Arc;
use std::time::Duration;

use quiethand_model::{Deadline, Delivery, ErrorKind, Result, Technique};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::dialog::Dialog;
use crate::link::{Link, Pending, broken};
use crate::targets::Attached;

/// After this, a page that is still busy with its input is left to the wait loop.
const TIME_TO_HANDLE: Duration = Duration::from_millis(300);

/// A method with its parameters.
pub type Command = (&'static str, Value);

/// Lives for one call of the engine's.
#[derive(Clone)]
pub struct Session {
    pub link: Arc<Link>,
    /// Also the id of the target's top frame.
    pub target: String,
    pub id: String,
    /// The session of the whole page, where its dialogs open.
    page: String,
    pub deadline: Deadline,
}

/// The part of an answer at a JSON pointer.
pub fn part<T: DeserializeOwned>(mut answer: Value, pointer: &str) -> Result<T> {
    serde_json::from_value(answer.pointer_mut(pointer).map(Value::take).unwrap_or_default()).map_err(broken)
}

fn open_session(link: &Link, target: &str, deadline: Deadline) -> Result<String> {
    let attached = link.send(None, "Target.attachToTarget", json!({ "targetId": target, "flatten": true }))?;
    let id: String = part(attached.answer(None, deadline)?, "/sessionId")?;
    link.state().targets.add(target, &id);
    for events in ["Inspector.enable", "Page.enable"] {
        link.send(Some(&id), events, json!({}))?;
    }
    Ok(id)
}

impl Session {
    pub fn attach(link: &Arc<Link>, target: &str, deadline: Deadline) -> Result<Self> {
        let known = link.state().targets.session_of(target);
        let id = known.map_or_else(|| open_session(link, target, deadline), Ok)?;
        Ok(Self { link: link.clone(), target: target.to_owned(), page: id.clone(), id, deadline })
    }

    pub fn attach_frame(&self, frame: &str) -> Result<Self> {
        Ok(Self { page: self.page.clone(), ..Self::attach(&self.link, frame, self.deadline)? })
    }

    pub fn within(&self, time: Duration) -> Self {
        Self { deadline: self.deadline.min(Deadline::after(time)), ..self.clone() }
    }

    pub fn send(&self, (method, params): Command) -> Result<Pending<'_>> {
        self.link.send(Some(&self.id), method, params)
    }

    pub fn call(&self, method: &'static str, params: Value) -> Result<Value> {
        self.send((method, params))?.answer(Some(&self.page), self.deadline)
    }

    /// Reads or changes what is known of this target.
    pub fn known<T>(&self, read: impl FnOnce(&mut Attached) -> Option<T>) -> Option<T> {
        self.link.state().targets.get(&self.id).and_then(read)
    }

    pub fn note(&self, change: impl FnOnce(&mut Attached)) {
        self.link.state().targets.get(&self.id).map(change);
    }

    pub fn dialog(&self) -> Option<Dialog> {
        self.known(|page| page.dialog.clone())
    }

    pub fn has_crashed(&self) -> bool {
        self.known(|page| Some(page.has_crashed)) == Some(true)
    }

    /// While it is on, the page runs and paints as if it were in front. It ends with our connection. Calls that follow find it set.
    pub fn emulate_focus(&self, enabled: bool) -> Result<()> {
        self.send(("Emulation.setFocusEmulationEnabled", json!({ "enabled": enabled }))).map(drop)
    }

    /// Sends the commands together, and once.
    pub fn deliver(&self, technique: Technique, commands: impl IntoIterator<Item = Command>) -> Delivery {
        let deadline = self.within(TIME_TO_HANDLE).deadline;
        let sent: Result<Vec<_>> = commands.into_iter().map(|command| self.send(command)).collect();
        let answered = |call: &Pending| call.answer(Some(&self.page), deadline).map(drop);
        outcome(technique, sent.and_then(|calls| calls.iter().try_for_each(answered)))
    }
}

/// For something that may have taken effect, whatever came back.
pub fn outcome(technique: Technique, answered: Result<()>) -> Delivery {
    match answered {
        Ok(()) => Delivery::Handled(technique),
        Err(error) if error.kind == ErrorKind::NotResponding => Delivery::Sent(technique),
        Err(error) => Delivery::MaybeSent(technique, error),
    }
}
