//! The server's command line. A client's file is the truth about it, so an upgrade keeps what the user put there.

use serde_json::Value;

const SUBCOMMAND: &str = "mcp";
/// They may also stand before the subcommand, among a runner's own words.
const GLOBAL_OPTIONS: [&str; 4] = ["--agent", "--allow-apps", "--read-only", "--trace"];
const DEFAULT_FAMILY: &str = "desktop";

/// The words after the subcommand.
#[derive(Default)]
pub struct Arguments(Vec<String>);

impl Arguments {
    pub fn of(server: &Value) -> Self {
        let words = server["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let is_ours = |word: &str| word == SUBCOMMAND || GLOBAL_OPTIONS.iter().any(|option| word.starts_with(option));
        let mut words: Vec<_> = words.skip_while(|word| !is_ours(word)).map(String::from).collect();
        if let Some(subcommand) = words.iter().position(|word| word == SUBCOMMAND) {
            words.remove(subcommand);
        }
        Self(words)
    }

    pub fn words(&self) -> Vec<&str> {
        [SUBCOMMAND].into_iter().chain(self.0.iter().map(String::as_str)).collect()
    }

    pub fn value(&self, option: &str) -> Option<&str> {
        self.find(option).next().map(|(_, value)| value)
    }

    /// Changes no word if the option already has that value.
    pub fn set(&mut self, option: &str, value: &str) {
        if self.value(option) != Some(value) {
            let places: Vec<_> = self.find(option).map(|(place, _)| place).collect();
            places.into_iter().rev().for_each(|place| drop(self.0.drain(place)));
            self.0.extend([option, value].map(String::from));
        }
    }

    pub fn switch_on(&mut self, option: &str) {
        if !self.0.iter().any(|word| word == option) {
            self.0.push(option.into());
        }
    }

    pub fn families(&self) -> Vec<String> {
        let named: Vec<_> = self.find("--tools").flat_map(|(_, list)| list.split(',')).map(str::to_lowercase).collect();
        if named.is_empty() { vec![DEFAULT_FAMILY.into()] } else { named }
    }

    pub fn has_relay(&self) -> bool {
        self.families().iter().any(|family| family == "relay")
    }

    /// Each `--option value` and `--option=value`: its words, and its value.
    fn find(&self, option: &str) -> impl Iterator<Item = (std::ops::Range<usize>, &str)> {
        self.0.iter().enumerate().filter_map(move |(index, word)| match word.strip_prefix(option)? {
            "" => Some((index..index + 2, self.0.get(index + 1)?.as_str())),
            rest => Some((index..index + 1, rest.strip_prefix('=')?)),
        })
    }
}
