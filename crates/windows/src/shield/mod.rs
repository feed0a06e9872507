//! Gives the person back their focus and their top window when an application takes them.

mod fence;
mod lifeline;
mod lookout;
mod notes;
mod pin;
mod veil;

use std::ops::RangeInclusive;
use std::sync::Arc;

use parking_lot::Mutex;
use quiethand_model::{Result, Shield, Waker, WindowKind};
use windows::Win32::UI::WindowsAndMessaging::*;

pub use self::fence::Fence;
pub use self::lifeline::{keep_if_asked, undo_orphans};
use self::lookout::Lookout;
pub use self::lookout::{expect_list, expect_menu, expect_menu_during};
pub use self::pin::expect_window;
pub use self::veil::give_pixels_back;
use crate::handle::{Hwnd, Pump};
use crate::{events, foreground, inventory, seat};

/// One change of the foreground.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Turn {
    hwnd: Hwnd,
    pid: u32,
    /// The person clicked or switched to it.
    chosen: bool,
    /// Start, search or the like, which the person uses to choose the next.
    shell: bool,
}

impl Turn {
    fn now() -> Option<Self> {
        Hwnd::foreground().map(Self::to)
    }

    fn to(hwnd: Hwnd) -> Self {
        let shell = inventory::shell_kind(hwnd) == Some(WindowKind::ShellPanel);
        Self { hwnd, pid: hwnd.pid(), chosen: seat::has_just_chosen(hwnd), shell }
    }
}

/// Every foreground window since the shield was made, the person's own first.
#[derive(Default)]
struct History {
    turns: Vec<Turn>,
    /// Announced, but not in front by the time that we looked.
    unconfirmed: Option<Turn>,
}

impl History {
    /// A window that only became its own thread's active one may be announced too. One that had the foreground and
    /// lost it again is followed by the window that has it now.
    fn announce(&mut self, turn: Turn, front: Option<Hwnd>) {
        let earlier = self.unconfirmed.replace(turn);
        if front == Some(turn.hwnd) {
            self.unconfirmed = None;
            self.note(earlier.filter(|_| self.turns.last().is_some_and(|last| last.hwnd == turn.hwnd)));
            self.note(Some(turn));
        }
    }

    fn note(&mut self, turn: Option<Turn>) {
        let last = self.turns.last().copied();
        let turn = turn.filter(|turn| last.is_none_or(|last| last.hwnd != turn.hwnd));
        // Only a panel that the person opened during the step leads anywhere.
        let follows_panel = self.turns.len() > 1 && last.is_some_and(|last| last.shell && last.chosen);
        self.turns.extend(turn.map(|turn| Turn { chosen: turn.chosen || follows_panel, ..turn }));
    }

    /// The person's window, and whether one of `pids` ever took the foreground from them.
    fn judge(&self, pids: &[u32]) -> (Option<Turn>, bool) {
        let (mut theirs, mut taken) = (self.turns.first().copied(), false);
        for &turn in self.turns.iter().skip(1) {
            // An application in which the person works may move between its own windows.
            if turn.chosen || !pids.contains(&turn.pid) || theirs.is_some_and(|theirs| theirs.pid == turn.pid) {
                theirs = Some(turn);
            } else {
                taken = true;
            }
        }
        (theirs, taken)
    }
}

pub struct FocusShield {
    history: Arc<Mutex<History>>,
    above_at_first: Vec<Hwnd>,
    lookouts: Vec<Lookout>,
    restacked: bool,
    _events: Pump,
}

impl FocusShield {
    pub fn raise(waker: Waker) -> Result<Self> {
        const KINDS: &[RangeInclusive<u32>] = &[
            EVENT_SYSTEM_FOREGROUND..=EVENT_SYSTEM_FOREGROUND,
            EVENT_OBJECT_SHOW..=EVENT_OBJECT_REORDER,
            EVENT_OBJECT_CLOAKED..=EVENT_OBJECT_UNCLOAKED,
        ];
        let first = Turn::now();
        let history = Arc::new(Mutex::new(History { turns: Vec::from_iter(first), unconfirmed: None }));
        let shared = history.clone();
        let events = events::listen(0, KINDS, move |event| {
            if let Some(hwnd) = event.hwnd.filter(|_| event.kind == EVENT_SYSTEM_FOREGROUND) {
                let turn = Turn::to(hwnd);
                shared.lock().announce(turn, Hwnd::foreground());
                if turn.chosen {
                    std::thread::spawn(move || pin::let_go_of_all_but(Some(hwnd)));
                }
            }
            // A restacking is reported of the desktop's client area.
            if (event.object == OBJID_WINDOW || event.kind == EVENT_OBJECT_REORDER)
                && event.hwnd.is_some_and(|hwnd| hwnd.parent().is_none())
            {
                waker.wake();
            }
        })?;
        let above_at_first = first.map(|first| above(first.hwnd)).unwrap_or_default();
        Ok(Self { history, above_at_first, lookouts: Vec::new(), restacked: false, _events: events })
    }

    fn watch_menus_of(&mut self, pids: &[u32]) {
        self.restacked |= self.lookouts.iter().any(Lookout::was_seen);
        self.lookouts.retain(|lookout| pids.contains(&lookout.pid()));
        for &pid in pids {
            if self.lookouts.iter().all(|lookout| lookout.pid() != pid) {
                self.lookouts.extend(Lookout::on(pid).ok());
            }
        }
    }

