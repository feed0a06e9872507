//! Edits and rich edits. Text goes in by `EM_REPLACESEL`, which notifies and can be undone.

use std::ops::Range;

use quiethand_model::{Action, Delivery, Element, ErrorKind, Insertion, NamedKey, Result, Role, States, limits};
use windows::Win32::UI::Controls::{
    EM_GETFIRSTVISIBLELINE, EM_GETLIMITTEXT, EM_GETPASSWORDCHAR, EM_GETSEL, EM_REPLACESEL, EM_SCROLLCARET,
    EM_SETLIMITTEXT, EM_SETSEL,
};
use windows::Win32::UI::WindowsAndMessaging::{ES_MULTILINE, ES_NUMBER, ES_PASSWORD, ES_READONLY, ES_WANTRETURN};

use super::{Control, Family, Kind, Route};
use crate::handle::{null_terminated, post_all};
use crate::{error, keys, quirks};

/// A position that every edit takes as the end of its text.
const END: usize = i32::MAX as usize;

pub struct Edit;

pub fn is_password(control: &Control) -> Result<bool> {
    Ok(control.kind.is_edit() && (control.has_style(ES_PASSWORD) || control.get(EM_GETPASSWORDCHAR)? != 0))
}

pub fn refuse_password(control: &Control) -> Result<()> {
    if is_password(control)? {
        return Err(ErrorKind::Denied.because("that is a password field; ask the person to fill it in"));
    }
    Ok(())
}

impl Family for Edit {
    fn describe(&self, control: &Control, element: &mut Element) -> Result<()> {
        element.role = Role::Edit;
        if control.has_style(ES_MULTILINE) {
            element.role = Role::Document;
            element.states.set(States::PASSES_ENTER, !control.has_style(ES_WANTRETURN));
            element.scroll = Some((0, control.get(EM_GETFIRSTVISIBLELINE)?.into()));
        }
        element.states.set(States::READ_ONLY, control.has_style(ES_READONLY));
        if is_password(control)? {
            element.states |= States::PASSWORD;
        } else {
            // A character is at most two units, so this reads past the limit if the text goes on.
            element.set_value(&control.hwnd.text(control.text_limit * 2 + 2, control.deadline)?, control.text_limit);
        }
        Ok(())
    }

    fn act(&self, control: &Control, action: &Action) -> Route {
        Ok(Some(match action {
            Action::Insert(text, Insertion::AtEnd) => replace(control, Some(END..END), text)?,
            Action::Insert(text, Insertion::AtSelection) => replace(control, None, text)?,
            Action::SetValue(text) => replace(control, Some(0..END), text)?,
            Action::SelectText(range) => {
                let positions = Positions::read(control)?;
                let (start, end) = (positions.of_char(range.start), positions.of_char(range.end));
                let hwnd = control.hwnd;
                post_all(
                    "EM_SETSEL",
                    [hwnd.message(EM_SETSEL, start, end as isize), hwnd.message(EM_SCROLLCARET, 0, 0)],
                )?
            }
            _ => return Ok(None),
        }))
    }
}

fn replace(control: &Control, range: Option<Range<usize>>, text: &str) -> Result<Delivery> {
    // The message ignores the rules that the control holds a person to.
    refuse_password(control)?;
    if control.has_style(ES_READONLY) {
        return Err(ErrorKind::Denied.because("the field is read-only"));
    }
    if control.kind == Kind::Edit && control.has_style(ES_NUMBER) && !text.chars().all(char::is_numeric) {
        return Err(ErrorKind::Denied.because("the field takes only digits"));
    }
    if text.contains(['\r', '\n']) && !control.has_style(ES_MULTILINE) {
        return Err(error::unsupported("a line break in a one-line field; type the text, then send the key enter"));
    }
    let units = null_terminated(&text.replace("\r\n", "\n").replace('\n', "\r\n"));
    // The control would take the start of it, and drop the rest.
    let limit = control.get(EM_GETLIMITTEXT)? as u32 as usize;
    if (1..units.len() - 1).contains(&limit) {
        return Err(ErrorKind::Denied.because(format!("the field takes at most {limit} characters")));
    }
    let select =
        |deadline| range.map(|it| control.hwnd.send(EM_SETSEL, it.start, it.end as isize, deadline)).transpose();
    if has_mask(control, limit)? {
        select(control.deadline)?;
        return match text {
            "" => post_all("posted keys", keys::strokes(control.hwnd, NamedKey::Delete)),
            text => keys::type_text(control.hwnd, text, control.deadline),
        };
    }
    Ok(control.commit("EM_REPLACESEL", |deadline| {
        select(deadline)?;
        let undoable = 1;
        // SAFETY: the message takes a null-terminated string.
        unsafe { control.hwnd.send_marshalled(EM_REPLACESEL, undoable, units.as_ptr() as isize, deadline) }.map(drop)
    }))
}

