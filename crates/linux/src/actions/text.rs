//! Editing and selecting text, and setting numbers.

use std::ops::Range;

use quiethand_model::{
    Action, Chord, Delivery, ErrorKind, Insertion, Key, Modifiers, NamedKey, Point, Role, States, limits,
};

use super::{SENT_KEYS, Subject, sent};
use crate::atspi::{Interfaces, NativeRole};
use crate::dbus::{Batch, Call, Object, Peer};
use crate::error::{Fallible, fail, gone, unsupported};
use crate::keys::{Press, press_of, presses_of};
use crate::quirks::Quirks;
use crate::synthetic::Synthetic;
use crate::target::Frame;
use crate::tree::walk::Walk;
use crate::tree::{self, Part, node};

/// A spinner's arrows and a field's icons lie at its ends.
const INTO_THE_TEXT: i32 = 30;

/// The selection in the application's units; empty at the caret.
fn native_selection(frame: &Frame, field: &Object) -> Fallible<Range<i32>> {
    let mut batch = Batch::default();
    let (caret, selection) = (batch.add(field.caret()), batch.add(field.text_selection()));
    let replies = frame.run(batch)?;
    match (replies.get(&selection), replies.get(&caret)) {
        (Some((one, other)), caret) if one != other && one.min(other) >= 0 => {
            let mut ends = [one.min(other), one.max(other)];
            if frame.has(Quirks::SHORTENED_SELECTION) && caret.is_some_and(|caret| !ends.contains(&caret)) {
                let text = whole_text(frame, field)?;
                let units = ends.map(|end| text.chars().take(end as usize).map(char::len_utf16).sum::<usize>() as i32);
                ends = if caret.is_some_and(|caret| units.contains(&caret)) { units } else { ends };
            }
            Ok(ends[0]..ends[1])
        }
        (_, Some(caret)) => Ok(caret.max(0)..caret.max(0)),
        _ => unsupported("this control publishes no text selection"),
    }
}

/// The application's offset of each character of the value as we give it, and of its end.
fn offsets(text: &str, counts_utf16: bool) -> Vec<i32> {
    let mut offsets = vec![0];
    let (mut offset, mut previous) = (0, '\0');
    for character in text.chars() {
        offset += if counts_utf16 { character.len_utf16() as i32 } else { 1 };
        if (previous, character) == ('\r', '\n') {
            offsets.pop();
        }
        offsets.push(offset);
        previous = character;
    }
    offsets
}

fn whole_text(frame: &Frame, field: &Object) -> Fallible<String> {
    if frame.ask(field.role())? == Some(NativeRole::PASSWORD_TEXT) {
        return fail(ErrorKind::Denied, "a password field is never read");
    }
    let length = frame.ask(field.text_length())?.ok_or_else(gone)?;
    frame.ask(tree::text_call(frame, field, length, limits::WHOLE_TEXT))?.ok_or_else(gone)
}

fn read_offsets(frame: &Frame, field: &Object) -> Fallible<Vec<i32>> {
    Ok(offsets(&whole_text(frame, field)?, frame.has(Quirks::UTF16_OFFSETS)))
}

/// The object that holds the text: of a combo box, its entry.
fn field_of(frame: &Frame, object: Object, role: Role) -> Fallible<Object> {
    if role != Role::ComboBox {
        return Ok(object);
    }
    let parts = Walk::from(frame, node::read_one(frame, &object)?)?.nodes;
    Ok(parts.into_iter().find(|part| part.role() == Role::Edit).map_or(object, |entry| entry.object))
}

pub fn selection(frame: &Frame, element: &quiethand_model::Element) -> Fallible<Range<usize>> {
    let field = field_of(frame, tree::Key::parse(&element.key)?.object, element.role)?;
    let (native, offsets) = (native_selection(frame, &field)?, read_offsets(frame, &field)?);
    let character = |wanted| offsets.partition_point(|&offset| offset < wanted).min(offsets.len() - 1);
    Ok(character(native.start)..character(native.end))
}

fn control(key: Key) -> Press {
    press_of(Chord { modifiers: Modifiers::CTRL, key })
}