    fn lower(&mut self, theirs: Hwnd, pids: &[u32]) {
        if theirs.is_minimized() || inventory::shell_kind(theirs).is_some() {
            return;
        }
        let has_risen =
            |hwnd: &Hwnd| !self.above_at_first.contains(hwnd) && pids.contains(&inventory::application_pid(*hwnd));
        let risen: Vec<_> = above(theirs).into_iter().filter(has_risen).collect();
        self.restacked |= !risen.is_empty();
        // A menu must stay on top.
        let can_lower = |hwnd: &Hwnd| !hwnd.has_extended_style(WS_EX_TOPMOST) && can_go_behind(theirs);
        // Each goes directly behind theirs, so the last one ends up in front.
        for hwnd in risen.into_iter().rev().filter(can_lower) {
            hwnd.reposition(Some(theirs.raw()), None).ok();
        }
    }
}

/// What goes behind a topmost window becomes topmost, and nothing can go behind the desktop.
fn can_go_behind(hwnd: Hwnd) -> bool {
    !hwnd.has_extended_style(WS_EX_TOPMOST) && inventory::shell_kind(hwnd).is_none()
}

fn above(hwnd: Hwnd) -> Vec<Hwnd> {
    Hwnd::top_level()
        .into_iter()
        .take_while(|&other| other != hwnd)
        .filter(|other| other.is_visible() && !other.is_minimized() && !other.is_cloaked() && !other.rect().is_empty())
        .filter(|&other| !veil::is_far_away(other) && !veil::is_veiled(other))
        .collect()
}

impl Drop for FocusShield {
    fn drop(&mut self) {
        pin::let_go_of_all_but(None);
    }
}

impl Shield for FocusShield {
    fn give_back(&mut self, pids: &[u32]) -> bool {
        let (front, (theirs, taken)) = {
            let mut history = self.history.lock();
            history.note(Turn::now());
            // A Store frame comes to the front before its application has moved in.
            for turn in history.turns.iter_mut().filter(|turn| turn.hwnd.exists()) {
                // The desktop and the taskbar share their process with every folder's window.
                let is_shell =
                    matches!(inventory::shell_kind(turn.hwnd), Some(WindowKind::Desktop | WindowKind::Taskbar));
                turn.pid = if is_shell { 0 } else { inventory::application_pid(turn.hwnd) };
            }
            (history.turns.last().copied(), history.judge(pids))
        };
        // Until a launch knows its process, its window passes for the person's.
        if !pids.is_empty() {
            pin::let_go_of_all_but(theirs.map(|theirs| theirs.hwnd));
        }
        let is_theirs = theirs.is_some_and(|theirs| pids.contains(&theirs.pid));
        // The menus of the application that the person is in are theirs.
        self.watch_menus_of(if is_theirs { &[] } else { pids });
        if let Some(theirs) = theirs.filter(|theirs| theirs.hwnd.is_visible() && !is_theirs) {
            // A window that took the foreground may also leave it to nobody.
            if front.is_some_and(|front| pids.contains(&front.pid)) || (taken && Hwnd::foreground().is_none()) {
                foreground::request(theirs.hwnd);
            }
            self.lower(theirs.hwnd, pids);
        }
        taken || self.restacked
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TARGET: u32 = 7;
    const START: u32 = 8;

    fn judge(turns: &[(u32, bool)]) -> (Option<u32>, bool) {
        let mut history = History::default();
        for (handle, &(pid, chosen)) in (1..).zip(turns) {
            history.note(Some(Turn { hwnd: Hwnd(handle), pid, chosen, shell: pid == START }));
        }
        let (theirs, taken) = history.judge(&[TARGET]);
        (theirs.map(|theirs| theirs.pid), taken)
    }

    #[test]
    fn an_announcement_is_a_theft_only_if_the_foreground_has_moved() {
        let [theirs, target] = [1, TARGET].map(|pid| Turn { hwnd: Hwnd(pid), pid, chosen: false, shell: false });
        let mut history = History { turns: vec![theirs], unconfirmed: None };
        history.announce(target, Some(theirs.hwnd));
        assert!(!history.judge(&[TARGET]).1);
        history.announce(theirs, Some(theirs.hwnd));
        assert!(history.judge(&[TARGET]).1);
    }

    #[test]
    fn the_focus_goes_back_to_the_window_that_the_person_chose_last() {
        assert_eq!(judge(&[(1, false)]), (Some(1), false));
        assert_eq!(judge(&[(1, false), (TARGET, false)]), (Some(1), true));
        assert_eq!(judge(&[(1, false), (TARGET, false), (1, false)]), (Some(1), true));
        assert_eq!(judge(&[(1, false), (2, true), (TARGET, false)]), (Some(2), true));
        assert_eq!(judge(&[(1, false), (TARGET, true), (TARGET, false)]), (Some(TARGET), false));
        assert_eq!(judge(&[(1, false), (START, true), (TARGET, false)]), (Some(TARGET), false));
        assert_eq!(judge(&[(1, false), (START, false), (TARGET, false)]), (Some(START), true));
        assert_eq!(judge(&[(TARGET, false), (TARGET, false)]), (Some(TARGET), false));
    }
}
