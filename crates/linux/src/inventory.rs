//! Top-level windows and displays.

use std::collections::HashMap;

use quiethand_model::{Display, ErrorKind, Rect, Window, WindowKind};
use x11rb::protocol::randr::ConnectionExt as _;
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, MapState, WindowClass};
use zbus::message::Flags;

use crate::dbus::{Batch, Object};
use crate::desktop::{Desktop, Desktops};
use crate::error::{Fallible, fail};
use crate::process::Process;
use crate::x11::{X, Xid};
use crate::{wait, wayland};

const ALL_DESKTOPS: u32 = u32::MAX;
/// Lockers that cover the screen with a window and tell no bus about it.
const LOCKERS: &[&str] = &["i3lock", "slock", "xlock", "xscreensaver", "xsecurelock", "xtrlock", "light-locker"];
const SCREEN_SAVERS: &[&str] = &["freedesktop", "gnome", "cinnamon", "mate", "xfce"];

pub fn windows(desktops: &Desktops) -> Fallible<Vec<Window>> {
    // A list that lacks a display's windows would say that they have closed.
    let private = match desktops.private().map(|private| x_windows(&private)) {
        Some(Err(_)) if desktops.private().is_none() => Vec::new(),
        listed => listed.transpose()?.unwrap_or_default(),
    };
    if private.is_empty() {
        desktops.release_private();
    }
    let person = &desktops.person;
    let mut windows = if person.has_display() { x_windows(person)? } else { Vec::new() };
    if person.is_wayland() {
        windows.extend(wayland::windows(person, &windows));
    }
    if !windows.is_empty() && screen_saver_is_active(person) {
        return locked();
    }
    windows.extend(private);
    if let Some(frames) = &mut person.frames.try_lock() {
        frames.retain(|key, _| windows.iter().any(|window| (window.id, window.pid) == *key));
    }
    Ok(windows)
}

fn locked<T>() -> Fallible<T> {
    fail(ErrorKind::Denied, "the screen is locked; nothing can be read or done until the person unlocks it")
}

fn screen_saver_is_active(desktop: &Desktop) -> bool {
    let deadline = wait::within_ms(200);
    let mut batch = Batch::default();
    let ask = |vendor| {
        let name = format!("org.{vendor}.ScreenSaver");
        let saver = Object::new(&name, &format!("/org/{vendor}/ScreenSaver"));
        batch.add(saver.call_with::<bool>(Flags::NO_AUTO_START, &name, "GetActive", &()))
    };
    let tickets: Vec<_> = SCREEN_SAVERS.iter().map(ask).collect();
    let replies = desktop.session(deadline).and_then(|session| session.gather(&batch, deadline));
    replies.is_ok_and(|replies| tickets.iter().any(|ticket| replies.get(ticket) == Some(true)))
}

/// A window before it is described.
#[derive(Clone, Copy)]
pub struct TopLevel {
    pub id: Xid,
    /// It bypasses the window manager, as menus and tooltips do.
    pub unmanaged: bool,
}

/// The mapped children of the root, from the bottom up.
pub fn root_children(x: &X) -> Fallible<Vec<TopLevel>> {
    let children = x.connection.query_tree(x.root)?.reply()?.children;
    let cookies: Vec<_> = children.iter().map(|&child| x.connection.get_window_attributes(child)).collect();
    let shown = children.into_iter().zip(cookies).filter_map(|(id, cookie)| {
        let attributes = cookie.ok()?.reply().ok()?;
        let is_shown = attributes.map_state == MapState::VIEWABLE && attributes.class == WindowClass::INPUT_OUTPUT;
        is_shown.then_some(TopLevel { id, unmanaged: attributes.override_redirect })
    });
    Ok(shown.collect())
}

