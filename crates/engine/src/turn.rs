//! The engine's lasting state, and one call's use of it.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use quiethand_home::State;
use quiethand_model::{Backend, Content, Deadline, Element, ElementKey, System, Waker, Window, WindowId};
use quiethand_picture::{Captures, Tesseract};
use quiethand_policy::{Nexus, StopSwitch};
use quiethand_table::{Call, Interface};

use crate::Config;
use crate::clock::{Clock, RealClock};
use crate::guard::Rules;
use crate::memory::Memory;
use crate::read::inventory::Inventory;
use crate::read::view::{Detail, View, forget_secret};
use crate::refusal::{Reason, Result};
use crate::session::Session;
use crate::trace::Trace;

/// MCP clients give up on a call after 60 s. The last read and the reply fit in what remains of 50.
const MCP_WORKING_TIME: Duration = Duration::from_secs(42);
/// How long after that a read may still run.
const LAST_READ_TIME: Duration = Duration::from_secs(7);
const PROBE_TIME: Duration = Duration::from_millis(1_500);
const CALL_TIME: Duration = Duration::from_secs(5);
const LONG_CALL_TIME: Duration = Duration::from_secs(15);

pub struct Engine {
    pub config: Config,
    pub around: Surroundings,
    pub tesseract: Tesseract,
    pub rules: OnceLock<Result<Rules>>,
    pub shared: OnceLock<(Nexus, StopSwitch)>,
    session: OnceLock<Result<Session>>,
}

/// What the engine takes from its process, and what tests replace.
pub struct Surroundings {
    pub clock: Arc<dyn Clock>,
    pub session_name: Option<String>,
    pub user_folder: Option<PathBuf>,
    pub indicator: bool,
}

impl Engine {
    pub fn new(config: Config, around: Surroundings) -> Self {
        Self {
            config,
            around,
            tesseract: Tesseract::default(),
            rules: OnceLock::new(),
            shared: OnceLock::new(),
            session: OnceLock::new(),
        }
    }
}

impl Surroundings {
    pub fn of_process() -> Self {
        let variable =
            |name| std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        Self {
            clock: Arc::new(RealClock),
            session_name: variable("QUIETHAND_SESSION"),
            user_folder: std::env::home_dir(),
            indicator: quiethand_home::switch("QUIETHAND_INDICATOR").unwrap_or(true),
        }
    }
}

/// One call of a desktop tool.
pub struct Turn<'a> {
    pub engine: &'a Engine,
    pub call: &'a dyn Call,
    pub waker: Waker,
    /// After this, nothing more is sent.
    pub ends: Option<Instant>,
    pub trace: Mutex<Option<Trace>>,
}

impl<'a> Turn<'a> {
    pub fn new(engine: &'a Engine, call: &'a dyn Call) -> Self {
        let waker = Waker::default();
        let on_cancel = waker.clone();
        call.cancel().on_cancel(move || on_cancel.wake());
        let ends = (call.interface() == Interface::Mcp).then(|| engine.around.clock.now() + MCP_WORKING_TIME);
        Self { engine, call, waker, ends, trace: Mutex::default() }
    }

    pub fn backend(&self) -> &Backend {
        &self.engine.config.backend
    }

    pub fn system(&self) -> &dyn System {
        &*self.backend().system
    }

    pub fn content(&self) -> &dyn Content {
        &*self.backend().content
    }

    pub fn now(&self) -> Instant {
        self.engine.around.clock.now()
    }

    pub fn is_command_line(&self) -> bool {
        self.call.interface() == Interface::CommandLine
    }

    /// For one call into another process.
    pub fn deadline(&self) -> Deadline {
        self.deadline_after(CALL_TIME)
    }

    /// For a call that follows a probe and may be much work, such as a first read or a long text.
    pub fn long_deadline(&self) -> Deadline {
        self.deadline_after(LONG_CALL_TIME)
    }

    /// Sooner, if the reply would otherwise come too late.
    pub fn deadline_after(&self, time: Duration) -> Deadline {
        let left = self.ends.map(|ends| (ends + LAST_READ_TIME).saturating_duration_since(self.now()));
        Deadline::after(left.map_or(time, |left| left.min(time)))
    }

    pub fn memory<T>(&self, change: impl FnOnce(&mut Memory) -> T) -> Result<T> {
        let engine = self.engine;
        let session = engine.session.get_or_init(|| match self.call.interface() {
            Interface::Mcp => Ok(Session::default()),
            Interface::CommandLine => {
                Captures::of(&engine.config.home).prune();
                Session::in_folder(
                    &engine.config.home.state_dir(State::Sessions)?,
                    engine.around.session_name.as_deref(),
                )
            }
        });
        session.as_ref().map_err(Clone::clone)?.with(change)
    }

    /// Fails once the caller has cancelled, or the call's time is up.
    pub fn still_wanted(&self) -> Result<()> {
        if self.call.cancel().is_cancelled() {
            Err(Reason::Cancelled.because("the call was cancelled"))
        } else if self.ends.is_some_and(|ends| self.now() >= ends) {
            Err(Reason::Cancelled.because("this call's time is up; send the remaining steps in a new call"))
        } else {
            Ok(())
        }
    }

    pub fn inventory(&self) -> Result<Inventory> {
        self.screened(Inventory(self.system().windows()?))
    }

    /// The window that the agent named, or else used last, after the windows that lead to it.
    pub fn trail(&self, inventory: &Inventory, wanted: Option<&str>) -> Result<Vec<WindowId>> {
        let Some(wanted) = wanted else {
            let cause = match self.memory(|memory| memory.trail(inventory))? {
                Some(trail) if !trail.is_empty() => return Ok(trail),
                Some(_) => "the window last used has closed",
                None => "no window has been used yet",
            };
            return Err(Reason::NotFound.because(format!("{cause}; give `window` (`windows` lists them)")));
        };
        Ok(inventory.trail_to(inventory.choose(wanted)?))
    }

    /// Unrelated scripts share the unnamed session, so its last window may be anybody's.
    pub fn require_window_for_action(&self, wanted: Option<&str>) -> Result<()> {
        if wanted.is_none() && self.is_command_line() && self.engine.around.session_name.is_none() {
            return Err(Reason::Usage.because("give --window, or name a session with QUIETHAND_SESSION"));
        }
        Ok(())
    }

    pub fn probe(&self, window: &Window) -> Result<()> {
        Ok(self.content().probe(window, self.deadline_after(PROBE_TIME))?)
    }

    pub fn view(&self, window: &Window) -> Result<View> {
        self.view_in(Detail::Whole, window)
    }

    pub fn view_in(&self, detail: Detail, window: &Window) -> Result<View> {
        self.admit(window)?;
        let read = match detail {
            Detail::Pixels => return Ok(View::empty(window.clone())),
            Detail::Listing => Content::tree_to_list,
            Detail::Whole => Content::tree,
        };
        self.probe(window)?;
        Ok(View::new(window.clone(), read(self.content(), window, self.long_deadline())?, &self.engine.rules()?.policy))
    }

    /// Reads one element again, with its whole value.
    pub fn element(&self, window: &Window, key: &ElementKey) -> Result<Element> {
        let mut element = self.content().element(window, key, self.deadline())?;
        forget_secret(&mut element, &self.engine.rules()?.policy);
        Ok(element)
    }
}
