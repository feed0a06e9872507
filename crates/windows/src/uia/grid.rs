//! The rows in view of a grid that publishes all of its rows, however many there are.

use quiethand_model::{Deadline, ErrorKind, Items, Rect, Result};
use windows::Win32::UI::Accessibility::{UIA_ControlTypePropertyId, UIA_DataGridControlTypeId, UIA_TableControlTypeId};
use windows::Win32::UI::WindowsAndMessaging::{GetScrollInfo, SB_CTL, SBS_VERT, SCROLLINFO, SIF_ALL};

use super::client::{Grid, Node, Reach};
use super::facts::Facts;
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
    ![quirks::WPF, quirks::XAML].contains(&facts.framework.as_str())
}

pub fn is_long(facts: &Facts) -> bool {
    gives_cells(facts) && facts.grid.is_some_and(|(rows, columns)| u64::from(rows) * u64::from(columns) > FEW_CELLS)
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
    let (mut nodes, mut shown) = (Vec::new(), 0);
    for row in (first..rows).take(MOST_ROWS as usize) {
        if deadline.has_passed() {
            return Err(error::not_responding());
        }
        let cell = grid.cell(row, lead)?;
        if !cell.facts().bounds.is_some_and(|cell| reaches(cell, view)) {
            break;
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

fn reaches(cell: Rect, view: Rect) -> bool {
    cell.y < view.bottom()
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
