//! Undoes the changes to windows that this process leaves behind, however it ends.
//!
//! A keeper process waits for our end, and reads the windows' notes. If it is killed with us, the next run reads them.

use std::io::{self, Read, Write};
use std::os::windows::process::CommandExt;
use std::process::{ChildStdin, Command, ExitCode, Stdio};
use std::sync::{Once, OnceLock};
use std::{env, thread};

use quiethand_model::Deadline;
use windows::Win32::System::Threading::{CREATE_BREAKAWAY_FROM_JOB, DETACHED_PROCESS};

use super::notes::{Change, Note};
use super::{fence, pin, veil};
use crate::handle::{self, HANDLER_PATIENCE, Hwnd, Process};
use crate::worker;

const JOB: &str = "keep-lifeline";

/// Starts the keeper, once. Gives whether there is one.
pub fn attach() -> bool {
    /// The pipe whose closing tells the keeper that we have ended.
    static LIFELINE: OnceLock<Option<ChildStdin>> = OnceLock::new();
    LIFELINE.get_or_init(start_keeper).is_some()
}

fn start_keeper() -> Option<ChildStdin> {
    let mut command = Command::new(env::current_exe().ok()?);
    command.args([JOB, &std::process::id().to_string()]).current_dir(env::var_os("SystemRoot")?);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    // Our client may keep us in a job that ends its processes with it, and may forbid leaving it.
    let tries = [DETACHED_PROCESS | CREATE_BREAKAWAY_FROM_JOB, DETACHED_PROCESS];
    let keeper = tries.into_iter().find_map(|flags| command.creation_flags(flags.0).spawn().ok())?;
    // Its start would otherwise compete with the race for a menu.
    let mut greeting = keeper.stdout?;
    let has_died =
        worker::within(Deadline::after(HANDLER_PATIENCE), move || Ok(greeting.read_exact(&mut [0]).is_err()));
    keeper.stdin.filter(|_| has_died != Ok(true))
}

/// Call first in `main`. If this process was started as a keeper, does that job and gives the exit code.
pub fn keep_if_asked() -> Option<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    arguments.next().filter(|job| job == JOB)?;
    let ended: u32 = arguments.next()?.to_str()?.parse().ok()?;
    handle::become_dpi_aware();
    writeln!(io::stdout()).ok();
    io::stdin().read_to_end(&mut Vec::new()).ok();
    for undoing in undo_left_by(|owner| owner == ended) {
        undoing.join().ok();
    }
    Some(ExitCode::SUCCESS)
}

/// Looks once in a process's life.
pub fn undo_orphans() {
    static LOOKED: Once = Once::new();
    LOOKED.call_once(|| drop(undo_left_by(|owner| !Process::is_running(owner))));
}

/// Each on a thread of its own, since it waits for its window's application.
fn undo_left_by(has_ended: impl Fn(u32) -> bool) -> Vec<thread::JoinHandle<()>> {
    let noted = Hwnd::top_level()
        .into_iter()
        .flat_map(|hwnd| Change::ALL.into_iter().filter_map(move |change| Some((hwnd, change.note_on(hwnd)?))));
    let undo = |(hwnd, note): (Hwnd, Note)| {
        thread::spawn(move || match note.change {
            Change::Veil => veil::lift(hwnd, note),
            Change::Fence => fence::open(hwnd, note),
            Change::Pin => pin::release(hwnd, note),
        })
    };
    noted.filter(|(_, note)| has_ended(note.owner)).map(undo).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use windows::Win32::UI::WindowsAndMessaging::{WINDOW_EX_STYLE, WS_EX_TOPMOST};
    use windows::core::w;

    use super::*;
    use crate::handle::{OwnWindow, Pump};
    use crate::shield::Fence;

    fn window_with(style: WINDOW_EX_STYLE) -> (Pump, Hwnd) {
        let (made, windows) = mpsc::channel();
        let make = move || {
            let window = OwnWindow::popup(w!("Changed"), Default::default(), style)?;
            made.send(Hwnd::new(window.raw()).unwrap()).unwrap();
            Ok(window)
        };
        (Pump::start(make, |_, _| {}).unwrap(), windows.recv().unwrap())
    }

    fn undo(ended: u32) {
        undo_left_by(|owner| owner == ended).into_iter().for_each(|it| it.join().unwrap());
    }

    #[test]
    fn a_pin_comes_off_after_its_makers_end() {
        let (_thread, window) = window_with(WS_EX_TOPMOST);
        Note { change: Change::Pin, owner: 9 }.put(window).unwrap();
        undo(9);
        assert!(!window.has_extended_style(WS_EX_TOPMOST) && Change::Pin.note_on(window).is_none());
    }

    #[test]
    fn a_fence_is_opened_by_its_maker_or_after_its_end_and_by_nobody_else() {
        let (_thread, window) = window_with(WINDOW_EX_STYLE(0));
        let is_shut_meanwhile = Fence::around(window).unwrap().during(Duration::from_secs(30), || !window.is_enabled());
        assert!(is_shut_meanwhile && window.is_enabled());
        let ends = Deadline::after(Duration::from_secs(30));
        Fence::around(window).unwrap().during(Duration::ZERO, || {
            while !window.is_enabled() {
                assert!(!ends.has_passed(), "it stays shut past its limit");
                thread::yield_now();
            }
        });

        Note { change: Change::Fence, owner: 7 }.put(window).unwrap();
        window.set_enabled(false);
        undo(8);
        assert!(!window.is_enabled());
        undo(7);
        assert!(window.is_enabled() && Change::Fence.note_on(window).is_none());
    }
}
