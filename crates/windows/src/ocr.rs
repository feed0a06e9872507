//! Windows.Media.Ocr.

use quiethand_model::{Deadline, ErrorKind, Picture, Rect, Result, TextLine};
use windows::Globalization::Language;
use windows::Graphics::Imaging::{BitmapPixelFormat, SoftwareBitmap};
use windows::Media::Ocr::{OcrEngine, OcrWord};
use windows::Storage::Streams::DataWriter;
use windows::core::{HSTRING, init_mta};

use crate::error::Attempt;
use crate::worker;

pub fn recognize(picture: &Picture, language: Option<&str>, deadline: Deadline) -> Result<Vec<TextLine>> {
    let (picture, language) = (picture.clone(), language.map(HSTRING::from));
    worker::within(deadline, move || {
        let engine = engine(language.as_ref()).map_err(|_| {
            let advice = "add it under Settings > Time & language, and name it by a tag such as en-US";
            ErrorKind::Unsupported.because(format!("Windows has no text recognition for this language; {advice}"))
        })?;
        read(&engine, &picture).trying_to("recognize the text")
    })
}

fn engine(language: Option<&HSTRING>) -> windows::core::Result<OcrEngine> {
    init_mta()?;
    match language {
        Some(tag) => OcrEngine::TryCreateFromLanguage(&Language::CreateLanguage(tag)?),
        None => OcrEngine::TryCreateFromUserProfileLanguages(),
    }
}

fn read(engine: &OcrEngine, picture: &Picture) -> windows::core::Result<Vec<TextLine>> {
    let step = picture.width.max(picture.height).div_ceil(OcrEngine::MaxImageDimension()?).max(1);
    let [width, height] = [picture.width, picture.height].map(|length| length.div_ceil(step));
    let (pixels, [width, height]) = padded(&sampled_bgra(picture, step), width, height);
    let writer = DataWriter::new()?;
    writer.WriteBytes(&pixels)?;
    let bitmap =
        SoftwareBitmap::CreateCopyFromBuffer(&writer.DetachBuffer()?, BitmapPixelFormat::Bgra8, width, height)?;
    let found = engine.RecognizeAsync(&bitmap)?.join()?;
    let angle = found.TextAngle().and_then(|angle| angle.Value()).unwrap_or(0.0);
    let word = |word: OcrWord| {
        let area = word.BoundingRect()?;
        let [x, y, width, height] =
            [area.X, area.Y, area.Width, area.Height].map(|length| (length * step as f32).round() as i32);
        Ok(TextLine {
            text: word.Text()?.to_string_lossy(),
            bounds: turned(Rect { x, y, width, height }, angle, picture),
        })
    };
    let mut lines = Vec::new();
    for line in found.Lines()? {
        lines.extend(join_words(line.Words()?.into_iter().map(word).collect::<windows::core::Result<_>>()?));
    }
    Ok(lines)
}

/// The engine straightens a picture before it reads. This turns a box back: clockwise, about the picture's centre.
fn turned(area: Rect, degrees: f64, picture: &Picture) -> Rect {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    let x = f64::from(area.center().x) - f64::from(picture.width) / 2.0;
    let y = f64::from(area.center().y) - f64::from(picture.height) / 2.0;
    area.moved_by((x * cosine - y * sine - x).round() as i32, (x * sine + y * cosine - y).round() as i32)
}

/// The engine finds nothing in a picture that is only a line high, so its last row and column are repeated.
fn padded(bgra: &[u8], width: u32, height: u32) -> (Vec<u8>, [i32; 2]) {
    const SMALLEST: u32 = 64;
    let (pixels, [wide, high]) = (bgra.as_chunks::<4>().0, [width, height].map(|length| length.max(SMALLEST)));
    let at = |x: u32, y: u32| {
        pixels.get((y.min(height.saturating_sub(1)) * width + x.min(width.saturating_sub(1))) as usize)
    };
    let all = (0..high).flat_map(|y| (0..wide).flat_map(move |x| at(x, y).copied().unwrap_or_default()));
    (all.collect(), [wide as i32, high as i32])
}

/// Every `step`th pixel of every `step`th row.
fn sampled_bgra(picture: &Picture, step: u32) -> Vec<u8> {
    let rows = picture.rgb.as_chunks::<3>().0.chunks(picture.width.max(1) as usize).step_by(step as usize);
    rows.flat_map(|row| row.iter().step_by(step as usize))
        .flat_map(|&[red, green, blue]| [blue, green, red, 255])
        .collect()
}

/// Labels that share a row are one line to the engine, so a wide gap starts a new one.
fn join_words(words: Vec<TextLine>) -> Vec<TextLine> {
    let mut lines: Vec<TextLine> = Vec::new();
    for word in words {
        let gap = |line: Rect| (word.bounds.x - line.right()).max(line.x - word.bounds.right());
        match lines.last_mut().filter(|line| gap(line.bounds) <= line.bounds.height.max(word.bounds.height)) {
            Some(line) => {
                // Chinese and Japanese come one character a word, and are written without spaces.
                let is_unspaced =
                    |character: char| matches!(character, '\u{3000}'..='\u{9FFF}' | '\u{FF00}'..='\u{FFEF}');
                if !(line.text.ends_with(is_unspaced) && word.text.starts_with(is_unspaced)) {
                    line.text.push(' ');
                }
                line.text.push_str(&word.text);
                line.bounds = line.bounds.union(word.bounds);
            }
            None => lines.push(word),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_join_until_a_wide_gap() {
        let word = |text: &str, x, width| TextLine { text: text.into(), bounds: Rect { x, y: 5, width, height: 10 } };
        let words = vec![word("Save", 0, 30), word("As", 34, 12), word("保", 90, 10), word("存", 101, 10)];
        assert_eq!(join_words(words), [word("Save As", 0, 46), word("保存", 90, 21)]);
    }

    #[test]
    fn a_box_is_turned_clockwise_about_the_centre() {
        let (picture, right) =
            (Picture { width: 100, height: 100, rgb: Vec::new() }, Rect { x: 88, y: 48, width: 4, height: 4 });
        assert_eq!(turned(right, 0.0, &picture), right);
        assert_eq!(turned(right, 90.0, &picture), Rect { x: 48, y: 88, ..right });
    }

    #[test]
    fn a_small_picture_is_continued_to_the_right_and_below() {
        let (pixels, size) = padded(&[[1; 4], [2; 4]].concat(), 2, 1);
        assert_eq!((size, pixels.len(), pixels[0], pixels.last()), ([64, 64], 64 * 64 * 4, 1, Some(&2)));
    }

    #[test]
    fn a_large_picture_is_thinned_to_the_size_that_is_declared() {
        let picture = Picture { width: 3, height: 3, rgb: (0..27).collect() };
        assert_eq!(sampled_bgra(&picture, 2), [2, 1, 0, 255, 8, 7, 6, 255, 20, 19, 18, 255, 26, 25, 24, 255]);
    }
}
