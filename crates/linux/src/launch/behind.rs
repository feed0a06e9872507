//! Asks the window manager to open a launch's windows behind the person's.
//!
//! Managers keep a new window back when the person has used theirs since the launch began. So the
//! launch is announced with a date in the past, and the person's window is marked as just used.

use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use parking_lot::Mutex;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};

use super::Family;
use crate::error::Fallible;
use crate::inventory::ask_pid;
use crate::unfocusable::Unfocusable;
use crate::x11::{Listener, X};

const BACKDATING_MS: u32 = 60_000;
/// Openbox heeds a use only for a second.
const MARKING_PAUSE: Duration = Duration::from_millis(250);

pub struct Usher {
    ear: X,
    id: String,
    date: u32,
}

/// Ends the announcement when dropped.
pub struct Attending {
    _listener: Listener,
    _running: mpsc::Sender<()>,
    _unfocusable: Arc<Mutex<Unfocusable>>,
}

impl Usher {
    pub fn prepare(x: &X, command: &mut Command, token: &str) -> Fallible<Self> {
        let ear = x.another()?;
        let date = ear.now()?.saturating_sub(BACKDATING_MS).max(1);
        let id = format!("quiethand-{token}_TIME{date}");
        command.env("DESKTOP_STARTUP_ID", &id);
        ear.select(ear.root, EventMask::SUBSTRUCTURE_NOTIFY)?;
        announce(&ear, &format!("new: ID={id} NAME=quiethand SCREEN=0"))?;
        Ok(Self { ear, id, date })
    }

    pub fn attend(self, family: Family) -> Fallible<Attending> {
        let Self { ear, id, date } = self;
        let (clock, own_id, (running, ended)) = (ear.another()?, id.clone(), mpsc::channel());
        std::thread::spawn(move || {
            // The person's window may close at any time.
            while (mark_as_used(&clock).is_ok() || clock.is_alive())
                && ended.recv_timeout(MARKING_PAUSE) == Err(RecvTimeoutError::Timeout)
            {}
            let _ = announce(&clock, &format!("remove: ID={own_id}"));
        });
        let unfocusable = Arc::new(Mutex::new(Unfocusable::new(ear.another()?.into())));
        let shared = Arc::downgrade(&unfocusable);
        let listener = ear.listen(move |x, event| {
            shared.upgrade().inspect(|unfocusable| unfocusable.lock().note(x, &event, |pid| family.owns(pid)));
            if let Event::CreateNotify(created) = event
                && !created.override_redirect
                && ask_pid(x, created.window)().is_some_and(|pid| family.owns(pid))
            {
                // For toolkits that do not pass the id on. They make and drop many windows as they start.
                let _ = x.set_text(created.window, x.atoms._NET_STARTUP_ID, id.as_bytes());
                let _ = x.set_numbers(created.window, x.atoms._NET_WM_USER_TIME, &[date]);
            }
        })?;
        Ok(Attending { _listener: listener, _running: running, _unfocusable: unfocusable })
    }
}

fn mark_as_used(x: &X) -> Fallible<()> {
    let Some(front) = x.front()? else { return Ok(()) };
    let now = x.now()?;
    let stand_in = x.property(front, x.atoms._NET_WM_USER_TIME_WINDOW).number();
    stand_in.into_iter().chain([front]).try_for_each(|window| x.set_numbers(window, x.atoms._NET_WM_USER_TIME, &[now]))
}

/// The startup-notification protocol: a text, in messages of twenty bytes.
fn announce(x: &X, text: &str) -> Fallible<()> {
    let sender = x.mailbox()?;
    for (index, part) in format!("{text}\0").as_bytes().chunks(20).enumerate() {
        let kind = if index == 0 { x.atoms._NET_STARTUP_INFO_BEGIN } else { x.atoms._NET_STARTUP_INFO };
        let data: [u8; 20] = std::array::from_fn(|offset| part.get(offset).copied().unwrap_or(0));
        x.connection.send_event(
            false,
            x.root,
            EventMask::PROPERTY_CHANGE,
            ClientMessageEvent::new(8, sender, kind, data),
        )?;
    }
    x.sync()
}
