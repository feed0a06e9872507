//! One call to quiethand, over MCP or on the command line.

use anyhow::{Result, ensure};
use quiethand_conformance::{Outcome, Product, Reply, Server};
use serde_json::{Value, json};

use crate::figure::timed;

pub enum Interface {
    Mcp(Box<Server>),
    CommandLine,
}

impl Interface {
    pub fn mcp(product: &Product) -> Result<Self> {
        Ok(Self::Mcp(product.serve(&[])?.into()))
    }

    /// What an agent would read, and the milliseconds that it took.
    pub fn call(&mut self, product: &Product, tool: &str, arguments: Value) -> Result<(Reply, f64)> {
        timed(|| match self {
            Self::Mcp(server) => server.call(tool, arguments),
            Self::CommandLine => on_command_line(product, tool, &arguments),
        })
    }

    /// The time of a call that must succeed.
    pub fn time(&mut self, product: &Product, tool: &str, arguments: Value) -> Result<f64> {
        let (reply, time) = self.call(product, tool, arguments)?;
        ensure!(!reply.is_error && !reply.outcomes().contains(&Outcome::Unknown), "{}", reply.text);
        Ok(time)
    }
}

fn on_command_line(product: &Product, tool: &str, arguments: &Value) -> Result<Reply> {
    let flag = |name: &str, value: &Value| {
        format!("--{name}={}", value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    };
    let flags = arguments.as_object().into_iter().flatten().map(|(name, value)| flag(name, value));
    let words: Vec<_> = [tool.to_owned(), flag("format", &json!("text"))].into_iter().chain(flags).collect();
    let answer = product.run(&words.iter().map(String::as_str).collect::<Vec<_>>())?;
    let result = json!({ "content": [{ "text": answer.stdout + &answer.stderr }], "isError": answer.status != 0 });
    Reply::new(&result, Default::default())
}
