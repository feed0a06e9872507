//! List boxes. Selecting by message is silent, so the parent is told afterwards.

use std::ops::Range;

use quiethand_model::{Action, Element, ErrorKind, Rect, Result, Role, States};
use windows::Win32::Foundation::RECT;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::w;

use super::search::{self, Rows};
use super::{Control, Family, Route, stacked};
use crate::handle::{null_terminated, post_all, rect_from, until_null};
use crate::quirks;

pub struct ListBox;

/// The strings of a list box or a combo box, which differ only in their messages' numbers.
pub(super) struct Strings<'a> {
    pub control: &'a Control<'a>,
    /// An owner-drawn control may keep its application's pointers instead.
    pub present: bool,
    pub count: u32,
    pub length: u32,
    pub text: u32,
    pub find: u32,
}

impl Rows for Strings<'_> {
    fn count(&self) -> Result<u64> {
        Ok(self.control.number(self.count)?.unwrap_or(0))
    }

    fn texts(&self, _column: u32, rows: &[u64]) -> Result<Vec<String>> {
        /// The message takes no size, and the text may have grown since its length was given. Pages that stay
        /// untouched cost nothing.
        const SPARE: usize = 1 << 20;
        let (control, mut units) = (self.control, Vec::new());
        let read = |&row: &u64| {
            let length = if self.present { control.ask(self.length, row as usize, 0)? as i32 } else { 0 };
            let Ok(length @ 1..) = usize::try_from(length) else { return Ok(String::new()) };
            if units.len() < length + SPARE {
                units = vec![0u16; length + 2 * SPARE];
            }
            units[0] = 0;
            // SAFETY: the buffer holds far more than the length that the control has just given.
            unsafe {
                control.hwnd.send_marshalled(self.text, row as usize, units.as_mut_ptr() as isize, control.deadline)
            }?;
            Ok(until_null(&units))
        };
        rows.iter().map(read).collect()
    }

    fn find_whole(&self, text: &str, after: Option<u64>) -> Result<Option<u64>> {
        if !self.present {
            return Ok(None);
        }
        let (control, units) = (self.control, null_terminated(text));
        let after = after.map_or(usize::MAX, |row| row as usize);
        // SAFETY: the message takes a null-terminated string.
        let row = unsafe { control.hwnd.send_marshalled(self.find, after, units.as_ptr() as isize, control.deadline) }?;
        Ok((row as i32).try_into().ok())
    }
}

fn strings<'a>(control: &'a Control) -> Strings<'a> {
    let owner_drawn = control.has_style(LBS_OWNERDRAWFIXED) || control.has_style(LBS_OWNERDRAWVARIABLE);
    let present = !owner_drawn || control.has_style(LBS_HASSTRINGS);
    Strings { control, present, count: LB_GETCOUNT, length: LB_GETTEXTLEN, text: LB_GETTEXT, find: LB_FINDSTRINGEXACT }
}

fn rect(control: &Control, row: u64) -> Result<Rect> {
    let mut rect = RECT::default();
    // SAFETY: the message takes a pointer to a RECT.
    unsafe { control.hwnd.send_marshalled(LB_GETITEMRECT, row as usize, &raw mut rect as isize, control.deadline) }?;
    Ok(rect_from(rect))
}

/// The messages that read and set a row's box, if it is a WinForms `CheckedListBox`.
fn check_messages(control: &Control) -> Result<Option<[u32; 2]>> {
    if quirks::toolkit(&control.hwnd.class()).name != quirks::WINFORMS {
        return Ok(None);
    }
    // SAFETY: the names are constants.
    let [get, set] = [w!("LBC_GETCHECKSTATE"), w!("LBC_SETCHECKSTATE")].map(|it| unsafe { RegisterWindowMessageW(it) });
    // Any other list answers 0, also for a row that it does not have.
    Ok((control.ask(get, usize::MAX, 0)? as i32 == LB_ERR).then_some([get, set]))
}

impl Family for ListBox {
    fn describe(&self, control: &Control, element: &mut Element) -> Result<()> {
        element.role = Role::List;
        control.note_view(element)
    }

    fn count(&self, control: &Control) -> Result<u64> {
        strings(control).count()
    }

    fn in_view(&self, control: &Control, count: u64) -> Result<Range<u64>> {
        let first = control.number(LB_GETTOPINDEX)?.unwrap_or(0);
        let (row, client) = (rect(control, first)?, control.hwnd.client_space().own);
        let fitting = |room: i32, size: i32| (room.max(0) as u64).div_ceil(size.max(1) as u64);
        Ok(first..count.min(first + fitting(client.height, row.height) * fitting(client.width, row.width)))
    }

    fn parts(&self, control: &Control, ids: &[u64]) -> Result<Vec<Element>> {
        let is_even = !control.has_style(LBS_OWNERDRAWVARIABLE) && !control.has_style(LBS_MULTICOLUMN);
        let rects = stacked(ids, is_even, |rows| rows.iter().map(|&row| rect(control, row)).collect())?;
        let mut parts = control.place_parts(Role::ListItem, ids, rects);
        let takes_several = control.has_style(LBS_MULTIPLESEL) || control.has_style(LBS_EXTENDEDSEL);
        let current = if takes_several { None } else { control.number(LB_GETCURSEL)? };
        let boxes = check_messages(control)?;
        for ((part, &row), name) in parts.iter_mut().zip(ids).zip(strings(control).texts(0, ids)?) {
            part.name = name;
            let is_selected =
                if takes_several { control.ask(LB_GETSEL, row as usize, 0)? as i32 > 0 } else { current == Some(row) };
            part.states.set(States::SELECTED, is_selected);
            if let Some([get, _]) = boxes {
                part.states |= States::CHECKABLE;
                part.states.set(States::CHECKED, control.ask(get, row as usize, 0)? == 1);
            }
        }
        Ok(parts)
    }

    fn search(&self, control: &Control, text: &str, limit: usize) -> Result<Vec<Element>> {
        self.parts(control, &search::find(&strings(control), text, limit)?)
    }

    fn act_on_part(&self, control: &Control, id: u64, action: &Action) -> Route {
        let (hwnd, row) = (control.hwnd, id as usize);
        let adds = control.has_style(LBS_MULTIPLESEL);
        let mut messages = match action {
            Action::ScrollIntoView => {
                return post_all("LB_SETTOPINDEX", [hwnd.message(LB_SETTOPINDEX, row, 0)]).map(Some);
            }
            Action::SetChecked(checked) => {
                let set =
                    |[_, set]: [u32; 2]| post_all("LBC_SETCHECKSTATE", [hwnd.message(set, row, (*checked).into())]);
                return check_messages(control)?.map(set).transpose();
            }
            Action::Select if control.has_style(LBS_NOSEL) => {
                return Err(ErrorKind::Denied.because("the rows of this list cannot be selected"));
            }
            Action::Select if adds => vec![hwnd.message(LB_SETSEL, 1, row as isize)],
            Action::Select if control.has_style(LBS_EXTENDEDSEL) => {
                vec![hwnd.message(LB_SETSEL, 0, -1), hwnd.message(LB_SETSEL, 1, row as isize)]
            }
            Action::Select => vec![hwnd.message(LB_SETCURSEL, row, 0)],
            _ => return Ok(None),
        };
        messages.push(control.notification(LBN_SELCHANGE));
        post_all("LBN_SELCHANGE", messages).map(Some)
    }
}
