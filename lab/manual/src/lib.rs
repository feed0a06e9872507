//! The manual's pages, read for their links, headings and examples.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub struct Page {
    /// From the checkout.
    pub path: PathBuf,
    pub text: String,
}

pub struct Example {
    /// `docs/acting.md:6`
    pub place: String,
    pub language: String,
    pub text: String,
    pub mark: Option<Mark>,
}

/// What a comment `<!-- example: … -->` above a block says of it.
#[derive(Debug, PartialEq)]
pub enum Mark {
    /// `in APPLICATION`, which is open when it starts.
    In(String),
    /// `run by NAME`, a test or a group of them.
    RunBy(String),
    /// `not run, REASON`.
    NotRun(String),
}

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is two folders deep")
}

/// The files with this extension in a folder of the checkout.
pub fn files_in(folder: impl AsRef<Path>, extension: &str, is_deep: bool) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(checkout().join(&folder)).expect("a folder of the checkout") {
        let path = folder.as_ref().join(entry.expect("a readable folder").file_name());
        if is_deep && checkout().join(&path).is_dir() {
            files.extend(files_in(path, extension, true));
        } else if path.extension().is_some_and(|found| found == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}

pub fn pages() -> Vec<Page> {
    [files_in("", "md", false), files_in("docs", "md", true)].concat().into_iter().map(Page::read).collect()
}

impl Page {
    pub fn read(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { text: fs::read_to_string(checkout().join(&path)).expect("a page"), path }
    }

    fn events(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES)
    }

    /// Where its links and pictures lead.
    pub fn links(&self) -> Vec<String> {
        let target = |event| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url.to_string()),
            _ => None,
        };
        self.events().filter_map(target).collect()
    }

    /// Its headings, as GitHub spells them after `#`.
    pub fn anchors(&self) -> Vec<String> {
        let (mut events, mut anchors) = (self.events(), Vec::new());
        while events.any(|event| matches!(event, Event::Start(Tag::Heading { .. }))) {
            let heading: String = events.by_ref().map_while(text_until_the_end).collect();
            let kept = heading.chars().filter(|letter| letter.is_alphanumeric() || " -_".contains(*letter));
            anchors.push(kept.collect::<String>().to_lowercase().replace(' ', "-"));
        }
        anchors
    }

    /// Every block of code, but for those marked `text`, which show output.
    pub fn examples(&self) -> Vec<Example> {
        let (mut events, mut examples, mut mark) = (self.events().into_offset_iter(), Vec::new(), None);
        while let Some((event, range)) = events.next() {
            let place = || format!("{}:{}", self.path.display(), self.text[..range.start].lines().count() + 1);
            match event {
                Event::Html(html) if html.starts_with("<!-- example:") => {
                    mark = Some(Mark::parse(&html).unwrap_or_else(|| panic!("{}: an unknown mark", place())));
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    let language =
                        if let CodeBlockKind::Fenced(name) = kind { name.to_string() } else { String::new() };
                    let text = events.by_ref().map_while(|(event, _)| text_until_the_end(event)).collect();
                    examples.push(Example { place: place(), language, text, mark: mark.take() });
                }
                _ => {}
            }
        }
        examples.retain(|example| example.language != "text");
        examples
    }
}

fn text_until_the_end(event: Event) -> Option<String> {
    match event {
        Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock) => None,
        Event::Text(text) | Event::Code(text) => Some(text.to_string()),
        _ => Some(String::new()),
    }
}

impl Mark {
    fn parse(comment: &str) -> Option<Self> {
        let words = comment.trim().strip_prefix("<!-- example: ")?.strip_suffix(" -->")?;
        let after = |start| words.strip_prefix(start).map(str::to_owned);
        after("in ").map(Self::In).or(after("run by ").map(Self::RunBy)).or(after("not run, ").map(Self::NotRun))
    }
}
