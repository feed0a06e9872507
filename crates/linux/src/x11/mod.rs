//! Connections to an X server.

mod socket;
mod windows;

use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use nix::poll::PollFlags;
use quiethand_model::{Deadline, ErrorKind, Point};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt, CreateWindowAux, EventMask,
    GetPropertyReply, PropMode, WindowClass,
};
use x11rb::reexports::x11rb_protocol::{parse_display::parse_display, xauth};
use x11rb::rust_connection::{DefaultStream, RustConnection};
use x11rb::wrapper::{ConnectionExt as _, GrabServer};

pub use self::socket::Socket;
use crate::error::{Fallible, fail, not_responding};
use crate::wait::{self, Hangup};

pub type Xid = u32;
pub const COOKIE_PROTOCOL: &[u8] = b"MIT-MAGIC-COOKIE-1";
/// In units of four bytes.
const LONGEST_PROPERTY: u32 = 4096;

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        AT_SPI_BUS,
        CLIPBOARD,
        INCR,
        TARGETS,
        UTF8_STRING,
        WM_CHANGE_STATE,
        WM_DELETE_WINDOW,
        WM_PROTOCOLS,
        WM_TAKE_FOCUS,
        _GTK_FRAME_EXTENTS,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST_STACKING,
        _NET_CURRENT_DESKTOP,
        _NET_MOVERESIZE_WINDOW,
        _NET_RESTACK_WINDOW,
        _NET_STARTUP_ID,
        _NET_STARTUP_INFO,
        _NET_STARTUP_INFO_BEGIN,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_DESKTOP,
        _NET_WM_NAME,
        _NET_WM_PID,
        _NET_WM_PING,
        _NET_WM_STATE,
        _NET_WM_STATE_ABOVE,
        _NET_WM_STATE_BELOW,
        _NET_WM_STATE_FULLSCREEN,
        _NET_WM_STATE_HIDDEN,
        _NET_WM_STATE_MAXIMIZED_HORZ,
        _NET_WM_STATE_MAXIMIZED_VERT,
        _NET_WM_STATE_MODAL,
        _NET_WM_STATE_SKIP_PAGER,
        _NET_WM_STATE_SKIP_TASKBAR,
        _NET_WM_USER_TIME,
        _NET_WM_USER_TIME_WINDOW,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_COMBO,
        _NET_WM_WINDOW_TYPE_DESKTOP,
        _NET_WM_WINDOW_TYPE_DIALOG,
        _NET_WM_WINDOW_TYPE_DOCK,
        _NET_WM_WINDOW_TYPE_DROPDOWN_MENU,
        _NET_WM_WINDOW_TYPE_MENU,
        _NET_WM_WINDOW_TYPE_NORMAL,
        _NET_WM_WINDOW_TYPE_POPUP_MENU,
        _QUIETHAND,
        _QUIETHAND_CLICK,
        _QUIETHAND_HANDS,
        _QUIETHAND_KEYS,
        _QUIETHAND_MARK,
        _QUIETHAND_PIN,
        _QUIETHAND_REPAINT,
        _QUIETHAND_UNFOCUSABLE,
        PLAIN_TEXT: b"text/plain;charset=utf-8",
        PASSWORD_HINT: b"x-kde-passwordManagerHint",
    }
}

/// How to reach a server.
#[derive(Clone, Debug, PartialEq)]
pub struct Server {
    pub display: String,
    /// Without one, the person's Xauthority file is read.
    pub cookie: Option<Vec<u8>>,
}

/// One connection. Whatever it selected, grabbed or created ends with it.
pub struct X {
    pub connection: RustConnection<Socket>,
    pub server: Server,
    pub atoms: Atoms,
    pub root: Xid,
    /// The window manager's own window when last seen. Only a guess at what to ask about.
    manager: AtomicU32,
}

impl Server {
    pub fn connect(&self) -> Fallible<X> {
        let (connection, screen) = self.handshake()?;
        let atoms = Atoms::new(&connection)?.reply()?;
        let root = connection.setup().roots[screen].root;
        Ok(X { root, connection, server: self.clone(), atoms, manager: AtomicU32::default() })
    }

