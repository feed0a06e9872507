//! What each client is given.

use std::fs;

use quiethand_install::{Client, Health, Install};
use serde_json::json;

use crate::Pc;

#[test]
fn each_client_gets_the_server_in_its_own_file_and_form() {
    let pc = Pc::new().with("QUIETHAND_POLICY", "mine.toml");
    pc.install(Client::ALL, "");
    for (file, servers, field, value) in [
        (".claude.json", "mcpServers", "/alwaysLoad", json!(true)),
        ("apps/Claude/claude_desktop_config.json", "mcpServers", "/env/QUIETHAND_POLICY", json!("mine.toml")),
        (
            ".codex/config.toml",
            "mcp_servers",
            "/env_vars/0",
            json!(if cfg!(windows) { "CODEX_HOME" } else { "DISPLAY" }),
        ),
        (".gemini/config/mcp_config.json", "mcpServers", "/args", json!(["mcp"])),
        (".gemini/settings.json", "mcpServers", "/env/QUIETHAND_POLICY", json!("${QUIETHAND_POLICY}")),
        (".pi/agent/mcp.json", "mcpServers", "/exposure", json!("direct")),
        (".cursor/mcp.json", "mcpServers", "/env/QUIETHAND_POLICY", json!("${env:QUIETHAND_POLICY}")),
        ("apps/Code/User/mcp.json", "servers", "/type", json!("stdio")),
    ] {
        let server = &pc.value(file)[servers]["quiethand"];
        assert_eq!(server["command"], json!(pc.setup.stable_program()), "{file}");
        assert_eq!(server.pointer(field), Some(&value), "{file}");
    }
    assert!(!pc.path(".claude/settings.json").exists() && !pc.path(".codex/hooks.json").exists());
}

#[test]
fn the_relay_brings_hooks_and_no_trust() {
    let pc = Pc::new();
    let report = pc.install(Client::ALL, "desktop,relay");
    for (file, handler, ending) in [
        (".claude/settings.json", "/hooks/PreToolUse/0/hooks/0", "hook pre-tool --agent claude"),
        (".codex/hooks.json", "/hooks/Stop/0/hooks/0", "hook stop --agent codex"),
        (".gemini/settings.json", "/hooks/AfterAgent/0/hooks/0", "hook stop --agent gemini"),
        (".gemini/config/hooks.json", "/quiethand/PreToolUse/0/hooks/0", "hook pre-tool --agent antigravity"),
        (".gemini/config/hooks.json", "/quiethand/Stop/0", "hook stop --agent antigravity"),
    ] {
        let settings = pc.value(file);
        assert!(settings.pointer(handler).unwrap()["command"].as_str().unwrap().ends_with(ending), "{settings}");
    }
    let arguments = &pc.value(".cursor/mcp.json")["mcpServers"]["quiethand"]["args"];
    assert_eq!(*arguments, json!(["mcp", "--tools", "desktop,relay", "--agent", "cursor"]));
    assert!(!pc.read(".codex/config.toml").contains("trust") && !pc.read(".codex/config.toml").contains("approv"));
    assert!(report.to_string().contains("Trust the hooks"));
}

#[test]
fn only_clients_that_are_there_are_chosen() {
    let pc = Pc::new();
    assert_eq!(Install::default().run(&pc.setup).unwrap_err().code, "client_not_found");
    pc.write(".gemini/antigravity/state", "");
    pc.write(".codex/auth.json", "");
    assert_eq!(pc.install(&[], "").next.len(), 2);
    assert!(pc.path(".gemini/config/mcp_config.json").exists() && pc.path(".codex/config.toml").exists());
    assert!(!pc.path(".gemini/settings.json").exists());
}

#[test]
fn moved_and_packaged_settings_are_followed() {
    let pc = Pc::new().with("CLAUDE_CONFIG_DIR", "~/c").with("CODEX_HOME", "x").with("LocalAppData", "~/local");
    let pc = pc.with("GEMINI_CLI_HOME", "~/g").with("PI_CODING_AGENT_DIR", "~/p");
    let packaged = "local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json";
    pc.write(packaged, "{}");
    pc.install(Client::ALL, "relay");
    for file in
        ["c/.claude.json", "c/settings.json", "x/config.toml", "g/.gemini/settings.json", "p/mcp.json", packaged]
    {
        assert!(pc.read(file).contains("quiethand"), "{file}");
    }
}

