//! The entry for the MCP registry, which names a server after its repository on GitHub.

use std::str::FromStr;

use serde_json::{Value, json};

use crate::release::{DESCRIPTION, NAME, VERSION};

const SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
const _: () = assert!(DESCRIPTION.len() <= 100, "the schema's limit");

#[derive(Clone)]
pub struct Repository {
    owner: String,
    name: String,
}

impl FromStr for Repository {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_made_of = |part: &str, signs: &str| {
            !part.is_empty() && part.chars().all(|letter| letter.is_ascii_alphanumeric() || signs.contains(letter))
        };
        let parts = text.split_once('/').filter(|(owner, name)| is_made_of(owner, "-") && is_made_of(name, "-_."));
        parts.map(|(owner, name)| Self { owner: owner.into(), name: name.into() }).ok_or("write it as OWNER/NAME")
    }
}

impl Repository {
    pub fn url(&self) -> String {
        format!("https://github.com/{}/{}", self.owner, self.name)
    }

    pub fn server_name(&self) -> String {
        format!("io.github.{}/{NAME}", self.owner)
    }
}

/// `bundles` has the checksum and the file name of each.
pub fn server(repository: &Repository, bundles: &[(String, String)]) -> Value {
    let package = |registry, identifier: &str| json!({"registryType": registry, "identifier": identifier, "version": VERSION, "transport": {"type": "stdio"}});
    let runnable = [("npm", "npx"), ("pypi", "uvx")].map(|(registry, runner)| {
        let mut package = package(registry, NAME);
        package["runtimeHint"] = json!(runner);
        package["packageArguments"] = json!([{"type": "positional", "value": "mcp"}]);
        package
    });
    let bundles = bundles.iter().map(|(checksum, file)| {
        let mut package = package("mcpb", &format!("{}/releases/download/v{VERSION}/{file}", repository.url()));
        package["fileSha256"] = json!(checksum);
        package
    });
    json!({
        "$schema": SCHEMA, "name": repository.server_name(), "description": DESCRIPTION, "version": VERSION,
        "repository": {"url": repository.url(), "source": "github"},
        "packages": runnable.into_iter().chain(bundles).collect::<Vec<_>>(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_is_an_owner_and_a_name_and_no_url() {
        assert_eq!("An-owner/a.name".parse::<Repository>().unwrap().server_name(), "io.github.An-owner/quiethand");
        for wrong in ["name", "/name", "owner/", "https://github.com/owner/name", "an owner/name"] {
            assert!(wrong.parse::<Repository>().is_err(), "{wrong}");
        }
    }
}
