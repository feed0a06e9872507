//! Toolbars. Their buttons take a posted click, which also toggles them and drops their menus.

use quiethand_model::{Action, Element, ErrorKind, Result, Role, States};
use windows::Win32::UI::Controls::*;

use super::{Control, Family, Route};
use crate::handle::{CAPACITY, Field, Hmenu, Hwnd, Reply};
use crate::{caption, error, pointer};

const COMMAND: usize = 2;
const STATE_AND_STYLE: usize = 4;

pub struct Toolbar;

/// TBBUTTONINFOW. Its state, style and width share one field here.
const BUTTON: [Field; 8] = {
    use Field::*;
    let mask = TBIF_BYINDEX.0 | TBIF_COMMAND.0 | TBIF_STATE.0 | TBIF_STYLE.0 | TBIF_TEXT.0;
    [Size, Int(mask), Int(0), Int(0), Int(0), Pointer(0), Text, Capacity]
};

/// TTTOOLINFOW up to `lParam`, the size that every version accepts.
fn tool(toolbar: Hwnd, command: u64) -> [Field; 11] {
    use Field::*;
    [
        Size,
        Int(0),
        Pointer(toolbar.bits() as u64),
        Pointer(command),
        Int(0),
        Int(0),
        Int(0),
        Int(0),
        Pointer(0),
        Text,
        Pointer(0),
    ]
}

/// A caption from the toolbar's pool of strings takes a message of its own. A button with only a picture is named by
/// its tooltip, or by the menu item with the same command.
fn borrowed_names(control: &Control, commands: &[u64]) -> Result<Vec<String>> {
    let caption = |&command: &u64| {
        // The message takes no size, but gives the length when it is given no buffer.
        let fits = (1..CAPACITY as i32).contains(&(control.ask(TB_GETBUTTONTEXTW, command as usize, 0)? as i32));
        let read = control.exchange(TB_GETBUTTONTEXTW, &[command][..fits.into()], |command| (command as usize, []))?;
        Ok(read.into_iter().map(|reply| reply.text).collect())
    };
    let mut names = commands.iter().map(caption).collect::<Result<Vec<String>>>()?;
    if names.iter().any(String::is_empty)
        && let Some(tooltip) = Hwnd::from_bits(control.ask(TB_GETTOOLTIPS, 0, 0)?)
    {
        let tips = control
            .exchange_with(tooltip, TTM_GETTEXTW, commands, |command| (CAPACITY, tool(control.hwnd, command)))?;
        names.iter_mut().zip(tips).filter(|(name, _)| name.is_empty()).for_each(|(name, tip)| *name = tip.text);
    }
    // Separators have no command.
    for (name, &command) in names.iter_mut().zip(commands).filter(|(name, command)| name.is_empty() && **command != 0) {
        let item = Hmenu::bar_of(control.window.into()).and_then(|bar| bar.item_for(command as u32));
        *name = item.map(|item| item.text).unwrap_or_default();
    }
    Ok(names)
}

impl Family for Toolbar {
    fn describe(&self, _control: &Control, element: &mut Element) -> Result<()> {
        element.role = Role::ToolBar;
        Ok(())
    }

    fn count(&self, control: &Control) -> Result<u64> {
        Ok(control.number(TB_BUTTONCOUNT)?.unwrap_or(0))
    }

    fn parts(&self, control: &Control, ids: &[u64]) -> Result<Vec<Element>> {
        let rects = control.rects(TB_GETITEMRECT, ids, |index| (index as usize, 0))?;
        let buttons = control.exchange(TB_GETBUTTONINFOW, ids, |index| (index as usize, BUTTON))?;
        let unnamed = buttons.iter().filter(|button| button.text.is_empty());
        let mut tips =
            borrowed_names(control, &unnamed.map(|button| button.fields[COMMAND]).collect::<Vec<_>>())?.into_iter();
        let describe = |(mut part, button): (Element, Reply)| {
            let text = if button.text.is_empty() { tips.next().unwrap_or_default() } else { button.text };
            let [state, style, ..] = button.fields[STATE_AND_STYLE].to_le_bytes().map(u32::from);
            caption::apply_with_shortcut(
                &mut part,
                &if style & BTNS_NOPREFIX == 0 { text } else { text.replace('&', "&&") },
            );
            part.automation_id = button.fields[COMMAND].to_string();
            part.states.set(States::CHECKABLE, style & BTNS_CHECK != 0 || state & TBSTATE_CHECKED != 0);
            part.states.set(States::CHECKED, state & TBSTATE_CHECKED != 0);
            part.states.set(States::MIXED, state & TBSTATE_INDETERMINATE != 0);
            if state & TBSTATE_ENABLED == 0 {
                part.states |= States::DISABLED;
            }
            (style & BTNS_SEP == 0 && state & TBSTATE_HIDDEN == 0).then_some(part)
        };
        Ok(control.place_parts(Role::Button, ids, rects).into_iter().zip(buttons).filter_map(describe).collect())
    }

    fn act_on_part(&self, control: &Control, id: u64, action: &Action) -> Route {
        let is_grouped = || {
            let button = control.exchange(TB_GETBUTTONINFOW, &[id], |index| (index as usize, BUTTON))?;
            Result::Ok(u32::from(button[0].fields[STATE_AND_STYLE].to_le_bytes()[1]) & BTNS_GROUP != 0)
        };
        match action {
            Action::SetChecked(_) if control.part(id)?.is(States::MIXED) => Err(error::mixed()),
            Action::SetChecked(false) if is_grouped()? => {
                Err(ErrorKind::Denied.because("this button is cleared by pressing another of its group"))
            }
            Action::SetChecked(_) if control.part(id)?.is(States::CHECKABLE) => {
                pointer::on_part(control, id, &Action::Click).map(Some)
            }
            _ => Ok(None),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;
    use crate::handle::Layout;

    #[test]
    fn the_structures_have_the_offsets_of_both_word_sizes() {
        assert_eq!(Layout(4).offsets(&BUTTON), [0, 4, 8, 12, 16, 20, 24, 28]);
        let wide = Layout(8).offsets(&BUTTON);
        assert_eq!(
            [wide[STATE_AND_STYLE], wide[6]],
            [offset_of!(TBBUTTONINFOW, fsState), offset_of!(TBBUTTONINFOW, pszText)]
        );
        assert_eq!(Layout(4).offsets(&tool(Hwnd(1), 0))[8..], [32, 36, 40]);
        assert_eq!(Layout(8).offsets(&tool(Hwnd(1), 0))[9], offset_of!(TTTOOLINFOW, lpszText));
    }
}
