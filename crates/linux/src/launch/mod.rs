//! Finding and starting applications.

mod behind;
mod entries;
pub mod private;

use std::fs::File;
use std::io::Read;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, OnceLock};

use quiethand_model::{App, Deadline, ErrorKind, LaunchOptions, Launched, Launcher, Result};

use self::entries::Entry;
use crate::desktop::{self, Desktops, NO_DISPLAY};
use crate::error::{Fallible, fail, outward};
use crate::process::Process;

/// Marks every process of a launch, also one that has left its parent and its group.
const LAUNCH_VARIABLE: &str = "QUIETHAND_LAUNCH";
/// Each switches on one toolkit's accessibility, for this process alone.
const ACCESSIBILITY: [(&str, &str); 4] = [
    ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"),
    ("QT_ACCESSIBILITY", "1"),
    ("ACCESSIBILITY_ENABLED", "1"),
    ("GNOME_ACCESSIBILITY", "1"),
];
/// The first two switch accessibility off, and Qt up to 6.4 never registers when the last is set.
const IN_THE_WAY: [&str; 3] = ["NO_AT_BRIDGE", "GTK_A11Y", "AT_SPI_BUS_ADDRESS"];
const ON_X11: [(&str, &str); 3] = [("GDK_BACKEND", "x11"), ("QT_QPA_PLATFORM", "xcb"), ("MOZ_ENABLE_WAYLAND", "0")];

pub struct LinuxLauncher(pub Arc<Desktops>);

impl Launcher for LinuxLauncher {
    fn find(&self, name: &str, deadline: Deadline) -> Result<App> {
        outward(|| find(name.trim(), deadline))
    }

    fn start(&self, app: &App, options: &LaunchOptions, deadline: Deadline) -> Result<Box<dyn Launched>> {
        Ok(Box::new(start(&self.0, app, options, deadline)?))
    }
}

fn find(name: &str, deadline: Deadline) -> Fallible<App> {
    let is_word = |word: &str| word.len() > 1 && word.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let path = name.strip_prefix("~/").zip(std::env::home_dir()).map_or(name.into(), |(rest, home)| home.join(rest));
    if let Some(program) =
        which::which(&path).or_else(|_| which::which(name.to_lowercase())).ok().filter(|file| is_program(file))
    {
        return Ok(App { program: Some(program), ..App::default() });
    }
    if let Some(entry) = Entry::read(&path).or_else(|| entries::find(name)) {
        return app_of(entry);
    }
    if path.exists() {
        let file = std::path::absolute(path)?.to_string_lossy().into_owned();
        return opener(ask_xdg("filetype", &file, deadline), file, deadline);
    }
    match name.split_once(':') {
        Some((scheme, _)) if is_word(scheme) && scheme.starts_with(char::is_alphabetic) => {
            opener(Some(format!("x-scheme-handler/{}", scheme.to_lowercase())), name.into(), deadline)
        }
        _ => fail(
            ErrorKind::NotFound,
            format!("{name:?} is no program on PATH, desktop entry, file or URL; give a full path"),
        ),
    }
}

/// On some drives every file is marked as executable, and so is a trusted desktop entry.
fn is_program(file: &Path) -> bool {
    let mut start = [0; 4];
    let is_read = File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    file.extension().is_none_or(|extension| extension != "desktop")
        && (!is_read || start == *b"\x7fELF" || start.starts_with(b"#!"))
}

fn app_of(Entry { id, mut command, folder, needs_terminal, .. }: Entry) -> Fallible<App> {
    if needs_terminal {
        return fail(ErrorKind::NotFound, format!("{id:?} has no window of its own; launch a terminal that runs it"));
    }
    // A folder that has gone would keep the program from starting at all.
    let folder = folder.filter(|folder| folder.is_dir());
    let locate =
        |name: &str| which::which_in(name, std::env::var_os("PATH"), folder.as_deref().unwrap_or(Path::new(".")));
    let Some((name, words)) = entries::program_of(&command).filter(|_| locate(&command[0]).is_ok()) else {
        let name = &command[0];
        return fail(ErrorKind::NotFound, format!("the desktop entry {id:?} runs {name:?}, which is not installed"));
    };
    // A sandbox's program is not among our files.
    let program = Some(locate(&name).unwrap_or_else(|_| name.into()));
    let args = command.split_off(words);
    let wrapper = if words > 1 { command } else { Vec::new() };
    Ok(App { program, args, wrapper, folder, document: None, system_id: Some(id) })
}

/// The application itself where it can be known, so that the policy sees what will run.
fn opener(media_type: Option<String>, document: String, deadline: Deadline) -> Fallible<App> {
    let handler = media_type.and_then(|media_type| ask_xdg("default", &media_type, deadline));
    let app = handler.and_then(|id| entries::find(&id)).map(app_of).transpose()?.unwrap_or_default();
    Ok(App { document: Some(document), ..app })
}

