//! The Start menu's entries.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use quiethand_model::{App, ErrorKind, Result};
use windows::Win32::System::Com::{CoTaskMemFree, IPersistFile, STGM_READ};
use windows::Win32::UI::Shell::*;
use windows::core::{GUID, HSTRING, Interface, PWSTR, create_instance, w};

use super::find::{self, as_path, has_extension, text_from};
use super::{arguments, store};
use crate::error::Attempt;

/// Deeper than any Start menu, in case a link makes a circle.
const MOST_LEVELS: u32 = 6;

/// Shortcuts come first: they are quick to list, and tell which program will run.
pub fn find(name: &str) -> Result<App> {
    let wanted = name.to_lowercase();
    let mut entries = Vec::new();
    for folder in [FOLDERID_Programs, FOLDERID_CommonPrograms].iter().filter_map(known_folder) {
        shortcuts(Path::new(&folder), MOST_LEVELS, &mut entries);
    }
    let named = |entries: &[(String, String)]| {
        entries.iter().find(|(shown, _)| shown.to_lowercase() == wanted).map(|(_, id)| id.clone())
    };
    if let Some(path) = named(&entries) {
        return shortcut(Path::new(&path));
    }
    entries.extend(all_apps().unwrap_or_default());
    if let Some(id) = named(&entries) {
        let id = if store::is_id(&id) { id } else { format!(r"shell:AppsFolder\{id}") };
        return Ok(App { system_id: Some(id), ..App::default() });
    }
    let near: BTreeSet<_> =
        entries.iter().map(|(shown, _)| shown).filter(|shown| shown.to_lowercase().contains(&wanted)).take(8).collect();
    let advice = if near.is_empty() {
        "give its path".to_owned()
    } else {
        format!("the nearest are {:?}", Vec::from_iter(near))
    };
    Err(ErrorKind::NotFound.because(format!("no program, file or Start-menu entry is called {name:?}; {advice}")))
}

/// # Safety
/// `text` is a string that COM allocated for the caller.
unsafe fn take(text: PWSTR) -> String {
    // SAFETY: the caller hands it over.
    unsafe {
        let owned = String::from_utf16_lossy(text.as_wide());
        CoTaskMemFree(Some(text.0.cast()));
        owned
    }
}

fn known_folder(id: &GUID) -> Option<String> {
    // SAFETY: `id` outlives the call, and the path is ours.
    unsafe { SHGetKnownFolderPath(id, KF_FLAG_DEFAULT, None).map(|path| take(path)) }.ok()
}

/// Adds each as its name and its path.
fn shortcuts(folder: &Path, levels: u32, found: &mut Vec<(String, String)>) {
    for path in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
        if has_extension(&path, "lnk") {
            found.push((path.file_stem().unwrap_or_default().to_string_lossy().into(), path.to_string_lossy().into()));
        } else if levels > 0 {
            shortcuts(&path, levels - 1, found);
        }
    }
}

fn load(path: &Path) -> Result<IShellLinkW> {
    let link: IShellLinkW = create_instance(&ShellLink).trying_to("read the shortcut")?;
    let file: IPersistFile = link.cast().trying_to("read the shortcut")?;
    // SAFETY: the path outlives the call.
    unsafe { file.Load(&HSTRING::from(path), STGM_READ) }.trying_to("read the shortcut").map(|()| link)
}

pub fn written_arguments(shortcut: &Path) -> Result<String> {
    let link = load(shortcut)?;
    // SAFETY: the call is given the buffer's length.
    let line = text_from(|units| unsafe { link.GetArguments(units) }.is_ok() && expand(units));
    line.ok_or_else(|| ErrorKind::System.because("could not read the shortcut's arguments"))
}

