//! quiethand and its peers behind one interface. Each takes its best documented route, and reads its effect back.

mod cua;
pub mod ours;
pub mod playwright;
mod xa11y;

use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use quiethand_conformance::{Platform, Product, Reply, Server};
use serde_json::{Value, json};

use crate::figure::OURS;

pub struct Entrant {
    pub name: &'static str,
    pub start: fn(Platform) -> Result<Box<dyn Contender>>,
}

pub const ENTRANTS: [Entrant; 3] = [
    Entrant { name: OURS, start: ours::start },
    Entrant { name: "Cua Driver", start: cua::start },
    Entrant { name: "xa11y", start: xa11y::start },
];

pub trait Contender: Send {
    fn client(&mut self) -> &mut Client;
    /// Chooses the window that later calls go to.
    fn aim(&mut self, pid: u32, title: &str) -> Result<()>;
    /// The same for a dialog.
    fn aim_at_dialog(&mut self, pid: u32, title: &str) -> Result<()> {
        self.aim(pid, title)
    }
    /// Every element, as the text that a model would read.
    fn list(&mut self) -> Result<String>;
    fn capture(&mut self) -> Result<Reply>;
    /// Succeeds if the contender reports every step as done, and any effect that a step names as seen.
    fn perform(&mut self, steps: &[Step]) -> Result<()>;
}

/// What is to be done, in nobody's words. A `status` is a text that the window is to show afterwards.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Click {
        button: &'a str,
        status: Option<&'a str>,
    },
    /// `place` counts the window's one-line fields from 1, for a contender that does not find them by their labels.
    Fill {
        label: &'a str,
        place: usize,
        text: &'a str,
    },
    /// The window's one multi-line field.
    Write {
        label: Option<&'a str>,
        text: &'a str,
    },
    Check {
        checkbox: &'a str,
    },
    Select {
        item: &'a str,
    },
    /// The window's one slider.
    Slide {
        value: &'a str,
    },
    /// The window's one combo box.
    Choose {
        option: &'a str,
    },
    Menu {
        path: &'a [&'a str],
        status: Option<&'a str>,
    },
    Shortcut {
        keys: &'a [&'a str],
        status: &'a str,
    },
}

impl Step<'_> {
    /// Otherwise "done" only means that the step was sent.
    pub fn is_read_back(&self) -> bool {
        !matches!(self, Self::Click { status: None, .. } | Self::Menu { status: None, .. })
    }
}

/// A running MCP server with a scratch home.
pub struct Client {
    pub server: Server,
    /// The arguments and text replies so far: what passes through a model's context.
    pub transcript: String,
    _home: Product,
}

impl Client {
    /// `command` is given the scratch home.
    fn start(platform: Platform, command: impl FnOnce(&Product) -> Command) -> Result<Self> {
        let home = Product::new(platform)?;
        let server = Server::start(command(&home).stderr(Stdio::null()))?;
        Ok(Self { server, transcript: String::new(), _home: home })
    }

    fn try_call(&mut self, tool: &str, arguments: Value) -> Result<Reply> {
        self.transcript += &format!("{tool} {arguments}\n");
        let reply = self.server.call(tool, arguments)?;
        self.transcript += &reply.text;
        Ok(reply)
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Reply> {
        let reply = self.try_call(tool, arguments)?;
        ensure!(!reply.is_error, "{:.300}", reply.text.replace('\n', " "));
        Ok(reply)
    }

    pub fn tools(&mut self) -> Result<Value> {
        Ok(self.server.request("tools/list", json!({}))?["tools"].take())
    }
}

/// An object with more fields, leaving out those that are null.
fn with(mut object: Value, more: Value) -> Value {
    for (name, value) in more.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        object[name] = value.clone();
    }
    object
}
