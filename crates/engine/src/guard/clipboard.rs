//! The person's clipboard: what may read it, and what may replace it.

use quiethand_model::{Action, Chord, Element, ErrorKind, Key, Modifiers, NamedKey, Role};
use quiethand_policy::Policy;

use crate::act::plan::Aim;
use crate::act::send::Mode;
use crate::guard::target::refuse_password;
use crate::read::view::View;
use crate::refusal::{Reason, Result};

use crate::turn::Turn;

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Read,
    Write,
}

impl Turn<'_> {
    /// The clipboard holds what came from any application.
    pub fn admit_clipboard(&self) -> Result<()> {
        self.engine.rules()?;
        if self.engine.config.allow_apps.is_some() { Err(self.not_allowed("the clipboard")) } else { Ok(()) }
    }

    pub fn clipboard_text(&self) -> Result<Option<String>> {
        self.admit_clipboard()?;
        Ok(self.system().clipboard(self.deadline())?)
    }

    /// For a key or command that has the application use the clipboard.
    pub(super) fn guard_clipboard(&self, view: &View, aim: &Aim, mode: Mode) -> Result<()> {
        let Some(using) = use_by(aim, view, &self.engine.rules()?.policy) else { return Ok(()) };
        view.focused().map_or(Ok(()), refuse_password)?;
        if aim.window.private {
            return Ok(());
        }
        if using == Use::Write && mode == Mode::Background {
            let advice = "a `copy` step reads the selection without it, and mode \"auto\" allows it";
            return Err(
                Reason::NoBackgroundRoute.because(format!("that would replace the person's clipboard; {advice}"))
            );
        }
        self.admit_clipboard()?;
        match (using == Use::Read).then(|| self.system().clipboard(self.deadline())) {
            Some(Err(secret)) if secret.kind == ErrorKind::Denied => Err(secret.into()),
            _ => Ok(()),
        }
    }
}

fn use_by(aim: &Aim, view: &View, policy: &Policy) -> Option<Use> {
    let in_field = aim.element.iter().chain(view.focused()).any(|element| element.role.holds_text());
    match (&aim.action, &aim.element) {
        (Action::Key(chord), _) => use_by_key(*chord, in_field),
        (Action::Click | Action::DoubleClick | Action::SetChecked(_), Some(element)) => {
            element.shortcut.and_then(|chord| use_by_key(chord, false)).or_else(|| use_by_name(element, policy))
        }
        _ => None,
    }
}

fn use_by_key(Chord { modifiers, key }: Chord, in_field: bool) -> Option<Use> {
    match key {
        Key::Char('c' | 'x') | Key::Named(NamedKey::Insert) if modifiers == Modifiers::CTRL => Some(Use::Write),
        Key::Named(NamedKey::Delete) if modifiers == Modifiers::SHIFT && in_field => Some(Use::Write),
        Key::Char('v') if modifiers.contains(Modifiers::CTRL) => Some(Use::Read),
        Key::Named(NamedKey::Insert) if modifiers == Modifiers::SHIFT => Some(Use::Read),
        _ => None,
    }
}

fn use_by_name(element: &Element, policy: &Policy) -> Option<Use> {
    let name = (element.role == Role::MenuItem).then_some(&element.name)?;
    policy.names_a_copy(name).then_some(Use::Write).or_else(|| policy.names_a_paste(name).then_some(Use::Read))
}