pub fn shortcut(path: &Path) -> Result<App> {
    let link = load(path)?;
    // SAFETY: the call is given the buffer's length, and may be given no find data.
    let target = text_from(|units| unsafe { link.GetPath(units, std::ptr::null_mut(), 0) }.is_ok()).and_then(as_path);
    // SAFETY: a plain call on a live interface.
    let flags = link.cast::<IShellLinkDataList>().and_then(|data| unsafe { data.GetFlags() }).unwrap_or(0);
    if flags & SLDF_RUNAS_USER.0 as u32 != 0 {
        return Err(
            ErrorKind::Denied.because("the shortcut runs its program as administrator, where we cannot drive it")
        );
    }
    // An installer's advertised shortcut gives the file of its icon.
    let target = target.filter(|_| flags & SLDF_HAS_DARWINID.0 as u32 == 0);
    let args = arguments::split(&written_arguments(path)?);
    let is_document = |target: &&PathBuf| {
        target.is_file() && !["exe", "lnk", "bat", "cmd"].iter().any(|kind| has_extension(target, kind))
    };
    if let Some(document) = target.as_ref().filter(is_document).filter(|_| args.is_empty()) {
        return find::of_path(document.clone());
    }
    let program = target.filter(|target| has_extension(target, "exe"));
    // SAFETY: the call is given the buffer's length.
    let folder = text_from(|units| unsafe { link.GetWorkingDirectory(units) }.is_ok() && expand(units));
    let folder = folder.and_then(as_path).filter(|folder| folder.is_dir());
    Ok(App { program, args, folder, system_id: Some(path.to_string_lossy().into()), ..App::default() })
}

/// Replaces each `%NAME%` in a null-terminated text, as the shell does for a shortcut. Gives whether there was room.
fn expand(units: &mut [u16]) -> bool {
    // SAFETY: the call is given the buffer's length. The high word of its result says whether it succeeded.
    unsafe { DoEnvironmentSubstW(units) >> 16 != 0 }
}

/// Store applications too, each as its name in the person's language and its id.
fn all_apps() -> windows::core::Result<Vec<(String, String)>> {
    let mut apps = Vec::new();
    // SAFETY: the arguments outlive each call, and the names are ours.
    unsafe {
        let folder: IShellItem = SHCreateItemFromParsingName(w!("shell:AppsFolder"), None)?;
        let items: IEnumShellItems = folder.BindToHandler(None, &BHID_EnumItems)?;
        let mut next = [None];
        while items.Next(&mut next, None).is_ok()
            && let Some(item) = next[0].take()
        {
            let [name, id] = [SIGDN_NORMALDISPLAY, SIGDN_PARENTRELATIVEPARSING]
                .map(|form| item.GetDisplayName(form).ok().map(|text| take(text)));
            apps.extend(name.zip(id));
        }
    }
    Ok(apps)
}

#[cfg(test)]
mod tests {
    use windows::core::init_sta;

    use super::*;

    #[test]
    fn a_shortcut_in_a_subfolder_gives_its_program_and_arguments() {
        let (_apartment, menu) = (init_sta().unwrap(), tempfile::tempdir().unwrap());
        let (program, path) = (std::env::current_exe().unwrap(), menu.path().join(r"Tools\My Notes.lnk"));
        std::fs::create_dir(path.parent().unwrap()).unwrap();
        let link: IShellLinkW = create_instance(&ShellLink).unwrap();
        // SAFETY: the strings outlive the calls.
        unsafe {
            link.SetPath(&HSTRING::from(program.as_path())).unwrap();
            link.SetArguments(w!(r#"--open "to do.txt" %SystemRoot%"#)).unwrap();
            link.SetWorkingDirectory(w!("%SystemRoot%")).unwrap();
            link.cast::<IPersistFile>().unwrap().Save(&HSTRING::from(path.as_path()), true).unwrap();
        }
        let mut found = Vec::new();
        shortcuts(menu.path(), MOST_LEVELS, &mut found);
        assert_eq!(found, [("My Notes".into(), path.to_string_lossy().into())]);
        let app = shortcut(&path).unwrap();
        let windows = std::env::var("SystemRoot").unwrap();
        assert_eq!(app.args, ["--open", "to do.txt", &windows]);
        assert_eq!(written_arguments(&path), Ok(format!(r#"--open "to do.txt" {windows}"#)));
        assert_eq!((app.program, app.folder), (Some(program), Some(windows.into())));
    }
}
