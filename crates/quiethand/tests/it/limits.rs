//! Input past each limit of docs/limits.md is refused, within a cap on memory and on processor time.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

/// The kernel ends a program that needs more. Processor time, unlike the clock, does not depend on the machine's load.
fn capped(home: &Path, arguments: &[&str]) -> Command {
    let plain = crate::quiethand(home);
    let mut command = Command::new("/bin/sh");
    command.args(["-c", r#"ulimit -d 400000 && ulimit -t 20 && exec "$@""#, "sh"]).arg(plain.get_program());
    command.env_clear().envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.args(arguments).current_dir(home);
    command
}

/// A file that takes no room.
fn sparse(path: &Path, bytes: u64) -> String {
    File::create(path).unwrap().set_len(bytes).unwrap();
    path.to_str().unwrap().to_owned()
}

#[test]
fn arguments_past_a_limit_are_refused() {
    let home = tempfile::tempdir().unwrap();
    let file = |name, megabytes: u64| sparse(&home.path().join(name), megabytes << 20);
    let (huge, large, small) = (file("huge", 100_000), file("large", 9), file("small", 0));
    let long = |bytes| "x".repeat(bytes);
    let step = |step: Value| json!({"window": "w", "steps": [step]});
    let letter = |field: &str, value: Value| {
        let mut letter = json!({"to": "codex", "text": "a"});
        letter[field] = value;
        letter
    };
    let cases = [
        ("act", json!({"window": "w", "steps": vec![json!({"do": "click", "target": "a"}); 10_000]}), "32 steps"),
        ("act", json!({"window": "w", "steps": vec![json!({"do": "click"}); 100_000]}), "100000 values"),
        ("act", step(json!({"do": "type", "text": long(16_000_001)})), "16000000 bytes"),
        ("act", step(json!({"do": "type", "text": long(40_000_000)})), "Invalid request"),
        ("act", step(json!({"do": "click", "target": long(4_001)})), "4000 bytes"),
        ("act", step(json!({"do": "menu", "path": "a>".repeat(4_000_000) + "a"})), "16 names"),
        ("act", step(json!({"do": "key", "keys": long(100_000)})), "is no key"),
        ("act", step(json!({"do": "scroll", "direction": "up", "amount": 1_001})), "1000 notches"),
        ("act", step(json!({"do": "wait", "text": "a", "timeout": 1e300})), "0 to 600"),
        ("act", json!({"steps": [{"do": "wait", "text": "a"}], "remember": long(61)}), "60"),
        ("send", letter("text", long((1 << 20) + 1).into()), "1048576"),
        ("send", letter("to", vec!["codex"; 33].into()), "1 to 32"),
        ("send", letter("to", long(41).into()), "no agent"),
        ("send", letter("topic", long(501).into()), "500 characters"),
        ("send", letter("deadline", 1e300.into()), "31536000"),
        ("send", letter("attachments", json!([huge])), "10 MB"),
        ("send", letter("attachments", vec![large; 3].into()), "25 MB"),
        ("send", letter("attachments", vec![small; 51].into()), "50"),
        ("progress", json!({"id": 1, "text": long(2_001)}), "1 to 2000"),
        ("search", json!({"query": long(1_001)}), "1 to 1000"),
        ("inbox", json!({"limit": 100_001}), "1 to 100000"),
        ("inbox", json!({"wait": 601}), "600"),
        ("wait_reply", json!({"ids": (1..=101).collect::<Vec<_>>()}), "1 to 100"),
        ("reserve", json!({"paths": vec!["a"; 1_001]}), "1 to 1000"),
        ("reserve", json!({"paths": [long(4_097)]}), "4096"),
        ("reserve", json!({"paths": ["a*".repeat(200)]}), "256"),
        ("reserve", json!({"paths": ["{a,b}".repeat(50)]}), "64"),
        ("reserve", json!({"paths": ["a"], "ttl_seconds": 604_801}), "604800"),
        ("ask_codex", json!({"prompt": long((1 << 20) + 1)}), "1048576"),
        ("ask_codex", json!({"prompt": "a", "timeout_minutes": 1_441}), "1440"),
    ];

    let mut server = capped(home.path(), &["mcp", "--tools", "desktop,relay,delegate", "--agent", "claude"]);
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut request = |method: &str, params: Value| {
        let line = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string() + "\n";
        input.write_all(line.as_bytes()).unwrap();
        output.next().expect("the server to stay within its caps").unwrap()
    };
    let client = json!({"name": "test", "version": "1"});
    request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
    let answers = cases
        .map(|(tool, arguments, cause)| (request("tools/call", json!({"name": tool, "arguments": arguments})), cause));
    let is_brief_refusal =
        |answer: &str| answer.len() < 2_000 && (answer.contains(r#""isError":true"#) || answer.contains(r#""error":"#));
    let wrong = answers.iter().filter(|(answer, cause)| !is_brief_refusal(answer) || !answer.contains(cause));
    let wrong: Vec<_> = wrong.map(|(answer, cause)| format!("{cause}: {answer:.300}")).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    drop(input);
    assert!(server.wait().unwrap().success());
}

#[test]
fn files_and_streams_past_a_limit_are_refused() {
    let home = tempfile::tempdir().unwrap();
    let refuse = |command: &mut Command, cause: &str| {
        let output = command.stdin(File::open("/dev/zero").unwrap()).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.code().is_some() && said.contains(cause), "{command:?}: {}: {said:.300}", output.status);
    };
    let run = |arguments: &str| capped(home.path(), &arguments.split(' ').collect::<Vec<_>>());
    refuse(&mut run("act --window w --steps -"), "4194304 bytes");
    refuse(&mut run("act --window w --steps @/dev/zero"), "4194304 bytes");
    refuse(run("windows").env("QUIETHAND_POLICY", "/dev/zero"), "4194304 bytes");
    refuse(run("look").env("QUIETHAND_SESSION", "x".repeat(81)), "80 bytes");
    refuse(&mut run("hook pre-tool --agent claude"), "input");
    fs::write(home.path().join("deep.json"), "[".repeat(1_000_000)).unwrap();
    refuse(&mut run("act --window w --steps @deep.json"), "recursion limit");
    fs::write(home.path().join("many.json"), format!("[{}{{}}]", r#"{"do":"click"},"#.repeat(270_000))).unwrap();
    refuse(&mut run("act --window w --steps @many.json"), "100000 values");
    // A bitmap's header that claims 60,000 by 60,000 pixels.
    let words: [u32; 13] = [54, 0, 54, 40, 60_000, 60_000, 1 | 24 << 16, 0, 0, 0, 0, 0, 0];
    fs::write(home.path().join("vast.bmp"), [b"BM", words.map(u32::to_le_bytes).as_flattened()].concat()).unwrap();
    refuse(&mut run("ocr --file vast.bmp"), "pixels");
    let settings = home.path().join("config.toml");
    fs::write(&settings, format!("[relay]\nhost = {}", "[".repeat(1_000_000))).unwrap();
    refuse(&mut run("relay status"), "line 2");
    sparse(&settings, 1 << 40);
    refuse(&mut run("relay status"), "4194304 bytes");
}
