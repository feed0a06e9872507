//! Reading and painting rectangles of pixels.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use quiethand_model::{Picture, Point, Rect};

pub(crate) type Colour = [u8; 3];

const BLANK: Colour = [96, 96, 96];
pub(crate) const HIGHLIGHT: Colour = [208, 0, 96];

pub(crate) fn area_of(picture: &Picture) -> Rect {
    Rect { x: 0, y: 0, width: picture.width as i32, height: picture.height as i32 }
}

pub(crate) fn points(area: Rect) -> impl Iterator<Item = Point> {
    (area.y..area.bottom()).flat_map(move |y| (area.x..area.right()).map(move |x| Point { x, y }))
}

pub(crate) fn dot(Point { x, y }: Point) -> Rect {
    Rect { x, y, width: 1, height: 1 }
}

pub(crate) fn grown(area: Rect, by: i32) -> Rect {
    let (width, height) = (area.width.saturating_add(2 * by), area.height.saturating_add(2 * by));
    Rect { width, height, ..area.moved_by(-by, -by) }
}

/// The point must be inside the picture.
pub(crate) fn colour_at(picture: &Picture, point: Point) -> Colour {
    picture.rgb.as_chunks().0[point.y as usize * picture.width as usize + point.x as usize]
}

/// The largest difference in any channel.
pub(crate) fn contrast(one: Colour, other: Colour) -> u8 {
    one[0].abs_diff(other[0]).max(one[1].abs_diff(other[1])).max(one[2].abs_diff(other[2]))
}

pub(crate) fn brightness([red, green, blue]: Colour) -> u8 {
    ((77 * u32::from(red) + 150 * u32::from(green) + 29 * u32::from(blue)) >> 8) as u8
}

/// A colour of the most frequent brightness in the area.
pub(crate) fn dominant_colour(picture: &Picture, area: Rect) -> Colour {
    let mut seen = [(0_u32, Colour::default()); 256];
    for point in points(area.intersection(area_of(picture)).unwrap_or_default()) {
        let colour = colour_at(picture, point);
        let (count, example) = &mut seen[usize::from(brightness(colour))];
        (*count, *example) = (*count + 1, colour);
    }
    seen.into_iter().max().unwrap_or_default().1
}

/// None if the area lies wholly outside the picture.
pub fn crop(picture: &Picture, area: Rect) -> Option<Picture> {
    let area = area.intersection(area_of(picture))?;
    let rgb = points(area).flat_map(|point| colour_at(picture, point)).collect();
    Some(Picture { width: area.width as u32, height: area.height as u32, rgb })
}

pub(crate) fn fill(picture: &mut Picture, area: Rect, colour: Colour) {
    let Some(area) = area.intersection(area_of(picture)) else { return };
    let rows = picture.rgb.as_chunks_mut().0.chunks_exact_mut(picture.width as usize);
    for row in rows.skip(area.y as usize).take(area.height as usize) {
        row[area.x as usize..area.right() as usize].fill(colour);
    }
}

/// Paints the area a flat grey.
pub fn blank_out(picture: &mut Picture, area: Rect) {
    fill(picture, area, BLANK);
}

/// Draws a line along the inside of the area's edges.
pub(crate) fn outline(picture: &mut Picture, area: Rect) {
    let (across, down) = (Rect { height: 1, ..area }, Rect { width: 1, ..area });
    let (bottom, right) =
        (across.moved_by(0, area.height.saturating_sub(1)), down.moved_by(area.width.saturating_sub(1), 0));
    for side in [across, down, bottom, right] {
        fill(picture, side, HIGHLIGHT);
    }
}

/// The picture must not be empty.
pub(crate) fn resized(picture: &Picture, width: u32, height: u32) -> Picture {
    if (width, height) == (picture.width, picture.height) {
        return picture.clone();
    }
    let mut rgb = vec![0; width as usize * height as usize * 3];
    let whole = "a picture holds three bytes for each of its pixels";
    let source = TypedImageRef::<U8x3>::from_buffer(picture.width, picture.height, &picture.rgb).expect(whole);
    let mut target = TypedImage::<U8x3>::from_buffer(width, height, &mut rgb).expect(whole);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
    Resizer::new().resize_typed(&source, &mut target, &options).expect(whole);
    Picture { width, height, rgb }
}

#[cfg(test)]
pub(crate) fn plain(width: u32, height: u32, colour: Colour) -> Picture {
    Picture { width, height, rgb: colour.repeat(width as usize * height as usize) }
}

#[cfg(test)]
pub(crate) fn rect(x: i32, y: i32, width: i32, height: i32) -> Rect {
    Rect { x, y, width, height }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn painting_and_cropping_stay_inside_the_picture() {
        let mut picture = plain(10, 10, [255; 3]);
        for wild in [rect(i32::MIN, i32::MIN, 5, i32::MIN), rect(i32::MAX, 0, i32::MAX, 9)] {
            outline(&mut picture, wild);
            assert!(crop(&picture, wild).is_none());
        }
        blank_out(&mut picture, rect(6, -3, 100, 5));
        assert!(crop(&picture, rect(6, -1, 50, 3)) == Some(plain(4, 2, BLANK)));
        assert_eq!(points(area_of(&picture)).filter(|&point| colour_at(&picture, point) != [255; 3]).count(), 8);
    }
}
