//! Keeps the person's focus, stacking and keyboard theirs while a step runs.

use std::sync::Arc;

use parking_lot::Mutex;
use quiethand_model::{NamedKey, Shield, Waker, WindowKind};

use x11rb::protocol::Event;
use x11rb::protocol::xproto::{ConnectionExt, EventMask, GrabMode, GrabStatus, NotifyMode, StackMode};

use crate::desktop::{self, Desktop, Desktops};
use crate::error::Fallible;
use crate::inventory::{ask_pid, x_windows};
use crate::keys::press_of;
use crate::pin::Pin;

use crate::seat::presence::{self, Pressed};
use crate::seat::xtest;
use crate::synthetic::Synthetic;
use crate::target::Target;
use crate::unfocusable::Unfocusable;
use crate::wait;
use crate::x11::{Listener, X, Xid};

const MANAGER_MS: u64 = 200;
const DEEPEST_MENU: usize = 6;

/// What the person has, and who took it.
#[derive(Default)]
struct Record {
    /// The window that the person last chose.
    theirs: Option<Xid>,
    /// The windows that were above it then.
    above: Vec<Xid>,
    /// Processes whose windows have since taken the focus or come above it.
    takers: Vec<u32>,
    is_grabbed: bool,
    last_press: Pressed,
    /// The processes that the step is aimed at.
    suspects: Vec<u32>,
    pin: Option<Pin>,
    unfocusable: Option<Unfocusable>,
}

/// How things stand at one moment.
struct Sighting {
    front: Option<Xid>,
    /// Another window has the focus, or has come above the person's.
    is_contested: bool,
}

pub struct Guard {
    desktop: Arc<Desktop>,
    record: Arc<Mutex<Record>>,
    has_taken: bool,
    _listeners: Vec<Listener>,
}

impl Guard {
    pub fn raise(desktops: &Desktops, waker: Waker) -> Fallible<Self> {
        let (desktop, record) = (desktops.person.clone(), Arc::new(Mutex::new(Record::default())));
        let mut listeners = Vec::new();
        if let Ok(x) = desktop.x() {
            listeners.push(watch_person(x.another()?, record.clone(), waker.clone())?);
            let mut record = record.lock();
            record.unfocusable = Some(Unfocusable::new(x.clone()));
            record.pin = record.theirs.and_then(|theirs| Pin::new(x, theirs, &record.above));
        }
        if let Some(Ok(x)) = desktops.private().map(|private| private.x()) {
            let ear = x.another()?;
            ear.select(ear.root, EventMask::SUBSTRUCTURE_NOTIFY)?;
            listeners.push(ear.listen(move |_, _| waker.wake())?);
        }
        Ok(Self { desktop, record, has_taken: false, _listeners: listeners })
    }

    fn undo(&mut self, pids: &[u32]) -> Fallible<()> {
        let x = self.desktop.x()?;
        let is_ours = |window| ask_pid(&x, window)().is_some_and(|pid| pids.contains(&pid));
        let mut record = self.record.lock();
        record.suspects = pids.to_vec();
        let Sighting { front, is_contested } = record.observe(&x)?;
        self.has_taken |= record.takers.iter().any(|pid| pids.contains(pid));
        let (theirs, above, is_grabbed) = (record.theirs, record.above.clone(), record.is_grabbed);
        // What opens in the window that the person works in is theirs to see.
        let has_moved_on = !pids.is_empty() && front.is_some_and(|front| Some(front) != theirs && !is_ours(front));
        let works_in_ours = theirs.is_some_and(is_ours);
        if has_moved_on || works_in_ours {
            record.let_go();
        }
        drop(record);
        if works_in_ours || !(is_grabbed || is_contested) {
            return Ok(());
        }
        if is_grabbed {
            self.has_taken |= dismiss_menus(&self.desktop, pids)?;
        }
        let Some(theirs) = theirs.filter(|&theirs| x.is_viewable(theirs).unwrap_or(false)) else { return Ok(()) };
        let has_focus = || Ok(x.front()?.is_some_and(is_ours));
        let has_risen =
            || Ok(stacked_above(&x, theirs).into_iter().any(|other| !above.contains(&other) && is_ours(other)));
        if has_focus()? {
            x.activate(theirs)?;
            wait::until(wait::within_ms(MANAGER_MS), || has_focus().map(|has: bool| !has))?;
        }
        if has_risen()? {
            x.restack(theirs, StackMode::ABOVE)?;
            wait::until(wait::within_ms(MANAGER_MS), || has_risen().map(|has: bool| !has))?;
        }
        Ok(())
    }
}

impl Drop for Guard {
    /// At once: the listener's thread shares the record, and ends a little later.
    fn drop(&mut self) {
        self.record.lock().let_go();
    }
}

impl Shield for Guard {
    fn give_back(&mut self, pids: &[u32]) -> bool {
        // Where the display has gone, there is nothing to give back.
        let _ = self.undo(pids);
        self.has_taken
    }
}

