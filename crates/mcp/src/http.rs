//! Many clients over streamable HTTP, on this machine alone.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, HOST, HeaderName, HeaderValue, ORIGIN, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use parking_lot::Mutex;
use quiethand_table::{Cancel, Failure};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use subtle::ConstantTimeEq;
use tokio_util::sync::CancellationToken;

use crate::Server;
use crate::runtime::{broken, run};

const PATH: &str = "/mcp";
const MAX_AGENTS: usize = 256;
const MAX_BODY_BYTES: usize = 8 << 20;
/// After a failed accept, as when descriptors have run out.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

type Answer = Response<BoxBody<Bytes, Infallible>>;
type Service = StreamableHttpService<Server, LocalSessionManager>;
type ServerOf = Box<dyn Fn(&str) -> Result<Server, Failure> + Send + Sync>;

/// A bound port on 127.0.0.1.
pub struct Endpoint {
    listener: TcpListener,
    port: u16,
}

impl Endpoint {
    /// Port 0 takes any free one.
    pub fn bind(port: u16) -> Result<Self, Failure> {
        let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|listener| {
            listener.set_nonblocking(true)?;
            Ok(Self { port: listener.local_addr()?.port(), listener })
        });
        bound.map_err(|cause| Failure::failed("port", format!("cannot listen on port {port}: {cause}; try --port")))
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}{PATH}", self.port)
    }

    /// Serves each `?agent=NAME` with its own server, to requests that bear `token`, until `shutdown` fires.
    pub fn serve(
        self,
        token: String,
        server_of: impl Fn(&str) -> Result<Server, Failure> + Send + Sync + 'static,
        shutdown: &Cancel,
    ) -> Result<(), Failure> {
        let closed = CancellationToken::new();
        shutdown.on_cancel({
            let closed = closed.clone();
            move || closed.cancel()
        });
        let server_of = Box::new(server_of);
        let gate = Arc::new(Gate { port: self.port, token, server_of, services: Mutex::default(), closed });
        run(async { gate.accept(self.listener).await.map_err(broken) })
    }
}

struct Gate {
    port: u16,
    token: String,
    server_of: ServerOf,
    /// Each has its own sessions, so a session cannot change its agent.
    services: Mutex<HashMap<String, Service>>,
    closed: CancellationToken,
}

impl Gate {
    async fn accept(self: Arc<Self>, listener: TcpListener) -> std::io::Result<()> {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        while let Some(accepted) = self.closed.run_until_cancelled(listener.accept()).await {
            let Ok((stream, _)) = accepted else {
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            };
            stream.set_nodelay(true).ok();
            let gate = self.clone();
            let service = hyper::service::service_fn(move |request| gate.clone().answer(request));
            tokio::spawn(
                http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service),
            );
        }
        Ok(())
    }

    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Result<Answer, Infallible> {
        Ok(match self.admit(&request) {
            Ok(service) => service.handle(request).await,
            Err((status, why)) => {
                let mut refusal = Response::new(Full::from(why + "\n").boxed());
                *refusal.status_mut() = status;
                if status == StatusCode::UNAUTHORIZED {
                    refusal.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
                }
                refusal
            }
        })
    }

    fn admit(&self, request: &Request<Incoming>) -> Result<Service, (StatusCode, String)> {
        let header = |name: HeaderName| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let require = |holds: bool, status, why: &str| if holds { Ok(()) } else { Err((status, why.to_owned())) };
        let is_us = |host: &str| {
            ["127.0.0.1", "localhost"].iter().any(|name| host.eq_ignore_ascii_case(&format!("{name}:{}", self.port)))
        };
        // A web page can reach this port, under its own name too.
        require(header(HOST).is_some_and(is_us), StatusCode::FORBIDDEN, "the Host must be 127.0.0.1 or localhost")?;
        let is_own_origin = header(ORIGIN).is_none_or(|origin| origin.strip_prefix("http://").is_some_and(is_us));
        require(is_own_origin, StatusCode::FORBIDDEN, "requests from other origins are refused")?;
        let (scheme, token) = header(AUTHORIZATION).and_then(|value| value.split_once(' ')).unwrap_or_default();
        let is_authorized =
            scheme.eq_ignore_ascii_case("bearer") && token.trim().as_bytes().ct_eq(self.token.as_bytes()).into();
        require(is_authorized, StatusCode::UNAUTHORIZED, "send the token as Authorization: Bearer TOKEN")?;
        require(request.uri().path() == PATH, StatusCode::NOT_FOUND, "the endpoint is /mcp?agent=NAME")?;
        let mut query = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        let agent = query.find_map(|(name, value)| (name == "agent").then_some(value));
        let agent = agent.ok_or_else(|| Failure::usage("name the agent: /mcp?agent=NAME"));
        agent.and_then(|agent| self.service_of(&agent)).map_err(|failure| (StatusCode::BAD_REQUEST, failure.message))
    }

    fn service_of(&self, agent: &str) -> Result<Service, Failure> {
        let mut services = self.services.lock();
        if let Some(service) = services.get(agent) {
            return Ok(service.clone());
        }
        if services.len() == MAX_AGENTS {
            return Err(Failure::refused("busy", format!("{MAX_AGENTS} agents have been served; restart the server")));
        }
        let server = (self.server_of)(agent)?;
        let config = StreamableHttpServerConfig::default()
            .with_cancellation_token(self.closed.child_token())
            .with_max_request_body_bytes(MAX_BODY_BYTES);
        let service = Service::new(move || Ok(server.clone()), Arc::default(), config);
        Ok(services.entry(agent.into()).or_insert(service).clone())
    }
}