#[test]
fn an_upgrade_replaces_the_copy_and_keeps_the_tools() {
    let pc = Pc::new();
    pc.install(&[Client::Claude], "relay");
    fs::write(&pc.setup.program, "second build").unwrap();
    assert_eq!(pc.health("program"), Health::Warning);
    assert_eq!(pc.install(&[], "").changes.len(), 1);
    assert_eq!(pc.health("program"), Health::Ok);
    fs::remove_file(&pc.setup.program).unwrap();
    assert_eq!(fs::read_to_string(pc.setup.stable_program()).unwrap(), "second build");
}

#[test]
fn an_upgrade_keeps_the_arguments_that_the_user_wrote() {
    let (pc, file) = (Pc::new(), ".claude.json");
    let words = ["-y", "quiethand", "--read-only", "mcp", "--tools=Relay", "--agent", "bob", "--allow-apps=a"];
    pc.write(file, json!({"mcpServers": {"quiethand": {"command": "npx", "args": words}}}).to_string());
    let arguments = || pc.value(file)["mcpServers"]["quiethand"]["args"].clone();
    pc.install(&[], "");
    assert_eq!(arguments(), json!(["mcp", "--read-only", "--tools=Relay", "--agent", "bob", "--allow-apps=a"]));
    assert!(pc.read(".claude/settings.json").contains("hook stop --agent bob"));
    Install { allow_apps: Some("b".into()), ..crate::request(&[], "delegate") }.run(&pc.setup).unwrap();
    let wanted = ["mcp", "--read-only", "--agent", "bob", "--tools", "relay,delegate", "--allow-apps", "b"];
    assert_eq!(arguments(), json!(wanted));
}

#[test]
fn a_variable_that_we_wrote_follows_the_session_and_one_that_the_user_wrote_stays() {
    let file = "apps/Claude/claude_desktop_config.json";
    let pc = Pc::new().with("QUIETHAND_POLICY", "old.toml").with("CODEX_HOME", "first");
    pc.install(&[Client::ClaudeDesktop], "");
    pc.replace(file, "first", "mine");
    let pc = pc.with("QUIETHAND_POLICY", "new.toml").with("CODEX_HOME", "second");
    pc.install(&[], "");
    let variables = &pc.value(file)["mcpServers"]["quiethand"]["env"];
    assert_eq!([&variables["QUIETHAND_POLICY"], &variables["CODEX_HOME"]], ["new.toml", "mine"]);
}

#[test]
fn the_checks_see_what_keeps_a_client_from_starting_the_server() {
    let pc = Pc::new();
    pc.write(".gemini/settings.json", r#"{"mcp": {"allowed": ["other"]}}"#);
    pc.write(".claude.json", "// a note\n{}");
    pc.install(&[], "");
    pc.write(".cursor/mcp.json", r#"{"mcpServers": {"quiethand": {"command": "/gone/quiethand"}}}"#);
    let found = ["gemini", "claude", "cursor"].map(|name| pc.health(name));
    assert_eq!(found, [Health::Warning, Health::Warning, Health::Problem]);
}

#[test]
fn the_checks_follow_registration_and_trust() {
    let pc = Pc::new();
    pc.write(".codex/config.toml", "");
    assert_eq!(pc.health("codex"), Health::Warning);
    pc.install(&[], "relay");
    assert_eq!((pc.health("codex"), pc.health("codex_hooks")), (Health::Ok, Health::Warning));
    let trust = ["pre_tool_use", "post_tool_use", "stop", "session_start", "session_end"].map(|event| {
        format!("[hooks.state.'{}:{event}:0:0']\ntrusted_hash = 'sha256:0'\n", pc.path(".codex/hooks.json").display())
    });
    pc.write(".codex/config.toml", trust.concat());
    assert_eq!((pc.health("codex"), pc.health("codex_hooks")), (Health::Problem, Health::Ok));
    pc.install(&[], "");
    assert_eq!(pc.health("codex"), Health::Ok);
}
