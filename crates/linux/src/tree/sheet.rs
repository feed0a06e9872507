//! Spreadsheets, which are never enumerated: the filled cells in view, and any cell by its address.

use quiethand_model::{Element, Hits, Items, Point, States, limits};

use super::Part;
use super::node::{self, Node};
use super::table::Shape;
use crate::dbus::Peer;
use crate::error::{Fallible, gone};
use crate::target::Frame;

/// With frozen rows or columns, the corners in view can be any distance apart.
const MOST_ROWS: i32 = 120;
const MOST_COLUMNS: i32 = 50;

/// A row and a column, from 0.
type Place = (i32, i32);

fn address((row, column): Place) -> String {
    let letters = std::iter::successors(Some(column), |column| (*column >= 26).then(|| column / 26 - 1));
    let mut letters: Vec<_> = letters.map(|column| char::from(b'A' + (column % 26) as u8)).collect();
    letters.reverse();
    format!("{}{}", String::from_iter(letters), row + 1)
}

fn parse_address(text: &str) -> Option<Place> {
    let text = text.trim().replace('$', "").to_ascii_uppercase();
    let (letters, digits) = text.split_at(text.find(|character: char| !character.is_ascii_uppercase())?);
    let row = digits.parse::<i32>().ok().filter(|&row| row > 0 && (1..=3).contains(&letters.len()))?;
    Some((row - 1, letters.bytes().fold(0, |column, letter| column * 26 + i32::from(letter - b'A' + 1)) - 1))
}

fn read(
    frame: &Frame,
    sheet: &Node,
    places: Vec<Place>,
    limit: usize,
    keep: impl Fn(&str) -> bool,
) -> Fallible<Vec<Element>> {
    let cells = frame.ask_all(places.iter().map(|&(row, column)| sheet.object.cell(row, column)))?;
    let cells: Vec<_> = places.into_iter().zip(cells).filter_map(|(place, cell)| Some((place, cell?))).collect();
    let texts = frame.ask_all(cells.iter().map(|(_, cell)| cell.text(-1)))?;
    let kept: Vec<_> =
        cells.into_iter().zip(texts).filter_map(|(cell, text)| Some((cell, text.filter(|text| keep(text))?))).collect();
    let nodes = node::read(frame, kept.iter().map(|((_, cell), _)| cell.clone()).collect())?;
    let elements = kept.into_iter().zip(nodes).filter_map(|((((row, column), _), text), node)| {
        let key = Part::SheetCell { row, column }.of(&sheet.object);
        let mut element = Element { key, name: address((row, column)), ..node?.element };
        element.set_value(&text, limit);
        element.bounds = element.bounds.zip(sheet.element.bounds).and_then(|(cell, view)| cell.intersection(view));
        element.states.set(States::OFFSCREEN, element.bounds.is_none());
        Some(element)
    });
    Ok(elements.collect())
}

pub fn cell(frame: &Frame, sheet: &Node, place: Place) -> Fallible<Element> {
    read(frame, sheet, vec![place], limits::WHOLE_TEXT, |_| true)?.pop().ok_or_else(gone)
}

/// The top left and bottom right cells in view.
fn corners(frame: &Frame, sheet: &Node) -> Fallible<[Place; 2]> {
    let view = sheet.element.bounds.unwrap_or_default();
    let points = [Point { x: view.x + 2, y: view.y + 2 }, Point { x: view.right() - 3, y: view.bottom() - 3 }];
    let hits =
        frame.ask_all(points.map(|point| sheet.object.at_point(frame.to_application(point), frame.coordinates)))?;
    let names = frame.ask_all(hits.iter().flatten().map(|cell| cell.name()))?;
    let mut places = names.into_iter().flatten().filter_map(|name| name.split(' ').find_map(parse_address));
    let first = places.next().unwrap_or_default();
    let last = places.next().unwrap_or((first.0 + 40, first.1 + 15));
    Ok([first, (last.0.min(first.0 + MOST_ROWS), last.1.min(first.1 + MOST_COLUMNS))])
}

fn filled_between(frame: &Frame, sheet: &Node, [first, last]: [Place; 2]) -> Fallible<Vec<Element>> {
    let places = (first.0..=last.0).flat_map(|row| (first.1..=last.1).map(move |column| (row, column)));
    read(frame, sheet, places.collect(), limits::TREE_TEXT, |text| !text.is_empty())
}

/// Also completes the sheet's own element.
pub fn cells_in_view(frame: &Frame, sheet: &mut Node, shape: Shape) -> Fallible<Vec<Element>> {
    let [first, last] = corners(frame, sheet)?;
    let shown = (last.0 - first.0 + 1).max(0) as u64;
    sheet.element.items = Some(Items { first: first.0 as u64, shown, total: shape.rows as u64 });
    sheet.element.scroll = Some((first.1.into(), first.0.into()));
    filled_between(frame, sheet, [first, last])
}

/// The cell at that address, or else the cells in view that hold the text.
pub fn search(frame: &Frame, sheet: &Node, shape: Shape, text: &str, limit: usize) -> Fallible<Vec<Element>> {
    if let Some(place) = parse_address(text).filter(|&(row, column)| row < shape.rows && column < shape.columns) {
        return Ok(vec![cell(frame, sheet, place)?]);
    }
    let filled = filled_between(frame, sheet, corners(frame, sheet)?)?;
    Ok(Hits::among(filled, text, limit, |cell| Vec::from_iter(cell.value.clone())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_read_back() {
        assert_eq!([(0, 0), (6, 25), (0, 26), (9, 16_383)].map(address), ["A1", "Z7", "AA1", "XFD10"]);
        for column in 0..16_384 {
            assert_eq!(parse_address(&address((4, column))), Some((4, column)));
        }
        assert_eq!(parse_address(" $b$7 "), Some((6, 1)));
        for other in ["", "B", "7", "B0", "B-1", "Total1", "B7x", "é1", "A99999999999"] {
            assert_eq!(parse_address(other), None, "{other}");
        }
    }
}
