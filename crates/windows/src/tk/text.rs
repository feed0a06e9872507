//! The text and selection of entries and text widgets. Ranges count `char`s.

use std::ops::Range;

use super::memory::{MOST_LINKS, Place};

/// `positions` holds the caret and both ends of the selection, in UTF-16 units.
pub fn of_entry(string: Place, positions: Place) -> (String, Range<usize>) {
    let text = string.string();
    let in_chars = |units: i32| {
        let mut left = units;
        let fits = |character: &char| {
            left -= character.len_utf16() as i32;
            left >= 0
        };
        text.chars().take_while(fits).count()
    };
    let [caret, first, last] = [0, 4, 8].map(|offset| positions.int(offset));
    let range = if first < 0 { in_chars(caret)..in_chars(caret) } else { in_chars(first)..in_chars(last) };
    (text, range)
}

/// The lines below a node of the widget's B-tree.
fn lines<'a>(node: Place<'a>, found: &mut Vec<Place<'a>>, depth: u8) {
    let children = node.pointer(32).chain(8).take(node.count(40) as usize);
    match node.int(24) {
        _ if depth == 0 || found.len() > MOST_LINKS => {}
        0 => found.extend(children),
        _ => children.take(64).for_each(|child| lines(child, found, depth - 1)),
    }
}

/// Each line is a chain of segments: characters, marks, and the ends of tags.
pub fn of_text(record: Place) -> (String, Range<usize>) {
    let mut all = Vec::new();
    lines(record.pointer(0).pointer(8).pointer(0), &mut all, 8);
    // Tk keeps an empty line after the last, and a line end after the text.
    all.pop();
    let (mut text, mut length, mut caret, mut selection) = (String::new(), 0, 0, Vec::new());
    let mut segments = all.into_iter().flat_map(|line| line.pointer(16).chain(8));
    for segment in segments.by_ref().take(MOST_LINKS) {
        match segment.pointer(0).pointer(0).string().as_str() {
            "character" => {
                let characters = segment.plus(24).string();
                length += characters.chars().count();
                text += &characters;
            }
            "toggleOn" | "toggleOff" if segment.pointer(24).pointer(0).string() == "sel" => selection.push(length),
            "mark" if segment.address == insert_mark(record) => caret = length,
            _ => {}
        }
    }
    if segments.next().is_some() {
        record.note_cut();
    }
    text.pop();
    let end = length.saturating_sub(1);
    (text, selection.first().map_or(caret..caret, |&start| start..selection.get(1).map_or(end, |&stop| end.min(stop))))
}

fn insert_mark(record: Place) -> u64 {
    record.pointer(352).address
}
