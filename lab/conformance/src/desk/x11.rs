//! The watch on an X display. The server queues events for it, so it needs no thread.

use anyhow::{Context, Result};
use x11rb::connection::Connection;
use x11rb::protocol::Event;

use x11rb::protocol::shape::{ConnectionExt as _, SK};
use x11rb::protocol::xfixes::{ConnectionExt as _, SelectionEventMask};
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt as _, CreateWindowAux, EventMask,
    KEY_PRESS_EVENT, KEY_RELEASE_EVENT, MOTION_NOTIFY_EVENT, MapState, NotifyDetail, NotifyMode, PropMode, Rectangle,
    Window, WindowClass,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::stacking::Stacking;
use super::{Disturbance, Intrusion};
use crate::reply::Area;
use crate::{wait_for, wait_until};

pub const COVER_TITLE: &str = "The person's window";
/// Where the person's cursor rests: on the cover, over no fixture.
const REST: (i16, i16) = (1800, 960);

x11rb::atom_manager! {
    Atoms: AtomCookies {
        CLIPBOARD,
        UTF8_STRING,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST_STACKING,
        _NET_FRAME_EXTENTS,
        _NET_REQUEST_FRAME_EXTENTS,
        _NET_WM_NAME,
        _NET_WM_PID,
        _NET_WM_STATE,
        _NET_WM_STATE_ABOVE,
        _NET_WM_STATE_HIDDEN,
        _NET_WM_STATE_MAXIMIZED_VERT,
    }
}

pub struct X11 {
    connection: RustConnection,
    root: Window,
    atoms: Atoms,
    cover: Window,
    /// The window manager's frame around the cover.
    frame: Window,
    stacking: Stacking,
    grabbed: bool,
    /// Wine may tell X a menu's shape a moment after it maps the menu, so there Windows judges its first moments.
    is_under_wine: bool,
}

/// A window as the X server has it.
#[derive(Debug, PartialEq)]
pub struct Placement {
    /// Without its frame.
    pub area: Area,
    pub shown: bool,
    pub minimized: bool,
    pub maximized: bool,
    /// A click would give it the keyboard.
    pub takes_input: bool,
    /// From the bottom.
    pub level: usize,
}

/// Wine shows a region of one pixel as up to eight.
fn is_dot(area: &Rectangle) -> bool {
    area.width <= 8 && area.height <= 1
}

impl X11 {
    /// Takes the window of this title as the cover, or makes one.
    pub(super) fn watch(title: Option<&str>) -> Result<Self> {
        let (connection, screen) = x11rb::connect(None).context("no X display; use `cargo xtask lab run`")?;
        let (root, atoms) = (connection.setup().roots[screen].root, Atoms::new(&connection)?.reply()?);
        let mut x11 = Self {
            connection,
            root,
            atoms,
            cover: NONE,
            frame: NONE,
            stacking: Stacking::default(),
            grabbed: false,
            is_under_wine: title.is_some(),
        };
        if title.is_none() {
            x11.make_cover(screen)?;
        }
        x11.cover = wait_for("the cover's window", || Ok(x11.find(title.unwrap_or(COVER_TITLE))?.map(|(_, it)| it)))?;
        x11.frame = x11.connection.query_tree(x11.cover)?.reply()?.parent;
        x11.listen(x11.cover, EventMask::FOCUS_CHANGE | EventMask::KEY_PRESS | EventMask::POINTER_MOTION)?;
        x11.listen(root, EventMask::SUBSTRUCTURE_NOTIFY)?;
        x11.stacking = Stacking::read(&x11.connection, root)?;
        x11.connection.xfixes_query_version(5, 0)?.reply()?;
        x11.connection.xfixes_select_selection_input(root, atoms.CLIPBOARD, SelectionEventMask::SET_SELECTION_OWNER)?;
        Ok(x11)
    }

    fn make_cover(&self, screen: usize) -> Result<()> {
        let (connection, window) = (&self.connection, self.connection.generate_id()?);
        let screen = &connection.setup().roots[screen];
        let (width, height) = (screen.width_in_pixels - 20, screen.height_in_pixels - 40);
        let values = CreateWindowAux::new().background_pixel(0x406080).event_mask(EventMask::BUTTON_PRESS);
        connection.create_window(
            0,
            window,
            self.root,
            0,
            0,
            width,
            height,
            0,
            WindowClass::INPUT_OUTPUT,
            0,
            &values,
        )?;
        let (name, utf8) = (self.atoms._NET_WM_NAME, self.atoms.UTF8_STRING);
        connection.change_property8(PropMode::REPLACE, window, name, utf8, COVER_TITLE.as_bytes())?;
        connection.change_property32(
            PropMode::REPLACE,
            window,
            self.atoms._NET_WM_PID,
            AtomEnum::CARDINAL,
            &[std::process::id()],
        )?;
        Ok(connection.map_window(window)?.check()?)
    }

