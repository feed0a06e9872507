//! The policy file.

use std::path::{Path, PathBuf};

use quiethand_home::{Result, parse_toml, read_text};
use serde::Deserialize;

use crate::apps::Apps;
use crate::confirm::{Keys, Risk, Vocabulary};
use crate::words::Text;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    #[serde(rename = "version")]
    _version: Version,
    pub(crate) apps: Apps,
    pub(crate) words: Vocabulary,
    pub(crate) keys: Keys,
    #[serde(rename = "risk")]
    pub(crate) risks: Vec<Risk>,
}

impl Policy {
    pub const BUILT_IN: &str = include_str!("../policy.toml");

    /// The file that `QUIETHAND_POLICY` names, else the one from the settings, else the built-in policy. A named file
    /// that is missing or invalid is an error, and must refuse every read and action.
    pub fn load(from_settings: Option<&Path>) -> Result<Self> {
        let from_environment = std::env::var_os("QUIETHAND_POLICY").filter(|path| !path.is_empty()).map(PathBuf::from);
        from_environment.as_deref().or(from_settings).map_or_else(|| Ok(Self::built_in()), Self::read)
    }

    pub fn read(path: &Path) -> Result<Self> {
        parse_toml(path, &read_text(path)?)
    }

    /// Whether a field with this label holds a password, though its toolkit does not say so.
    pub fn names_a_password(&self, label: &str) -> bool {
        self.words.passwords.find_in(&Text::of_label(label))
    }

    /// Whether a menu item of this name replaces the clipboard.
    pub fn names_a_copy(&self, label: &str) -> bool {
        self.words.copies.find_in(&Text::of_label(label))
    }

    pub fn names_a_paste(&self, label: &str) -> bool {
        self.words.pastes.find_in(&Text::of_label(label))
    }

    pub fn built_in() -> Self {
        parse_toml(Path::new("policy.toml"), Self::BUILT_IN).expect("the built-in policy is valid")
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "u32")]
struct Version;

impl TryFrom<u32> for Version {
    type Error = &'static str;

    fn try_from(version: u32) -> std::result::Result<Self, Self::Error> {
        if version == 1 { Ok(Self) } else { Err("this quiethand reads policies of version 1") }
    }
}
