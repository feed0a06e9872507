//! The `window` tool: changes to a window as a whole, read back like a step.

use std::time::Duration;

use quiethand_model::{Arrangement, Rect, Window};
use quiethand_table::Reply;
use quiethand_trace::Moment;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::act::STATED_TIME;
use crate::act::record::single_report;
use crate::act::report::{Outcome, Verdict};
use crate::act::send::{Mode, Sent};
use crate::act::trail::behind_modal;
use crate::guard::foreground::{Foreground, TECHNIQUE};
use crate::read::inventory::{Inventory, is_ordinary};
use crate::read::listing::{window_line, window_name};

use crate::read::scene::newcomers;
use crate::read::show::Focus;
use crate::refusal::{Reason, Result};
use crate::tools::look::Show;
use crate::turn::Turn;
use crate::watch::{Progress, QUIET_AFTER_WINDOWS, Watch};

/// A window manager goes on sizing a window, and may activate it, after its state says that it is done.
const QUIET_AFTER_SHOWING: Duration = Duration::from_millis(400);
/// Pixels by which a frame differs between the maximized and the normal state.
const FRAME_SLACK: u32 = 16;
/// Window coordinates are 16 bits wide on both platforms.
const FARTHEST: i32 = 32_000;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Change {
    Restore,
    Minimize,
    Maximize,
    Bottom,
    Move,
    Resize,
    Close,
    Hide,
    Unhide,
    Quit,
    Front,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    action: Change,
    window: Option<String>,
    x: Option<i32>,
    y: Option<i32>,
    width: Option<i32>,
    height: Option<i32>,
    /// quit: end the process, losing unsaved work
    force: Option<bool>,
    mode: Option<Mode>,
}

pub fn window(turn: &Turn, arguments: Arguments) -> Result<Reply> {
    arguments.validate()?;
    turn.require_window_for_action(arguments.window.as_deref())?;
    let mut after = None;
    let (mut page, status) = single_report(turn, arguments.action.into(), |chosen| {
        let inventory = turn.inventory()?;
        let trail = turn.trail(&inventory, arguments.window.as_deref())?;
        let window =
            chosen.insert(trail.last().and_then(|id| inventory.get(*id)).expect("a trail ends in a window").clone());
        turn.trace_window(Moment::Before { step: 1, target: None }, window);
        let verdict = arguments.apply(turn, window)?;
        after = Some((inventory, trail));
        Ok(verdict)
    });
    if let Some((before, trail)) = after
        && let Ok(now) = turn.inventory()
    {
        match now.end_of(&trail) {
            Some(prompt) if before.get(prompt.id).is_none() => {
                turn.show_or_explain(&mut page, &trail, None, Show::Elements, &Focus::default())
            }
            Some(window) => {
                page.line(&window_line(window));
                page.set("window", window);
                let _ = turn.memory(|memory| memory.note_trail(&now, &trail));
            }
            None => {}
        }
    }
    Ok(Reply { status, ..page.into_reply() })
}

impl Arguments {
    fn validate(&self) -> Result<()> {
        let (place, size) = ([self.x, self.y], [self.width, self.height]);
        let fault = match self.action {
            Change::Move if place == [None; 2] => "`move` needs `x` or `y`",
            Change::Resize if size == [None; 2] => "`resize` needs `width` or `height`",
            Change::Move | Change::Resize if size.iter().flatten().any(|side| !(1..=FARTHEST).contains(side)) => {
                "`width` and `height` are 1 to 32000"
            }
            Change::Move | Change::Resize if place.iter().flatten().any(|at| !(-FARTHEST..=FARTHEST).contains(at)) => {
                "`x` and `y` are -32000 to 32000"
            }
            action if self.force == Some(true) && action != Change::Quit => "`force` is only for `quit`",
            Change::Move | Change::Resize => return Ok(()),
            _ if [place, size] != [[None; 2]; 2] => "`x`, `y`, `width` and `height` are only for `move` and `resize`",
            _ => return Ok(()),
        };
        Err(Reason::Usage.because(fault))
    }

