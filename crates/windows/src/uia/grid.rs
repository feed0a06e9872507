//! The rows in view of a grid that publishes all of its rows, however many there are.

use quiethand_model::{Deadline, ErrorKind, Items, Rect, Result, Role};
use windows::Win32::UI::Accessibility::{
    UIA_ControlTypePropertyId, UIA_DataGridControlTypeId, UIA_NamePropertyId, UIA_TableControlTypeId,
    UIA_ValueValuePropertyId,
};
use windows::Win32::UI::WindowsAndMessaging::{GetScrollInfo, SB_CTL, SBS_VERT, SCROLLINFO, SIF_ALL};

use super::client::{Grid, Node, Reach};
use super::facts::Facts;
use super::tree::Branch;
use crate::controls::search::{self, Rows};
use crate::handle::Hwnd;
use crate::{error, quirks};

/// Up to this many, reading all cells at once is cheaper than looking for those in view.
const FEW_CELLS: u64 = 200;
/// More than fit any screen.
const MOST_ROWS: u32 = 200;
const MOST_COLUMNS: u32 = 50;
const MOST_HIDDEN_COLUMNS: u32 = 4;

/// WPF and XAML scroll to the cell that they are asked for, which a read must not do.
pub fn gives_cells(facts: &Facts) -> bool {
    !facts.is_wpf_or_xaml()
}

pub fn is_long(facts: &Facts) -> bool {
    facts.grid.is_some_and(|(rows, columns)| u64::from(rows) * u64::from(columns) > FEW_CELLS)
}

/// Of one that was read whole.
pub fn lacks_rows(grid: &Branch) -> bool {
    let is_data = |row: &&Branch| row.element.role == Role::Row && row.all().any(|it| it.facts.column.is_some());
    let shown = grid.children.iter().filter(is_data).count();
    shown > 0 && grid.facts.grid.is_some_and(|(rows, _)| shown < rows as usize)
}

/// A grid's cells, one by one. Qt publishes no others than those in view, and WinForms takes seconds to publish all.
pub struct Cells {
    grid: Grid,
    is_qt: bool,
    size: (u32, u32),
    deadline: Deadline,
}

impl Cells {
    pub fn of(node: &Node, facts: &Facts, deadline: Deadline) -> Result<Option<Self>> {
        let Some(size) = facts.grid else { return Ok(None) };
        Ok(Grid::of(node)?.map(|grid| Self { grid, is_qt: facts.framework == quirks::QT, size, deadline }))
    }

    /// The rows that have the text, or their first cells where the toolkit has no element for a row.
    pub fn rows_with(&self, grid: &Facts, text: &str, limit: usize) -> Result<Vec<Node>> {
        let mut hits = search::find(self, text, limit)?;
        // Reading a row out of view is slow.
        let names = self.texts(0, &hits)?;
        let whole =
            hits.iter().zip(names).filter(|(_, name)| !text.is_empty() && name.to_lowercase() == text.to_lowercase());
        hits = Some(whole.map(|(&row, _)| row).collect::<Vec<_>>()).filter(|whole| !whole.is_empty()).unwrap_or(hits);
        let mut rows = Vec::new();
        for row in hits {
            let cell = self.grid.unread(row as u32, 0)?.refreshed(Reach::Identity)?;
            let has_place = cell.facts().bounds.is_some();
            let element = cell.parent_with(Reach::Identity)?.filter(|parent| is_row(parent, grid)).unwrap_or(cell);
            // In Qt only a row that a filter hides has no place.
            if has_place || (!self.is_qt && self.is_unfiltered(grid, row as u32, &element)?) {
                rows.push(element);
            }
        }
        Ok(rows)
    }

    /// .NET Framework counts the rows that a filter hides, but no row's next sibling is one of them.
    fn is_unfiltered(&self, grid: &Facts, index: u32, row: &Node) -> Result<bool> {
        let Some(before) = index.checked_sub(1) else { return Ok(grid.hwnd.and_then(scrolled_share) > Some(0.0)) };
        let next = self
            .grid
            .unread(before, 0)?
            .parent_with(Reach::Identity)?
            .map(|it| it.next_sibling())
            .transpose()?
            .flatten();
        Ok(next.is_some_and(|next| next.facts().runtime_id == row.facts().runtime_id))
    }
}

impl Rows for Cells {
    const WAY_TO_A_FAR_ROW: &str = "scroll to the row, or filter the grid";

    fn count(&self) -> Result<u64> {
        Ok(self.size.0.into())
    }

    fn columns(&self) -> Result<u32> {
        Ok(self.size.1.min(MOST_COLUMNS))
    }

    fn texts(&self, column: u32, rows: &[u64]) -> Result<Vec<String>> {
        let property = if self.is_qt { UIA_NamePropertyId } else { UIA_ValueValuePropertyId };
        let name = |&row: &u64| match self.deadline.remaining() < super::MARGIN {
            true => Err(error::not_responding()),
            false => self.grid.text(row as u32, column, property).or_else(|error| match error.kind {
                ErrorKind::Gone | ErrorKind::Unsupported => Ok(String::new()),
                _ => Err(error),
            }),
        };
        rows.iter().map(name).collect()
    }

    fn find_whole(&self, _: &str, _: Option<u64>) -> Result<Option<u64>> {
        Ok(None)
    }
}

