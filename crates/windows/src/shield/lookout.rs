//! Spots an application's menus between their creation and their showing, and has them veiled.
//!
//! Nothing can hold the application there, so this is a race. It counts as won only if the window was seen to be
//! veiled while it was still hidden.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use quiethand_model::{Deadline, Result, Window};
use windows::Win32::UI::WindowsAndMessaging::{EVENT_OBJECT_CREATE, EVENT_OBJECT_SHOW, OBJID_WINDOW};

use super::lifeline;
use super::veil::{self, Hand};
use crate::events;
use crate::handle::{HANDLER_PATIENCE, Hwnd, Pump, Shape};

/// From a window's creation to its showing.
const TIME_TO_SHOW: Duration = Duration::from_millis(250);
/// Qt clears the region of a window that it has just created, so one that stays bare is veiled again after this.
const SECOND_THOUGHT: Duration = Duration::from_micros(500);
const HANDS: usize = 4;

static POSTS: Mutex<Vec<Weak<Post>>> = Mutex::new(Vec::new());

/// While it lives, the process's menus open unseen.
pub struct Lookout {
    post: Arc<Post>,
    _events: Pump,
}

struct Post {
    pid: u32,
    survey: Mutex<Survey>,
}

#[derive(Default)]
struct Survey {
    windows: HashMap<Hwnd, State>,
    hands: Vec<Hand>,
    /// How many menus have opened, and whether the person may have seen one.
    opened: usize,
    was_seen: bool,
    is_over: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// It is no menu.
    Other,
    /// Hidden, and not veiled yet.
    Bare {
        retry: Deadline,
        tries: usize,
    },
    /// Hidden and veiled.
    Ready,
    Open,
    /// It was there before we came, and is ours only once it is found closed.
    Found,
}

impl Lookout {
    pub fn on(pid: u32) -> Result<Self> {
        const KINDS: &[RangeInclusive<u32>] = &[EVENT_OBJECT_CREATE..=EVENT_OBJECT_SHOW];
        let post = Arc::new(Post { pid, survey: Mutex::default() });
        let listener = post.clone();
        let events = events::listen(pid, KINDS, move |event| {
            if let Some(popup) = event.hwnd.filter(|&hwnd| event.object == OBJID_WINDOW && hwnd.is_menu()) {
                listener.await_showing(popup);
            }
        })?;
        let mut posts = POSTS.lock();
        posts.retain(|post| post.strong_count() > 0);
        posts.push(Arc::downgrade(&post));
        drop(posts);
        post.take_stock();
        Ok(Self { post, _events: events.urgent() })
    }

    pub fn pid(&self) -> u32 {
        self.post.pid
    }

    /// Whether a menu may have shown, however briefly.
    pub fn was_seen(&self) -> bool {
        self.post.survey.lock().was_seen
    }
}

impl Drop for Lookout {
    fn drop(&mut self) {
        let mut survey = self.post.survey.lock();
        survey.is_over = true;
        let menus = std::mem::take(&mut survey.windows)
            .into_iter()
            .filter(|(_, state)| ![State::Other, State::Found].contains(state));
        drop(survey);
        if !watches(self.post.pid) {
            veil::put_away(menus.map(|(hwnd, _)| hwnd));
        }
    }
}

/// One that an earlier call has moved away counts as hidden, since its toolkit may put it back.
fn is_shown(popup: Hwnd) -> bool {
    popup.is_visible() && !veil::is_far_away(popup)
}

fn post_on(pid: u32) -> Option<Arc<Post>> {
    POSTS.lock().iter().filter_map(Weak::upgrade).find(|post| post.pid == pid && !post.survey.lock().is_over)
}

pub(super) fn watches(pid: u32) -> bool {
    post_on(pid).is_some()
}

/// Call before what should open a menu. Its window can be found well before its creation is announced.
pub fn expect_menu(window: &Window) {
    expect_menu_until(window, || false);
}

/// The same for what seldom opens one, so that the watch ends with it.
pub fn expect_menu_during<T>(window: &Window, act: impl FnOnce() -> T) -> T {
    let acting = Arc::new(());
    let watched = Arc::downgrade(&acting);
    expect_menu_until(window, move || watched.strong_count() == 0);
    act()
}

fn expect_menu_until(window: &Window, is_over: impl Fn() -> bool + Send + 'static) {
    let thread = Hwnd::from(window).thread();
    if let Some(post) = post_on(window.pid).filter(|_| lifeline::attach()) {
        post.survey.lock().hands.resize_with(HANDS, Hand::new);
        let (started, start) = std::sync::mpsc::channel::<()>();
        thread::spawn(move || {
            drop(started);
            post.await_opening(thread, is_over);
        });
        start.recv().ok();
    }
}

/// Call before a combo box drops its list, whose window it has from the start.
pub fn expect_list(list: Hwnd) {
    if let Some(post) = post_on(list.pid()).filter(|_| !list.is_visible()) {
        post.survey.lock().windows.insert(list, State::Found);
        post.await_veils(&[list]);
    }
}

