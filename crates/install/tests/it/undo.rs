//! Uninstalling gives back what was there, and keeps what came since.

use quiethand_install::{Client, Install, Uninstall};
use serde_json::json;

use crate::{Pc, request};

const GEMINI: &str = ".gemini/settings.json";
const CODEX: &str = ".codex/config.toml";

const JSON_FILES: [&str; 7] = [
    "",
    "{}",
    "// only a note\n",
    r#"{"a":1.50,"mcpServers":{"other":{"command":"x"}},"hooks":{"BeforeTool":[]}}"#,
    "{\n\t// a note é\n\t\"mcpServers\": {\n\t\t\"other\": {\"command\": \"x\"}, /* a note */\n\t},\n}\n\n",
    "{\n    \"mcpServers\": {\"quiethand\": {\"command\": \"npx\", \"env\": {\"A\": \"1\"}}} // a note\n}",
    "{\r\n  \"a\": 1,\n  \"hooks\": {\"AfterAgent\": [{\"hooks\": [{\"command\": \"x\"}]}]}\r\n}\n",
];
const TOML_FILES: [&str; 7] = [
    "",
    "# only a note",
    "model   = 'x' # a note\n\n[mcp_servers.other]\ncommand = \"x\"\n\n# a note\n[tui]\nday = 2020-01-01",
    "mcp_servers = { other = { command = 'x' } } # a note\n",
    "mcp_servers.other.command = 'x'\nmodel = 'x'\nmcp_servers.other.args = []\n",
    "[mcp_servers]\n\n[mcp_servers.quiethand] # a note\ncommand = 'npx' # a note\nenv_vars = ['MINE']\n",
    "a = '''\ntwo\nlines'''\r\nb = 1\n",
];

#[test]
fn every_way_of_saving_a_file_comes_back_byte_for_byte() {
    for (json, toml) in JSON_FILES.into_iter().zip(TOML_FILES) {
        for (bom, ending) in [("", "\n"), ("\u{feff}", "\n"), ("", "\r\n"), ("\u{feff}", "\r\n")] {
            let pc = Pc::new();
            let save = |text: &str| {
                let text = if ending == "\n" { text.to_owned() } else { text.replace('\r', "").replace('\n', ending) };
                format!("{bom}{text}")
            };
            let files = [(GEMINI, save(json)), (CODEX, save(toml))];
            files.iter().for_each(|(file, text)| pc.write(file, text));
            let before = pc.snapshot();
            pc.install(&[], "");
            pc.install(&[], "desktop,relay");
            for (file, original) in &files {
                let text = pc.read(file);
                assert!(text.contains("desktop,relay") && text.starts_with(bom), "{text}");
                assert_eq!(text.matches("a note").count(), original.matches("a note").count(), "{text}");
                if ending == "\r\n" && original.contains(ending) {
                    assert_eq!(text.matches('\n').count(), text.matches(ending).count(), "{text:?}");
                }
            }
            let installed = pc.snapshot();
            assert!(pc.install(&[], "desktop,relay").changes.is_empty());
            assert_eq!(pc.snapshot(), installed);
            pc.uninstall();
            assert_eq!(pc.snapshot(), before);
        }
    }
}

#[test]
fn an_empty_home_is_left_empty() {
    let pc = Pc::new();
    let before = pc.snapshot();
    pc.install(Client::ALL, "desktop,relay,delegate");
    Install { without: vec!["relay".into()], ..request(Client::ALL, "") }.run(&pc.setup).unwrap();
    assert!(!pc.path(".codex/hooks.json").exists() && !pc.read(GEMINI).contains("hooks"));
    Uninstall { clients: vec![Client::Pi], ..Uninstall::default() }.run(&pc.setup).unwrap();
    assert!(!pc.path(".pi").exists() && pc.setup.stable_program().exists());
    pc.uninstall();
    assert_eq!(pc.snapshot(), before);
}

#[test]
fn changes_made_in_between_survive() {
    let pc = Pc::new();
    let json = "\u{feff}{\r\n  // mine\r\n  \"theme\": \"dark\"\r\n}\r\n";
    pc.write(GEMINI, json);
    pc.write(CODEX, "model = 'old'\nweb = true\n");
    pc.install(&[], "relay");
    pc.replace(GEMINI, "dark", "light");
    pc.replace(CODEX, "web = true", "# web = true");
    pc.write(
        CODEX,
        pc.read(CODEX) + "\n[mcp_servers.quiethand.tools.send]\nmode = 1\n\n[mcp_servers.new]\ncommand = 'x'\n",
    );
    pc.install(&[], "desktop,relay");
    assert_eq!(pc.value(CODEX)["mcp_servers"]["quiethand"]["tools"]["send"]["mode"], 1);
    pc.uninstall();
    assert_eq!(pc.read(GEMINI), json.replace("dark", "light"));
    assert_eq!(pc.read(CODEX), "model = 'old'\n# web = true\n\n[mcp_servers.new]\ncommand = 'x'\n");
}

