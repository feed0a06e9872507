//! What keys and typed text trigger.

use quiethand_model::{Chord, Element, Key, Modifiers, NamedKey, Role, States, WindowKind};

use super::scene::{is_command, takes_text};
use super::{Danger, Judge};
use crate::apps::is_among;
use crate::words::Text;

/// In these toolkits, plain Enter presses no button but the one that the tree marks.
const NAME_THEIR_DEFAULT: [&str; 3] = ["Win32", "GTK3", "Qt"];

impl<'p> Judge<'p, '_> {
    pub(super) fn key(&self, chord: Chord, focus: Option<&Element>) -> Option<Danger<'p>> {
        let field = focus.filter(|element| takes_text(element));
        let activation = || match (chord.key, focus) {
            (Key::Named(NamedKey::Enter | NamedKey::Space), Some(focus)) if is_command(focus) => self.press(focus),
            (Key::Named(NamedKey::Enter), _) => self.enter(chord, field),
            (Key::Named(NamedKey::Space), None) if self.scene.is_dialog() => self.any_command(),
            _ => None,
        };
        self.shortcut(chord, field.is_some()).or_else(activation)
    }

    pub(super) fn typing(&self, text: &str, focus: Option<&Element>) -> Option<Danger<'p>> {
        // A tab may move the focus to any control, which what follows it may then press.
        let (first, after_tab) = text.split_once('\t').unwrap_or((text, ""));
        let stays = focus.is_some_and(|field| field.role == Role::Document && takes_text(field));
        let mut signs: Vec<_> = if stays { text } else { first }.chars().collect();
        signs.sort_unstable();
        signs.dedup();
        let in_field = focus.is_some_and(takes_text);
        let mut chords = signs.into_iter().filter_map(|sign| match sign {
            '\n' | '\r' => Some(NamedKey::Enter.into()),
            _ if in_field => None,
            ' ' => Some(NamedKey::Space.into()),
            _ => sign.to_lowercase().next().map(|key| Chord { modifiers: Modifiers::empty(), key: Key::Char(key) }),
        });
        let elsewhere = || (!stays && after_tab.contains(['\n', '\r', ' '])).then(|| self.any_command())?;
        chords.find_map(|chord| self.key(chord, focus)).or_else(elsewhere)
    }

    fn shortcut(&self, chord: Chord, in_field: bool) -> Option<Danger<'p>> {
        // In dialogs and menus an access key works without Alt.
        let is_bare = !in_field && (self.scene.is_dialog() || self.scene.window.kind == WindowKind::Popup);
        let modifiers = chord.modifiers - Modifiers::SHIFT;
        let is_access = modifiers == Modifiers::ALT || (is_bare && modifiers.is_empty());
        let answers = |element: &&Element| {
            element.shortcut == Some(chord) || (is_access && element.access_key.map(Key::Char) == Some(chord.key))
        };
        let mut answering = self.scene.elements.iter().filter(answers).peekable();
        if answering.peek().is_some() {
            return answering.find_map(|element| self.press(element));
        }
        let apps = &self.policy.apps;
        if self.policy.keys.send_shortcuts.contains(&chord)
            && [&apps.messengers, &apps.mailers].iter().any(|names| is_among(self.scene.window, names))
        {
            return self.message_sent_by(chord);
        }
        let listed = self.policy.risks.iter().find(|risk| !in_field && risk.shortcuts.contains(&chord));
        // Where the tree knows no access keys, any button may have this one.
        let is_blind = || self.scene.commands().all(|button| button.access_key.is_none()) && self.scene.is_dialog();
        let is_letter = matches!(chord.key, Key::Char(_));
        listed
            .map(|risk| risk.by(chord))
            .or_else(|| (is_access && is_letter && is_blind()).then(|| self.any_command())?)
    }

    fn enter(&self, chord: Chord, field: Option<&Element>) -> Option<Danger<'p>> {
        let words = &self.policy.words;
        let name = Text::new(field.map_or("", |field| &field.name));
        let only_breaks_line = chord.modifiers == Modifiers::SHIFT;
        let with_ctrl = chord.modifiers.contains(Modifiers::CTRL);
        let is_search = words.searches.find_in(&name);
        let is_multi_line = field.is_some_and(|field| field.role == Role::Document);
        if !only_breaks_line
            && !is_search
            && let Some(danger) = self.message_sent_from(field, chord)
        {
            return Some(danger);
        }
        let default = self.scene.commands().find(|button| button.is(States::DEFAULT));
        if is_multi_line && !with_ctrl {
            return self.press(default.filter(|_| field.is_some_and(|field| field.is(States::PASSES_ENTER)))?);
        }
        // A form without a known default button is submitted by one of its own.
        let may_hide_default = !NAME_THEIR_DEFAULT.contains(&self.scene.window.toolkit);
        let submits =
            with_ctrl || (may_hide_default && !is_search && (field.is_some() || self.scene.focus().is_none()));
        let outward =
            || self.scene.commands().filter_map(|button| self.press(button)).find(|danger| danger.risk.outward);
        match default {
            Some(default) => self.press(default).or_else(|| with_ctrl.then(outward)?),
            None if self.scene.is_dialog() => self.any_command().or_else(|| Some(self.topic()?.by(chord))),
            None => submits.then(outward)?,
        }
    }

    fn message_sent_from(&self, field: Option<&Element>, chord: Chord) -> Option<Danger<'p>> {
        let words = &self.policy.words;
        let is_subject = |other: &Element| takes_text(other) && words.subjects.find_in(&Text::new(&other.name));
        let is_unseen = || self.scene.focus().is_none();
        if is_among(self.scene.window, &self.policy.apps.messengers) && (field.is_some() || is_unseen()) {
            return self.message_sent_by(chord);
        }
        let field = field.filter(|_| !self.scene.elements.iter().any(is_subject))?;
        let mut buttons = self.scene.commands_after(field).filter_map(|button| self.press(button));
        let by_name = || words.composers.find_in(&Text::new(&field.name)).then(|| self.message_sent_by(chord))?;
        buttons.find(|danger| danger.risk.by_message_keys).or_else(by_name)
    }

    fn message_sent_by(&self, chord: Chord) -> Option<Danger<'p>> {
        Some(self.policy.risks.iter().find(|risk| risk.by_message_keys)?.by(chord))
    }

    /// For a key whose button cannot be told. An outward danger comes first, since it needs more.
    fn any_command(&self) -> Option<Danger<'p>> {
        self.scene.commands().filter_map(|button| self.press(button)).min_by_key(|danger| !danger.risk.outward)
    }
}
