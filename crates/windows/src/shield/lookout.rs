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
use quiethand_model::{Deadline, Result};
use windows::Win32::UI::WindowsAndMessaging::{EVENT_OBJECT_CREATE, EVENT_OBJECT_SHOW, OBJID_WINDOW};

use super::lifeline;
use super::notes::{Change, Note};
use super::veil::Hand;
use crate::events;
use crate::handle::{HANDLER_PATIENCE, Hwnd, Pump, Shape};

/// From a window's creation to its showing.
const TIME_TO_SHOW: Duration = Duration::from_millis(250);
/// Qt clears the region of a window that it has just created, so one that stays bare is veiled again after this.
const SECOND_THOUGHT: Duration = Duration::from_micros(500);
const HANDS: usize = 4;

static POSTS: Mutex<Vec<Weak<Post>>> = Mutex::new(Vec::new());

/// While it lives, the process's menus open unseen. One that is still open afterwards stays so until it closes.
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
    /// It is no menu of this process.
    Other,
    /// Hidden, and not veiled yet.
    Bare {
        retry: Deadline,
        tries: usize,
    },
    /// Hidden and veiled.
    Ready,
    Open,
}

impl Lookout {
    pub fn on(pid: u32) -> Result<Self> {
        const KINDS: &[RangeInclusive<u32>] = &[EVENT_OBJECT_CREATE..=EVENT_OBJECT_SHOW];
        let post = Arc::new(Post { pid, survey: Mutex::default() });
        let listener = post.clone();
        let events = events::listen(pid, KINDS, move |event| {
            if event.object == OBJID_WINDOW && event.hwnd.is_some_and(Hwnd::may_float) {
                let is_coming = event.hwnd.is_some_and(|hwnd| !hwnd.is_visible());
                listener.await_opening(if is_coming { TIME_TO_SHOW } else { Duration::ZERO });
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
        self.post.survey.lock().is_over = true;
    }
}

fn post_on(pid: u32) -> Option<Arc<Post>> {
    POSTS.lock().iter().filter_map(Weak::upgrade).find(|post| post.pid == pid && !post.survey.lock().is_over)
}

pub(super) fn watches(pid: u32) -> bool {
    post_on(pid).is_some()
}

/// Call before what should open a menu. Its window can be found well before its creation is announced.
pub fn expect_menu(pid: u32) {
    if let Some(post) = post_on(pid).filter(|_| lifeline::attach()) {
        post.survey.lock().hands.resize_with(HANDS, Hand::new);
        let (started, start) = std::sync::mpsc::channel::<()>();
        thread::spawn(move || {
            drop(started);
            post.await_opening(HANDLER_PATIENCE);
        });
        start.recv().ok();
    }
}

impl Post {
    /// WinForms and Qt keep a menu's window for its next time, and an earlier call may have left one open.
    fn take_stock(&self) {
        let mut survey = self.survey.lock();
        for hwnd in Hwnd::top_level() {
            if hwnd.pid() != self.pid || !hwnd.may_float() {
                survey.windows.insert(hwnd, State::Other);
                continue;
            }
            lifeline::attach();
            if Note::on(hwnd).is_some_and(|note| note.change == Change::Veil && note != Note::ours(Change::Veil)) {
                Hand::new().veil(hwnd);
            }
            if hwnd.is_visible() {
                survey.windows.insert(hwnd, State::Open);
            }
        }
        drop(survey);
        let is_bare = |state: &State| matches!(state, State::Bare { .. });
        self.sample_until(TIME_TO_SHOW, |survey| !survey.windows.values().any(is_bare));
    }

    fn await_opening(&self, patience: Duration) {
        let before = self.survey.lock().opened;
        self.sample_until(patience, |survey| survey.opened > before);
    }

    /// Without a pause: there may be less than a millisecond to act in.
    fn sample_until(&self, patience: Duration, is_done: impl Fn(&Survey) -> bool) {
        let limit = Deadline::after(patience);
        loop {
            let mut survey = self.survey.lock();
            if survey.is_over {
                return;
            }
            Hwnd::top_level().into_iter().for_each(|hwnd| survey.sample(hwnd, self.pid));
            if is_done(&survey) || limit.has_passed() {
                return;
            }
            parking_lot::MutexGuard::unlock_fair(survey);
            thread::yield_now();
        }
    }
}

impl Survey {
    fn sample(&mut self, hwnd: Hwnd, pid: u32) {
        let before = self.windows.get(&hwnd).copied();
        match before {
            Some(State::Other) => return,
            None if hwnd.pid() != pid => {
                self.windows.insert(hwnd, State::Other);
                return;
            }
            // It may still be getting its styles.
            None if !hwnd.may_float() => return,
            _ => {}
        }
        // In this order, so that "veiled" and "hidden" have held at one moment.
        let (shape, is_visible) = (hwnd.shape(), hwnd.is_visible());
        let now = match (before, shape, is_visible) {
            (Some(State::Open), _, true) => State::Open,
            (_, _, true) => {
                self.opened += 1;
                self.was_seen |= (before, shape) != (Some(State::Ready), Shape::Dot);
                if shape == Shape::Plain {
                    self.veil(hwnd);
                }
                State::Open
            }
            // A shape of the application's own could not be put back, so it stays.
            (_, Shape::Dot | Shape::Other, false) => State::Ready,
            (Some(bare @ State::Bare { retry, tries }), ..) if !retry.has_passed() || tries == HANDS => bare,
            _ => {
                self.veil(hwnd);
                let tries = if let Some(State::Bare { tries, .. }) = before { tries + 1 } else { 1 };
                State::Bare { retry: Deadline::after(SECOND_THOUGHT), tries }
            }
        };
        self.windows.insert(hwnd, now);
    }

    fn veil(&mut self, popup: Hwnd) {
        self.hands.pop().unwrap_or_else(Hand::new).veil(popup);
    }
}
