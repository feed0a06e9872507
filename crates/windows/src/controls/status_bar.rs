//! Status bars.

use quiethand_model::{Element, Result, Role, States};
use windows::Win32::UI::Controls::{SB_GETPARTS, SB_GETRECT, SB_GETTEXTW, SB_ISSIMPLE};

use super::{Control, Family};

pub struct StatusBar;

impl Family for StatusBar {
    fn describe(&self, _control: &Control, element: &mut Element) -> Result<()> {
        element.role = Role::StatusBar;
        Ok(())
    }

    fn count(&self, control: &Control) -> Result<u64> {
        if control.get(SB_ISSIMPLE)? != 0 { Ok(1) } else { Ok(control.number(SB_GETPARTS)?.unwrap_or(0)) }
    }

    fn parts(&self, control: &Control, ids: &[u64]) -> Result<Vec<Element>> {
        let parts = control.place_parts(Role::Text, ids, control.rects(SB_GETRECT, ids, |part| (part as usize, 0))?);
        let texts = control.exchange(SB_GETTEXTW, ids, |part| (part as usize, []))?;
        let named = parts.into_iter().zip(texts).map(|(mut part, reply)| {
            part.states.set(States::TRUNCATED, reply.truncated);
            // Leading tabs only align the text.
            Element { name: reply.text.trim().to_owned(), ..part }
        });
        Ok(named.collect())
    }
}
