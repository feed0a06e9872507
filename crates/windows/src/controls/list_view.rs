//! List views, virtual ones included. A change of state by message notifies the parent.

use std::ops::Range;

use quiethand_model::{Action, Element, Rect, Result, Role, States};
use windows::Win32::UI::Controls::*;

use super::search::{self, Rows};
use super::{Control, Family, Route, stacked};
use crate::handle::{Argument, Field, Hwnd, Reply, post_all};
use crate::{error, sent};

/// Up to this many icons are all listed, since they may lie in any order.
const FEW_ICONS: u64 = 300;
const UNCHECKED: u32 = 1 << 12;
const CHECKED: u32 = 2 << 12;
const ALL_ROWS: usize = usize::MAX;
const STATE: usize = 3;

pub struct ListView;

/// LVITEMW.
fn item(row: u64, column: u32, state: u32, state_mask: u32) -> [Field; 7] {
    use Field::*;
    [Int(LVIF_TEXT.0 | LVIF_STATE.0), Int(row as u32), Int(column), Int(state), Int(state_mask), Text, Capacity]
}

fn cells(control: &Control, column: u32, rows: &[u64]) -> Result<Vec<Reply>> {
    // Virtual lists do not support `LVM_GETITEMTEXT`.
    control.exchange(LVM_GETITEMW, rows, |row| (0, item(row, column, 0, 0)))
}

fn view(control: &Control) -> Result<u32> {
    // Before version 6 the message gives 0, which is the icon view, and only the style tells.
    Ok(match control.setting(LVM_GETVIEW)? as u32 {
        LV_VIEW_ICON => control.style & LVS_TYPEMASK,
        view => view,
    })
}

fn has_groups(control: &Control) -> Result<bool> {
    Ok(control.setting(LVM_ISGROUPVIEWENABLED)? != 0)
}

fn has_check_boxes(control: &Control) -> Result<bool> {
    Ok(control.get(LVM_GETEXTENDEDLISTVIEWSTYLE)? as u32 & LVS_EX_CHECKBOXES != 0)
}

/// The labels, which take a click in every view and style.
fn rects(control: &Control, rows: &[u64]) -> Result<Vec<Rect>> {
    control.rects(LVM_GETITEMRECT, rows, |row| (row as usize, LVIR_SELECTBOUNDS.into()))
}

/// The first row whose rectangle is past a line, given that rows run downwards.
fn first_past(control: &Control, count: u64, is_past: impl Fn(Rect) -> bool) -> Result<u64> {
    let (mut low, mut high) = (0, count);
    while low < high {
        let middle = low.midpoint(high);
        if is_past(rects(control, &[middle])?[0]) { high = middle } else { low = middle + 1 }
    }
    Ok(low)
}

struct Grid<'a>(&'a Control<'a>);

impl Rows for Grid<'_> {
    fn count(&self) -> Result<u64> {
        ListView.count(self.0)
    }

    fn columns(&self) -> Result<u32> {
        let control = self.0;
        match Hwnd::from_bits(control.setting(LVM_GETHEADER)? as isize) {
            Some(header) if view(control)? == LV_VIEW_DETAILS => {
                Ok((header.send(HDM_GETITEMCOUNT, 0, 0, control.deadline)? as i32).max(1) as u32)
            }
            _ => Ok(1),
        }
    }

    fn texts(&self, column: u32, rows: &[u64]) -> Result<Vec<String>> {
        Ok(cells(self.0, column, rows)?.into_iter().map(|cell| cell.text).collect())
    }

    fn find_whole(&self, text: &str, after: Option<u64>) -> Result<Option<u64>> {
        let after = after.map_or(usize::MAX, |row| row as usize);
        // LVFINDINFOW.
        let fields = vec![Field::Int(LVFI_STRING.0), Field::Text];
        let found = self.0.ask_with(LVM_FINDITEMW, Argument { wparam: after, fields, text: text.to_owned() })?;
        Ok((found as i32).try_into().ok())
    }
}

impl Family for ListView {
    fn describe(&self, control: &Control, element: &mut Element) -> Result<()> {
        element.role = if Grid(control).columns()? > 1 { Role::Table } else { Role::List };
        control.note_view(element)
    }

    fn count(&self, control: &Control) -> Result<u64> {
        Ok(control.number(LVM_GETITEMCOUNT)?.unwrap_or(0))
    }

