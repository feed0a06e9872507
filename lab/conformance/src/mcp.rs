//! A small MCP client over stdio.

use std::process::{Command, ExitStatus};
use std::time::Instant;

use anyhow::{Result, bail};
use quiethand_clients::JsonProcess;
use serde_json::{Value, json};

use crate::Reply;

/// Any MCP server, ours or a peer's. It is killed when dropped.
pub struct Server {
    process: JsonProcess,
    last_id: u64,
}

/// A call that has been sent and not yet answered.
pub struct Pending {
    id: u64,
    sent: Instant,
}

impl Server {
    pub fn start(command: &mut Command) -> Result<Self> {
        Self::start_with(command, json!({}))
    }

    /// Declares these capabilities of the client.
    pub fn start_with(command: &mut Command, capabilities: Value) -> Result<Self> {
        let mut server = Self { process: JsonProcess::spawn(command), last_id: 0 };
        let client = json!({ "name": "conformance", "version": "1" });
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": client });
        server.request("initialize", hello)?;
        server.notify("notifications/initialized", json!({}));
        Ok(server)
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        let pending = self.send(method, params);
        self.result_of(&pending)
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Reply> {
        let pending = self.begin(tool, arguments);
        self.finish(pending)
    }

    pub fn begin(&mut self, tool: &str, arguments: Value) -> Pending {
        self.send("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    pub fn finish(&mut self, pending: Pending) -> Result<Reply> {
        let result = self.result_of(&pending)?;
        Reply::new(&result, pending.sent.elapsed())
    }

    pub fn cancel(&mut self, pending: Pending) {
        self.notify("notifications/cancelled", json!({ "requestId": pending.id }));
    }

    /// Closes its input, as a client that goes away does, and waits for its end.
    pub fn disconnect(self) -> ExitStatus {
        self.process.finish().0
    }

    /// Waits for the server to ask something of the client, and answers. Gives the question.
    pub fn answer(&mut self, method: &str, result: impl FnOnce(&Value) -> Value) -> Result<Value> {
        let question = self.process.wait_for(|line| line.get("id").is_some());
        if question["method"] != method {
            bail!("expected {method} from the server, and got {question}");
        }
        self.process.send(&json!({ "jsonrpc": "2.0", "id": question["id"], "result": result(&question["params"]) }));
        Ok(question["params"].clone())
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.process.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    fn send(&mut self, method: &str, params: Value) -> Pending {
        self.last_id += 1;
        let pending = Pending { id: self.last_id, sent: Instant::now() };
        self.process.send(&json!({ "jsonrpc": "2.0", "id": pending.id, "method": method, "params": params }));
        pending
    }

    fn result_of(&mut self, pending: &Pending) -> Result<Value> {
        let mut answer = self.process.wait_for(|line| line["id"] == pending.id && line.get("method").is_none());
        match answer.get("error") {
            Some(error) => bail!("the server answered with an error: {error}"),
            None => Ok(answer["result"].take()),
        }
    }
}