fn stacked_above(x: &X, window: Xid) -> Vec<Xid> {
    x.stacking().into_iter().skip_while(|&other| other != window).skip(1).collect()
}

impl Record {
    fn let_go(&mut self) {
        (self.pin, self.unfocusable) = (None, None);
    }

    fn choose(&mut self, x: &X, window: Option<Xid>) {
        self.let_go();
        self.theirs = window;
        self.above = window.map(|window| stacked_above(x, window)).unwrap_or_default();
    }

    fn observe(&mut self, x: &X) -> Fallible<Sighting> {
        let front = x.front()?;
        let is_known = || self.theirs.is_some_and(|theirs| x.is_viewable(theirs).unwrap_or(false));
        if front.is_some() && front != self.theirs && (self.last_press.could_switch_windows() || !is_known()) {
            self.choose(x, front);
        }
        let Some(theirs) = self.theirs else { return Ok(Sighting { front, is_contested: false }) };
        let risen = stacked_above(x, theirs).into_iter().filter(|other| !self.above.contains(other));
        let takers: Vec<_> = risen.chain(front.filter(|&front| front != theirs)).collect();
        let is_contested = !takers.is_empty();
        let own = if is_contested { ask_pid(x, theirs)() } else { None };
        for pid in takers.into_iter().filter_map(|window| ask_pid(x, window)()) {
            if Some(pid) != own && !self.takers.contains(&pid) {
                self.takers.push(pid);
            }
        }
        Ok(Sighting { front, is_contested })
    }
}

fn watch_person(ear: X, record: Arc<Mutex<Record>>, waker: Waker) -> Fallible<Listener> {
    ear.select(ear.root, EventMask::PROPERTY_CHANGE | EventMask::SUBSTRUCTURE_NOTIFY)?;
    // Without XInput2 the person's choices cannot be told apart, and the rest still works.
    let _ = presence::select_presses(&ear);
    if let Some(focus) = ear.input_focus()? {
        // A keyboard grab shows as a loss of focus. The window may have gone already.
        let _ = ear.select(focus, EventMask::FOCUS_CHANGE);
    }
    record.lock().choose(&ear, ear.front()?);
    let watched = [ear.atoms._NET_ACTIVE_WINDOW, ear.atoms._NET_CLIENT_LIST_STACKING];
    ear.listen(move |x, event| {
        let record = &mut *record.lock();
        if let Some(unfocusable) = &mut record.unfocusable {
            unfocusable.note(x, &event, |pid| record.suspects.contains(&pid));
        }
        match event {
            Event::PropertyNotify(change) if watched.contains(&change.atom) => drop(record.observe(x)),
            Event::FocusOut(change) if change.mode == NotifyMode::GRAB => {
                record.is_grabbed = !record.last_press.could_switch_windows()
            }
            Event::FocusIn(change) if change.mode == NotifyMode::UNGRAB => record.is_grabbed = false,
            Event::MapNotify(_) | Event::UnmapNotify(_) => {}
            other => {
                record.last_press.note(&other);
                // They may be about to bring another window forward.
                if record.last_press.could_switch_windows() {
                    record.let_go();
                }
                return;
            }
        }
        waker.wake();
    })
}

/// Asks with a date that is too old to succeed, which the server checks last.
fn is_keyboard_grabbed(x: &X) -> Fallible<bool> {
    let status = x.connection.grab_keyboard(false, x.root, 1u32, GrabMode::ASYNC, GrabMode::ASYNC)?.reply()?.status;
    x.connection.ungrab_keyboard(x11rb::CURRENT_TIME)?.check()?;
    Ok(status == GrabStatus::ALREADY_GRABBED)
}

/// Closes the open menus of these processes with Escape. Returns whether there were any.
pub fn dismiss_menus(desktop: &Arc<Desktop>, pids: &[u32]) -> Fallible<bool> {
    let x = desktop.x()?;
    for round in 0..DEEPEST_MENU {
        let windows = x_windows(desktop)?;
        let menu = windows.iter().find(|window| window.kind == WindowKind::Popup && pids.contains(&window.pid));
        let Some((menu, Some(id))) = menu.map(|menu| (menu, desktop::xid(menu.id))) else { return Ok(round > 0) };
        let target = Target::on(desktop.clone(), menu, wait::within_ms(MANAGER_MS));
        match Synthetic::attach(&target) {
            Ok(synthetic) => synthetic.press_keys(&[press_of(NamedKey::Escape.into())])?,
            // The menu has the keyboard, so a real key reaches nothing else.
            Err(_) if desktop.is_private || is_keyboard_grabbed(&x)? => xtest::tap(&x, NamedKey::Escape.into())?,
            Err(_) => break,
        }
        if !wait::until(target.deadline, || Ok(!x.is_viewable(id).unwrap_or(false)))? {
            break;
        }
    }
    Ok(true)
}
