//! Keys and text in the background, as messages to a control.

mod layout;
mod state;

use quiethand_model::{Chord, Deadline, Delivery, ErrorKind, Key, Modifiers, NamedKey, Result};
use windows::Win32::UI::Input::KeyboardAndMouse::{VK_APPS, VK_F4, VK_F10};
use windows::Win32::UI::WindowsAndMessaging::{SC_CLOSE, WM_CHAR, WM_CONTEXTMENU, WM_SYSCOMMAND};

pub use self::layout::*;
pub use self::state::{LetGo, SharedState, let_go, post_holding};
use crate::handle::{Hwnd, post_all, send_all};
use crate::{error, focus};

/// Half of what a message queue takes.
const MOST_POSTED_UNITS: usize = 5_000;

/// Posts one chord to a control, and leaves the focus where it is.
pub fn press(to: Hwnd, chord: Chord, deadline: Deadline) -> Result<Delivery> {
    if chord.modifiers.contains(Modifiers::WIN) || chord.key == Key::Named(NamedKey::Win) {
        return Err(error::unsupported("a shortcut with the Windows key"));
    }
    let switches = match chord.key {
        Key::Named(NamedKey::Tab) => Modifiers::ALT,
        Key::Named(NamedKey::Escape) => Modifiers::ALT | Modifiers::CTRL,
        _ => Modifiers::empty(),
    };
    if chord.modifiers.intersects(switches) {
        return Err(error::unsupported("a shortcut with which Windows switches to another window"));
    }
    // A plain character may need a dead key or AltGr, or be missing from the layout.
    let stroke = match (Stroke::of(chord, to), chord.key, chord.modifiers.is_empty()) {
        (Some(stroke), Key::Char(character), true) if character.is_ascii_alphanumeric() => stroke,
        (_, Key::Char(character), true) => return type_text(to, &character.to_string(), deadline),
        (Some(stroke), ..) => stroke,
        (None, Key::Char(letter), _) if chord.modifiers == Modifiers::SHIFT => {
            return type_text(to, &letter.to_uppercase().to_string(), deadline);
        }
        (None, ..) => return Err(missing_from_layout(chord)),
    };
    to.probe(deadline)?;
    match (stroke.modifiers, stroke.key) {
        (Modifiers::ALT, VK_F4) => post_all("SC_CLOSE", [to.root().message(WM_SYSCOMMAND, SC_CLOSE as usize, 0)]),
        (Modifiers::SHIFT, VK_F10) | (_, VK_APPS) => {
            post_all("WM_CONTEXTMENU", [to.message(WM_CONTEXTMENU, to.bits() as usize, -1)])
        }
        _ => {
            let held: Vec<_> = stroke.held().flatten().collect();
            let (delivery, state) = post_holding(to, &held, "posted keys", stroke.messages(to))?;
            state.into_iter().for_each(|state| state.linger(to));
            Ok(delivery)
        }
    }
}

/// Gives the control its window's focus first, as the dialog keys and most shortcuts need.
pub fn press_in(control: Hwnd, chord: Chord, deadline: Deadline) -> Result<Delivery> {
    use NamedKey::{Down, Enter, Left, Right, Tab, Up};
    focus::try_move(control, deadline)?;
    // A dialog takes these before the control does, and goes by its focus: Enter would press the default button.
    let goes_by_focus = matches!(chord.key, Key::Named(Enter | Tab | Up | Down | Left | Right));
    let (root, is_within) = (control.root(), |focus: Hwnd| focus.lineage().any(|hwnd| hwnd == control));
    if goes_by_focus && control != root && !root.floats() && !focus::within(root).is_some_and(is_within) {
        return Err(error::unsupported("that key in a control that does not take the focus"));
    }
    press(control, chord, deadline)
}

/// Sends a chord that makes no character, and returns once it has been handled that many times.
pub fn send(to: Hwnd, chord: Chord, times: usize, deadline: Deadline) -> Result<()> {
    let stroke = Stroke::of(chord, to).ok_or_else(|| missing_from_layout(chord))?;
    let _state = SharedState::hold(to, &stroke.held().flatten().collect::<Vec<_>>())?;
    match send_all("sent keys", (0..times).flat_map(|_| stroke.messages(to)), deadline) {
        Delivery::MaybeSent(_, error) => Err(error),
        _ => Ok(()),
    }
}

pub fn check_length(text: &str) -> Result<()> {
    if text.encode_utf16().count() > MOST_POSTED_UNITS {
        let message = format!("this control takes at most {MOST_POSTED_UNITS} characters at a time; type it in parts");
        return Err(ErrorKind::Denied.because(message));
    }
    Ok(())
}

/// For toolkits that take a line break only as a key. Sent messages keep their order, where the
/// character that a posted key makes would queue behind the rest of the text.
pub fn type_lines(to: Hwnd, text: &str, deadline: Deadline) -> Result<Delivery> {
    let messages = |unit: u16| match u8::try_from(unit) {
        Ok(b'\n') => strokes(to, NamedKey::Enter).into(),
        _ => vec![to.message(WM_CHAR, unit.into(), 1)],
    };
    check_length(text)?;
    to.probe(deadline)?;
    Ok(send_all("WM_CHAR", text.encode_utf16().flat_map(messages), deadline))
}

/// For a control that is no edit. `\n` is Enter.
pub fn type_text(to: Hwnd, text: &str, deadline: Deadline) -> Result<Delivery> {
    let units: Vec<_> = text.replace("\r\n", "\r").replace('\n', "\r").encode_utf16().collect();
    check_length(text)?;
    to.probe(deadline)?;
    post_all("WM_CHAR", units.into_iter().map(|unit| to.message(WM_CHAR, unit.into(), 1)))
}
