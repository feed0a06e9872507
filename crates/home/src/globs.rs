//! Patterns for application names.

use std::fmt;
use std::str::FromStr;

use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, Deserializer, de};

/// Each pattern matches a whole identifier in any letter case, with or without `.exe`. Only `*` and `?` are special.
#[derive(Clone, Debug, Default)]
pub struct AppGlobs {
    patterns: Vec<String>,
    set: GlobSet,
}

impl AppGlobs {
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, globset::Error> {
        let patterns = patterns.into_iter().map(|pattern| pattern.as_ref().trim().to_owned());
        let patterns: Vec<_> = patterns.filter(|pattern| !pattern.is_empty()).collect();
        let mut set = GlobSet::builder();
        for pattern in &patterns {
            set.add(GlobBuilder::new(&only_wildcards(&fold(pattern))).backslash_escape(false).build()?);
        }
        Ok(Self { set: set.build()?, patterns })
    }

    pub fn matches(&self, identifier: &str) -> bool {
        self.set.is_match(fold(identifier))
    }

    /// The patterns of each list that the other list covers.
    pub fn intersection(&self, other: &Self) -> Self {
        Self::new(self.covered_by(other).chain(other.covered_by(self))).expect("each pattern was valid before")
    }

    fn covered_by(&self, other: &Self) -> impl Iterator<Item = &String> {
        // Only a `*` matches so long a run.
        let anything = "*".repeat(256);
        self.patterns.iter().filter(move |pattern| other.matches(&pattern.replace('*', &anything)))
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }
}

fn fold(name: &str) -> String {
    let name = name.to_lowercase();
    name.strip_suffix(".exe").unwrap_or(&name).to_owned()
}

fn only_wildcards(pattern: &str) -> String {
    globset::escape(pattern).replace("[*]", "*").replace("[?]", "?")
}

/// From patterns separated by commas.
impl FromStr for AppGlobs {
    type Err = globset::Error;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        Self::new(list.split(','))
    }
}

impl<'de> Deserialize<'de> for AppGlobs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let lists = Vec::<String>::deserialize(deserializer)?;
        // As on the command line, to which a list may be handed on.
        Self::new(lists.iter().flat_map(|list| list.split(','))).map_err(de::Error::custom)
    }
}

impl fmt::Display for AppGlobs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.patterns.join(","))
    }
}
