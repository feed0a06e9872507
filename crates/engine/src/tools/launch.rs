//! The `launch` tool: starts an application, and works out which window is its.

use std::path::Path;
use std::time::Duration;

use quiethand_model::{App, Arrangement, LaunchOptions, Launched, Window};
use quiethand_table::Reply;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::act::record::single_report;
use crate::act::report::{Outcome, Verdict};
use crate::read::inventory::{Inventory, is_ordinary, same_program};
use crate::read::show::Focus;
use crate::refusal::{Reason, Result};
use crate::text::contains_any_case;
use crate::tools::look::Show;

use crate::turn::Turn;
use crate::watch::{Progress, QUIET_AFTER_WINDOWS, Watch};

const TIME_TO_APPEAR: Duration = Duration::from_secs(20);
/// For the process that a launch is handed over to, to open a window.
const TIME_TO_HAND_OVER: Duration = Duration::from_secs(5);
const TIME_TO_PUBLISH: Duration = Duration::from_secs(3);
const TIME_TO_QUIT: Duration = Duration::from_secs(10);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    /// Program, application name, file, folder or URL
    app: String,
    args: Option<Vec<String>>,
    /// Chromium, Electron: open a local DevTools port, for full control
    devtools: Option<bool>,
    /// Close a running instance first
    restart: Option<bool>,
    /// Linux: on a hidden display, where drag, hover and context menus work
    private: Option<bool>,
}

/// Why a window is taken for the launch's, surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Attribution {
    Started,
    SameProgram,
    Retitled,
    /// An application that keeps to one window had it open already.
    Running,
    Title,
    Coincidence,
}

impl Attribution {
    /// Otherwise the window may be anybody's, and is left as it is.
    fn is_sure(self) -> bool {
        self < Self::Title
    }
}

pub fn launch(turn: &Turn, arguments: Arguments) -> Result<Reply> {
    if arguments.app.trim().is_empty() {
        return Err(
            Reason::Usage.because("`app` is blank; give a program, an application's name, a file, a folder or a URL")
        );
    }
    let options = LaunchOptions {
        args: arguments.args.unwrap_or_default(),
        devtools: arguments.devtools == Some(true),
        private: arguments.private == Some(true),
    };
    let (mut notes, mut bound) = (Vec::new(), None);
    let (mut page, status) = single_report(turn, "launch", |window| {
        turn.may_act()?;
        let app = turn.backend().launcher.find(arguments.app.trim(), turn.deadline())?;
        turn.admit_launch(&app, &options)?;
        let launch = Launch { turn, app, options };
        let verdict = launch.run(arguments.restart == Some(true), window, &mut notes);
        bound.clone_from(window);
        verdict
    });
    notes.iter().for_each(|note| page.note(note));
    if let Some(window) = bound {
        turn.show_or_explain(&mut page, &[window.id], None, Show::Auto, &Focus::default());
    }
    Ok(Reply { status, ..page.into_reply() })
}

struct Launch<'a> {
    turn: &'a Turn<'a>,
    app: App,
    options: LaunchOptions,
}

