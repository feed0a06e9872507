//! Codex's text, made safe to show to a person.

use std::path::Path;

use quiethand_home::printable;
use serde::Serializer;

/// All of `text`. Further lines are marked, so that none can pass for a line of ours.
pub fn quoted_block(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n    | ")
}

/// The start of `text`, on one line.
pub fn head(text: &str, chars: usize) -> String {
    let (kept, cut) = text.split_at(text.char_indices().nth(chars).map_or(text.len(), |(index, _)| index));
    format!("{}{}", one_line(kept), if cut.is_empty() { "" } else { "…" })
}

/// The end of `text`, on one line.
pub fn tail(text: &str, chars: usize) -> String {
    let (cut, kept) = text.split_at(text.char_indices().nth_back(chars - 1).map_or(0, |(index, _)| index));
    format!("{}{}", if cut.is_empty() { "" } else { "…" }, one_line(kept))
}

fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Serde's own form fails on a path that is not Unicode.
pub fn serialize_path<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_command_cannot_forge_or_erase_a_line() {
        assert_eq!(quoted_block("rm x\nFolder: /\r\x1b[2K\u{202e}"), "rm x\n    | Folder: /\\r\\u{1b}[2K\\u{202e}");
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!((head("äö ü\nß", 4), tail("äö ü\nß", 3)), ("äö ü…".into(), "…ü ß".into()));
        assert_eq!((head("äö", 2), tail("äö", 2)), ("äö".into(), "äö".into()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_status_line_has_no_control_characters(text in "(?s).{0,40}", chars in 1..50_usize) {
            prop_assert!(!(head(&text, chars) + &tail(&text, chars)).contains(char::is_control));
        }
    }
}
