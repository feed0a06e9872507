//! What may be seen and touched at all: the policy, `--allow-apps` and the person's rights.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use quiethand_model::{App, LaunchOptions, Notification, Window};
use quiethand_policy::{Caller, Policy};
use serde::Deserialize;

use crate::read::inventory::{Inventory, is_ordinary};
use crate::refusal::{Reason, Refusal, Result};
use crate::text::quote;
use crate::turn::{Engine, Turn};

/// Stands in for the title of every window that may not be read.
const WITHHELD: &str = "(blocked)";

pub struct Rules {
    pub policy: Policy,
    caller: Caller,
}

/// The `desktop` table of the settings.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    policy: Option<PathBuf>,
}

/// The policy that the desktop tools would follow.
pub fn load_policy(home: &quiethand_home::Home) -> quiethand_home::Result<Policy> {
    let named = home.settings::<Settings>("desktop")?.policy.map(|path| home.config_dir().join(path));
    Policy::load(named.as_deref())
}

impl Engine {
    /// A policy that was named and cannot be read is never replaced by the built-in one.
    pub fn rules(&self) -> Result<&Rules> {
        let rules = self.rules.get_or_init(|| match load_policy(&self.config.home) {
            Ok(policy) => Ok(Rules { policy, caller: Caller::with_ancestors(self.config.backend.system.ancestors()) }),
            Err(error) => Err(Reason::Blocked
                .because(format!("no policy, so nothing is read or done: {error}; mend that, and restart quiethand"))),
        });
        rules.as_ref().map_err(Clone::clone)
    }
}

impl Turn<'_> {
    /// Withholds the titles of windows that may not be read, before anything else sees them.
    pub fn screened(&self, mut inventory: Inventory) -> Result<Inventory> {
        self.engine.rules()?;
        let blocked = inventory.0.iter().filter(|window| self.admit_pixels(window).is_err());
        let blocked: HashSet<_> = blocked.map(|window| (window.id, window.pid)).collect();
        // The dialogs and menus of a window that is blocked by its title have other titles.
        let is_withheld = |window: &Window| {
            [window].into_iter().chain(inventory.owners(window)).any(|it| blocked.contains(&(it.id, window.pid)))
        };
        let withheld: HashSet<_> = inventory.0.iter().filter(|it| is_withheld(it)).map(|it| it.id).collect();
        for window in inventory.0.iter_mut().filter(|window| withheld.contains(&window.id)) {
            WITHHELD.clone_into(&mut window.title);
        }
        Ok(inventory)
    }

    pub fn allows_app(&self, name: &str) -> bool {
        self.engine.config.allow_apps.as_ref().is_none_or(|allowed| allowed.matches(name))
    }

    pub fn admit_pixels(&self, window: &Window) -> Result<()> {
        let Rules { policy, caller } = self.engine.rules()?;
        let block = policy.blocked(window, caller).map(|block| block.to_string());
        if block.is_none() && !self.allows_app(&window.process) {
            return Err(self.not_allowed(&quote(&window.process)));
        }
        // The policy may have blocked it by the title that is now withheld.
        match block.or_else(|| (window.title == WITHHELD).then(|| "blocked by its title".to_owned())) {
            Some(block) => Err(blocked(&format!("window {}", window.id), &block)),
            None => Ok(()),
        }
    }

    pub fn admit(&self, window: &Window) -> Result<()> {
        self.admit_pixels(window)?;
        if window.elevated {
            return Err(Reason::Blocked.because(format!(
                "{} runs elevated, and the system keeps us out of it; ask the user to start it without administrator rights",
                quote(&window.process)
            )));
        }
        Ok(())
    }

    pub fn admit_launch(&self, app: &App, options: &LaunchOptions) -> Result<()> {
        let program = app.program.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy());
        let policy = &self.engine.rules()?.policy;
        let mut names = program.as_deref().into_iter().chain(app.system_id.as_deref());
        if let Some((name, block)) = names.find_map(|name| Some((name, policy.blocked_program(name)?))) {
            return Err(blocked(&quote(name), &block.to_string()));
        }
        // A Store application has only its id.
        let name = program.as_deref().or(app.system_id.as_deref().filter(|_| app.document.is_none()));
        match (&self.engine.config.allow_apps, name) {
            (None, _) => Ok(()),
            (Some(_), _) if !options.args.is_empty() => {
                Err(Reason::Blocked.because("under --allow-apps, `launch` takes no `args`"))
            }
            (Some(_), Some(name)) if self.allows_app(name) => Ok(()),
            (Some(_), name) => Err(self.not_allowed(&name.map_or("whatever opens that".to_owned(), quote))),
        }
    }

    pub fn guard_closing(&self, window: &Window, whole_process: bool) -> Result<()> {
        // A file manager's window may close, although its process is also the shell.
        if (whole_process || !is_ordinary(window)) && self.engine.rules()?.policy.protects(window) {
            return Err(Reason::Blocked.because(format!(
                "{} is part of the shell or the session, and is never quit",
                quote(&window.process)
            )));
        }
        Ok(())
    }

    pub fn screen_notifications(&self, mut notifications: Vec<Notification>) -> Result<Vec<Notification>> {
        let policy = &self.engine.rules()?.policy;
        notifications.retain(|it| self.allows_app(&it.app) && policy.blocked_program(&it.app).is_none());
        notifications.iter_mut().for_each(|notification| policy.mask_codes(notification));
        Ok(notifications)
    }

    pub(super) fn not_allowed(&self, what: &str) -> Refusal {
        let allowed = self.engine.config.allow_apps.as_ref().map(ToString::to_string).unwrap_or_default();
        Reason::Blocked.because(format!("{what} is outside --allow-apps, which allows only {}", quote(&allowed)))
    }
}

fn blocked(what: &str, block: &str) -> Refusal {
    Reason::Blocked.because(format!("{what} is {block}, which the policy blocks; ask the user to do this themselves"))
}
