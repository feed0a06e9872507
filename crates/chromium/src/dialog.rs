//! The dialogs that a script opens. The page is paused for as long as one is open.

use quiethand_model::{
    Action, Delivery, Element, ElementKey, ErrorKind, NamedKey, Request, Result, Role, States, Tree,
};
use serde::Deserialize;
use serde_json::json;

use crate::frame::KEY_ROOT;
use crate::session::{Session, outcome};

const ANSWER: &str = "answer";
const ACCEPT: &str = "accept";
const DISMISS: &str = "dismiss";

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Alert,
    Confirm,
    Prompt,
    BeforeUnload,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Dialog {
    pub r#type: Kind,
    pub message: String,
    /// What OK will give a prompt.
    #[serde(default, rename = "defaultPrompt")]
    pub answer: String,
    /// Keeps a key from answering the next dialog.
    #[serde(skip)]
    pub serial: u64,
    /// The window as it is still painted, if it was read just before.
    #[serde(skip)]
    pub behind: Option<Tree>,
}

impl Dialog {
    fn key(&self, part: &str) -> ElementKey {
        ElementKey(format!("{KEY_ROOT}/dialog{}.{part}", self.serial))
    }

    pub fn tree(&self) -> Tree {
        let part = |id, role, name: &str, states| {
            let (name, depth) = (name.to_owned(), u16::from(role != Role::Dialog));
            Element { key: self.key(id), depth, role, name, states, ..Element::default() }
        };
        let (title, accept) = match self.r#type {
            Kind::Alert => ("Alert", "OK"),
            Kind::Confirm => ("Confirm", "OK"),
            Kind::Prompt => ("Prompt", "OK"),
            Kind::BeforeUnload => ("Leave the page and discard changes?", "Leave"),
        };
        let answer = part(ANSWER, Role::Edit, "Answer", States::empty());
        let parts = [
            Some(part("whole", Role::Dialog, title, States::empty())),
            Some(part("message", Role::Text, &self.message, States::empty())),
            (self.r#type == Kind::Prompt).then(|| Element { value: Some(self.answer.clone()), ..answer }),
            Some(part(ACCEPT, Role::Button, accept, States::DEFAULT | States::FOCUSED)),
            (self.r#type != Kind::Alert).then(|| part(DISMISS, Role::Button, "Cancel", States::empty())),
        ];
        let unread =
            || Tree { elements: Vec::new(), gap: Some("the page cannot be read until its dialog is answered".into()) };
        let mut tree = self.behind.clone().unwrap_or_else(unread);
        tree.elements.iter_mut().for_each(|element| element.states -= States::FOCUSED);
        tree.elements.extend(parts.into_iter().flatten());
        tree
    }

    pub fn deliver(&self, page: &Session, request: Request) -> Result<Delivery> {
        let is = |part| request.element.is_some_and(|element| element.key == self.key(part));
        match request.action {
            Action::SetValue(text) if is(ANSWER) => return fill_in(page, text.clone()),
            Action::Insert(text, _) if is(ANSWER) => return fill_in(page, self.answer.clone() + text),
            _ => {}
        }
        let is_key = |key: NamedKey| *request.action == Action::Key(key.into());
        let presses = *request.action == Action::Click || is_key(NamedKey::Enter) || is_key(NamedKey::Space);
        let accept = (presses && is(ACCEPT)) || (is_key(NamedKey::Enter) && is(ANSWER));
        if !(accept || (presses && is(DISMISS)) || is_key(NamedKey::Escape)) {
            return Err(ErrorKind::Denied.because("the page waits for its dialog; click one of that dialog's buttons"));
        }
        let answer = json!({ "accept": accept, "promptText": self.answer });
        let sent = page.send(("Page.handleJavaScriptDialog", answer));
        Ok(outcome("DevTools dialog", sent.and_then(|sent| sent.answer(None, page.deadline)).map(drop)))
    }
}

/// The protocol takes a prompt's text only together with its OK.
fn fill_in(page: &Session, answer: String) -> Result<Delivery> {
    let filled = page.known(|page| page.dialog.as_mut().map(|dialog| dialog.answer = answer));
    filled
        .map(|()| Delivery::Handled("DevTools dialog"))
        .ok_or_else(|| ErrorKind::Gone.because("the dialog has closed"))
}
