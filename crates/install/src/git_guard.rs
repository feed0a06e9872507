//! Adding our two hooks to a git repository, and taking them out again, beside the hooks that it has.

use std::fs;
use std::io::Write;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use quiethand_home::Error;
use quiethand_relay::hooks::{Event, git};
use quiethand_table::{Failure, Status};

use crate::Setup;

const EVENTS: [Event; 2] = [Event::PreCommit, Event::PostCommit];
const SHEBANG: &str = "#!/bin/sh\n";
/// Ends each line that we add.
const MARK: &str = "# quiethand guard";
/// Ends our line in a hook that is wholly ours.
const OWN_FILE_MARK: &str = "# quiethand guard, own file";

/// Where git looks for the hooks of the repository that we were started in.
pub fn hooks_folder(setup: &Setup) -> Result<PathBuf, Failure> {
    ask_git(setup, &["--git-path", "hooks"])
}

/// The same, unless `core.hooksPath` names hooks that may be committed, or be other repositories' too.
pub fn own_hooks_folder(setup: &Setup) -> Result<PathBuf, Failure> {
    let hooks = hooks_folder(setup)?;
    if hooks.starts_with(ask_git(setup, &["--git-common-dir"])?) {
        return Ok(hooks);
    }
    let lines = EVENTS.map(|event| guard_line("quiethand", event.into())).join("` and `");
    let message = format!("core.hooksPath shares the hooks in {}; add `{lines}` to them yourself", hooks.display());
    Err(Failure::refused("shared_hooks", message))
}

fn ask_git(setup: &Setup, question: &[&str]) -> Result<PathBuf, Failure> {
    let arguments = [&["rev-parse", "--path-format=absolute"], question].concat();
    Ok(git(&setup.environment, &setup.folder(), &arguments)?.into())
}

/// Only a refusal stops the commit: a quiethand that is missing or broken does not.
fn guard_line(program: &str, hook: &str) -> String {
    format!("{program} hook {hook} </dev/null || [ $? -ne {} ] || exit 1", Status::Refused as u8)
}

/// A shell script gets one more line. Any other hook moves to a folder beside `hooks`, where it keeps its name and its
/// depth, and is run after the guard. Adding twice changes nothing.
pub fn add(hooks: &Path, program: &Path) -> Result<(), Failure> {
    remove(hooks)?;
    fs::create_dir_all(hooks).map_err(Error::io("create", hooks))?;
    EVENTS.into_iter().try_for_each(|event| Hook::of(hooks, event).add(program))
}

/// Leaves the hooks as they were before [`add`], with whatever has been added to them since.
pub fn remove(hooks: &Path) -> Result<(), Failure> {
    EVENTS.into_iter().try_for_each(|event| Hook::of(hooks, event).remove())
}

struct Hook {
    name: &'static str,
    path: PathBuf,
    aside_folder: PathBuf,
}

impl Hook {
    fn of(hooks: &Path, event: Event) -> Self {
        let name = event.into();
        Self { name, path: hooks.join(name), aside_folder: hooks.with_added_extension("before-quiethand") }
    }

    fn add(&self, program: &Path) -> Result<(), Failure> {
        let (name, guard) = (self.name, guard_line(&quoted(program), self.name));
        if let Some((shebang, rest)) = self.shell_script().as_deref().and_then(|script| script.split_once('\n')) {
            return self.write(&format!("{shebang}\n{guard} {MARK}\n{rest}"));
        }
        if exists(&self.path) {
            self.check_nothing_aside()?;
            fs::create_dir_all(&self.aside_folder).map_err(Error::io("create", &self.aside_folder))?;
            fs::rename(&self.path, self.aside()).map_err(Error::io("move", &self.path))?;
        }
        let folder = quoted(self.aside_folder.file_name().unwrap_or_default().as_ref());
        let kept = format!(r#""$(dirname "$0")"/../{folder}/{name}"#);
        self.write(&format!("{SHEBANG}{guard} {OWN_FILE_MARK}\n[ ! -x {kept} ] || exec {kept} \"$@\" {MARK}\n"))
    }

    fn remove(&self) -> Result<(), Failure> {
        let Some(script) = self.shell_script().filter(|script| script.contains(MARK)) else { return Ok(()) };
        let rest: String = script.split_inclusive('\n').filter(|line| !line.contains(MARK)).collect();
        if !script.contains(OWN_FILE_MARK) || rest != SHEBANG {
            self.check_nothing_aside()?;
            return self.write(&rest);
        }
        if !exists(&self.aside()) {
            return Ok(fs::remove_file(&self.path).map_err(Error::io("remove", &self.path))?);
        }
        fs::rename(self.aside(), &self.path).map_err(Error::io("restore", &self.path))?;
        // It stays while it holds the other hook.
        fs::remove_dir(&self.aside_folder).ok();
        Ok(())
    }

    /// The text of a hook that git runs and that we can add to. A link leads to a file that is not the hook's alone.
    fn shell_script(&self) -> Option<String> {
        let file = self.path.symlink_metadata().ok().filter(|file| file.is_file())?;
        let script = fs::read_to_string(&self.path).ok().filter(|_| is_executable(&file))?;
        let mut words = script.lines().next()?.strip_prefix("#!")?.split([' ', '/']);
        words.any(|word| matches!(word, "sh" | "bash" | "dash" | "zsh")).then_some(script)
    }

    fn aside(&self) -> PathBuf {
        self.aside_folder.join(self.name)
    }

    fn check_nothing_aside(&self) -> Result<(), Failure> {
        let (path, aside) = (self.path.display(), self.aside());
        let message = format!("{path} has changed since its old hook was moved to {}; merge the two", aside.display());
        if exists(&aside) { Err(Failure::refused("hook_changed", message)) } else { Ok(()) }
    }

    /// An existing file keeps its permissions.
    fn write(&self, script: &str) -> Result<(), Failure> {
        let mut options = fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o755);
        let file = options.write(true).create(true).truncate(true).open(&self.path);
        Ok(file.and_then(|mut file| file.write_all(script.as_bytes())).map_err(Error::io("write", &self.path))?)
    }
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

#[cfg(unix)]
fn is_executable(file: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(file) & 0o100 != 0
}

#[cfg(windows)]
fn is_executable(_: &fs::Metadata) -> bool {
    true
}

/// For the shell that runs git's hooks, on Windows too.
fn quoted(path: &Path) -> String {
    format!("'{}'", path.to_string_lossy().replace(MAIN_SEPARATOR, "/").replace('\'', r"'\''"))
}
