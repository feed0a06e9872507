//! Another program's text, made safe to show to a person.

/// Spells out the characters that end a line, move a terminal's cursor, reorder text or hide in it.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_obeyed(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// The two joiners, U+200C and U+200D, are left out: Persian, Indic scripts and emoji are written with them.
fn is_obeyed(character: char) -> bool {
    let is_invisible = matches!(
        character,
        '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}'
    );
    is_invisible || (character.is_control() && character != '\t')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_and_hidden_characters_are_spelled_out_and_writing_is_kept() {
        assert_eq!(printable("a\r\n\x1b[2K\u{9b}\u{202e}\u{e0041}"), r"a\r\n\u{1b}[2K\u{9b}\u{202e}\u{e0041}");
        let writing = "\tمی\u{200c}خواهم 👩\u{200d}💻 \"é\\";
        assert_eq!(printable(writing), writing);
    }
}
