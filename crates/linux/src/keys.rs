//! Keysyms, the keyboard map, and the key bindings that toolkits show.

use std::collections::HashMap;

use quiethand_model::{Chord, Key, Modifiers, NamedKey};
use x11rb::NO_SYMBOL;
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::xkb::{ConnectionExt as _, GetMapRequest, ID, KeySymMap, MapPart, SetMapAux};
use x11rb::protocol::xproto::{ConnectionExt, KeyButMask, Keycode, Keysym};

use crate::error::{Fallible, unsupported};
use crate::x11::X;
use crate::{lifeline, wait};

const BORROWING_MS: u64 = 5_000;
const F1: Keysym = 0xffbe;
const UNICODE_BASE: Keysym = 0x0100_0000;
/// Each modifier with its left key and its bit in an event's state.
pub const MODIFIERS: [(Modifiers, Keysym, KeyButMask); 4] = [
    (Modifiers::CTRL, 0xffe3, KeyButMask::CONTROL),
    (Modifiers::ALT, 0xffe9, KeyButMask::MOD1),
    (Modifiers::SHIFT, 0xffe1, KeyButMask::SHIFT),
    (Modifiers::WIN, 0xffeb, KeyButMask::MOD4),
];

/// A symbol with the modifiers to hold, before the keyboard map is consulted.
pub type Press = (Keysym, Modifiers);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub code: Keycode,
    pub modifiers: Modifiers,
}

pub fn press_of(chord: Chord) -> Press {
    let symbol = match chord.key {
        Key::Char(character) => symbol_of(character),
        Key::Function(number) => F1 + Keysym::from(number) - 1,
        Key::Named(NamedKey::Enter) => 0xff0d,
        Key::Named(NamedKey::Tab) => 0xff09,
        Key::Named(NamedKey::Escape) => 0xff1b,
        Key::Named(NamedKey::Space) => 0x20,
        Key::Named(NamedKey::Backspace) => 0xff08,
        Key::Named(NamedKey::Delete) => 0xffff,
        Key::Named(NamedKey::Insert) => 0xff63,
        Key::Named(NamedKey::Home) => 0xff50,
        Key::Named(NamedKey::Left) => 0xff51,
        Key::Named(NamedKey::Up) => 0xff52,
        Key::Named(NamedKey::Right) => 0xff53,
        Key::Named(NamedKey::Down) => 0xff54,
        Key::Named(NamedKey::PageUp) => 0xff55,
        Key::Named(NamedKey::PageDown) => 0xff56,
        Key::Named(NamedKey::End) => 0xff57,
        Key::Named(NamedKey::Menu) => 0xff67,
        Key::Named(NamedKey::Win) => 0xffeb,
    };
    (symbol, chord.modifiers)
}

pub fn presses_of(text: &str) -> Vec<Press> {
    text.replace("\r\n", "\n").chars().map(|character| (symbol_of(character), Modifiers::empty())).collect()
}

fn symbol_of(character: char) -> Keysym {
    match character {
        '\n' | '\r' => press_of(NamedKey::Enter.into()).0,
        '\t' => press_of(NamedKey::Tab.into()).0,
        ' '..='~' | '\u{a0}'..='\u{ff}' => character.into(),
        _ => UNICODE_BASE + Keysym::from(character),
    }
}

/// The first layout's two plain levels.
pub struct Keymap {
    strokes: HashMap<Keysym, Stroke>,
    unused: Vec<Keycode>,
}

/// Strokes that can be sent under one assignment of the unused keys.
#[derive(Debug, Default, PartialEq)]
struct Run {
    borrowed: Vec<(Keycode, Keysym)>,
    strokes: Vec<Stroke>,
}

impl Keymap {
    pub fn read(x: &X) -> Fallible<Self> {
        let (first, last) = (x.connection.setup().min_keycode, x.connection.setup().max_keycode);
        let map = x.connection.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        Ok(Self::new((first..=last).zip(map.keysyms.chunks(map.keysyms_per_keycode.max(1).into()))))
    }