    fn in_view(&self, control: &Control, count: u64) -> Result<Range<u64>> {
        if matches!(view(control)?, LV_VIEW_DETAILS | LV_VIEW_LIST) && !has_groups(control)? {
            let first = control.number(LVM_GETTOPINDEX)?.unwrap_or(0);
            return Ok(first..count.min(first + control.number(LVM_GETCOUNTPERPAGE)?.unwrap_or(0).max(1)));
        }
        if count <= FEW_ICONS {
            return Ok(0..count);
        }
        let height = control.hwnd.client_space().own.height;
        Ok(first_past(control, count, |rect| rect.bottom() > 0)?..first_past(control, count, |rect| rect.y >= height)?)
    }

    fn parts(&self, control: &Control, ids: &[u64]) -> Result<Vec<Element>> {
        let (columns, checkable) = (Grid(control).columns()?, has_check_boxes(control)?);
        let role = if columns > 1 { Role::Row } else { Role::ListItem };
        let is_even = view(control)? == LV_VIEW_DETAILS && !has_groups(control)?;
        let mut parts = control.place_parts(role, ids, stacked(ids, is_even, |rows| rects(control, rows))?);
        let others = (1..columns).map(|column| cells(control, column, ids)).collect::<Result<Vec<_>>>()?;
        let firsts = control.exchange(LVM_GETITEMW, ids, |row| (0, item(row, 0, 0, u32::MAX)))?;
        for (index, (part, first)) in parts.iter_mut().zip(firsts).enumerate() {
            if first.result as i32 == 0 {
                return Err(error::changed_meanwhile());
            }
            let others = others.iter().map(|column| &column[index]);
            if columns > 1 {
                let texts: Vec<_> = others.clone().map(|cell| cell.text.as_str()).collect();
                part.set_value(&texts.join(" | "), control.text_limit);
            }
            if first.truncated || others.clone().any(|cell| cell.truncated) {
                part.states |= States::TRUNCATED;
            }
            let state = first.fields[STATE] as u32;
            part.name = first.text;
            part.states.set(States::SELECTED, state & LVIS_SELECTED.0 != 0);
            part.states.set(States::CHECKABLE, checkable);
            let image = if checkable { state & LVIS_STATEIMAGEMASK.0 } else { 0 };
            part.states.set(States::CHECKED, image == CHECKED);
            part.states.set(States::MIXED, image > CHECKED);
        }
        Ok(parts)
    }

    fn search(&self, control: &Control, text: &str, limit: usize) -> Result<Vec<Element>> {
        self.parts(control, &search::find(&Grid(control), text, limit)?)
    }

    fn act_on_part(&self, control: &Control, id: u64, action: &Action) -> Route {
        let row = id as usize;
        let reveal = control.hwnd.message(LVM_ENSUREVISIBLE, row, 0);
        let change =
            |wparam, state, mask| Argument { wparam, fields: item(id, 0, state, mask).into(), text: String::new() };
        let changes = match *action {
            Action::ScrollIntoView => return post_all("LVM_ENSUREVISIBLE", [reveal]).map(Some),
            Action::Select => {
                // A click moves the mark too, and many applications take it for the row.
                sent::note("LVM_SETITEMSTATE");
                control.ask(LVM_SETSELECTIONMARK, 0, row as isize)?;
                let current = LVIS_SELECTED.0 | LVIS_FOCUSED.0;
                vec![change(ALL_ROWS, 0, LVIS_SELECTED.0), change(row, current, current)]
            }
            // A virtual list keeps only the selection and the focus.
            Action::SetChecked(checked) if has_check_boxes(control)? && !control.has_style(LVS_OWNERDATA) => {
                vec![change(row, if checked { CHECKED } else { UNCHECKED }, LVIS_STATEIMAGEMASK.0)]
            }
            _ => return Ok(None),
        };
        let delivery = control.commit_records("LVM_SETITEMSTATE", LVM_SETITEMSTATE, &changes)?;
        post_all("LVM_ENSUREVISIBLE", [reveal]).ok();
        Ok(Some(delivery))
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;
    use crate::handle::Layout;

    #[test]
    fn the_item_has_the_offsets_of_both_word_sizes() {
        assert_eq!(Layout(4).offsets(&item(0, 0, 0, 0)), [0, 4, 8, 12, 16, 20, 24]);
        let native = [offset_of!(LVITEMW, stateMask), offset_of!(LVITEMW, pszText), offset_of!(LVITEMW, cchTextMax)];
        assert_eq!(Layout(8).offsets(&item(0, 0, 0, 0))[4..], native);
    }
}
