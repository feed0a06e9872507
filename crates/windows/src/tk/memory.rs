//! Another process's memory, only ever read, and Tcl 8.6's values in it.
//!
//! The application keeps running, so any pointer may be stale. A read that fails gives zeros and
//! is noted, and every walk is bounded.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::iter::successors;

use quiethand_model::limits;
use windows::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows::Win32::System::Threading::PROCESS_VM_READ;

use crate::handle::Process;

const PAGE: u64 = 4096;
/// Windows maps nothing below this, so it holds the fields of a null pointer.
const NULL_PAGES: u64 = 16;
/// 256 MB.
const MOST_PAGES: usize = 65_536;
/// More than any list, tree or text that Tk stays usable with.
pub const MOST_LINKS: usize = 1_000_000;

/// What was read stays as it was, so one of these serves one look.
pub struct Memory {
    process: Process,
    pages: RefCell<HashMap<u64, Vec<u8>>>,
    torn: Cell<bool>,
}

impl Memory {
    /// `None` unless it is a 64-bit process that we may read.
    pub fn of(pid: u32) -> Option<Self> {
        let process = Process::open(pid, PROCESS_VM_READ).ok()?;
        (!process.is_32_bit().ok()?).then(|| Self { process, pages: RefCell::default(), torn: Cell::new(false) })
    }

    pub fn at(&self, address: u64) -> Place<'_> {
        Place { memory: self, address }
    }

    /// Whether anything that was asked for could not be read.
    pub fn is_torn(&self) -> bool {
        self.torn.get()
    }

    fn byte(&self, address: u64) -> u8 {
        let (number, mut pages) = (address / PAGE, self.pages.borrow_mut());
        if pages.len() >= MOST_PAGES {
            self.torn.set(true);
            return 0;
        }
        pages.entry(number).or_insert_with(|| self.page(number))[(address % PAGE) as usize]
    }

    fn page(&self, number: u64) -> Vec<u8> {
        let (process, mut bytes) = (self.process.raw(), vec![0; PAGE as usize]);
        // SAFETY: the call is given the buffer's length, and checks the other address itself.
        let mut read = || unsafe {
            ReadProcessMemory(process, (number * PAGE) as _, bytes.as_mut_ptr().cast(), bytes.len(), None)
        };
        if number >= NULL_PAGES && read().is_err() {
            self.torn.set(true);
        }
        bytes
    }
}

/// A C structure, whose fields go by their offsets.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    memory: &'a Memory,
    pub address: u64,
}

impl<'a> Place<'a> {
    pub fn plus(self, offset: u64) -> Self {
        self.memory.at(self.address.wrapping_add(offset))
    }

