//! Tree views. Their parts go by item handle, which stays with an item as the tree changes.

use quiethand_model::{Action, Delivery, Element, ErrorKind, Hits, Items, NamedKey, Result, Role, States, limits};
use windows::Win32::UI::Controls::*;
use windows::Win32::UI::WindowsAndMessaging::WS_VSCROLL;

use super::{Control, Family, MOST_SHOWN, Route};
use crate::handle::{Field, Reply, post_all};
use crate::{error, keys};

const CHECKED: u32 = 2 << 12;
const STATE: usize = 2;
const CHILDREN: usize = 8;

pub struct TreeView;

/// TVITEMW.
fn item(handle: u64) -> [Field; 9] {
    use Field::*;
    let mask = TVIF_HANDLE.0 | TVIF_TEXT.0 | TVIF_STATE.0 | TVIF_CHILDREN.0;
    [Int(mask), Pointer(handle), Int(0), Int(u32::MAX), Text, Capacity, Int(0), Int(0), Int(0)]
}

fn read(control: &Control, handles: &[u64]) -> Result<Vec<Reply>> {
    control.exchange(TVM_GETITEMW, handles, |handle| (0, item(handle)))
}

fn next(control: &Control, relation: u32, from: u64) -> Result<Option<u64>> {
    Ok(Some(control.ask(TVM_GETNEXTITEM, relation as usize, from as isize)? as u64).filter(|&handle| handle != 0))
}

/// `first` and those that follow by one relation.
fn chain(control: &Control, first: Option<u64>, relation: u32, limit: usize) -> Result<Vec<u64>> {
    let mut handles = Vec::from_iter(first);
    while let Some(&last) = handles.last()
        && handles.len() < limit
        && let Some(handle) = next(control, relation, last)?
    {
        handles.push(handle);
    }
    Ok(handles)
}

fn rows_in_view(control: &Control) -> Result<Vec<u64>> {
    let fitting = (control.setting(TVM_GETVISIBLECOUNT)?.max(0) as usize).clamp(1, MOST_SHOWN);
    chain(control, next(control, TVGN_FIRSTVISIBLE, 0)?, TVGN_NEXTVISIBLE, fitting)
}

/// A key acts on whatever is selected, and the application may have refused the selection.
fn press_on(control: &Control, id: u64, key: NamedKey) -> Result<Delivery> {
    if next(control, TVGN_CARET, 0)? != Some(id) {
        return Err(ErrorKind::Denied.because("the tree did not take the selection"));
    }
    post_all("tree keys", keys::strokes(control.hwnd, key))
}

impl Family for TreeView {
    fn describe(&self, control: &Control, element: &mut Element) -> Result<()> {
        element.role = Role::Tree;
        element.scroll = Some((0, next(control, TVGN_FIRSTVISIBLE, 0)?.unwrap_or(0) as i64));
        if control.has_style(WS_VSCROLL.0) {
            let shown = control.number(TVM_GETVISIBLECOUNT)?.unwrap_or(0);
            element.items =
                Some(Items { first: control.hwnd.scroll_position().max(0) as u64, shown, total: self.count(control)? });
        }
        Ok(())
    }

    fn count(&self, control: &Control) -> Result<u64> {
        // Past 32,767 it gives a negative 16-bit number.
        let count = control.get(TVM_GETCOUNT)?;
        Ok(u64::try_from(count).unwrap_or((count as u16).into()))
    }

    /// A handle is a pointer into the application, which must never be given one that it has freed.
    fn has_part(&self, control: &Control, id: u64) -> Result<bool> {
        if rows_in_view(control)?.contains(&id) {
            return Ok(true);
        }
        let mut pending = Vec::from_iter(next(control, TVGN_ROOT, 0)?);
        while let Some(handle) = pending.pop() {
            if handle == id {
                return Ok(true);
            }
            pending.extend(next(control, TVGN_CHILD, handle)?.into_iter().chain(next(control, TVGN_NEXT, handle)?));
        }
        Ok(false)
    }

    fn parts(&self, control: &Control, ids: &[u64]) -> Result<Vec<Element>> {
        let text_only = 1;
        let rects = control.rects(TVM_GETITEMRECT, ids, |handle| (text_only, handle))?;
        let mut parts = control.place_parts(Role::TreeItem, ids, rects);
        let has_check_boxes = control.has_style(TVS_CHECKBOXES);
        for (part, item) in parts.iter_mut().zip(read(control, ids)?) {
            if item.result as i32 == 0 {
                return Err(error::changed_meanwhile());
            }
            let (state, has_children) = (item.fields[STATE] as u32, item.fields[CHILDREN] != 0);
            let image = if has_check_boxes { state & TVIS_STATEIMAGEMASK.0 } else { 0 };
            part.states.set(States::TRUNCATED, item.truncated);
            part.name = item.text;
            part.states.set(States::SELECTED, state & TVIS_SELECTED.0 != 0);
            part.states.set(States::EXPANDABLE, has_children);
            part.states.set(States::EXPANDED, has_children && state & TVIS_EXPANDED.0 != 0);
            part.states.set(States::CHECKABLE, image != 0);
            part.states.set(States::CHECKED, image == CHECKED);
            // Partial, dimmed and exclusion boxes follow.
            part.states.set(States::MIXED, image > CHECKED);
        }
        Ok(parts)
    }

