//! The image that an agent gets, within what models accept.

use quiethand_model::{ErrorKind, Picture, Point, Rect, Result};

use crate::files::encode;
use crate::marks::draw_marks;
use crate::pixels::{area_of, crop, resized};
use crate::{Format, Mark};

const MAX_SIDE: f64 = 1568.0;
const MAX_PIXELS: f64 = 1_150_000.0;
const MAX_BYTES: usize = 500_000;
const MAX_ENLARGEMENT: f64 = 2.0;

/// Image pixels for each pixel of the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale(pub f64);

impl Scale {
    /// The scale of a whole picture's view, unless its bytes force a smaller one.
    pub fn fitting(width: u32, height: u32) -> Self {
        Self::at_most(1.0, width, height)
    }

    fn at_most(most: f64, width: u32, height: u32) -> Self {
        let (width, height) = (f64::from(width), f64::from(height));
        let exact = most.min(MAX_SIDE / width.max(height)).min((MAX_PIXELS / (width * height)).sqrt());
        // Three decimals, so that the number in a reply is the one used.
        Self((exact * 1000.0).floor().max(1.0) / 1000.0)
    }

    /// The picture's pixel under the centre of the image's pixel.
    pub fn to_picture(self, point: Point) -> Point {
        let back = |place: i32| ((f64::from(place) + 0.5) / self.0).floor() as i32;
        Point { x: back(point.x), y: back(point.y) }
    }

    pub fn area_to_picture(self, area: Rect) -> Rect {
        Self(1.0 / self.0).area_to_image(area)
    }

    /// The smallest area that covers it.
    pub fn area_to_image(self, area: Rect) -> Rect {
        let [x, y] = [area.x, area.y].map(|edge| (f64::from(edge) * self.0).floor() as i32);
        let [right, bottom] = [area.right(), area.bottom()].map(|edge| (f64::from(edge) * self.0).ceil() as i32);
        Rect { x, y, width: right.saturating_sub(x), height: bottom.saturating_sub(y) }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Framing<'a> {
    /// Only this part, enlarged up to twice.
    pub region: Option<Rect>,
    pub max_width: Option<u32>,
    pub marks: &'a [Mark],
}

pub struct View {
    pub image: Picture,
    /// `image`, without loss.
    pub webp: Vec<u8>,
    pub scale: Scale,
    /// The part of the picture that it shows.
    pub area: Rect,
    /// Marks for which there was no room.
    pub marks_left_out: usize,
}

/// At most 1568 pixels a side, 1.15 megapixels and 500 KB, and reduced no further than those need.
pub fn view(picture: &Picture, framing: Framing) -> Result<View> {
    let outside = || ErrorKind::NotFound.because("the region lies outside the image; look without it to see the size");
    let area = framing.region.unwrap_or(area_of(picture)).intersection(area_of(picture)).ok_or_else(outside)?;
    let part = framing.region.and_then(|_| crop(picture, area));
    let source = part.as_ref().unwrap_or(picture);
    let mut most = if part.is_some() { MAX_ENLARGEMENT } else { 1.0 };
    most = most.min(framing.max_width.map_or(most, |width| f64::from(width) / f64::from(source.width)));
    loop {
        let scale = Scale::at_most(most, source.width, source.height);
        let [width, height] = [source.width, source.height].map(|side| ((f64::from(side) * scale.0) as u32).max(1));
        let mut image = resized(source, width, height);
        let place = |mark: &Mark| Mark { area: scale.area_to_image(mark.area.moved_by(-area.x, -area.y)), ..*mark };
        let marks_left_out = draw_marks(&mut image, framing.marks.iter().map(place));
        let webp = encode(&image, Format::Webp)?;
        if webp.len() < MAX_BYTES {
            return Ok(View { image, webp, scale, area, marks_left_out });
        }
        most = scale.0 * (MAX_BYTES as f64 / webp.len() as f64).sqrt() * 0.98;
        // Resampling adds colours, so the picture's own size often takes fewer bytes than a size near it.
        if scale.0 > 1.0 {
            most = most.max(1.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pixels::{colour_at, fill, plain, rect};

    #[test]
    fn a_small_picture_is_sent_exactly() {
        let mut picture = plain(640, 480, [250; 3]);
        fill(&mut picture, rect(3, 4, 50, 1), [1, 2, 3]);
        let view = view(&picture, Framing::default()).unwrap();
        assert_eq!(view.scale, Scale(1.0));
        assert!(image::load_from_memory(&view.webp).unwrap().into_rgb8().into_raw() == picture.rgb);
    }

    #[test]
    fn a_large_picture_fits_the_limits_and_points_map_back() {
        for (width, height) in [(3840, 2160), (5000, 300), (1200, 1200), (9000, 5)] {
            let mut picture = plain(width, height, [255; 3]);
            let spot = rect(width as i32 - 40, height as i32 - 14, 14, 14);
            fill(&mut picture, spot, [0; 3]);
            let View { image, scale, .. } = view(&picture, Framing::default()).unwrap();
            let (side, pixels) = (image.width.max(image.height), image.width * image.height);
            assert!(side <= 1568 && pixels <= 1_150_000 && (side > 1555 || pixels > 1_140_000), "{side} {pixels}");
            let seen = Point { y: image.height as i32 - 1, ..scale.area_to_image(spot).center() };
            assert!(colour_at(&image, seen)[0] < 30 && spot.contains(scale.to_picture(seen)), "{width}x{height}");
        }
    }

    #[test]
    fn noise_is_reduced_only_until_it_fits() {
        let noise = std::iter::successors(Some(1_u32), |seed| Some(seed.wrapping_mul(1_664_525).wrapping_add(12_345)));
        let rgb = noise.map(|seed| (seed >> 24) as u8).take(900 * 900 * 3).collect();
        let bytes = view(&Picture { width: 900, height: 900, rgb }, Framing::default()).unwrap().webp.len();
        assert!((350_000..500_000).contains(&bytes), "{bytes}");
    }

    #[test]
    fn a_region_is_enlarged_and_cut_at_the_edge() {
        let picture = plain(400, 300, [9; 3]);
        let framed = |region| view(&picture, Framing { region: Some(region), ..Framing::default() });
        let View { image, scale, area, .. } = framed(rect(300, 250, 500, 20)).unwrap();
        assert_eq!((image.width, image.height, scale, area), (200, 40, Scale(2.0), rect(300, 250, 100, 20)));
        assert!(framed(rect(400, 0, 10, 10)).is_err());
        assert_eq!(view(&picture, Framing { max_width: Some(100), ..Framing::default() }).unwrap().image.width, 100);
    }
}
