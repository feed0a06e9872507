//! Which gestures need confirmation: judged by what they trigger, whatever their form.

mod keyboard;
mod scene;

use std::cell::OnceCell;

use quiethand_model::{Chord, Element, Window};
use serde::{Deserialize, Deserializer, de};

use self::scene::Scene;
use crate::Policy;
use crate::words::{Patterns, Text};

#[derive(Clone, Copy, Debug)]
pub enum Gesture<'a> {
    /// A click of any kind, on a control or on something inside one.
    Press(&'a Element),
    /// A press on text that is in no tree, as OCR reads it.
    Label(&'a str),
    /// A menu command, by the names of its menus and its own.
    Menu(&'a [String]),
    /// Without `focus`, the element that the tree shows as focused gets it.
    Key {
        chord: Chord,
        focus: Option<&'a Element>,
    },
    Type {
        text: &'a str,
        focus: Option<&'a Element>,
    },
}

#[derive(Clone, Debug)]
pub struct Danger<'a> {
    pub risk: &'a Risk,
    /// The label of what the gesture triggers, or else the key. It is the application's text.
    pub trigger: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Risk {
    pub name: String,
    /// Completes "this may …".
    pub doing: String,
    /// It reaches other people, and so needs the person's accord too.
    #[serde(default)]
    pub outward: bool,
    labels: Patterns,
    #[serde(default)]
    except: Patterns,
    #[serde(default)]
    topics: Patterns,
    #[serde(default, deserialize_with = "chords")]
    shortcuts: Vec<Chord>,
    #[serde(default)]
    by_message_keys: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Vocabulary {
    harmless: Patterns,
    affirmative: Patterns,
    ways_out: Patterns,
    reports: Patterns,
    composers: Patterns,
    subjects: Patterns,
    searches: Patterns,
    pub codes: Patterns,
    pub passwords: Patterns,
    pub copies: Patterns,
    pub pastes: Patterns,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    #[serde(deserialize_with = "chords")]
    send_shortcuts: Vec<Chord>,
}

fn chords<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Chord>, D::Error> {
    Vec::<String>::deserialize(deserializer)?.iter().map(|chord| chord.parse().map_err(de::Error::custom)).collect()
}

impl Policy {
    /// `elements` is the window's tree. Where that is empty, give its recognised lines as `text` elements.
    pub fn judge(&self, gesture: Gesture, window: &Window, elements: &[Element]) -> Option<Danger<'_>> {
        let judge = Judge { policy: self, scene: Scene { window, elements }, topic: OnceCell::new() };
        match gesture {
            Gesture::Press(element) => judge.press(element),
            Gesture::Label(label) => judge.label(label),
            Gesture::Menu(path) => judge.menu(path),
            Gesture::Key { chord, focus } => judge.key(chord, focus.or_else(|| judge.scene.focus())),
            Gesture::Type { text, focus } => judge.typing(text, focus.or_else(|| judge.scene.focus())),
        }
    }
}

impl Risk {
    fn by(&self, trigger: impl ToString) -> Danger<'_> {
        Danger { risk: self, trigger: trigger.to_string() }
    }
}

#[derive(PartialEq)]
enum Sources {
    Message,
    MessageAndTitle,
}

struct Judge<'p, 's> {
    policy: &'p Policy,
    scene: Scene<'s>,
    topic: OnceCell<Option<&'p Risk>>,
}

impl<'p> Judge<'p, '_> {
    fn press(&self, element: &Element) -> Option<Danger<'p>> {
        self.scene.labels_of(element).iter().find_map(|label| self.label(label))
    }

    fn label(&self, label: &str) -> Option<Danger<'p>> {
        let (text, words) = (Text::of_label(label), &self.policy.words);
        let answered = || match words.affirmative.find_in(&text) {
            true => self.topic(),
            false if self.scene.is_prompt() && !words.ways_out.find_in(&text) => self.read_topic(Sources::Message),
            false => None,
        };
        let risk = self.named_by(&text).or_else(|| answered().filter(|_| !words.harmless.find_in(&text)))?;
        Some(risk.by(label))
    }

    /// A command also takes its meaning from its menu, as in "Send > Now" and "Delete > Permanently".
    fn menu(&self, path: &[String]) -> Option<Danger<'p>> {
        let (command, menus) = path.split_last()?;
        let with_menu = || {
            let menu = menus.last()?;
            let whole = self.named_by(&Text::of_label(&format!("{menu} {command}")))?;
            let is_excepted = whole.except.find_in(&Text::of_label(menu));
            (!is_excepted).then_some(whole)
        };
        Some(self.named_by(&Text::of_label(command)).or_else(with_menu)?.by(path.join(" > ")))
    }

    fn named_by(&self, label: &Text) -> Option<&'p Risk> {
        let named = self.policy.risks.iter().find(|risk| risk.labels.find_in(label) && !risk.except.find_in(label));
        named.filter(|_| !self.policy.words.harmless.find_in(label))
    }

    /// The risk that the window is about.
    fn topic(&self) -> Option<&'p Risk> {
        *self.topic.get_or_init(|| self.read_topic(Sources::MessageAndTitle))
    }

    fn read_topic(&self, sources: Sources) -> Option<&'p Risk> {
        let is_report = |text: &Text| self.policy.words.reports.find_in(text);
        let is_question = |sentence: &str| sentence.ends_with(['?', '？']);
        let sentences =
            self.scene.texts().flat_map(|text| text.split_inclusive(['.', '?', '!', '\n', '。', '？', '！']));
        let sentences: Vec<_> = sentences.map(|sentence| (Text::new(sentence), is_question(sentence))).collect();
        let (reports, mut open): (Vec<_>, Vec<_>) = sentences.iter().partition(|(text, asks)| !asks && is_report(text));
        // The title of a box that only reports, such as "Uninstall", names what is over.
        let title = (Text::new(&self.scene.window.title), false);
        if sources == Sources::MessageAndTitle && !is_report(&title.0) && (reports.is_empty() || !open.is_empty()) {
            open.push(&title);
        }
        self.policy.risks.iter().find(|risk| open.iter().any(|(text, _)| risk.topics.find_in(text)))
    }
}
