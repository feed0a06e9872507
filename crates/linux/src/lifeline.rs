//! Undoes what this process is killed holding: a pin, unfocusable windows, borrowed keys, real input.
//!
//! Each is noted on the display while it is held. A keeper process waits for our end, and reads the notes.

use std::io::Read;
use std::process::{ChildStdin, Stdio};
use std::sync::{Arc, OnceLock};

use crate::desktop::Desktop;
use crate::error::Fallible;
use crate::launch::reap;
use crate::seat::xtest::Hands;
use crate::{keepers, keys, pin, unfocusable};

/// The pipe whose closing tells the keeper that we have ended, however that came about.
static LIFELINE: OnceLock<Option<ChildStdin>> = OnceLock::new();

/// Starts the keeper, once. Gives whether there is one.
pub fn attach() -> bool {
    LIFELINE.get_or_init(start_keeper).is_some()
}

fn start_keeper() -> Option<ChildStdin> {
    let mut command = keepers::command(keepers::LIFELINE);
    let mut keeper = command.arg(std::process::id().to_string()).stdin(Stdio::piped()).spawn().ok()?;
    let lifeline = keeper.stdin.take();
    reap(keeper);
    lifeline
}

/// The keeper of the process `owner`.
pub fn keep(owner: u32) -> Fallible<()> {
    std::io::stdin().read_to_end(&mut Vec::new())?;
    let desktop = Arc::new(Desktop::of_person());
    let x = desktop.x()?;
    let outcomes = [
        pin::release_left_by(owner, &x),
        unfocusable::release_left_by(owner, &x),
        Hands::undo_left_by(owner, desktop),
        keys::give_back_left(&x),
    ];
    outcomes.into_iter().collect()
}
