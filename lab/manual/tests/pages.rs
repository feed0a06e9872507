//! What can be checked by reading.

use std::fs;
use std::path::Path;

use quiethand_manual::{Mark, Page, checkout, files_in, pages};

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        for link in page.links().iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name("").join(file) };
            let has_anchor = || anchor.is_empty() || Page::read(&target).anchors().iter().any(|known| known == anchor);
            if !(checkout().join(&target).exists() && has_anchor()) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_every_page() {
    let links = Page::read("README.md").links();
    let mut unlinked = files_in("docs", "md", true);
    unlinked.retain(|page| !links.iter().any(|link| Path::new(link) == page));
    assert!(unlinked.is_empty(), "{unlinked:?}");
}

#[test]
fn every_example_can_be_run_or_says_what_runs_it() {
    let sources = ["crates", "lab", "packaging", "xtask"].into_iter().flat_map(|folder| files_in(folder, "rs", true));
    let code: String = sources.map(|path| fs::read_to_string(checkout().join(path)).unwrap()).collect();
    let mut faulty: Vec<_> = pages().iter().flat_map(Page::examples).collect();
    faulty.retain(|example| match &example.mark {
        Some(Mark::NotRun(_)) => false,
        Some(Mark::RunBy(name)) => !code.contains(&format!("fn {name}(")) && !code.contains(&format!("name: {name:?}")),
        _ => !["sh", "json", "toml"].contains(&example.language.as_str()),
    });
    let places: Vec<_> = faulty.iter().map(|example| &example.place).collect();
    assert!(places.is_empty(), "see docs/lab.md for the languages and the marks: {places:#?}");
}

#[test]
fn blocks_are_found_with_their_marks() {
    let text = "## A `b`, c\n\n<!-- example: in Notepad -->\n```json\n{}\n```\n\n```text\nout\n```\n\n```sh\nx\n```\n";
    let page = Page { path: "a.md".into(), text: text.into() };
    let found: Vec<_> =
        page.examples().into_iter().map(|example| (example.place, example.text, example.mark)).collect();
    let notepad = Some(Mark::In("Notepad".into()));
    assert_eq!(found, [("a.md:4".into(), "{}\n".into(), notepad), ("a.md:12".into(), "x\n".into(), None)]);
    assert_eq!(page.anchors(), ["a-b-c"]);
}
