//! What makes the program's folder a plugin of Claude Code and of Codex, and a marketplace that offers it.

use serde_json::json;

use crate::archive::File;
use crate::program::Program;
use crate::release::{AUTHOR, DESCRIPTION, NAME, Release};

pub fn files(release: &Release, program: &Program) -> [File<'static>; 4] {
    let file = program.file_name();
    let claude = json!({"command": format!("${{CLAUDE_PLUGIN_ROOT}}/{file}"), "args": ["mcp"], "alwaysLoad": true});
    // Codex has no variable for the plugin's folder, but starts a relative `cwd` from it.
    let variables: Vec<_> = quiethand_install::passed_variables().collect();
    let codex = json!({"command": format!("./{file}"), "args": ["mcp"], "cwd": ".", "env_vars": variables});
    let manifest = |server| release.manifest(json!({"skills": "./skills/", "mcpServers": {NAME: server}}));
    // Codex reads Claude Code's marketplace too.
    let marketplace = json!({
        "name": NAME, "description": DESCRIPTION, "owner": {"name": AUTHOR},
        "plugins": [{"name": NAME, "description": DESCRIPTION, "source": "./"}],
    });
    [
        File::json(".claude-plugin/marketplace.json", &marketplace),
        File::json(".claude-plugin/plugin.json", &manifest(claude)),
        File::json(".codex-plugin/plugin.json", &manifest(codex)),
        File::text(&format!("skills/{NAME}/SKILL.md"), &release.guide),
    ]
}
