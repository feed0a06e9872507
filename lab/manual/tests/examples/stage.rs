//! The PC that the examples assume: a repository, an offline Codex, and perhaps an open editor.

use std::fs;
use std::process::Command;

use quiethand_clients::{Codex, Model, Scratch, Step, codex_binary, printed};
use quiethand_conformance::{Platform, Server};
use quiethand_demo::Errand;
use quiethand_manual::{Example, Mark};
use serde_json::Value;

/// Between them they read every table of `config.toml`, and the policy.
const READ_SETTINGS: &str = "quiethand doctor; quiethand relay reservations; quiethand ask-codex hello";

struct Stage {
    scratch: Scratch,
    model: Model,
}

pub fn run(example: &Example) {
    let editor = match &example.mark {
        Some(Mark::In(name)) if name == "Notepad" => Some(Errand::new(Platform::Windows).unwrap()),
        Some(Mark::In(name)) if name == "Mousepad" => Some(Errand::new(Platform::Linux).unwrap()),
        Some(mark) => panic!("there is no stage for {mark:?}"),
        None => None,
    };
    let stage = Stage::new();
    match example.language.as_str() {
        "sh" => drop(printed(&mut stage.shell(&example.text))),
        "toml" => stage.load(&example.text),
        _ if example.text.contains(r#""hooks""#) => stage.guard_codex(&example.text),
        _ => {
            let mut server = match &editor {
                Some(editor) => editor.product.serve(&[]).unwrap(),
                None => Server::start(&mut stage.shell("exec quiethand mcp")).unwrap(),
            };
            for value in serde_json::Deserializer::from_str(&example.text).into_iter() {
                call(&mut server, value.unwrap());
            }
        }
    }
}

impl Stage {
    fn new() -> Self {
        let (scratch, model) = (Scratch::new().with_desktop(), Model::start());
        let programs = Platform::Linux.built("quiethand").with_file_name("");
        let own_folder = scratch.home().join("quiethand");
        let scratch = scratch.env("PATH", format!("{}:/usr/bin:/bin", programs.display()));
        let scratch = scratch.env("QUIETHAND_HOME", own_folder).env("QUIETHAND_CODEX_BIN", codex_binary());
        Codex::new(&scratch, &model);
        let stage = Self { scratch, model };
        printed(
            &mut stage.shell("git init; touch parser.rs; mkdir ~/quiethand; quiethand policy >~/quiethand/mine.toml"),
        );
        stage
    }

    fn shell(&self, script: &str) -> Command {
        let mut shell = self.scratch.command("bash");
        shell.args(["-exo", "pipefail", "-c", script]);
        shell
    }

    /// Hooks, which must keep Codex off a reserved file.
    fn guard_codex(&self, hooks: &str) {
        self.scratch.write_home(".codex/hooks.json", hooks);
        printed(&mut self.shell("quiethand relay reserve held --agent pi"));
        self.model.script([Step::write("held", "x")]);
        Codex::new(&self.scratch, &self.model).trust_hooks().exec("go");
        assert!(self.model.last_request().last_tool_result().contains("reserved"));
    }

    /// Settings, or more rules for the policy.
    fn load(&self, text: &str) {
        let folder = self.scratch.home().join("quiethand");
        let (file, start) = if text.contains("[[") {
            fs::write(folder.join("config.toml"), "[desktop]\npolicy = 'mine.toml'").unwrap();
            ("mine.toml", fs::read_to_string(folder.join("mine.toml")).unwrap())
        } else {
            ("config.toml", String::new())
        };
        fs::write(folder.join(file), format!("{start}\n{text}")).unwrap();
        printed(&mut self.shell(READ_SETTINGS));
        fs::write(folder.join(file), format!("{start}\n{text}\nno_such_key = 1")).unwrap();
        assert!(!self.shell(READ_SETTINGS).output().unwrap().status.success(), "nothing reads this table");
    }
}

/// The arguments of a desktop tool, which is told by the one that it needs.
fn call(server: &mut Server, arguments: Value) {
    let tools = [("steps", "act"), ("routine", "act"), ("app", "launch"), ("action", "window")];
    let tool = tools.iter().find(|(key, _)| arguments.get(key).is_some()).map_or("look", |(_, tool)| tool);
    let reply = server.call(tool, arguments).unwrap();
    assert!(!reply.is_error, "{}", reply.text);
}
