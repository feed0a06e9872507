//! Steps, validated whole before any input.

mod target;
mod written;

use std::time::Duration;

use quiethand_model::{Chord, Direction, States};
pub use target::{Description, Target, plays};
use written::Way;
pub use written::{Kind, WrittenCheck, WrittenStep};

use crate::act::goal::Test;
use crate::refusal::{Reason, Result};
use crate::text::with_unix_line_ends;

const MOST_STEPS: usize = 32;
const MOST_TEXT_BYTES: usize = 16_000_000;
const MOST_MENU_LEVELS: usize = 16;
const MOST_NOTCHES: u32 = 1_000;
const LONGEST_TIMEOUT: f64 = 600.0;
const USUAL_NOTCHES: u32 = 3;

type Valid<T> = std::result::Result<T, String>;

#[derive(Clone, Debug)]
pub struct Step {
    pub kind: Kind,
    pub target: Option<Target>,
    pub verb: Verb,
    pub expect: Option<String>,
    pub check: Option<Check>,
    pub timeout: Option<Duration>,
    pub confirm: bool,
    pub accord: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verb {
    Click,
    DoubleClick,
    RightClick,
    Hover,
    Focus,
    Type(String),
    Set(String),
    Key(Chord),
    Select(Option<String>),
    SelectText {
        text: Option<String>,
        occurrence: Option<u32>,
    },
    /// `None` toggles.
    Check(Option<bool>),
    Expand(bool),
    Copy,
    Paste(Option<String>),
    Menu(Vec<String>),
    /// `None` brings the target into view.
    Scroll(Option<(Direction, u32)>),
    Drag(Target),
    Wait {
        text: Option<String>,
        gone: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Check {
    /// `None` means what the step acts on.
    pub target: Option<Target>,
    pub tests: Vec<Test>,
}

pub fn validate(written: &[WrittenStep]) -> Result<Vec<Step>> {
    if !(1..=MOST_STEPS).contains(&written.len()) {
        let count = written.len();
        return Err(
            Reason::Usage.because(format!("a batch has 1 to {MOST_STEPS} steps, not {count}; nothing was sent"))
        );
    }
    let numbered = written.iter().zip(1..).map(|(step, number)| {
        Step::new(step)
            .map_err(|fault| Reason::Usage.because(format!("step {number} ({}): {fault}; nothing was sent", step.kind)))
    });
    numbered.collect()
}

impl Step {
    fn new(written: &WrittenStep) -> Valid<Self> {
        let kind = written.kind;
        let mut stray = written.particular_fields().into_iter();
        if let Some((field, _)) = stray.find(|(field, given)| *given && !kind.fields().contains(field)) {
            let instead = kind.fields().first().map(|main| format!("; it takes `{main}`")).unwrap_or_default();
            return Err(format!("`{field}` is not for this kind of step{instead}"));
        }
        let step = Self {
            kind,
            target: written.target.as_deref().map(str::parse).transpose()?,
            verb: Verb::new(written)?,
            expect: written.expect.as_deref().map(|text| not_blank("expect", text)).transpose()?,
            check: written.check.as_ref().map(Check::new).transpose()?,
            timeout: written.timeout.map(timeout).transpose()?,
            confirm: written.confirm.unwrap_or(false),
            accord: written.accord.clone(),
        };
        step.require_subject()?;
        Ok(step)
    }

    fn require_subject(&self) -> Valid<()> {
        let works_without_target = match &self.verb {
            Verb::Wait { text: None, gone } => !gone && (self.check.is_some() || self.expect.is_some()),
            Verb::Wait { .. } | Verb::Type(_) | Verb::Key(_) | Verb::Menu(_) | Verb::Copy | Verb::Paste(_) => true,
            Verb::SelectText { .. } | Verb::Scroll(Some(_)) => true,
            _ => false,
        };
        let checks_nothing = self.kind == Kind::Wait && self.check.as_ref().is_some_and(|check| check.target.is_none());
        match &self.target {
            None if checks_nothing => Err("`check` needs a `target`".into()),
            None if self.kind == Kind::Wait && !works_without_target => Err("needs `text`, `target` or `check`".into()),
            None if !works_without_target => Err("needs a `target`".into()),
            _ => Ok(()),
        }
    }

    pub fn states_an_end(&self) -> bool {
        self.expect.is_some() || self.check.is_some()
    }

    pub fn without_end(&self) -> Self {
        Self { expect: None, check: None, ..self.clone() }
    }

    pub fn uses_keyboard_focus(&self) -> bool {
        matches!(self.kind, Kind::Type | Kind::Paste | Kind::Key | Kind::Copy | Kind::SelectText)
    }

    pub fn only_reads(&self) -> bool {
        matches!(self.kind, Kind::Wait | Kind::Copy)
    }
}

impl Verb {
    fn new(written: &WrittenStep) -> Valid<Self> {
        let text = written.text.as_deref().map(valid_text).transpose()?;
        Ok(match written.kind {
            Kind::Click => Self::Click,
            Kind::DoubleClick => Self::DoubleClick,
            Kind::RightClick => Self::RightClick,
            Kind::Hover => Self::Hover,
            Kind::Focus => Self::Focus,
            Kind::Type => Self::Type(required("text", text.filter(|text| !text.is_empty()))?),
            Kind::Set => Self::Set(required("text", text)?),
            Kind::Clear => Self::Set(String::new()),
            Kind::Key => Self::Key(required("keys", written.keys.as_deref())?.parse()?),
            Kind::Select => Self::Select(written.option.clone()),
            Kind::SelectText if written.occurrence == Some(0) => return Err("`occurrence` counts from 1".into()),
            Kind::SelectText => Self::SelectText { text, occurrence: written.occurrence },
            Kind::Check => Self::Check(Some(true)),
            Kind::Uncheck => Self::Check(Some(false)),
            Kind::Toggle => Self::Check(None),
            Kind::Expand => Self::Expand(true),
            Kind::Collapse => Self::Expand(false),
            Kind::Copy => Self::Copy,
            Kind::Paste => Self::Paste(text),
            Kind::Menu => Self::Menu(menu_path(required("path", written.path.as_deref())?)?),
            Kind::Scroll => Self::Scroll(scrolling(written.direction, written.amount)?),
            Kind::Drag => Self::Drag(required("to", written.to.as_deref())?.parse()?),
            Kind::Wait => Self::Wait {
                text: text.map(|text| not_blank("text", &text)).transpose()?,
                gone: written.gone.unwrap_or(false),
            },
        })
    }
}

impl Check {
    fn new(written: &WrittenCheck) -> Valid<Self> {
        let state = |state, wanted: Option<bool>| wanted.map(|wanted| Test::State(state, wanted));
        let tests: Vec<_> = [
            written.value.as_deref().map(with_unix_line_ends).map(Test::Value),
            written.contains.as_deref().map(|text| not_blank("contains", text)).transpose()?.map(Test::Contains),
            state(States::CHECKED, written.checked),
            state(States::SELECTED, written.selected),
            state(States::EXPANDED, written.expanded),
            state(States::FOCUSED, written.focused),
            written.enabled.map(Test::Enabled),
            written.exists.map(Test::Exists),
        ]
        .into_iter()
        .flatten()
        .collect();
        if tests.is_empty() {
            return Err(
                "`check` needs one of value, contains, checked, selected, expanded, focused, enabled, exists".into()
            );
        }
        Ok(Self { target: written.target.as_deref().map(str::parse).transpose()?, tests })
    }
}

fn required<T>(field: &str, value: Option<T>) -> Valid<T> {
    value.ok_or_else(|| format!("needs `{field}`"))
}

fn not_blank(field: &str, text: &str) -> Valid<String> {
    if text.trim().is_empty() { Err(format!("`{field}` is blank")) } else { Ok(with_unix_line_ends(text)) }
}

fn valid_text(text: &str) -> Valid<String> {
    if text.len() > MOST_TEXT_BYTES {
        return Err(format!("`text` is over the limit of {MOST_TEXT_BYTES} bytes"));
    }
    match text.chars().find(|character| character.is_control() && !"\n\r\t".contains(*character)) {
        Some(control) => Err(format!("`text` holds the control character {control:?}; send keys with a `key` step")),
        None => Ok(with_unix_line_ends(text)),
    }
}

fn timeout(seconds: f64) -> Valid<Duration> {
    if (0.0..=LONGEST_TIMEOUT).contains(&seconds) {
        Ok(Duration::from_secs_f64(seconds))
    } else {
        Err(format!("`timeout` is in seconds, from 0 to {LONGEST_TIMEOUT}"))
    }
}

fn menu_path(path: &str) -> Valid<Vec<String>> {
    let path = path.replace("->", ">");
    let levels: Vec<_> =
        path.split(['>', '→']).take(MOST_MENU_LEVELS + 1).map(|level| level.trim().to_owned()).collect();
    if levels.len() > MOST_MENU_LEVELS || levels.iter().any(String::is_empty) {
        return Err(format!("`path` is 1 to {MOST_MENU_LEVELS} names, such as File > Save As"));
    }
    Ok(levels)
}

fn scrolling(way: Option<Way>, amount: Option<u32>) -> Valid<Option<(Direction, u32)>> {
    let direction = match way {
        None if amount.is_some() => return Err("`amount` needs a `direction`".into()),
        None => return Ok(None),
        Some(Way::Up) => Direction::Up,
        Some(Way::Down) => Direction::Down,
        Some(Way::Left) => Direction::Left,
        Some(Way::Right) => Direction::Right,
    };
    match amount.unwrap_or(USUAL_NOTCHES) {
        notches @ 1..=MOST_NOTCHES => Ok(Some((direction, notches))),
        _ => Err(format!("`amount` is 1 to {MOST_NOTCHES} notches of the wheel")),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn a_menu_path_gives_back_its_levels(
            levels in prop::collection::vec("[a-zé保][a-z .]{0,6}[a-z]", 1..8),
            separator in " ?(>|->|→) ?",
        ) {
            prop_assert_eq!(super::menu_path(&levels.join(&separator)), Ok(levels));
        }
    }
}
