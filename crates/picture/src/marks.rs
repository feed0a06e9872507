//! A listing's numbers, drawn on its image.

use quiethand_model::{Picture, Point, Rect};

use crate::pixels::{HIGHLIGHT, area_of, fill, grown, outline, points};

/// Five dots across and seven down, a row to a number.
const DIGITS: [[u8; 7]; 10] = [
    [0x0e, 0x11, 0x11, 0x11, 0x11, 0x11, 0x0e],
    [0x04, 0x0c, 0x04, 0x04, 0x04, 0x04, 0x0e],
    [0x0e, 0x11, 0x01, 0x02, 0x04, 0x08, 0x1f],
    [0x1e, 0x01, 0x01, 0x0e, 0x01, 0x01, 0x1e],
    [0x02, 0x06, 0x0a, 0x12, 0x1f, 0x02, 0x02],
    [0x1f, 0x10, 0x1e, 0x01, 0x01, 0x11, 0x0e],
    [0x06, 0x08, 0x10, 0x1e, 0x11, 0x11, 0x0e],
    [0x1f, 0x01, 0x02, 0x04, 0x08, 0x08, 0x08],
    [0x0e, 0x11, 0x11, 0x0e, 0x11, 0x11, 0x0e],
    [0x0e, 0x11, 0x11, 0x0f, 0x01, 0x02, 0x0c],
];
const GLYPH: Rect = Rect { x: 0, y: 0, width: 8, height: 11 };
const MARGIN: i32 = 2;
const ADVANCE: i32 = GLYPH.width + MARGIN;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub number: u32,
    pub area: Rect,
}

/// Outlines each area and tags it with its number. Returns how many tags found no free place.
pub(crate) fn draw_marks(image: &mut Picture, marks: impl Iterator<Item = Mark>) -> usize {
    let whole = area_of(image);
    let mut marks: Vec<_> =
        marks.filter_map(|mark| Some(Mark { area: mark.area.intersection(whole)?, ..mark })).collect();
    // Small controls have the fewest places for a tag, so they choose first.
    marks.sort_by_key(|mark| mark.area.width * mark.area.height);
    let tags = place_tags(&marks, whole);
    for (mark, _) in &tags {
        outline(image, grown(mark.area, 1));
    }
    for (mark, tag) in &tags {
        draw_tag(image, *tag, mark.number);
    }
    marks.len() - tags.len()
}

/// Each tag touches its area and no other tag. Among such places it takes the one that hides least of the controls.
fn place_tags(marks: &[Mark], whole: Rect) -> Vec<(Mark, Rect)> {
    let mut tags: Vec<(Mark, Rect)> = Vec::new();
    for mark in marks {
        let inside = |tag: &Rect| tag.intersection(whole) == Some(*tag);
        let free = |tag: &Rect| tags.iter().all(|(_, other)| grown(*other, 1).intersection(*tag).is_none());
        let cost = |tag: &Rect| marks.iter().map(|other| hidden_share(*tag, other, other == mark)).sum::<i32>();
        if let Some(tag) = places(mark).into_iter().filter(inside).filter(free).min_by_key(cost) {
            tags.push((*mark, tag));
        }
    }
    tags
}

/// A tag on another control would also be taken for that control's, so it costs more.
fn hidden_share(tag: Rect, mark: &Mark, own: bool) -> i32 {
    let hidden = tag.intersection(mark.area).map_or(0, |shared| shared.width * shared.height);
    hidden * if own { 100 } else { 400 } / (mark.area.width * mark.area.height)
}

fn places(&Mark { number, area }: &Mark) -> [Rect; 8] {
    let (width, height) = (number.to_string().len() as i32 * ADVANCE + MARGIN, GLYPH.height + 2 * MARGIN);
    let (left, top, right, bottom) = (area.x, area.y, area.right() - width, area.bottom() - height);
    let inside = [(right, top), (left, top), (right, bottom), (left, bottom)];
    let outside = [(area.right(), top), (left, top - height), (left - width, top), (left, area.bottom())];
    std::array::from_fn(|index| {
        let (x, y) = if index < inside.len() { inside[index] } else { outside[index - inside.len()] };
        Rect { x, y, width, height }
    })
}

fn draw_tag(image: &mut Picture, tag: Rect, number: u32) {
    fill(image, tag, HIGHLIGHT);
    for (index, digit) in (0..).zip(number.to_string().bytes()) {
        let rows = DIGITS[usize::from(digit - b'0')];
        let dots =
            points(Rect { width: 5, height: 7, ..GLYPH }).filter(|dot| rows[dot.y as usize] & 0x10 >> dot.x != 0);
        for Point { x, y } in dots {
            // Dots of two pixels on a pitch of one and a half give bold strokes in a small glyph.
            let dot = Rect { x: x * 3 / 2, y: y * 3 / 2, width: 2, height: 2 };
            fill(image, dot.moved_by(tag.x + MARGIN + index * ADVANCE, tag.y + MARGIN), [255; 3]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pixels::{plain, rect};

    #[test]
    fn tags_of_a_dense_toolbar_touch_their_controls_and_not_each_other() {
        let whole = rect(0, 0, 400, 100);
        let marks: Vec<_> = (0..20).map(|n| Mark { number: 100 + n as u32, area: rect(n * 18, 30, 18, 18) }).collect();
        let tags = place_tags(&marks, whole);
        assert_eq!(tags.len(), marks.len());
        for (index, (mark, tag)) in tags.iter().enumerate() {
            assert!(grown(mark.area, 1).intersection(*tag).is_some() && tag.intersection(whole) == Some(*tag));
            assert!(tags[..index].iter().all(|(_, other)| other.intersection(*tag).is_none()));
        }
    }

    #[test]
    fn marks_without_room_are_counted_and_those_out_of_view_are_not() {
        let piled = (10..20).map(|number| Mark { number, area: rect(0, 0, 22, 15) });
        let unseen = Mark { number: 1, area: rect(50, 0, 9, 9) };
        assert_eq!(draw_marks(&mut plain(22, 15, [0; 3]), piled.chain([unseen])), 9);
    }
}