    /// The rows in view, after the items above them that contain the first.
    fn shown(&self, control: &Control) -> Result<Vec<Element>> {
        let rows = rows_in_view(control)?;
        let mut handles = chain(control, rows.first().copied(), TVGN_PARENT, limits::DEPTH.into())?;
        handles.reverse();
        handles.extend(rows.iter().skip(1));
        let mut parts = self.parts(control, &handles)?;
        let mut path = Vec::new();
        for (part, &handle) in parts.iter_mut().zip(&handles) {
            let parent = next(control, TVGN_PARENT, handle)?;
            path.truncate(path.iter().position(|&above| Some(above) == parent).map_or(0, |index| index + 1));
            part.depth = path.len() as u16;
            path.push(handle);
        }
        Ok(parts)
    }

    /// Level by level, also under collapsed items, as far as the application has filled them.
    fn search(&self, control: &Control, text: &str, limit: usize) -> Result<Vec<Element>> {
        let siblings = |first| chain(control, first, TVGN_NEXT, usize::MAX);
        let mut hits = Hits::new(text, limit);
        let mut handles = siblings(next(control, TVGN_ROOT, 0)?)?;
        let mut done = 0;
        while done < handles.len() && !hits.suffice() {
            let batch = handles[done..handles.len().min(done + MOST_SHOWN)].to_vec();
            for (handle, item) in batch.iter().zip(read(control, &batch)?) {
                hits.consider([(done as u64, item.text)], true);
                if item.fields[CHILDREN] != 0 {
                    handles.extend(siblings(next(control, TVGN_CHILD, *handle)?)?);
                }
                done += 1;
            }
        }
        self.parts(control, &hits.best().into_iter().map(|index| handles[index as usize]).collect::<Vec<_>>())
    }

    fn act_on_part(&self, control: &Control, id: u64, action: &Action) -> Route {
        let to_item = |message, wparam: u32| control.hwnd.message(message, wparam as usize, id as isize);
        let select = to_item(TVM_SELECTITEM, TVGN_CARET);
        let expanded_before = || Result::Ok(read(control, &[id])?[0].fields[STATE] as u32 & TVIS_EXPANDEDONCE.0 != 0);
        let select_and_press = |key| {
            // Selecting would expand it already, and the key then move on to a child.
            let quietly = if control.has_style(TVS_SINGLEEXPAND) { TVSI_NOSINGLEEXPAND } else { 0 };
            post_all("TVM_SELECTITEM", [to_item(TVM_SELECTITEM, TVGN_CARET | quietly)])?;
            // Before version 6 the control does not know that flag.
            if quietly != 0 && next(control, TVGN_CARET, 0)? != Some(id) {
                post_all("TVM_SELECTITEM", [select])?;
            }
            press_on(control, id, key)
        };
        match *action {
            Action::Select => post_all("TVM_SELECTITEM", [select]),
            Action::ScrollIntoView => post_all("TVM_ENSUREVISIBLE", [to_item(TVM_ENSUREVISIBLE, 0)]),
            // The message notifies the application only the first time.
            Action::SetExpanded(true) if !expanded_before()? => {
                post_all("TVM_EXPAND", [to_item(TVM_EXPAND, TVE_EXPAND.0)])
            }
            Action::SetExpanded(true) => select_and_press(NamedKey::Right),
            Action::SetExpanded(false) => select_and_press(NamedKey::Left),
            Action::SetChecked(_) if control.part(id)?.is(States::MIXED) => Err(error::mixed()),
            Action::SetChecked(_) if control.has_style(TVS_CHECKBOXES) => select_and_press(NamedKey::Space),
            _ => return Ok(None),
        }
        .map(Some)
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;
    use crate::handle::Layout;

    #[test]
    fn the_item_has_the_offsets_of_both_word_sizes() {
        assert_eq!(Layout(4).offsets(&item(0)), [0, 4, 8, 12, 16, 20, 24, 28, 32]);
        let wide = Layout(8).offsets(&item(0));
        let native = [offset_of!(TVITEMW, state), offset_of!(TVITEMW, pszText), offset_of!(TVITEMW, cChildren)];
        assert_eq!([wide[STATE], wide[4], wide[CHILDREN]], native);
    }
}
