//! Starts Chromium-based programs so that they keep working while covered, with a DevTools port on request.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;

use quiethand_model::{App, Deadline, ErrorKind, LaunchOptions, Launched, Launcher, Result, System, Window};

use crate::{no_script, profile};

const CHROMES: [&str; 2] = ["chrome", "google-chrome"];
const BROWSERS: [&str; 6] = ["brave", "chromium", "microsoft-edge", "msedge", "opera", "vivaldi"];
const WHILE_COVERED: [&str; 4] = [
    "--force-renderer-accessibility",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    if cfg!(windows) { "--disable-features=CalculateNativeWinOcclusion" } else { "--ozone-platform=x11" },
];
const DISABLE_FEATURES: &str = "--disable-features=";
/// Steam takes no port, and opens this one.
const STEAM_PORT: u16 = 8080;

pub struct WithFlags {
    pub platform: Arc<dyn Launcher>,
    pub system: Arc<dyn System>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Family {
    /// Google's own build.
    Chrome,
    Chromium,
    Steam,
    Other,
}

impl Launcher for WithFlags {
    fn find(&self, name: &str, deadline: Deadline) -> Result<App> {
        no_script::refuse_address(name)?;
        self.platform.find(name, deadline)
    }

    fn start(&self, app: &App, options: &LaunchOptions, deadline: Deadline) -> Result<Box<dyn Launched>> {
        let (flags, port) = flags_for(app, options)?;
        // The shell opens a document by its own command line, which takes no flags.
        if flags.is_empty() || (cfg!(windows) && app.document.is_some() && port.is_none()) {
            return self.platform.start(app, options, deadline);
        }
        let args = with_features_joined(flags.into_iter().chain(arguments(app, options).cloned()));
        let bare = App { args: Vec::new(), document: None, ..app.clone() };
        let inner = self.platform.start(&bare, &LaunchOptions { args, ..options.clone() }, deadline)?;
        Ok(Box::new(Launch { inner, port, system: self.system.clone() }))
    }

    fn is_instance(&self, app: &App, options: &LaunchOptions, window: &Window) -> bool {
        let is_rival = |other: &Window| other.process == window.process && other.pid != window.pid;
        let is_only_instance = || self.system.windows().is_ok_and(|all| !all.iter().any(is_rival));
        let wanted = profile::named_in(arguments(app, options));
        wanted.is_none_or(|wanted| profile::is_used_by(wanted, window.pid, is_only_instance()))
    }

    fn may_restart(&self, app: &App, options: &LaunchOptions) -> Result<()> {
        refuse_restart(app, options).and_then(|()| self.platform.may_restart(app, options))
    }
}

fn arguments<'a>(app: &'a App, options: &'a LaunchOptions) -> impl Iterator<Item = &'a String> {
    app.args.iter().chain(&options.args).chain(&app.document)
}

/// Also where the start that follows would be refused.
fn refuse_restart(app: &App, options: &LaunchOptions) -> Result<()> {
    if family(app) == Family::Steam {
        return Err(ErrorKind::Denied.because("closing Steam would end a running game; ask the user to quit it"));
    }
    flags_for(app, options).map(drop)
}

/// With the DevTools port that they open.
fn flags_for(app: &App, options: &LaunchOptions) -> Result<(Vec<String>, Option<u16>)> {
    let family = family(app);
    if family != Family::Other {
        arguments(app, options).try_for_each(|argument| no_script::refuse_argument(argument))?;
    }
    match (family, options.devtools) {
        (Family::Other | Family::Steam, false) => Ok((Vec::new(), None)),
        (Family::Other, true) => Err(ErrorKind::Unsupported.because(
            "that is not known to be Chromium-based; if it is, launch its own executable, beside its resources.pak",
        )),
        (Family::Steam, true) => Ok((vec!["-cef-enable-debugging".to_owned()], Some(STEAM_PORT))),
        (Family::Chrome, true) if profile::named_in(arguments(app, options)).is_none() => Err(ErrorKind::Denied
            .because(
                "Chrome opens no DevTools port on its default profile, and quiethand never copies that; give \
            --user-data-dir=FOLDER in `args` for a separate one, or leave out `devtools`",
            )),
        (Family::Chrome | Family::Chromium, devtools) => {
            let port = devtools.then(free_port).transpose()?;
            let opening = port.map(|port| format!("--remote-debugging-port={port}"));
            Ok((WHILE_COVERED.map(String::from).into_iter().chain(opening).collect(), port))
        }
    }
}

fn family(app: &App) -> Family {
    let Some(program) = &app.program else { return Family::Other };
    let name = program.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_browser =
        |known: &&str| name.strip_prefix(*known).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
    if name == "steam" {
        Family::Steam
    } else if CHROMES.iter().any(is_browser) {
        Family::Chrome
    } else if BROWSERS.iter().any(is_browser) || has_resources(program) {
        Family::Chromium
    } else {
        Family::Other
    }
}

/// They lie beside the program, above its script in `bin`, or in the version's folder that its stub starts.
fn has_resources(program: &Path) -> bool {
    let Ok(program) = program.canonicalize() else { return false };
    let Some(folder) = program.parent() else { return false };
    let holds_them = |folder: &Path| folder.join("resources.pak").exists();
    let versions = || folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_version = |version: &Path| program.file_name().is_some_and(|name| version.join(name).exists());
    holds_them(folder)
        || (folder.ends_with("bin") && folder.parent().is_some_and(holds_them))
        || (folder.join("Update.exe").exists() && versions().any(|it| is_version(&it) && holds_them(&it)))
}

/// Port 0 would also find one, but makes the browser tell every site that it is automated.
fn free_port() -> Result<u16> {
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr());
    address.map(|address| address.port()).map_err(|error| ErrorKind::System.because(format!("no free port: {error}")))
}

