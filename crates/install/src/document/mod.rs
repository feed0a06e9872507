//! A settings file that is edited in place, with its comments and layout.

mod json;
mod toml;

use std::path::{Path, PathBuf};

use quiethand_home::Error;
use quiethand_table::Failure;
use serde_json::{Value, json};

use crate::{Result, transaction};

const BOM: &str = "\u{feff}";

/// Edits by path. A key of an array is its index. Each gives `None` where the path leads through something else.
pub trait Syntax {
    fn value(&self) -> Value;
    /// Creates the missing parents.
    fn set(&mut self, parents: &[String], key: &str, value: &Value) -> Option<()>;
    /// Appends to an array, which it creates if that is missing.
    fn push(&mut self, parents: &[String], key: &str, value: &Value) -> Option<()>;
    fn remove(&mut self, parents: &[String], key: &str) -> Option<()>;
    fn text(&self) -> String;
}

pub struct Document {
    path: PathBuf,
    syntax: Box<dyn Syntax>,
    has_bom: bool,
    has_crlf: bool,
    /// Each edit in a line. Unlike a diff, they show nothing of the neighbours, which may be secrets.
    pub edits: Vec<String>,
}

impl Document {
    /// A missing file is an empty one.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &transaction::read(path)?.unwrap_or_default())
    }

    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let whole = str::from_utf8(bytes).map_err(|fault| {
            let advice = "this is not UTF-8 text; save the file as UTF-8";
            Error::invalid(path, &String::from_utf8_lossy(bytes), fault.valid_up_to(), advice)
        })?;
        let text = whole.strip_prefix(BOM).unwrap_or(whole);
        let has_crlf = text.contains('\n') && text.matches('\n').count() == text.matches("\r\n").count();
        let text = if has_crlf { text.replace("\r\n", "\n") } else { text.to_owned() };
        let is_toml = path.extension().is_some_and(|extension| extension == "toml");
        let syntax: Box<dyn Syntax> =
            if is_toml { Box::new(toml::parse(path, &text)?) } else { Box::new(json::parse(path, &text)?) };
        Ok(Self { path: path.into(), syntax, has_bom: whole.starts_with(BOM), has_crlf, edits: Vec::new() })
    }

    pub fn bytes(&self) -> Vec<u8> {
        let text = self.syntax.text();
        let text = if self.has_crlf { text.replace('\n', "\r\n") } else { text };
        [if self.has_bom { BOM } else { "" }, text.as_str()].concat().into_bytes()
    }

    pub fn value(&self) -> Value {
        self.syntax.value()
    }

    pub fn set(&mut self, keys: &[String], value: &Value) -> Result<()> {
        self.edits.push(format!("{} = {value}", keys.join(".")));
        self.edit(keys, |syntax, parents, key| syntax.set(parents, key, value))
    }

    pub fn push(&mut self, keys: &[String], value: &Value) -> Result<()> {
        self.edits.push(format!("{} += {value}", keys.join(".")));
        self.edit(keys, |syntax, parents, key| syntax.push(parents, key, value))
    }

    pub fn remove(&mut self, keys: &[String]) -> Result<()> {
        self.edits.push(format!("remove {}", keys.join(".")));
        self.edit(keys, |syntax, parents, key| syntax.remove(parents, key))
    }

    pub fn remove_if_empty(&mut self, keys: &[String]) -> Result<()> {
        let is_empty = |value: &Value| *value == json!({}) || *value == json!([]);
        if lookup(&self.value(), keys).is_some_and(is_empty) { self.remove(keys) } else { Ok(()) }
    }

    pub fn refusal(&self, keys: &[String], fault: &str) -> Failure {
        Failure::refused("settings_conflict", format!("{}: `{}` {fault}", self.path.display(), keys.join(".")))
    }

    fn edit(
        &mut self,
        keys: &[String],
        edit: impl FnOnce(&mut dyn Syntax, &[String], &str) -> Option<()>,
    ) -> Result<()> {
        let edited = keys.split_last().and_then(|(key, parents)| edit(&mut *self.syntax, parents, key));
        edited
            .ok_or_else(|| self.refusal(keys, "is, or lies in, a value of another type than the client reads; mend it"))
    }
}

pub fn with(keys: &[String], key: &str) -> Vec<String> {
    keys.iter().cloned().chain([key.to_owned()]).collect()
}

pub fn lookup<'a>(root: &'a Value, keys: &[String]) -> Option<&'a Value> {
    keys.iter().try_fold(root, |value, key| match value {
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        _ => value.get(key),
    })
}
