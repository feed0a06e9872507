//! From a chord to the keys of a keyboard layout, and their messages.

use quiethand_model::{Chord, Error, ErrorKind, Key, Modifiers, NamedKey};
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::*;

use crate::handle::{Hwnd, Posted};

/// A key of a keyboard layout, and the modifiers to hold with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub key: VIRTUAL_KEY,
    pub modifiers: Modifiers,
}

impl Stroke {
    /// `None` for a character that the layout of `hwnd` has no key for.
    pub fn of(chord: Chord, hwnd: Hwnd) -> Option<Self> {
        let Chord { mut modifiers, key } = chord;
        let key = match key {
            Key::Named(key) => named(key),
            Key::Function(number) => VIRTUAL_KEY(VK_F1.0 + u16::from(number) - 1),
            // Shortcuts go by these codes in every layout, Cyrillic and AZERTY included.
            Key::Char(character) if character.is_ascii_alphanumeric() && modifiers.intersects(!Modifiers::SHIFT) => {
                VIRTUAL_KEY(character.to_ascii_uppercase() as u16)
            }
            Key::Char(character) => {
                // SAFETY: neither call takes a pointer.
                let found =
                    unsafe { VkKeyScanExW(u32::from(character).try_into().ok()?, GetKeyboardLayout(hwnd.thread())) };
                let [key, state] = u16::try_from(found).ok()?.to_le_bytes();
                for (bit, modifier) in [(1, Modifiers::SHIFT), (2, Modifiers::CTRL), (4, Modifiers::ALT)] {
                    modifiers |= if state & bit != 0 { modifier } else { Modifiers::empty() };
                }
                VIRTUAL_KEY(key.into())
            }
        };
        Some(Self { key, modifiers })
    }

    /// Each as its general key and its left one.
    pub fn held(self) -> impl DoubleEndedIterator<Item = [VIRTUAL_KEY; 2]> {
        [
            (Modifiers::CTRL, [VK_CONTROL, VK_LCONTROL]),
            (Modifiers::ALT, [VK_MENU, VK_LMENU]),
            (Modifiers::SHIFT, [VK_SHIFT, VK_LSHIFT]),
            (Modifiers::WIN, [VK_LWIN, VK_LWIN]),
        ]
        .into_iter()
        .filter_map(move |(modifier, keys)| self.modifiers.contains(modifier).then_some(keys))
    }

    /// Down and up. The application's own loop makes the character between them.
    pub(super) fn messages(self, to: Hwnd) -> [Posted; 2] {
        let is_system = self.modifiers & (Modifiers::ALT | Modifiers::CTRL) == Modifiers::ALT;
        let (down, up) =
            if is_system || self.key == VK_F10 { (WM_SYSKEYDOWN, WM_SYSKEYUP) } else { (WM_KEYDOWN, WM_KEYUP) };
        let flags = if is_extended(self.key) { KF_EXTENDED } else { 0 } | if is_system { KF_ALTDOWN } else { 0 };
        let details = |flags: u32| ((flags | u32::from(scan_code(self.key, to))) << 16 | 1) as isize;
        let key = self.key.0.into();
        [to.message(down, key, details(flags)), to.message(up, key, details(flags | KF_REPEAT | KF_UP))]
    }
}

pub fn missing_from_layout(chord: Chord) -> Error {
    ErrorKind::NotFound.because(format!("the application's keyboard layout has no key for {chord}"))
}

pub fn named(key: NamedKey) -> VIRTUAL_KEY {
    match key {
        NamedKey::Enter => VK_RETURN,
        NamedKey::Tab => VK_TAB,
        NamedKey::Escape => VK_ESCAPE,
        NamedKey::Space => VK_SPACE,
        NamedKey::Backspace => VK_BACK,
        NamedKey::Delete => VK_DELETE,
        NamedKey::Insert => VK_INSERT,
        NamedKey::Home => VK_HOME,
        NamedKey::End => VK_END,
        NamedKey::PageUp => VK_PRIOR,
        NamedKey::PageDown => VK_NEXT,
        NamedKey::Up => VK_UP,
        NamedKey::Down => VK_DOWN,
        NamedKey::Left => VK_LEFT,
        NamedKey::Right => VK_RIGHT,
        NamedKey::Menu => VK_APPS,
        NamedKey::Win => VK_LWIN,
    }
}

/// Without this flag they would be the number pad's keys.
pub fn is_extended(key: VIRTUAL_KEY) -> bool {
    (VK_PRIOR.0..=VK_DOWN.0).contains(&key.0) || [VK_INSERT, VK_DELETE, VK_APPS, VK_LWIN].contains(&key)
}

/// In the layout of `hwnd`.
pub fn scan_code(key: VIRTUAL_KEY, hwnd: Hwnd) -> u8 {
    // SAFETY: neither call takes a pointer.
    unsafe { MapVirtualKeyExW(key.0.into(), MAPVK_VK_TO_VSC, Some(GetKeyboardLayout(hwnd.thread()))) as u8 }
}

/// One key alone.
pub fn strokes(to: Hwnd, key: NamedKey) -> [Posted; 2] {
    Stroke { key: named(key), modifiers: Modifiers::empty() }.messages(to)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_become_the_keys_that_accelerators_name() {
        let stroke = |chord: &str| Stroke::of(chord.parse().unwrap(), Hwnd(0));
        assert_eq!(stroke("ctrl+s"), Some(Stroke { key: VK_S, modifiers: Modifiers::CTRL }));
        assert_eq!(stroke("f24").map(|stroke| stroke.key), Some(VK_F24));
        assert_eq!(
            stroke("ctrl+shift+end").unwrap().held().collect::<Vec<_>>(),
            [[VK_CONTROL, VK_LCONTROL], [VK_SHIFT, VK_LSHIFT]]
        );
        assert_eq!(stroke("ctrl+🥚"), None);
    }
}