impl Subject<'_> {
    pub(super) fn field(&self) -> Fallible<Object> {
        field_of(self.frame, self.object()?, self.role())
    }

    /// Toolkits let AT-SPI write where a person could not.
    fn writable_field(&self, text: &str) -> Fallible<(Object, Interfaces)> {
        if self.element.states.intersects(States::READ_ONLY | States::DISABLED | States::PASSWORD) {
            return fail(ErrorKind::Denied, "that field takes no text");
        }
        if text.contains('\0') {
            return fail(ErrorKind::Denied, "text cannot hold a NUL character; leave it out");
        }
        let field = self.field()?;
        let offered = self.frame.ask(field.interfaces())?.ok_or_else(gone)?;
        Ok((field, offered))
    }

    pub(super) fn set_value(&self, value: &str) -> Fallible<Delivery> {
        let (field, offered) = self.writable_field(value)?;
        if matches!(self.key.part, Part::SheetCell { .. }) {
            return self.fill_cell(value);
        }
        if offered.contains(Interfaces::VALUE) && matches!(self.role(), Role::Slider | Role::Spinner) {
            return match value.trim().parse::<f64>() {
                Ok(number) if number.is_finite() => self.send("CurrentValue", vec![field.set_number(number)]),
                _ => fail(ErrorKind::Denied, format!("{value:?} is no number; give one such as 12 or 0.5")),
            };
        }
        if offered.contains(Interfaces::EDITABLE_TEXT) {
            return self.send("SetTextContents", vec![field.set_text(value)]);
        }
        let erase = value.is_empty().then(|| press_of(NamedKey::Backspace.into()));
        self.type_text([control(Key::Char('a'))].into_iter().chain(erase), value)
    }

    pub(super) fn insert(&self, text: &str, place: Insertion) -> Fallible<Delivery> {
        let (field, offered) = self.writable_field(text)?;
        if matches!(self.key.part, Part::SheetCell { .. }) {
            if self.element.value.as_ref().is_some_and(|shown| !shown.is_empty()) {
                return fail(ErrorKind::Denied, "a cell may show less than it holds, as a formula does; use `set`");
            }
            return self.fill_cell(text);
        }
        if !offered.contains(Interfaces::EDITABLE_TEXT) {
            let to_end = place == Insertion::AtEnd && self.role().holds_text();
            return self.type_text(to_end.then(|| control(Key::Named(NamedKey::End))), text);
        }
        let replaced = match place {
            Insertion::AtEnd => self.frame.ask(field.text_length())?.map(|end| end..end).ok_or_else(gone)?,
            Insertion::AtSelection => native_selection(self.frame, &field)?,
        };
        let counts_utf16 = self.frame.has(Quirks::UTF16_OFFSETS);
        let (units, characters) = (text.encode_utf16().count() as i32, text.chars().count() as i32);
        let (length, advance) = if counts_utf16 { (units, units) } else { (text.len() as i32, characters) };
        let erase = (!replaced.is_empty()).then(|| field.delete_text(replaced.clone()));
        let write =
            [field.insert_text(replaced.start, text, length), field.set_caret(replaced.start.saturating_add(advance))];
        self.send("InsertText", erase.into_iter().chain(write).collect())
    }

    /// As keys, where Tab would leave the field and Enter might submit it.
    fn type_text(&self, first: impl IntoIterator<Item = Press>, text: &str) -> Fallible<Delivery> {
        let is_field = self.role().holds_text() || matches!(self.role(), Role::Spinner | Role::ComboBox);
        let first: Vec<_> = first.into_iter().collect();
        if !is_field && !first.is_empty() {
            return unsupported("this control has no value that can be set");
        }
        if is_field && (text.contains('\t') || (text.contains(['\n', '\r']) && self.role() != Role::Document)) {
            return fail(ErrorKind::Denied, "this field takes text only as keys, so no tab or line break; use `key`");
        }
        self.type_keys(&[first, presses_of(text)].concat())
    }

    /// Only keys enter a formula, and only they can be undone.
    fn fill_cell(&self, text: &str) -> Fallible<Delivery> {
        if text.contains(['\t', '\n', '\r']) {
            return fail(ErrorKind::Denied, "a tab or line break would leave the cell; set each cell by itself");
        }
        // Delete empties the cell, or removes what autocompletion has added to the text.
        let mut presses = presses_of(text);
        presses.push(press_of(NamedKey::Delete.into()));
        if text.starts_with('=') {
            presses.pop();
        }
        if !text.is_empty() {
            presses.push(press_of(NamedKey::Enter.into()));
        }
        let synthetic = self.hold_focus()?;
        // Makes it the only selected cell, also where it was one of many.
        self.frame.ask(self.object()?.grab_focus())?;
        Ok(sent(SENT_KEYS, synthetic.press_keys(&presses)))
    }

    pub(super) fn select_text(&self, range: &Range<usize>) -> Fallible<Delivery> {
        let field = self.field()?;
        let offsets = read_offsets(self.frame, &field)?;
        let (Some(&start), Some(&end)) = (offsets.get(range.start), offsets.get(range.end)) else {
            return fail(ErrorKind::Gone, "the text has changed; look again");
        };
        self.send("SetSelection", vec![self.selecting(&field, start..end)?])
    }

    fn selecting(&self, field: &Object, range: Range<i32>) -> Fallible<Call<bool>> {
        Ok(match native_selection(self.frame, field)?.is_empty() {
            _ if range.is_empty() => field.set_caret(range.start),
            true => field.add_text_selection(range),
            false => field.move_text_selection(range),
        })
    }

    pub(super) fn click_keeping_selection(&self, synthetic: &Synthetic, field: &Object, spot: Point) -> Fallible<()> {
        // A browser may set the caret only after the keys that follow, so it is set only where its place matters.
        let is_empty = self.frame.ask(field.text_length())? == Some(0);
        let is_placed_by_keys = self.role().holds_text()
            && matches!(self.request.action, Action::SetValue(_) | Action::Insert(_, Insertion::AtEnd));
        let before = native_selection(self.frame, field).ok().filter(|_| !is_empty && !is_placed_by_keys);
        let left_edge =
            self.element.bounds.map_or(spot.x, |bounds| bounds.x.saturating_add(INTO_THE_TEXT.min(bounds.width / 4)));
        let is_narrow = matches!(self.role(), Role::Spinner | Role::ComboBox);
        synthetic.click_afresh(if is_narrow { Point { x: left_edge, ..spot } } else { spot }, 1)?;
        synthetic.settle()?;
        if let Some(before) = before.filter(|_| self.request.point.is_none()) {
            self.frame.ask(self.selecting(field, before)?)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_follow_the_applications_units_and_line_ends() {
        assert_eq!(offsets("a😀\r\nb", false), [0, 1, 2, 4, 5]);
        assert_eq!(offsets("a😀\r\nb", true), [0, 1, 3, 5, 6]);
        assert_eq!(offsets("", true), [0]);
    }
}
