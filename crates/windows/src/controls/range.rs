//! Controls that hold a number: trackbars, up-downs, scroll bars, date pickers and progress bars.

use std::ops::RangeInclusive;

use quiethand_model::{Action, Element, ErrorKind, Result, Role, States, limits};
use windows::Win32::UI::Controls::*;
use windows::Win32::UI::WindowsAndMessaging::*;

use super::{Control, Family, Route};
use crate::error;
use crate::handle::{Posted, pack, post_all};

/// Missing from the bindings: `WM_USER`.
const TBM_GETPOS: u32 = WM_USER;

fn describe(element: &mut Element, role: Role, value: i32) {
    element.role = role;
    element.value = Some(value.to_string());
}

fn parse(text: &str, range: RangeInclusive<i32>) -> Result<i32> {
    let (low, high) = (*range.start().min(range.end()), *range.start().max(range.end()));
    let number = text.trim().parse::<f64>().ok().filter(|number| number.fract() == 0.0);
    let number = number.filter(|number| (f64::from(low)..=f64::from(high)).contains(number));
    number.map(|number| number as i32).ok_or_else(|| {
        ErrorKind::Denied.because(format!("the control takes a whole number from {low} to {high}, not {text:?}"))
    })
}

/// What the parent hears when the user lets go of the thumb at `position`.
fn dragged_to(control: &Control, vertical: bool, position: i32) -> [Posted; 3] {
    let message = if vertical { WM_VSCROLL } else { WM_HSCROLL };
    [(SB_THUMBTRACK, position), (SB_THUMBPOSITION, position), (SB_ENDSCROLL, 0)]
        .map(|(code, position)| control.to_parent(message, pack(code.0, position)))
}

pub struct Trackbar;

impl Family for Trackbar {
    fn describe(&self, control: &Control, element: &mut Element) -> Result<()> {
        describe(element, Role::Slider, control.get(TBM_GETPOS)?);
        Ok(())
    }

    fn act(&self, control: &Control, action: &Action) -> Route {
        let Action::SetValue(text) = action else { return Ok(None) };
        if control.has_style(TBS_NOTIFYBEFOREMOVE) {
            return Err(error::unsupported("setting a slider that asks its application before each move; use keys"));
        }
        let position = parse(text, control.get(TBM_GETRANGEMIN)?..=control.get(TBM_GETRANGEMAX)?)?;
        let set = control.hwnd.message(TBM_SETPOS, 1, position as isize);
        post_all("TBM_SETPOS", [set].into_iter().chain(dragged_to(control, control.has_style(TBS_VERT), position)))
            .map(Some)
    }
}

pub struct UpDown;

impl Family for UpDown {
    fn describe(&self, control: &Control, element: &mut Element) -> Result<()> {
        describe(element, Role::Spinner, control.get(UDM_GETPOS32)?);
        Ok(())
    }

    fn act(&self, control: &Control, action: &Action) -> Route {
        let Action::SetValue(text) = action else { return Ok(None) };
        // Without this style the number is the application's business, and is typed into the edit.
        // With no edit, only `UDN_DELTAPOS` would tell it, which cannot be sent from another process.
        if !control.has_style(UDS_SETBUDDYINT) || control.field()?.is_none() {
            return Ok(None);
        }
        let position = parse(text, control.ask_for_range(UDM_GETRANGE32)?)?;
        // The control rewrites its buddy edit, which notifies in turn.
        let set = control.hwnd.message(UDM_SETPOS32, 0, position as isize);
        let [_, moved, released] = dragged_to(control, !control.has_style(UDS_HORZ), position);
        post_all("UDM_SETPOS32", [set, moved, released]).map(Some)
    }
}

/// It cannot be set: applications take the position of a drag from the control, where no message can put it.
pub struct ScrollBar;

impl Family for ScrollBar {
    fn describe(&self, control: &Control, element: &mut Element) -> Result<()> {
        // The grip in a window's corner is of this class too.
        if !control.has_style(SBS_SIZEBOX) && !control.has_style(SBS_SIZEGRIP) {
            describe(element, Role::ScrollBar, control.get(SBM_GETPOS)?);
        }
        Ok(())
    }
}

/// Setting it by message would not notify, so it takes only keys.
pub struct DatePicker;

impl Family for DatePicker {
    fn describe(&self, control: &Control, element: &mut Element) -> Result<()> {
        element.role = Role::Spinner;
        element.set_value(&control.hwnd.text(limits::TREE_TEXT, control.deadline)?, limits::TREE_TEXT);
        Ok(())
    }
}

pub struct ProgressBar;

impl Family for ProgressBar {
    fn describe(&self, control: &Control, element: &mut Element) -> Result<()> {
        describe(element, Role::ProgressBar, control.get(PBM_GETPOS)?);
        element.states |= States::READ_ONLY;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_numbers_in_range_are_set() {
        assert_eq!(parse(" 40.0 ", 0..=100), Ok(40));
        assert_eq!(parse("-5", RangeInclusive::new(10, -10)), Ok(-5));
        for text in ["101", "1.5", "NaN", "inf", "", "ten"] {
            assert!(parse(text, 0..=100).unwrap_err().message.contains("from 0 to 100"), "{text}");
        }
    }
}
