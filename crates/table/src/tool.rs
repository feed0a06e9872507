//! One row of the command table.

use schemars::{JsonSchema, Schema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Call, Failure, Reply};

/// What a tool may do. Clients decide from it whether to ask the person first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    ReadOnly,
    /// Adds to our own state and destroys nothing.
    Additive,
    /// Acts on other programs or on the user's files.
    Outward,
}

type Handler = Box<dyn Fn(Value, &dyn Call) -> Result<Reply, Failure> + Send + Sync>;

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub effect: Effect,
    /// The argument that the command line also takes without its flag.
    pub main_argument: Option<&'static str>,
    pub input_schema: Box<dyn Fn() -> Schema + Send + Sync>,
    pub output_schema: Option<fn() -> Schema>,
    /// A preset that MCP does not list.
    pub command_line_only: bool,
    /// What a server runs once, beside its first requests, if it offers the tool.
    pub when_served: Option<Box<dyn FnOnce() + Send + Sync>>,
    handler: Handler,
}

impl Tool {
    /// `A` should deny unknown fields. Its doc comments describe the arguments.
    pub fn new<A: DeserializeOwned + JsonSchema>(
        name: &'static str,
        description: &'static str,
        effect: Effect,
        run: impl Fn(A, &dyn Call) -> Result<Reply, Failure> + Send + Sync + 'static,
    ) -> Self {
        let handler = move |arguments: Value, call: &dyn Call| run(parse_arguments(name, &arguments)?, call);
        let input_schema: fn() -> Schema = schema_of::<A>;
        Self {
            name,
            description,
            effect,
            main_argument: None,
            input_schema: Box::new(input_schema),
            output_schema: None,
            command_line_only: false,
            when_served: None,
            handler: Box::new(handler),
        }
    }

    pub fn main_argument(self, name: &'static str) -> Self {
        Self { main_argument: Some(name), ..self }
    }

    /// For a tool whose arguments are derived from another's.
    pub fn input(self, schema: impl Fn() -> Schema + Send + Sync + 'static) -> Self {
        Self { input_schema: Box::new(schema), ..self }
    }

    pub fn output<O: JsonSchema>(self) -> Self {
        Self { output_schema: Some(schema_of::<O>), ..self }
    }

    pub fn when_served(self, start: impl FnOnce() + Send + Sync + 'static) -> Self {
        Self { when_served: Some(Box::new(start)), ..self }
    }

    pub fn command_line_only(self) -> Self {
        Self { command_line_only: true, ..self }
    }

    pub fn run(&self, arguments: Value, call: &dyn Call) -> Result<Reply, Failure> {
        (self.handler)(arguments, call)
    }
}

pub fn parse_arguments<A: DeserializeOwned>(tool: &str, arguments: &Value) -> Result<A, Failure> {
    serde_path_to_error::deserialize(arguments)
        .or_else(|_| serde_path_to_error::deserialize(with_whole_numbers(arguments)))
        .map_err(|error| Failure::usage(format!("bad arguments for {tool}: {error}")))
}

/// To JSON Schema, and to some models, `3.0` is an integer.
fn with_whole_numbers(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(with_whole_numbers).collect(),
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), with_whole_numbers(field))).collect(),
        _ => match value.as_f64().filter(|&number| value.is_f64() && number as i64 as f64 == number) {
            Some(number) => (number as i64).into(),
            None => value.clone(),
        },
    }
}

pub fn schema_of<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12()
        .with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        })
        .into_generator()
        .into_root_schema_for::<T>()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde_json::json;

    use super::*;

    #[test]
    fn a_whole_number_may_have_a_point_and_a_fraction_is_refused() {
        let parse = |number: f64| parse_arguments::<BTreeMap<String, Vec<u32>>>("tool", &json!({"ids": [number]}));
        assert_eq!(parse(3.0).unwrap()["ids"], [3]);
        assert!(parse(3.5).unwrap_err().message.contains("ids[0]"));
    }
}
