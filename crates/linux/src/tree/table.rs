//! Lists, tables and trees whose rows are made on demand. Cost follows the rows that are asked for.

use std::ops::Range;
use std::time::Duration;

use quiethand_model::{Element, ErrorKind, Hits, Items, Point, Rect, Role, States};

use super::Part;
use super::node::{self, Node, tidy};
use super::walk::SHORT_LIST;
use crate::atspi::State;
use crate::dbus::{Batch, Object, Peer};
use crate::error::{Fallible, fail, gone};
use crate::target::Frame;

const MOST_COLUMNS: i32 = 32;
const MOST_ROWS_IN_VIEW: usize = 400;
const SHEET_COLUMNS: i32 = 256;
/// Time kept for one more step of a search, and for reading what it found.
const SEARCH_RESERVE: Duration = Duration::from_millis(700);
const ROWS_A_SEARCH_STEP: i32 = 500;
/// Less than this between two rows' left edges is no indentation.
const INDENT: i32 = 6;

#[derive(Clone, Copy)]
pub struct Shape {
    pub rows: i32,
    pub columns: i32,
}

impl Shape {
    pub fn of(frame: &Frame, table: &Object) -> Fallible<Self> {
        let counts = frame.ask_all([table.row_count(), table.column_count()])?;
        let [rows, columns] = [counts[0], counts[1]].map(|count| count.unwrap_or(0).max(0));
        Ok(Self { rows, columns })
    }

    pub fn is_sheet(self) -> bool {
        self.columns >= SHEET_COLUMNS
    }

    fn read_columns(self) -> Range<i32> {
        0..self.columns.min(MOST_COLUMNS)
    }
}

/// The innermost objects of a cell, with their text. GTK gives a cell one for each renderer.
type Leaves = Vec<(Object, String)>;

/// A row's cells and what they hold.
pub struct Row {
    index: i32,
    pub cells: Vec<Object>,
    leaves: Vec<Leaves>,
}

impl Row {
    pub fn read_one(frame: &Frame, table: &Object, index: i32) -> Fallible<Self> {
        let shape = Shape::of(frame, table)?;
        Self::read(frame, table, shape, index..index.saturating_add(1))?.pop().ok_or_else(gone)
    }

    fn read(frame: &Frame, table: &Object, shape: Shape, rows: Range<i32>) -> Fallible<Vec<Self>> {
        let rows = rows.start.max(0)..rows.end.min(shape.rows);
        let places = rows.clone().flat_map(|row| shape.read_columns().map(move |column| (row, column)));
        let cells = frame.ask_all(places.map(|(row, column)| table.cell(row, column)))?;
        let mut leaves = leaves_of(frame, cells.iter().flatten().cloned().collect())?.into_iter();
        let rows = rows.zip(cells.chunks(shape.read_columns().len().max(1))).map(|(index, cells)| {
            let cells: Vec<_> = cells.iter().flatten().cloned().collect();
            Self { index, leaves: leaves.by_ref().take(cells.len()).collect(), cells }
        });
        Ok(rows.filter(|row| !row.cells.is_empty()).collect())
    }

    /// From the first cell that has any.
    fn texts(&self) -> Vec<String> {
        let join = |leaves: &Leaves| {
            let texts: Vec<_> = leaves.iter().map(|(_, text)| text.as_str()).filter(|text| !text.is_empty()).collect();
            texts.join(" ")
        };
        self.leaves.iter().map(join).skip_while(String::is_empty).collect()
    }

    /// The parts without text, of which one may be a check box.
    pub fn blanks(&self) -> impl Iterator<Item = &Object> {
        self.leaves.iter().flatten().filter(|(_, text)| text.is_empty()).map(|(leaf, _)| leaf)
    }
}

