use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::json;

use super::Pc;

struct Repository(Pc);

impl Repository {
    fn new() -> Self {
        let repository = Self(Pc::new());
        repository.git("init -q", &[]).unwrap();
        repository
    }

    /// Gives what git says when it fails.
    fn git(&self, line: &str, variables: &[(&str, &str)]) -> Result<(), String> {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]).args(line.split(' '));
        git.env_clear().envs(["HOME", "QUIETHAND_HOME"].map(|name| (name, self.0.path("")))).envs(path());
        let output = git.envs(variables.iter().copied()).current_dir(self.0.path("")).output().unwrap();
        if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
    }

    fn commit(&self, file: &str, variables: &[(&str, &str)]) -> Result<(), String> {
        self.0.write(file, "x");
        self.git(&format!("add {file}"), &[]).unwrap();
        self.git("commit -q --allow-empty -m change", variables)
            .inspect_err(|_| self.git(&format!("rm -q --cached {file}"), &[]).unwrap())
    }

    fn guard(&self, line: &str) {
        assert!(self.0.command(line).envs(path()).output().unwrap().status.success());
    }

    fn script(&self, name: &str, text: &str) {
        self.0.write(name, text);
        fs::set_permissions(self.0.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path(name)).unwrap()
    }
}

fn path() -> Option<(&'static str, std::ffi::OsString)> {
    std::env::var_os("PATH").map(|path| ("PATH", path))
}

#[test]
fn a_commit_of_anothers_file_is_refused_and_a_commit_ends_leases() {
    let repository = Repository::new();
    repository.guard("install --git");
    repository.0.run("relay reserve src/** --agent codex");
    for committer in [&[][..], &[("QUIETHAND_AGENT", "gemini")], &[("CLAUDE_CODE_SESSION_ID", "s")]] {
        let why = repository.commit("src/é.rs", committer).unwrap_err();
        assert!(why.contains("é.rs\" is reserved by codex"), "{why}");
    }
    repository.commit("src/é.rs", &[("CODEX_THREAD_ID", "t")]).unwrap();
    repository.git("mv src/é.rs moved.rs", &[]).unwrap();
    assert!(repository.git("commit -q -m move", &[]).unwrap_err().contains("reserved by codex"));
    repository.git("mv moved.rs src/é.rs", &[]).unwrap();

    for (agent, file) in [("claude", "free.rs"), ("claude", "other.rs"), ("gemini", "other.rs")] {
        let mut hook = repository.0.start(&format!("hook pre-tool --agent {agent}"));
        write!(
            hook.child.stdin.take().unwrap(),
            "{}",
            json!({"tool_name": "Write", "tool_input": {"file_path": file}})
        )
        .unwrap();
        hook.child.wait().unwrap();
    }
    repository.commit("free.rs", &[("QUIETHAND_AGENT", "claude")]).unwrap();
    let leases = repository.0.run("relay reservations")["leases"].clone();
    assert_eq!((&leases[0]["holder"], leases.get(1)), (&json!("gemini"), None));

    fs::remove_dir_all(repository.0.path("relay")).unwrap();
    repository.0.write("relay/room.db", "this is no database, and long enough to be taken for one");
    repository.commit("src/b.rs", &[]).unwrap();
}

#[test]
fn existing_hooks_keep_working_and_are_put_back() {
    let repository = Repository::new();
    repository.git("config core.hooksPath .git/own/hooks", &[]).unwrap();
    let (shell, linked) = ("#!/bin/sh -e\necho pre >>ran\n[ ! -e veto ]", "#!/bin/sh\nbasename \"$0\" >>ran\n");
    repository.script(".git/own/hooks/pre-commit", shell);
    repository.script("tools/after", linked);
    symlink("../../../tools/after", repository.0.path(".git/own/hooks/post-commit")).unwrap();
    repository.guard("install --git");
    repository.guard("install --git");
    repository.0.run("relay reserve held --agent codex");

    repository.commit("free", &[]).unwrap();
    assert_eq!([repository.read("ran"), repository.read("tools/after")], ["pre\npost-commit\n", linked]);
    assert!(repository.commit("held", &[]).unwrap_err().contains("reserved by codex"));
    repository.commit("veto", &[]).unwrap_err();
    fs::remove_file(repository.0.path("veto")).unwrap();

    repository.guard("uninstall --git");
    assert_eq!(repository.read(".git/own/hooks/pre-commit"), shell);
    assert_eq!(
        fs::read_link(repository.0.path(".git/own/hooks/post-commit")).unwrap().to_str(),
        Some("../../../tools/after")
    );
    assert_eq!(fs::read_dir(repository.0.path(".git/own")).unwrap().count(), 1);
    repository.commit("held", &[]).unwrap();
}

#[test]
fn a_guard_whose_program_is_gone_stops_no_commit_and_leaves_no_file() {
    let repository = Repository::new();
    let hooks = repository.0.path(".git/hooks");
    repository.guard("install --git");
    fs::remove_file(repository.0.path("install/quiethand")).unwrap();
    repository.commit("a", &[]).unwrap();
    repository.guard("uninstall");
    assert!(!hooks.join("pre-commit").exists() && !hooks.join("post-commit").exists());
}

#[test]
fn hooks_that_may_be_committed_are_not_edited() {
    let repository = Repository::new();
    repository.git("config core.hooksPath .husky", &[]).unwrap();
    let output = repository.0.command("install --git").envs(path()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("quiethand hook pre-commit"), "{output:?}");
    assert!(!repository.0.path(".husky").exists());
}
