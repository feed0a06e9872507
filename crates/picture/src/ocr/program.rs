//! Running `tesseract`, and reading its table of words.

use std::io::{self, Cursor, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;

use quiethand_model::{Deadline, Error, ErrorKind, Rect, Result, TextLine};
use tiff::encoder::{TiffEncoder, colortype::Gray8};

use super::page::Page;

/// Out of 100. Below this, a short word is an icon or a check box.
const SURE: f32 = 70.0;
/// Below this, a whole line is noise.
const PLAUSIBLE: f32 = 35.0;

const LANGUAGES: [(&str, &str); 16] = [
    ("ar", "ara"),
    ("de", "deu"),
    ("en", "eng"),
    ("es", "spa"),
    ("fr", "fra"),
    ("it", "ita"),
    ("ja", "jpn"),
    ("ko", "kor"),
    ("nl", "nld"),
    ("pl", "pol"),
    ("pt", "por"),
    ("ru", "rus"),
    ("tr", "tur"),
    ("zh-hant", "chi_tra"),
    ("zh-tw", "chi_tra"),
    ("zh", "chi_sim"),
];

pub(super) fn language_name(tag: &str) -> String {
    let subtags = format!("{}-", tag.trim().to_lowercase().replace('_', "-"));
    let known = LANGUAGES.iter().find(|(prefix, _)| subtags.starts_with(&format!("{prefix}-")));
    known.map_or(tag.trim(), |(_, name)| name).to_owned()
}

/// The lines of each page.
pub(super) fn read<'a>(
    pages: impl ExactSizeIterator<Item = &'a Page>,
    language: &str,
    deadline: Deadline,
) -> Result<Vec<Vec<TextLine>>> {
    let count = pages.len();
    let mut document = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut document).map_err(failed)?;
    for (width, height, grey) in pages.map(Page::enlarged) {
        encoder.write_image::<Gray8>(width, height, &grey).map_err(failed)?;
    }
    Ok(lines_by_page(&run(document.get_ref(), language, deadline)?, count))
}

fn failed(cause: impl std::fmt::Display) -> Error {
    ErrorKind::System.because(format!("tesseract failed: {cause}"))
}

fn start(language: &str) -> Result<Child> {
    let mut command = Command::new("tesseract");
    command.args(["stdin", "stdout", "-l", language, "--psm", "6", "--dpi", "300"]);
    command.args(["-c", "tessedit_do_invert=0", "-c", "tessedit_create_tsv=1"]);
    // Its threads cost more than they save on pages this small.
    command.env("OMP_THREAD_LIMIT", "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => ErrorKind::Unavailable.because(
            "no OCR is available; install the tesseract program (tesseract-ocr on Debian) or, on Windows, a language pack",
        ),
        _ => failed(error),
    })
}

/// Through pipes, since neither the picture nor its text may reach the disk.
fn run(document: &[u8], language: &str, deadline: Deadline) -> Result<String> {
    let mut child = start(language)?;
    let (input, output, errors) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (table, log) = thread::scope(|scope| {
        let (finished, table) = mpsc::channel();
        scope.spawn(move || input.map(|mut input| input.write_all(document)));
        scope.spawn(move || finished.send(output.map(io::read_to_string)).is_ok());
        let log = scope.spawn(move || errors.and_then(|errors| io::read_to_string(errors).ok()));
        let table = table.recv_timeout(deadline.remaining()).ok().flatten();
        if table.is_none() {
            // It may have ended by itself just now.
            let _ = child.kill();
        }
        (table, log.join().ok().flatten().unwrap_or_default())
    });
    let status = child.wait().map_err(failed)?;
    match table {
        None => Err(ErrorKind::NotResponding.because("OCR did not finish in time; read a smaller region")),
        Some(_) if log.contains("Failed loading language") => Err(ErrorKind::Unavailable.because(format!(
            "tesseract has no data for {language:?}; install it, or choose from `tesseract --list-langs`"
        ))),
        Some(table) if status.success() => table.map_err(failed),
        Some(_) => Err(failed(format!("{status}, {:?}", log.lines().last().unwrap_or_default()))),
    }
}

struct Word<'a> {
    /// Page, block, paragraph and line, each from 1.
    line: [i32; 4],
    bounds: Rect,
    confidence: f32,
    text: &'a str,
}