    fn listen(&self, window: Window, events: EventMask) -> Result<()> {
        let events = events | self.connection.get_window_attributes(window)?.reply()?.your_event_mask;
        Ok(self
            .connection
            .change_window_attributes(window, &ChangeWindowAttributesAux::new().event_mask(events))?
            .check()?)
    }

    pub(super) fn bring_cover_forward(&mut self) -> Result<()> {
        const FROM_A_PAGER: u32 = 2;
        let request =
            ClientMessageEvent::new(32, self.cover, self.atoms._NET_ACTIVE_WINDOW, [FROM_A_PAGER, 0, 0, 0, 0]);
        self.connection.send_event(false, self.root, EventMask::SUBSTRUCTURE_REDIRECT, request)?;
        if self.cursor()? != REST {
            self.connection.warp_pointer(NONE, self.root, 0, 0, 0, 0, REST.0, REST.1)?;
        }
        self.grabbed = false;
        self.let_manager_finish()
    }

    /// Asks the window manager a question, which it answers after all that it has been asked before.
    fn let_manager_finish(&self) -> Result<()> {
        let (connection, window) = (&self.connection, self.connection.generate_id()?);
        connection.create_window(
            0,
            window,
            self.root,
            0,
            0,
            1,
            1,
            0,
            WindowClass::INPUT_OUTPUT,
            0,
            &Default::default(),
        )?;
        let question = ClientMessageEvent::new(32, window, self.atoms._NET_REQUEST_FRAME_EXTENTS, [0; 5]);
        connection.send_event(false, self.root, EventMask::SUBSTRUCTURE_REDIRECT, question)?;
        wait_until("the window manager", || Ok(!self.property(window, self.atoms._NET_FRAME_EXTENTS)?.is_empty()))?;
        Ok(connection.destroy_window(window)?.check()?)
    }

    pub(super) fn disturbance(&mut self) -> Result<Disturbance> {
        let (focus, cursor) = (self.connection.get_input_focus()?.reply()?.focus, self.cursor()?);
        let mut disturbance = Disturbance::default();
        while let Some(event) = self.connection.poll_for_event()? {
            self.stacking.apply(&event, self.root);

            disturbance.seen.extend(self.intrusion(&event));
            disturbance.seen.extend(self.is_covered().then_some(Intrusion::Stacking));
        }
        let lasting = [
            (focus != self.cover, Intrusion::Focus),
            (self.above_cover().next().is_some(), Intrusion::Stacking),
            (cursor != REST, Intrusion::Cursor),
            (self.grabbed, Intrusion::KeyboardGrab),
        ];
        disturbance.lasting.extend(lasting.into_iter().filter_map(|(holds, intrusion)| holds.then_some(intrusion)));
        Ok(disturbance)
    }

    fn intrusion(&mut self, event: &Event) -> Option<Intrusion> {
        match event {
            Event::FocusOut(it) if it.mode == NotifyMode::GRAB => {
                self.grabbed = true;
                Some(Intrusion::KeyboardGrab)
            }
            Event::FocusOut(it) if it.detail != NotifyDetail::INFERIOR => Some(Intrusion::Focus),
            Event::FocusIn(it) => {
                self.grabbed = it.mode == NotifyMode::WHILE_GRABBED;
                None
            }
            Event::MotionNotify(it) if (it.root_x, it.root_y) != REST => Some(Intrusion::Cursor),
            Event::KeyPress(_) | Event::ButtonPress(_) => Some(Intrusion::Input),
            Event::XfixesSelectionNotify(_) => Some(Intrusion::Clipboard),
            _ => None,
        }
    }

    fn is_covered(&self) -> bool {
        self.stacking.above(self.frame).any(|layer| !(self.is_under_wine && layer.unmanaged))
    }