    fn handshake(&self) -> Fallible<(RustConnection<Socket>, usize)> {
        let display = parse_display(Some(&self.display)).map_err(x11rb::errors::ConnectError::from)?;
        // Ours is a local socket; TCP on the same number would be someone else's.
        let mut addresses = display.connect_instruction().take(if self.cookie.is_some() { 1 } else { usize::MAX });
        let Some((stream, (family, peer))) = addresses.find_map(|address| DefaultStream::connect(&address).ok()) else {
            return fail(ErrorKind::Unavailable, format!("no X server answers on display {:?}", self.display));
        };
        let (protocol, secret) = match &self.cookie {
            Some(cookie) => (COOKIE_PROTOCOL.to_vec(), cookie.clone()),
            None => xauth::get_auth(family, &peer, display.display).ok().flatten().unwrap_or_default(),
        };
        let screen = display.screen.into();
        Ok((RustConnection::connect_to_stream_with_auth_info(Socket::new(stream), screen, protocol, secret)?, screen))
    }
}

impl X {
    /// A second connection, for events that the shared one must not collect.
    pub fn another(&self) -> Fallible<Self> {
        Ok(Self {
            connection: self.server.handshake()?.0,
            server: self.server.clone(),
            atoms: self.atoms,
            root: self.root,
            manager: self.last_manager().into(),
        })
    }

    /// A lock among all our processes on this display, held for as long as the returned connection.
    pub fn exclusive(&self, name: Atom, deadline: Deadline) -> Fallible<Self> {
        let holder = self.another()?;
        let mailbox = holder.mailbox()?;
        let take = || {
            let _alone = GrabServer::grab(&holder.connection)?;
            let is_free = holder.is_free(name)?;
            if is_free {
                holder.connection.set_selection_owner(mailbox, name, x11rb::CURRENT_TIME)?;
            }
            Ok(is_free)
        };
        if wait::until(deadline, || take().and_then(|taken| holder.sync().map(|()| taken)))? {
            Ok(holder)
        } else {
            Err(not_responding())
        }
    }

    pub fn is_free(&self, lock: Atom) -> Fallible<bool> {
        Ok(self.connection.get_selection_owner(lock)?.reply()?.owner == x11rb::NONE)
    }

    /// Also discards the events that every client gets.
    pub fn is_alive(&self) -> bool {
        loop {
            match self.connection.poll_for_event() {
                Ok(Some(_)) => {}
                quiet => return quiet.is_ok() && !self.connection.stream().has_timed_out(),
            }
        }
    }

    /// Returns once the server has done everything asked so far.
    pub fn sync(&self) -> Fallible<()> {
        Ok(self.connection.sync()?)
    }

    /// Asks at once, and waits only when the result is called, so that requests pipeline.
    pub fn ask_property(&self, window: Xid, name: impl Into<Atom>) -> impl FnOnce() -> Property {
        let cookie = self.connection.get_property(false, window, name, AtomEnum::ANY, 0, LONGEST_PROPERTY);
        move || Property(cookie.ok().and_then(|cookie| cookie.reply().ok()))
    }

    pub fn property(&self, window: Xid, name: impl Into<Atom>) -> Property {
        self.ask_property(window, name)()
    }

    pub fn set_numbers(&self, window: Xid, name: Atom, numbers: &[u32]) -> Fallible<()> {
        Ok(self.connection.change_property32(PropMode::REPLACE, window, name, AtomEnum::CARDINAL, numbers)?.check()?)
    }

    pub fn set_text(&self, window: Xid, name: Atom, text: &[u8]) -> Fallible<()> {
        Ok(self.connection.change_property8(PropMode::REPLACE, window, name, self.atoms.UTF8_STRING, text)?.check()?)
    }

    pub fn select(&self, window: Xid, events: EventMask) -> Fallible<()> {
        let attributes = ChangeWindowAttributesAux::new().event_mask(events);
        Ok(self.connection.change_window_attributes(window, &attributes)?.check()?)
    }

    /// To the program that made the window, whatever events it selected.
    pub fn send_to_owner(&self, window: Xid, event: impl Into<[u8; 32]>) -> Fallible<()> {
        self.connection.send_event(false, window, EventMask::NO_EVENT, event)?.ignore_error();
        Ok(())
    }

