//! The person's place: a window that covers all others, and a watch on everything that is theirs.

mod stacking;
mod windows;
mod x11;

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use windows::WindowsCover;
pub use x11::{COVER_TITLE, Placement, X11};

use crate::Platform;

/// Under Wine the cover is a Windows program, and both Windows and X are watched.
pub struct Desk {
    windows: Option<WindowsCover>,
    x11: Option<X11>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Intrusion {
    Focus,
    Stacking,
    /// Windows showed an application's menu or drop-down list.
    Menu,
    Cursor,
    Clipboard,
    KeyboardGrab,
    /// A key or click reached the person's window.
    Input,
}

#[derive(Debug, Default)]
pub struct Disturbance {
    /// However briefly.
    pub seen: BTreeSet<Intrusion>,
    /// Not undone yet.
    pub lasting: BTreeSet<Intrusion>,
}

impl Disturbance {
    pub fn is_none(&self) -> bool {
        self.seen.is_empty() && self.lasting.is_empty()
    }
}

impl Desk {
    pub fn new(platform: Platform) -> Result<Self> {
        let windows = (platform == Platform::Windows).then(WindowsCover::start).transpose()?;
        let x11 = cfg!(unix).then(|| X11::watch(windows.as_ref().map(WindowsCover::title))).transpose()?;
        let mut desk = Self { windows, x11 };
        desk.cover()?;
        Ok(desk)
    }

    /// Puts the person's window in front, and starts watching afresh.
    pub fn cover(&mut self) -> Result<()> {
        crate::wait_until("the cover to be in front", || {
            self.x11.as_mut().map(X11::bring_cover_forward).transpose()?;
            self.windows.as_mut().map(WindowsCover::bring_forward).transpose()?;
            self.disturbance()?;
            Ok(self.disturbance()?.is_none())
        })
    }

    /// The same, once a window that the person has just opened has come to the front.
    pub fn cover_over(&mut self, title: &str) -> Result<()> {
        if let Some(x11) = &self.x11 {
            crate::wait_until(title, || Ok(x11.placement(title)?.is_some_and(|window| window.shown)))?;
        }
        self.cover()
    }

    /// What has happened to the person since the last call.
    pub fn disturbance(&mut self) -> Result<Disturbance> {
        let windows = self.windows.as_mut().map(WindowsCover::disturbance).transpose()?.unwrap_or_default();
        let Some(x11) = &mut self.x11 else { return Ok(windows) };
        // Wine has no foreground lock, so a dialog takes its foreground for a moment while the person's focus and
        // stacking, which are X's, stay as they were.
        let mut disturbance = x11.disturbance()?;
        disturbance
            .seen
            .extend(windows.seen.into_iter().filter(|it| !matches!(it, Intrusion::Focus | Intrusion::Stacking)));
        disturbance.lasting.extend(windows.lasting.into_iter().filter(|it| *it != Intrusion::Stacking));
        Ok(disturbance)
    }

    /// The same, after a call that shows, raises or lowers a main window.
    ///
    /// Wine tells X of no activation and no lowering, so there Windows alone is the judge, and X is then put in step.
    pub fn disturbance_on_showing(&mut self) -> Result<Disturbance> {
        let (Some(windows), Some(_)) = (&mut self.windows, &self.x11) else { return self.disturbance() };
        let disturbance = windows.disturbance()?;
        self.cover()?;
        Ok(disturbance)
    }

    /// On Windows: whether the cover is still pinned on top, or a closed menu still shrunk to a pixel.
    pub fn has_changed_windows(&self) -> Result<bool> {
        self.windows.as_ref().map_or(Ok(false), WindowsCover::has_changed_windows)
    }

    /// Whether the cover is gone, and with it the judge of intrusions.
    pub fn has_lost_its_cover(&mut self) -> bool {
        self.windows.as_mut().is_some_and(WindowsCover::has_ended)
    }

    pub fn x11(&self) -> Result<&X11> {
        self.x11.as_ref().context("this needs an X display")
    }
}
