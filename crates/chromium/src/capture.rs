//! The page's own pixels, which are current even when its window is no longer painted.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, RgbImage, imageops};
use quiethand_model::{Picture, Rect, Result, Window};
use serde_json::json;

use crate::link::{Pending, broken};
use crate::session::{Session, part};

const GREY: image::Rgb<u8> = image::Rgb([128; 3]);

/// It takes the browser a frame or two, in which the rest of the window can be read.
pub fn ask_for(page: &Session) -> Result<Pending<'_>> {
    page.send(("Page.captureScreenshot", json!({ "format": "png", "optimizeForSpeed": true })))
}

pub fn receive(page: &Session, asked: &Pending) -> Result<RgbImage> {
    let shot = asked.answer(Some(&page.id), page.deadline)?;
    let png = BASE64_STANDARD.decode(part::<String>(shot, "/data")?).map_err(broken)?;
    Ok(image::load_from_memory_with_format(&png, ImageFormat::Png).map_err(broken)?.into_rgb8())
}

/// Lays the page over the platform's picture of the window, or over grey without one.
pub fn lay_over(native: Option<Picture>, shot: &RgbImage, area: Rect, window: &Window) -> Picture {
    let blank = || RgbImage::from_pixel(window.bounds.width.unsigned_abs(), window.bounds.height.unsigned_abs(), GREY);
    let native = native.and_then(|picture| RgbImage::from_raw(picture.width, picture.height, picture.rgb));
    let mut whole = native.unwrap_or_else(blank);
    imageops::replace(&mut whole, shot, area.x.into(), area.y.into());
    Picture { width: whole.width(), height: whole.height(), rgb: whole.into_raw() }
}
