//! The Linux backend: X11 for windows, pixels and input, and AT-SPI for what windows contain.

#![cfg(target_os = "linux")]

mod actions;
mod arrange;
mod atspi;
mod capture;
mod clipboard;
mod dbus;
mod desktop;
mod error;
mod events;
mod inventory;
mod keepers;
mod keys;
mod launch;
mod lifeline;
mod notifications;
mod pin;
mod process;
mod quirks;
mod seat;
mod shield;
mod synthetic;
mod target;
mod tree;
mod unfocusable;
mod wait;
mod wayland;
mod x11;

use std::ops::Range;

use std::sync::Arc;

use quiethand_home::Home;
use quiethand_model::{
    Arrangement, Backend, Content, Deadline, Delivery, Display, Element, ElementKey, ErrorKind, Held, Notification,
    Picture, Point, Request, Result, Shield, System, TextLine, Tree, Waker, Window,
};

use self::desktop::Desktops;
use self::error::{Fallible, outward};
pub use self::keepers::keep_if_asked;
use self::target::Target;

pub fn backend(home: Home) -> Backend {
    let desktops = Arc::new(Desktops::new(home));
    let linux = Arc::new(Linux(desktops.clone()));
    Backend {
        system: linux.clone(),
        content: linux,
        launcher: Arc::new(launch::LinuxLauncher(desktops.clone())),
        seat: Arc::new(seat::LinuxSeat::new(desktops)),
    }
}

/// Connects to the person's accessibility bus, without which windows have no elements.
pub fn check_accessibility(deadline: Deadline) -> Result<()> {
    outward(|| desktop::Desktop::of_person().accessibility(deadline).map(drop))
}

struct Linux(Arc<Desktops>);

impl Linux {
    fn aim<T>(&self, window: &Window, deadline: Deadline, work: impl FnOnce(&Target) -> Fallible<T>) -> Result<T> {
        outward(|| work(&Target::new(&self.0, window, deadline)?))
    }

    /// Where there is no display at all, there is `nothing`.
    fn on_display<T>(&self, nothing: T, work: impl FnOnce(&x11::X) -> Fallible<T>) -> Result<T> {
        match self.0.main_display() {
            Ok(x) => outward(|| work(&x)),
            Err(_) if !self.0.person.has_display() => Ok(nothing),
            Err(fault) => Err(fault.into()),
        }
    }
}

impl System for Linux {
    fn windows(&self) -> Result<Vec<Window>> {
        outward(|| inventory::windows(&self.0))
    }

    fn limitation(&self) -> Option<String> {
        let without_display = (!self.0.person.has_display()).then_some(desktop::NO_DISPLAY);
        self.0.person.is_wayland().then_some(wayland::LIMITATION).or(without_display).map(String::from)
    }

    fn displays(&self) -> Result<Vec<Display>> {
        self.on_display(Vec::new(), inventory::displays)
    }

    fn cursor(&self) -> Result<Point> {
        self.on_display(Point::default(), x11::X::pointer)
    }

    fn arrange(&self, window: &Window, arrangement: Arrangement, deadline: Deadline) -> Delivery {
        self.aim(window, deadline, |target| Ok(target.conclude(arrange::apply(target, arrangement)))).into()
    }

    fn shield(&self, waker: Waker) -> Result<Box<dyn Shield>> {
        Ok(Box::new(shield::Guard::raise(&self.0, waker)?))
    }

    fn capture_display(&self, display: &Display) -> Result<Picture> {
        if self.0.person.is_wayland() {
            return Err(
                ErrorKind::Unsupported.because("Wayland lets no program capture the screen unasked; look at a window")
            );
        }
        outward(|| capture::display(&*self.0.main_display()?, display.bounds))
    }

    fn recognize(&self, _: &Picture, _: Option<&str>, _: Deadline) -> Result<Vec<TextLine>> {
        Err(ErrorKind::Unsupported.because("Linux has no OCR of its own; install tesseract"))
    }

    fn clipboard(&self, deadline: Deadline) -> Result<Option<String>> {
        outward(|| clipboard::read(&*self.0.main_display()?, deadline))
    }

    fn set_clipboard(&self, text: &str, deadline: Deadline) -> Result<()> {
        outward(|| clipboard::write(&*self.0.main_display()?, text, deadline))
    }

    fn notifications(&self) -> Result<Vec<Notification>> {
        outward(|| notifications::history(&self.0.person))
    }

    fn is_running(&self, pid: u32) -> bool {
        process::Process::find(pid).is_some_and(|process| !process.has_ended())
    }

    fn listening_ports(&self, pid: u32) -> Vec<u16> {
        process::listening_ports(pid)
    }

    fn ancestors(&self) -> Vec<u32> {
        process::Process::lineage(std::process::id()).skip(1).map(|process| process.pid).collect()
    }
}

impl Content for Linux {
    fn probe(&self, window: &Window, deadline: Deadline) -> Result<()> {
        self.aim(window, deadline, |target| target.probe())
    }

    fn tree(&self, window: &Window, deadline: Deadline) -> Result<Tree> {
        self.aim(window, deadline, tree::read)
    }

    fn tree_to_list(&self, window: &Window, deadline: Deadline) -> Result<Tree> {
        outward(|| tree::read(&Target { only_lists: true, ..Target::new(&self.0, window, deadline)? }))
    }

    fn tree_around_pages(&self, window: &Window, deadline: Deadline) -> Result<Tree> {
        outward(|| tree::read(&Target { reads_pages: false, ..Target::new(&self.0, window, deadline)? }))
    }

    fn element(&self, window: &Window, key: &ElementKey, deadline: Deadline) -> Result<Element> {
        self.aim(window, deadline, |target| tree::element(&target.frame()?, key))
    }

    fn items(
        &self,
        window: &Window,
        container: &Element,
        text: &str,
        limit: usize,
        deadline: Deadline,
    ) -> Result<Vec<Element>> {
        self.aim(window, deadline, |target| tree::items(&target.frame()?, container, text, limit))
    }

    fn menu(&self, window: &Window, parent: Option<&Element>, deadline: Deadline) -> Result<Vec<Element>> {
        self.aim(window, deadline, |target| {
            target.frame_if_any()?.map_or(Ok(Vec::new()), |frame| tree::menu(&frame, parent))
        })
    }

    fn selection(&self, window: &Window, element: &Element, deadline: Deadline) -> Result<Range<usize>> {
        self.aim(window, deadline, |target| actions::text::selection(&target.frame()?, element))
    }

    fn deliver(&self, request: Request) -> Delivery {
        self.aim(request.window, request.deadline, |target| Ok(target.conclude(actions::deliver(target, request))))
            .into()
    }

    fn while_seeming_active(&self, window: &Window, deadline: Deadline, send: &dyn Fn() -> Delivery) -> Delivery {
        let pretending = |target: &Target| {
            // Under Wayland no program can take the focus unasked.
            let synthetic = desktop::xid(window.id).map(|_| synthetic::Synthetic::attach(target)).transpose()?;
            synthetic.iter().try_for_each(synthetic::Synthetic::pretend_focus)?;
            Ok(send())
        };
        self.aim(window, deadline, pretending).into()
    }

    fn subscribe(&self, window: &Window, waker: Waker) -> Result<Held> {
        self.aim(window, wait::within_ms(1000), |target| events::subscribe(target, waker))
    }

    fn capture(&self, window: &Window, deadline: Deadline) -> Result<Picture> {
        self.aim(window, deadline, capture::window)
    }
}
