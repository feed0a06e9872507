//! The tools as subcommands.

use std::ffi::OsString;

use clap::{ArgMatches, Command, CommandFactory, Subcommand, ValueEnum};
use quiethand_home::Home;
use quiethand_table::{Failure, Tool};
use serde_json::{Map, Value};

use super::Shared;
use super::flag::{Flag, kebab};
use crate::commands::Builtin;
use crate::families::{Family, Options};

pub struct Grammar {
    pub(super) tools: Vec<(Family, Tool)>,
    pub(super) has_builtins: bool,
}

pub struct ToolCall {
    pub family: Family,
    pub name: &'static str,
    pub arguments: Value,
}

impl Grammar {
    pub fn of(home: &Home) -> Self {
        Self {
            tools: Family::value_variants().iter().flat_map(|&family| tools_of(family, home)).collect(),
            has_builtins: true,
        }
    }

    /// Only the subcommand that `words` begin with, if they do: the whole grammar costs a fifth of a short command's time.
    pub fn for_words(home: &Home, words: &[OsString]) -> Self {
        let word = |index: usize| words.get(index).and_then(|word| word.to_str()).unwrap_or_default();
        let group = Family::value_variants().iter().find(|family| family.group() == Some(word(1)));
        if group.is_none() && Builtin::has_subcommand(word(1)) {
            return Self { tools: Vec::new(), has_builtins: true };
        }
        let families = Family::value_variants().iter().filter(|family| family.group() == group.and(Some(word(1))));
        let name = word(if group.is_some() { 2 } else { 1 });
        let named = families.flat_map(|&family| tools_of(family, home)).find(|(_, tool)| kebab(tool.name) == name);
        named.map_or_else(|| Self::of(home), |tool| Self { tools: vec![tool], has_builtins: false })
    }

    pub fn whole(&self) -> Command {
        self.command(|_| true)
    }

    /// Builds the schemas of only those tools that `words` name.
    pub fn parse(&self, words: Vec<OsString>) -> Result<ArgMatches, clap::Error> {
        let command = self.command(|tool| words.iter().any(|word| word == tool.name || *word == *kebab(tool.name)));
        let words = attach_truth_values(&command, words);
        command.try_get_matches_from(words)
    }

    /// None for a subcommand that is not a tool.
    pub fn tool_call(&self, matches: &ArgMatches) -> Result<Option<ToolCall>, Failure> {
        let called = self.tools.iter().find_map(|(family, tool)| {
            let parent = family.group().map_or(Some(matches), |group| called(matches, group))?;
            Some((*family, tool, called(parent, &kebab(tool.name))?))
        });
        let Some((family, tool, matches)) = called else { return Ok(None) };
        let mut arguments = Map::new();
        for flag in Flag::all_of(tool) {
            if let Some(value) = flag.value(matches)? {
                arguments.insert(flag.name, value);
            }
        }
        Ok(Some(ToolCall { family, name: tool.name, arguments: arguments.into() }))
    }

    fn command(&self, with_flags: impl Fn(&Tool) -> bool) -> Command {
        let shared = Shared::command();
        let about = shared.get_about().cloned().unwrap_or_default();
        let root = if self.has_builtins { Builtin::augment_subcommands(shared) } else { shared };
        let mut root = root.about(about).long_about(None).subcommand_required(true);
        for (family, tool) in &self.tools {
            let command = subcommand(tool, with_flags(tool));
            root = match family.group() {
                None => root.subcommand(command),
                Some(group) if self.has_builtins => {
                    root.mut_subcommand(group, |parent| parent.arg_required_else_help(false).subcommand(command))
                }
                Some(group) => root.subcommand(Command::new(group).subcommand(command)),
            };
        }
        root
    }
}

fn tools_of(family: Family, home: &Home) -> impl Iterator<Item = (Family, Tool)> + use<> {
    family.tools(home, &Options::default()).into_iter().map(move |tool| (family, tool))
}

fn called<'a>(parent: &'a ArgMatches, name: &str) -> Option<&'a ArgMatches> {
    parent.subcommand().filter(|(called, _)| *called == name).map(|(_, matches)| matches)
}

fn subcommand(tool: &Tool, with_flags: bool) -> Command {
    let summary = tool.description.lines().next().and_then(|line| line.split(". ").next()).unwrap_or_default();
    let mut command = Command::new(kebab(tool.name)).about(summary.trim_end_matches('.')).long_about(tool.description);
    if tool.name.contains('_') {
        command = command.alias(tool.name);
    }
    if with_flags { Flag::all_of(tool).iter().fold(command, |command, flag| flag.add_to(command)) } else { command }
}

/// Turns `--switch false` into `--switch=false`. Otherwise `false` would be taken for the main argument.
fn attach_truth_values(command: &Command, words: Vec<OsString>) -> Vec<OsString> {
    fn is_switch(command: &Command, long: &str) -> bool {
        command.get_arguments().any(|flag| flag.is_require_equals_set() && flag.get_long() == Some(long))
            || command.get_subcommands().any(|command| is_switch(command, long))
    }
    let mut attached: Vec<OsString> = Vec::new();
    for word in words {
        let is_truth = word.eq_ignore_ascii_case("true") || word.eq_ignore_ascii_case("false");
        let long = attached.last().and_then(|last| last.to_str()?.strip_prefix("--"));
        let follows_switch = is_truth && long.is_some_and(|long| is_switch(command, &kebab(long)));
        match attached.last_mut() {
            Some(switch) if follows_switch => switch.extend(["=".into(), word]),
            _ => attached.push(word),
        }
    }
    attached
}
