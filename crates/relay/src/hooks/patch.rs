//! The files that one of Codex's patches touches.

use std::path::PathBuf;

const HEADERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// `command` is a patch, or a shell line that may hold one, as in `cd src && apply_patch <<EOF`.
pub fn paths(command: &str) -> Vec<PathBuf> {
    let Some((before, patch)) = command.split_once("*** Begin Patch") else { return Vec::new() };
    let steps = before.split(['&', ';', '\n']).filter_map(|step| step.trim().strip_prefix("cd "));
    let folder: PathBuf = steps.map(|folder| folder.trim().trim_matches(['\'', '"'])).collect();
    let named = patch.lines().filter_map(|line| HEADERS.iter().find_map(|header| line.trim().strip_prefix(header)));
    named.map(|path| folder.join(path.trim())).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_patch_gives_the_paths_of_its_headers_and_none_from_its_content(
            sections in prop::collection::vec(
                (0..HEADERS.len(), "[a-zé保][a-z &;'/.-]{0,10}[a-z]", r"[+-](\*\*\* (Add File: |Begin Patch)|cd )?\PC{0,12}"),
                0..6,
            ),
            folder in "([a-z]{1,5}( [a-z]{1,5})?)?",
            end in "\r?\n",
        ) {
            let body: String = (sections.iter())
                .map(|(header, path, content)| format!("{}{path}{end}{content}{end}", HEADERS[*header]))
                .collect();
            let shell = if folder.is_empty() { String::new() } else { format!("cd '{folder}' && apply_patch <<'EOF'{end}") };
            let wanted: Vec<_> = sections.iter().map(|(_, path, _)| PathBuf::from(&folder).join(path)).collect();
            prop_assert_eq!(paths(&format!("{shell}*** Begin Patch{end}{body}*** End Patch")), wanted);
        }
    }
}