    pub fn ask_window_manager(&self, window: Xid, request: Atom, data: [u32; 5]) -> Fallible<()> {
        let listeners = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        let message = ClientMessageEvent::new(32, window, request, data);
        Ok(self.connection.send_event(false, self.root, listeners, message)?.check()?)
    }

    /// An invisible window that hears of changes to its properties.
    pub fn mailbox(&self) -> Fallible<Xid> {
        let window = self.connection.generate_id()?;
        let options = CreateWindowAux::new().override_redirect(1).event_mask(EventMask::PROPERTY_CHANGE);
        self.connection.create_window(0, window, self.root, -1, -1, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &options)?;
        Ok(window)
    }

    /// The server's clock. Only for a connection of one's own, as it consumes events.
    pub fn now(&self) -> Fallible<u32> {
        let mailbox = self.mailbox()?;
        self.set_text(mailbox, self.atoms._QUIETHAND, b"")?;
        let time = self.await_event(wait::within_ms(1000), |event| match event {
            Event::PropertyNotify(change) if change.window == mailbox => Some(change.time),
            _ => None,
        })?;
        self.connection.destroy_window(mailbox)?;
        time.ok_or_else(not_responding)
    }

    pub fn pointer(&self) -> Fallible<Point> {
        let pointer = self.connection.query_pointer(self.root)?.reply()?;
        Ok(Point { x: pointer.root_x.into(), y: pointer.root_y.into() })
    }

    /// The first event that `wanted` accepts, if one comes in time.
    pub fn await_event<T>(
        &self,
        deadline: Deadline,
        mut wanted: impl FnMut(Event) -> Option<T>,
    ) -> Fallible<Option<T>> {
        self.connection.flush()?;
        loop {
            while let Some(event) = self.connection.poll_for_event()? {
                if let Some(found) = wanted(event) {
                    return Ok(Some(found));
                }
            }
            if deadline.has_passed() {
                return Ok(None);
            }
            wait::ready(self.connection.stream().as_fd(), PollFlags::POLLIN, Some(deadline))?;
        }
    }

    /// Hands every event to `handle` until the connection closes.
    pub fn serve(&self, mut handle: impl FnMut(Event)) {
        let mut turn = || -> Fallible<()> {
            self.connection.flush()?;
            match self.connection.poll_for_event()? {
                Some(event) => handle(event),
                None => drop(wait::ready(self.connection.stream().as_fd(), PollFlags::POLLIN, None)?),
            }
            Ok(())
        };
        while turn().is_ok() {}
    }

    /// Serves events on a thread, until the result is dropped or the server goes.
    pub fn listen(self, mut handle: impl FnMut(&X, Event) + Send + 'static) -> Fallible<Listener> {
        let hangup = Hangup::of(self.connection.stream().as_fd())?;
        let running = Arc::new(());
        let alive = running.clone();
        std::thread::Builder::new().name("x11-events".into()).spawn(move || {
            self.serve(|event| handle(&self, event));
            drop(alive);
        })?;
        Ok(Listener { _hangup: hangup, running })
    }
}

pub struct Listener {
    _hangup: Hangup,
    running: Arc<()>,
}

impl Listener {
    pub fn is_alive(&self) -> bool {
        Arc::strong_count(&self.running) > 1
    }
}

/// Empty if the window has none, or has gone.
pub struct Property(Option<GetPropertyReply>);

impl Property {
    pub fn numbers(&self) -> Vec<u32> {
        self.0.iter().filter_map(GetPropertyReply::value32).flatten().collect()
    }

    pub fn number(&self) -> Option<u32> {
        self.0.as_ref()?.value32()?.next()
    }

    pub fn text(&self) -> Option<String> {
        self.0.as_ref().filter(|reply| reply.format == 8).map(|reply| decode_text(reply.type_, &reply.value))
    }
}

/// The type `STRING` is Latin-1.
pub fn decode_text(kind: Atom, bytes: &[u8]) -> String {
    if kind == Atom::from(AtomEnum::STRING) {
        bytes.iter().copied().map(char::from).collect()
    } else {
        String::from_utf8_lossy(bytes).into_owned()
    }
}
