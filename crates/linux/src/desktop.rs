//! The person's desktop and the private one: a display and its buses, each connected on first use
//! and again after it has gone.

use std::collections::HashMap;
use std::env;
use std::sync::Arc;

use parking_lot::Mutex;
use quiethand_home::Home;
use quiethand_model::{Deadline, ErrorKind, Window, WindowId};
use x11rb::connection::RequestConnection;
use zbus::Address;

use crate::atspi::{self, Application};
use crate::dbus::{Object, Peer, Pool, Route};
use crate::error::{Fallible, fail, gone};
use crate::launch::private;
use crate::x11::{Server, X, Xid};

pub type AccessibleWindow = (Arc<Application>, Object);

/// The bits of a [`WindowId`] above an X id say where the window is.
const PRIVATE_BIT: u64 = 1 << 32;
const WAYLAND_BIT: u64 = 1 << 33;

pub const NO_DISPLAY: &str = "there is no display (DISPLAY is not set for this program); pass DISPLAY, XAUTHORITY and \
    DBUS_SESSION_BUS_ADDRESS to it, or use `launch` with `private`";

pub struct Desktop {
    pub is_private: bool,
    server: Option<Server>,
    session_address: Option<Address>,
    x: Reconnecting<X>,
    session: Reconnecting<Pool>,
    accessibility: Reconnecting<atspi::Bus>,
    /// The accessible window of each window that has been matched to one, by its id and its process.
    pub frames: Mutex<HashMap<(WindowId, u32), AccessibleWindow>>,
    /// As last listed, to stand in while their application is busy.
    pub wayland_windows: Mutex<Vec<Window>>,
}

struct Reconnecting<T>(Mutex<Option<Arc<T>>>);

impl<T> Reconnecting<T> {
    const fn new() -> Self {
        Self(Mutex::new(None))
    }

    fn get(&self, is_alive: impl Fn(&T) -> bool, connect: impl FnOnce() -> Fallible<T>) -> Fallible<Arc<T>> {
        let mut slot = self.0.lock();
        let connected = slot.take().filter(|old| is_alive(old)).map_or_else(|| connect().map(Arc::new), Ok)?;
        Ok(slot.insert(connected).clone())
    }
}

impl Desktop {
    pub fn new(server: Option<Server>, session_address: Option<Address>, is_private: bool) -> Self {
        let (x, session, accessibility) = (Reconnecting::new(), Reconnecting::new(), Reconnecting::new());
        Self {
            is_private,
            server,
            session_address,
            x,
            session,
            accessibility,
            frames: Mutex::default(),
            wayland_windows: Mutex::default(),
        }
    }

    pub fn of_person() -> Self {
        Self::new(variable("DISPLAY").map(|display| Server { display, cookie: None }), Address::session().ok(), false)
    }

    /// A client may pass on DISPLAY alone, so the X server is asked too.
    pub fn is_wayland(&self) -> bool {
        let is_xwayland = |x: Arc<X>| matches!(x.connection.extension_information("XWAYLAND"), Ok(Some(_)));
        variable("WAYLAND_DISPLAY").is_some() || self.x().is_ok_and(is_xwayland)
    }

    pub fn has_display(&self) -> bool {
        self.server.is_some()
    }

    pub fn x(&self) -> Fallible<Arc<X>> {
        let Some(server) = &self.server else { return fail(ErrorKind::Unavailable, NO_DISPLAY) };
        self.x.get(X::is_alive, || server.connect())
    }

    pub fn session(&self, deadline: Deadline) -> Fallible<Arc<Pool>> {
        let Some(address) = &self.session_address else {
            return fail(ErrorKind::Unavailable, "there is no session bus; set DBUS_SESSION_BUS_ADDRESS");
        };
        self.session.get(Pool::is_alive, || Pool::connect(address.clone(), Route::Bus, deadline))
    }

    /// Looks where toolkits look, in their order. The last way starts the bus if it is not running.
    pub fn accessibility(&self, deadline: Deadline) -> Fallible<Arc<atspi::Bus>> {
        let connect = |address: String| atspi::Bus::connect(&address, deadline).ok();
        let from_environment = || env::var("AT_SPI_BUS_ADDRESS").ok().filter(|_| !self.is_private);
        let from_display = || self.x().ok().and_then(|x| x.property(x.root, x.atoms.AT_SPI_BUS).text());
        let from_session = || {
            let call = Object::new("org.a11y.Bus", "/org/a11y/bus").call("org.a11y.Bus", "GetAddress", &());
            self.session(deadline).ok()?.until(deadline).ask(call).ok()?
        };
        let find = || {
            self.frames.lock().clear();
            let sources: [&dyn Fn() -> Option<String>; 3] = [&from_environment, &from_display, &from_session];
            let advice = "there is no accessibility bus; install at-spi2-core and pass on DBUS_SESSION_BUS_ADDRESS";
            sources
                .iter()
                .find_map(|source| connect(source()?))
                .map_or_else(|| fail(ErrorKind::Unavailable, advice), Ok)
        };
        self.accessibility.get(|bus| bus.pool.is_alive(), find)
    }

    pub fn window_id(&self, window: Xid) -> WindowId {
        WindowId(u64::from(window) | if self.is_private { PRIVATE_BIT } else { 0 })
    }
}

pub fn wayland_window_id(hash: u32) -> WindowId {
    WindowId(u64::from(hash) | WAYLAND_BIT)
}

/// `None` for a Wayland window.
pub fn xid(id: WindowId) -> Option<Xid> {
    (id.0 & WAYLAND_BIT == 0).then_some(id.0 as Xid)
}

pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

pub struct Desktops {
    pub home: Home,
    pub person: Arc<Desktop>,
    private: Mutex<Option<Arc<Desktop>>>,
}

impl Desktops {
    pub fn new(home: Home) -> Self {
        Self { home, person: Arc::new(Desktop::of_person()), private: Mutex::default() }
    }

    /// The private desktop, if one is running.
    pub fn private(&self) -> Option<Arc<Desktop>> {
        let mut slot = self.private.lock();
        let connected = slot.take().filter(|desktop| desktop.x.0.lock().as_ref().is_some_and(|x| x.is_alive()));
        *slot = connected.or_else(|| private::find(&self.home).map(|(desktop, _)| Arc::new(desktop)));
        slot.clone()
    }

    /// The private display ends with its last client, so we must not be one while it is empty.
    pub fn release_private(&self) {
        self.private.lock().take();
    }

    pub fn of(&self, id: WindowId) -> Fallible<Arc<Desktop>> {
        if id.0 & PRIVATE_BIT == 0 { Ok(self.person.clone()) } else { self.private().ok_or_else(gone) }
    }

    /// The person's display or, where there is none, the private one.
    pub fn main_display(&self) -> Fallible<Arc<X>> {
        let stand_in = if self.person.has_display() { None } else { self.private() };
        stand_in.as_ref().unwrap_or(&self.person).x()
    }
}
