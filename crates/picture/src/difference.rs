//! Where two pictures of a window differ.

use std::ops::Range;

use quiethand_model::{Picture, Point, Rect};

use crate::pixels::{area_of, colour_at, dot, points};

/// Changes closer than this are one change.
const GAP: i32 = 6;

/// The rectangle around every change, except a caret's blinking or moving.
pub fn changed_area(before: &Picture, after: &Picture) -> Option<Rect> {
    differences(before, after).into_iter().reduce(Rect::union)
}

/// The separate changes from top to bottom, except a caret's blinking or moving.
fn differences(before: &Picture, after: &Picture) -> Vec<Rect> {
    if (before.width, before.height) != (after.width, after.height) {
        return vec![area_of(after)];
    }
    let whole = area_of(after);
    let stride = whole.width as usize * 3;
    let row = |y: i32| y as usize * stride..(y as usize + 1) * stride;
    let changed = |point: &Point| colour_at(before, *point) != colour_at(after, *point);
    let mut changes = Vec::new();
    for rows in runs(whole.height, |y| before.rgb[row(y)] != after.rgb[row(y)]) {
        let band = |columns: Range<i32>| {
            points(Rect { x: columns.start, y: rows.start, width: columns.len() as i32, height: rows.len() as i32 })
        };
        let parts = runs(whole.width, |x| band(x..x + 1).any(|point| changed(&point)));
        changes
            .extend(parts.into_iter().filter_map(|columns| band(columns).filter(changed).map(dot).reduce(Rect::union)));
    }
    // A caret leaves one place and appears in another. More bars than that are content.
    if changes.iter().filter(|change| is_caret(change)).count() <= 2 {
        changes.retain(|change| !is_caret(change));
    }
    changes
}

fn is_caret(change: &Rect) -> bool {
    (8..=96).contains(&change.height) && change.width <= (change.height / 12).max(2)
}

fn runs(length: i32, holds: impl Fn(i32) -> bool) -> Vec<Range<i32>> {
    let mut runs: Vec<Range<i32>> = Vec::new();
    for index in (0..length).filter(|&index| holds(index)) {
        match runs.last_mut() {
            Some(run) if index - run.end < GAP => run.end = index + 1,
            _ => runs.push(index..index + 1),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pixels::{fill, plain, rect};

    fn painted(areas: &[Rect]) -> Picture {
        let mut picture = plain(200, 100, [255; 3]);
        areas.iter().for_each(|area| fill(&mut picture, *area, [0; 3]));
        picture
    }

    #[test]
    fn a_caret_that_blinks_or_moves_is_no_change() {
        let caret = rect(10, 10, 2, 16);
        assert_eq!(changed_area(&painted(&[]), &painted(&[caret])), None);
        assert_eq!(changed_area(&painted(&[caret]), &painted(&[caret.moved_by(0, 40)])), None);
    }

    #[test]
    fn changes_are_placed_exactly_beside_a_caret() {
        let (word, speck) = (rect(60, 14, 30, 9), rect(199, 99, 1, 1));
        let after = painted(&[rect(10, 10, 1, 16), word, speck]);
        assert_eq!(differences(&painted(&[]), &after), [word, speck]);
        assert_eq!(changed_area(&painted(&[]), &after), Some(rect(60, 14, 140, 86)));
        assert_eq!(changed_area(&plain(5, 5, [255; 3]), &after), Some(rect(0, 0, 200, 100)));
    }
}