    /// As of the last look at the disturbance, without what is shaped to a dot.
    pub fn above_cover(&self) -> impl Iterator<Item = Area> {
        let is_a_dot = |window| {
            let shape = self.connection.shape_get_rectangles(window, SK::BOUNDING).ok()?.reply().ok()?;
            Some(shape.rectangles.len() <= 1 && shape.rectangles.iter().all(is_dot))
        };
        self.stacking
            .above(self.frame)
            .filter(move |layer| is_a_dot(layer.window) != Some(true))
            .map(|layer| layer.area)
    }

    fn cursor(&self) -> Result<(i16, i16)> {
        let pointer = self.connection.query_pointer(self.root)?.reply()?;
        Ok((pointer.root_x, pointer.root_y))
    }

    /// Empty if the window has gone.
    fn property(&self, window: Window, name: Atom) -> Result<Vec<u8>> {
        let reply = self.connection.get_property(false, window, name, AtomEnum::ANY, 0, u32::MAX)?.reply();
        Ok(reply.map(|reply| reply.value).unwrap_or_default())
    }

    fn numbers(&self, window: Window, name: Atom) -> Result<Vec<u32>> {
        Ok(self.property(window, name)?.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect())
    }

    /// The lowest managed window whose title contains this, with its level.
    fn find(&self, title: &str) -> Result<Option<(usize, Window)>> {
        for (level, window) in self.numbers(self.root, self.atoms._NET_CLIENT_LIST_STACKING)?.into_iter().enumerate() {
            if String::from_utf8_lossy(&self.property(window, self.atoms._NET_WM_NAME)?).contains(title) {
                return Ok(Some((level, window)));
            }
        }
        Ok(None)
    }

    /// `None` if the window manager has no window whose title contains this.
    pub fn placement(&self, title: &str) -> Result<Option<Placement>> {
        let Some((level, window)) = self.find(title)? else { return Ok(None) };
        let size = self.connection.get_geometry(window)?.reply();
        let corner = self.connection.translate_coordinates(window, self.root, 0, 0)?.reply();
        let (Ok(size), Ok(corner), Ok(attributes)) =
            (size, corner, self.connection.get_window_attributes(window)?.reply())
        else {
            return Ok(None);
        };
        let states = self.numbers(window, self.atoms._NET_WM_STATE)?;
        Ok(Some(Placement {
            area: Area {
                x: corner.dst_x.into(),
                y: corner.dst_y.into(),
                width: size.width.into(),
                height: size.height.into(),
            },
            shown: attributes.map_state == MapState::VIEWABLE,
            minimized: states.contains(&self.atoms._NET_WM_STATE_HIDDEN),
            maximized: states.contains(&self.atoms._NET_WM_STATE_MAXIMIZED_VERT),
            takes_input: self.numbers(window, AtomEnum::WM_HINTS.into())?.get(1) != Some(&0),
            level,
        }))
    }

    /// Moves the mouse a little and back, as the person.
    pub fn nudge_mouse(&self) -> Result<()> {
        const RELATIVE: u8 = 1;
        for distance in [3, -3] {
            self.connection
                .xtest_fake_input(MOTION_NOTIFY_EVENT, RELATIVE, CURRENT_TIME, NONE, distance, 0, 0)?
                .check()?;
        }
        Ok(())
    }

    /// Presses keys together, as the person.
    pub fn press(&self, keycodes: &[u8]) -> Result<()> {
        let down = keycodes.iter().map(|key| (KEY_PRESS_EVENT, *key));
        for (kind, key) in down.chain(keycodes.iter().rev().map(|key| (KEY_RELEASE_EVENT, *key))) {
            self.connection.xtest_fake_input(kind, key, CURRENT_TIME, NONE, 0, 0, 0)?.check()?;
        }
        Ok(())
    }

    pub fn is_cover_pinned(&self) -> Result<bool> {
        Ok(self.numbers(self.cover, self.atoms._NET_WM_STATE)?.contains(&self.atoms._NET_WM_STATE_ABOVE))
    }

    /// How many keys have a symbol.
    pub fn keys_in_use(&self) -> Result<usize> {
        let (first, last) = (self.connection.setup().min_keycode, self.connection.setup().max_keycode);
        let map = self.connection.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        Ok(map
            .keysyms
            .chunks(map.keysyms_per_keycode.into())
            .filter(|symbols| symbols.iter().any(|&it| it != 0))
            .count())
    }

    pub fn is_anything_held_down(&self) -> Result<bool> {
        let keys = self.connection.query_keymap()?.reply()?.keys;
        Ok(keys != [0; 32] || u16::from(self.connection.query_pointer(self.root)?.reply()?.mask) != 0)
    }
}
