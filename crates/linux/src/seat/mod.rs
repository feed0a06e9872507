//! The keyboard, mouse and screen that the person uses.

pub mod indicator;
pub mod presence;
pub mod xtest;

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};
use nix::libc;
use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use quiethand_model::{ErrorKind, Held, NamedKey, RealInput, Result, Seat, Window};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{ConnectionExt, GrabMode, KeyButMask, ModMask};

use self::indicator::Indicator;
use self::presence::Presence;
use self::xtest::Hands;
use crate::desktop::Desktops;
use crate::error::{Fallible, fail, outward, unsupported};
use crate::keys::{Keymap, MODIFIERS, press_of};

pub struct LinuxSeat {
    desktops: Arc<Desktops>,
    presence: Mutex<Option<Presence>>,
    indicator: Indicator,
}

impl LinuxSeat {
    pub fn new(desktops: Arc<Desktops>) -> Self {
        Self { desktops, presence: Mutex::default(), indicator: Indicator::default() }
    }

    fn presence(&self) -> Fallible<MappedMutexGuard<'_, Presence>> {
        let mut slot = self.presence.lock();
        let watching = slot.take().filter(Presence::is_alive);
        let presence = watching.map_or_else(|| Presence::watch(&*self.desktops.person.x()?), Ok)?;
        Ok(MutexGuard::map(slot, |slot| slot.insert(presence)))
    }
}

impl Seat for LinuxSeat {
    fn idle_time(&self) -> Result<Duration> {
        outward(|| {
            // With no display there is nobody to disturb.
            if !self.desktops.person.has_display() {
                return Ok(Duration::MAX);
            }
            // What the person holds down sends no more events, and would alter all of ours.
            let x = self.desktops.person.x()?;
            let (down, idle) = (x.connection.query_pointer(x.root)?.reply()?.mask, self.presence()?.idle_time());
            let keys = MODIFIERS.iter().fold(KeyButMask::default(), |mask, &(.., bit)| mask | bit);
            let is_held = down.intersects(keys | KeyButMask::BUTTON1 | KeyButMask::BUTTON2 | KeyButMask::BUTTON3);
            Ok(if is_held { Duration::ZERO } else { idle })
        })
    }

    fn real_input(&self, window: &Window) -> Result<Box<dyn RealInput>> {
        outward(|| {
            if self.desktops.person.is_wayland() && !window.private {
                return unsupported(
                    "on Wayland we cannot see the person's input, so we send none; `launch` with `private`",
                );
            }
            let ledger = if window.private { None } else { Some(self.presence()?.ledger.clone()) };
            Ok(Box::new(Hands::new(self.desktops.of(window.id)?, ledger)?) as _)
        })
    }

    /// An open-file lock: it conflicts with other programs' `F_SETLK`, and also between our threads.
    fn try_lock_byte(&self, file: &File, offset: u64) -> Result<bool> {
        let byte = libc::flock {
            l_type: libc::F_WRLCK as _,
            l_whence: libc::SEEK_SET as _,
            l_start: offset as _,
            l_len: 1,
            l_pid: 0,
        };
        outward(|| match fcntl(file, FcntlArg::F_OFD_SETLK(&byte)) {
            Err(Errno::EAGAIN | Errno::EACCES) => Ok(false),
            outcome => Ok(outcome.map(|_| true)?),
        })
    }

    fn await_change(&self, folder: &Path, still_waits: &dyn Fn() -> bool) -> Result<()> {
        outward(|| {
            let watch = Inotify::init(InitFlags::IN_CLOEXEC)?;
            let arrivals = AddWatchFlags::IN_CREATE | AddWatchFlags::IN_MOVED_TO;
            watch.add_watch(
                folder,
                arrivals | AddWatchFlags::IN_MODIFY | AddWatchFlags::IN_ATTRIB | AddWatchFlags::IN_MOVE_SELF,
            )?;
            Ok(still_waits().then(|| watch.read_events()).transpose().map(drop)?)
        })
    }

    fn hold_hotkey(&self, on_press: Box<dyn Fn() + Send>) -> Result<Held> {
        outward(|| {
            let ear = self.desktops.person.x()?.another()?;
            let Some(escape) = Keymap::read(&ear)?.code(press_of(NamedKey::Escape.into()).0) else {
                return fail(ErrorKind::Unavailable, "the keyboard has no Escape key; use `quiethand stop`");
            };
            // A grab is for exact modifiers, so also for Caps Lock and Num Lock.
            for locks in [ModMask::default(), ModMask::LOCK, ModMask::M2, ModMask::LOCK | ModMask::M2] {
                let held = ModMask::CONTROL | ModMask::M1 | ModMask::SHIFT | locks;
                ear.connection.grab_key(false, ear.root, held, escape, GrabMode::ASYNC, GrabMode::ASYNC)?.check()?;
            }
            let listener = ear.listen(move |_, event| {
                if matches!(event, Event::KeyPress(key) if key.detail == escape) {
                    on_press();
                }
            })?;
            Ok(Box::new(listener) as _)
        })
    }

    fn indicate(&self, window: &Window, linger: Duration) {
        self.indicator.show(self.desktops.person.clone(), window.bounds.center(), linger);
    }
}
