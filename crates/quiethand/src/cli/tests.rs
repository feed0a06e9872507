use std::collections::BTreeMap;

use quiethand_home::Home;
use quiethand_table::{Effect, Reply, Tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Grammar, usage};
use crate::families::Family;

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only the schema is used")]
enum Names {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Mode {
    AcceptEdits,
}

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code, reason = "only the schema is used")]
struct Arguments {
    paths: Vec<String>,
    to: Option<Names>,
    text: Option<String>,
    ttl_seconds: Option<i32>,
    region: Option<[f64; 4]>,
    exclusive: Option<bool>,
    mode: Option<Mode>,
    steps: Option<Vec<BTreeMap<String, String>>>,
}

fn sample(name: &'static str) -> Tool {
    let run = |_: Arguments, _: &dyn quiethand_table::Call| Ok(Reply::from_json(json!({})));
    Tool::new(name, "A sample.", Effect::ReadOnly, run).main_argument("paths")
}

fn arguments(line: &str) -> Result<Value, String> {
    let costly = sample("costly").input(|| panic!("only the called tool's schema is built"));
    let tools = vec![(Family::Desktop, sample("do_it")), (Family::Relay, sample("hold")), (Family::Desktop, costly)];
    let grammar = Grammar { tools, has_builtins: true };
    let words = ["quiethand"].into_iter().chain(line.split(' ')).map(Into::into).collect();
    let matches = grammar.parse(words).map_err(|error| usage(&error).message)?;
    Ok(grammar.tool_call(&matches).map_err(|failure| failure.message)?.unwrap().arguments)
}

#[test]
fn flags_become_typed_arguments() {
    let cases = [
        ("do-it a b", json!({"paths": ["a", "b"]})),
        ("do_it --paths a --paths b,c", json!({"paths": ["a", "b,c"]})),
        (r#"relay hold --paths ["a","b"] --agent me"#, json!({"paths": ["a", "b"]})),
        ("--format text do-it [1]", json!({"paths": ["[1]"]})),
        ("do-it a --to x", json!({"paths": ["a"], "to": "x"})),
        ("do-it a --to x --to y", json!({"paths": ["a"], "to": ["x", "y"]})),
        ("do-it a --text --literal", json!({"paths": ["a"], "text": "--literal"})),
        ("do-it a --text @12", json!({"paths": ["a"], "text": "@12"})),
        ("do-it a --text false", json!({"paths": ["a"], "text": "false"})),
        ("do-it -5 --ttl-seconds -3", json!({"paths": ["-5"], "ttl_seconds": -3})),
        ("do-it a --region 1,2.5,3,4", json!({"paths": ["a"], "region": [1, 2.5, 3, 4]})),
        ("do-it --exclusive a", json!({"paths": ["a"], "exclusive": true})),
        ("do-it --exclusive False a", json!({"paths": ["a"], "exclusive": false})),
        ("do-it --exclusive=false a", json!({"paths": ["a"], "exclusive": false})),
        ("do-it a --mode Accept-Edits", json!({"paths": ["a"], "mode": "accept-edits"})),
        (r#"do-it a --steps {"do":"x"} --steps [{},{}]"#, json!({"paths": ["a"], "steps": [{"do": "x"}, {}, {}]})),
    ];
    for (line, expected) in cases {
        assert_eq!(arguments(line), Ok(expected), "{line}");
    }
}

#[test]
fn json_comes_from_a_file_as_powershell_saves_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let bytes: Vec<u8> = "\u{feff}[{\"text\":\"é\"}]\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(&file, bytes).unwrap();
    let words = ["quiethand", "act", "a", "--steps", &format!("@{}", file.path().display())].map(Into::into);
    let grammar = Grammar { tools: vec![(Family::Desktop, sample("act"))], has_builtins: false };
    let call = grammar.tool_call(&grammar.parse(words.into()).unwrap()).unwrap().unwrap();
    assert_eq!(call.arguments["steps"], json!([{"text": "é"}]));
}

#[test]
fn mistakes_name_their_cause() {
    let cases = [
        ("do-it", "required arguments were not provided"),
        ("do-it a --paths b", "cannot be used with"),
        ("do-it a --txet b", "'--text'"),
        ("do-it a --ttl-seconds soon", "--ttl-seconds: \"soon\" is no number"),
        ("do-it a --mode fast", "accept-edits"),
        ("do-it a --steps [{do:x}]", "the shell removed its quotes"),
        ("do-it a --steps @absent.json", "cannot read absent.json"),
        ("relay", "requires a subcommand"),
    ];
    for (line, expected) in cases {
        let message = arguments(line).unwrap_err();
        assert!(message.contains(expected), "{line}: {message}");
    }
}

#[test]
fn every_real_tool_makes_a_valid_subcommand() {
    let grammar = Grammar::of(&Home::at("unused"));
    grammar.whole().debug_assert();
    for (_, tool) in &grammar.tools {
        let schema = quiethand_mcp::input_schema(tool);
        assert!(tool.main_argument.is_none_or(|main| schema["properties"].get(main).is_some()), "{}", tool.name);
    }
}

#[test]
fn a_command_builds_only_its_own_subcommand() {
    let tools = |line: &str| {
        let words: Vec<_> = ["quiethand"].into_iter().chain(line.split(' ')).map(Into::into).collect();
        Grammar::for_words(&Home::at("unused"), &words).tools.len()
    };
    assert_eq!(["hook stop", "relay send x", "relay wait-reply 1", "look", "ask-codex x"].map(tools), [0, 1, 1, 1, 1]);
    let all = Grammar::of(&Home::at("unused")).tools.len();
    assert_eq!(["--help", "help look", "relay watch", "relay look", "send", "--agent a look"].map(tools), [all; 6]);
}