/// Front to back.
pub fn x_windows(desktop: &Desktop) -> Fallible<Vec<Window>> {
    let x = desktop.x()?;
    let (is_managed, stacking) = (x.ask_has_window_manager(), x.ask_stacking());
    let workspace = x.ask_property(x.root, x.atoms._NET_CURRENT_DESKTOP);
    let front = (!desktop.is_private).then(|| x.ask_front());
    let mut top_levels = root_children(&x)?;
    if is_managed() {
        let managed = stacking().into_iter().map(|id| TopLevel { id, unmanaged: false });
        top_levels = managed.chain(top_levels.into_iter().filter(|window| window.unmanaged)).collect();
    }
    let workspace = workspace().number();
    let front = front.map_or(Ok(None), |front| front())?;
    let asked: Vec<_> = top_levels.iter().rev().map(|&top| (top, ask_about(desktop, &x, top, workspace))).collect();

    let mut processes = HashMap::new();
    let mut windows = Vec::new();
    for (top, answer) in asked {
        let Some(mut window) = answer() else { continue };
        let process = processes.entry(window.pid).or_insert_with(|| of_process(window.pid));
        if top.unmanaged && LOCKERS.iter().any(|locker| process.process.starts_with(locker)) {
            return locked();
        }
        // A torn-off menu is an ordinary window.
        window.kind = match (top.unmanaged, window.kind) {
            (false, WindowKind::Popup) => WindowKind::Normal,
            (true, WindowKind::Popup) | (false, _) => window.kind,
            (true, _) => continue,
        };
        let Window { process, path, toolkit, not_responding, .. } = process.clone();
        windows.push(Window { process, path, toolkit, not_responding, front: front == Some(top.id), ..window });
    }
    adopt_orphans(&mut windows);
    Ok(windows)
}

/// The fields of a window that come from its process.
pub fn of_process(pid: u32) -> Window {
    let Some(process) = Process::find(pid) else { return Window { pid, ..Window::default() } };
    Window {
        pid,
        process: process.name(),
        path: process.path(),
        toolkit: process.toolkit().name,
        not_responding: process.is_stopped(),
        ..Window::default()
    }
}

/// The server's word comes first: a sandboxed program knows only its id inside the sandbox.
pub fn ask_pid(x: &X, window: Xid) -> impl FnOnce() -> Option<u32> {
    let client = ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID };
    let known = x.connection.res_query_client_ids(&[client]);
    let claimed = x.ask_property(window, x.atoms._NET_WM_PID);
    move || {
        // A client on another machine has no id here, whatever it claims.
        match known.ok().and_then(|cookie| cookie.reply().ok()) {
            Some(known) => known.ids.first()?.value.first().copied().filter(|&pid| pid != 0),
            None => claimed().number(),
        }
    }
}

/// The part of the window's rectangle that is not a shadow of its own drawing.
pub fn without_shadow(whole: Rect, shadow: &[u32]) -> Rect {
    let &[left, right, top, bottom] = shadow else { return whole };
    let [left, right, top, bottom] = [left, right, top, bottom].map(|side| side.min(1000) as i32);
    let inner = Rect { width: whole.width - left - right, height: whole.height - top - bottom, ..whole };
    Some(inner.moved_by(left, top)).filter(|inner| !inner.is_empty()).unwrap_or(whole)
}

fn ask_about(
    desktop: &Desktop,
    x: &X,
    TopLevel { id, unmanaged }: TopLevel,
    workspace: Option<u32>,
) -> impl FnOnce() -> Option<Window> {
    let atoms = x.atoms;
    let (rectangle, pid) = (x.ask_rectangle(id), ask_pid(x, id));
    let [title, old_title, class, owner, kinds, states, its_workspace, shadow] = [
        atoms._NET_WM_NAME,
        AtomEnum::WM_NAME.into(),
        AtomEnum::WM_CLASS.into(),
        AtomEnum::WM_TRANSIENT_FOR.into(),
        atoms._NET_WM_WINDOW_TYPE,
        atoms._NET_WM_STATE,
        atoms._NET_WM_DESKTOP,
        atoms._GTK_FRAME_EXTENTS,
    ]
    .map(|name| x.ask_property(id, name));
    move || {
        let (kinds, states, owner) = (kinds().numbers(), states().numbers(), owner().number());
        let is = |kind| kinds.contains(&kind);
        let menus = [
            atoms._NET_WM_WINDOW_TYPE_MENU,
            atoms._NET_WM_WINDOW_TYPE_POPUP_MENU,
            atoms._NET_WM_WINDOW_TYPE_DROPDOWN_MENU,
            atoms._NET_WM_WINDOW_TYPE_COMBO,
        ];
        let kind = match () {
            () if menus.into_iter().any(is) => WindowKind::Popup,
            // Qt gives its menus no type of their own.
            () if unmanaged && owner.is_some() && kinds == [atoms._NET_WM_WINDOW_TYPE_NORMAL] => WindowKind::Popup,
            () if is(atoms._NET_WM_WINDOW_TYPE_DOCK) => WindowKind::Taskbar,
            () if is(atoms._NET_WM_WINDOW_TYPE_DESKTOP) => WindowKind::Desktop,
            () if is(atoms._NET_WM_WINDOW_TYPE_DIALOG) || owner.is_some() => WindowKind::Dialog,
            () => WindowKind::Normal,
        };
        let has = |state| states.contains(&state);
        let iconic = has(atoms._NET_WM_STATE_HIDDEN);
        let put_away = iconic && has(atoms._NET_WM_STATE_SKIP_TASKBAR) && owner.is_none();
        let elsewhere = its_workspace().number().is_some_and(|its| its != ALL_DESKTOPS && Some(its) != workspace);
        Some(Window {
            id: desktop.window_id(id),
            bounds: without_shadow(rectangle().ok()?, &shadow().numbers()),
            pid: pid().unwrap_or(0),
            title: title().text().or_else(|| old_title().text()).unwrap_or_default(),
            class: class().text().and_then(|both| Some(both.split('\0').nth(1)?.into())).unwrap_or_default(),
            kind,
            owner: owner.map(|owner| desktop.window_id(owner)),
            modal: has(atoms._NET_WM_STATE_MODAL),
            minimized: iconic && !put_away,
            maximized: has(atoms._NET_WM_STATE_FULLSCREEN)
                || (has(atoms._NET_WM_STATE_MAXIMIZED_HORZ) && has(atoms._NET_WM_STATE_MAXIMIZED_VERT)),
            hidden: put_away || (elsewhere && workspace.is_some()),
            private: desktop.is_private,
            ..Window::default()
        })
    }
}