fn ask_xdg(question: &str, about: &str, deadline: Deadline) -> Option<String> {
    let mut command = Command::new("xdg-mime");
    let answer =
        quiethand_home::output_of(command.args(["query", question, about]).stdin(Stdio::null()), deadline.remaining())
            .ok()?;
    answer.lines().next().map(|line| line.trim().into()).filter(|line: &String| !line.is_empty())
}

fn command_for(app: &App, options: &LaunchOptions) -> Command {
    let program = app.program.clone().unwrap_or_else(|| PathBuf::from("xdg-open"));
    let mut command = Command::new(app.wrapper.first().map_or(program.as_path(), Path::new));
    command.args(app.wrapper.iter().skip(1));
    if let Some(folder) = &app.folder {
        command.current_dir(folder);
    }
    command.args(&app.args).args(&options.args).args(&app.document).envs(ACCESSIBILITY);
    // GTK 2 needs these modules, and later versions pass over them.
    let modules = desktop::variable("GTK_MODULES").map_or(String::new(), |own| own + ":");
    IN_THE_WAY.iter().fold(&mut command, Command::env_remove).env("GTK_MODULES", modules + "gail:atk-bridge");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    command
}

fn start(desktops: &Desktops, app: &App, options: &LaunchOptions, deadline: Deadline) -> Fallible<Launch> {
    let mut command = command_for(app, options);
    let token = format!("{:x}", getrandom::u64().unwrap_or(std::process::id().into()));
    command.env(LAUNCH_VARIABLE, &token);
    let mut held: Vec<Box<dyn Send>> = Vec::new();
    let mut usher = None;
    if options.private {
        let (desktop, record) = private::find_or_start(&desktops.home, deadline)?;
        record.direct(command.envs(ON_X11));
        held.push(Box::new(desktop));
    } else if desktops.person.has_display() {
        // Toolkits look for the accessibility bus once, as they start.
        let _ = desktops.person.accessibility(deadline);
        usher = Some(behind::Usher::prepare(&*desktops.person.x()?, &mut command, &token)?);
        command.envs(ON_X11.into_iter().filter(|_| desktops.person.is_wayland()));
    } else if !desktops.person.is_wayland() {
        return fail(ErrorKind::Unavailable, NO_DISPLAY);
    }
    let child = command
        .spawn()
        .map_err(|error| ErrorKind::NotFound.because(format!("cannot start {:?}: {error}", command.get_program())))?;
    let family = Family { leader: child.id(), assignment: format!("{LAUNCH_VARIABLE}={token}") };
    if let Some(usher) = usher {
        held.push(Box::new(usher.attend(family.clone())?));
    }
    Ok(Launch { family, status: reap(child), is_private: options.private, _held: held })
}

/// Waits for the child on a thread, so that it leaves no zombie in a long-running server.
pub fn reap(mut child: Child) -> Arc<OnceLock<i32>> {
    let status = Arc::new(OnceLock::new());
    let shared = status.clone();
    std::thread::spawn(move || {
        let ended = child.wait().map_or(-1, |ended| ended.code().unwrap_or(128 + ended.signal().unwrap_or(0)));
        shared.get_or_init(|| ended);
    });
    status
}

/// The processes of one launch.
#[derive(Clone)]
struct Family {
    leader: u32,
    assignment: String,
}

impl Family {
    fn includes(&self, process: &Process) -> bool {
        process.group == self.leader || process.has_variable(&self.assignment)
    }

    fn owns(&self, pid: u32) -> bool {
        Process::lineage(pid).any(|process| self.includes(&process))
    }
}

struct Launch {
    family: Family,
    status: Arc<OnceLock<i32>>,
    is_private: bool,
    /// What must last until its window has opened.
    _held: Vec<Box<dyn Send>>,
}

impl Launch {
    fn status(&self) -> Option<i32> {
        let is_over = || !Process::all().any(|process| !process.has_ended() && self.family.includes(&process));
        self.status.get().copied().filter(|_| is_over())
    }
}

impl Launched for Launch {
    fn owns(&self, pid: u32) -> bool {
        self.family.owns(pid)
    }

    fn ended(&mut self) -> Option<i32> {
        self.status()
    }

    fn notes(&self) -> Vec<String> {
        let note = "it ended at once, as a single-instance application does after handing over to its running copy, \
            which may be on the person's display; quit that copy, or give this one a profile of its own";
        if self.is_private && self.status() == Some(0) { vec![note.into()] } else { Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_runs_as_written_and_is_judged_by_its_program() {
        let mut entry = Entry::default();
        entry.command = ["env", "WORD=hello", "sh", "-c", "echo $WORD; pwd"].map(String::from).into();
        entry.folder = Some("/".into());
        let app = app_of(entry).unwrap();
        assert!(app.program.as_ref().is_some_and(|program| program.ends_with("sh")));
        let output = command_for(&app, &LaunchOptions::default()).stdout(Stdio::piped()).output().unwrap();
        assert_eq!(output.stdout, b"hello\n/\n");
    }
}
