//! Applications that are off limits.

use quiethand_home::AppGlobs;
use quiethand_model::{Window, WindowKind};
use serde::Deserialize;

use crate::Policy;

/// Under these, the terminal that shows the caller is not among its ancestors.
const DETACHING: [&str; 4] = ["TMUX", "STY", "ZELLIJ", "WSL_DISTRO_NAME"];

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Apps {
    lock_screens: AppGlobs,
    credential_prompts: AppGlobs,
    password_managers: AppGlobs,
    agents: AppGlobs,
    launchers: AppGlobs,
    terminals: AppGlobs,
    agent_titles: AppGlobs,
    protected: AppGlobs,
    pub messengers: AppGlobs,
    pub mailers: AppGlobs,
}

/// Why a window is never read or driven.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Block {
    #[error("the lock screen")]
    LockScreen,
    #[error("a credential prompt")]
    CredentialPrompt,
    #[error("a password manager")]
    PasswordManager,
    #[error("an agent's application")]
    Agent,
    #[error("a terminal or editor that may host the caller")]
    Host,
}

/// Where the agent that calls us runs.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub ancestors: Vec<u32>,
    /// Any terminal may be the one that shows it.
    pub detached: bool,
}

impl Caller {
    /// For this process, given its ancestors.
    pub fn with_ancestors(ancestors: Vec<u32>) -> Self {
        Self { ancestors, detached: DETACHING.iter().any(|name| std::env::var_os(name).is_some()) }
    }
}

impl Policy {
    pub fn blocked(&self, window: &Window, caller: &Caller) -> Option<Block> {
        let apps = &self.apps;
        let is_terminal = || is_among(window, &apps.terminals);
        let is_ancestor = || {
            let is_shell = matches!(window.kind, WindowKind::Taskbar | WindowKind::Desktop | WindowKind::ShellPanel);
            caller.ancestors.contains(&window.pid) && !is_shell && !is_among(window, &apps.launchers)
        };
        self.blocked_by_name(|names| is_among(window, names))
            .or_else(|| (apps.agent_titles.matches(&window.title) && is_terminal()).then_some(Block::Agent))
            .or_else(|| (is_ancestor() || caller.detached && is_terminal()).then_some(Block::Host))
    }

    /// For a program that is about to be launched, or the sender of a notification: a name or a path.
    pub fn blocked_program(&self, program: &str) -> Option<Block> {
        let name = program.rsplit(['/', '\\']).next().unwrap_or(program).trim();
        self.blocked_by_name(|names| is_named(name, names))
    }

    /// Whether ending the window's process would harm the shell or the session.
    pub fn protects(&self, window: &Window) -> bool {
        matches!(window.kind, WindowKind::Taskbar | WindowKind::Desktop) || is_among(window, &self.apps.protected)
    }

    fn blocked_by_name(&self, is_listed: impl Fn(&AppGlobs) -> bool) -> Option<Block> {
        let lists = [
            (&self.apps.lock_screens, Block::LockScreen),
            (&self.apps.credential_prompts, Block::CredentialPrompt),
            (&self.apps.password_managers, Block::PasswordManager),
            (&self.apps.agents, Block::Agent),
        ];
        lists.into_iter().find(|(names, _)| is_listed(names)).map(|(_, block)| block)
    }
}

/// The class names a program that an interpreter runs, such as KeePass under Mono.
pub(crate) fn is_among(window: &Window, names: &AppGlobs) -> bool {
    is_named(&window.process, names) || is_named(&window.class, names)
}

/// An application id such as `org.keepassxc.KeePassXC` is also known by its last part.
fn is_named(name: &str, names: &AppGlobs) -> bool {
    let last_part = name.splitn(3, '.').nth(2).and_then(|rest| rest.rsplit('.').next());
    // A Store id is `Maker.Product_publisher!App`.
    let store_parts = name.split_once('!').map(|(family, app)| [family.split('_').next().unwrap_or(family), app]);
    let product = store_parts.and_then(|[package, _]| package.rsplit('.').next());
    [name]
        .into_iter()
        .chain(last_part)
        .chain(store_parts.into_iter().flatten())
        .chain(product)
        .any(|part| names.matches(part))
}