/// Only the last `--disable-features` counts.
fn with_features_joined(args: impl Iterator<Item = String>) -> Vec<String> {
    let (lists, others): (Vec<_>, Vec<_>) = args.partition(|arg| arg.starts_with(DISABLE_FEATURES));
    let features: Vec<_> = lists.iter().map(|list| &list[DISABLE_FEATURES.len()..]).collect();
    let joined = (!features.is_empty()).then(|| format!("{DISABLE_FEATURES}{}", features.join(",")));
    joined.into_iter().chain(others).collect()
}

struct Launch {
    inner: Box<dyn Launched>,
    port: Option<u16>,
    system: Arc<dyn System>,
}

impl Launched for Launch {
    fn owns(&self, pid: u32) -> bool {
        self.inner.owns(pid)
    }

    fn ended(&mut self) -> Option<i32> {
        self.inner.ended()
    }

    fn notes(&self) -> Vec<String> {
        // Another program may listen there, above all on Steam's port.
        let is_open = |port| {
            let windows = self.system.windows().unwrap_or_default();
            let mut own = windows.iter().filter(|window| self.owns(window.pid));
            own.any(|window| self.system.listening_ports(window.pid).contains(&port))
        };
        let note = self.port.map(|port| match (is_open(port), port) {
            (true, _) => {
                format!("DevTools is open on 127.0.0.1:{port} until it quits; other local programs can reach it too")
            }
            (false, STEAM_PORT) => format!(
                "Steam has opened no DevTools port yet; it does only as it starts, if port {port} is free. Other local \
                programs can then reach it too"
            ),
            (false, _) => "no DevTools port opened. A running instance keeps its settings: add `restart`. Some \
                browsers refuse a port on their default profile: give --user-data-dir=FOLDER in `args`"
                .to_owned(),
        });
        self.inner.notes().into_iter().chain(note).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(program: &str) -> App {
        App { program: Some(program.into()), ..App::default() }
    }

    fn with_devtools(args: &[&str]) -> LaunchOptions {
        LaunchOptions { args: args.iter().map(|arg| arg.to_string()).collect(), devtools: true, private: false }
    }

    #[test]
    fn a_port_is_opened_only_on_request() {
        let (flags, port) = flags_for(&named("msedge.exe"), &LaunchOptions::default()).unwrap();
        assert_eq!((flags, port), (WHILE_COVERED.map(String::from).to_vec(), None));
        let (flags, port) = flags_for(&named("msedge.exe"), &with_devtools(&[])).unwrap();
        assert_eq!(flags.last(), Some(&format!("--remote-debugging-port={}", port.unwrap())));
    }

    #[test]
    fn chrome_is_not_closed_for_a_port_that_its_default_profile_refuses() {
        let chrome = named("google-chrome-stable");
        assert!(refuse_restart(&chrome, &with_devtools(&[])).unwrap_err().message.contains("default profile"));
        assert_eq!(refuse_restart(&chrome, &with_devtools(&["--user-data-dir=a"])), Ok(()));
        assert!(refuse_restart(&named("notepad.exe"), &with_devtools(&[])).is_err());
    }

    #[test]
    fn steam_has_its_own_port_and_is_never_restarted() {
        let (steam, options) = (named("Steam.exe"), with_devtools(&[]));
        assert_eq!(flags_for(&steam, &options), Ok((vec!["-cef-enable-debugging".into()], Some(8080))));
        assert!(refuse_restart(&steam, &options).unwrap_err().message.contains("game"));
    }

    #[test]
    fn the_agents_features_do_not_replace_ours() {
        let args = ["--disable-features=A", "page.html", "--disable-features=B,C"].map(String::from);
        assert_eq!(with_features_joined(args.into_iter()), ["--disable-features=A,B,C", "page.html"]);
    }

    #[test]
    fn a_program_is_known_by_its_name_or_its_resources() {
        let folder = tempfile::tempdir().unwrap();
        let family_of = |path: &str| family(&App { program: Some(folder.path().join(path)), ..App::default() });
        for file in ["a/editor", "a/bin/editor", "a/resources.pak", "b/editor"] {
            let file = folder.path().join(file);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        for path in ["a/editor", "a/bin/editor", "brave-browser", "MSEdge.exe"] {
            assert_eq!(family_of(path), Family::Chromium, "{path}");
        }
        assert_eq!(["b/editor", "operator", "steam.exe"].map(family_of), [Family::Other, Family::Other, Family::Steam]);
    }
}