#[test]
fn hooks_added_beside_ours_survive_in_a_file_that_we_created() {
    let (pc, file) = (Pc::new(), ".codex/hooks.json");
    pc.install(&[Client::Codex], "relay");
    let mut settings = pc.value(file);
    settings["hooks"]["Stop"][0]["hooks"][0]["timeout"] = json!(5);
    settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(json!({"command": "mine"}));
    settings["hooks"]["PreToolUse"].as_array_mut().unwrap().insert(0, json!({"hooks": [{"command": "first"}]}));
    pc.write(file, settings.to_string());
    assert!(pc.install(&[], "").changes.is_empty());
    assert!(Uninstall::default().run(&pc.setup).unwrap().to_string().contains("need your trust again"));
    let left = json!({"PreToolUse": [{"hooks": [{"command": "first"}]}], "Stop": [{"hooks": [{"command": "mine"}]}]});
    assert_eq!(pc.value(file), json!({"hooks": left}));
}

#[test]
fn a_server_that_the_user_wrote_keeps_its_variables_and_comes_back() {
    let pc = Pc::new();
    let original = "a = 1\n[mcp_servers.quiethand]\ncommand = \"npx\" # mine\nenv_vars = [\"MINE\"]\n";
    pc.write(CODEX, original);
    pc.install(&[], "");
    assert_eq!(pc.value(CODEX)["mcp_servers"]["quiethand"]["env_vars"][0], "MINE");
    pc.replace(CODEX, "\"MINE\"", "\"MINE\", \"LATER\"");
    pc.install(&[], "relay");
    pc.uninstall();
    assert_eq!(pc.read(CODEX), original.replace("\"MINE\"", "\"MINE\", \"LATER\""));
}

#[test]
fn a_launcher_that_comes_back_gets_its_package_too() {
    let pc = Pc::new();
    pc.write(CODEX, "[mcp_servers.quiethand]\ncommand = \"npx\"\nargs = [\"-y\", \"quiethand\", \"mcp\"]\n");
    pc.install(&[], "");
    pc.replace(CODEX, "\"mcp\"", "\"mcp\", \"--read-only\"");
    pc.uninstall();
    let server = &pc.value(CODEX)["mcp_servers"]["quiethand"];
    assert_eq!(server["command"], "npx");
    assert_eq!(server["args"].as_array().unwrap()[..4], ["-y", "quiethand", "mcp", "--read-only"]);
}

#[test]
fn a_server_that_the_user_pointed_elsewhere_stays() {
    let pc = Pc::new();
    pc.install(&[Client::Cursor], "");
    let own = r#"{"mcpServers": {"quiethand": {"command": "my-build"}}}"#;
    pc.write(".cursor/mcp.json", own);
    pc.uninstall();
    assert_eq!(pc.read(".cursor/mcp.json"), own);
}

#[test]
fn a_lost_receipt_leaves_nothing_behind() {
    for installs_again in [false, true] {
        let pc = Pc::new();
        pc.install(Client::ALL, "relay");
        std::fs::remove_file(pc.path("state/install/receipt.json")).unwrap();
        if installs_again {
            assert!(pc.install(&[], "").changes.is_empty());
        }
        Uninstall { clients: vec![Client::Pi], ..Uninstall::default() }.run(&pc.setup).unwrap();
        assert!(pc.setup.stable_program().exists());
        pc.uninstall();
        let left: String = pc.snapshot().into_values().flatten().collect();
        assert!(!left.contains("quiethand"), "{left}");
    }
}

#[test]
fn purging_deletes_our_state_and_none_of_the_users_files() {
    let pc = Pc::new();
    pc.write("state/config.toml", "");
    let before = pc.snapshot();
    pc.install(&[Client::Pi], "");
    pc.write("state/relay/room.db", "mail");
    pc.uninstall();
    assert!(pc.path("state/relay/room.db").exists());
    Uninstall { purge: true, ..Uninstall::default() }.run(&pc.setup).unwrap();
    assert_eq!(pc.snapshot(), before);
}