impl Launch<'_> {
    fn run(&self, restart: bool, bound: &mut Option<Window>, notes: &mut Vec<String>) -> Result<Verdict> {
        let turn = self.turn;
        // With no display of the person's, there is nothing to list until the private one exists.
        let mut before = turn.inventory().or_else(|fault| {
            if self.options.private && fault.reason == Reason::Unavailable {
                Ok(Inventory::default())
            } else {
                Err(fault)
            }
        })?;
        let mut watch = Watch::new(turn);
        watch.raise_shield().or_else(|fault| if self.options.private { Ok(()) } else { Err(fault) })?;
        let running = before.0.iter().find(|window| self.is_instance(window)).cloned();
        let start = || -> Result<_> {
            turn.may_go_on()?;
            Ok(turn.backend().launcher.start(&self.app, &self.options, turn.deadline())?)
        };
        let opens_nothing = self.options.args.is_empty() && self.app.args.is_empty() && self.app.document.is_none();
        let mut launched = match running {
            Some(running) if restart => {
                if !self.quit(&mut watch, &before, &running)? {
                    *bound = Some(running);
                    let stuck = "the running instance was asked to close and is still there, so none was started";
                    return Ok(Outcome::Failed.because(stuck));
                }
                // The next instance may be given the ids of this one's windows.
                before.0.retain(|window| window.pid != running.pid);
                match start() {
                    Ok(launched) => launched,
                    Err(fault) => {
                        let cause = fault.message;
                        return Ok(Outcome::Failed.because(format!("it was closed, but not started again: {cause}")));
                    }
                }
            }
            Some(running) if opens_nothing => {
                notes.extend(self.options.devtools.then(|| "DevTools opens only at a start; add `restart`".to_owned()));
                *bound = Some(running);
                return Ok(Outcome::Already.because("already running, so it was not started again"));
            }
            _ => start()?,
        };
        let found = self.await_window(&mut watch, &before, &mut *launched);
        notes.extend(launched.notes());
        let verdict = match (&found, launched.ended()) {
            (Some((_, window)), _) if self.options.private && !window.private => Outcome::Failed
                .because("it handed over to an instance on the person's display; close that one to run it privately"),
            (Some((Attribution::Started, _)), _) => Outcome::Verified.because("a process that we started opened it"),
            (Some((Attribution::SameProgram, _)), _) => {
                Outcome::Verified.because("another process of the same program opened it")
            }
            (Some((Attribution::Retitled, _)), _) => {
                Outcome::Verified.because("the program's window now names the document")
            }
            (Some((Attribution::Running, _)), _) => {
                Outcome::Changed.because("the application was running, and opened no new window")
            }
            (Some((Attribution::Title, _)), _) => Outcome::Changed.because("a window's title now names the document"),
            (Some((Attribution::Coincidence, _)), _) => {
                Outcome::Changed.because("it is the only window that opened after the launcher exited")
            }
            (None, Some(status)) if status != 0 => {
                Outcome::Failed.because(format!("the program exited with status {status}, and showed no window"))
            }
            (None, _) => Outcome::Unknown
                .because("started, but no window of its appeared; see `windows` before launching it again"),
        };
        // The foreground is not taken back from a window that may be anybody's, but its loss is told.
        let is_left_in_front = found.as_ref().is_some_and(|(attribution, window)| {
            !attribution.is_sure() && window.front && !before.0.iter().any(|old| old.front && old.pid == window.pid)
        });
        *bound = found.map(|(_, window)| window);
        let foreground_taken = watch.foreground_was_taken() || is_left_in_front;
        Ok(Verdict { techniques: vec!["launch"], foreground_taken, ..verdict })
    }

    fn is_instance(&self, window: &Window) -> bool {
        is_ordinary(window)
            && window.private == self.options.private
            && self.is_same_program(window)
            && self.turn.backend().launcher.is_instance(&self.app, &self.options, window)
    }

    fn is_same_program(&self, window: &Window) -> bool {
        let program = self.app.program.as_deref();
        let name = program.and_then(Path::file_name).map(|name| name.to_string_lossy());
        (program.is_some() && window.path.as_deref() == program)
            || name.is_some_and(|name| same_program(&window.process, &name))
    }

    /// Closes a running instance politely, and gives whether it went.
    fn quit(&self, watch: &mut Watch, inventory: &Inventory, running: &Window) -> Result<bool> {
        let turn = self.turn;
        let _lock = turn.begin_action(running)?;
        turn.guard_closing(running, true)?;
        turn.backend().launcher.may_restart(&self.app, &self.options)?;
        turn.probe_if_it_can(running)?;
        watch.attend(running);
        turn.close_all(inventory, running.pid)?;
        Ok(watch.until(TIME_TO_QUIT, |_| {
            let gone = turn.inventory().is_ok_and(|now| turn.has_quit(&now, running.pid));
            (gone, Progress::done_if(gone))
        }))
    }

    fn await_window(
        &self,
        watch: &mut Watch,
        before: &Inventory,
        launched: &mut dyn Launched,
    ) -> Option<(Attribution, Window)> {
        let turn = self.turn;
        let (mut ended_at, mut appeared_at, mut lowered) = (None, None, Vec::new());
        let started = turn.now();
        watch.until(TIME_TO_APPEAR, |watch| {
            let (now, ended) = (turn.inventory().unwrap_or_default(), launched.ended());
            let handed_over = ended.is_some() && turn.now() >= *ended_at.get_or_insert(turn.now()) + TIME_TO_HAND_OVER;
            // It may bring an old window to the front, long before that is known to be all that it does.
            let was_handed_it =
                |it: &Window| self.app.document.is_some() && is_ordinary(it) && self.is_same_program(it);
            let fronts = now.0.iter().filter(|it| it.front && (launched.owns(it.pid) || was_handed_it(it)));
            fronts.for_each(|it| watch.attend(it));
            let running = || {
                let mut old = now.0.iter().filter(|_| turn.now() >= started + TIME_TO_HAND_OVER);
                Some((
                    Attribution::Running,
                    old.find(|it| is_ordinary(it) && before.get(it.id).is_some() && launched.owns(it.pid))?,
                ))
            };
            let Some((attribution, window)) = self.attribute(before, &now, launched, handed_over).or_else(running)
            else {
                return (None, Progress::done_if(handed_over || ended.is_some_and(|status| status != 0)));
            };
            if attribution.is_sure() && before.get(window.id).is_none() && !lowered.contains(&window.id) {
                // A window that opens without activation still lands on top.
                turn.system().arrange(window, Arrangement::Bottom, turn.deadline());
                lowered.push(window.id);
            }
            if attribution.is_sure() {
                watch.attend(window);
            }
            let waited_enough = turn.now() >= *appeared_at.get_or_insert(turn.now()) + TIME_TO_PUBLISH;
            let ready = waited_enough || turn.view(now.reachable(window)).is_ok_and(|view| !view.elements.is_empty());
            (
                Some((attribution, window.clone())),
                if ready { Progress::Holds(QUIET_AFTER_WINDOWS) } else { Progress::Pending },
            )
        })
    }

    fn attribute<'w>(
        &self,
        before: &Inventory,
        now: &'w Inventory,
        launched: &dyn Launched,
        handed_over: bool,
    ) -> Option<(Attribution, &'w Window)> {
        let document = self.app.document.iter().chain(&self.options.args).filter(|argument| !argument.starts_with('-'));
        let names: Vec<_> =
            document.filter_map(|path| Path::new(path).file_stem()?.to_str()).filter(|name| name.len() > 2).collect();
        let names_document = |window: &Window| names.iter().any(|name| contains_any_case(&window.title, name));
        let ordinary = || now.0.iter().filter(|window| is_ordinary(window));
        let opened: Vec<_> = ordinary().filter(|window| before.get(window.id).is_none()).collect();
        let attributed = ordinary().filter_map(|window| {
            let attribution = match before.get(window.id) {
                None if launched.owns(window.pid) => Attribution::Started,
                None if self.is_same_program(window) => Attribution::SameProgram,
                None if names_document(window) => Attribution::Title,
                None if handed_over && opened.len() == 1 => Attribution::Coincidence,
                // A terminal's title may name the document too, because of the command that it runs.
                Some(old) if !old.front && !names_document(old) && names_document(window) => {
                    if self.is_same_program(window) { Attribution::Retitled } else { Attribution::Title }
                }
                _ => return None,
            };
            Some((attribution, window))
        });
        attributed.min_by_key(|(attribution, window)| (*attribution, window.owner.is_some()))
    }
}
