//! Whether each client is registered, for `doctor`.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::arguments::Arguments;
use crate::document::Document;
use crate::entry::Entry;
use crate::receipt::Receipt;
use crate::registration::Registration;
use crate::{Client, Result, Setup, transaction};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Health {
    Ok,
    /// Something is limited, or not set up.
    Warning,
    /// Something that should work does not.
    Problem,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: String,
    pub status: Health,
    /// Unless all is well, it says how to mend it.
    pub detail: String,
}

impl Check {
    pub fn new(name: &str, (status, detail): (Health, impl Into<String>)) -> Self {
        Self { name: name.into(), status, detail: detail.into() }
    }
}

pub type Finding = (Health, String);

/// Changes nothing, and starts no client.
pub fn check(setup: &Setup) -> Vec<Check> {
    let judged = |name: &str, finding: Result<Finding>| {
        Check::new(name, finding.unwrap_or_else(|failure| (Health::Problem, failure.message)))
    };
    let receipt = match Receipt::read(setup) {
        Ok(receipt) => receipt,
        Err(failure) => return vec![judged("clients", Err(failure))],
    };
    let mut checks = Vec::new();
    for &client in Client::ALL {
        let registration = receipt.clients.get(&client);
        if registration.is_some() || client.is_present(setup) {
            checks.push(judged(client.name(), registered(client, registration, setup)));
        }
    }
    if checks.is_empty() {
        checks.push(Check::new("clients", (Health::Warning, "none was found; name one to `quiethand install`")));
    }
    if let Some(finding) = receipt.clients.get(&Client::Codex).and_then(|codex| hook_trust(codex, setup).transpose()) {
        checks.push(judged("codex_hooks", finding));
    }
    if !receipt.is_empty() {
        checks.push(judged("program", stable_program(setup)));
    }
    checks
}

fn read(path: &Path) -> Result<Value> {
    Ok(Document::read(path)?.value())
}

fn registered(client: Client, registration: Option<&Registration>, setup: &Setup) -> Result<Finding> {
    let mend = format!("run `quiethand install {}`", client.name());
    for file in registration.iter().flat_map(|registration| &registration.files) {
        let root = read(&file.path)?;
        if !file.added.iter().all(|added| added.entry.is_in(&root)) {
            return Ok((Health::Problem, format!("{} has lost or changed an entry; {mend}", file.path.display())));
        }
    }
    let server = client.registered_server(setup)?;
    let Some(command) = server["command"].as_str() else {
        return Ok((Health::Warning, format!("not registered; {mend}")));
    };
    if !setup.has_on_path(command) {
        return Ok((Health::Problem, format!("its server is {command:?}, which cannot be run; {mend}")));
    }
    let arguments = Arguments::of(&server);
    Ok(match hindrance(client, &server, &arguments, setup)? {
        Some(hindrance) => (Health::Warning, hindrance),
        None => (Health::Ok, format!("registered with {}", arguments.families().join(", "))),
    })
}

/// What in a client's own settings keeps it from using ours.
fn hindrance(client: Client, server: &Value, arguments: &Arguments, setup: &Setup) -> Result<Option<String>> {
    let (path, hooks) = (client.servers_file(setup), client.hooks_file(setup));
    let root = read(&path)?;
    let lists_us = |list: &str| root["mcp"][list].as_array().map(|names| names.contains(&"quiethand".into()));
    let is_off = server["enabled"] == false || server["disabled"] == true;
    Ok(if is_off || lists_us("allowed") == Some(false) || lists_us("excluded") == Some(true) {
        Some(format!("{} switches the server off; switch it on there", path.display()))
    } else if arguments.has_relay() && read(&hooks)?["disableAllHooks"] == true {
        Some(format!("{} switches the hooks off; switch them on there", hooks.display()))
    } else if !client.reads_comments() && is_loose_json(&path)? {
        Some(format!("{} has a comment or a trailing comma, which {} may refuse", path.display(), client.title()))
    } else {
        None
    })
}

fn is_loose_json(path: &Path) -> Result<bool> {
    let bytes = transaction::read(path)?.unwrap_or_default();
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    Ok(path.extension().is_some_and(|extension| extension == "json") && serde_json::from_slice::<Value>(text).is_err())
}

/// Codex records trust under a hook's file, event and position. Only Codex can tell whether its hash still matches.
fn hook_trust(codex: &Registration, setup: &Setup) -> Result<Option<Finding>> {
    let path = Client::Codex.hooks_file(setup);
    let Some(file) = codex.files.iter().find(|file| file.path == path) else { return Ok(None) };
    let (hooks, config) = (read(&path)?, read(&Client::Codex.servers_file(setup))?);
    let real_path = path.canonicalize().ok();
    let is_trusted = |entry: &Entry| {
        let (Entry::Hook { event, .. }, Some((group, handler))) = (entry, entry.hook_position(&hooks)) else {
            return false;
        };
        let is_its_key = |key: &str| {
            let place = key.strip_suffix(&format!(":{group}:{handler}")).and_then(|rest| rest.rsplit_once(':'));
            place.is_some_and(|(file, name)| {
                name.replace('_', "").eq_ignore_ascii_case(event) && Path::new(file).canonicalize().ok() == real_path
            })
        };
        let mut states = config["hooks"]["state"].as_object().into_iter().flatten();
        states.any(|(key, state)| is_its_key(key) && state["trusted_hash"].is_string() && state["enabled"] != false)
    };
    Ok(Some(match file.added.iter().filter(|added| !is_trusted(&added.entry)).count() {
        0 => (Health::Ok, "Codex has recorded your trust in each".into()),
        count => (Health::Warning, format!("Codex skips {count} of them; trust them under /hooks in Codex")),
    }))
}

fn stable_program(setup: &Setup) -> Result<Finding> {
    let path = setup.stable_program();
    let (copy, path) = (transaction::read(&path)?, path.display());
    Ok(if copy.is_none() {
        (Health::Problem, format!("{path} is missing; run `quiethand install`"))
    } else if copy == transaction::read(&setup.program)? {
        (Health::Ok, format!("clients run {path}"))
    } else {
        (Health::Warning, format!("clients run another build, {path}; run `quiethand install` to give them this one"))
    })
}
