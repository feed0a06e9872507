//! What a client sent to the model.

use serde_json::Value;

/// One request, which holds the whole conversation so far.
#[derive(Clone, Debug)]
pub struct Request {
    pub body: Value,
}

impl Request {
    /// How often `text` occurs in the request's strings.
    pub fn count(&self, text: &str) -> usize {
        self.text().matches(text).count()
    }

    pub fn contains(&self, text: &str) -> bool {
        self.text().contains(text)
    }

    /// Every string of the request, one after another.
    pub fn text(&self) -> String {
        strings(&self.body).join("\n")
    }

    /// The text of each tool result in the conversation, oldest first.
    pub fn tool_results(&self) -> Vec<String> {
        let is_result = |item: &&Value| {
            matches!(item["type"].as_str(), Some("function_call_output" | "custom_tool_call_output" | "tool_result"))
        };
        let claude_blocks = elements(&self.body["messages"]).flat_map(|message| elements(&message["content"]));
        let results = elements(&self.body["input"]).chain(claude_blocks).filter(is_result);
        let results = results.map(|result| result_text(result.get("output").unwrap_or(&result["content"])));
        let gemini_parts = elements(&self.body["contents"]).flat_map(|content| elements(&content["parts"]));
        let gemini_results = gemini_parts.filter_map(|part| part.pointer("/functionResponse/response"));
        results.chain(gemini_results.map(|result| strings(result).join("\n"))).collect()
    }

    pub fn last_tool_result(&self) -> String {
        self.tool_results().pop().expect("a tool result in the request")
    }

    /// The first JSON object in the last tool result, without what the client wraps around it.
    pub fn last_tool_json(&self) -> Value {
        let text = self.last_tool_result();
        let parse = |(start, _)| serde_json::Deserializer::from_str(&text[start..]).into_iter().next()?.ok();
        text.match_indices('{').find_map(parse).unwrap_or_else(|| panic!("no JSON in the tool result: {text}"))
    }
}

fn result_text(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        blocks => elements(blocks).filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n"),
    }
}

fn elements(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
