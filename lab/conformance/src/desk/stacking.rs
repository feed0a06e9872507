//! The root window's children, replayed from events, so that no brief state is missed.

use anyhow::Result;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{ConnectionExt, MapState, Place, Window};

use crate::reply::Area;

/// Bottom first.
#[derive(Default)]
pub struct Stacking(Vec<Layer>);

#[derive(Clone, Copy)]
pub struct Layer {
    pub window: Window,
    pub area: Area,
    pub mapped: bool,
    /// No window manager has it: a menu or the like.
    pub unmanaged: bool,
}

impl Layer {
    fn new(window: Window, area: Area) -> Self {
        Self { window, area, mapped: false, unmanaged: false }
    }
}

fn area(x: i16, y: i16, width: u16, height: u16) -> Area {
    Area { x: x.into(), y: y.into(), width: width.into(), height: height.into() }
}

impl Stacking {
    pub fn read(connection: &impl Connection, root: Window) -> Result<Self> {
        let layer = |window| {
            let place = connection.get_geometry(window).ok()?.reply().ok()?;
            let attributes = connection.get_window_attributes(window).ok()?.reply().ok()?;
            let (mapped, unmanaged) = (attributes.map_state != MapState::UNMAPPED, attributes.override_redirect);
            Some(Layer { window, area: area(place.x, place.y, place.width, place.height), mapped, unmanaged })
        };
        Ok(Self(connection.query_tree(root)?.reply()?.children.into_iter().filter_map(layer).collect()))
    }

    pub fn apply(&mut self, event: &Event, root: Window) {
        match *event {
            Event::CreateNotify(it) => {
                self.remove(it.window);
                self.0.push(Layer::new(it.window, area(it.x, it.y, it.width, it.height)));
            }
            Event::ReparentNotify(it) => {
                self.remove(it.window);
                self.0.extend((it.parent == root).then(|| Layer::new(it.window, area(it.x, it.y, 1, 1))));
            }
            Event::DestroyNotify(it) => _ = self.remove(it.window),
            Event::MapNotify(it) => {
                self.change(it.window, |layer| Layer { mapped: true, unmanaged: it.override_redirect, ..layer })
            }
            Event::UnmapNotify(it) => self.change(it.window, |layer| Layer { mapped: false, ..layer }),
            Event::ConfigureNotify(it) => {
                if let Some(layer) = self.remove(it.window) {
                    let index = self.index_of(it.above_sibling).map_or(0, |below| below + 1);
                    self.0.insert(index, Layer { area: area(it.x, it.y, it.width, it.height), ..layer });
                }
            }
            Event::CirculateNotify(it) => {
                if let Some(layer) = self.remove(it.window) {
                    self.0.insert(if it.place == Place::ON_TOP { self.0.len() } else { 0 }, layer);
                }
            }
            _ => {}
        }
    }

    /// What shows above a window, leaving out the dots and off-screen windows that toolkits keep for themselves.
    pub fn above(&self, window: Window) -> impl Iterator<Item = &Layer> {
        let shows = |Area { x, y, width, height }: Area| width > 1 && height > 1 && x + width > 0 && y + height > 0;
        self.0.iter().skip_while(move |it| it.window != window).skip(1).filter(move |it| it.mapped && shows(it.area))
    }

    fn index_of(&self, window: Window) -> Option<usize> {
        self.0.iter().position(|layer| layer.window == window)
    }

    fn remove(&mut self, window: Window) -> Option<Layer> {
        self.index_of(window).map(|index| self.0.remove(index))
    }

    fn change(&mut self, window: Window, change: impl FnOnce(Layer) -> Layer) {
        if let Some(index) = self.index_of(window) {
            self.0[index] = change(self.0[index]);
        }
    }
}