/// A WinForms `MaskedTextBox` keeps a text of its own, which only keys change. It alone ignores a new limit.
fn has_mask(control: &Control, limit: usize) -> Result<bool> {
    let is_line = control.kind == Kind::Edit && !control.has_style(ES_MULTILINE);
    if !is_line || quirks::toolkit(&control.hwnd.class()).name != quirks::WINFORMS {
        return Ok(false);
    }
    control.ask(EM_SETLIMITTEXT, limit.saturating_sub(1), 0)?;
    let is_ignored = control.get(EM_GETLIMITTEXT).map(|now| now as u32 as usize == limit);
    control.ask(EM_SETLIMITTEXT, limit, 0)?;
    is_ignored
}

/// The selected characters of an edit, or of the one that a combo box or up-down has.
pub fn selection(control: &Control) -> Result<Range<usize>> {
    if let Some(field) = control.field()? {
        return selection(&field);
    }
    if !control.kind.is_edit() {
        return Err(error::unsupported("the selected text of this control"));
    }
    let positions = Positions::read(control)?;
    let (mut start, mut end) = (0u32, 0u32);
    // SAFETY: the message takes pointers to two 32-bit numbers.
    unsafe {
        control.hwnd.send_marshalled(EM_GETSEL, &raw mut start as usize, &raw mut end as isize, control.deadline)
    }?;
    Ok(positions.char_at(start as usize)..positions.char_at(end as usize))
}

/// Converts between the characters of a value and the control's own positions.
struct Positions {
    text: String,
    /// A rich edit since version 2 counts a line break as one, though its text has two.
    line_break: usize,
}

impl Positions {
    fn read(control: &Control) -> Result<Self> {
        refuse_password(control)?;
        let modern = control.kind == Kind::RichEdit && !control.hwnd.class().eq_ignore_ascii_case("richedit");
        Ok(Self {
            text: control.hwnd.text(limits::WHOLE_TEXT, control.deadline)?,
            line_break: if modern { 1 } else { 2 },
        })
    }

    fn widths(&self) -> impl Iterator<Item = usize> {
        let mut characters = self.text.chars().peekable();
        std::iter::from_fn(move || match characters.next()? {
            '\r' if characters.next_if_eq(&'\n').is_some() => Some(self.line_break),
            character => Some(character.len_utf16()),
        })
    }

    fn of_char(&self, index: usize) -> usize {
        self.widths().take(index).sum()
    }

    fn char_at(&self, position: usize) -> usize {
        let mut end = 0;
        let is_before = |width: &usize| {
            end += width;
            end <= position
        };
        self.widths().take_while(is_before).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_surrogates_and_line_breaks_as_the_control_does() {
        for (line_break, expected) in [(2, [0, 1, 3, 5, 6]), (1, [0, 1, 3, 4, 5])] {
            let positions = Positions { text: "a🥚\r\nb".into(), line_break };
            for (index, position) in expected.into_iter().enumerate() {
                assert_eq!((positions.of_char(index), positions.char_at(position)), (position, index));
            }
            assert_eq!(positions.char_at(END), 4);
        }
    }
}