fn leaves_of(frame: &Frame, cells: Vec<Object>) -> Fallible<Vec<Leaves>> {
    let names = frame.ask_all(cells.iter().map(Object::name))?;
    let names: Vec<_> = names.iter().map(|name| tidy(name.as_deref().unwrap_or_default())).collect();
    let mut batch = Batch::default();
    let inner: Vec<_> =
        cells.iter().zip(&names).map(|(cell, name)| batch.add_if(name.is_empty(), || cell.children())).collect();
    let replies = frame.run(batch)?;
    let inner: Vec<_> = inner.iter().map(|ticket| replies.get(ticket).unwrap_or_default()).collect();
    let mut inner_names = frame.ask_all(inner.iter().flatten().map(Object::name))?.into_iter();
    let leaves = cells.into_iter().zip(names).zip(inner).map(|(itself, inner)| match inner.is_empty() {
        true => vec![itself],
        false => inner.into_iter().zip(inner_names.by_ref().map(|name| tidy(&name.unwrap_or_default()))).collect(),
    });
    Ok(leaves.collect())
}

/// For each row, the check box in it.
pub fn check_boxes(frame: &Frame, rows: &[Row]) -> Fallible<Vec<Option<Object>>> {
    let mut actions = frame.ask_all(rows.iter().flat_map(Row::blanks).map(|blank| blank.action_name(0)))?.into_iter();
    let find = |row: &Row| {
        let offers: Vec<_> = row.blanks().zip(actions.by_ref()).collect();
        offers.into_iter().find(|(_, action)| action.as_deref() == Some("toggle")).map(|(blank, _)| blank.clone())
    };
    Ok(rows.iter().map(find).collect())
}

fn describe(frame: &Frame, table: &Node, shape: Shape, rows: &[Row]) -> Fallible<Vec<Element>> {
    let firsts = node::read(frame, rows.iter().map(|row| row.cells[0].clone()).collect())?;
    let boxes = check_boxes(frame, rows)?;
    let mut box_states = frame.ask_all(boxes.iter().flatten().map(Object::state))?.into_iter();
    let role = match table.role() {
        Role::Tree => Role::TreeItem,
        _ if shape.columns == 1 => Role::ListItem,
        _ => Role::Row,
    };
    let elements = rows.iter().zip(firsts).zip(boxes).filter_map(|((row, first), check_box)| {
        let box_state = check_box.and_then(|_| box_states.next().flatten());
        let first = first?;
        let view = table.element.bounds.filter(|_| first.has(State::SHOWING));
        let bounds = first.element.bounds;
        let mut texts = row.texts().into_iter();
        let key = Part::Row(row.index).of(&table.object);
        let mut element = Element { key, role, name: texts.next().unwrap_or_default(), ..first.element };
        element.value = Some(tidy(&texts.collect::<Vec<_>>().join(" | "))).filter(|value| !value.is_empty());
        element
            .states
            .set(States::OFFSCREEN, bounds.zip(view).and_then(|(row, view)| row.intersection(view)).is_none());
        element.bounds = bounds.map(|cell| Rect {
            width: view.map_or(cell.width, |view| view.right().saturating_sub(cell.x).max(cell.width)),
            ..cell
        });
        if let Some(state) = box_state {
            element.states |= States::CHECKABLE;
            element.states.set(States::CHECKED, state.contains(State::CHECKED));
        }
        Some(element)
    });
    Ok(elements.collect())
}

pub fn row(frame: &Frame, table: &Node, index: i32) -> Fallible<Element> {
    let shape = Shape::of(frame, &table.object)?;
    let rows = Row::read(frame, &table.object, shape, index..index.saturating_add(1))?;
    describe(frame, table, shape, &rows)?.pop().ok_or_else(gone)
}

/// The column headers, then the rows. Also completes the table's own element.
pub fn rows_in_view(frame: &Frame, table: &mut Node, shape: Shape) -> Fallible<Vec<Element>> {
    let is_short = shape.rows as usize <= SHORT_LIST;
    let mut first = if is_short { 0 } else { top_row(frame, table)? };
    let (mut next, mut step) = (first, if is_short { shape.rows } else { 12 });
    let mut rows = Vec::new();
    while next < shape.rows && rows.len() < MOST_ROWS_IN_VIEW {
        let end = next.saturating_add(step);
        rows.extend(describe(frame, table, shape, &Row::read(frame, &table.object, shape, next..end)?)?);
        (next, step) = (end, step * 2);
        if rows.last().is_none_or(|last| last.is(States::OFFSCREEN)) {
            break;
        }
    }
    let above = rows.iter().take_while(|row| row.is(States::OFFSCREEN)).count();
    table.element.scroll.get_or_insert((0, i64::from(first) + above as i64));
    if !is_short {
        first += above as i32;
        rows.retain(|row| !row.is(States::OFFSCREEN));
        table.element.items = Some(Items { first: first as u64, shown: rows.len() as u64, total: shape.rows as u64 });
    }
    match table.role() {
        Role::Tree => nest_by_indentation(&mut rows),
        _ if shape.columns == 1 => table.element.role = Role::List,
        _ => {}
    }
    let headers = headers(frame, &table.object, shape)?.into_iter().map(|header| header.element);
    Ok(headers.filter(|header| !header.name.is_empty()).chain(rows).collect())
}

