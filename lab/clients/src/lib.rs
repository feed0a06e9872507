//! The real agent clients, offline, against a scripted model.
//!
//! A client runs in a [`Scratch`] home with a cleared environment, and its only model is a
//! [`Model`] on loopback, so it can reach no real agent or credential. This is test support:
//! whatever goes wrong, or takes longer than [`PATIENCE`], panics.

mod claude;
mod codex;
mod install;
mod model;
mod node;
mod process;
mod request;
mod scratch;
mod step;
mod wire;

pub use claude::{Claude, ClaudeSession};
pub use codex::{AppServer, Codex};
pub use install::{claude_binary, codex_binary, need};
pub use model::{Hold, Model};
pub use node::{Gemini, Pi, inspect, node_program};
pub use process::{JsonProcess, printed};
pub use request::Request;
pub use scratch::{McpServer, Scratch};
pub use step::Step;

/// How long any wait lasts before the test fails.
pub const PATIENCE: std::time::Duration = std::time::Duration::from_secs(120);