    fn bytes(self) -> impl Iterator<Item = u8> + 'a {
        (0..).map(move |offset| self.memory.byte(self.address.wrapping_add(offset)))
    }

    fn array<const N: usize>(self, offset: u64) -> [u8; N] {
        std::array::from_fn(|index| self.memory.byte(self.plus(offset + index as u64).address))
    }

    pub fn int(self, offset: u64) -> i32 {
        i32::from_le_bytes(self.array(offset))
    }

    pub fn count(self, offset: u64) -> u64 {
        self.int(offset).clamp(0, MOST_LINKS as i32) as u64
    }

    pub fn real(self, offset: u64) -> f64 {
        f64::from_le_bytes(self.array(offset))
    }

    pub fn pointer(self, offset: u64) -> Self {
        self.memory.at(u64::from_le_bytes(self.array(offset)))
    }

    pub fn present(self) -> Option<Self> {
        Some(self).filter(|place| place.address != 0)
    }

    /// Itself, and those that follow by the pointer at this offset.
    pub fn chain(self, next: u64) -> impl Iterator<Item = Self> {
        successors(self.present(), move |place| place.pointer(next).present()).take(MOST_LINKS)
    }

    /// A read has stopped at its limit, so it must not pass for the whole.
    pub fn note_cut(self) {
        self.memory.torn.set(true);
    }

    /// As a terminated string in Tcl's own variant of UTF-8.
    pub fn string(self) -> String {
        let bytes: Vec<_> = self.bytes().take(limits::WHOLE_TEXT).take_while(|&byte| byte != 0).collect();
        if bytes.len() == limits::WHOLE_TEXT {
            self.note_cut();
        }
        cesu8::from_java_cesu8(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes)).into_owned()
    }

    fn kind(self) -> String {
        self.pointer(24).pointer(0).string()
    }

    /// As a `Tcl_Obj`, which need not have been turned into a string yet.
    pub fn text(self) -> String {
        self.text_within(4)
    }

    fn text_within(self, depth: u8) -> String {
        match (self.pointer(8).present(), self.kind().as_str()) {
            (Some(bytes), _) => bytes.string(),
            (_, "int") => self.int(32).to_string(),
            (_, "wideInt") => i64::from_le_bytes(self.array(32)).to_string(),
            (_, "double") => self.real(32).to_string(),
            (_, "string") => {
                let string = self.pointer(32);
                let unit = |index| u16::from_le_bytes(string.array(16 + 2 * index));
                String::from_utf16_lossy(&(0..string.count(0)).map(unit).collect::<Vec<_>>())
            }
            (_, "list") if depth > 0 => {
                let words = (0..self.pointer(32).count(8)).map(|index| self.item(index).text_within(depth - 1));
                words.collect::<Vec<_>>().join(" ")
            }
            _ => {
                self.memory.torn.update(|torn| torn || self.address != 0);
                String::new()
            }
        }
    }

    /// Of a `Tcl_Obj` that is held as a list.
    pub fn item(self, index: u64) -> Self {
        self.pointer(32).pointer(16 + 8 * index)
    }

    /// As a `Tcl_Obj` that is a list, however it is held.
    pub fn words(self) -> Vec<String> {
        match self.kind().as_str() {
            "list" => (0..self.pointer(32).count(8)).map(|index| self.item(index).text()).collect(),
            _ => split_list(&self.text()),
        }
    }

    /// As a `Tcl_HashTable` whose keys are numbers.
    pub fn keys(self) -> impl Iterator<Item = u64> + 'a {
        let entries = (0..self.count(40)).flat_map(move |bucket| self.pointer(0).pointer(8 * bucket).chain(0));
        entries.take(MOST_LINKS).map(|entry| entry.pointer(32).address)
    }
}

/// Tcl's list syntax: words between spaces, grouped by braces or quotes, with backslash escapes.
fn split_list(text: &str) -> Vec<String> {
    let (mut words, mut characters) = (Vec::new(), text.chars().peekable());
    loop {
        while characters.next_if(|character| character.is_ascii_whitespace()).is_some() {}
        if characters.peek().is_none() {
            return words;
        }
        let (opener, mut depth, mut word) = (characters.next_if(|first| "{\"".contains(*first)), 1, String::new());
        while let Some(character) = characters.next() {
            match (opener, character) {
                (Some('{'), '\\') => word.extend(['\\'].into_iter().chain(characters.next())),
                (_, '\\') => word.extend(characters.next().map(|next| if next == 'n' { '\n' } else { next })),
                (Some('{'), '}') if depth == 1 => break,
                (Some('"'), '"') => break,
                (None, _) if character.is_ascii_whitespace() => break,
                _ => {
                    depth += i32::from(character == '{') - i32::from(character == '}');
                    word.push(character);
                }
            }
        }
        words.push(word);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_split_as_tcl_splits_them() {
        assert_eq!(split_list(r#" a {New {York} x} "b c" d\ e {} "#), ["a", "New {York} x", "b c", "d e", ""]);
        assert_eq!(split_list("{open"), ["open"]);
    }

    #[test]
    fn a_wild_pointer_reads_as_nothing_and_a_circular_chain_ends() {
        let memory = Memory::of(std::process::id()).unwrap();
        assert_eq!((memory.at(8).int(0), memory.is_torn()), (0, false));
        assert_eq!((memory.at(u64::MAX - 3).text(), memory.is_torn()), (String::new(), true));
        let mut link = Box::new(0u64);
        *link = &raw const *link as u64;
        assert_eq!(memory.at(*link).chain(0).count(), MOST_LINKS);
    }
}
