//! Refuses the requests that the MCP library would skip in silence, or would need gigabytes to read.

use quiethand_table::vet_json;
use rmcp::ErrorData;
use rmcp::model::{RequestId, ServerJsonRpcMessage};
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::io::{self, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc::Sender;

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
    let fault = vet_json(line).err()?;
    let Envelope { id, .. } = serde_json::from_slice(line).ok()?;
    let message = format!("nothing was done, because the request cannot be read: {fault}");
    Some(ServerJsonRpcMessage::error(ErrorData::invalid_request(message, None), Some(id)))
}
