//! The one wait loop: woken by events, with polling as its safety net.

use std::time::Duration;

use quiethand_model::{Held, Shield, Window};

use crate::refusal::Result;
use crate::turn::Turn;

const FIRST_PAUSE: Duration = Duration::from_millis(4);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);
/// A window that never falls quiet is taken as settled after this many quiet periods.
const SETTLING_PERIODS: u32 = 8;

/// The events that one action raises come closer together than this.
const BETWEEN_EVENTS: Duration = Duration::from_micros(750);

/// How long nothing must stir after a change inside a window.
pub const QUIET: Duration = Duration::from_millis(4);
/// The same after a window opened or closed, which takes the system several steps.
pub const QUIET_AFTER_WINDOWS: Duration = Duration::from_millis(50);
/// The same after a window took the foreground, which it often does more than once as it appears.
const QUIET_AFTER_INTRUSION: Duration = Duration::from_millis(200);

pub enum Progress {
    Pending,
    /// What is awaited holds, and counts once nothing has stirred for this long.
    Holds(Duration),
}

impl Progress {
    pub fn done_if(done: bool) -> Self {
        if done { Self::Holds(Duration::ZERO) } else { Self::Pending }
    }
}

pub struct Watch<'a> {
    turn: &'a Turn<'a>,
    shield: Option<Box<dyn Shield>>,
    events: Vec<Held>,
    /// The processes that the person's focus is taken back from.
    suspects: Vec<u32>,
    foreground_taken: bool,
}

impl<'a> Watch<'a> {
    pub fn new(turn: &'a Turn<'a>) -> Self {
        Self { turn, shield: None, events: Vec::new(), suspects: Vec::new(), foreground_taken: false }
    }

    /// Listens to the window's application from now on, and keeps it from the person's focus.
    pub fn attend(&mut self, window: &Window) {
        if !self.suspects.contains(&window.pid) {
            self.suspects.push(window.pid);
            // Without events, polling sees the same things a little later.
            self.events.extend(self.turn.content().subscribe(window, self.turn.waker.clone()).ok());
            // So that a shield that is up knows whom to expect.
            self.give_back();
        }
    }

    /// It stays up from step to step, since a dialog may open between two.
    pub fn raise_shield(&mut self) -> Result<()> {
        if self.shield.is_none() {
            self.shield = Some(self.turn.system().shield(self.turn.waker.clone())?);
            // So that it knows whom to expect.
            self.give_back();
        }
        Ok(())
    }

    /// For when we take the foreground on purpose.
    pub fn take_foreground(&mut self, window: &Window) {
        self.shield = None;
        self.foreground_taken |= !window.private;
    }

    /// Whether the foreground was taken since this was last asked.
    pub fn foreground_was_taken(&mut self) -> bool {
        self.give_back();
        // An application that asks for the focus often asks again as it loses it.
        self.give_back();
        let taken = std::mem::take(&mut self.foreground_taken);
        // A shield remembers for as long as it lives, so the next step needs a new one.
        if taken && self.shield.take().is_some() {
            let _ = self.raise_shield();
        }
        taken
    }

    /// Whether anything has been announced since the last read began.
    pub fn has_stirred(&self) -> bool {
        self.turn.engine.around.clock.wait(&self.turn.waker, Duration::ZERO)
    }

    /// Lets the events of what was just sent go by. A read that they interrupted would have to be made again.
    pub fn await_reaction(&self) {
        let Turn { engine, waker, .. } = self.turn;
        let clock = &engine.around.clock;
        let ends = clock.now() + QUIET;
        let mut pause = QUIET / 2;
        while clock.now() < ends && clock.wait(waker, pause) {
            pause = BETWEEN_EVENTS;
        }
    }

    /// Reads until what is awaited holds and has settled, time is up, or the call must stop. Reads
    /// at least once, and returns the last thing read.
    pub fn until<T>(&mut self, timeout: Duration, mut read: impl FnMut(&mut Self) -> (T, Progress)) -> T {
        let Turn { engine, waker, .. } = self.turn;
        let clock = &engine.around.clock;
        let ends = clock.now() + timeout;
        let mut pause = FIRST_PAUSE;
        let mut holds_since = None;
        loop {
            clock.wait(waker, Duration::ZERO);
            let quiet_since = clock.now();
            self.give_back();
            let (reading, progress) = read(self);
            let now = clock.now();
            let finished = match progress {
                Progress::Holds(quiet) => {
                    let contested = self.foreground_taken && self.shield.is_some() && !quiet.is_zero();
                    let quiet = if contested { QUIET_AFTER_INTRUSION } else { quiet };
                    let has_settled = || !clock.wait(waker, quiet.saturating_sub(now - quiet_since));
                    now >= *holds_since.get_or_insert(now) + quiet * SETTLING_PERIODS || has_settled()
                }
                Progress::Pending if now >= ends || self.turn.may_go_on().is_err() => true,
                Progress::Pending => {
                    self.give_back();
                    clock.wait(waker, pause.min(ends - now));
                    pause = LONGEST_PAUSE.min(pause * 2);
                    false
                }
            };
            if finished {
                self.give_back();
                return reading;
            }
        }
    }

    fn give_back(&mut self) {
        if let Some(shield) = &mut self.shield {
            self.foreground_taken |= shield.give_back(&self.suspects);
        }
    }
}
