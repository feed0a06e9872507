//! The desktop's windows at one moment: which one an agent means, and how they belong together.

use quiethand_model::{Window, WindowId, WindowKind};

use crate::read::listing::window_line;
use crate::refusal::{Reason, Result};
use crate::text::{contains_any_case, quote, some_of};

const CANDIDATES_SHOWN: usize = 10;

/// Front to back.
#[derive(Clone, Debug, Default)]
pub struct Inventory(pub Vec<Window>);

impl Inventory {
    pub fn get(&self, id: WindowId) -> Option<&Window> {
        self.0.iter().find(|window| window.id == id)
    }

    /// The window's owner, that one's owner, and so on.
    pub fn owners<'a>(&'a self, window: &'a Window) -> impl Iterator<Item = &'a Window> {
        // The bound ends a cycle of owners.
        std::iter::successors(Some(window), |window| self.get(window.owner?)).skip(1).take(self.0.len())
    }

    /// The window itself or, if modal dialogs are in its way, the last of them.
    pub fn reachable<'a>(&'a self, window: &'a Window) -> &'a Window {
        let dialog_of = |window: &&'a Window| self.0.iter().find(|other| other.modal && other.owner == Some(window.id));
        std::iter::successors(Some(window), dialog_of).take(self.0.len() + 1).last().unwrap_or(window)
    }

    /// The window after its owners, outermost first.
    pub fn trail_to(&self, window: &Window) -> Vec<WindowId> {
        let mut trail: Vec<_> = [window].into_iter().chain(self.owners(window)).map(|window| window.id).collect();
        trail.reverse();
        trail
    }

    /// Where input goes for the last window of a trail that is still open.
    pub fn end_of(&self, trail: &[WindowId]) -> Option<&Window> {
        trail.iter().rev().find_map(|id| self.get(*id)).map(|window| self.reachable(window))
    }

    /// The windows of the same process, and those that they own.
    pub fn family(&self, pid: u32) -> impl Iterator<Item = &Window> {
        self.0.iter().filter(move |window| window.pid == pid || self.owners(window).any(|owner| owner.pid == pid))
    }

    /// The menus and drop-down lists that are open over the window, innermost first.
    pub fn popups<'a>(&'a self, window: &'a Window) -> impl Iterator<Item = &'a Window> {
        let popups = self.0.iter().filter(|other| other.kind == WindowKind::Popup && other.id != window.id);
        popups.filter(|popup| self.owners(popup).any(|owner| owner.id == window.id))
    }

    /// The window that an id, part of a title, a process name, `pid:N`, `taskbar` or `desktop` means.
    pub fn choose(&self, wanted: &str) -> Result<&Window> {
        let wanted = wanted.trim();
        let matches = self.matches(wanted);
        let is_match = |window: &Window| matches.iter().any(|other| other.id == window.id);
        let unrelated: Vec<_> = matches.iter().filter(|window| !self.owners(window).any(is_match)).collect();
        match unrelated.as_slice() {
            [window] => Ok(window),
            [] => Err(Reason::NotFound.because(format!(
                "no window matches {}; list them with `windows`, or start the application with `launch`",
                quote(wanted)
            ))),
            several => Err(Reason::Ambiguous.because(format!(
                "{} matches several windows; give one's id: {}",
                quote(wanted),
                some_of(several.iter().map(|window| window_line(window)), CANDIDATES_SHOWN)
            ))),
        }
    }

    /// The matches by the most exact reading that has any.
    fn matches(&self, wanted: &str) -> Vec<&Window> {
        let lower = wanted.to_lowercase();
        let pid = lower.strip_prefix("pid:").and_then(|pid| pid.trim().parse().ok());
        let readings: [&dyn Fn(&Window) -> bool; 4] = [
            &|window| lower.parse() == Ok(window.id.0),
            &|window| match window.kind {
                WindowKind::Taskbar => lower == "taskbar",
                WindowKind::Desktop => lower == "desktop",
                WindowKind::ShellPanel => lower == window.title.to_lowercase(),
                _ => false,
            },
            &|window| is_ordinary(window) && (pid == Some(window.pid) || window.title.to_lowercase() == lower),
            &|window| {
                // A number that is no id was the id of a window that has closed, not part of a title.
                let stale_id = lower.len() > 4 && lower.parse::<u64>().is_ok();
                let in_title = !lower.is_empty() && !stale_id && contains_any_case(&window.title, &lower);
                is_ordinary(window) && (in_title || same_program(&window.process, &lower))
            },
        ];
        let found = readings.iter().map(|reading| self.0.iter().filter(|window| reading(window)).collect::<Vec<_>>());
        found.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }
}

pub fn is_ordinary(window: &Window) -> bool {
    matches!(window.kind, WindowKind::Normal | WindowKind::Dialog)
}

pub fn same_program(one: &str, other: &str) -> bool {
    let stem = |name: &str| name.to_lowercase().trim_end_matches(".exe").to_owned();
    !one.is_empty() && stem(one) == stem(other)
}
