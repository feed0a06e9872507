//! The watch itself must see each kind of intrusion, even one that is undone at once.

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, CreateWindowAux, GrabMode, WindowClass};
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::prelude::*;
use crate::desk::Intrusion;

pub const TASKS: &[Task] = &[
    task!(watch_sees_a_window_come_forward).per_platform().without_form(),
    task!(watch_sees_brief_intrusions).per_platform().without_form().on_x11(),
];

fn is_seen(run: &mut Run, intrusion: Intrusion) -> Result<()> {
    let seen = run.desk.disturbance()?.seen;
    ensure!(seen.contains(&intrusion), "the watch saw {seen:?}, and not {intrusion:?}");
    run.desk.cover()
}

fn watch_sees_a_window_come_forward(run: &mut Run) -> Result<()> {
    let _form = run.fixture.start(&[])?;
    wait_until("the watch to see the form in front", || {
        Ok(run.desk.disturbance()?.lasting.is_superset(&[Intrusion::Focus, Intrusion::Stacking].into()))
    })?;
    run.desk.cover()
}

fn watch_sees_brief_intrusions(run: &mut Run) -> Result<()> {
    const SHIFT: u8 = 50;
    let (intruder, screen) = x11rb::connect(None)?;
    let (root, window) = (intruder.setup().roots[screen].root, intruder.generate_id()?);
    let unmanaged = CreateWindowAux::new().override_redirect(1);
    intruder.create_window(0, window, root, 50, 50, 80, 40, 0, WindowClass::INPUT_OUTPUT, 0, &unmanaged)?;

    // Under Wine, such a window is a menu, which Windows judges.
    if run.platform() == Platform::Linux {
        intruder.map_window(window)?;
        intruder.unmap_window(window)?.check()?;
        is_seen(run, Intrusion::Stacking)?;
    }

    intruder.grab_keyboard(false, root, CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC)?.reply()?;
    intruder.ungrab_keyboard(CURRENT_TIME)?.check()?;
    is_seen(run, Intrusion::KeyboardGrab)?;

    intruder.warp_pointer(NONE, NONE, 0, 0, 0, 0, -5, 0)?;
    intruder.warp_pointer(NONE, NONE, 0, 0, 0, 0, 5, 0)?;
    intruder.sync()?;
    is_seen(run, Intrusion::Cursor)?;

    run.desk.x11()?.press(&[SHIFT])?;
    is_seen(run, Intrusion::Input)
}