impl Post {
    /// WinForms and Qt keep a menu's window for its next time, so those are veiled at once.
    fn take_stock(&self) {
        let own = Hwnd::top_level().into_iter().filter(|hwnd| hwnd.pid() == self.pid);
        let (menus, others): (Vec<_>, Vec<_>) = own.partition(|hwnd| hwnd.is_menu());
        let (kept, open): (Vec<_>, Vec<_>) =
            menus.into_iter().partition(|&hwnd| !is_shown(hwnd) && hwnd.probe(Deadline::after(TIME_TO_SHOW)).is_ok());
        let known = others
            .into_iter()
            .map(|hwnd| (hwnd, State::Other))
            .chain(open.into_iter().map(|hwnd| (hwnd, State::Found)));
        self.survey.lock().windows.extend(known);
        if !kept.is_empty() && lifeline::attach() {
            self.await_veils(&kept);
        }
    }

    fn await_veils(&self, kept: &[Hwnd]) {
        let is_bare = |survey: &Survey, hwnd| matches!(survey.windows.get(hwnd), Some(State::Bare { .. }));
        self.sample_until(TIME_TO_SHOW, || kept.to_vec(), |survey| !kept.iter().any(|hwnd| is_bare(survey, hwnd)));
    }

    fn await_showing(&self, popup: Hwnd) {
        let is_settled = |survey: &Survey| survey.windows.get(&popup) == Some(&State::Open) || !popup.exists();
        let patience = if popup.is_visible() { Duration::ZERO } else { TIME_TO_SHOW };
        self.sample_until(patience, || vec![popup], is_settled);
    }

    fn await_opening(&self, thread: u32, is_over: impl Fn() -> bool) {
        let before = self.survey.lock().opened;
        self.sample_until(HANDLER_PATIENCE, || Hwnd::of_thread(thread), |survey| survey.opened > before || is_over());
    }

    /// Without a pause: there may be less than a millisecond to act in.
    fn sample_until(&self, patience: Duration, windows: impl Fn() -> Vec<Hwnd>, is_done: impl Fn(&Survey) -> bool) {
        let limit = Deadline::after(patience);
        loop {
            let mut survey = self.survey.lock();
            if survey.is_over {
                return;
            }
            windows().into_iter().for_each(|hwnd| survey.sample(hwnd));
            if is_done(&survey) || limit.has_passed() {
                return;
            }
            parking_lot::MutexGuard::unlock_fair(survey);
            thread::yield_now();
        }
    }
}

impl Survey {
    fn sample(&mut self, hwnd: Hwnd) {
        match self.windows.get(&hwnd) {
            Some(State::Other) => return,
            // It may still be getting its styles.
            None if !hwnd.is_menu() => return,
            _ => {}
        }
        // In this order, so that "veiled" and "hidden" have held at one moment.
        let (shape, is_shown) = (hwnd.shape(), is_shown(hwnd));
        if self.note(hwnd, shape, is_shown) {
            self.hands.pop().unwrap_or_else(Hand::new).veil(hwnd);
        }
    }

    /// Gives whether the window needs a hand.
    fn note(&mut self, hwnd: Hwnd, shape: Shape, is_shown: bool) -> bool {
        let before = self.windows.get(&hwnd).copied();
        let (now, needs_hand) = match (before, shape, is_shown) {
            (Some(state @ (State::Open | State::Found)), _, true) => (state, false),
            (_, _, true) => {
                self.opened += 1;
                self.was_seen |= (before, shape) != (Some(State::Ready), Shape::Dot);
                (State::Open, shape == Shape::Plain)
            }
            // A shape of the application's own could not be put back, so it stays.
            (_, Shape::Dot | Shape::Other, false) => (State::Ready, false),
            (Some(bare @ State::Bare { retry, tries }), ..) if !retry.has_passed() || tries == HANDS => (bare, false),
            _ => {
                let tries = if let Some(State::Bare { tries, .. }) = before { tries + 1 } else { 1 };
                (State::Bare { retry: Deadline::after(SECOND_THOUGHT), tries }, true)
            }
        };
        self.windows.insert(hwnd, now);
        needs_hand
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_menu_is_unseen_only_if_it_was_veiled_both_before_and_after_it_opened() {
        use Shape::*;
        let was_seen = |hidden: &[Shape], shown| {
            let mut survey = Survey::default();
            hidden.iter().for_each(|&shape| _ = survey.note(Hwnd(1), shape, false));
            assert_eq!(survey.note(Hwnd(1), shown, true), shown == Plain);
            survey.was_seen
        };
        assert!(!was_seen(&[Plain, Dot], Dot) && !was_seen(&[Plain, Dot, Plain, Dot], Dot));
        assert!(was_seen(&[], Dot) && was_seen(&[Plain], Dot) && was_seen(&[Dot, Plain], Dot));
        assert!(was_seen(&[Dot], Plain) && was_seen(&[Other], Other));
    }
}