    fn new<'a>(keys: impl Iterator<Item = (Keycode, &'a [Keysym])> + Clone) -> Self {
        let mut strokes = HashMap::new();
        for (level, modifiers) in [Modifiers::empty(), Modifiers::SHIFT].into_iter().enumerate() {
            for (code, &symbol) in keys.clone().filter_map(|(code, symbols)| Some((code, symbols.get(level)?))) {
                strokes.entry(symbol).or_insert(Stroke { code, modifiers });
            }
        }
        // Toolkits take the lowest code for no key at all.
        let unused = keys.skip(1).filter(|(_, symbols)| symbols.iter().all(|&symbol| symbol == 0));
        Self { strokes, unused: unused.map(|(code, _)| code).collect() }
    }

    pub fn code(&self, symbol: Keysym) -> Option<Keycode> {
        self.strokes.get(&symbol).map(|stroke| stroke.code)
    }

    fn plan(&self, presses: &[Press]) -> Option<Vec<Run>> {
        let mut runs = Vec::new();
        let mut run = Run::default();
        for &(symbol, held) in presses {
            let borrowed = run.borrowed.iter().find(|(_, lent)| *lent == symbol).map(|(code, _)| *code);
            let (code, level) = match (self.strokes.get(&symbol), borrowed) {
                (Some(stroke), _) => (stroke.code, stroke.modifiers),
                (None, Some(code)) => (code, Modifiers::empty()),
                (None, None) => {
                    if run.borrowed.len() == self.unused.len() {
                        runs.push(std::mem::take(&mut run));
                    }
                    let code = *self.unused.get(run.borrowed.len())?;
                    run.borrowed.push((code, symbol));
                    (code, Modifiers::empty())
                }
            };
            run.strokes.push(Stroke { code, modifiers: held | level });
        }
        runs.push(run);
        Some(runs)
    }

    /// Sends every press through `send`. A symbol that no key has borrows an unused key, which is
    /// given back once `settle` says that the application has read it.
    pub fn play(
        &self,
        x: &X,
        presses: &[Press],
        mut send: impl FnMut(Stroke) -> Fallible<()>,
        mut settle: impl FnMut() -> Fallible<()>,
    ) -> Fallible<()> {
        let note = x.atoms._QUIETHAND_KEYS;
        if borrowed(x).is_empty() && presses.iter().all(|(symbol, _)| self.strokes.contains_key(symbol)) {
            self.plan(presses).into_iter().flatten().flat_map(|run| run.strokes).try_for_each(send)?;
            return x.sync();
        }
        let _only_borrower = x.exclusive(note, wait::within_ms(BORROWING_MS))?;
        give_back(x)?;
        lifeline::attach();
        let Some(runs) = Self::read(x)?.plan(presses) else {
            return unsupported("the keyboard map has no key for that character, and none to spare");
        };
        // The first run borrows every key that any does.
        x.set_numbers(x.root, note, &runs[0].borrowed.iter().map(|&(code, _)| code.into()).collect::<Vec<_>>())?;
        let outcome = runs.iter().try_for_each(|run| {
            assign(x, &run.borrowed)?;
            settle()?;
            run.strokes.iter().copied().try_for_each(&mut send)?;
            settle()
        });
        give_back(x).and(outcome)
    }
}

/// They are noted on the root window, so that those of a killed process can be given back too.
fn borrowed(x: &X) -> Vec<(Keycode, Keysym)> {
    let codes = x.property(x.root, x.atoms._QUIETHAND_KEYS).numbers();
    codes.into_iter().map(|code| (code as Keycode, NO_SYMBOL)).collect()
}

fn give_back(x: &X) -> Fallible<()> {
    assign(x, &borrowed(x))?;
    x.set_numbers(x.root, x.atoms._QUIETHAND_KEYS, &[])
}

/// Gives back the keys that no living process has borrowed.
pub fn give_back_left(x: &X) -> Fallible<()> {
    if borrowed(x).is_empty() {
        return Ok(());
    }
    let _only_borrower = x.exclusive(x.atoms._QUIETHAND_KEYS, wait::within_ms(BORROWING_MS))?;
    give_back(x)
}

