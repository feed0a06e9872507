//! Scaling, marking, encoding, comparing and reading captured pixels.
//!
//! Every rectangle is in the pixels of the picture that comes with it, and may reach outside that picture.

mod captures;
mod difference;
mod field;
mod files;
mod marks;
mod ocr;
mod pixels;
mod view;

pub use captures::Captures;
pub use difference::changed_area;
pub use field::input_box;
pub use files::{Format, load, save};
pub use marks::Mark;
pub use ocr::Tesseract;
pub use pixels::{blank_out, crop};
pub use view::{Framing, Scale, View, view};
