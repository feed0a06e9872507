//! The pages inside Chromium and Electron windows, through the DevTools protocol.
//!
//! A window whose process has a DevTools port gets its page from here, and its frame from the platform. Every other
//! window is the platform's alone.

mod actions;
mod around;
mod capture;
mod content;
mod dialog;
mod endpoint;
mod frame;
mod keys;
mod launch;
mod layout;
mod link;
mod matching;
mod no_script;
mod pointer;
mod profile;
mod session;
mod targets;
mod tree;

use std::sync::Arc;

use quiethand_model::Backend;

/// Costs nothing until a Chromium window is used.
pub fn wrap(platform: Backend) -> Backend {
    Backend {
        content: Arc::new(content::WithPages::new(platform.content, platform.system.clone())),
        launcher: Arc::new(launch::WithFlags { platform: platform.launcher, system: platform.system.clone() }),
        ..platform
    }
}
