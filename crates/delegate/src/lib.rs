//! Hands a task to the user's Codex through `codex app-server`.
//!
//! A call turns its arguments into a `brief` and starts a `task`. Each task is one turn in a Codex
//! process of its own, driven by a `session` on a thread that outlives the call. Calls only watch a
//! task, and put its `approval` requests to the person.

mod approval;
mod brief;
mod connection;
mod host;
mod limits;
mod locate;
mod npm;
mod overrides;
mod protocol;
mod report;
mod session;
mod settings;
mod task;
mod tasks;
mod text;
mod transcript;
mod tree;

use std::path::PathBuf;

use quiethand_home::Home;
use quiethand_table::{Effect, Failure, Tool};

pub use host::{DELEGATED, Host};
pub use limits::Limits;
pub use tree::keep_tree_if_asked;

const DESCRIPTION: &str = "Give a self-contained task to the user's local Codex and get its answer. Codex sees \
    none of your conversation: put all it needs in `prompt` and `context`. Mode `plan` is read-only; \
    `accept-edits` may change files under `cwd`. Anything more needs the user's approval, which is asked for \
    directly. If `status` is `running`, call again with only `conversation_id` to go on waiting. A `prompt` with \
    a `conversation_id` continues that conversation. Several tasks can run at once.";

pub fn tools(home: Home, limits: Limits) -> Vec<Tool> {
    tools_on(Host { limits, ..Host::this_process(home) })
}

/// The same tools, with nothing taken from this process.
pub fn tools_on(host: Host) -> Vec<Tool> {
    let tasks = tasks::Tasks::new(host);
    let ask = Tool::new("ask_codex", DESCRIPTION, Effect::Outward, move |arguments, call| tasks.ask(arguments, call));
    vec![ask.main_argument("prompt").output::<report::Report>()]
}

/// The executable that `ask_codex` would run.
pub fn find_codex(home: &Home) -> Result<PathBuf, Failure> {
    let settings = settings::Settings::read(home)?;
    Ok(locate::codex(&Host::this_process(home.clone()), &settings)?.path)
}

/// A program on `PATH`. For npm's `.cmd` shim it gives the executable behind it, never the shim.
pub fn find_on_path(name: &str) -> Option<PathBuf> {
    locate::on_path(&std::env::var_os("PATH")?, name)
}

/// Whether this process runs inside a delegated task.
pub fn is_delegated() -> bool {
    std::env::var_os(DELEGATED).is_some_and(|value| !value.is_empty())
}
