//! Combo boxes, with the edit and the list inside them as one element.

use std::ops::Range;

use quiethand_model::{Action, Element, Rect, Result, Role, States};
use windows::Win32::UI::Controls::{CBEIF_TEXT, CBEM_GETITEMW, COMBOBOXINFO, GetComboBoxInfo};
use windows::Win32::UI::WindowsAndMessaging::*;

use super::list_box::Strings;
use super::search::{self, Rows};
use super::{Control, Family, Route};
use crate::handle::{Field, Hwnd, post_all};
use crate::{quirks, shield, worker};

/// What an open list shows by default.
const DROPPED_ROWS: u64 = 30;

pub struct ComboBox;

/// The `ComboBoxEx32` around it, which keeps the texts.
fn extension(control: &Control) -> Option<Hwnd> {
    control.hwnd.parent().filter(|parent| parent.class().to_ascii_lowercase().contains("comboboxex"))
}

/// COMBOBOXEXITEMW.
fn extended_item(row: u64) -> [Field; 4] {
    [Field::Int(CBEIF_TEXT.0), Field::Pointer(row), Field::Text, Field::Capacity]
}

struct Options<'a>(Strings<'a>);

fn options<'a>(control: &'a Control) -> Options<'a> {
    let owner_drawn = control.has_style(CBS_OWNERDRAWFIXED) || control.has_style(CBS_OWNERDRAWVARIABLE);
    let present = !owner_drawn || control.has_style(CBS_HASSTRINGS);
    Options(Strings {
        control,
        present,
        count: CB_GETCOUNT,
        length: CB_GETLBTEXTLEN,
        text: CB_GETLBTEXT,
        find: CB_FINDSTRINGEXACT,
    })
}

impl Options<'_> {
    /// Each with whether it was cut.
    fn read(&self, rows: &[u64]) -> Result<Vec<(String, bool)>> {
        let Some(extension) = extension(self.0.control) else {
            return Ok(self.0.texts(0, rows)?.into_iter().map(|text| (text, false)).collect());
        };
        let replies = self.0.control.exchange_with(extension, CBEM_GETITEMW, rows, |row| (0, extended_item(row)))?;
        Ok(replies.into_iter().map(|reply| (reply.text, reply.truncated)).collect())
    }
}

impl Rows for Options<'_> {
    fn count(&self) -> Result<u64> {
        self.0.count()
    }

    fn texts(&self, _column: u32, rows: &[u64]) -> Result<Vec<String>> {
        Ok(self.read(rows)?.into_iter().map(|(text, _)| text).collect())
    }

    fn find_whole(&self, text: &str, after: Option<u64>) -> Result<Option<u64>> {
        self.0.find_whole(text, after)
    }
}

/// Its list is always shown.
fn is_simple(control: &Control) -> bool {
    control.style as i32 & CBS_DROPDOWNLIST == CBS_SIMPLE
}

/// The window in which its list drops down.
fn list_of(control: &Control) -> Option<Hwnd> {
    let hwnd = control.hwnd;
    let ask = move || {
        let mut info = COMBOBOXINFO { cbSize: size_of::<COMBOBOXINFO>() as u32, ..Default::default() };
        // SAFETY: `info` gives its size.
        Ok(unsafe { GetComboBoxInfo(hwnd.raw(), &mut info) }.ok().and_then(|()| Hwnd::new(info.hwndList)))
    };
    worker::within(control.deadline, ask).ok()?.filter(|list| list.parent().is_none())
}

fn is_open(control: &Control) -> Result<bool> {
    Ok(control.setting(CB_GETDROPPEDSTATE)? != 0)
}

impl Family for ComboBox {
    fn describe(&self, control: &Control, element: &mut Element) -> Result<()> {
        element.role = Role::ComboBox;
        element.states |= States::EXPANDABLE;
        element.states.set(States::EXPANDED, is_open(control)?);
        if control.field()?.is_none() {
            let current = Vec::from_iter(control.number(CB_GETCURSEL)?);
            let (text, is_cut) = options(control).read(&current)?.pop().unwrap_or_default();
            element.set_value(&text, control.text_limit);
            element.states.set(States::TRUNCATED, is_cut || element.is(States::TRUNCATED));
        }
        control.note_view(element)
    }

    fn count(&self, control: &Control) -> Result<u64> {
        options(control).count()
    }

    fn in_view(&self, control: &Control, count: u64) -> Result<Range<u64>> {
        if !is_simple(control) && !is_open(control)? {
            return Ok(0..0);
        }
        let first = control.number(CB_GETTOPINDEX)?.unwrap_or(0);
        Ok(first..count.min(first + DROPPED_ROWS))
    }

    fn parts(&self, control: &Control, ids: &[u64]) -> Result<Vec<Element>> {
        let (current, shown) = (control.number(CB_GETCURSEL)?, control.shown_parts()?);
        let mut parts = control.place_parts(Role::ListItem, ids, vec![Rect::default(); ids.len()]);
        for ((part, row), (name, is_cut)) in parts.iter_mut().zip(ids).zip(options(control).read(ids)?) {
            part.name = name;
            part.states.set(States::TRUNCATED, is_cut);
            part.states.set(States::SELECTED, current == Some(*row));
            part.states.set(States::OFFSCREEN, !shown.contains(row));
        }
        Ok(parts)
    }

    fn search(&self, control: &Control, text: &str, limit: usize) -> Result<Vec<Element>> {
        self.parts(control, &search::find(&options(control), text, limit)?)
    }

    fn act(&self, control: &Control, action: &Action) -> Route {
        let open = match *action {
            Action::SetExpanded(open) => open,
            Action::Click => !is_open(control)?,
            _ => return Ok(None),
        };
        if let Some(list) = open.then(|| list_of(control)).flatten() {
            shield::expect_list(list);
        }
        post_all("CB_SHOWDROPDOWN", [control.hwnd.message(CB_SHOWDROPDOWN, open.into(), 0)]).map(Some)
    }

    fn act_on_part(&self, control: &Control, id: u64, action: &Action) -> Route {
        if !matches!(action, Action::Select | Action::Click) {
            return Ok(None);
        }
        let choose = extension(control).unwrap_or(control.hwnd).message(CB_SETCURSEL, id as usize, 0);
        let [accepted, changed, closed] =
            [CBN_SELENDOK, CBN_SELCHANGE, CBN_CLOSEUP].map(|code| control.notification(code));
        let mut messages = match (is_simple(control), is_open(control)?) {
            (true, _) => vec![choose, accepted, changed],
            // Closing sends `CBN_CLOSEUP`, on which applications take the choice, and may then cancel that.
            (_, true) => vec![choose, control.hwnd.message(CB_SHOWDROPDOWN, 0, 0), choose, accepted, changed],
            _ => vec![choose, accepted, changed, closed],
        };
        // WinForms raises `TextChanged` if the text still has to follow the choice, as after a person's.
        if quirks::toolkit(&control.hwnd.class()).name == quirks::WINFORMS && control.field()?.is_some() {
            messages.push(control.notification(CBN_EDITCHANGE));
        }
        post_all("CBN_SELCHANGE", messages).map(Some)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::handle::Layout;

    #[test]
    fn the_item_has_the_offsets_of_both_word_sizes() {
        assert_eq!(Layout(4).offsets(&extended_item(0)), [0, 4, 8, 12]);
        assert_eq!(Layout(8).offsets(&extended_item(0)), [0, 8, 16, 24]);
    }
}
