//! The keyboard, mouse and screen that the person uses. The engine decides when to touch them.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use crate::{Button, Chord, Deadline, Direction, Held, Point, Result, Window, WindowId};

pub trait Seat: Send + Sync {
    /// Time since the last input that was not ours. Only its time is kept. Input from before the
    /// first call, whose source cannot be told, counts as the person's.
    fn idle_time(&self) -> Result<Duration>;

    /// Real input on the window's display. Notes the cursor and the front window, and sends nothing.
    fn real_input(&self, window: &Window) -> Result<Box<dyn RealInput>>;

    /// Takes an exclusive lock on one byte, with `LockFileEx` or `fcntl`, until `file` is closed.
    /// Returns false if another holds it.
    fn try_lock_byte(&self, file: &File, offset: u64) -> Result<bool>;

    /// Waits until a file in the folder is made, written or dated anew. `still_waits` is asked once the watch has begun.
    fn await_change(&self, folder: &Path, still_waits: &dyn Fn() -> bool) -> Result<()>;

    /// Holds Ctrl+Alt+Shift+Esc. Fails with `Denied` if another process has it. Drops `on_press` if the hotkey is lost,
    /// as it is with its display.
    fn hold_hotkey(&self, on_press: Box<dyn Fn() + Send>) -> Result<Held>;

    /// Shows the activity mark on the window's screen, until `linger` after the last call. Returns
    /// at once.
    fn indicate(&self, window: &Window, linger: Duration);
}

/// Points are on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input<'a> {
    Move(Point),
    Press(Button),
    Release(Button),
    Wheel(Direction, u32),
    /// Pressed and released whole.
    Chord(Chord),
    /// Any Unicode; `\n` is Enter and `\t` is Tab.
    Text(&'a str),
}

/// Dropping it releases every button that it left down.
pub trait RealInput {
    /// Raises and focuses the window, restoring it if it is minimized, and waits until that holds.
    fn activate(&mut self, window: &Window, deadline: Deadline) -> Result<()>;

    fn front(&self) -> Result<Option<WindowId>>;

    /// The top-level window that a click at this point would reach.
    fn window_at(&self, point: Point) -> Result<Option<WindowId>>;

    /// Returns once the system has taken all of it.
    fn send(&mut self, burst: &[Input]) -> Result<()>;

    /// Puts the cursor and the front window back as they were.
    fn put_back(&mut self, deadline: Deadline) -> Result<()>;
}
