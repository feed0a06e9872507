//! Finds a process's DevTools endpoint among the ports that it listens on, and no others.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use quiethand_model::Deadline;
use serde_json::Value;

use crate::link::{Link, is_timeout};

const TIME_TO_GREET: Duration = Duration::from_secs(1);
/// A port that is something else is left alone for this long.
const REST: Duration = Duration::from_secs(600);
/// A browser that is starting may be too busy to greet us, so a silent port is asked this often before it rests.
const CHANCES: u8 = 3;
const LONGEST_GREETING: u64 = 16_384;
const BROWSER_PATH: &str = "/devtools/browser";

#[derive(Default)]
pub struct Endpoints {
    links: Mutex<HashMap<u32, Arc<Link>>>,
    /// How many chances each process's port has used, and when that is forgotten.
    failures: Mutex<HashMap<(u32, u16), (u8, Deadline)>>,
}

impl Endpoints {
    /// `ports` gives those that the process listens on.
    pub fn link(&self, pid: u32, ports: impl FnOnce() -> Vec<u16>) -> Option<Arc<Link>> {
        let mut links = self.links.lock();
        links.retain(|_, link| link.is_open());
        if let Some(link) = links.get(&pid) {
            return Some(link.clone());
        }
        drop(links);
        self.failures.lock().retain(|_, (_, until)| !until.has_passed());
        let link = ports().into_iter().find_map(|port| self.try_port(pid, port))?;
        Some(self.links.lock().entry(pid).or_insert(Arc::new(link)).clone())
    }

    fn try_port(&self, pid: u32, port: u16) -> Option<Link> {
        let used = self.failures.lock().get(&(pid, port)).map_or(0, |(used, _)| *used);
        if used >= CHANCES {
            return None;
        }
        let used = match browser_url(port) {
            Ok(url) => match connect(port).ok().and_then(|stream| Link::open(stream, &url).ok()) {
                Some(link) => return Some(link),
                None => used + 1,
            },
            Err(error) if is_timeout(&error) => used + 1,
            Err(_) => CHANCES,
        };
        self.failures.lock().insert((pid, port), (used, Deadline::after(REST)));
        None
    }
}

fn connect(port: u16) -> io::Result<TcpStream> {
    let stream = TcpStream::connect_timeout(&SocketAddr::from((Ipv4Addr::LOCALHOST, port)), TIME_TO_GREET)?;
    stream.set_read_timeout(Some(TIME_TO_GREET))?;
    Ok(stream)
}

/// Only the path is taken from the answer, so that it cannot send us to another port or host.
fn browser_url(port: u16) -> io::Result<String> {
    let mut stream = connect(port)?;
    stream.write_all(format!("GET /json/version HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n").as_bytes())?;
    let (mut stream, deadline) = (stream.take(LONGEST_GREETING), Deadline::after(TIME_TO_GREET));
    let (mut received, mut chunk) = (Vec::new(), [0; 2048]);
    let something_else = || io::Error::from(io::ErrorKind::InvalidData);
    // The browser keeps the connection open, so the answer ends where its JSON does.
    while !deadline.has_passed() {
        let count = Some(stream.read(&mut chunk)?).filter(|count| *count > 0).ok_or_else(something_else)?;
        received.extend(&chunk[..count]);
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut response = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(start) = response.parse(&received).map_err(io::Error::other)? else { continue };
        response.code.filter(|code| *code == 200).ok_or_else(something_else)?;
        if let Ok(version) = serde_json::from_slice::<Value>(&received[start..]) {
            let parts = version["webSocketDebuggerUrl"].as_str().and_then(|url| url.split_once(BROWSER_PATH));
            return parts.map(|(_, id)| format!("ws://127.0.0.1:{port}{BROWSER_PATH}{id}")).ok_or_else(something_else);
        }
    }
    Err(io::ErrorKind::TimedOut.into())
}

#[cfg(test)]
mod tests {
    use std::io::BufRead;
    use std::net::TcpListener;

    use super::*;

    const GREETING: &str =
        "HTTP/1.1 200 OK\r\n\r\n{\"webSocketDebuggerUrl\": \"ws://other.invalid:1/devtools/browser/a\"}";

    fn serve(conversation: impl FnOnce(&TcpListener) + Send + 'static) -> u16 {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let port = listener.local_addr().unwrap().port();
        std::thread::spawn(move || conversation(&listener));
        port
    }

    fn greet(listener: &TcpListener, answer: &str) {
        let (mut stream, _) = listener.accept().unwrap();
        io::BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        stream.write_all(answer.as_bytes()).unwrap();
    }

    /// Answers one call, and hangs up on the next.
    fn answer_once(listener: &TcpListener) {
        greet(listener, GREETING);
        let mut socket = tungstenite::accept(listener.accept().unwrap().0).unwrap();
        if socket.read().is_ok() {
            socket.send(r#"{"id": 1, "result": "heard"}"#.into()).unwrap();
            socket.read().unwrap();
        }
    }

    fn call(link: &Link) -> quiethand_model::Result<Value> {
        link.send(None, "Browser.getVersion", Value::Null)?.answer(None, Deadline::after(Duration::from_secs(30)))
    }

    fn url_from(answer: &'static str) -> (u16, Option<String>) {
        let port = serve(move |listener| greet(listener, answer));
        (port, browser_url(port).ok())
    }

    #[test]
    fn a_link_that_breaks_fails_its_call_and_is_made_anew() {
        let (endpoints, port) = (Endpoints::default(), serve(|listener| (0..2).for_each(|_| answer_once(listener))));
        for _ in 0..2 {
            let link = endpoints.link(7, || vec![port]).unwrap();
            assert_eq!(call(&link), Ok("heard".into()));
            assert_eq!(call(&link).unwrap_err().kind, quiethand_model::ErrorKind::Gone);
        }
    }

    #[test]
    fn a_slow_port_is_asked_again_and_serves_only_its_own_process() {
        let port = serve(|listener| {
            let _unanswered = listener.accept();
            answer_once(listener);
        });
        let endpoints = Endpoints::default();
        assert!(endpoints.link(7, || vec![port]).is_none());
        assert!(endpoints.link(7, || vec![port]).is_some());
        assert!(endpoints.link(8, Vec::new).is_none());
    }

    #[test]
    fn an_answer_cannot_name_another_host() {
        let (port, url) = url_from(GREETING);
        assert_eq!(url, Some(format!("ws://127.0.0.1:{port}/devtools/browser/a")));
    }

    #[test]
    fn another_service_is_no_endpoint() {
        for answer in ["HTTP/1.1 404 Not Found\r\n\r\n", "HTTP/1.1 200 OK\r\n\r\n{}", "220 ready\r\n", ""] {
            assert_eq!(url_from(answer).1, None);
        }
    }
}
