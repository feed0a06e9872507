//! JSON, with comments and trailing commas.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use quiethand_home::Error;
use serde_json::Value;

use super::Syntax;

/// No client reads more than this, so anything else is a mistake that the user should hear of.
const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub struct Json(CstRootNode);

pub fn parse(path: &Path, text: &str) -> Result<Json, Error> {
    let root = CstRootNode::parse(text, &DIALECT);
    root.map(Json).map_err(|fault| {
        Error::invalid(path, text, fault.range().start, format!("this is not JSON ({}); mend it", fault.kind()))
    })
}

impl Json {
    fn object(&self, keys: &[String]) -> Option<CstObject> {
        keys.iter().try_fold(self.0.object_value_or_create()?, |object, key| object.object_value_or_create(key))
    }
}

impl Syntax for Json {
    fn value(&self) -> Value {
        self.0.to_serde_value().unwrap_or_default()
    }

    fn set(&mut self, parents: &[String], key: &str, value: &Value) -> Option<()> {
        let object = self.object(parents)?;
        if let Some(property) = object.get(key) {
            property.set_value(input(value));
        } else {
            object.append(key, input(value));
        }
        Some(())
    }

    fn push(&mut self, parents: &[String], key: &str, value: &Value) -> Option<()> {
        self.object(parents)?.array_value_or_create(key)?.append(input(value));
        Some(())
    }

    fn remove(&mut self, parents: &[String], key: &str) -> Option<()> {
        let child = |node: CstNode, key: &str| match node.as_array() {
            Some(array) => array.elements().into_iter().nth(key.parse().ok()?),
            None => node.as_object()?.get(key)?.value(),
        };
        let parent = parents.iter().try_fold(self.0.value()?, |node, key| child(node, key))?;
        match parent.as_object() {
            Some(object) => object.get(key)?.remove(),
            None => child(parent, key)?.remove(),
        }
        Some(())
    }

    fn text(&self) -> String {
        self.0.to_string()
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => CstInputValue::Bool(*truth),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(name, value)| (name.clone(), input(value))).collect())
        }
    }
}
