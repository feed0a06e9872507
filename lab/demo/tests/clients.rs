//! The real Codex and Claude Code, with a scripted model, run the errand through `quiethand.exe`.

#![cfg(target_os = "linux")]

use quiethand_clients::{Claude, Codex, McpServer, Model, Scratch, Step};
use quiethand_conformance::Platform;
use quiethand_demo::Errand;
use serde_json::json;

const SERVER: &str = "desktop";
/// How a WebP file starts, in base64.
const IMAGE: &str = "UklGR";

fn run_errand(client: impl FnOnce(&Scratch, &Model, McpServer)) {
    let (mut errand, scratch, model) = (Errand::new(Platform::Windows).unwrap(), Scratch::new(), Model::start());
    model.script([Step::mcp(SERVER, "look", errand.look()), Step::mcp(SERVER, "act", errand.act())]);
    client(&scratch, &model, server(&errand));

    let request = model.last_request();
    let report = &request.tool_results()[1];
    errand.judge(report).unwrap();
    assert!(request.contains(IMAGE) && !report.contains(IMAGE), "no image reached the model");
}

fn server(errand: &Errand) -> McpServer {
    let command = errand.product.command();
    let args: Vec<_> = command.get_args().map(|arg| arg.to_str().unwrap()).chain(["mcp"]).collect();
    let variables = command.get_envs().filter_map(|(name, value)| Some((name.to_str()?, value?)));
    variables
        .fold(McpServer::new(SERVER, command.get_program(), &args), |server, (name, value)| server.env(name, value))
}

#[test]
fn codex_saves_the_list_and_sees_the_picture() {
    run_errand(|scratch, model, server| {
        let server = server.field("default_tools_approval_mode", json!("approve"));
        Codex::new(scratch, model).mcp(server).exec("Save my shopping list.");
    });
}

#[test]
fn claude_saves_the_list_and_sees_the_picture() {
    run_errand(|scratch, model, server| {
        Claude::new(scratch, model).mcp(server).print("Save my shopping list.");
    });
}
