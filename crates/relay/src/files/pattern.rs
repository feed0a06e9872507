//! What a reservation covers.

use std::cell::OnceCell;
use std::fmt;
use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf, is_separator};

use super::RealPath;
use super::glob::MAX_ALTERNATIVES;
use super::glob::{self, Segment};
use super::real_path::fold_case;
use crate::error::{Result, error};

const MAX_PATH_BYTES: usize = 4096;
const MAX_GLOB_BYTES: usize = 256;

/// A real path, and a glob below it. Without a glob it covers the path and whatever comes to be inside it.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub root: RealPath,
    pub glob: String,
    alternatives: OnceCell<Vec<Vec<Segment>>>,
}

impl Pattern {
    pub fn new(root: RealPath, glob: String) -> Self {
        Self { root, glob, alternatives: OnceCell::new() }
    }

    pub fn file(path: RealPath) -> Self {
        Self::new(path, String::new())
    }

    /// A relative `text` starts at `folder`, whose own name is never taken for a glob, or at `~`.
    pub fn parse(text: &str, folder: Option<&Path>) -> Result<Self> {
        let text = text.trim();
        if text.is_empty() || text.len() > MAX_PATH_BYTES || text.contains(char::is_control) {
            return Err(error!(
                Usage,
                "usage",
                "a path must be one line of 1 to {MAX_PATH_BYTES} bytes",
                "un chemin doit tenir sur une ligne de 1 à {MAX_PATH_BYTES} octets",
            ));
        }
        let (folder, path) = match Path::new(text).strip_prefix("~") {
            Ok(rest) => (Some(std::env::home_dir().ok_or(quiethand_home::Error::NoHome)?), rest),
            Err(_) => (folder.map(Path::to_owned), Path::new(text)),
        };
        let start = folder.or(path.is_absolute().then(PathBuf::new)).ok_or_else(|| {
            error!(
                Usage,
                "usage",
                "{text:?} is relative, and this server does not know your folder; give an absolute path",
                "{text:?} est relatif, et ce serveur ignore votre dossier ; donnez un chemin absolu",
            )
        })?;
        let (root, glob) = split(&start, path);
        if glob.len() > MAX_GLOB_BYTES || glob.split('/').any(|name| name == "..") || glob::parse(&glob).is_none() {
            return Err(error!(
                Usage,
                "usage",
                "{text:?} has \"..\" after a wildcard, or is over {MAX_GLOB_BYTES} bytes or {MAX_ALTERNATIVES} choices; \
                 reserve simpler globs",
                "{text:?} a \"..\" après un joker, ou dépasse {MAX_GLOB_BYTES} octets ou {MAX_ALTERNATIVES} choix ; \
                 réservez des motifs plus simples",
            ));
        }
        let is_folder = text.ends_with(is_separator) || glob.is_empty() && root.is_dir();
        let glob = if is_folder { format!("{glob}/**").trim_start_matches('/').into() } else { glob };
        Ok(Self::new(RealPath::resolve(&root), glob))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.reaches_down_to(other) || other.reaches_down_to(self)
    }

    /// Whether everything that `other` covers is covered here, as far as that is plain to see.
    pub fn includes(&self, other: &Self) -> bool {
        let is_everything = matches!(&*self.glob, "" | "**");
        self == other || (is_everything || other.glob.is_empty()) && self.reaches_down_to(other)
    }

    fn reaches_down_to(&self, inner: &Self) -> bool {
        let Some(names) = inner.root.below(&self.root) else { return false };
        if self.glob.is_empty() {
            return true;
        }
        let lead: Vec<_> = names.map(Segment::literal).collect();
        inner.alternatives().iter().any(|tail| {
            let inner = [&lead[..], tail].concat();
            self.alternatives().iter().any(|outer| glob::share_a_path(outer, &inner))
        })
    }

    fn alternatives(&self) -> &[Vec<Segment>] {
        self.alternatives.get_or_init(|| glob::parse(&fold_case(&self.glob)).unwrap_or_default())
    }
}

/// Splits before the first name that has a wildcard and is not the name of an existing file.
fn split(start: &Path, path: &Path) -> (PathBuf, String) {
    let mut root = start.to_owned();
    let mut components = path.components().peekable();
    let is_glob = |root: &Path, component: &Component| {
        let has_wildcard = component.as_os_str().to_string_lossy().contains(['*', '?', '[', '{']);
        matches!(component, Component::Normal(_)) && has_wildcard && root.join(component).symlink_metadata().is_err()
    };
    while let Some(component) = components.next_if(|component| !is_glob(&root, component)) {
        root.push(component);
    }
    (root, components.map(|name| name.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/"))
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root && fold_case(&self.glob) == fold_case(&other.glob)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.glob.is_empty() {
            return self.root.fmt(formatter);
        }
        self.root.as_path().join(self.glob.replace('/', MAIN_SEPARATOR_STR)).display().fmt(formatter)
    }
}
