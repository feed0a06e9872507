//! Key events as a US keyboard gives them.

use quiethand_model::{Chord, Key, Modifiers, NamedKey};
use serde_json::json;

use crate::session::Command;

const MODIFIER_BITS: [(Modifiers, u8); 4] =
    [(Modifiers::ALT, 1), (Modifiers::CTRL, 2), (Modifiers::WIN, 4), (Modifiers::SHIFT, 8)];
/// The sign, the same with Shift, the DOM's `code` and the virtual-key number.
const PUNCTUATION: [(char, char, &str, u32); 11] = [
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const ABOVE_DIGITS: &str = ")!@#$%^&*(";
/// What a browser with tabs does itself.
const BROWSERS: &str = "ctrl+t ctrl+shift+t ctrl+w ctrl+n ctrl+l ctrl+r f5 ctrl+tab ctrl+shift+tab ctrl+pageup \
    ctrl+pagedown alt+left alt+right ctrl+= ctrl+- ctrl+0";

pub fn is_browsers(chord: Chord) -> bool {
    BROWSERS.split_whitespace().any(|known| known.parse().is_ok_and(|known: Chord| known == chord))
}

/// Whether it opens the picker of a focused `<select>` or colour input.
pub fn opens_picker(Chord { modifiers, key }: Chord) -> bool {
    matches!(key, Key::Named(NamedKey::Enter | NamedKey::Space) | Key::Function(4))
        || (modifiers == Modifiers::ALT && matches!(key, Key::Named(NamedKey::Up | NamedKey::Down)))
}

/// Each key that is no letter, without Shift and with it.
fn signs() -> impl Iterator<Item = (char, char)> {
    PUNCTUATION.iter().map(|row| (row.0, row.1)).chain(('0'..='9').zip(ABOVE_DIGITS.chars()))
}

/// A press and its release.
pub fn stroke(Chord { modifiers, key }: Chord) -> [Command; 2] {
    let (modifiers, key) = match signs().find(|(_, shifted)| key == Key::Char(*shifted)) {
        Some((plain, _)) => (modifiers | Modifiers::SHIFT, Key::Char(plain)),
        None => (modifiers, key),
    };
    let (code, number) = physical(key);
    let typed = match key {
        Key::Char(letter) if modifiers.contains(Modifiers::SHIFT) => {
            let sign = signs().find(|(plain, _)| *plain == letter);
            Some(sign.map_or_else(|| letter.to_uppercase().to_string(), |(_, shifted)| shifted.to_string()))
        }
        Key::Char(letter) => Some(letter.to_string()),
        Key::Named(NamedKey::Space) => Some(" ".to_owned()),
        _ => None,
    };
    let name = typed.as_deref().unwrap_or(&code);
    let name = if key == Key::Named(NamedKey::Win) { "Meta" } else { name };
    let text = if key == Key::Named(NamedKey::Enter) { Some("\r") } else { typed.as_deref() };
    let text = text.filter(|_| (modifiers - Modifiers::SHIFT).is_empty()).unwrap_or_default();
    let bits: u8 = MODIFIER_BITS.iter().filter(|(flag, _)| modifiers.contains(*flag)).map(|(_, bit)| bit).sum();
    [(if text.is_empty() { "rawKeyDown" } else { "keyDown" }, text), ("keyUp", "")].map(|(kind, text)| {
        let event = json!({
            "type": kind, "modifiers": bits, "key": name, "code": code, "windowsVirtualKeyCode": number, "text": text,
        });
        ("Input.dispatchKeyEvent", event)
    })
}

/// As an input method enters it: between the press and the release of a key that names no character.
pub fn text(text: &str) -> [Command; 3] {
    let key =
        |kind| ("Input.dispatchKeyEvent", json!({ "type": kind, "key": "Process", "windowsVirtualKeyCode": 229 }));
    [key("rawKeyDown"), ("Input.insertText", json!({ "text": text })), key("keyUp")]
}

/// The DOM's `code`, and the virtual-key number.
fn physical(key: Key) -> (String, u32) {
    use NamedKey::*;
    let (code, number) = match key {
        Key::Function(number) => return (format!("F{number}"), 111 + u32::from(number)),
        Key::Char(letter) if letter.is_ascii_alphanumeric() => {
            let capital = letter.to_ascii_uppercase();
            return (format!("{}{capital}", if letter.is_ascii_digit() { "Digit" } else { "Key" }), capital.into());
        }
        Key::Char(sign) => PUNCTUATION.iter().find(|row| row.0 == sign).map_or(("", 0), |row| (row.2, row.3)),
        Key::Named(Backspace) => ("Backspace", 8),
        Key::Named(Tab) => ("Tab", 9),
        Key::Named(Enter) => ("Enter", 13),
        Key::Named(Escape) => ("Escape", 27),
        Key::Named(Space) => ("Space", 32),
        Key::Named(PageUp) => ("PageUp", 33),
        Key::Named(PageDown) => ("PageDown", 34),
        Key::Named(End) => ("End", 35),
        Key::Named(Home) => ("Home", 36),
        Key::Named(Left) => ("ArrowLeft", 37),
        Key::Named(Up) => ("ArrowUp", 38),
        Key::Named(Right) => ("ArrowRight", 39),
        Key::Named(Down) => ("ArrowDown", 40),
        Key::Named(Insert) => ("Insert", 45),
        Key::Named(Delete) => ("Delete", 46),
        Key::Named(Win) => ("MetaLeft", 91),
        Key::Named(Menu) => ("ContextMenu", 93),
    };
    (code.to_owned(), number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shortcut_of_the_browsers_is_a_chord() {
        assert!(BROWSERS.split_whitespace().all(|keys| is_browsers(keys.parse().unwrap())));
    }

    #[test]
    fn a_shortcut_types_nothing() {
        let press = |keys: &str| stroke(keys.parse().unwrap())[0].1.clone();
        assert_eq!(
            press("ctrl+shift+d"),
            json!({
                "type": "rawKeyDown", "modifiers": 10, "key": "D", "code": "KeyD", "windowsVirtualKeyCode": 68, "text": "",
            })
        );
        assert_eq!(press("shift+b")["text"], "B");
        assert_eq!((press("shift+1"), &press("!")["code"]), (press("!"), &json!("Digit1")));
        assert_eq!(press("shift+/")["text"], "?");
        assert_eq!(press("enter")["text"], "\r");
    }
}
