//! The private display: an Xvfb with buses of its own, which ends after its last application.

use std::fs;
use std::io::Read;
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};

use nix::poll::PollFlags;
use quiethand_home::{Home, State, lock_file, write_private};
use quiethand_model::{Deadline, ErrorKind};
use serde::{Deserialize, Serialize};

use super::reap;
use crate::dbus::{Peer, daemon_call};
use crate::desktop::Desktop;
use crate::error::{Fallible, fail};
use crate::wait;
use crate::x11::{COOKIE_PROTOCOL, Server};

const RECORD: &str = "display.json";
const VERSION: u32 = 1;
/// The session bus lasts as long as this does. It prints the bus's address, then Xvfb its number.
const SCRIPT: &str = r#"echo "$DBUS_SESSION_BUS_ADDRESS"
exec Xvfb -displayfd 1 -auth "$1" -nolisten tcp -terminate 5 -screen 0 1920x1080x24"#;
/// What would lead a program back to the person's desktop.
const PERSONS_VARIABLES: [&str; 7] = [
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "AT_SPI_BUS_ADDRESS",
    "SESSION_MANAGER",
    "XMODIFIERS",
    "XDG_CURRENT_DESKTOP",
];
const ANY_HOST: u16 = 0xffff;

/// How later processes find the display.
#[derive(Serialize, Deserialize)]
pub struct Record {
    version: u32,
    display: String,
    bus: String,
    cookie: Vec<u8>,
    /// Also on the root window, since another server may come to have the same number.
    mark: u32,
    authority: PathBuf,
}

impl Record {
    fn desktop(&self) -> Desktop {
        Desktop::new(
            Some(Server { display: self.display.clone(), cookie: Some(self.cookie.clone()) }),
            self.bus.parse().ok(),
            true,
        )
    }

    fn variables(&self) -> [(&str, String); 9] {
        [
            ("DISPLAY", self.display.clone()),
            ("XAUTHORITY", self.authority.to_string_lossy().into()),
            ("DBUS_SESSION_BUS_ADDRESS", self.bus.clone()),
            ("XDG_SESSION_TYPE", "x11".into()),
            // Portals and input methods would draw on the person's display.
            ("GTK_USE_PORTAL", "0".into()),
            ("GDK_DEBUG", "no-portals".into()),
            ("GTK_IM_MODULE", "gtk-im-context-simple".into()),
            ("QT_IM_MODULE", "compose".into()),
            ("GSK_RENDERER", "cairo".into()),
        ]
    }

    pub fn direct(&self, command: &mut Command) {
        leave_desktop(command).envs(self.variables());
    }
}

fn leave_desktop(command: &mut Command) -> &mut Command {
    PERSONS_VARIABLES.iter().fold(command, Command::env_remove)
}

pub fn find(home: &Home) -> Option<(Desktop, Record)> {
    let record: Record =
        serde_json::from_slice(&fs::read(home.state_path(State::PrivateDisplay).join(RECORD)).ok()?).ok()?;
    let desktop = record.desktop();
    let x = (record.version == VERSION).then(|| desktop.x().ok())??;
    (x.property(x.root, x.atoms._QUIETHAND).number() == Some(record.mark)).then_some((desktop, record))
}

/// The display stays for at least as long as the returned desktop.
pub fn find_or_start(home: &Home, deadline: Deadline) -> Fallible<(Desktop, Record)> {
    let folder = home.state_dir(State::PrivateDisplay)?;
    let _only_starter = lock_file(&folder.join("lock"))?;
    find(home).map_or_else(|| start(&folder, deadline), Ok)
}

fn start(folder: &Path, deadline: Deadline) -> Fallible<(Desktop, Record)> {
    if let Some(missing) = ["Xvfb", "dbus-run-session"].into_iter().find(|program| which::which(program).is_err()) {
        return fail(ErrorKind::Unavailable, format!("`private` needs {missing}; install xvfb, dbus and at-spi2-core"));
    }
    let mut random = [0; 20];
    getrandom::fill(&mut random).map_err(|error| ErrorKind::System.because(error.to_string()))?;
    let [a, b, c, d, cookie @ ..] = random;
    let authority = folder.join("Xauthority");
    write_private(&authority, &authority_entry(&cookie))?;

    let mut command = Command::new("dbus-run-session");
    leave_desktop(&mut command).args(["--", "sh", "-c", SCRIPT, "sh"]).arg(&authority).env("XDG_RUNTIME_DIR", folder);
    command.current_dir("/").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
    let mut session = command.spawn()?;
    let announced = session.stdout.take().map(|output| read_two_lines(output, deadline));
    reap(session);
    let Some([bus, number]) = announced.transpose()?.flatten() else {
        return fail(
            ErrorKind::Unavailable,
            "Xvfb did not start; run `Xvfb -displayfd 1 -terminate 5` to see why (21.1 or later is needed)",
        );
    };

    let mark = u32::from_le_bytes([a, b, c, d]);
    let record =
        Record { version: VERSION, display: format!(":{number}"), bus, cookie: cookie.into(), mark, authority };
    let desktop = record.desktop();
    let x = desktop.x()?;
    x.set_numbers(x.root, x.atoms._QUIETHAND, &[mark])?;
    // Started before the bus knows of the display, the registry does not keep that open for ever.
    // Without it there is no tree, and pictures and real input still work.
    let _ = desktop.accessibility(deadline).and_then(|bus| bus.registered(deadline));
    let variables: std::collections::HashMap<_, _> = record.variables().into_iter().collect();
    desktop.session(deadline)?.until(deadline).ask(daemon_call::<()>("UpdateActivationEnvironment", &variables))?;
    write_private(&folder.join(RECORD), &serde_json::to_vec(&record).map_err(std::io::Error::from)?)?;
    Ok((desktop, record))
}

/// In the format of Xau: a family, then counted address, display number, protocol and secret.
fn authority_entry(cookie: &[u8]) -> Vec<u8> {
    let counted = |field: &[u8]| [&(field.len() as u16).to_be_bytes(), field].concat();
    [ANY_HOST.to_be_bytes().into(), counted(b""), counted(b""), counted(COOKIE_PROTOCOL), counted(cookie)].concat()
}

fn read_two_lines(mut output: ChildStdout, deadline: Deadline) -> Fallible<Option<[String; 2]>> {
    let (mut text, mut buffer) = (String::new(), [0; 512]);
    while text.matches('\n').count() < 2 && wait::ready(output.as_fd(), PollFlags::POLLIN, Some(deadline))? {
        match output.read(&mut buffer)? {
            0 => break,
            count => text.push_str(&String::from_utf8_lossy(&buffer[..count])),
        }
    }
    Ok(text.lines().map(String::from).collect::<Vec<_>>().try_into().ok())
}
