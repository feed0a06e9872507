//! One WebSocket to a browser, shared by every thread. A reader thread files the answers and events.

use std::collections::HashMap;
use std::fmt::Display;
use std::io;
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use quiethand_model::{Deadline, Error, ErrorKind, Held, Result, Waker};
use serde::Deserialize;
use serde_json::{Value, json};
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

use crate::targets::{Event, Targets};

/// Above the longest value that is read, with every character escaped.
const LARGEST_MESSAGE: usize = 256 << 20;
const TIME_TO_WRITE: Duration = Duration::from_secs(5);
/// An unused link closes, which ends the focus that it emulated.
const IDLE_TIME: Duration = Duration::from_secs(60);

pub struct Link {
    writer: Mutex<WebSocket<TcpStream>>,
    inbox: Arc<Inbox>,
}

#[derive(Default)]
struct Inbox {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
pub struct State {
    pub targets: Targets,
    /// The frames that will answer a call when they next change, by that call.
    watched: HashMap<u64, String>,
    /// A slot for each call that someone still waits for.
    answers: HashMap<u64, Option<Result<Value>>>,
    wakers: Vec<Weak<Waker>>,
    calls: u64,
    idle_from: Option<Deadline>,
    is_closed: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Incoming {
    id: Option<u64>,
    result: Value,
    error: Option<Value>,
    method: String,
    params: Value,
    session_id: String,
}

/// A call that has been sent. Dropping it only discards the answer.
pub struct Pending<'a> {
    link: &'a Link,
    id: u64,
}

pub fn broken(cause: impl Display) -> Error {
    ErrorKind::System.because(format!("DevTools failed: {:?}; look again", cause.to_string()))
}

impl Link {
    pub fn open(stream: TcpStream, url: &str) -> Result<Self> {
        let config = WebSocketConfig::default().max_message_size(Some(LARGEST_MESSAGE)).max_frame_size(None);
        let (reader, _) = tungstenite::client::client_with_config(url, stream, Some(config)).map_err(broken)?;
        // Windows gives each handle of a socket its own timeouts.
        reader.get_ref().set_read_timeout(Some(IDLE_TIME)).map_err(broken)?;
        let stream = reader.get_ref().try_clone().map_err(broken)?;
        stream.set_write_timeout(Some(TIME_TO_WRITE)).and_then(|()| stream.set_nodelay(true)).map_err(broken)?;
        let inbox = Arc::<Inbox>::default();
        let filled = inbox.clone();
        std::thread::Builder::new().name("devtools".into()).spawn(move || filled.fill(reader)).map_err(broken)?;
        Ok(Self { writer: Mutex::new(WebSocket::from_raw_socket(stream, Role::Client, None)), inbox })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.inbox.state.lock()
    }

    pub fn is_open(&self) -> bool {
        !self.state().is_closed
    }

    pub fn is_watching(&self, frame: &str) -> bool {
        self.state().watched.values().any(|watched| watched == frame)
    }

    /// To the browser itself if there is no session.
    pub fn send(&self, session: Option<&str>, method: &str, params: Value) -> Result<Pending<'_>> {
        let mut state = self.state();
        state.calls += 1;
        state.idle_from = Some(Deadline::after(IDLE_TIME));
        let id = state.calls;
        state.answers.insert(id, None);
        drop(state);
        let pending = Pending { link: self, id };
        let mut message = json!({ "id": id, "method": method, "params": params });
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        self.writer.lock().send(Message::text(message.to_string())).map_err(broken)?;
        Ok(pending)
    }

    /// Waits until `take` finds something in what the browser has sent.
    pub fn wait<T>(&self, deadline: Deadline, mut take: impl FnMut(&mut State) -> Option<Result<T>>) -> Result<T> {
        let mut state = self.state();
        loop {
            if let Some(taken) = take(&mut state) {
                return taken;
            }
            if state.is_closed {
                return Err(ErrorKind::Gone.because("the application has closed its DevTools connection"));
            }
            if deadline.has_passed() {
                return Err(ErrorKind::NotResponding.because("the page is not responding; try again later"));
            }
            self.inbox.changed.wait_until(&mut state, deadline.0);
        }
    }

    pub fn subscribe(&self, waker: Waker) -> Held {
        let waker = Arc::new(waker);
        let mut state = self.state();
        state.wakers.retain(|waker| waker.strong_count() > 0);
        state.wakers.push(Arc::downgrade(&waker));
        Box::new(waker)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let _ = self.writer.get_mut().get_ref().shutdown(Shutdown::Both);
    }
}

impl Pending<'_> {
    /// Gives up once the `page` session can no longer answer.
    pub fn answer(&self, page: Option<&str>, deadline: Deadline) -> Result<Value> {
        self.link.wait(deadline, |state| {
            let answer = state.answers.get_mut(&self.id)?.take();
            answer.or_else(|| state.targets.get(page?)?.silence(deadline).map(Err))
        })
    }

    /// Its answer will wake the subscribers.
    pub fn watch_for(self, frame: &str) {
        let mut state = self.link.state();
        match state.answers.remove(&self.id) {
            Some(None) => drop(state.watched.insert(self.id, frame.to_owned())),
            _ => state.wake(),
        }
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.link.state().answers.remove(&self.id);
    }
}

impl Inbox {
    fn fill(&self, mut reader: WebSocket<TcpStream>) {
        while !self.state.lock().is_idle() {
            match reader.read() {
                Ok(message) => {
                    let Ok(incoming) = serde_json::from_slice(&message.into_data()) else { continue };
                    self.state.lock().file(incoming);
                    self.changed.notify_all();
                }
                Err(tungstenite::Error::Io(error)) if is_timeout(&error) => {}
                Err(_) => break,
            }
        }
        self.state.lock().is_closed = true;
        self.changed.notify_all();
        let _ = reader.get_ref().shutdown(Shutdown::Both);
    }
}

pub fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut)
}

impl State {
    fn file(&mut self, Incoming { id, result, error, method, params, session_id }: Incoming) {
        if let Some(id) = id {
            if let Some(slot) = self.answers.get_mut(&id) {
                *slot = Some(error.map_or(Ok(result), |error| Err(broken(error["message"].as_str().unwrap_or("")))));
            } else if self.watched.remove(&id).is_some() {
                self.wake();
            }
            return;
        }
        let Ok(event) = Event::deserialize(json!({ "method": method, "params": params })) else { return };
        if matches!(event, Event::Navigated { .. }) {
            self.watched.clear();
        }
        self.targets.note(&session_id, event, self.calls);
        self.wake();
    }

    /// The next link would not be told of a dialog that is open.
    fn is_idle(&self) -> bool {
        self.idle_from.is_some_and(Deadline::has_passed) && !self.targets.has_dialog()
    }

    fn wake(&self) {
        self.wakers.iter().filter_map(Weak::upgrade).for_each(|waker| waker.wake());
    }
}
