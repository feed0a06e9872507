//! What a tool gives back.

use serde_json::Value;

/// How a call ended. The number is the command line's exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    Failed = 1,
    Usage = 2,
    /// Something was sent, and its effect was not seen.
    Unknown = 3,
    /// Nothing was sent.
    Refused = 4,
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: Status,
    /// What an agent reads.
    pub text: String,
    /// What the command line prints, and the `structuredContent` of a tool with an output schema.
    pub json: Value,
    pub images: Vec<Image>,
}

impl Reply {
    /// A reply that an agent also reads as JSON.
    pub fn from_json(json: Value) -> Self {
        Self::new(json.to_string(), json)
    }

    pub fn new(text: String, json: Value) -> Self {
        Self { status: Status::Done, text, json, images: Vec::new() }
    }
}

#[derive(Clone, Debug)]
pub struct Image {
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

/// A call that has no reply. The message names the cause and the next step.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub status: Status,
    /// A stable `snake_case` word for programs.
    pub code: &'static str,
    pub message: String,
}

impl Failure {
    /// The message may quote an argument of any length, whose middle is then left out.
    pub fn usage(message: impl Into<String>) -> Self {
        const KEPT_BYTES: usize = 600;
        let mut message = message.into();
        if message.len() > 3 * KEPT_BYTES {
            let middle =
                message.floor_char_boundary(KEPT_BYTES)..message.ceil_char_boundary(message.len() - KEPT_BYTES);
            message.replace_range(middle, "…");
        }
        Self { status: Status::Usage, code: "usage", message }
    }

    pub fn failed(code: &'static str, message: impl Into<String>) -> Self {
        Self { status: Status::Failed, code, message: message.into() }
    }

    pub fn refused(code: &'static str, message: impl Into<String>) -> Self {
        Self { status: Status::Refused, code, message: message.into() }
    }
}
