//! What an image showed, so that a position taken from it is refused once it means something else.

use std::collections::HashSet;

use quiethand_model::{Element, Picture, Point, Rect, Role, Window};
use quiethand_picture::Scale;
use serde::{Deserialize, Serialize};

use crate::memory::{Memory, Secret};
use crate::read::view::View;
use crate::refusal::{Reason, Result};
use crate::turn::Turn;

const TILE: usize = 16;

#[derive(Clone, Serialize, Deserialize)]
pub struct Sighting {
    size: (i32, i32),
    scale: f64,
    /// A hash of each element with its place. `None` until the window's tree has been read.
    elements: Option<HashSet<u64>>,
    /// A hash of each square of pixels, row by row.
    tiles: Vec<u16>,
}

impl Sighting {
    pub fn new(secret: Secret, view: &View, picture: &Picture, scale: Scale) -> Self {
        let placed = view.elements.iter().map(|element| placed(secret, view, element));
        let elements = (!view.elements.is_empty()).then(|| placed.collect());
        Self { size: size(&view.window), scale: scale.0, elements, tiles: tiles(secret, picture) }
    }

    /// How many columns of tiles have changed, of those whose middle is in the area or nearest to its own.
    fn columns_changed(&self, now: &[u16], area: Rect) -> usize {
        let (tile, middle) = (TILE as i32, area.center());
        let span = |start: i32, end: i32, middle: i32, size: i32| {
            let [first, last] =
                [(start.saturating_add(tile / 2)).min(middle), (end.saturating_sub(tile / 2)).max(middle)];
            (first.max(0) / tile) as usize..=(last.min(size - 1).max(0) / tile) as usize
        };
        let columns = (self.size.0 as usize).div_ceil(TILE);
        let changed = |column: &usize| {
            let mut places = span(area.y, area.bottom(), middle.y, self.size.1).map(|row| row * columns + column);
            places.any(|at| self.tiles.get(at) != now.get(at))
        };
        span(area.x, area.right(), middle.x, self.size.0).filter(changed).count()
    }

    /// A caret changes one column of tiles. Anything that matters changes more.
    fn differs_around(&self, now: &[u16], point: Point) -> bool {
        let (side, half) = (3 * TILE as i32, 3 * TILE as i32 / 2);
        self.columns_changed(now, Rect { x: point.x - half, y: point.y - half, width: side - 1, height: side - 1 }) > 1
    }

    fn still_shows(&self, now: &[u16], element: &Element) -> bool {
        let caret = usize::from(element.role.holds_text());
        element.bounds.is_some_and(|area| self.columns_changed(now, area) <= caret)
    }
}

/// The scale of the window's full image: as last sent, or as it would be.
pub fn scale_of(memory: &mut Memory, window: &Window) -> Scale {
    let (width, height) = size(window);
    let last = memory.window(window).sighting.as_ref().filter(|sighting| sighting.size == (width, height));
    last.map_or_else(|| Scale::fitting(width.max(1) as u32, height.max(1) as u32), |sighting| Scale(sighting.scale))
}

impl Turn<'_> {
    /// An image alone is taken without the tree. The elements that still look as they did are those that it showed.
    pub fn complete_sighting(&self, view: &View) -> Result<()> {
        let window = &view.window;
        let is_open = |sighting: &&Sighting| sighting.elements.is_none() && sighting.size == size(window);
        let (secret, open) =
            self.memory(|memory| (memory.secret, memory.window(window).sighting.as_ref().filter(is_open).cloned()))?;
        let Some(mut sighting) = open.filter(|_| !view.is_thin()) else { return Ok(()) };
        let Ok(picture) = self.content().capture(window, self.deadline()) else { return Ok(()) };
        let now = tiles(secret, &picture);
        // The buttons of all rows look alike, so a row must be unchanged too.
        let is_unchanged = |element: &Element| sighting.still_shows(&now, element);
        let shown = view.elements.iter().filter(|it| is_unchanged(it) && view.row_of(it).is_none_or(is_unchanged));
        sighting.elements = Some(shown.map(|element| placed(secret, view, element)).collect());
        self.memory(|memory| memory.window(window).sighting = Some(sighting))
    }

    /// From a position in the image to a point of the window.
    pub fn point_in(&self, view: &View, position: Point) -> Result<Point> {
        let window = &view.window;
        let (secret, scale, sighting) =
            self.memory(|memory| (memory.secret, scale_of(memory, window), memory.window(window).sighting.clone()))?;
        let stale =
            |what: &str| Reason::Stale.because(format!("{what} since the last image; `look` with show=image again"));
        if sighting.as_ref().is_some_and(|sighting| sighting.size != size(window)) {
            return Err(stale("the window has been resized"));
        }
        let (point, whole) = (scale.to_picture(position), window.bounds.at_origin());
        if !whole.contains(point) {
            let image = scale.area_to_image(whole);
            let Point { x, y } = position;
            return Err(Reason::NotFound
                .because(format!("{x},{y} is outside the window's {}x{} image", image.width, image.height)));
        }
        let Some(sighting) = sighting else { return Ok(point) };
        let there = view.at(point).map(|element| view.control_of(element)).filter(|element| says_what_it_is(element));
        let changed = match there.zip(sighting.elements.as_ref()) {
            Some((element, shown)) => !shown.contains(&placed(secret, view, element)),
            None => sighting.differs_around(&tiles(secret, &self.content().capture(window, self.deadline())?), point),
        };
        if changed { Err(stale("what lies at that position has changed")) } else { Ok(point) }
    }
}

/// Whether the tree tells all that a click anywhere on the element would do.
fn says_what_it_is(element: &Element) -> bool {
    let has_parts = matches!(element.role, Role::Canvas | Role::List | Role::Tree | Role::Table | Role::TabList);
    element.role.is_control() && !has_parts && (!element.name.is_empty() || element.role.holds_text())
}

fn size(window: &Window) -> (i32, i32) {
    (window.bounds.width, window.bounds.height)
}

fn placed(secret: Secret, view: &View, element: &Element) -> u64 {
    secret.hash((secret.identity(view, element), element.bounds))
}

fn tiles(secret: Secret, picture: &Picture) -> Vec<u16> {
    let (width, columns) = (picture.width.max(1) as usize, (picture.width as usize).div_ceil(TILE));
    let bands = picture.rgb.chunks(3 * width * TILE).flat_map(|band| {
        let mut sums = vec![0_u64; columns];
        for row in band.chunks(3 * width) {
            for (sum, pixels) in sums.iter_mut().zip(row.chunks(3 * TILE)) {
                for word in pixels.as_chunks::<8>().0 {
                    *sum = (sum.rotate_left(23) ^ u64::from_le_bytes(*word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                }
            }
        }
        sums
    });
    bands.map(|sum| secret.hash(sum) as u16).collect()
}