/// The rows, or their cells where the toolkit has no element for a row.
pub fn in_view(node: &Node, facts: &Facts, deadline: Deadline) -> Result<(Vec<Node>, Items)> {
    // Some grids count hidden columns, such as a row's id, and their cells have no place.
    for lead in 0..facts.grid.map_or(0, |(_, columns)| columns.min(MOST_HIDDEN_COLUMNS)) {
        match rows_in_view(node, facts, lead, deadline) {
            Ok((nodes, _)) if nodes.is_empty() => {}
            // A cell that cannot be had does not mean that the grid has gone.
            Err(error) if matches!(error.kind, ErrorKind::Gone | ErrorKind::Unsupported) => {}
            read => return read,
        }
    }
    let total = node.refreshed(Reach::Element)?.facts().grid.map_or(0, |(rows, _)| rows.into());
    Ok((Vec::new(), Items { first: 0, shown: 0, total }))
}

fn rows_in_view(node: &Node, facts: &Facts, lead: u32, deadline: Deadline) -> Result<(Vec<Node>, Items)> {
    let (grid, (rows, columns)) = Grid::of(node)?.zip(facts.grid).ok_or_else(error::gone)?;
    let view = facts.bounds.unwrap_or_default();
    let place = |row| grid.cell(row, lead).map(|cell| cell.facts().bounds);
    let percent = facts.scroll.map(|(_, down)| down).filter(|&down| down > 0.0);
    let first = match facts.hwnd.and_then(scrolled_share).or(percent.map(|percent| percent / 100.0)) {
        Some(share) => near(rows, (share * f64::from(rows)) as u32, |row| {
            Ok(place(row)?.is_some_and(|cell| cell.intersection(view).is_some()))
        })?,
        None => first_where(rows, |row| Ok(place(row)?.is_none_or(|cell| cell.bottom() > view.y + 2)))?,
    };
    let (mut nodes, mut shown, mut last) = (Vec::new(), 0, None);
    for row in (first..rows).take(MOST_ROWS as usize) {
        if deadline.has_passed() {
            return Err(error::not_responding());
        }
        let cell = grid.cell(row, lead)?;
        match cell.facts().bounds {
            Some(place) if place.y < view.bottom() => last = Some(place),
            // A row that a filter hides has no place, like those past the view's end.
            None if last.is_some_and(|last| leaves_room(last, view)) => continue,
            _ => break,
        }
        shown += 1;
        match cell.parent()?.filter(|parent| columns > 1 && is_row(parent, facts)) {
            Some(row) => nodes.push(row),
            None => {
                nodes.push(cell);
                let others = (lead + 1..columns.min(MOST_COLUMNS)).filter_map(|column| grid.cell(row, column).ok());
                nodes.extend(others.take_while(|cell| cell.facts().bounds.is_none_or(|cell| cell.x < view.right())));
            }
        }
    }
    Ok((nodes, Items { first: first.into(), shown, total: rows.into() }))
}

/// For another row, and a scroll bar below it.
fn leaves_room(cell: Rect, view: Rect) -> bool {
    cell.bottom() + 2 * cell.height <= view.bottom()
}

fn is_row(parent: &Node, grid: &Facts) -> bool {
    let kind = parent.cached(UIA_ControlTypePropertyId).int();
    ![grid.control_type.0, UIA_TableControlTypeId.0, UIA_DataGridControlTypeId.0].contains(&kind)
}

/// WinForms gives no place for a row that is out of view, but its grid has a real scroll bar.
fn scrolled_share(grid: Hwnd) -> Option<f64> {
    let is_bar =
        |child: &Hwnd| child.class().to_ascii_lowercase().contains("scrollbar") && child.has_style(SBS_VERT as u32);
    let bar = grid.children().find(is_bar)?;
    let mut info = SCROLLINFO { cbSize: size_of::<SCROLLINFO>() as u32, fMask: SIF_ALL, ..Default::default() };
    // SAFETY: `info` gives its size.
    unsafe { GetScrollInfo(bar.raw(), SB_CTL, &mut info) }.ok()?;
    Some(f64::from(info.nPos) / f64::from(info.nMax.max(1)))
}

/// The first row that passes a test which all later rows pass too.
fn first_where(rows: u32, passes: impl Fn(u32) -> Result<bool>) -> Result<u32> {
    // A list is at its top more often than anywhere else.
    let (mut low, mut high) = (0, if passes(0)? { 0 } else { rows });
    while low < high {
        let middle = low.midpoint(high);
        if passes(middle)? { high = middle } else { low = middle + 1 }
    }
    Ok(low)
}

/// The first of the run of shown rows that is nearest to `guess`.
fn near(rows: u32, guess: u32, is_shown: impl Fn(u32) -> Result<bool>) -> Result<u32> {
    let around = (0..MOST_ROWS).flat_map(|step| [guess.saturating_add(step), guess.saturating_sub(step + 1)]);
    for mut row in around.filter(|&row| row < rows) {
        if is_shown(row)? {
            while row > 0 && guess.abs_diff(row) < MOST_ROWS && is_shown(row - 1)? {
                row -= 1;
            }
            return Ok(row);
        }
    }
    Ok(guess.min(rows))
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn the_first_row_in_view_of_a_million_takes_few_reads() {
        for top in [0, 1, 499_999, 999_999] {
            let reads = Cell::new(0);
            let found = first_where(1_000_000, |row| {
                reads.set(reads.get() + 1);
                Ok(row >= top)
            });
            assert_eq!(found, Ok(top));
            assert!(reads.get() <= 21);
        }
    }

    #[test]
    fn a_guess_on_either_side_finds_the_top_of_the_shown_rows() {
        for guess in [470, 500, 505, 530] {
            assert_eq!(near(1000, guess, |row| Ok((500..510).contains(&row))), Ok(500));
        }
    }
}