    fn apply(&self, turn: &Turn, window: &Window) -> Result<Verdict> {
        let _lock = turn.begin_action(window)?;
        let before = turn.inventory()?;
        if self.holds(turn, window, &before) {
            return Ok(Outcome::Already.because(format!("already {}", self.state(turn, window, &before))));
        }
        let mut watch = Watch::new(turn);
        watch.attend(window);
        let sent = self.send(turn, &mut watch, window, &before)?;
        let prompt =
            |now: &Inventory| newcomers(now, &before, window.pid).find(|new| is_ordinary(new)).map(window_name);
        let now = watch.until(STATED_TIME, |_| {
            let now = turn.inventory();
            let over = now.as_ref().is_ok_and(|now| self.holds(turn, window, now) || prompt(now).is_some());
            (now, if over { Progress::Holds(self.quiet_period()) } else { Progress::Pending })
        });
        // A window manager may have moved it again during the quiet period, with no event to say so.
        let verdict = match now.and_then(|_| turn.inventory()) {
            Ok(now) if self.holds(turn, window, &now) => {
                Outcome::Verified.because(format!("it is {}", self.state(turn, window, &now)))
            }
            Ok(now) => match prompt(&now) {
                Some(prompt) => Outcome::Changed.because(format!("{prompt} opened")),
                None if sent.handled && !self.closes() => {
                    Outcome::Failed.because(format!("it is {}", self.state(turn, window, &now)))
                }
                None => Outcome::Unknown.because(format!("sent, but it is still {}", self.state(turn, window, &now))),
            },
            Err(fault) => Outcome::Unknown.because(format!("sent, but then {}", fault.message)),
        };
        Ok(Verdict { techniques: vec![sent.technique], foreground_taken: watch.foreground_was_taken(), ..verdict })
    }

    fn quiet_period(&self) -> Duration {
        match self.action {
            Change::Restore | Change::Minimize | Change::Maximize | Change::Unhide => QUIET_AFTER_SHOWING,
            _ => QUIET_AFTER_WINDOWS,
        }
    }

    fn closes(&self) -> bool {
        matches!(self.action, Change::Close | Change::Quit)
    }

    fn send(&self, turn: &Turn, watch: &mut Watch, window: &Window, inventory: &Inventory) -> Result<Sent> {
        if self.closes() {
            turn.guard_closing(window, self.action == Change::Quit)?;
        }
        let arrangement = match self.action {
            Change::Front => return self.bring_to_front(turn, watch, inventory.reachable(window)),
            Change::Quit if self.force == Some(true) => Arrangement::Kill,
            Change::Close | Change::Quit => Arrangement::Close,
            Change::Restore => Arrangement::Restore,
            Change::Minimize => Arrangement::Minimize,
            Change::Maximize => Arrangement::Maximize,
            Change::Bottom => Arrangement::Bottom,
            Change::Move | Change::Resize => Arrangement::Place(self.place(window)),
            Change::Hide => Arrangement::Hide,
            Change::Unhide => Arrangement::Unhide,
        };
        if arrangement == Arrangement::Kill {
            inventory.0.iter().filter(|other| other.pid == window.pid).try_for_each(|other| turn.admit(other))?;
        } else {
            turn.probe_if_it_can(window)?;
        }
        watch.raise_shield()?;
        turn.indicate(window);
        match arrangement {
            Arrangement::Close if self.action == Change::Quit => turn.close_all(inventory, window.pid),
            Arrangement::Close => turn.close(inventory, window),
            _ => Ok(Sent::of(turn.system().arrange(window, arrangement, turn.deadline()))?),
        }
    }

    fn bring_to_front(&self, turn: &Turn, watch: &mut Watch, window: &Window) -> Result<Sent> {
        if self.mode == Some(Mode::Background) {
            return Err(
                Reason::NoBackgroundRoute.because("`front` takes the person's focus; leave `mode` out to allow that")
            );
        }
        Foreground::take(turn, window)?.bring_to_front(window)?;
        watch.take_foreground(window);
        Ok(Sent { technique: TECHNIQUE, handled: true, doubt: None })
    }

    fn place(&self, window: &Window) -> Rect {
        let Rect { x, y, width, height } = window.bounds;
        Rect {
            x: self.x.unwrap_or(x),
            y: self.y.unwrap_or(y),
            width: self.width.unwrap_or(width),
            height: self.height.unwrap_or(height),
        }
    }

