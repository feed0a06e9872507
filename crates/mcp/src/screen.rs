//! Refuses the requests that the MCP library would skip in silence, or would need gigabytes to read.

use std::cell::Cell;
use std::fmt;

use rmcp::ErrorData;
use rmcp::model::{RequestId, ServerJsonRpcMessage};
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use tokio::io::{self, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc::Sender;

/// A value of two bytes takes hundreds once it is parsed.
const MAX_VALUES: usize = 100_000;

/// Copies lines to the library, or answers them. A line past the library's limit reaches it in pieces, and it refuses
/// that by itself.
pub(crate) async fn screen(
    input: impl AsyncRead + Unpin,
    mut library: impl AsyncWrite + Unpin,
    refusals: Sender<ServerJsonRpcMessage>,
) -> io::Result<()> {
    let mut input = BufReader::new(input);
    loop {
        let mut line = Vec::new();
        if (&mut input).take(DEFAULT_MAX_LINE_LENGTH as u64 + 1).read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        match refusal_of(&line) {
            Some(refusal) => refusals.send(refusal).await.map_err(io::Error::other)?,
            None => library.write_all(&line).await?,
        }
    }
}

/// What can be read of any request, since skipping a value neither decodes it nor recurses.
#[derive(Deserialize)]
struct Envelope {
    id: RequestId,
    #[serde(rename = "method")]
    _method: IgnoredAny,
}

fn refusal_of(line: &[u8]) -> Option<ServerJsonRpcMessage> {
    let fault = Budget(&Cell::new(MAX_VALUES)).deserialize(&mut serde_json::Deserializer::from_slice(line)).err()?;
    let Envelope { id, .. } = serde_json::from_slice(line).ok()?;
    let is_in_escape = fault.to_string().contains("hex escape");
    let advice = if is_in_escape { "; it has half of a surrogate pair, so send the whole character" } else { "" };
    let message = format!("nothing was done, because the request cannot be read: {fault}{advice}");
    Some(ServerJsonRpcMessage::error(ErrorData::invalid_request(message, None), Some(id)))
}

/// Decodes a value and keeps nothing but the count of those that may still follow.
#[derive(Clone, Copy)]
struct Budget<'a>(&'a Cell<usize>);

impl<'de> DeserializeSeed<'de> for Budget<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        let left = self.0.get().checked_sub(1);
        self.0.set(left.ok_or_else(|| de::Error::custom(format!("over the limit of {MAX_VALUES} values")))?);
        value.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($visit:ident: $scalar:ty),+) => {$(
        fn $visit<E>(self, _: $scalar) -> Result<(), E> {
            Ok(())
        }
    )+};
}

impl<'de> Visitor<'de> for Budget<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    accept!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while fields.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }
}
