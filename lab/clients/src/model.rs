//! The scripted model: an HTTP server on loopback.

use std::{
    collections::VecDeque,
    sync::{Arc, mpsc},
    thread,
    time::Instant,
};

use parking_lot::{Condvar, Mutex};
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::{PATIENCE, Request, Step, wire::Wire};

type Answer = Box<dyn FnOnce(&Request) -> Step + Send>;

/// Answers each request with the next step of its script, and with "done" when there is none.
pub struct Model {
    server: Arc<Server>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    request_came: Condvar,
}

#[derive(Default)]
struct State {
    script: VecDeque<Answer>,
    requests: Vec<Request>,
}

impl Model {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").expect("a loopback port"));
        let model = Self { server: server.clone(), shared: Arc::default() };
        let shared = model.shared.clone();
        thread::spawn(move || {
            for request in server.incoming_requests() {
                let shared = shared.clone();
                thread::spawn(move || shared.serve(request));
            }
        });
        model
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// Appends to the script.
    pub fn script(&self, steps: impl IntoIterator<Item = Step>) -> &Self {
        for step in steps {
            self.then(|_| step);
        }
        self
    }

    /// Appends a step that depends on the request, such as on an id in a tool's result.
    pub fn then(&self, answer: impl FnOnce(&Request) -> Step + Send + 'static) -> &Self {
        self.shared.state.lock().script.push_back(Box::new(answer));
        self
    }

    /// Appends a step that is not sent until the hold is released or dropped.
    pub fn hold(&self, step: Step) -> Hold {
        let (reach, reached) = mpsc::channel();
        let (_release, released) = mpsc::channel();
        self.then(move |request| {
            reach.send(request.clone()).ok();
            released.recv().ok();
            step
        });
        Hold { reached, _release }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.shared.state.lock().requests.clone()
    }

    pub fn last_request(&self) -> Request {
        self.shared.state.lock().requests.last().expect("a request to the model").clone()
    }

    /// The first request, past or future, that is `wanted`.
    #[track_caller]
    pub fn wait_for(&self, wanted: impl Fn(&Request) -> bool) -> Request {
        let deadline = Instant::now() + PATIENCE;
        let mut state = self.shared.state.lock();
        loop {
            if let Some(request) = state.requests.iter().find(|request| wanted(request)) {
                return request.clone();
            }
            let timed_out = self.shared.request_came.wait_until(&mut state, deadline).timed_out();
            assert!(!timed_out, "none of the model's {} requests is the awaited one", state.requests.len());
        }
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl Shared {
    fn serve(&self, mut http: tiny_http::Request) {
        let body = serde_json::from_reader::<_, Value>(http.as_reader());
        let response = match (Wire::of(http.url()), body) {
            (Some(wire), Ok(body)) => self.respond(wire, Request { body }),
            _ => Response::from_string("").with_status_code(404),
        };
        // A client that was ended while its response was held is no longer there to read it.
        http.respond(response).ok();
    }

    fn respond(&self, wire: Wire, request: Request) -> Response<std::io::Cursor<Vec<u8>>> {
        // Claude Code also asks for titles and summaries. Those requests offer no tools.
        let is_aside = wire == Wire::Messages && request.body["tools"].get(0).is_none();
        let (answer, id) = if is_aside { (None, 0) } else { self.record(&request) };
        match answer.map_or_else(|| Step::text("done"), |answer| answer(&request)) {
            Step::Fail { status, message } => {
                let error = json!({"type": "error", "error": {"type": "invalid_request_error", "message": message}});
                Response::from_string(error.to_string()).with_status_code(status)
            }
            step => Response::from_data(wire.stream(step, id, &request.body))
                .with_header(Header::from_bytes("content-type", "text/event-stream").expect("a valid header")),
        }
    }

    fn record(&self, request: &Request) -> (Option<Answer>, usize) {
        let mut state = self.state.lock();
        state.requests.push(request.clone());
        self.request_came.notify_all();
        (state.script.pop_front(), state.requests.len())
    }
}

/// A response that the model keeps back.
pub struct Hold {
    reached: mpsc::Receiver<Request>,
    _release: mpsc::Sender<()>,
}

impl Hold {
    /// Waits until the client is waiting for this response.
    #[track_caller]
    pub fn reached(&self) -> Request {
        self.reached.recv_timeout(PATIENCE).expect("the client to reach the held response")
    }

    pub fn release(self) {}
}
