//! What a name means: a URL, a path, a program, a Store id or a Start-menu entry.

use std::path::{self, Path, PathBuf};

use quiethand_model::{App, ErrorKind, Result};
use windows::Win32::System::Registry::{HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE, RRF_RT_REG_SZ, RegGetValueW};
use windows::Win32::UI::Shell::{
    ASSOCF_INIT_IGNOREUNKNOWN, ASSOCF_IS_PROTOCOL, ASSOCF_NOTRUNCATE, ASSOCSTR, ASSOCSTR_APPID, ASSOCSTR_EXECUTABLE,
    AssocQueryStringW,
};
use windows::core::{HSTRING, PCWSTR, PWSTR, w};

use super::{start_menu, store};
use crate::handle::until_null;

const LONGEST_PATH: usize = 32_768;

pub fn app(name: &str) -> Result<App> {
    if scheme(name).is_some() {
        return Ok(document(name.to_owned()));
    }
    let path = path::absolute(name).ok();
    if name.is_empty() || name.contains(['/', '\\']) {
        let mut spellings = path.into_iter().flat_map(|path| [path.clone(), path.with_added_extension("exe")]);
        let missing = || ErrorKind::NotFound.because(format!("there is no file or folder {name:?}; check the path"));
        return of_path(spellings.find(|path| is_there(path)).ok_or_else(missing)?);
    }
    if let Some(program) = on_search_path(name).or_else(|| registered(name)) {
        return of_path(program);
    }
    if store::is_id(name) {
        return Ok(App { system_id: Some(name.to_owned()), ..App::default() });
    }
    // A bare name means an application before it means a folder that happens to lie here.
    match path.filter(|path| is_there(path)) {
        Some(file) if !file.is_dir() => of_path(file),
        folder => start_menu::find(name).or_else(|error| folder.map_or(Err(error), of_path)),
    }
}

/// Also a Store application's alias, which cannot be followed like a link.
fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// One letter before the colon is a drive.
fn scheme(name: &str) -> Option<&str> {
    let (scheme, rest) = name.split_once(':')?;
    let is_valid = scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && scheme.chars().all(|character| character.is_ascii_alphanumeric() || "+-.".contains(character));
    (is_valid && scheme.len() > 1 && !rest.starts_with(' ')).then_some(scheme)
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub fn of_path(path: PathBuf) -> Result<App> {
    let name = path.to_string_lossy().into_owned();
    Ok(if path.is_dir() {
        App { program: on_search_path("explorer"), document: Some(name), ..App::default() }
    } else if has_extension(&path, "exe") {
        App { program: Some(path), ..App::default() }
    } else if has_extension(&path, "lnk") {
        start_menu::shortcut(&path)?
    } else {
        document(name)
    })
}

/// A file or URL, with the program that opens it. A Store application has none.
fn document(name: String) -> App {
    let program = association(&name, ASSOCSTR_EXECUTABLE).and_then(as_path);
    App { program, document: Some(name), ..App::default() }
}

pub fn store_handler(document: &str) -> Option<String> {
    association(document, ASSOCSTR_APPID).filter(|id| store::is_id(id))
}

/// Runs a call that fills a buffer with a text no longer than a path.
pub fn text_from(fill: impl FnOnce(&mut [u16]) -> bool) -> Option<String> {
    let mut units = vec![0; LONGEST_PATH];
    fill(&mut units).then(|| until_null(&units))
}

pub fn as_path(text: String) -> Option<PathBuf> {
    Some(PathBuf::from(text.trim_matches('"'))).filter(|path| path.is_absolute())
}

/// Never the current folder, where a downloaded `notepad.exe` might lie.
fn on_search_path(name: &str) -> Option<PathBuf> {
    let windows = std::env::var_os("SystemRoot").map(PathBuf::from);
    let system = windows.into_iter().flat_map(|windows| [windows.join("System32"), windows]);
    let listed = std::env::var_os("PATH").unwrap_or_default();
    let file = executable_name(name);
    std::env::split_paths(&listed)
        .filter(|folder| folder.is_absolute())
        .chain(system)
        .map(|folder| folder.join(&file))
        .find(|path| is_there(path))
}

fn executable_name(name: &str) -> String {
    if has_extension(Path::new(name), "exe") { name.to_owned() } else { format!("{name}.exe") }
}

/// A value of the program's entry under `App Paths`, the person's own first.
fn registration(name: &str, value: PCWSTR) -> impl Iterator<Item = String> {
    let key = HSTRING::from(format!(r"Software\Microsoft\Windows\CurrentVersion\App Paths\{}", executable_name(name)));
    [HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE].into_iter().filter_map(move |hive| {
        text_from(|units| {
            let (mut size, out) = (size_of_val(units) as u32, Some(units.as_mut_ptr().cast()));
            // SAFETY: the call is given the buffer's size in bytes.
            unsafe { RegGetValueW(hive, &key, value, RRF_RT_REG_SZ, None, out, Some(&mut size)) }.is_ok()
        })
    })
}

/// The names that the Run box knows, such as `winword`.
fn registered(name: &str) -> Option<PathBuf> {
    let paths = registration(name, PCWSTR::null()).filter_map(as_path);
    paths.flat_map(|path| [path.with_added_extension("exe"), path]).find(|path| path.is_file())
}

/// The folders in which a registered program finds its libraries.
pub fn own_search_path(program: &Path) -> Option<String> {
    registration(&program.file_name()?.to_string_lossy(), w!("Path")).find(|folders| !folders.is_empty())
}

/// What is registered for the default verb of a URL's scheme, or of a file's extension.
fn association(document: &str, what: ASSOCSTR) -> Option<String> {
    let extension = || format!(".{}", Path::new(document).extension().unwrap_or_default().to_string_lossy());
    let (kind, flags) = scheme(document)
        .map_or_else(|| (extension(), ASSOCF_INIT_IGNOREUNKNOWN), |it| (it.to_owned(), ASSOCF_IS_PROTOCOL));
    text_from(|units| {
        let (mut length, out) = (units.len() as u32, Some(PWSTR(units.as_mut_ptr())));
        // SAFETY: the call is given the buffer's length.
        unsafe { AssocQueryStringW(flags | ASSOCF_NOTRUNCATE, what, &HSTRING::from(kind), None, out, &mut length) }
            .is_ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_store_ids_and_paths_are_told_apart() {
        assert_eq!(
            ["ms-settings:", "https://a.test/b", r"C:\a", "Halo: Reach", "a b:c"].map(scheme),
            [Some("ms-settings"), Some("https"), None, None, None]
        );
        assert_eq!(
            ["Microsoft.WindowsCalculator_8wekyb3d8bbwe!App", "Yahoo!", "my_game! 2"].map(store::is_id),
            [true, false, false]
        );
    }

    #[test]
    fn a_program_is_found_by_its_bare_name_and_a_missing_path_is_named() {
        assert!(app("NOTEPAD").unwrap().program.is_some_and(|path| path.is_absolute() && has_extension(&path, "exe")));
        let missing = app(r"C:\no such\program.exe").unwrap_err();
        assert!(missing.kind == ErrorKind::NotFound && missing.message.contains("no such"));
    }
}
