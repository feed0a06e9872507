//! The command table: what a tool is, whichever interface calls it.
//!
//! Each family of tools gives a list of [`Tool`]s. MCP schemas, the command line, help and
//! completions are all derived from those lists.

mod call;
mod cancel;
mod json;
mod reply;
mod tool;

pub use call::{Answer, Call, Interface, Unattended};
pub use cancel::Cancel;
pub use json::vet_json;
pub use reply::{Failure, Image, Reply, Status};
pub use tool::{Effect, Tool, parse_arguments, schema_of};
