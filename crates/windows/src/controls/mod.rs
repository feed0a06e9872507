//! The standard controls, read and driven by their own messages. One file a family.

pub mod button;
mod combo_box;
mod control;
pub mod edit;
mod header;
mod kind;
mod label;
mod list_box;
mod list_view;
mod messages;
mod range;
pub mod search;
mod status_bar;
mod tabs;
mod toolbar;
mod tree_view;

use std::ops::Range;

pub use control::Control;
pub use kind::Kind;
use quiethand_model::{Action, Delivery, Element, Hits, Rect, Result};

/// `None` leaves the action to the keyboard and pointer routes.
type Route = Result<Option<Delivery>>;

/// A control's *parts* are its rows, options, tabs or buttons. They have no window of their own.
pub trait Family {
    /// Fills in the role and whatever else is particular to the family.
    fn describe(&self, control: &Control, element: &mut Element) -> Result<()>;

    fn count(&self, _control: &Control) -> Result<u64> {
        Ok(0)
    }

    fn in_view(&self, _control: &Control, count: u64) -> Result<Range<u64>> {
        Ok(0..count)
    }

    /// Leaves out those that are hidden.
    fn parts(&self, _control: &Control, _ids: &[u64]) -> Result<Vec<Element>> {
        Ok(Vec::new())
    }

    /// The parts that go into the tree.
    fn shown(&self, control: &Control) -> Result<Vec<Element>> {
        let ids: Vec<_> = control.shown_parts()?.take(MOST_SHOWN).collect();
        if ids.is_empty() { Ok(Vec::new()) } else { self.parts(control, &ids) }
    }

    fn has_part(&self, control: &Control, id: u64) -> Result<bool> {
        Ok(id < self.count(control)?)
    }

    fn search(&self, control: &Control, text: &str, limit: usize) -> Result<Vec<Element>> {
        let ids: Vec<_> = (0..self.count(control)?).take(MOST_SHOWN).collect();
        Ok(Hits::among(self.parts(control, &ids)?, text, limit, |part| vec![part.name.clone()]))
    }

    fn act(&self, _control: &Control, _action: &Action) -> Route {
        Ok(None)
    }

    fn act_on_part(&self, _control: &Control, _id: u64, _action: &Action) -> Route {
        Ok(None)
    }
}

/// The rectangles of rows. Where they are of one size and lie one below the other, only the first is asked for.
fn stacked(rows: &[u64], is_even: bool, ask: impl FnOnce(&[u64]) -> Result<Vec<Rect>>) -> Result<Vec<Rect>> {
    if !is_even || rows.is_empty() || !rows.windows(2).all(|pair| pair[0] + 1 == pair[1]) {
        return ask(rows);
    }
    let first = ask(&rows[..1])?[0];
    Ok((0..rows.len() as i32).map(|below| first.moved_by(0, below.saturating_mul(first.height))).collect())
}

/// More parts than fit any screen.
const MOST_SHOWN: usize = 2_000;
