//! The command line.

mod flag;
mod grammar;
mod reference;
mod terminal;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{FromArgMatches, Parser, ValueEnum};
use quiethand_home::Home;
use quiethand_table::{Failure, Status};
use serde_json::Value;

pub use self::grammar::Grammar;
pub use self::reference::reference;
pub use self::terminal::{Terminal, interruption};
use crate::commands::Builtin;
use crate::families::{Family, Options};

#[derive(Parser)]
#[command(name = "quiethand", bin_name = "quiethand", version, about, long_about = None)]
struct Shared {
    #[command(flatten)]
    options: Options,
    /// Print one JSON object, or text [default: json for a tool; text for doctor, install and uninstall]
    #[arg(long, global = true, ignore_case = true)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Json,
    Text,
}

impl Format {
    pub fn print(self, json: &Value, text: &str) -> Result<(), Failure> {
        match self {
            Self::Json => print(&json.to_string()),
            Self::Text => print(text.trim_end_matches('\n')),
        }
    }
}

pub fn run(words: Vec<OsString>) -> Result<Status, Failure> {
    let home = Home::locate()?;
    let grammar = Grammar::for_words(&home, &words);
    let matches = match grammar.parse(words) {
        Ok(matches) => matches,
        Err(help) if !help.use_stderr() => return print(help.to_string().trim_end()).map(|()| Status::Done),
        Err(error) => return Err(usage(&error)),
    };
    let Shared { options, format } = Shared::from_arg_matches(&matches).map_err(|error| usage(&error))?;
    let Some(call) = grammar.tool_call(&matches)? else {
        let builtin = Builtin::from_arg_matches(&matches).map_err(|error| usage(&error))?;
        return builtin.run(&home, &options, format.unwrap_or(Format::Text));
    };
    let tools = call.family.tools(&home, &options);
    let tool = tools.iter().find(|tool| tool.name == call.name).ok_or_else(|| {
        Failure::refused("not_offered", format!("{} is not offered with these options; leave them out", call.name))
    })?;
    let reply = tool.run(call.arguments, &Terminal::new())?;
    format.unwrap_or(Format::Json).print(&reply.json, &reply.text)?;
    if call.family == Family::Desktop {
        // The system frees all that they hold, and ending their threads first would only race with the exit.
        std::mem::forget(tools);
    }
    Ok(reply.status)
}

/// Writes a line to standard output. A reader that has seen enough, as `head` does, is no fault.
pub fn print(text: &str) -> Result<(), Failure> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::failed("output", format!("the command ran, but its output cannot be written: {error}")))
        }
        _ => Ok(()),
    }
}

fn usage(error: &clap::Error) -> Failure {
    let text = error.to_string();
    let paragraphs = text.trim_start_matches("error: ").split("\n\n");
    let paragraphs = paragraphs.filter(|text| !text.starts_with("Usage:") && !text.starts_with("For more information"));
    let sentences: Vec<_> = paragraphs.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    Failure::usage(format!("{}; see --help", sentences.join("; ")))
}
