//! The accessibility bus, and the applications on it.

mod calls;
pub mod sending;
mod vocabulary;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use quiethand_model::{Deadline, ErrorKind};

pub use self::calls::{Cached, Coordinates};
pub use self::vocabulary::{Interfaces, NativeRole, State};
use crate::dbus::{Batch, Object, Peer, Pool, Route, daemon_call};
use crate::error::Fallible;
use crate::process::Process;

pub const REGISTRY: &str = "org.a11y.atspi.Registry";
const ROOT: &str = "/org/a11y/atspi/accessible/root";

pub struct Bus {
    pub pool: Arc<Pool>,
    /// By bus name, which a bus never gives out twice.
    connected: Mutex<HashMap<String, Arc<Application>>>,
}

/// An application as the registry lists it.
pub struct Registered {
    pub root: Object,
    pub pid: u32,
}

pub struct Application {
    pub root: Object,
    pub bus: Arc<Pool>,
    /// GTK 2 and 3 also listen on a socket of their own, which saves the trip through the bus.
    direct: Option<Pool>,
    /// It has such a socket, but in a sandbox. A dialog that a call opens would block the bus.
    pub is_sandboxed: bool,
    /// Whether its toolkit knows the property `AccessibleId`.
    pub has_ids: OnceLock<bool>,
    pub cache_price: Mutex<CachePrice>,
}

/// What is known of the cost of asking an application for all its objects at once.
#[derive(Default)]
pub struct CachePrice {
    /// As last seen.
    pub objects: Option<usize>,
    pub walks: usize,
}

impl CachePrice {
    /// One object read by its own calls costs as much as this many in the cache.
    const SAVING: usize = 8;
    const LIKELY_OBJECTS: usize = 1_200;
    /// A server that keeps reading an application finds out what its cache costs.
    const WALKS_BEFORE_ASKING: usize = 2;

    /// For a walk that has come upon so many objects.
    pub fn is_worth_it(&self, found: usize) -> bool {
        let guess = if self.walks > Self::WALKS_BEFORE_ASKING { 0 } else { Self::LIKELY_OBJECTS };
        found * Self::SAVING >= self.objects.unwrap_or(guess)
    }
}

impl Bus {
    pub fn connect(address: &str, deadline: Deadline) -> Fallible<Self> {
        let pool = Arc::new(Pool::connect(address.parse()?, Route::Bus, deadline)?);
        Ok(Self { pool, connected: Mutex::default() })
    }

    /// Asks only the registry and the bus, so it waits for no application.
    pub fn registered(&self, deadline: Deadline) -> Fallible<Vec<Registered>> {
        let bus = self.pool.until(deadline);
        let roots = bus.ask(Object::new(REGISTRY, ROOT).children())?.unwrap_or_default();
        self.connected.lock().retain(|owner, _| roots.iter().any(|root| root.owner == *owner));
        let pids = bus.ask_all(roots.iter().map(|root| daemon_call("GetConnectionUnixProcessID", &root.owner)))?;
        Ok(roots.into_iter().zip(pids).filter_map(|(root, pid)| Some(Registered { root, pid: pid? })).collect())
    }

    /// Those that may own the windows of `pid`. A sandboxed one is known only by its bus proxy.
    pub fn applications_of(&self, pid: u32, deadline: Deadline) -> Fallible<Vec<Arc<Application>>> {
        let (own, others): (Vec<_>, Vec<_>) = self.registered(deadline)?.into_iter().partition(|app| app.pid == pid);
        let sandbox = own.is_empty().then(|| Process::sandbox(pid)).flatten();
        let proxied = others.into_iter().filter(|app| sandbox.is_some() && Process::sandbox(app.pid) == sandbox);
        own.into_iter().chain(proxied).map(|app| self.application(app.root, deadline)).collect()
    }

    pub fn application(&self, root: Object, deadline: Deadline) -> Fallible<Arc<Application>> {
        if let Some(known) = self.connected.lock().get(&root.owner) {
            return Ok(known.clone());
        }
        let address = self.pool.until(deadline).ask(root.direct_address())?.and_then(|address| address.parse().ok());
        let has_socket = address.is_some();
        let direct = match address.map(|address| Pool::connect(address, Route::Direct, deadline)) {
            Some(Err(fault)) if fault.is(ErrorKind::NotResponding) => return Err(fault),
            direct => direct.and_then(Result::ok),
        };
        let application = Arc::new(Application {
            root,
            bus: self.pool.clone(),
            is_sandboxed: has_socket && direct.is_none(),
            direct,
            has_ids: OnceLock::new(),
            cache_price: Mutex::default(),
        });
        self.connected.lock().insert(application.root.owner.clone(), application.clone());
        Ok(application)
    }
}

impl Application {
    /// Embedded parts, such as a web view, belong to other processes and are only on the bus.
    pub fn pool_for(&self, batch: &Batch) -> &Pool {
        self.direct.as_ref().filter(|_| batch.is_all_for(&self.root.owner)).unwrap_or(&self.bus)
    }
}
