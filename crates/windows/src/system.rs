//! The desktop as a whole.

use quiethand_model::{
    Arrangement, Deadline, Delivery, Display, Notification, Picture, Point, Result, Shield, System, TextLine, Waker,
    Window,
};

use crate::handle::{self, Hwnd, Monitor, Process};
use crate::inventory::Inventory;
use crate::shield::{self, FocusShield};
use crate::{arrange, capture, clipboard, notifications, ocr, seat, session};

#[derive(Default)]
pub struct Desktop {
    inventory: Inventory,
}

impl System for Desktop {
    fn windows(&self) -> Result<Vec<Window>> {
        session::check()?;
        shield::undo_orphans();
        Ok(self.inventory.windows())
    }

    fn displays(&self) -> Result<Vec<Display>> {
        Ok(Monitor::all().into_iter().map(Monitor::display).collect())
    }

    fn cursor(&self) -> Result<Point> {
        seat::cursor()
    }

    fn arrange(&self, window: &Window, arrangement: Arrangement, deadline: Deadline) -> Delivery {
        arrange::deliver(window, arrangement, deadline).into()
    }

    fn shield(&self, waker: Waker) -> Result<Box<dyn Shield>> {
        Ok(Box::new(FocusShield::raise(waker)?))
    }

    fn capture_display(&self, display: &Display) -> Result<Picture> {
        session::check_display()?;
        capture::display(display)
    }

    fn recognize(&self, picture: &Picture, language: Option<&str>, deadline: Deadline) -> Result<Vec<TextLine>> {
        ocr::recognize(picture, language, deadline)
    }

    fn clipboard(&self, deadline: Deadline) -> Result<Option<String>> {
        session::check()?;
        clipboard::read(deadline)
    }

    fn set_clipboard(&self, text: &str, deadline: Deadline) -> Result<()> {
        session::check()?;
        clipboard::write(text, deadline)
    }

    fn notifications(&self) -> Result<Vec<Notification>> {
        session::check()?;
        notifications::recent()
    }

    fn is_running(&self, pid: u32) -> bool {
        Process::is_running(pid)
    }

    fn listening_ports(&self, pid: u32) -> Vec<u16> {
        handle::listening_ports(pid)
    }

    fn ancestors(&self) -> Vec<u32> {
        // As the default terminal, Windows Terminal is no ancestor, but owns the console's window.
        let terminal = Hwnd::console().and_then(Hwnd::owner).map(Hwnd::pid);
        handle::ancestors().into_iter().chain(terminal).collect()
    }
}
