//! The desktop tools' rows of the command table. Descriptions are for a model that has never seen
//! them, and all the schemas together stay under 2,000 tokens.

mod act;
mod clipboard;
mod history;
mod launch;
pub mod look;
mod params;
mod presets;
mod routine;
mod window;
mod windows;

use std::sync::Arc;

use quiethand_table::{Call, Effect, Reply, Tool, parse_arguments, schema_of};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::refusal::Result;
use crate::turn::{Engine, Turn};

const ACT: &str = "Do up to 32 steps in a window, in the background, each read back from the application. Follows \
dialogs; stops at the first ~ or ✗. Outcomes: ✓ end state verified; = already so, nothing sent; → something changed, \
maybe an error; ~ sent, effect not seen (look before repeating); ✗ failed, or refused with nothing sent. A click, key \
or menu gets ✓ only with `expect` or `check`.";
const LOOK: &str = "Read a window, even a covered one, as numbered elements: [N] role \"name\" = \"value\" states. \
Use [N] or the name as a target in `act`.";

pub fn table(engine: &Arc<Engine>) -> Vec<Tool> {
    let served = Arc::clone(engine);
    let get_ready = move || {
        served.watch_for_stop();
        // A fault in the policy is kept, and told to the first call.
        let _ = served.rules();
    };
    let mut tools = vec![
        tool(engine, "windows", "List windows, front to back.", Effect::ReadOnly, windows::windows)
            .main_argument("filter"),
        tool(engine, "look", LOOK, Effect::ReadOnly, look::look).main_argument("window"),
        tool(engine, "act", ACT, Effect::Outward, act::act).main_argument("steps").when_served(get_ready),
        tool(
            engine,
            "launch",
            "Open an application behind the user's window, and list it.",
            Effect::Outward,
            launch::launch,
        )
        .main_argument("app"),
        tool(
            engine,
            "window",
            "Arrange or close a window. A save prompt is reported, not answered.",
            Effect::Outward,
            window::window,
        )
        .main_argument("action"),
        tool(engine, "clipboard", "Read the clipboard's text, or set it.", Effect::Outward, clipboard::clipboard)
            .main_argument("text"),
        tool(engine, "notifications", "Read recent notifications.", Effect::ReadOnly, history::notifications)
            .main_argument("app"),
        tool(engine, "logs", "List the latest actions: techniques, times, errors.", Effect::ReadOnly, history::logs)
            .main_argument("count"),
    ];
    tools.extend(presets::presets(engine).map(Tool::command_line_only));
    tools
}

fn tool<A: DeserializeOwned + JsonSchema + 'static>(
    engine: &Arc<Engine>,
    name: &'static str,
    description: &'static str,
    effect: Effect,
    run: impl Fn(&Turn, A) -> Result<Reply> + Send + Sync + 'static,
) -> Tool {
    let effect = if engine.config.read_only { Effect::ReadOnly } else { effect };
    let engine = Arc::clone(engine);
    let handler = move |arguments: Value, call: &dyn Call| {
        let turn = Turn::new(&engine, call);
        turn.traced(name, &arguments, || Ok(run(&turn, parse_arguments(name, &arguments)?)?))
    };
    Tool::new(name, description, effect, handler).input(schema_of::<A>)
}