    fn holds(&self, turn: &Turn, before: &Window, inventory: &Inventory) -> bool {
        let Some(window) = inventory.get(before.id) else {
            return self.action == Change::Close
                || (self.action == Change::Quit && turn.has_quit(inventory, before.pid));
        };
        match self.action {
            Change::Restore => !window.minimized && !window.maximized && !stayed_large(before, window),
            Change::Minimize => window.minimized,
            Change::Maximize => window.maximized && !window.minimized,
            Change::Move | Change::Resize => window.bounds == self.place(window),
            Change::Hide => window.hidden,
            Change::Unhide => !window.hidden,
            Change::Front => inventory.reachable(window).front,
            Change::Close | Change::Quit => false,
            Change::Bottom => {
                let mut below = inventory.0.iter().skip_while(|other| other.id != window.id).skip(1);
                let shown = |other: &Window| {
                    is_ordinary(other) && !other.minimized && !other.hidden && other.private == window.private
                };
                !below.any(|other| shown(other) && !inventory.owners(window).any(|owner| owner.id == other.id))
            }
        }
    }

    /// Completes "it is…".
    fn state(&self, turn: &Turn, before: &Window, inventory: &Inventory) -> String {
        let Some(window) = inventory.get(before.id) else {
            let is_running = self.action == Change::Quit && !self.holds(turn, before, inventory);
            return if is_running { "closed, but the application is running" } else { "closed" }.to_owned();
        };
        let Rect { x, y, width, height } = window.bounds;
        let either = |yes: &str, no: &str| if self.holds(turn, before, inventory) { yes } else { no }.to_owned();
        match self.action {
            Change::Move | Change::Resize => format!("{width}x{height} at {x},{y}"),
            Change::Close | Change::Quit => "open".to_owned(),
            Change::Bottom => either("at the bottom", "above other windows"),
            Change::Front => either("in front", "not in front"),
            Change::Hide => either("hidden", "shown"),
            Change::Unhide => either("shown", "hidden"),
            _ if window.minimized => "minimized".to_owned(),
            _ if window.maximized => "maximized".to_owned(),
            _ if stayed_large(before, window) => "as large as when it was maximized".to_owned(),
            _ => "neither minimized nor maximized".to_owned(),
        }
    }
}

/// A window can lose its maximized state and keep that size, which is not what `restore` promises.
fn stayed_large(before: &Window, now: &Window) -> bool {
    let (was, is) = (before.bounds, now.bounds);
    before.maximized && was.width.abs_diff(is.width) <= FRAME_SLACK && was.height.abs_diff(is.height) <= FRAME_SLACK
}

impl Turn<'_> {
    /// A window that publishes nothing can still be arranged. A frozen one would do it later.
    pub fn probe_if_it_can(&self, window: &Window) -> Result<()> {
        self.probe(window)
            .or_else(|refusal| if refusal.reason == Reason::NotResponding { Err(refusal) } else { Ok(()) })
    }

    /// An application that closes to the tray has no window, and has not quit.
    pub fn has_quit(&self, inventory: &Inventory, pid: u32) -> bool {
        inventory.family(pid).next().is_none() && !self.system().is_running(pid)
    }

    fn close(&self, inventory: &Inventory, window: &Window) -> Result<Sent> {
        let reachable = inventory.reachable(window);
        if reachable.id != window.id {
            return Err(behind_modal("the window", &format!("{} ({})", window_name(reachable), reachable.id)));
        }
        Ok(Sent::of(self.system().arrange(window, Arrangement::Close, self.deadline()))?)
    }

    /// Asks each of the process's main windows to close.
    pub fn close_all(&self, inventory: &Inventory, pid: u32) -> Result<Sent> {
        let main =
            inventory.0.iter().filter(|window| window.pid == pid && is_ordinary(window) && window.owner.is_none());
        let asked: Vec<_> =
            main.map(|window| self.admit(window).and_then(|()| self.close(inventory, window))).collect();
        asked
            .into_iter()
            .reduce(Result::or)
            .unwrap_or_else(|| Err(Reason::NotFound.because("the application has no main window to close")))
    }
}
