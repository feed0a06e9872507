//! A step as the server-sent events of each model API.

use serde_json::{Value, json};

use crate::Step;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wire {
    /// OpenAI's Responses API, for Codex.
    Responses,
    /// Anthropic's Messages API, for Claude Code and pi.
    Messages,
    /// Google's, for Gemini CLI.
    Gemini,
}

impl Wire {
    pub fn of(url: &str) -> Option<Self> {
        match url.split('?').next() {
            Some("/v1/responses") => Some(Self::Responses),
            Some("/v1/messages") => Some(Self::Messages),
            Some(path) if path.ends_with(":streamGenerateContent") => Some(Self::Gemini),
            _ => None,
        }
    }

    /// `id` must differ between responses, also after a conversation is resumed.
    pub fn stream(self, step: Step, id: usize, request: &Value) -> String {
        let events = match self {
            Self::Responses => responses_events(step, id),
            Self::Messages => messages_events(step, id, &request["model"]),
            Self::Gemini => return format!("data: {}\n\n", gemini_chunk(step)),
        };
        let frame = |event: &Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().expect("a type"));
        events.iter().map(frame).collect()
    }
}

fn responses_events(step: Step, id: usize) -> Vec<Value> {
    let usage = json!({"input_tokens": 10, "output_tokens": 5, "total_tokens": 15});
    vec![
        json!({"type": "response.created", "response": {"id": format!("resp_{id}")}}),
        json!({"type": "response.output_item.done", "item": responses_item(step, id)}),
        json!({"type": "response.completed", "response": {"id": format!("resp_{id}"), "usage": usage}}),
    ]
}

fn responses_item(step: Step, id: usize) -> Value {
    let call_id = format!("call_{id}");
    match step {
        Step::Text(text) => json!({
            "type": "message", "role": "assistant", "id": format!("msg_{id}"),
            "content": [{"type": "output_text", "text": text}],
        }),
        Step::Tool { name, arguments } => {
            json!({"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments.to_string()})
        }
        Step::Freeform { name, input } => {
            json!({"type": "custom_tool_call", "call_id": call_id, "name": name, "input": input})
        }
        Step::Mcp { server, tool, arguments } => {
            let mut item = responses_item(Step::tool(&tool, arguments), id);
            item["namespace"] = format!("mcp__{server}").into();
            item
        }
        Step::Shell(line) => responses_item(Step::tool("exec_command", json!({"cmd": line})), id),
        Step::Write { path, text } => {
            let lines: String = text.lines().map(|line| format!("+{line}\n")).collect();
            let patch = format!("*** Begin Patch\n*** Add File: {}\n{lines}*** End Patch\n", path.display());
            responses_item(Step::patch(patch), id)
        }
        Step::Fail { .. } => unreachable!("a failure has no stream"),
    }
}

fn messages_events(step: Step, id: usize, model: &Value) -> Vec<Value> {
    let tool_use = |name: &str, input: Value| {
        let block = json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {}});
        (block, json!({"type": "input_json_delta", "partial_json": input.to_string()}), "tool_use")
    };
    let (block, delta, stop_reason) = match step {
        Step::Text(text) => {
            (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}), "end_turn")
        }
        Step::Tool { name, arguments } => tool_use(&name, arguments),
        Step::Mcp { server, tool, arguments } => tool_use(&format!("mcp__{server}__{tool}"), arguments),
        Step::Shell(line) => tool_use("Bash", json!({"command": line})),
        Step::Write { path, text } => tool_use("Write", json!({"file_path": path, "content": text})),
        Step::Freeform { name, .. } => panic!("only Codex has the tool {name}"),
        Step::Fail { .. } => unreachable!("a failure has no stream"),
    };
    let message = json!({
        "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": model, "content": [],
        "usage": {"input_tokens": 10, "output_tokens": 1},
    });
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 5}}),
        json!({"type": "message_stop"}),
    ]
}

fn gemini_chunk(step: Step) -> Value {
    let call = |name: &str, arguments: Value| json!({"functionCall": {"name": name, "args": arguments}});
    let part = match step {
        Step::Text(text) => json!({"text": text}),
        Step::Tool { name, arguments } => call(&name, arguments),
        Step::Mcp { server, tool, arguments } => call(&format!("mcp_{server}_{tool}"), arguments),
        Step::Shell(line) => call("run_shell_command", json!({"command": line})),
        Step::Write { path, text } => call("write_file", json!({"file_path": path, "content": text})),
        Step::Freeform { name, .. } => panic!("only Codex has the tool {name}"),
        Step::Fail { .. } => unreachable!("a failure has no stream"),
    };
    json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]})
}
