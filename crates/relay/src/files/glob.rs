//! Whether two globs match a common path. Glob libraries only match a glob against a path.

use std::ops::RangeInclusive;

pub const MAX_ALTERNATIVES: usize = 64;

/// One name of a path.
#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    /// `**`
    AnyNames,
    Name {
        spelling: String,
        tokens: Vec<Token>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// `*`
    AnyText,
    /// One character out of these.
    Among(Vec<RangeInclusive<u32>>),
}

impl Token {
    fn exactly(letter: char) -> Self {
        Self::Among(vec![letter.into()..=letter.into()])
    }
}

impl Segment {
    pub fn literal(name: &str) -> Self {
        Self::Name { spelling: name.into(), tokens: name.chars().map(Token::exactly).collect() }
    }

    fn parse(name: &str) -> Self {
        if name == "**" {
            return Self::AnyNames;
        }
        let mut tokens = Vec::new();
        let mut letters = name.chars();
        while let Some(letter) = letters.next() {
            tokens.push(match (letter, letters.as_str().split_once(']')) {
                ('*', _) => Token::AnyText,
                ('?', _) => Token::Among(vec![0..=u32::MAX]),
                ('[', Some((members, rest))) if !members.is_empty() => {
                    letters = rest.chars();
                    Token::Among(class(members))
                }
                _ => Token::exactly(letter),
            });
        }
        Self::Name { spelling: name.into(), tokens }
    }
}

fn class(members: &str) -> Vec<RangeInclusive<u32>> {
    let negated = members.strip_prefix(['!', '^']);
    let letters: Vec<char> = negated.unwrap_or(members).chars().collect();
    let (mut ranges, mut rest) = (Vec::new(), &letters[..]);
    while let [first, '-', last, tail @ ..] | [first @ last, tail @ ..] = rest {
        ranges.push(u32::from(*first)..=u32::from(*last));
        rest = tail;
    }
    if negated.is_some() { complement(ranges) } else { ranges }
}

fn complement(mut ranges: Vec<RangeInclusive<u32>>) -> Vec<RangeInclusive<u32>> {
    ranges.sort_by_key(|range| *range.start());
    let (mut gaps, mut next) = (Vec::new(), 0);
    for range in ranges {
        if next < *range.start() {
            gaps.push(next..=range.start() - 1);
        }
        next = next.max(range.end() + 1);
    }
    gaps.push(next..=u32::MAX);
    gaps
}

/// One sequence for each choice among the braces, or nothing if there are too many.
pub fn parse(glob: &str) -> Option<Vec<Vec<Segment>>> {
    let (mut open, mut plain) = (vec![glob.to_owned()], Vec::new());
    while let Some(glob) = open.pop() {
        match innermost_choice(&glob) {
            Some((head, choices, tail)) => open.extend(choices.split(',').map(|choice| [head, choice, tail].concat())),
            None => plain.push(glob.split('/').filter(|name| !name.is_empty()).map(Segment::parse).collect()),
        }
        if open.len() + plain.len() > MAX_ALTERNATIVES {
            return None;
        }
    }
    Some(plain)
}

/// Braces without a comma, as in a template's `{{name}}`, are part of the name.
fn innermost_choice(glob: &str) -> Option<(&str, &str, &str)> {
    glob.rmatch_indices('{').find_map(|(start, _)| {
        let (choices, tail) = glob[start + 1..].split_once('}')?;
        choices.contains(',').then_some((&glob[..start], choices, tail))
    })
}

pub fn share_a_path(left: &[Segment], right: &[Segment]) -> bool {
    can_meet(left, right, &Segment::AnyNames, |left, right| match (left, right) {
        // A folder may really be called `[id]`.
        (Segment::Name { spelling: a, tokens: left }, Segment::Name { spelling: b, tokens: right }) => {
            a == b || can_meet(left, right, &Token::AnyText, share_a_character)
        }
        _ => true,
    })
}

fn share_a_character(left: &Token, right: &Token) -> bool {
    let (Token::Among(left), Token::Among(right)) = (left, right) else { return true };
    left.iter().any(|left| right.iter().any(|right| left.start().max(right.start()) <= left.end().min(right.end())))
}

/// Whether both sequences can spell the same thing, where `star` stands for any run of items. `reached[j]` says
/// whether the left items so far can spell the same as the first `j` right ones.
fn can_meet<T: PartialEq>(left: &[T], right: &[T], star: &T, agree: impl Fn(&T, &T) -> bool) -> bool {
    let mut reached = vec![false; right.len() + 1];
    reached[0] = true;
    for i in 0..=left.len() {
        let mut next = vec![false; right.len() + 1];
        for j in 0..=right.len() {
            if !reached[j] {
                continue;
            }
            match (left.get(i), right.get(j)) {
                (None, None) => return true,
                (a, b) if a == Some(star) || b == Some(star) => {
                    next[j] = true;
                    if b.is_some() {
                        reached[j + 1] = true;
                    }
                }
                (Some(a), Some(b)) => next[j + 1] |= agree(a, b),
                _ => {}
            }
        }
        if !next.contains(&true) {
            break;
        }
        reached = next;
    }
    false
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn overlap(left: &str, right: &str) -> bool {
        let (left, right) = (parse(left).unwrap(), parse(right).unwrap());
        left.iter().any(|left| right.iter().any(|right| share_a_path(left, right)))
    }

    #[test]
    fn globs_overlap_only_where_a_path_matches_both() {
        for (left, right, expected) in [
            ("src/*.rs", "src/main.*", true),
            ("src/*.rs", "src/*.md", false),
            ("**/*.rs", "**/*.md", false),
            ("**/tests/*", "crates/**/a.rs", true),
            ("*", "a/b", false),
            ("a/**/b", "a/b", true),
            ("*.{rs,toml}", "Cargo.*", true),
            ("{a,b{c,d}}/x", "bd/?", true),
            ("[a-c]x", "[!a-c]x", false),
            ("[a-d]x", "[!a-c]x", true),
            ("{{name}}/*", "name/x", false),
        ] {
            assert_eq!((overlap(left, right), overlap(right, left)), (expected, expected), "{left} and {right}");
        }
    }

    #[test]
    fn a_flood_of_alternatives_is_refused() {
        assert!(parse(&"{a,b}".repeat(6)).is_some());
        assert!(parse(&"{a,b}".repeat(40)).is_none());
    }

    /// Every path of up to two names of up to four letters.
    fn small_paths() -> Vec<String> {
        let spell = |bits: u32| format!("{bits:b}")[1..].replace('0', "a").replace('1', "b");
        let names: Vec<_> = (2..32).map(spell).collect();
        let nested = names.iter().flat_map(|folder| names.iter().map(move |name| format!("{folder}/{name}")));
        nested.chain(names.clone()).collect()
    }

    fn matcher(glob: &str) -> globset::GlobMatcher {
        globset::GlobBuilder::new(glob).literal_separator(true).build().unwrap().compile_matcher()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn overlap_agrees_with_a_search_for_a_common_path(
            globs in prop::array::uniform2(r"(\*\*/|[ab?]/|\*/)?([ab?]\*?|\*[ab?]|\*|\[ab\]a|\{a,bb\})"),
        ) {
            let (left, right) = (matcher(&globs[0]), matcher(&globs[1]));
            let expected = small_paths().iter().any(|path| left.is_match(path) && right.is_match(path));
            prop_assert_eq!(overlap(&globs[0], &globs[1]), expected);
        }
    }
}
