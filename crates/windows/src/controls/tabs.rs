//! Tab controls.

use quiethand_model::{Action, Element, Result, Role, States};
use windows::Win32::UI::Controls::*;

use super::{Control, Family, Route};
use crate::handle::{Field, post_all};
use crate::{caption, focus, pointer};

pub struct Tabs;

/// TCITEMW.
const ITEM: [Field; 5] = [Field::Int(TCIF_TEXT.0), Field::Int(0), Field::Int(0), Field::Text, Field::Capacity];

impl Family for Tabs {
    fn describe(&self, _control: &Control, element: &mut Element) -> Result<()> {
        element.role = Role::TabList;
        Ok(())
    }

    fn count(&self, control: &Control) -> Result<u64> {
        Ok(control.number(TCM_GETITEMCOUNT)?.unwrap_or(0))
    }

    fn parts(&self, control: &Control, ids: &[u64]) -> Result<Vec<Element>> {
        let current = control.number(TCM_GETCURSEL)?;
        let mut parts =
            control.place_parts(Role::Tab, ids, control.rects(TCM_GETITEMRECT, ids, |tab| (tab as usize, 0))?);
        let items = control.exchange(TCM_GETITEMW, ids, |tab| (tab as usize, ITEM))?;
        for ((part, &tab), item) in parts.iter_mut().zip(ids).zip(items) {
            caption::apply(part, &item.text);
            part.states.set(States::SELECTED, current == Some(tab));
        }
        Ok(parts)
    }

    fn act_on_part(&self, control: &Control, id: u64, action: &Action) -> Route {
        if !matches!(action, Action::Select | Action::Click) {
            return Ok(None);
        }
        // Tabs that look like buttons would only take the focus.
        if control.has_style(TCS_BUTTONS) {
            return pointer::on_part(control, id, &Action::Click).map(Some);
        }
        focus::prepare(control.hwnd, control.deadline)?;
        // Unlike TCM_SETCURSEL, it notifies.
        post_all("TCM_SETCURFOCUS", [control.hwnd.message(TCM_SETCURFOCUS, id as usize, 0)]).map(Some)
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;
    use crate::handle::Layout;

    #[test]
    fn the_item_has_the_offsets_of_both_word_sizes() {
        assert_eq!(Layout(4).offsets(&ITEM), [0, 4, 8, 12, 16]);
        assert_eq!(Layout(8).offsets(&ITEM)[3..], [offset_of!(TCITEMW, pszText), offset_of!(TCITEMW, cchTextMax)]);
    }
}
