//! One thing of ours in a client's settings: how it is found, added and taken out.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Result;
use crate::document::{Document, lookup, with};
use crate::field::{self, Written};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// Fields of an object under our name. The user may keep others beside them.
    Member { keys: Vec<String>, fields: Map<String, Value> },
    /// A handler in the list `hooks.EVENT`, which others share.
    Hook { event: String, matcher: Option<String>, handler: Value },
}

/// An entry as it was written, with what it takes to remove it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Added {
    pub entry: Entry,
    /// How many of its keys, from the outside in, were there before.
    found_keys: usize,
    written: Vec<Written>,
}

impl Entry {
    fn keys(&self) -> Vec<String> {
        match self {
            Self::Member { keys, .. } => keys.clone(),
            Self::Hook { event, .. } => vec!["hooks".into(), event.clone()],
        }
    }

    /// Whether this is a later form of `other`, to be written over it.
    pub fn succeeds(&self, other: &Self) -> bool {
        matches!(self, Self::Member { .. }) && self.keys() == other.keys() || self == other
    }

    /// Whether it is there, however the user has adjusted it.
    pub fn is_in(&self, root: &Value) -> bool {
        match self {
            Self::Member { keys, fields } => {
                lookup(root, keys).is_some_and(|member| member.get("command") == fields.get("command"))
            }
            Self::Hook { .. } => self.hook_position(root).is_some(),
        }
    }

    /// The index of a hook's group, and its own in that group.
    pub fn hook_position(&self, root: &Value) -> Option<(usize, usize)> {
        let Self::Hook { handler, .. } = self else { return None };
        let is_ours = |other: &Value| ["command", "args"].iter().all(|name| other.get(name) == handler.get(name));
        let mut groups = lookup(root, &self.keys())?.as_array()?.iter().enumerate();
        groups.find_map(|(index, group)| Some((index, group["hooks"].as_array()?.iter().position(is_ours)?)))
    }

    /// Changes only what differs. `earlier` is the record of the entry that this one succeeds.
    pub fn add_to(self, document: &mut Document, earlier: Option<&Added>) -> Result<Added> {
        let (root, keys) = (document.value(), self.keys());
        let (found_keys, mut written) = match earlier.filter(|earlier| earlier.entry.is_in(&root)) {
            Some(earlier) => (earlier.found_keys, earlier.written.clone()),
            None => ((1..=keys.len()).take_while(|&depth| lookup(&root, &keys[..depth]).is_some()).count(), Vec::new()),
        };
        match &self {
            Self::Member { .. } if has_address(&root, &keys) => {
                return Err(document.refusal(&keys, "is a server with an address; rename or remove it"));
            }
            Self::Member { fields, .. } => field::write_all(document, &keys, fields, &mut written)?,
            Self::Hook { .. } if self.is_in(&root) => {}
            Self::Hook { matcher: Some(matcher), handler, .. } => {
                document.push(&keys, &json!({"matcher": matcher, "hooks": [handler]}))?;
            }
            Self::Hook { handler, .. } => document.push(&keys, &json!({"hooks": [handler]}))?,
        }
        // Of a repeated key we edit the first, and clients read the last.
        if !self.is_in(&document.value()) {
            return Err(document.refusal(&keys, "has a key that stands twice; merge the two"));
        }
        Ok(Added { entry: self, found_keys, written })
    }
}

fn has_address(root: &Value, server: &[String]) -> bool {
    ["url", "httpUrl", "serverUrl"].iter().any(|name| lookup(root, &with(server, name)).is_some())
}

impl Added {
    /// An entry of ours that no record tells of.
    pub fn found(entry: Entry) -> Self {
        Self { found_keys: entry.keys().len() - 1, entry, written: Vec::new() }
    }

    /// Leaves alone an entry that the user has removed, or pointed at another program.
    pub fn remove_from(&self, document: &mut Document) -> Result<()> {
        let (root, keys) = (document.value(), self.entry.keys());
        if let Some((group, handler)) = self.entry.hook_position(&root) {
            let group = with(&keys, &group.to_string());
            let handlers = with(&group, "hooks");
            let is_alone = lookup(&root, &handlers).and_then(Value::as_array).is_some_and(|list| list.len() == 1);
            document.remove(&if is_alone { group } else { with(&handlers, &handler.to_string()) })?;
        } else if self.entry.is_in(&root) && self.found_keys < keys.len() {
            document.remove(&keys)?;
        } else if self.entry.is_in(&root) {
            self.written.iter().rev().try_for_each(|field| field.undo(document))?;
        }
        (self.found_keys + 1..=keys.len()).rev().try_for_each(|depth| document.remove_if_empty(&keys[..depth]))
    }
}
