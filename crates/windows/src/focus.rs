//! The keyboard focus within a window that is not in front.
//!
//! Each thread has an active window and a focus of its own, apart from the foreground. A thread
//! that shares its input state can set both, and the person's window keeps the keyboard.

use quiethand_model::{Deadline, Delivery, ErrorKind, Result};
use windows::Win32::System::Threading::{AttachThreadInput, GetCurrentThreadId};
use windows::Win32::UI::Input::KeyboardAndMouse::{
    GetActiveWindow, ReleaseCapture, SetActiveWindow, SetCapture, SetFocus,
};

use windows::Win32::UI::WindowsAndMessaging::WS_EX_TOPMOST;

use crate::error;
use crate::handle::Hwnd;
use crate::{seat, worker};

/// This thread shares another's input state until it is dropped. Meanwhile no timeout holds for
/// its messages to that thread, so only a thread that can be abandoned attaches.
pub struct Attachment {
    ours: u32,
    theirs: u32,
}

impl Attachment {
    pub fn to(hwnd: Hwnd) -> Result<Self> {
        // Attaching resets the key state, which in front is the person's.
        if is_in_front(hwnd) && seat::is_person_busy() {
            return Err(ErrorKind::Denied.because("the person is using that application right now; try again shortly"));
        }
        // SAFETY: takes no arguments.
        let (ours, theirs) = (unsafe { GetCurrentThreadId() }, hwnd.thread());
        // SAFETY: takes no pointers.
        if unsafe { AttachThreadInput(ours, theirs, true) }.as_bool() {
            Ok(Self { ours, theirs })
        } else {
            Err(error::unsupported("this application's keyboard state"))
        }
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        // SAFETY: takes no pointers.
        let _ = unsafe { AttachThreadInput(self.ours, self.theirs, false) };
    }
}

/// `None` in most windows that are not in front: Windows takes the focus away on deactivation.
pub fn within(root: Hwnd) -> Option<Hwnd> {
    Hwnd::new(root.thread_state().hwndFocus).filter(|focus| focus.root() == root)
}

/// Whether the person's keys go to the input state of this window's thread, which other threads may share.
pub fn is_in_front(hwnd: Hwnd) -> bool {
    let active = Hwnd::new(hwnd.thread_state().hwndActive);
    Hwnd::foreground().is_some_and(|front| front.thread() == hwnd.thread() || active == Some(front))
}

/// For a control that acts in full only with the focus, which in the front application is the person's.
pub fn may_move_in(hwnd: Hwnd) -> Result<()> {
    if is_in_front(hwnd) {
        return Err(error::unsupported("a control that needs the focus, while its application is in front"));
    }
    Ok(())
}

/// Whether activating `root` on its thread would take the person from another of its windows.
fn would_displace(root: Hwnd) -> bool {
    Hwnd::foreground().is_some_and(|front| front != root) && is_in_front(root)
}

fn set(root: Hwnd, control: Option<Hwnd>, deadline: Deadline) -> Result<()> {
    let is_active = Hwnd::new(root.thread_state().hwndActive) == Some(root);
    // A menu closes when its owner is no longer active.
    if would_displace(root)
        || root.floats()
        || (is_active && control.is_none_or(|control| within(root) == Some(control)))
    {
        return Ok(());
    }
    let above = root.next_above().filter(|above| !is_active && !above.has_extended_style(WS_EX_TOPMOST));
    let moved = worker::within(deadline, move || {
        let _attachment = Attachment::to(root)?;
        // SAFETY: no call takes a pointer. The setters' results are the windows that came before.
        unsafe {
            // This lets the window restore its own focus. Microsoft promises it only for the application in front.
            if !is_active && !deadline.has_passed() {
                let _ = SetActiveWindow(root.raw());
            }
            // This is documented for an attached thread, and activates the window if it has to.
            let unreached = (Hwnd::new(GetActiveWindow()) != Some(root)).then_some(root);
            if let Some(control) = control.or(unreached).filter(|_| !deadline.has_passed()) {
                let _ = SetFocus(Some(control.raw()));
            }
        }
        Ok(())
    });
    // Toolkits take up an activation from their loop, and may then close a menu that had opened meanwhile.
    if !is_active {
        root.let_run(3);
    }
    // Activation may lift it to just behind the foreground, over the person's other windows.
    if let Some(above) = above.filter(|&above| root.next_above() != Some(above)) {
        let with_owners = std::iter::successors(Some(root), |window| window.owner());
        with_owners.take_while(|&window| window != above).fold(above, |over, window| {
            window.reposition(Some(over.raw()), None).ok();
            window
        });
    }
    moved
}

/// Makes the window of `hwnd` its thread's active one. It then restores its own focus, and a
/// control that takes the focus no longer asks for the foreground.
pub fn prepare(hwnd: Hwnd, deadline: Deadline) -> Result<()> {
    where_possible(set(hwnd.root(), None, deadline))
}

/// A console's thread shares nothing, and takes posted input all the same.
fn where_possible(attempt: Result<()>) -> Result<()> {
    attempt.or_else(|error| if error.kind == ErrorKind::Unsupported { Ok(()) } else { Err(error) })
}

/// Where the focus cannot move, posted characters still reach the control.
pub fn try_move(control: Hwnd, deadline: Deadline) -> Result<()> {
    where_possible(set(control.root(), Some(control), deadline))
}

pub fn deliver(control: Hwnd, deadline: Deadline) -> Result<Delivery> {
    if would_displace(control.root()) {
        return Err(error::unsupported("the focus while the person is in another window of that application"));
    }
    if control.root().floats() {
        return Err(error::unsupported("the focus inside an open menu or list"));
    }
    Ok(match set(control.root(), Some(control), deadline) {
        Ok(()) => Delivery::Handled("SetFocus"),
        Err(error) if error.kind == ErrorKind::NotResponding => Delivery::MaybeSent("SetFocus", error),
        Err(error) => Delivery::NotSent(error),
    })
}

/// Gives the window its thread's mouse capture, or takes it away. In a thread that is not in front,
/// that takes nothing from the person.
pub fn capture_mouse(hwnd: Hwnd, wanted: bool, deadline: Deadline) -> Result<()> {
    if (Hwnd::new(hwnd.thread_state().hwndCapture) == Some(hwnd)) == wanted {
        return Ok(());
    }
    worker::within(deadline, move || {
        let _attachment = Attachment::to(hwnd)?;
        // SAFETY: neither call takes a pointer.
        unsafe {
            if wanted {
                SetCapture(hwnd.raw());
            } else {
                let _ = ReleaseCapture();
            }
        }
        Ok(())
    })
}
