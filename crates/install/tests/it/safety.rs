//! Refusals, dry runs and rollback.

use std::fs;

use quiethand_install::{Client, Install, Uninstall};

use crate::{Pc, request};

const CURSOR: &str = ".cursor/mcp.json";

#[test]
fn a_file_that_we_cannot_safely_edit_stops_everything() {
    let cases: [(&str, &[u8], &str); 9] = [
        (CURSOR, b"{\n\"a\": 1\n\"b\": 2}", "mcp.json, line"),
        (CURSOR, b"\xff\xfe{\0}\0", "save the file as UTF-8"),
        (CURSOR, b"[]", "another type"),
        (CURSOR, br#"{"mcpServers": []}"#, "another type"),
        (CURSOR, br#"{"mcpServers": {}, "mcpServers": {}}"#, "twice"),
        (CURSOR, br#"{"mcpServers": {"quiethand": {"url": "x"}}}"#, "address"),
        (CURSOR, br#"{"mcpServers": {"quiethand": {"command": "sandbox"}}}"#, "runs \"sandbox\""),
        (".codex/config.toml", b"a = 1\nb = \n", "config.toml, line 2"),
        (".codex/config.toml", b"mcp_servers = 1", "another type"),
    ];
    for (file, content, cause) in cases {
        let pc = Pc::new();
        pc.write(file, content);
        let before = pc.snapshot();
        let failure = request(Client::ALL, "relay").run(&pc.setup).unwrap_err();
        assert!(failure.message.contains(cause), "{failure}");
        assert_eq!(pc.snapshot(), before);
    }
}

#[test]
fn a_step_that_fails_puts_the_earlier_ones_back() {
    let pc = Pc::new();
    pc.write(".claude.json", "{ }");
    // One client's file is the other's folder, which shows only once the first is written.
    let pc = pc.with("PI_CODING_AGENT_DIR", "~/.cursor/mcp.json");
    let before = pc.snapshot();
    let failure = request(Client::ALL, "relay").run(&pc.setup).unwrap_err();
    assert!(failure.message.ends_with("; nothing was changed"), "{failure}");
    assert_eq!(pc.snapshot(), before);
}

#[test]
fn a_client_that_is_managed_elsewhere_holds_up_no_other() {
    let pc = Pc::new();
    let wrapped = r#"{"mcpServers": {"quiethand": {"command": "sandbox", "args": ["quiethand", "mcp"]}}}"#;
    pc.write(".claude.json", wrapped);
    pc.write(".codex/config.toml", "");
    pc.write(CURSOR, "{}");
    let mut permissions = fs::metadata(pc.path(CURSOR)).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(pc.path(CURSOR), permissions).unwrap();
    let said = pc.install(&[], "").to_string();
    assert!(said.contains("Claude Code was left as it is") && said.contains("mcp.json is read-only"), "{said}");
    assert_eq!([pc.read(".claude.json"), pc.read(CURSOR)], [wrapped, "{}"]);
    assert!(pc.read(".codex/config.toml").contains("quiethand"));
}

#[test]
fn a_dry_run_shows_our_edits_alone_and_touches_nothing() {
    let pc = Pc::new().with("QUIETHAND_STOP", "1");
    pc.write(CURSOR, r#"{"key": "s3cret", "mcpServers": {"quiethand": {"env": {"KEY": "s3cret"}}}}"#);
    let before = pc.snapshot();
    let shown = Install { dry_run: true, ..request(&[], "") }.run(&pc.setup).unwrap().to_string();
    assert!(shown.contains(r#"mcpServers.quiethand.args = ["mcp"]"#) && !shown.contains("s3cret"), "{shown}");
    assert_eq!(pc.snapshot(), before);

    pc.install(&[], "");
    assert!(!pc.read("state/install/receipt.json").contains("s3cret"));
    let installed = pc.snapshot();
    let shown = Uninstall { dry_run: true, purge: true, ..Uninstall::default() }.run(&pc.setup).unwrap().to_string();
    assert!(shown.contains("remove mcpServers.quiethand.args") && !shown.contains("s3cret"), "{shown}");
    assert_eq!(pc.snapshot(), installed);
}

#[cfg(unix)]
#[test]
fn a_file_of_ours_that_was_moved_among_the_dotfiles_is_emptied_and_stays() {
    let pc = Pc::new();
    pc.install(&[Client::Cursor], "");
    fs::rename(pc.path(CURSOR), pc.path("dotfile")).unwrap();
    std::os::unix::fs::symlink("../dotfile", pc.path(CURSOR)).unwrap();
    pc.uninstall();
    assert_eq!(pc.value(CURSOR), serde_json::json!({}));
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let pc = Pc::new();
    pc.write("dotfiles/claude.json", "{}");
    fs::set_permissions(pc.path("dotfiles/claude.json"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("dotfiles/claude.json", pc.path(".claude.json")).unwrap();
    pc.install(&[], "");
    assert!(pc.path(".claude.json").is_symlink() && pc.read("dotfiles/claude.json").contains("quiethand"));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([pc.path(".claude.json"), pc.setup.stable_program()].map(mode), [0o640, 0o700]);
}

#[cfg(unix)]
#[test]
fn the_git_guard_comes_and_goes() {
    let pc = Pc::new().with("PATH", "/usr/local/bin:/usr/bin:/bin");
    let guarded = Install { git: true, ..request(&[Client::Pi], "") };
    let mut git = std::process::Command::new("git");
    assert!(git.env_clear().args(["init", "-q"]).arg(pc.path("")).status().unwrap().success());
    fs::create_dir_all(pc.path(".git/hooks")).unwrap();
    let before = pc.snapshot();
    guarded.run(&pc.setup).unwrap();
    assert!(pc.read(".git/hooks/pre-commit").contains("install/quiethand' hook pre-commit"));
    assert!(guarded.run(&pc.setup).unwrap().changes.is_empty());
    pc.uninstall();
    assert_eq!(pc.snapshot(), before);
}
