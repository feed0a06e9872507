//! Tries each thing that the tools rely on, and sends no input.

use std::time::Duration;

use clap::ValueEnum;
use quiethand_home::Home;
use quiethand_install::{Check, Finding, Health, Setup};
use quiethand_model::{Backend, Deadline, Display, ErrorKind, Picture, System};
use quiethand_picture::Tesseract;
use quiethand_policy::{Nexus, StopSwitch};
use quiethand_table::{Failure, Status};
use serde_json::{Map, json};

use crate::cli::Format;
use crate::families::{self, Family, Options};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const PATIENCE: Duration = Duration::from_secs(20);

pub fn run(home: &Home, options: &Options, format: Format) -> Result<Status, Failure> {
    let mut checks = desktop_checks(home, &families::backend(home), &Nexus::locate()?);
    checks.extend(quiethand_install::check(&Setup::of_process(home.clone())?));
    let is_well = checks.iter().all(|check| check.status != Health::Problem);

    let tools_of = |family: &Family| family.tools(home, options).iter().map(|tool| tool.name).collect();
    let capabilities: Map<_, _> =
        Family::value_variants().iter().map(|family| (family.name(), tools_of(family))).collect();
    let (os, arch) = (std::env::consts::OS, std::env::consts::ARCH);
    let json = json!({
        "version": VERSION, "os": os, "arch": arch, "ok": is_well, "capabilities": capabilities, "checks": checks,
    });
    let lines = checks.iter().map(|Check { name, status, detail }| format!("{status:<8} {name:<15} {detail}"));
    let lines: Vec<_> = [format!("quiethand {VERSION} on {os} {arch}")].into_iter().chain(lines).collect();
    format.print(&json, &lines.join("\n"))?;
    Ok(if is_well { Status::Done } else { Status::Failed })
}

fn desktop_checks(home: &Home, backend: &Backend, nexus: &Nexus) -> Vec<Check> {
    let system = &*backend.system;
    let displays = system.displays().unwrap_or_default();
    let policy = quiethand_engine::load_policy(home).map(|_| "the settings and the policy are valid".into());
    let stop = StopSwitch::new(home, nexus).check().map(|()| "actions are allowed".into());
    vec![
        Check::new("desktop", desktop(system, &displays)),
        access(),
        Check::new("displays", describe(&displays)),
        Check::new("capture", capture(system, &displays)),
        Check::new("ocr", ocr(system)),
        Check::new("hotkey", hotkey(backend, nexus)),
        Check::new("policy", or_else(Health::Problem, policy)),
        Check::new("stop", or_else(Health::Warning, stop)),
    ]
}

/// Our errors already name the next step.
fn or_else(health: Health, outcome: Result<String, impl ToString>) -> Finding {
    outcome.map_or_else(|error| (health, error.to_string()), |detail| (Health::Ok, detail))
}

/// The limitation is Wayland's, or that there is no display.
fn desktop(system: &dyn System, displays: &[Display]) -> Finding {
    match (system.windows(), system.limitation()) {
        (Ok(_), Some(limitation)) => (if displays.is_empty() { Health::Problem } else { Health::Warning }, limitation),
        (windows, _) => or_else(Health::Problem, windows.map(|all| format!("interactive, with {} windows", all.len()))),
    }
}

#[cfg(target_os = "linux")]
fn access() -> Check {
    let bus = quiethand_linux::check_accessibility(Deadline::after(PATIENCE));
    Check::new("accessibility", or_else(Health::Problem, bus.map(|()| "the accessibility bus answers".into())))
}

#[cfg(windows)]
fn access() -> Check {
    let finding = if quiethand_windows::is_elevated() {
        (Health::Warning, "elevated, so an agent can drive administrators' windows; start its client without elevation")
    } else {
        (Health::Ok, "not elevated; elevated windows are listed, and refused")
    };
    Check::new("elevation", finding)
}

fn describe(displays: &[Display]) -> Finding {
    if displays.is_empty() {
        return (Health::Warning, "there is none; mend `desktop` first".into());
    }
    let each = displays
        .iter()
        .map(|Display { bounds, scale, .. }| format!("{}x{} at {:.0}%", bounds.width, bounds.height, scale * 100.0));
    (Health::Ok, each.collect::<Vec<_>>().join(", "))
}

/// The picture is dropped unseen.
fn capture(system: &dyn System, displays: &[Display]) -> Finding {
    let Some(display) = displays.first() else { return describe(displays) };
    or_else(Health::Warning, system.capture_display(display).map(|_| "the screen can be captured".into()))
}

fn ocr(system: &dyn System) -> Finding {
    let (sample, deadline) = (sample(), Deadline::after(PATIENCE));
    let read = match system.recognize(&sample, None, deadline) {
        Err(error) if error.kind == ErrorKind::Unsupported => {
            Tesseract::default().recognize(&sample, None, deadline).map(|_| "tesseract answers".into())
        }
        read => read.map(|_| "the system's own answers".into()),
    };
    or_else(Health::Warning, read)
}

/// A word in black on white. A blank picture would not reach the recognizer.
fn sample() -> Picture {
    const ROWS: [&[u8; 15]; 9] = [
        b"               ",
        b"               ",
        b"  ### # # ###  ",
        b"   #  # # #    ",
        b"   #  ### ###  ",
        b"   #  # # #    ",
        b"   #  # # ###  ",
        b"               ",
        b"               ",
    ];
    const ZOOM: usize = 5;
    let (width, height) = (ROWS[0].len() * ZOOM, ROWS.len() * ZOOM);
    let shade = |pixel: usize| if ROWS[pixel / width / ZOOM][pixel % width / ZOOM] == b'#' { 0 } else { 255 };
    let rgb = (0..width * height).flat_map(|pixel| [shade(pixel); 3]).collect();
    Picture { width: width as u32, height: height as u32, rgb }
}

fn hotkey(backend: &Backend, nexus: &Nexus) -> Finding {
    if nexus.is_hotkey_held() {
        return (Health::Ok, "a running tool holds Ctrl+Alt+Shift+Esc".into());
    }
    match backend.seat.hold_hotkey(Box::new(|| ())) {
        Ok(_) => (Health::Ok, "Ctrl+Alt+Shift+Esc is free for the emergency stop".into()),
        Err(error) => {
            (Health::Warning, format!("use `quiethand stop`, since Ctrl+Alt+Shift+Esc cannot be held: {error}"))
        }
    }
}
