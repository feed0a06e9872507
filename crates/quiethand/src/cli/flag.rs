//! One argument of a tool, as a flag.

use std::path::Path;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command};
use quiethand_home::{decode_text, read_text};
use quiethand_table::{Failure, Tool, vet_json};
use serde_json::{Number, Value};

pub struct Flag {
    pub name: String,
    description: String,
    kind: Kind,
    count: Count,
    required: bool,
    /// It may also be given without the flag.
    main: bool,
}

#[derive(PartialEq)]
enum Kind {
    Switch,
    /// A switch that may also be given a number.
    SwitchOrNumber,
    Number,
    Word(Vec<String>),
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq)]
enum Count {
    One,
    List,
    OneOrList,
}

pub fn kebab(name: &str) -> String {
    name.replace('_', "-")
}

impl Flag {
    pub fn all_of(tool: &Tool) -> Vec<Self> {
        let schema = Value::from(quiethand_mcp::input_schema(tool));
        let required = strings(&schema["required"]);
        let flag = |(name, schema): (&String, &Value)| {
            let (kind, count) = shape(schema);
            let description = schema["description"].as_str().unwrap_or_default().to_owned();
            let (required, main) = (required.contains(name), tool.main_argument == Some(name));
            Self { name: name.clone(), description, kind, count, required, main }
        };
        schema["properties"].as_object().into_iter().flatten().map(flag).collect()
    }

    pub fn add_to(&self, command: Command) -> Command {
        let mut flag = self.typed(Arg::new(&self.name).long(kebab(&self.name)).help(self.help()));
        if self.name.contains('_') {
            flag = flag.alias(&self.name);
        }
        let flag = flag.allow_hyphen_values(!matches!(self.kind, Kind::Switch | Kind::SwitchOrNumber));
        if !self.main {
            return command.arg(flag.required(self.required));
        }
        let bare = self.typed(Arg::new(self.bare_id()).help(format!("The same as --{}", kebab(&self.name))));
        let either = ArgGroup::new(format!("{} either way", self.name)).args([self.name.clone(), self.bare_id()]);
        command.arg(flag).arg(bare.allow_negative_numbers(true)).group(either.required(self.required))
    }

    pub fn value(&self, matches: &ArgMatches) -> Result<Option<Value>, Failure> {
        let bare = || self.main.then(|| matches.get_many::<String>(&self.bare_id())).flatten();
        let Some(words) = matches.get_many::<String>(&self.name).or_else(bare) else { return Ok(None) };
        let mut values = Vec::new();
        for word in words {
            let parsed = if self.count == Count::One {
                self.kind.parse(word).map(|one| vec![one])
            } else {
                self.kind.parse_list(word)
            };
            values.extend(parsed.map_err(|cause| Failure::usage(format!("--{}: {cause}", kebab(&self.name))))?);
        }
        Ok(if self.count != Count::List && values.len() == 1 { values.pop() } else { Some(values.into()) })
    }

    fn bare_id(&self) -> String {
        self.name.to_uppercase()
    }

    fn help(&self) -> String {
        let note = match (&self.kind, self.count) {
            (Kind::Json, _) => "[JSON, @FILE, or - for standard input]",
            (_, Count::One) => "",
            _ => "[repeatable]",
        };
        format!("{} {note}", self.description).trim().to_owned()
    }

    fn typed(&self, arg: Arg) -> Arg {
        let action = if self.count == Count::One { ArgAction::Set } else { ArgAction::Append };
        let arg = arg.action(action).value_name(self.bare_id());
        match &self.kind {
            Kind::Switch => arg
                .value_parser(BoolishValueParser::new().map(|truth| truth.to_string()))
                .value_name("BOOL")
                .hide_possible_values(true)
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("true"),
            Kind::SwitchOrNumber => arg.num_args(0..=1).default_missing_value("true"),
            Kind::Word(words) => arg.value_parser(PossibleValuesParser::new(words)).ignore_case(true),
            Kind::Number | Kind::Text | Kind::Json => arg,
        }
    }
}

fn shape(schema: &Value) -> (Kind, Count) {
    if schema["type"] == "array" {
        return (Kind::of(&schema["items"]), Count::List);
    }
    match schema["anyOf"].as_array().and_then(|branches| branches.iter().find(|branch| branch["type"] == "array")) {
        Some(list) => (Kind::of(&list["items"]), Count::OneOrList),
        None => (Kind::of(schema), Count::One),
    }
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(|item| Some(item.as_str()?.to_owned())).collect()
}

impl Kind {
    fn of(schema: &Value) -> Self {
        match schema["type"].as_str() {
            Some("boolean") => Self::Switch,
            Some("integer" | "number") => Self::Number,
            Some("object" | "array") => Self::Json,
            Some("string") if schema["enum"].is_array() => Self::Word(strings(&schema["enum"])),
            _ if schema["anyOf"][0]["type"] == "number" && schema["anyOf"][1]["type"] == "boolean" => {
                Self::SwitchOrNumber
            }
            _ if schema["oneOf"].is_array() => Self::Json,
            _ => Self::Text,
        }
    }

    fn parse(&self, word: &str) -> Result<Value, String> {
        match self {
            Self::Switch => Ok((word == "true").into()),
            Self::SwitchOrNumber => word.parse::<bool>().map(Value::from).or_else(|_| Self::Number.parse(word)),
            Self::Number => {
                word.trim().parse::<Number>().map(Value::from).map_err(|_| format!("{word:?} is no number"))
            }
            Self::Word(words) => Ok(words.iter().find(|known| known.eq_ignore_ascii_case(word)).cloned().into()),
            Self::Text => Ok(word.into()),
            Self::Json => parse_json(word),
        }
    }

    /// One word may hold several items: as a JSON array or, for numbers, between commas.
    fn parse_list(&self, word: &str) -> Result<Vec<Value>, String> {
        if *self == Self::Number {
            return word.trim_matches(['[', ']']).split(',').map(|number| self.parse(number)).collect();
        }
        if *self == Self::Text
            && let Ok(texts) = serde_json::from_str::<Vec<String>>(word)
        {
            return Ok(texts.into_iter().map(Value::from).collect());
        }
        Ok(match self.parse(word)? {
            Value::Array(items) => items,
            item => vec![item],
        })
    }
}

fn parse_json(word: &str) -> Result<Value, String> {
    let text = match word.strip_prefix('@') {
        Some(file) => read_text(Path::new(file)),
        None if word == "-" => decode_text(std::io::stdin(), Path::new("standard input")),
        None => {
            let remedy = "if the shell removed its quotes, pass it as @FILE or on standard input with -";
            return serde_json::from_str(word).map_err(|error| format!("invalid JSON: {error}; {remedy}"));
        }
    };
    let text = text.map_err(|error| error.to_string())?;
    let parsed =
        vet_json(text.as_bytes()).and_then(|()| serde_json::from_str(&text).map_err(|error| error.to_string()));
    parsed.map_err(|error| format!("invalid JSON in {word}: {error}"))
}