/// A menu or modal dialog that names no listed owner belongs to the window of its process below it.
pub fn adopt_orphans(windows: &mut [Window]) {
    for index in 0..windows.len() {
        let window = &windows[index];
        let named = window.owner.filter(|&owner| owner != window.id && windows.iter().any(|other| other.id == owner));
        let needs_owner = window.modal || window.kind == WindowKind::Popup;
        let mut others = windows[index + 1..].iter().chain(&windows[..index]);
        let can_own = |other: &&Window| other.pid == window.pid && other.kind == WindowKind::Normal && !other.modal;
        let guessed = others.find(can_own).filter(|_| needs_owner).map(|other| other.id);
        windows[index].owner = named.or(guessed);
    }
}

pub fn displays(x: &X) -> Fallible<Vec<Display>> {
    let resources = x.property(x.root, AtomEnum::RESOURCE_MANAGER).text().unwrap_or_default();
    let dpi = resources.lines().find_map(|line| line.strip_prefix("Xft.dpi:")?.trim().parse::<f64>().ok());
    let scale = dpi.map_or(1.0, |dpi| dpi / 96.0);
    let monitors = x.connection.randr_get_monitors(x.root, true).ok().and_then(|cookie| cookie.reply().ok());
    let monitors = monitors.map(|reply| reply.monitors).unwrap_or_default();
    let primary = monitors.iter().position(|monitor| monitor.primary).unwrap_or(0);
    let displays = monitors.iter().enumerate().map(|(index, monitor)| {
        let (width, height) = (monitor.width.into(), monitor.height.into());
        let bounds = Rect { x: monitor.x.into(), y: monitor.y.into(), width, height };
        Display { bounds, scale, primary: index == primary }
    });
    let displays: Vec<_> = displays.collect();
    if displays.is_empty() {
        Ok(vec![Display { bounds: x.rectangle(x.root)?, scale, primary: true }])
    } else {
        Ok(displays)
    }
}

#[cfg(test)]
mod tests {
    use quiethand_model::WindowId;

    use super::*;

    #[test]
    fn a_modal_dialog_without_an_owner_blocks_its_own_process_only() {
        let window = |id, pid| Window { id: WindowId(id), pid, ..Window::default() };
        let dialog = Window { modal: true, kind: WindowKind::Dialog, owner: Some(WindowId(99)), ..window(1, 10) };
        let mut windows = [dialog, window(2, 20), window(3, 10)];
        adopt_orphans(&mut windows);
        assert_eq!(windows.map(|window| window.owner), [Some(WindowId(3)), None, None]);
    }

    #[test]
    fn an_impossible_shadow_is_ignored() {
        let whole = Rect { x: 10, y: 10, width: 100, height: 100 };
        assert_eq!(without_shadow(whole, &[5, 5, 4, 6]), Rect { x: 15, y: 14, width: 90, height: 90 });
        assert_eq!(without_shadow(whole, &[u32::MAX, 0, 0, 0]), whole);
    }
}
