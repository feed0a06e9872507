//! Where settings and state live, and how their files are read and written.

mod error;
mod files;
mod globs;
mod home;
mod journal;
mod printable;
mod program;
mod settings;
mod state;
mod variables;

pub use error::{Error, Result};
pub use files::{MAX_TEXT_BYTES, create_private_dir, decode_text, lock_file, read_text, write_private};
pub use globs::AppGlobs;
pub use home::Home;
pub use journal::{Entry, Journal};
pub use printable::printable;
pub use program::{Ran, output_of};
pub use settings::parse_toml;
pub use state::State;
pub use variables::{HEADLESS_VARIABLE, is_client_variable, switch, trusted_folders};
