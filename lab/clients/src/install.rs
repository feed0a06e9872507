//! Where `cargo xtask test` installs the clients.

use std::{env, path::PathBuf};

/// The folder of one of xtask's needs.
pub fn need(name: &str) -> PathBuf {
    PathBuf::from(env::var_os("QUIETHAND_LAB_CACHE").expect("to be run by `cargo xtask`, which names its cache"))
        .join(name)
}

/// The native executable, without npm's launcher.
pub fn codex_binary() -> PathBuf {
    let arch = env::consts::ARCH;
    installed(&format!("@openai/codex-linux-{}/vendor/{arch}-unknown-linux-musl/bin/codex", npm_arch()))
}

/// The native executable, without npm's launcher.
pub fn claude_binary() -> PathBuf {
    installed(&format!("@anthropic-ai/claude-code-linux-{}/claude", npm_arch()))
}

fn npm_arch() -> &'static str {
    if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" }
}

fn installed(file: &str) -> PathBuf {
    let path = need("npm").join("node_modules").join(file);
    assert!(path.is_file(), "{} is missing; `cargo xtask test` installs it", path.display());
    path
}
