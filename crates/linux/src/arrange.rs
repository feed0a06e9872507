//! Changes to a window as a whole, none of which activates it.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use quiethand_model::{Arrangement, Delivery, ErrorKind, Rect, Technique};
use x11rb::CURRENT_TIME;
use x11rb::protocol::xproto::{AtomEnum, ConfigureWindowAux, ConnectionExt, Gravity, StackMode};

use crate::error::{Fallible, fail, unsupported};
use crate::target::Target;
use crate::wait;
use crate::x11::{X, Xid};

const ICONIC_STATE: u32 = 3;
/// In `_NET_MOVERESIZE_WINDOW`: all four numbers are given, by a pager.
const ALL_FROM_PAGER: u32 = 0b0010_1111 << 8;
const MANAGER_MS: u64 = 300;
const MANAGER_REQUEST: Technique = "window manager request";

pub fn apply(target: &Target, arrangement: Arrangement) -> Fallible<Delivery> {
    let on_x = target.on_x();
    if arrangement == Arrangement::Kill && !on_x.as_ref().is_ok_and(|(x, window)| is_forwarded(target, x, *window)) {
        return end_process(target.window.pid);
    }
    let (x, window) = on_x?;
    let technique = match arrangement {
        Arrangement::Kill => "KillClient",
        Arrangement::Close if x.speaks(window, x.atoms.WM_DELETE_WINDOW) => "WM_DELETE_WINDOW",
        Arrangement::Close => return unsupported("the window takes no request to close; use `force`"),
        Arrangement::Bottom | Arrangement::Place(_) => MANAGER_REQUEST,
        _ if x.has_window_manager() => MANAGER_REQUEST,
        _ => return unsupported("this display has no window manager; use `move` and `resize`"),
    };
    target.sent.set(Some(technique));
    request(target, &x, window, arrangement).map(|()| Delivery::Sent(technique))
}

fn request(target: &Target, x: &X, window: Xid, arrangement: Arrangement) -> Fallible<()> {
    let atoms = x.atoms;
    let maximized = [atoms._NET_WM_STATE_MAXIMIZED_HORZ, atoms._NET_WM_STATE_MAXIMIZED_VERT];
    let unlisted = [atoms._NET_WM_STATE_SKIP_TASKBAR, atoms._NET_WM_STATE_SKIP_PAGER];
    let minimize = || x.ask_window_manager(window, atoms.WM_CHANGE_STATE, [ICONIC_STATE, 0, 0, 0, 0]);
    match arrangement {
        Arrangement::Close => x.send_protocol(window, atoms.WM_DELETE_WINDOW, CURRENT_TIME)?,
        Arrangement::Kill => x.connection.kill_client(window)?.check()?,
        Arrangement::Bottom => x.restack(window, StackMode::BELOW)?,
        Arrangement::Place(bounds) => {
            if target.window.maximized {
                x.set_states(window, false, maximized)?;
                let is_free = || Ok(!x.property(window, atoms._NET_WM_STATE).numbers().contains(&maximized[0]));
                wait::until(wait::within_ms(MANAGER_MS), is_free)?;
            }
            place(x, window, target.window.bounds, bounds)?;
        }
        Arrangement::Minimize => minimize()?,
        Arrangement::Hide => {
            minimize()?;
            x.set_states(window, true, unlisted)?;
        }
        Arrangement::Unhide => {
            x.set_states(window, false, unlisted)?;
            bring_back(x, window)?;
        }
        Arrangement::Maximize => {
            x.set_states(window, true, maximized)?;
            bring_back(x, window)?;
        }
        Arrangement::Restore if target.window.minimized || target.window.hidden => bring_back(x, window)?,
        Arrangement::Restore => {
            x.set_states(window, false, maximized)?;
            x.set_states(window, false, [atoms._NET_WM_STATE_FULLSCREEN, 0])?;
        }
    }
    Ok(())
}

/// Its program runs on another machine, and the process that we know only carries its connection.
fn is_forwarded(target: &Target, x: &X, window: Xid) -> bool {
    let ours = std::fs::read_to_string("/proc/sys/kernel/hostname").ok();
    let its = x.property(window, AtomEnum::WM_CLIENT_MACHINE).text();
    target.window.process == "ssh" || its.zip(ours).is_some_and(|(its, ours)| is_another_host(&its, &ours))
}

/// Either name may have its domain or lack it.
fn is_another_host(its: &str, ours: &str) -> bool {
    let short = |name: &str| name.split(['.', '\0', '\n']).next().unwrap_or_default().to_lowercase();
    !["", "localhost", &short(ours)].contains(&short(its).as_str())
}

fn end_process(pid: u32) -> Fallible<Delivery> {
    // 0 would mean our own process group.
    let Some(pid) = i32::try_from(pid).ok().filter(|&pid| pid > 1) else {
        return fail(ErrorKind::Denied, "the window's process is not known on this machine");
    };
    kill(Pid::from_raw(pid), Signal::SIGKILL)?;
    Ok(Delivery::Sent("SIGKILL"))
}

/// Onto the current workspace and out of its icon.
fn bring_back(x: &X, window: Xid) -> Fallible<()> {
    if x.is_viewable(window)? {
        return Ok(());
    }
    if let Some(workspace) = x.property(x.root, x.atoms._NET_CURRENT_DESKTOP).number() {
        x.ask_window_manager(window, x.atoms._NET_WM_DESKTOP, [workspace, 2, 0, 0, 0])?;
    }
    // Mapping is the standard way, but some managers activate for it, and those take this instead.
    x.set_states(window, false, [x.atoms._NET_WM_STATE_HIDDEN, 0])?;
    if !wait::until(wait::within_ms(MANAGER_MS), || x.is_viewable(window))? {
        x.connection.map_window(window)?.check()?;
    }
    Ok(())
}

fn place(x: &X, window: Xid, now: Rect, wanted: Rect) -> Fallible<()> {
    let shadow = x.property(window, x.atoms._GTK_FRAME_EXTENTS).numbers();
    let whole = if shadow.is_empty() { now } else { x.rectangle(window)? };
    let Rect { x: left, y: top, .. } = wanted.moved_by(whole.x - now.x, whole.y - now.y);
    let width = wanted.width.saturating_add(whole.width - now.width).max(1) as u32;
    let height = wanted.height.saturating_add(whole.height - now.height).max(1) as u32;
    if x.has_window_manager() {
        let data = [ALL_FROM_PAGER | u32::from(Gravity::STATIC), left as u32, top as u32, width, height];
        return x.ask_window_manager(window, x.atoms._NET_MOVERESIZE_WINDOW, data);
    }
    let change = ConfigureWindowAux::new().x(left).y(top).width(width).height(height);
    Ok(x.connection.configure_window(window, &change)?.check()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_ours_with_or_without_its_domain() {
        let names = ["desk", "Desk.example.org", "localhost", "", "server", "desk2"];
        assert_eq!(names.map(|name| is_another_host(name, "desk\n")), [false, false, false, false, true, true]);
    }
}
