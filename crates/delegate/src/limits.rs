//! The program's `--read-only` and `--allow-apps`, which delegating must not get around.

use quiethand_home::AppGlobs;
use quiethand_table::Failure;

use crate::settings::Mode;

#[derive(Clone, Default)]
pub struct Limits {
    pub read_only: bool,
    pub allow_apps: Option<AppGlobs>,
}

impl Limits {
    pub(crate) fn mode(&self, asked: Option<Mode>, usual: Mode) -> Result<Mode, Failure> {
        match (self.read_only, asked) {
            (false, _) => Ok(asked.unwrap_or(usual)),
            (true, None | Some(Mode::Plan)) => Ok(Mode::Plan),
            (true, Some(Mode::AcceptEdits)) => {
                Err(Failure::refused("read_only", "quiethand was started with --read-only; use the mode plan"))
            }
        }
    }

    pub(crate) fn apps(&self, allowed: AppGlobs) -> AppGlobs {
        self.allow_apps.iter().fold(allowed, |allowed, limit| allowed.intersection(limit))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn narrowed(allowed: &str, limit: &str) -> String {
        let limits = Limits { read_only: false, allow_apps: Some(limit.parse().unwrap()) };
        limits.apps(allowed.parse().unwrap()).to_string()
    }

    #[test]
    fn only_applications_on_both_lists_remain() {
        assert_eq!(narrowed("notepad,org.gnome.*,paint", "note*,org.gnome.Maps"), "notepad,org.gnome.Maps");
        assert_eq!(narrowed("calc*", "calc?"), "calc?");
        assert_eq!(narrowed("", "*"), "");
        assert_eq!(narrowed("*", ""), "");
    }
}
