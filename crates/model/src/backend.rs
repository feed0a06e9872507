//! What a platform gives the engine. Calls may come from several threads at once, and a frozen
//! application holds up only the calls aimed at it.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use crate::{
    Arrangement, Deadline, Delivery, Display, Element, ElementKey, Launcher, Picture, Point, Request, Result, Seat,
    TextLine, Tree, Waker, Window,
};

/// Making one costs nothing: each part connects when it is first used.
#[derive(Clone)]
pub struct Backend {
    pub system: Arc<dyn System>,
    pub content: Arc<dyn Content>,
    pub launcher: Arc<dyn Launcher>,
    pub seat: Arc<dyn Seat>,
}

/// A subscription or registration that ends when it is dropped.
pub type Held = Box<dyn Send>;

/// The desktop as a whole.
pub trait System: Send + Sync {
    /// Front to back. The wait loop calls this on every turn, so it waits for no application.
    /// Fails with `Denied` on the lock screen and the secure desktop.
    fn windows(&self) -> Result<Vec<Window>>;

    /// What this session keeps us from seeing or doing, such as Wayland's limits.
    fn limitation(&self) -> Option<String> {
        None
    }

    fn displays(&self) -> Result<Vec<Display>>;

    fn cursor(&self) -> Result<Point>;

    fn arrange(&self, window: &Window, arrangement: Arrangement, deadline: Deadline) -> Delivery;

    /// Notes the person's focus, stacking and grabs. While the shield lives, `waker` is woken when
    /// they change and when any window opens or closes.
    fn shield(&self, waker: Waker) -> Result<Box<dyn Shield>>;

    fn capture_display(&self, display: &Display) -> Result<Picture>;

    /// The system's own OCR, or `Unsupported`.
    fn recognize(&self, picture: &Picture, language: Option<&str>, deadline: Deadline) -> Result<Vec<TextLine>>;

    /// `None` if it holds no text. Fails with `Denied` if its owner marked it as secret.
    fn clipboard(&self, deadline: Deadline) -> Result<Option<String>>;

    /// The text stays there after we exit.
    fn set_clipboard(&self, text: &str, deadline: Deadline) -> Result<()>;

    /// Newest first, read without showing anything.
    fn notifications(&self) -> Result<Vec<Notification>>;

    /// Whether the process has yet to end. A platform that cannot tell says no.
    fn is_running(&self, _pid: u32) -> bool {
        false
    }

    /// The TCP ports on which this very process takes connections to 127.0.0.1.
    fn listening_ports(&self, _pid: u32) -> Vec<u16> {
        Vec::new()
    }

    /// Our parent process, its parent, and so on.
    fn ancestors(&self) -> Vec<u32>;
}

/// Keeps the person's focus theirs while a step runs.
pub trait Shield {
    /// Undoes what windows of these processes did to the person's focus, stacking or keyboard, and
    /// leaves alone what the person chose meanwhile. Returns whether they have taken any of those
    /// since the shield was made, however briefly. Called on every turn of the wait loop.
    fn give_back(&mut self, pids: &[u32]) -> bool;
}

/// What is inside a window. Every read is fresh, changes nothing, and skips password values.
pub trait Content: Send + Sync {
    /// Makes a round trip through the application's event loop, or fails with `NotResponding`.
    fn probe(&self, window: &Window, deadline: Deadline) -> Result<()>;

    /// Of a long container, only the rows in view.
    fn tree(&self, window: &Window, deadline: Deadline) -> Result<Tree>;

    /// The same, for a listing alone. It may lack what no line shows: access keys, the automation ids of named
    /// elements, and shortcuts outside menus.
    fn tree_to_list(&self, window: &Window, deadline: Deadline) -> Result<Tree> {
        self.tree(window, deadline)
    }

    /// The same, for a caller that reads web pages by another route: a page may come without its content.
    fn tree_around_pages(&self, window: &Window, deadline: Deadline) -> Result<Tree> {
        self.tree(window, deadline)
    }

    /// Any element that this trait has given, with its whole value. `depth` is not set.
    fn element(&self, window: &Window, key: &ElementKey, deadline: Deadline) -> Result<Element>;

    /// A container's rows, options or cells, in view or not, whose text contains `text` in any
    /// letter case. Past `limit`, those whose whole name it is are kept first. A spreadsheet takes
    /// an address such as `B7`.
    fn items(
        &self,
        window: &Window,
        container: &Element,
        text: &str,
        limit: usize,
        deadline: Deadline,
    ) -> Result<Vec<Element>>;

    /// The items of the menu bar or, given a menu or one of its items, the next level. Opens
    /// nothing: fails with `MustOpen` where that level exists only after `SetExpanded`.
    fn menu(&self, window: &Window, parent: Option<&Element>, deadline: Deadline) -> Result<Vec<Element>>;

    /// The selected `char`s of the element's value; empty at the caret.
    fn selection(&self, window: &Window, element: &Element, deadline: Deadline) -> Result<Range<usize>>;

    /// Fails with `Denied` if the action may go by no route, real input included.
    fn vet(&self, _request: Request) -> Result<()> {
        Ok(())
    }

    /// Sends one action, once, by the first background technique that applies. It does not wait
    /// for a dialog that the action opens.
    fn deliver(&self, request: Request) -> Delivery;

    /// Runs `send`, which goes by a route of the caller's, while the window takes itself for the active one.
    fn while_seeming_active(&self, _window: &Window, _deadline: Deadline, send: &dyn Fn() -> Delivery) -> Delivery {
        send()
    }

    /// Wakes `waker` when something in the window's application may have changed.
    fn subscribe(&self, window: &Window, waker: Waker) -> Result<Held>;

    /// The window's own pixels, covered or not, at the size of [`Window::bounds`]. Never blank.
    fn capture(&self, window: &Window, deadline: Deadline) -> Result<Picture>;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Notification {
    pub app: String,
    /// Unix seconds.
    pub time: u64,
    pub lines: Vec<String>,
}
