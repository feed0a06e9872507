//! Gives the person back their focus and their top window when an application takes them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use parking_lot::Mutex;
use quiethand_model::{Result, Shield, Waker, WindowKind};
use windows::Win32::UI::WindowsAndMessaging::*;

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
struct History(Vec<Turn>);

impl History {
    fn note(&mut self, turn: Option<Turn>) {
        let last = self.0.last().copied();
        let turn = turn.filter(|turn| last.is_none_or(|last| last.hwnd != turn.hwnd));
        // Only a panel that the person opened during the step leads anywhere.
        let follows_panel = self.0.len() > 1 && last.is_some_and(|last| last.shell && last.chosen);
        self.0.extend(turn.map(|turn| Turn { chosen: turn.chosen || follows_panel, ..turn }));
    }

    /// The person's window, and whether one of `pids` ever took the foreground from them.
    fn judge(&self, pids: &[u32]) -> (Option<Turn>, bool) {
        let (mut theirs, mut taken) = (self.0.first().copied(), false);
        for &turn in self.0.iter().skip(1) {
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
    restacked: bool,
    _events: Pump,
}

impl FocusShield {
    pub fn raise(waker: Waker) -> Result<Self> {
        const KINDS: &[RangeInclusive<u32>] =
            &[EVENT_SYSTEM_FOREGROUND..=EVENT_SYSTEM_FOREGROUND, EVENT_OBJECT_DESTROY..=EVENT_OBJECT_REORDER];
        let first = Turn::now();
        let history = Arc::new(Mutex::new(History(Vec::from_iter(first))));
        let shared = history.clone();
        let events = events::listen(0, KINDS, move |event| {
            if event.kind == EVENT_SYSTEM_FOREGROUND {
                // It may have lost the foreground again by now.
                shared.lock().note(event.hwnd.map(Turn::to));
            }
            // A restacking is reported of the desktop's client area.
            if (event.object == OBJID_WINDOW || event.kind == EVENT_OBJECT_REORDER)
                && event.hwnd.is_some_and(|hwnd| hwnd.parent().is_none())
            {
                waker.wake();
            }
        })?;
        let above_at_first = first.map(|first| above(first.hwnd)).unwrap_or_default();
        Ok(Self { history, above_at_first, restacked: false, _events: events })
    }

    fn lower(&mut self, theirs: Hwnd, pids: &[u32]) {
        // Nothing can go behind the desktop.
        if theirs.is_minimized() || inventory::shell_kind(theirs).is_some() {
            return;
        }
        let has_risen =
            |hwnd: &Hwnd| !self.above_at_first.contains(hwnd) && pids.contains(&inventory::application_pid(*hwnd));
        let risen: Vec<_> = above(theirs).into_iter().filter(has_risen).collect();
        self.restacked |= !risen.is_empty();
        // A menu must stay on top, and what goes behind a topmost window would become topmost.
        let can_lower = |hwnd: &Hwnd| ![*hwnd, theirs].iter().any(|either| either.has_extended_style(WS_EX_TOPMOST));
        // Each goes directly behind theirs, so the last one ends up in front.
        for hwnd in risen.into_iter().rev().filter(can_lower) {
            hwnd.reposition(Some(theirs.raw()), None).ok();
        }
    }
}

fn above(hwnd: Hwnd) -> Vec<Hwnd> {
    Hwnd::top_level()
        .into_iter()
        .take_while(|&other| other != hwnd)
        .filter(|other| other.is_visible() && !other.is_minimized() && !other.is_cloaked() && !other.rect().is_empty())
        .collect()
}

impl Shield for FocusShield {
    fn give_back(&mut self, pids: &[u32]) -> bool {
        let (front, (theirs, taken)) = {
            let mut history = self.history.lock();
            history.note(Turn::now());
            // A Store frame comes to the front before its application has moved in.
            for turn in history.0.iter_mut().filter(|turn| turn.hwnd.exists()) {
                turn.pid = inventory::application_pid(turn.hwnd);
            }
            (history.0.last().copied(), history.judge(pids))
        };
        if let Some(theirs) = theirs.filter(|theirs| theirs.hwnd.is_visible() && !pids.contains(&theirs.pid)) {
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
