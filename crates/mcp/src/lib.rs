//! Serves the command table over the Model Context Protocol. No other crate knows the MCP library.

mod elicit;
mod http;
mod result;
mod running;
mod runtime;
mod schema;
mod screen;
mod server;
mod stdio;
#[cfg(test)]
mod tests;

pub use http::Endpoint;
pub use schema::input_schema;
pub use server::Server;