/// They are the first children, after a corner at most. `GetColumnHeader` would make Qt leak a new
/// object on every call.
pub fn headers(frame: &Frame, table: &Object, shape: Shape) -> Fallible<Vec<Node>> {
    let count = frame.ask(table.child_count())?.unwrap_or(0).min(shape.read_columns().end + 1);
    let children = frame.ask_all((0..count).map(|index| table.child(index)))?;
    let nodes = node::read(frame, children.into_iter().flatten().collect())?.into_iter().flatten();
    Ok(nodes.filter(|node| node.role() == Role::Header && node.has(State::SHOWING) && node.has_size()).collect())
}

/// The first row in view or one just above it, found by asking what lies near the top.
pub fn top_row(frame: &Frame, table: &Node) -> Fallible<i32> {
    let Some(view) = table.element.bounds else { return Ok(0) };
    let offsets = [3, 16, 30, 44, 60].into_iter().flat_map(|down| [(10, down), (view.width / 2, down)]);
    let points = offsets
        .map(|(x, y)| view.moved_by(x, (f64::from(y) * frame.scale) as i32))
        .map(|at| Point { x: at.x, y: at.y });
    let hits =
        frame.ask_all(points.map(|point| table.object.at_point(frame.to_application(point), frame.coordinates)))?;
    let mut hits: Vec<_> = hits.into_iter().flatten().filter(|hit| *hit != table.object).collect();
    hits.dedup();
    let indexes = frame.ask_all(hits.iter().map(Object::index_in_parent))?.into_iter().flatten();
    let rows = frame.ask_all(indexes.filter(|&index| index >= 0).map(|index| table.object.row_at_index(index)))?;
    Ok(rows.into_iter().flatten().filter(|&row| row >= 0).min().map_or(0, |row| (row - 1).max(0)))
}

/// Neither GTK nor Qt gives a row's level, but both show it.
fn nest_by_indentation(rows: &mut [Element]) {
    let mut edges: Vec<i32> = Vec::new();
    for row in rows {
        if let Some(bounds) = row.bounds {
            edges.retain(|&edge| edge.saturating_add(INDENT) <= bounds.x);
            row.depth = edges.len() as u16;
            edges.push(bounds.x);
        }
    }
}

pub fn search(frame: &Frame, table: &Node, shape: Shape, mut hits: Hits) -> Fallible<Vec<Element>> {
    let mut seen = Vec::new();
    for start in (0..shape.rows).step_by(ROWS_A_SEARCH_STEP as usize) {
        for row in Row::read(frame, &table.object, shape, start..start.saturating_add(ROWS_A_SEARCH_STEP))? {
            hits.consider_row(seen.len() as u64, &row.texts());
            seen.push(Some(row));
        }
        let is_late = frame.target.deadline.remaining() < SEARCH_RESERVE;
        if hits.are_final() || (is_late && hits.answer_the_question()) {
            break;
        } else if is_late {
            return fail(
                ErrorKind::System,
                "the list is too long to search in time; scroll near the row, or filter it",
            );
        }
    }
    let best: Vec<_> = hits.best().into_iter().filter_map(|position| seen[position as usize].take()).collect();
    describe(frame, table, shape, &best)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indentation_gives_the_level() {
        let mut rows =
            [20, 40, 60, 41, 20].map(|x| Element { bounds: Some(Rect { x, ..Rect::default() }), ..Element::default() });
        nest_by_indentation(&mut rows);
        assert_eq!(rows.map(|row| row.depth), [0, 1, 2, 1, 0]);
    }
}
