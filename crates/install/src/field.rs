//! The fields of an entry under our name, among which the user may keep their own.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Result;
use crate::document::{Document, lookup, with};

/// An object of which each variable is a field of its own.
const VALUES: &str = "env";
/// A list that we only add to.
const NAMES: &str = "env_vars";
/// Where a value that the user chose wins over ours.
const PREFERENCES: [&str; 3] = ["alwaysLoad", "exposure", VALUES];

/// A field that we changed. It holds nothing of the user's but the value that ours replaced.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Written {
    keys: Vec<String>,
    /// For [`NAMES`], those that we added.
    value: Value,
    displaced: Option<Value>,
}

/// Changes only what differs, and brings `written` up to date.
pub fn write_all(
    document: &mut Document,
    member: &[String],
    fields: &Map<String, Value>,
    written: &mut Vec<Written>,
) -> Result<()> {
    for (name, value) in fields {
        let (keys, is_preference) = (with(member, name), PREFERENCES.contains(&name.as_str()));
        match value {
            Value::Array(names) if name == NAMES => add_names(document, keys, names, written)?,
            Value::Object(variables) if name == VALUES => {
                for (variable, value) in variables {
                    write(document, with(&keys, variable), value, is_preference, written)?;
                }
            }
            _ => write(document, keys, value, is_preference, written)?,
        }
    }
    Ok(())
}

fn write(
    document: &mut Document,
    keys: Vec<String>,
    value: &Value,
    is_preference: bool,
    written: &mut Vec<Written>,
) -> Result<()> {
    let present = lookup(&document.value(), &keys).cloned();
    let ours = written.iter().find(|field| field.keys == keys && present.as_ref() == Some(&field.value));
    if present.as_ref() == Some(value) || is_preference && present.is_some() && ours.is_none() {
        return Ok(());
    }
    let displaced = ours.map_or(present, |field| field.displaced.clone());
    document.set(&keys, value)?;
    written.retain(|field| field.keys != keys);
    written.push(Written { keys, value: value.clone(), displaced });
    Ok(())
}

fn add_names(document: &mut Document, keys: Vec<String>, names: &[Value], written: &mut Vec<Written>) -> Result<()> {
    let present = list(&document.value(), &keys);
    let missing: Vec<_> = names.iter().filter(|name| !present.contains(name)).cloned().collect();
    if !missing.is_empty() {
        missing.iter().try_for_each(|name| document.push(&keys, name))?;
        written.push(Written { keys, value: missing.into(), displaced: None });
    }
    Ok(())
}

fn list(root: &Value, keys: &[String]) -> Vec<Value> {
    lookup(root, keys).and_then(Value::as_array).cloned().unwrap_or_default()
}

impl Written {
    /// Leaves alone a value that the user has changed since.
    pub fn undo(&self, document: &mut Document) -> Result<()> {
        let root = document.value();
        let Some((name, parents)) = self.keys.split_last() else { return Ok(()) };
        match (&self.value, &self.displaced) {
            (Value::Array(added), _) if name == NAMES => {
                let mut names = list(&root, &self.keys);
                names.retain(|name| !added.contains(name));
                if lookup(&root, &self.keys).is_some() {
                    document.set(&self.keys, &names.into())?;
                }
                document.remove_if_empty(&self.keys)
            }
            // The command goes back too, and a launcher such as `npx` would take our first word for a package's name.
            (Value::Array(ours), Some(Value::Array(theirs))) if name == "args" && list(&root, &self.keys) != *ours => {
                let launcher = theirs.iter().take_while(|word| Some(*word) != ours.first()).cloned();
                document.set(&self.keys, &launcher.chain(list(&root, &self.keys)).collect())
            }
            (value, _) if lookup(&root, &self.keys) != Some(value) => Ok(()),
            (_, Some(displaced)) => document.set(&self.keys, displaced),
            (_, None) => document.remove(&self.keys).and_then(|()| document.remove_if_empty(parents)),
        }
    }
}