impl<'a> Word<'a> {
    fn parse(row: &'a str) -> Option<Self> {
        let columns: Vec<_> = row.splitn(12, '\t').collect();
        let ["5", numbers @ .., confidence, text] = columns.as_slice() else { return None };
        let numbers: Vec<i32> = numbers.iter().map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let [page, block, paragraph, line, _word, x, y, width, height] = numbers[..] else { return None };
        let (bounds, confidence) = (Rect { x, y, width, height }, confidence.parse().ok()?);
        Some(Self { line: [page, block, paragraph, line], bounds, confidence, text: text.trim() })
    }

    fn letters(&self) -> i32 {
        self.text.chars().count() as i32
    }

    /// A check box, a radio button or a small icon, read as the first word of its label.
    fn is_icon(&self) -> bool {
        let is_meaningful = |sign: char| sign.is_alphanumeric() || "-+<>#$€£¥".contains(sign);
        self.letters() <= 3 && (self.confidence < SURE || !self.text.contains(is_meaningful))
    }

    /// No letters are as wide as what they were read from.
    fn is_drawing(&self) -> bool {
        let is_wide = self.bounds.width * 2 > self.letters() * self.bounds.height * 3;
        is_wide && self.text.chars().all(|letter| letter.is_ascii_alphabetic())
    }

    /// Unable to tell the case of a lone `C`, Tesseract gives both.
    fn spelling(&self) -> &str {
        match self.text.as_bytes() {
            &[first, second]
                if first != second && first.eq_ignore_ascii_case(&second) && self.bounds.width < self.bounds.height =>
            {
                &self.text[..1]
            }
            _ => self.text,
        }
    }
}

fn lines_by_page(table: &str, pages: usize) -> Vec<Vec<TextLine>> {
    let words: Vec<_> = table.lines().filter_map(Word::parse).filter(|word| !word.text.is_empty()).collect();
    let mut lines = vec![Vec::new(); pages];
    for words in words.chunk_by(|one, next| one.line == next.line) {
        if let Some(page) = lines.get_mut((words[0].line[0] as usize).wrapping_sub(1)) {
            page.extend(split_at_wide_gaps(words).filter_map(line_of));
        }
    }
    lines
}

/// The items of a menu bar stand closer than some words do, but further apart than their own font's spaces.
fn split_at_wide_gaps<'a>(words: &'a [Word]) -> impl Iterator<Item = &'a [Word<'a>]> {
    let width: i32 = words.iter().map(|word| word.bounds.width).sum();
    let letters: i32 = words.iter().map(Word::letters).sum();
    words.chunk_by(move |left, right| {
        let is_wide = (right.bounds.x - left.bounds.right()) * letters * 2 > width * 3;
        !is_wide || left.text.ends_with([':', ',', '.', ';'])
    })
}

fn line_of(words: &[Word]) -> Option<TextLine> {
    let words = match words {
        [first, rest @ ..] if first.is_icon() && !rest.is_empty() => rest,
        _ => words,
    };
    let bounds = words.iter().map(|word| word.bounds).reduce(Rect::union)?;
    let text = words.iter().map(Word::spelling).collect::<Vec<_>>().join(" ");
    words.iter().any(|word| word.confidence >= PLAUSIBLE && !word.is_drawing()).then_some(TextLine { text, bounds })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_become_lines_of_their_pages() {
        let table = "level\tpage_num\n\
            4\t1\t1\t1\t1\t0\t0\t0\t90\t30\t-1\t\n\
            5\t1\t1\t1\t1\t1\t0\t0\t20\t30\t41.5\t[_]\n\
            5\t1\t1\t1\t1\t2\t30\t2\t44\t28\t96.1\tGift\r\n\
            5\t1\t1\t1\t1\t3\t80\t9\t50\t30\t95\twrap\n\
            5\t2\t1\t1\t1\t1\t0\t0\t20\t30\t3\t~~\n\
            5\t9\t1\t1\t1\t1\t0\t0\t20\t30\t99\tbeyond\n";
        let line = TextLine { text: "Gift wrap".into(), bounds: Rect { x: 30, y: 2, width: 100, height: 37 } };
        assert_eq!(lines_by_page(table, 2), [vec![line], vec![]]);
    }

    #[test]
    fn language_tags_become_tesseract_names() {
        for (tag, name) in
            [("fr-CA", "fra"), ("EN", "eng"), ("zh_TW", "chi_tra"), ("zh-Hans", "chi_sim"), ("fra+eng", "fra+eng")]
        {
            assert_eq!(language_name(tag), name);
        }
    }
}
