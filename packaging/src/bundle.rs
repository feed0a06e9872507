//! An MCP bundle, which Claude Desktop installs when it is opened.

use serde_json::json;

use crate::archive::{Archive, File, Format};
use crate::program::Program;
use crate::release::{NAME, Release, VERSION};

pub fn of<'a>(release: &Release, program: &'a Program) -> Archive<'a> {
    let file = program.file_name();
    let manifest = release.manifest(json!({
        "manifest_version": "0.3",
        "server": {
            "type": "binary",
            "entry_point": file,
            "mcp_config": {"command": format!("${{__dirname}}/{file}"), "args": ["mcp"]},
        },
        "tools_generated": true,
        "compatibility": {"platforms": [program.system.node_name()]},
    }));
    let files = [File::json("manifest.json", &manifest)].into_iter().chain(release.files_with(program)).collect();
    Archive { name: format!("{NAME}-{VERSION}-{}.mcpb", program.platform()), format: Format::Zip, files }
}