/// Gives each key that one symbol, in a single request: every program on the display reloads the
/// whole map after each. The codes ascend.
fn assign(x: &X, keys: &[(Keycode, Keysym)]) -> Fallible<()> {
    let (Some(&(first, _)), Some(&(last, _))) = (keys.first(), keys.last()) else { return Ok(()) };
    let (connection, device_spec, count) = (&x.connection, ID::USE_CORE_KBD.into(), last - first + 1);
    connection.xkb_use_extension(1, 0)?.reply()?;
    let read = GetMapRequest {
        device_spec,
        partial: MapPart::KEY_SYMS,
        first_key_sym: first,
        n_key_syms: count,
        ..Default::default()
    };
    let map = connection.send_trait_request_with_reply(read)?.reply()?;
    let mut symbols = map.map.syms_rtrn.unwrap_or_default();
    for (code, entry) in (first..=last).zip(&mut symbols) {
        match keys.iter().find(|(key, _)| *key == code) {
            Some(&(_, NO_SYMBOL)) => *entry = KeySymMap::default(),
            // One group of one level, so that Shift and Caps Lock change nothing.
            Some(&(_, symbol)) => *entry = KeySymMap { kt_index: [0; 4], group_info: 1, width: 1, syms: vec![symbol] },
            None => {}
        }
    }
    let (total, values) = (symbols.iter().map(|entry| entry.syms.len() as u16).sum(), SetMapAux::new().syms(symbols));
    // The zeros leave every other part of the map alone.
    #[rustfmt::skip]
    let written = connection.xkb_set_map(
        device_spec, Default::default(), map.min_key_code, map.max_key_code, 0, 0, first, count, total,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, Default::default(), &values,
    );
    Ok(written?.check()?)
}

/// The access key and the shortcut in an action's key binding: GTK's `s;<Alt>f:s;<Primary>s`, or
/// Qt's `Ctrl+S`.
pub fn parse_binding(binding: &str) -> (Option<char>, Option<Chord>) {
    let parse = |text: &str| {
        let spelled = text.replace("<Primary>", "ctrl+").replace("<Mod1>", "alt+").replace('<', "").replace('>', "+");
        let named = [("comma", ","), ("period", "."), ("slash", "/"), ("equal", "="), ("question", "?")];
        named.iter().fold(spelled, |text, (name, sign)| text.replace(name, sign)).parse::<Chord>().ok()
    };
    let parts: Vec<_> = binding.split(';').collect();
    match (parse(parts[0]), parts.get(2).copied().and_then(parse)) {
        (Some(Chord { modifiers: Modifiers::ALT, key: Key::Char(letter) }), shortcut) => (Some(letter), shortcut),
        // A browser gives a page's `accesskey` alone.
        (Some(Chord { key: Key::Char(letter), .. }), _) if binding.chars().eq([letter]) => (Some(letter), None),
        // A plain key is only what works while the control has the focus.
        (Some(only), _) if parts.len() == 1 && (!only.modifiers.is_empty() || matches!(only.key, Key::Function(_))) => {
            (None, Some(only))
        }
        (_, shortcut) => (None, shortcut),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bindings_of_each_toolkit_are_read() {
        for (binding, access_key, shortcut) in [
            ("s;<Alt>f:s;<Primary><Shift>s", None, Some("ctrl+shift+s")),
            ("<Alt>f;<Alt>f;", Some('f'), None),
            (";;<Primary>Page_Up", None, Some("ctrl+pageup")),
            (";;<Control>comma", None, Some("ctrl+,")),
            ("Ctrl+Return", None, Some("ctrl+enter")),
            ("Alt+G", Some('g'), None),
            ("p", Some('p'), None),
            ("F2", None, Some("f2")),
            ("<Space>", None, None),
            ("Down", None, None),
            ("", None, None),
        ] {
            assert_eq!(parse_binding(binding), (access_key, shortcut.map(|text| text.parse().unwrap())), "{binding}");
        }
    }

    #[test]
    fn text_beyond_the_map_is_spread_over_the_unused_keys() {
        let keys: [(Keycode, &[Keysym]); 4] = [(8, &[0, 0]), (9, &[0x61, 0x41]), (10, &[0, 0]), (11, &[0, 0])];
        let runs = Keymap::new(keys.into_iter()).plan(&presses_of("A中é中😀a")).unwrap();
        let codes: Vec<Vec<_>> =
            runs.iter().map(|run| run.strokes.iter().map(|stroke| stroke.code).collect()).collect();
        assert_eq!(codes, [vec![9, 10, 11, 10], vec![10, 9]]);
        assert_eq!(runs[0].strokes[0].modifiers, Modifiers::SHIFT);
        assert_eq!(runs[0].borrowed, [(10, 0x0100_4e2d), (11, 0xe9)]);
        assert_eq!(Keymap::new(keys[..2].iter().copied()).plan(&presses_of("é")), None);
    }
}
