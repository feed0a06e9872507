//! One client on standard input and output.

use quiethand_table::{Cancel, Failure};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{RoleServer, ServiceExt};
use tokio::io::{AsyncRead, AsyncWrite};

use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::Server;
use crate::runtime::{broken, run};
use crate::screen::screen;

const PIPE_BYTES: usize = 64 << 10;

impl Server {
    /// Returns when the client goes away or `shutdown` fires. Either cancels the calls in progress.
    pub fn serve_stdio(self, shutdown: &Cancel) -> Result<(), Failure> {
        let closed = self.closed();
        shutdown.on_cancel(move || closed.cancel());
        run(self.serve_streams(tokio::io::stdin(), tokio::io::stdout()))
    }

    pub(crate) async fn serve_streams(
        self,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<(), Failure> {
        let ((passed, screened), (refuse, refusals)) = (tokio::io::duplex(PIPE_BYTES), mpsc::channel(1));
        tokio::spawn(screen(input, passed, refuse));
        let lines =
            Lines { inner: AsyncRwTransport::new(screened, output), refusals, closed: self.closed(), asked: false };
        match self.serve(lines).await {
            Ok(service) => service.waiting().await.map(drop).map_err(broken),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(broken(error)),
        }
    }
}

/// The library's transport, which skips broken and oversized lines, and also tells of the end of input at once.
struct Lines<T> {
    inner: T,
    refusals: mpsc::Receiver<ServerJsonRpcMessage>,
    closed: CancellationToken,
    /// Until we send a request, any response is a stray one, which would end the library's handshake.
    asked: bool,
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Lines<T> {
    type Error = T::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.asked |= matches!(message, JsonRpcMessage::Request(_));
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let message = tokio::select! {
                biased;
                () = self.closed.cancelled() => None,
                Some(refusal) = self.refusals.recv() => {
                    tokio::spawn(self.inner.send(refusal));
                    continue;
                }
                message = self.inner.receive() => message,
            };
            match message {
                Some(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) if !self.asked => {}
                Some(message) => return Some(message),
                None => break,
            }
        }
        self.closed.cancel();
        None
    }

    fn close(&mut self) -> impl Future<Output = Result<(), T::Error>> + Send {
        self.inner.close()
    }
}
